//! The costs of one row against many, a vector of them at a time.

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

use super::{Field, Fields, Rows, Scope};

/// Rows of this many plain words fill vectors by themselves, and are compared as they lie.
const LONG: usize = 24;

/// Chosen rows of one graph, turned so that the values of one attribute lie side by side.
#[derive(Debug, Default)]
pub struct Columns {
    scope: Scope,
    chosen: Vec<u16>,
    /// For each block of eight rows and each plain attribute: the words, and the most that each can cost.
    blocks: Vec<[[f64; 8]; 2]>,
    /// If all rich attributes are short vectors: for each block, each of their entries. A missing one's are NaN.
    entries: Vec<[f64; 8]>,
    costs: Vec<[f64; 8]>,
}

impl Columns {
    /// Takes the chosen ones of `rows` as the columns.
    #[inline(always)]
    pub fn load(&mut self, fields: &Fields, scope: Scope, rows: &Rows, chosen: impl IntoIterator<Item = u16>) {
        self.scope = scope;
        self.chosen.clear();
        self.chosen.extend(chosen);
        let plain = fields.plain(scope);
        self.costs.resize(self.chosen.len().div_ceil(8), [0.0; 8]);
        if plain.len() >= LONG {
            return;
        }
        self.entries.clear();
        if let Some(length) = fields.rich.iter().map(Field::short).sum::<Option<usize>>().filter(|&sum| sum > 0) {
            self.entries.resize(self.costs.len() * length, [f64::NAN; 8]);
            for (column, &row) in self.chosen.iter().enumerate() {
                let mut at = column / 8 * length;
                for (field, value) in fields.rich_values(rows.get(row.into())) {
                    self.entries[at..].iter_mut().zip(value).for_each(|(lanes, &entry)| lanes[column % 8] = entry);
                    at += field.short().unwrap_or(0);
                }
            }
        }
        self.blocks.resize(self.costs.len() * plain.len(), [[0.0; 8]; 2]);
        for (column, &row) in self.chosen.iter().enumerate() {
            let blocks = &mut self.blocks[column / 8 * plain.len()..];
            for ((field, &word), [words, caps]) in plain.iter().zip(rows.get(row.into())).zip(blocks) {
                (words[column % 8], caps[column % 8]) = (word, field.cap(word));
            }
        }
    }

    /// The cost of `row` against each column, in grains. `fields` and `rows` are those that were loaded.
    pub fn costs(&mut self, fields: &Fields, rows: &Rows, row: &[f64]) -> &[f64] {
        let count = self.chosen.len();
        &dispatch!(Level::new(), simd => self.padded_costs(simd, fields, rows, row))[..count]
    }

    /// The same, followed by meaningless whole numbers up to a multiple of eight.
    #[inline(always)]
    pub(crate) fn padded_costs<S: Simd>(&mut self, simd: S, fields: &Fields, rows: &Rows, row: &[f64]) -> &[f64] {
        let plain = fields.plain(self.scope);
        if plain.len() >= LONG {
            for (cost, &other) in self.costs.as_flattened_mut().iter_mut().zip(&self.chosen) {
                *cost = fields.long_cost(simd, self.scope, row, rows.get(other.into()));
            }
            return self.costs.as_flattened();
        }
        for (block, costs) in self.costs.iter_mut().enumerate() {
            let mut sum = f64x8::splat(simd, 0.0);
            for ((field, &word), [words, caps]) in plain.iter().zip(row).zip(&self.blocks[block * plain.len()..]) {
                let gaps = (f64x8::load_array_ref(simd, words) - word).abs();
                sum += gaps.min(f64x8::load_array_ref(simd, caps).min(field.cap(word)));
            }
            sum.store_array(costs);
        }
        if !self.entries.is_empty() && fields.rich_values(row).all(|(_, value)| !value.is_empty()) {
            self.add_short_vectors(simd, fields, rows, row);
        } else if !fields.rich.is_empty() {
            for (cost, &other) in self.costs.as_flattened_mut().iter_mut().zip(&self.chosen) {
                *cost += fields.rich_cost(row, rows.get(other.into()));
            }
        }
        self.costs.as_flattened()
    }

    /// Does in each lane just what [`Fields::rich_cost`] does, in the same order, and so gives the same bits.
    #[inline(always)]
    fn add_short_vectors<S: Simd>(&mut self, simd: S, fields: &Fields, rows: &Rows, row: &[f64]) {
        let mut entries = self.entries.iter();
        for (costs, chosen) in self.costs.iter_mut().zip(self.chosen.chunks(8)) {
            let (mut sum, mut all_squares) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            for (field, value) in fields.rich_values(row) {
                let mut squares = f64x8::splat(simd, 0.0);
                for (&entry, lanes) in value.iter().zip(&mut entries) {
                    let gaps = f64x8::load_array_ref(simd, lanes) - entry;
                    squares += gaps * gaps;
                }
                sum += (squares.sqrt() * (field.weight / field.scale())).min(field.weight).ceil();
                all_squares += squares;
            }
            let lanes = sum.to_array().into_iter().zip(all_squares.to_array());
            for ((cost, &other), (sum, squares)) in costs.iter_mut().zip(chosen).zip(lanes) {
                *cost += if squares.is_nan() { fields.rich_cost(row, rows.get(other.into())) } else { sum };
            }
        }
    }
}
