//! The state of one solve, and the order of its phases.
//!
//! Columns are handled in groups of `W`, at most 64, so that a set of a group's columns is one word. Everything here
//! is inlined into a function that has the chosen instruction set enabled.
//!
//! The `cols - rows` columns left over go to copies of a *spare row* of zeros. That makes the problem square, so any
//! potentials with `u[i] + v[j] <= cost(i, j)` sum to a lower bound, whatever the sign of `v`.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::prelude::*;

use crate::Outcome;
use crate::buffer::LANES;

/// A vector of costs, with any number of lanes up to [`LANES`].
pub(crate) trait Vector<S: Simd>:
    SimdInt<S, Element = i32, Signed = Self, Mask: SimdMask<S, Ints = Self> + Select<Self>>
{
    /// The `k`-th vector of `values`.
    #[inline(always)]
    fn load(simd: S, values: &[i32], k: usize) -> Self {
        Self::from_slice(simd, &values[k * Self::LEN..][..Self::LEN])
    }

    #[inline(always)]
    fn store(self, values: &mut [i32], k: usize) {
        self.store_slice(&mut values[k * Self::LEN..][..Self::LEN]);
    }
}

impl<S: Simd, V: SimdInt<S, Element = i32, Signed = V, Mask: SimdMask<S, Ints = V> + Select<V>>> Vector<S> for V {}

/// What a solve is asked to do.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    /// The padded rows and the spare row.
    pub cells: &'a [i32],
    pub rows: usize,
    pub cols: usize,
    pub stride: usize,
    pub limit: i64,
    pub cancel: &'a AtomicBool,
}

impl<'a> Job<'a> {
    /// A row in `count` groups. Whatever lies past its last column is garbage.
    #[inline(always)]
    pub fn row<const W: usize>(&self, row: usize, count: usize) -> &'a [[i32; W]] {
        self.cells[row * self.stride..][..count * W].as_chunks().0
    }

    /// The number of copies of the spare row.
    #[inline(always)]
    pub fn spare(&self) -> usize {
        self.cols - self.rows
    }

    /// Ends the solve if it is cancelled, or if the lower bound `bound` is above the limit.
    #[inline(always)]
    pub fn check(&self, bound: i64) -> Result<(), Outcome> {
        if self.cancel.load(Ordering::Relaxed) {
            Err(Outcome::Cancelled)
        } else if bound > self.limit {
            Err(Outcome::Exceeds(bound))
        } else {
            Ok(())
        }
    }
}

/// The lasting state of `W` columns.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Group<const W: usize> {
    pub potential: [i32; W],
    /// `i32::MAX` in the padding and `i32::MIN` elsewhere: a maximum with it keeps garbage out of any minimum.
    pub floor: [i32; W],
    /// The least and second least reduced cost of each column, while potentials are estimated.
    pub least: [i32; W],
    pub second: [i32; W],
    /// The sum of each column's costs, scaled down to fit.
    pub scaled_sum: [i32; W],
    /// The row that holds each column, and its potential.
    pub owner: [u32; W],
    pub owner_potential: [i32; W],
    /// The column before each one on its shortest path, or -1 if the path comes straight from the starting row.
    pub previous: [i32; W],
}

impl<const W: usize> Group<W> {
    pub const EMPTY: Self = Self {
        potential: [0; W],
        floor: [0; W],
        least: [0; W],
        second: [0; W],
        scaled_sum: [0; W],
        owner: [0; W],
        owner_potential: [0; W],
        previous: [0; W],
    };
}

/// The state of a search in `W` columns. It is read by whole vectors, never by single columns.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Scratch<const W: usize> {
    /// The length of the shortest known path to each column; negative once it is final, and in the padding.
    pub distance: [i32; W],
    /// The least unsettled distance in each lane.
    pub nearest: [i32; LANES],
    /// The columns that no row holds, and those settled last.
    pub free: u64,
    pub wave: u64,
}

impl<const W: usize> Scratch<W> {
    pub const EMPTY: Self = Self { distance: [0; W], nearest: [0; LANES], free: 0, wave: 0 };
}

/// The flat lists of a solve, including its results. Each has a place for every column and one more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    pub column: Vec<u32>,
    pub potential: Vec<i32>,
    pub column_potential: Vec<i32>,
    /// The rows that still need a column.
    pub waiting: Vec<u32>,
    /// The groups that the current wave of a search touches.
    pub touched: Vec<u32>,
    /// The column potentials during an auction, and empty before the first.
    pub bids: Vec<i32>,
}

impl Lists {
    #[inline]
    pub fn grow(&mut self, cols: usize) {
        if self.column.len() <= cols {
            for list in [&mut self.column, &mut self.waiting, &mut self.touched] {
                list.resize(cols + 1, 0);
            }
            for list in [&mut self.potential, &mut self.column_potential] {
                list.resize(cols + 1, 0);
            }
        }
    }
}

/// The places of group `g` that are not padding.
#[inline(always)]
fn real_columns<const W: usize>(cols: usize, g: usize) -> u64 {
    u64::MAX >> (64 - (cols - g * W).min(W))
}

/// One solve of a matrix with at least one row.
pub(crate) struct Kernel<'a, S, V, const W: usize> {
    pub simd: S,
    pub job: Job<'a>,
    pub lists: &'a mut Lists,
    pub groups: &'a mut [Group<W>],
    pub scratch: &'a mut [Scratch<W>],
    /// No column potential is above this, and the unassigned copies of the spare row have its negation as theirs.
    /// It is unused, and 0, in a square matrix.
    pub ceiling: i32,
    /// The sum of all potentials.
    pub bound: i64,
    /// How many rows the paths have passed through.
    pub scans: usize,
    vector: PhantomData<V>,
}

impl<'a, S: Simd, V: Vector<S>, const W: usize> Kernel<'a, S, V, W> {
    /// The vectors in a group.
    pub const N: usize = W / V::LEN;

    #[inline(always)]
    pub fn new(
        simd: S,
        job: Job<'a>,
        lists: &'a mut Lists,
        groups: &'a mut [Group<W>],
        scratch: &'a mut [Scratch<W>],
    ) -> Self {
        let scratch = &mut scratch[..groups.len()];
        for (g, group) in groups.iter_mut().enumerate() {
            scratch[g].free = real_columns::<W>(job.cols, g);
            for k in 0..Self::N {
                let is_real = V::Mask::from_bitmask(simd, scratch[g].free >> (k * V::LEN));
                (is_real.to_vector() ^ i32::MAX).store(&mut group.floor, k);
            }
        }
        Self { simd, job, lists, groups, scratch, ceiling: 0, bound: 0, scans: 0, vector: PhantomData }
    }

    /// Solves by augmenting paths alone.
    #[inline(always)]
    pub fn solve(mut self) -> Outcome {
        let assigned = match self.reduce() {
            Ok(()) => self.assign(None).map(drop),
            stopped => stopped,
        };
        self.finish(assigned)
    }

    /// Solves with an auction if the paths would scan each row about `patience` more times. It is apart from `solve`,
    /// as its mere presence slows the smallest matrices by a fifth.
    #[inline(always)]
    pub fn solve_patiently(mut self, patience: usize) -> Outcome {
        let assigned = self.assign_or_auction(patience);
        self.finish(assigned)
    }

    #[inline(always)]
    fn finish(&mut self, assigned: Result<(), Outcome>) -> Outcome {
        match assigned {
            Ok(()) => {
                self.publish();
                Outcome::Optimal(self.bound)
            }
            Err(outcome) => outcome,
        }
    }

    #[inline(always)]
    fn assign_or_auction(&mut self, patience: usize) -> Result<(), Outcome> {
        self.reduce()?;
        let mut patience = Some(patience * self.job.rows);
        while !self.assign(patience)? {
            for (g, scratch) in self.scratch.iter_mut().enumerate() {
                scratch.free = real_columns::<W>(self.job.cols, g);
            }
            self.auction()?;
            patience = None;
        }
        Ok(())
    }

    /// Assigns every row. It gives up, with `false`, once the paths so far
    /// suggest that the others would take more scans than its `patience`.
    ///
    /// Real rows go first: they may end their paths at any free column, and they raise the bound fastest.
    #[inline(always)]
    fn assign(&mut self, patience: Option<usize>) -> Result<bool, Outcome> {
        let (waiting, mut spare) = (self.assign_greedily(), self.job.spare());
        for turn in 0.. {
            let (row, potential, copies) = if turn < waiting {
                let row = self.lists.waiting[turn] as usize;
                (row, self.lists.potential[row], 1)
            } else {
                spare = self.assign_spare_greedily(spare);
                if spare == 0 {
                    break;
                }
                (self.job.rows, -self.ceiling, spare)
            };
            let is_hard = |patience: usize| {
                let left = waiting.saturating_sub(turn) + spare.min(self.job.rows / 16);
                4 * self.scans >= patience && self.scans / turn.max(1) * left >= patience || self.scans > 3 * patience
            };
            if patience.is_some_and(is_hard) {
                return Ok(false);
            }
            let length = self.augment(row, potential, copies as i64)?;
            if turn >= waiting {
                self.ceiling -= length;
                spare -= 1;
            }
        }
        Ok(true)
    }

    /// Writes the results by row, shifted so that the spare row's potential is 0.
    #[inline(always)]
    fn publish(&mut self) {
        for col in 0..self.job.cols {
            let (g, lane) = self.locate(col);
            let group = &self.groups[g];
            let row = group.owner[lane] as usize;
            self.lists.column[row] = col as u32;
            self.lists.potential[row] = group.owner_potential[lane] + self.ceiling;
            self.lists.column_potential[col] = group.potential[lane] - self.ceiling;
        }
    }

    /// The group of a column, and its place there.
    #[inline(always)]
    pub fn locate(&self, col: usize) -> (usize, usize) {
        if self.groups.len() == 1 { (0, col) } else { (col / W, col % W) }
    }

    /// The set of places where `values` holds `value`.
    #[inline(always)]
    pub fn equal(&self, values: &[i32; W], value: i32) -> u64 {
        let mut places = 0;
        for k in 0..Self::N {
            places |= V::load(self.simd, values, k).simd_eq(value).to_bitmask() << (k * V::LEN);
        }
        places
    }

    #[inline(always)]
    pub fn splat(&self, value: i32) -> V {
        V::splat(self.simd, value)
    }
}
