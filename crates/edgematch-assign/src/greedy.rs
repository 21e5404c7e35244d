//! The assignments that need no search: a row and a free column whose reduced cost is zero.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use crate::kernel::{Kernel, Vector};

impl<S: Simd, V: Vector<S>, const W: usize> Kernel<'_, S, V, W> {
    /// Gives each row the first free column of zero reduced cost. Lists the rows left waiting, and returns their count.
    #[inline(always)]
    pub fn assign_greedily(&mut self) -> usize {
        let (simd, mut waiting) = (self.simd, 0);
        for row in 0..self.job.rows {
            let (potential, mut found) = (self.lists.potential[row], false);
            for (g, costs) in self.job.row::<W>(row, self.groups.len()).iter().enumerate() {
                let (group, free) = (&mut self.groups[g], &mut self.scratch[g].free);
                let mut tight = 0;
                for k in 0..Self::N {
                    let reduced = V::load(simd, costs, k) - V::load(simd, &group.potential, k);
                    tight |= reduced.simd_eq(potential).to_bitmask() << (k * V::LEN);
                }
                tight &= *free;
                found = tight != 0;
                let lane = (tight.trailing_zeros() as usize).min(W - 1);
                *free ^= tight & tight.wrapping_neg();
                group.owner[lane] = select_unpredictable(found, row as u32, group.owner[lane]);
                group.owner_potential[lane] = select_unpredictable(found, potential, group.owner_potential[lane]);
                if self.groups.len() > 1 && found {
                    break;
                }
            }
            self.lists.waiting[waiting] = row as u32;
            waiting += usize::from(!found);
        }
        waiting
    }

    /// Gives the free columns at the ceiling to the spare row, of which `copies` are left. Returns how many remain.
    #[inline(always)]
    pub fn assign_spare_greedily(&mut self, mut copies: usize) -> usize {
        if copies == 0 {
            return 0;
        }
        for g in 0..self.groups.len() {
            let mut taken = self.free_at_ceiling(g);
            self.scratch[g].free ^= taken;
            copies -= taken.count_ones() as usize;
            while taken != 0 {
                let lane = taken.trailing_zeros() as usize;
                self.groups[g].owner[lane] = self.job.rows as u32;
                self.groups[g].owner_potential[lane] = -self.ceiling;
                taken &= taken - 1;
            }
        }
        copies
    }

    /// The free columns of group `g` whose potential is the ceiling.
    #[inline(always)]
    pub fn free_at_ceiling(&self, g: usize) -> u64 {
        self.equal(&self.groups[g].potential, self.ceiling) & self.scratch[g].free
    }
}
