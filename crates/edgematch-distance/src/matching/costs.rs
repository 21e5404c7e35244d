//! The cost matrix of two sets of elements.
//!
//! The rows are the smaller set. Each cell has its column's cost of staying unmatched taken off, and the sum of those
//! costs is kept as a constant, so that no rows are needed for the empty edge.

use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_assign::Matrix;
use edgematch_graph::Side;
use fearless_simd::{Simd, i32x8, prelude::*, u32x8};

use crate::space::{Mode, to_units};
use crate::{Columns, Encoded, Fields, Rows, Scope, Space};

/// Lines beyond this many cells are computed anew for each use, so that huge graphs need little more than their matrix.
const KEPT_CELLS: usize = 1 << 24;

/// A graph and the places of its elements that take part.
pub(super) type Part<'a> = (&'a Encoded, &'a [u16]);

#[derive(Default)]
pub(super) struct Builder {
    vertices: Lines,
    kinds: Lines,
    unmatched: Vec<i32>,
}

/// For a vertex of the rows' graph, its cost against the source of every column, then against the target. For a kind
/// of edge, its cost against the kind of every column.
#[derive(Default)]
struct Lines {
    columns: Columns,
    /// The place among `columns` of each row of the columns' graph, and the rows that have one.
    places: Vec<u16>,
    used: Vec<u16>,
    /// For each cell of a line, the place among `columns` that it copies.
    picks: Vec<u32>,
    units: Vec<i32>,
    cells: Vec<i32>,
    /// Whether the line of each row is there. Empty if lines are not kept.
    ready: Vec<bool>,
}

impl Lines {
    /// Prepares for lines whose cells are costs against the rows in `picks`.
    #[inline(always)]
    fn prepare(&mut self, fields: &Fields, columns: &Rows, lines: usize) {
        if columns.len() <= 8 {
            // One vector holds them all, used or not.
            self.columns.load(fields, Scope::All, columns, 0..columns.len() as u16);
            self.units.resize(8, 0);
        } else {
            self.renumber(columns.len());
            self.columns.load(fields, Scope::All, columns, self.used.iter().copied());
            self.units.resize(self.used.len().next_power_of_two().max(8), 0);
        }
        self.ready.clear();
        self.ready.resize(if lines * self.picks.len() <= KEPT_CELLS { lines } else { 0 }, false);
        let cells = (self.ready.len() + 2) * self.picks.len();
        if self.cells.len() < cells {
            self.cells.resize(cells, 0);
        }
    }

    /// Lists which of so many rows are picked, and makes each pick a place in that list.
    #[inline(always)]
    fn renumber(&mut self, rows: usize) {
        self.places.clear();
        self.places.resize(rows, u16::MAX);
        // One more place takes the writes for rows that have been met, which spares an unpredictable branch.
        self.used.resize(self.picks.len() + 1, 0);
        let mut count = 0;
        for pick in &mut self.picks {
            let place = &mut self.places[*pick as usize];
            self.used[usize::from(count)] = *pick as u16;
            *place = count.min(*place);
            count += u16::from(*place == count);
            *pick = (*place).into();
        }
        self.used.truncate(count.into());
    }

    /// Makes sure of the line of `row`, and returns where it starts. One that is not kept goes to the spare line `spare`.
    #[inline(always)]
    fn line<S: Simd>(&mut self, simd: S, fields: &Fields, columns: &Rows, row: Source<'_>, spare: usize) -> usize {
        let length = self.picks.len();
        let (words, start) = match row {
            Source::Center => (&fields.center[..], spare * length),
            Source::Row(rows, row) => match self.ready.get_mut(row) {
                Some(true) => return (row + 2) * length,
                Some(ready) => {
                    *ready = true;
                    (rows.get(row), (row + 2) * length)
                }
                None => (rows.get(row), spare * length),
            },
        };
        let grains = self.columns.padded_costs(simd, fields, columns, words);
        for (units, grains) in self.units.as_chunks_mut::<8>().0.iter_mut().zip(grains.as_chunks::<8>().0) {
            *units = grains.map(to_units);
        }
        let lines = self.cells[start..][..length].as_chunks_mut::<8>().0.iter_mut().zip(self.picks.as_chunks::<8>().0);
        if let Ok(units) = <&[i32; 8]>::try_from(&self.units[..]) {
            for (cells, picks) in lines {
                let bytes = u32x8::load_array_ref(simd, picks) * 0x0404_0404 + 0x0302_0100;
                i32x8::load_array_ref(simd, units).swizzle_dyn(bytes.to_bytes()).store_array(cells);
            }
            return start;
        }
        // The mask changes no pick; it spares a bounds check.
        let (units, mask) = (&self.units[..], self.units.len() - 1);
        assert!(mask < units.len());
        for (cells, picks) in lines {
            for (cell, &pick) in cells.iter_mut().zip(picks) {
                *cell = units[pick as usize & mask];
            }
        }
        start
    }
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Center,
    Row(&'a Rows, usize),
}

impl Builder {
    /// Fills the matrix and returns the constant, or `None` if cancelled.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        space: &Space,
        [(a, rows), (b, columns)]: [Part<'_>; 2],
        matrix: &mut Matrix,
        cancel: &AtomicBool,
    ) -> Option<i64> {
        matrix.reset(rows.len(), columns.len());
        if columns.is_empty() {
            return Some(0);
        }
        let (mode, width) = (space.mode(), columns.len().next_multiple_of(8));
        let [vertex, edge] = [space.fields(Side::Vertex), space.fields(Side::Edge)];
        let has_own_cost = mode != Mode::Vertices && edge.largest(Scope::All) > 0.0;
        let padded = || (0..width).map(|column| b.matched()[usize::from(*columns.get(column).unwrap_or(&columns[0]))]);
        self.vertices.picks.clear();
        self.vertices.picks.extend(padded().map(|element| u32::from(element.source)));
        if mode != Mode::Vertices {
            self.vertices.picks.extend(padded().map(|element| u32::from(element.target)));
        }
        self.vertices.prepare(vertex, &b.vertices, a.vertices.len());
        if has_own_cost {
            self.kinds.picks.clear();
            self.kinds.picks.extend(padded().map(|element| u32::from(element.kind)));
            self.kinds.prepare(edge, &b.kinds, a.kinds.len());
        }

        self.unmatched.clear();
        self.unmatched.resize(width, 0);
        let gap = columns.len() - rows.len();
        let mut constant = gap as i64 * i64::from(space.toll());
        // The first turn, if there is one before the rows, is the center's.
        for turn in usize::from(gap == 0 || !space.is_centered())..=rows.len() {
            if cancel.load(Ordering::Relaxed) {
                return None;
            }
            let [source, target, kind] = match turn.checked_sub(1).map(|row| a.matched()[usize::from(rows[row])]) {
                None => [Source::Center; 3],
                Some(element) => [
                    Source::Row(&a.vertices, element.source.into()),
                    Source::Row(&a.vertices, element.target.into()),
                    Source::Row(&a.kinds, element.kind.into()),
                ],
            };
            let source = self.vertices.line(simd, vertex, &b.vertices, source, 0);
            let same_end = turn == 0 || mode == Mode::Vertices;
            let target = if same_end { source } else { self.vertices.line(simd, vertex, &b.vertices, target, 1) };
            let kind = if has_own_cost { Some(self.kinds.line(simd, edge, &b.kinds, kind, 0)) } else { None };

            let (ends, kinds) = (&self.vertices.cells, &self.kinds.cells);
            let mut cells = turn.checked_sub(1).map(|row| matrix.row_mut(row));
            for at in (0..width).step_by(8) {
                let mut cost = load(simd, ends, source + at);
                if mode != Mode::Vertices {
                    cost += load(simd, ends, target + width + at);
                }
                if mode == Mode::Undirected {
                    cost = cost.min(load(simd, ends, source + width + at) + load(simd, ends, target + at));
                }
                if let Some(kind) = kind {
                    cost += load(simd, kinds, kind + at);
                }
                match &mut cells {
                    Some(cells) => (cost - load(simd, &self.unmatched, at)).store_slice(&mut cells[at..at + 8]),
                    None => cost.store_slice(&mut self.unmatched[at..at + 8]),
                }
            }
        }
        constant += self.unmatched[..columns.len()].iter().map(|&cost| i64::from(cost)).sum::<i64>();
        Some(constant)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[i32], at: usize) -> i32x8<S> {
    i32x8::from_slice(simd, &cells[at..at + 8])
}
