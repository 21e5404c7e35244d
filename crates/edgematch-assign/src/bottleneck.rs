//! The assignment whose dearest cell is the cheapest possible.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Matrix, Outcome};

const FREE: u32 = u32::MAX;

/// Solves the bottleneck assignment problem by augmenting paths. It allocates nothing once it has seen a size.
///
/// ```
/// use edgematch_assign::{Bottleneck, Matrix, Outcome};
///
/// let table = [[0, 4], [4, 7]];
/// let costs = Matrix::from_fn(2, 2, |row, col| table[row][col]);
/// assert_eq!(Bottleneck::default().solve_within(&costs, i64::MAX, &false.into()), Outcome::Optimal(4));
/// ```
#[derive(Debug, Default)]
pub struct Bottleneck {
    column_of: Vec<u32>,
    row_of: Vec<u32>,
    /// For each column, the cheapest cell by which a row of the search tree reaches it, and that row.
    reach: Vec<(i32, u32)>,
    open: Vec<u32>,
}

impl Bottleneck {
    /// The least value of the dearest cell (`i32::MIN` without rows), or a lower bound above `limit`.
    ///
    /// # Panics
    /// If there are more rows than columns.
    pub fn solve_within(&mut self, costs: &Matrix, limit: i64, cancel: &AtomicBool) -> Outcome {
        assert!(costs.rows() <= costs.cols(), "every row needs a column");
        self.column_of.clear();
        self.column_of.resize(costs.rows(), FREE);
        self.row_of.clear();
        self.row_of.resize(costs.cols(), FREE);
        let least = |row| costs.row(row).iter().copied().min();
        // The level rises only when no cell at or below it leads out of the search tree, so no assignment is below it.
        let mut level = (0..costs.rows()).filter_map(least).max().unwrap_or(i32::MIN);
        for start in 0..costs.rows() as u32 {
            self.reach.clear();
            self.reach.resize(costs.cols(), (i32::MAX, start));
            self.open.clear();
            self.open.extend(0..costs.cols() as u32);
            let (mut row, mut column) = (start, FREE);
            while row != FREE {
                if cancel.load(Ordering::Relaxed) {
                    return Outcome::Cancelled;
                }
                let (cells, mut best) = (costs.row(row as usize), ((i32::MAX, true), 0));
                for (place, &open) in self.open.iter().enumerate() {
                    let reach = &mut self.reach[open as usize];
                    if cells[open as usize] < reach.0 {
                        *reach = (cells[open as usize], row);
                    }
                    best = best.min(((reach.0.max(level), self.row_of[open as usize] != FREE), place));
                }
                (level, column) = (best.0.0, self.open.swap_remove(best.1));
                if i64::from(level) > limit {
                    return Outcome::Exceeds(level.into());
                }
                row = self.row_of[column as usize];
            }
            while column != FREE {
                let row = self.reach[column as usize].1;
                self.row_of[column as usize] = row;
                column = std::mem::replace(&mut self.column_of[row as usize], column);
            }
        }
        Outcome::Optimal(level.into())
    }

    /// The column of each row after an optimal solve.
    pub fn columns(&self) -> &[u32] {
        &self.column_of
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn brute_force(costs: &Matrix, row: usize, taken: u32) -> i32 {
        if row == costs.rows() {
            return i32::MIN;
        }
        let free = (0..costs.cols()).filter(|col| taken >> col & 1 == 0);
        free.map(|col| costs.row(row)[col].max(brute_force(costs, row + 1, taken | 1 << col))).min().unwrap()
    }

    #[test]
    fn equals_brute_force() {
        let (mut random, mut solver) = (fastrand::Rng::with_seed(1), Bottleneck::default());
        for _ in 0..2000 {
            let (rows, spread) = (random.usize(1..6), 1 << random.u32(1..12));
            let costs = Matrix::from_fn(rows, rows + random.usize(..3), |_, _| random.i32(-spread..spread));
            let best = i64::from(brute_force(&costs, 0, 0));
            assert_eq!(solver.solve_within(&costs, best - 1, &false.into()), Outcome::Exceeds(best));
            assert_eq!(solver.solve_within(&costs, best, &false.into()), Outcome::Optimal(best));
            let mut columns = solver.columns().to_vec();
            assert!((0..rows).all(|row| i64::from(costs.row(row)[columns[row] as usize]) <= best));
            columns.sort_unstable();
            columns.dedup();
            assert_eq!(columns.len(), rows);
        }
    }
}
