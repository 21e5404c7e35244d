//! Potentials for a large, hard matrix, by Bertsekas's auction with ε-scaling.
//!
//! Where many assignments cost nearly the same, each augmenting path visits most rows, and a solve takes cubic time. An
//! auction settles such near ties in about a hundred passes over the matrix. Only its column potentials are kept, as a
//! better start for the paths, so the result does not rest on it.
//!
//! With `M` for [`MAX_COST`], a phase starts with potentials within ±M. While anyone is waiting some column is still
//! free, which keeps every bid above -3M, or -5M for the last. So reduced costs fit in 32 bits.

use fearless_simd::{i32x16, prelude::*};

use crate::kernel::{Kernel, Lists, Vector};
use crate::{MAX_COST, Outcome};

/// Each phase bids in steps so many times finer than the last.
const SCALING: i32 = 5;
const FREE: u32 = u32::MAX;

impl<S: Simd, V: Vector<S>, const W: usize> Kernel<'_, S, V, W> {
    /// Replaces the potentials with feasible ones near the optimal, and sets their bound. All columns must be free.
    #[inline(always)]
    pub fn auction(&mut self) -> Result<(), Outcome> {
        let cols = self.job.cols;
        self.lists.bids.clear();
        self.lists.bids.extend(self.groups.iter().flat_map(|group| group.potential).take(cols));
        self.normalize();
        let mut widest = 0;
        for row in 0..self.job.rows {
            let costs = self.job.cells[row * self.job.stride..][..cols].iter();
            let reduced = costs.zip(&self.lists.bids).map(|(cost, potential)| cost - potential);
            let (least, most) =
                reduced.fold((i32::MAX, i32::MIN), |(least, most), own| (least.min(own), most.max(own)));
            widest = widest.max(most - least);
        }
        let mut step = widest / 16 + 1;
        loop {
            self.phase(step)?;
            self.normalize();
            if step == 1 || self.job.limit < i64::MAX {
                for (group, potentials) in self.groups.iter_mut().zip(self.lists.bids[..cols].chunks(W)) {
                    group.potential[..potentials.len()].copy_from_slice(potentials);
                }
                self.make_feasible()?;
            }
            if step == 1 {
                return Ok(());
            }
            step = (step / SCALING).max(1);
        }
    }

    /// Shifts the potentials so that the highest is `MAX_COST`, and keeps the others within range.
    #[inline(always)]
    fn normalize(&mut self) {
        let potentials = &mut self.lists.bids[..self.job.cols];
        let highest = potentials.iter().copied().max().unwrap_or(0);
        potentials.iter_mut().for_each(|own| *own = own.saturating_sub(highest).max(-2 * MAX_COST) + MAX_COST);
    }

    /// Assigns all rows anew, each to a column that is within `step` of its best.
    #[inline(always)]
    fn phase(&mut self, step: i32) -> Result<(), Outcome> {
        let (rows, cols) = (self.job.rows, self.job.cols);
        self.lists.column[..cols].fill(FREE);
        (0..).zip(&mut self.lists.waiting[..rows]).for_each(|(row, waiting)| *waiting = row);
        let mut waiting = Ring { first: 0, count: rows };
        self.bid_for_spare(self.job.spare(), 0, &mut waiting);
        while waiting.count > 0 {
            let mut spare = 0;
            while let Some(row) = waiting.pop(&self.lists.waiting[..rows]) {
                self.job.check(i64::MIN)?;
                let costs = &self.job.cells[row as usize * self.job.stride..][..cols];
                let (column, margin) = best_column(self.simd, costs, &self.lists.bids[..cols]);
                self.lists.bids[column] -= margin + step;
                match std::mem::replace(&mut self.lists.column[column], row) {
                    FREE => {}
                    owner if owner as usize == rows => spare += 1,
                    owner => waiting.push(&mut self.lists.waiting[..rows], owner),
                }
            }
            self.bid_for_spare(spare, step, &mut waiting);
        }
        Ok(())
    }

    /// So many copies of the spare row bid as one, since bidding against each other would gain nothing. They take the
    /// highest of the columns that no other copy holds, and all of theirs fall to a step below the next.
    #[inline(always)]
    fn bid_for_spare(&mut self, copies: usize, step: i32, waiting: &mut Ring) {
        if copies == 0 {
            return;
        }
        let (spare, cols) = (self.job.rows as u32, self.job.cols);
        let Lists { column: owners, bids: potentials, touched, waiting: ring, .. } = &mut *self.lists;
        let mut count = 0;
        for (column, &owner) in (0..).zip(&owners[..cols]) {
            touched[count] = column;
            count += usize::from(owner != spare);
        }
        let highest_first = |&column: &u32| (std::cmp::Reverse(potentials[column as usize]), column);
        let (taken, next, _) = touched[..count].select_nth_unstable_by_key(copies, highest_first);
        let ceiling = potentials[*next as usize] - step;
        for &column in &*taken {
            match std::mem::replace(&mut owners[column as usize], spare) {
                FREE => {}
                owner => waiting.push(&mut ring[..spare as usize], owner),
            }
        }
        for (potential, &owner) in potentials.iter_mut().zip(&owners[..cols]) {
            *potential = if owner == spare { ceiling.min(*potential) } else { *potential };
        }
    }
}

/// Where the waiting rows lie in a list with a place for each row.
struct Ring {
    first: usize,
    count: usize,
}

impl Ring {
    #[inline(always)]
    fn push(&mut self, list: &mut [u32], row: u32) {
        list[(self.first + self.count) % list.len()] = row;
        self.count += 1;
    }

    #[inline(always)]
    fn pop(&mut self, list: &[u32]) -> Option<u32> {
        self.count = self.count.checked_sub(1)?;
        let row = list[self.first];
        self.first = (self.first + 1) % list.len();
        Some(row)
    }
}

/// A column of the least reduced cost, and by how much the second least is higher. Its 16 lanes are the same on every
/// CPU, and so is its choice among equals.
#[inline(always)]
fn best_column<S: Simd>(simd: S, costs: &[i32], potentials: &[i32]) -> (usize, i32) {
    let ((costs, last_costs), (potentials, last_potentials)) = (costs.as_chunks::<16>(), potentials.as_chunks::<16>());
    let [mut least, mut second] = [i32x16::splat(simd, i32::MAX); 2];
    let [mut block, mut best_block] = [i32x16::splat(simd, 0); 2];
    for (costs, potentials) in costs.iter().zip(potentials) {
        let reduced = i32x16::load_array_ref(simd, costs) - i32x16::load_array_ref(simd, potentials);
        best_block = best_block.max(reduced.simd_lt(least).to_vector() & block);
        (least, second, block) = (least.min(reduced), second.min(least.max(reduced)), block + 16);
    }
    let lanes = (0..).zip(best_block.to_array()).map(|(lane, block)| lane + block as usize).zip(least.to_array());
    let last =
        (16 * costs.len()..).zip(last_costs.iter().zip(last_potentials).map(|(cost, potential)| cost - potential));
    let (mut best, mut second) = ((0, i32::MAX), second.reduce_min());
    for (column, reduced) in lanes.chain(last) {
        second = second.min(reduced.max(best.1));
        best = if reduced < best.1 { (column, reduced) } else { best };
    }
    (best.0, second - best.1)
}
