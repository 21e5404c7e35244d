//! One shortest augmenting path, by Dijkstra's algorithm on the reduced costs.
//!
//! With `M` for [`MAX_COST`](crate::MAX_COST), no two column potentials differ by more than 2M. So a reduced cost is
//! at most 4M, as is the shortest path. Only rows nearer than that are scanned, so every distance is below 8M = 2³¹.
//!
//! That frees the sign: a settled distance is stored with its bits flipped. Read as signed it is below any new
//! distance, so it never changes; read as unsigned it is above any unsettled one, so it is never the nearest.

use fearless_simd::prelude::*;

use crate::Outcome;
use crate::kernel::{Kernel, Vector};

/// The column before the first one of a path.
const START: i32 = -1;

#[inline(always)]
fn shorter<S: Simd, V: Vector<S>>(a: V, b: V) -> V {
    a.cast_unsigned().min(b.cast_unsigned()).cast_signed()
}

impl<S: Simd, V: Vector<S>, const W: usize> Kernel<'_, S, V, W> {
    /// Assigns one of the `copies` unassigned copies of `row`, and returns the length of its path.
    ///
    /// The potential of every copy rises by that length, so the bound can pass the limit before the path is found.
    #[inline(always)]
    pub fn augment(&mut self, row: usize, potential: i32, copies: i64) -> Result<i32, Outcome> {
        let simd = self.simd;
        self.job.check(self.bound)?;
        for (group, scratch) in self.groups.iter().zip(&mut *self.scratch) {
            for k in 0..Self::N {
                (!V::load(simd, &group.floor, k)).store(&mut scratch.distance, k);
            }
        }
        let mut nearest = self.relax(row, self.splat(-potential), START);
        let (end, length, bound) = loop {
            let length = nearest.cast_unsigned().reduce_min() as i32;
            let bound = self.bound + copies * i64::from(length);
            if bound > self.job.limit {
                return Err(Outcome::Exceeds(bound));
            }
            let touched = self.find_touched(length);
            if let Some(end) = self.settle(touched, length) {
                break (end, length, bound);
            }
            nearest = self.scan_wave(touched, length);
        };
        self.bound = bound;
        self.shift_potentials(length);
        self.flip_path(end, row, potential + length);
        Ok(length)
    }

    /// Tries the paths through `row`, whose distance less its potential is `offset` and which holds column `through`.
    /// Returns the least unsettled distance in each lane.
    #[inline(always)]
    fn relax(&mut self, row: usize, offset: V, through: i32) -> V {
        let (simd, through, mut nearest) = (self.simd, self.splat(through), self.splat(-1));
        self.scans += 1;
        for (g, costs) in self.job.row::<W>(row, self.groups.len()).iter().enumerate() {
            let (group, scratch) = (&mut self.groups[g], &mut self.scratch[g]);
            let mut least = V::splat(simd, -1);
            for k in 0..Self::N {
                let old = V::load(simd, &scratch.distance, k);
                let new = V::load(simd, costs, k) - V::load(simd, &group.potential, k) + offset;
                new.simd_lt(old).select(through, V::load(simd, &group.previous, k)).store(&mut group.previous, k);
                new.min(old).store(&mut scratch.distance, k);
                least = shorter(least, new.min(old));
            }
            least.store(&mut scratch.nearest, 0);
            nearest = shorter(nearest, least);
        }
        nearest
    }

    /// Lists the groups that have an unsettled column at distance `length`, and returns their count.
    #[inline(always)]
    fn find_touched(&mut self, length: i32) -> usize {
        if self.groups.len() == 1 {
            return 1;
        }
        let mut count = 0;
        for (g, scratch) in self.scratch.iter().enumerate() {
            self.lists.touched[count] = g as u32;
            count += usize::from(V::load(self.simd, &scratch.nearest, 0).simd_eq(length).any_true());
        }
        count
    }

    #[inline(always)]
    fn touched(&self, place: usize) -> usize {
        if self.groups.len() == 1 { 0 } else { self.lists.touched[place] as usize }
    }

    /// Settles all the columns at distance `length` as one wave, unless one of them is free and so ends the path.
    #[inline(always)]
    fn settle(&mut self, touched: usize, length: i32) -> Option<usize> {
        for place in 0..touched {
            let g = self.touched(place);
            let (simd, scratch, mut wave) = (self.simd, &mut self.scratch[g], 0);
            for k in 0..Self::N {
                let distance = V::load(simd, &scratch.distance, k);
                let reached = distance.simd_eq(length);
                (distance ^ reached.to_vector()).store(&mut scratch.distance, k);
                wave |= reached.to_bitmask() << (k * V::LEN);
            }
            scratch.wave = wave;
            if wave & scratch.free != 0 {
                let lane = (wave & scratch.free).trailing_zeros();
                scratch.free ^= 1 << lane;
                return Some(g * W + lane as usize);
            }
        }
        None
    }

    /// Relaxes through the owners of the wave's columns, and returns the least unsettled distance in each lane.
    #[inline(always)]
    fn scan_wave(&mut self, touched: usize, length: i32) -> V {
        let (mut nearest, mut spare_scanned) = (self.splat(-1), false);
        for place in 0..touched {
            let g = self.touched(place);
            let mut wave = self.scratch[g].wave;
            while wave != 0 {
                let lane = wave.trailing_zeros() as usize;
                wave &= wave - 1;
                let row = self.groups[g].owner[lane] as usize;
                // The copies of the spare row are alike, so one stands for all.
                if row == self.job.rows && std::mem::replace(&mut spare_scanned, true) {
                    continue;
                }
                let offset = self.splat(length) - self.groups[g].owner_potential[lane];
                nearest = self.relax(row, offset, (g * W + lane) as i32);
            }
        }
        nearest
    }

    /// Makes the reduced cost of every shortest path up to `length` zero, and keeps all others from going negative.
    #[inline(always)]
    fn shift_potentials(&mut self, length: i32) {
        let (simd, length) = (self.simd, self.splat(length));
        for (group, scratch) in self.groups.iter_mut().zip(&*self.scratch) {
            for k in 0..Self::N {
                let lead = length - shorter(length, !V::load(simd, &scratch.distance, k));
                (V::load(simd, &group.potential, k) - lead).store(&mut group.potential, k);
                (V::load(simd, &group.owner_potential, k) + lead).store(&mut group.owner_potential, k);
            }
        }
    }

    /// Moves each row on the path to column `end` one column along, which leaves the first column for `row`.
    #[inline(always)]
    fn flip_path(&mut self, end: usize, row: usize, potential: i32) {
        let (mut g, mut lane) = self.locate(end);
        while self.groups[g].previous[lane] != START {
            let (from, from_lane) = self.locate(self.groups[g].previous[lane] as usize);
            self.groups[g].owner[lane] = self.groups[from].owner[from_lane];
            self.groups[g].owner_potential[lane] = self.groups[from].owner_potential[from_lane];
            (g, lane) = (from, from_lane);
        }
        self.groups[g].owner[lane] = row as u32;
        self.groups[g].owner_potential[lane] = potential;
    }
}
