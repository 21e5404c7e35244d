//! Coarse rows of a query, sixteen side by side, and lower bounds on their costs against another coarse row.

use edgematch_graph::Side;
use fearless_simd::{Simd, f32x16, i16x16, i32x8, i32x16, prelude::*};

use super::{Filter, label_cap};
use crate::{Scope, Space};

pub(super) struct Lanes {
    /// The words in a coarse row.
    pub width: usize,
    axes: usize,
    weights: Vec<i16>,
    /// The length of each vector, and whether it is short.
    lengths: Vec<(usize, bool)>,
    /// For each row: each vector's entries and cap.
    tails: Vec<i16>,
    /// For each block: the coordinates, then each label's code and cap, then the rounding error.
    words: Vec<[i16; 16]>,
    /// The same for each block, side by side.
    entries: Vec<[f32; 16]>,
}

impl Lanes {
    pub fn new<'a>(
        filter: &Filter,
        space: &Space,
        side: Side,
        rows: impl Iterator<Item = &'a [i16]>,
        blocks: usize,
    ) -> Self {
        let (width, weights) =
            (filter.coarse_width(side), Vec::from_iter(filter.label_weights(space, side, Scope::All)));
        let lengths = space.fields(side).rich.iter().filter_map(|field| Some((field.length?, field.short().is_some())));
        let (lengths, mut tails): (Vec<_>, _) = (lengths.collect(), Vec::new());
        let tail = lengths.iter().map(|(length, _)| length + 1).sum::<usize>();
        let axes = width - weights.len() - tail - 2;
        let stride = axes + 2 * weights.len() + 1;
        let (mut words, mut entries) = (vec![[0; 16]; blocks * stride], vec![[0.0; 16]; blocks * tail]);
        for (lane, row) in rows.enumerate() {
            let (points, rest) = words[lane / 16 * stride..][..stride].split_at_mut(axes);
            points.iter_mut().zip(row).for_each(|(lanes, &word)| lanes[lane % 16] = word);
            let labels = row[axes..].iter().zip(&weights).flat_map(|(&code, &weight)| [code, label_cap(code, weight)]);
            rest.iter_mut()
                .zip(labels.chain([row[axes + weights.len()]]))
                .for_each(|(lanes, word)| lanes[lane % 16] = word);
            tails.extend(&row[width - 1 - tail..width - 1]);
            let own = entries[lane / 16 * tail..].iter_mut().zip(&row[width - 1 - tail..width - 1]);
            own.for_each(|(lanes, &word)| lanes[lane % 16] = word.into());
        }
        Self { width, axes, weights, lengths, tails, words, entries }
    }

    /// A lower bound on the cost of `row` against each row of a block.
    #[inline(always)]
    pub fn costs<S: Simd>(&self, simd: S, block: usize, row: &[i16]) -> i16x16<S> {
        let (labels, stride) = (self.weights.len(), self.axes + 2 * self.weights.len() + 1);
        let ((points, words), (point, row)) =
            (self.words[block * stride..][..stride].split_at(self.axes), row.split_at(self.axes));
        let mut sum = i16x16::splat(simd, -row[labels]) - load(simd, &words[2 * labels]);
        // In pairs, as rows are short and the loop's own cost counts.
        let ((pairs, last), (values, last_value)) = (points.as_chunks::<2>(), point.as_chunks::<2>());
        for ([first, second], values) in pairs.iter().zip(values) {
            sum += (load(simd, first) - values[0]).abs() + (load(simd, second) - values[1]).abs();
        }
        if let (Some(lanes), Some(&value)) = (last.first(), last_value.first()) {
            sum += (load(simd, lanes) - value).abs();
        }
        for (([codes, caps], &code), &weight) in words.as_chunks::<2>().0.iter().zip(row).zip(&self.weights) {
            let cost = load(simd, caps).min(label_cap(code, weight));
            sum += load(simd, codes).simd_eq(code).select(i16x16::splat(simd, 0), cost);
        }
        if !self.lengths.is_empty() {
            sum += self.vector_costs(simd, block, &row[labels + 1..row.len() - 1]);
        }
        sum.max(0)
    }

    /// The capped Euclidean distances, rounded down. The row's error allows for single precision.
    #[inline(always)]
    fn vector_costs<S: Simd>(&self, simd: S, block: usize, mut row: &[i16]) -> i16x16<S> {
        let (tail, mut sum) = (row.len(), f32x16::splat(simd, 0.0));
        let mut entries = &self.entries[block * tail..];
        for &(length, is_short) in &self.lengths {
            let mut squares = f32x16::splat(simd, 0.0);
            if is_short {
                for (lanes, &entry) in entries.iter().zip(&row[..length]) {
                    let gaps = f32x16::load_array_ref(simd, lanes) - f32::from(entry);
                    squares = gaps.mul_add(gaps, squares);
                }
            } else {
                let mut sums = [0.0; 16];
                for (sum, own) in sums.iter_mut().zip(self.tails.chunks_exact(tail).skip(16 * block)) {
                    *sum = squared_gap(simd, &own[tail - row.len()..][..length], &row[..length]) as f32;
                }
                squares = f32x16::load_array(simd, sums);
            }
            sum += squares.sqrt().min(f32x16::load_array_ref(simd, &entries[length])).min(f32::from(row[length]));
            (entries, row) = (&entries[length + 1..], &row[length + 1..]);
        }
        let (low, high) = sum.to_int::<i32x16<S>>().split();
        simd.saturating_narrow_i32x8(low, high)
    }
}

#[inline(always)]
fn squared_gap<S: Simd>(simd: S, a: &[i16], b: &[i16]) -> i32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = i32x8::splat(simd, 0);
    for (a, b) in a.iter().zip(b) {
        let gaps = load(simd, a) - load(simd, b);
        sums += simd.pairwise_dot_product_i16x16(gaps, gaps);
    }
    sums.reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| i32::from(a - b).pow(2)).sum::<i32>()
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[i16; 16]) -> i16x16<S> {
    i16x16::load_array_ref(simd, lanes)
}
