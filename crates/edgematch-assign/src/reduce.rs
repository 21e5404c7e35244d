//! The start of a solve: potentials near the optimal ones, from a few passes over the matrix.
//!
//! With `M` for [`MAX_COST`], estimated column potentials stay within ±M. So row potentials lie within ±2M, reduced
//! costs within ±3M, and the sum of two of those fits in 32 bits.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::buffer::LANES;
use crate::kernel::{Job, Kernel, Vector};
use crate::{MAX_COST, Outcome};

/// Up to this many spare rows, peeling off maxima finds the ceiling faster than a selection does.
const FEW_SPARE: usize = 16;

/// A pass down the columns takes this many rows at a time, so that it stays within the cache.
const BAND: usize = 64;

#[inline(always)]
fn in_range<S: Simd, V: Vector<S>>(potential: V) -> V {
    potential.max(-MAX_COST).min(MAX_COST)
}

/// The two least values seen in each lane.
#[inline(always)]
fn two_least<S: Simd, V: Vector<S>>(least: V, second: V, value: V) -> (V, V) {
    (least.min(value), second.min(least.max(value)))
}

impl<S: Simd, V: Vector<S>, const W: usize> Kernel<'_, S, V, W> {
    /// Finds feasible potentials, and their bound.
    #[inline(always)]
    pub fn reduce(&mut self) -> Result<(), Outcome> {
        self.job.check(i64::MIN)?;
        for _ in 0..self.estimate() {
            self.find_ceiling();
            let row_sum = self.sweep::<true>();
            self.job.check(if self.job.limit == i64::MAX { i64::MIN } else { row_sum + self.column_sum() })?;
        }
        self.make_feasible()
    }

    /// Turns estimates of the column potentials into feasible potentials, and finds their bound.
    #[inline(always)]
    pub fn make_feasible(&mut self) -> Result<(), Outcome> {
        self.find_ceiling();
        let row_sum = self.sweep::<false>();
        self.find_ceiling();
        self.bound = row_sum + self.column_sum();
        self.job.check(self.bound)
    }

    /// Makes a first guess at the column potentials, and returns the number of halfway sweeps worth making.
    #[inline(always)]
    fn estimate(&mut self) -> usize {
        let (simd, Job { rows, cols, .. }) = (self.simd, self.job);
        let (shift, mut tied) = (rows.next_power_of_two().trailing_zeros(), 0);
        self.survey(shift);
        for (group, scratch) in self.groups.iter().zip(&*self.scratch) {
            let mut gap = [0; W];
            for k in 0..Self::N {
                (V::load(simd, &group.second, k) - V::load(simd, &group.potential, k)).store(&mut gap, k);
            }
            tied += (self.equal(&gap, 0) & scratch.free).count_ones() as usize;
        }
        // Sweeps move a potential by the gap between two least costs, so they gain nothing where those are tied.
        if 2 * tied > cols {
            return 0;
        }
        // Halfway from the least cost to the mean, which is the scaled sum times 2^shift / rows.
        let factor = ((128 << shift) / rows) as i32;
        for group in self.groups.iter_mut() {
            for k in 0..Self::N {
                let mean = (V::load(simd, &group.scaled_sum, k) >> 7) * factor;
                in_range((V::load(simd, &group.potential, k) + mean) >> 1).store(&mut group.potential, k);
            }
        }
        // A sweep costs about as much as it saves in a tiny matrix, or where free columns abound and paths are short.
        if rows < 10 || 2 * self.job.spare() > rows { 0 } else { rows.ilog2().max(6) as usize - 5 }
    }

    /// Sets each column's potential to its least cost, and finds its second least and its sum divided by 2^`shift`.
    #[inline(always)]
    fn survey(&mut self, shift: u32) {
        for band in self.bands() {
            for g in 0..self.groups.len() {
                let (mut least, mut second, mut sum) = ([i32::MAX; W], [i32::MAX; W], [0; W]);
                if band.start > 0 {
                    let group = &self.groups[g];
                    (least, second, sum) = (group.potential, group.second, group.scaled_sum);
                }
                for row in band.clone() {
                    let costs = &self.job.row::<W>(row, self.groups.len())[g];
                    for k in 0..Self::N {
                        let cost = V::load(self.simd, costs, k);
                        self.offer(&mut least, &mut second, k, cost);
                        (V::load(self.simd, &sum, k) + (cost >> shift)).store(&mut sum, k);
                    }
                }
                let group = &mut self.groups[g];
                (group.potential, group.second, group.scaled_sum) = (least, second, sum);
            }
        }
    }

    /// The rows, [`BAND`] at a time. A lone group has one band, and saying so lets the compiler drop the loop.
    #[inline(always)]
    fn bands(&self) -> impl Iterator<Item = Range<usize>> + use<S, V, W> {
        let rows = self.job.rows;
        let count = if self.groups.len() == 1 { 1 } else { rows.div_ceil(BAND) };
        (0..count).map(move |band| band * BAND..rows.min((band + 1) * BAND))
    }

    /// Moves each row's potential, then each column's, and returns the sum of the row potentials.
    ///
    /// The classic reductions take the least reduced cost, which is feasible but leaves the other side no room to move.
    /// `HALFWAY` sweeps take the middle of the two least, and so approach the optimal potentials when repeated.
    #[inline(always)]
    fn sweep<const HALFWAY: bool>(&mut self) -> i64 {
        let (simd, mut row_sum) = (self.simd, 0);
        for band in self.bands() {
            for row in band.clone() {
                let potential = self.row_potential::<HALFWAY>(row);
                self.lists.potential[row] = potential;
                row_sum += i64::from(potential);
            }
            for g in 0..self.groups.len() {
                let (mut least, mut second) = ([i32::MAX; W], [i32::MAX; W]);
                if band.start > 0 {
                    (least, second) = (self.groups[g].least, self.groups[g].second);
                }
                for (row, &potential) in band.clone().zip(&self.lists.potential[band.clone()]) {
                    let costs = &self.job.row::<W>(row, self.groups.len())[g];
                    for k in 0..Self::N {
                        self.offer(&mut least, &mut second, k, V::load(simd, costs, k) - potential);
                    }
                }
                self.groups[g].least = least;
                if HALFWAY {
                    self.groups[g].second = second;
                }
            }
        }
        for group in self.groups.iter_mut() {
            for k in 0..Self::N {
                let mut potential = V::load(simd, &group.least, k);
                if HALFWAY {
                    let middle = (potential + V::load(simd, &group.second, k)) >> 1;
                    // Overshooting by three quarters of the step about halves the sweeps needed.
                    let step = middle - V::load(simd, &group.potential, k);
                    potential = in_range(middle + step - (step >> 2));
                }
                potential.store(&mut group.potential, k);
            }
        }
        row_sum
    }

    #[inline(always)]
    fn row_potential<const HALFWAY: bool>(&self, row: usize) -> i32 {
        let (simd, mut least, mut second) = (self.simd, self.splat(i32::MAX), self.splat(i32::MAX));
        for (costs, group) in self.job.row::<W>(row, self.groups.len()).iter().zip(&*self.groups) {
            for k in 0..Self::N {
                let mut reduced = V::load(simd, costs, k) - V::load(simd, &group.potential, k);
                // A lone group has padding only among its last `LANES` places.
                if self.groups.len() > 1 || k * V::LEN + LANES >= W {
                    reduced = reduced.max(V::load(simd, &group.floor, k));
                }
                (least, second) = two_least(least, second, reduced);
            }
        }
        let first = least.reduce_min();
        if !HALFWAY {
            return first;
        }
        let is_first = least.simd_eq(first);
        let next = is_first.select(second, least).reduce_min();
        select_unpredictable(is_first.to_bitmask().is_power_of_two(), (first + next) >> 1, first)
    }

    /// Counts `values` towards the two least of the columns in the `k`-th vector of a group.
    #[inline(always)]
    fn offer(&self, least: &mut [i32; W], second: &mut [i32; W], k: usize, values: V) {
        let (new_least, new_second) = two_least(V::load(self.simd, least, k), V::load(self.simd, second, k), values);
        new_least.store(least, k);
        new_second.store(second, k);
    }

    /// Caps the column potentials at the level that gives the highest bound: the `rows`-th least of them.
    #[inline(always)]
    fn find_ceiling(&mut self) {
        let (simd, spare) = (self.simd, self.job.spare());
        if spare == 0 {
            return;
        }
        self.ceiling = i32::MAX;
        if spare > FEW_SPARE {
            let values = &mut self.lists.column_potential[..self.job.cols];
            for (values, group) in values.chunks_mut(W).zip(&*self.groups) {
                values.copy_from_slice(&group.potential[..values.len()]);
            }
            self.ceiling = *values.select_nth_unstable(self.job.rows - 1).1;
        } else {
            let mut above = 0;
            while above <= spare {
                let mut highest = self.splat(i32::MIN);
                for group in self.groups.iter() {
                    for k in 0..Self::N {
                        let value = V::load(simd, &group.potential, k).max(V::load(simd, &group.floor, k));
                        highest = highest.max(value.simd_lt(self.ceiling).select(value, self.splat(i32::MIN)));
                    }
                }
                self.ceiling = highest.reduce_max();
                for g in 0..self.groups.len() {
                    above += self.free_at_ceiling(g).count_ones() as usize;
                }
            }
        }
        for group in self.groups.iter_mut() {
            for k in 0..Self::N {
                V::load(simd, &group.potential, k).min(self.ceiling).store(&mut group.potential, k);
            }
        }
    }

    /// What the columns and the spare rows add to the bound, given row potentials that `least` was reduced by.
    ///
    /// Each column takes the most that the real rows and the spare row allow, so the bound holds for any ceiling.
    #[inline(always)]
    fn column_sum(&self) -> i64 {
        let ceiling = if self.job.spare() == 0 { i32::MAX } else { self.ceiling };
        let mut sum = -(self.job.spare() as i64) * i64::from(ceiling);
        for group in self.groups.iter() {
            // Summing the halves of each value apart keeps a group's sum within 32 bits.
            let (mut high, mut low) = (self.splat(0), self.splat(0));
            for k in 0..Self::N {
                let value =
                    V::load(self.simd, &group.least, k).min(ceiling) & (V::load(self.simd, &group.floor, k) >> 31);
                high += value >> 16;
                low += value & 0xffff;
            }
            sum += (i64::from(high.reduce_sum()) << 16) + i64::from(low.reduce_sum());
        }
        sum
    }
}
