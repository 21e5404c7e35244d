//! Shortest augmenting paths.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Matrix;

/// How a bounded solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The least total cost, which is within the limit.
    Optimal(i64),
    /// A lower bound on the least total cost, which is above the limit.
    Exceeds(i64),
    /// The cancellation flag was set.
    Cancelled,
}

const FREE: u32 = u32::MAX;

/// A reusable assignment solver.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    columns: Vec<u32>,
    owners: Vec<u32>,
    via: Vec<u32>,
    u: Vec<i32>,
    v: Vec<i32>,
    distance: Vec<i32>,
    settled: Vec<bool>,
}

fn refill<T: Copy>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}

impl Solver {
    /// A solver that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The least total cost of giving each row its own column.
    pub fn solve(&mut self, costs: &mut Matrix) -> i64 {
        match self.solve_within(costs, i64::MAX, &AtomicBool::new(false)) {
            Outcome::Optimal(total) => total,
            _ => unreachable!("nothing limits or cancels this solve"),
        }
    }

    /// Solves, unless the total is proved to be above `limit` or `cancel` is set.
    pub fn solve_within(&mut self, costs: &mut Matrix, limit: i64, cancel: &AtomicBool) -> Outcome {
        let (rows, cols) = (costs.rows(), costs.cols());
        assert!(rows <= cols, "{rows} rows cannot have distinct columns out of {cols}");
        refill(&mut self.columns, rows, FREE);
        refill(&mut self.owners, cols, FREE);
        refill(&mut self.via, cols, 0);
        refill(&mut self.v, cols, 0);
        self.u.clear();
        self.u.extend((0..rows).map(|row| costs.row(row).iter().fold(i32::MAX, |a, &b| a.min(b))));
        let mut bound: i64 = self.u.iter().map(|&u| i64::from(u)).sum();
        for start in 0..rows {
            if bound > limit {
                break;
            }
            if cancel.load(Ordering::Relaxed) {
                return Outcome::Cancelled;
            }
            bound += i64::from(self.augment(costs, start));
        }
        if bound > limit { Outcome::Exceeds(bound) } else { Outcome::Optimal(bound) }
    }

    fn augment(&mut self, costs: &Matrix, start: usize) -> i32 {
        refill(&mut self.distance, costs.cols(), i32::MAX);
        refill(&mut self.settled, costs.cols(), false);
        let (mut row, mut reach) = (start, 0);
        let mut col = loop {
            let mut best = (i32::MAX, true, 0);
            for (col, cost) in costs.row(row).iter().enumerate().filter(|(col, _)| !self.settled[*col]) {
                let through = cost - self.u[row] - self.v[col] + reach;
                if through < self.distance[col] {
                    (self.distance[col], self.via[col]) = (through, row as u32);
                }
                best = best.min((self.distance[col], self.owners[col] != FREE, col));
            }
            reach = best.0;
            if !best.1 {
                break best.2;
            }
            self.settled[best.2] = true;
            row = self.owners[best.2] as usize;
        };
        self.u[start] += reach;
        for col in (0..costs.cols()).filter(|&col| self.settled[col]) {
            self.v[col] -= reach - self.distance[col];
            self.u[self.owners[col] as usize] += reach - self.distance[col];
        }
        while col != FREE as usize {
            self.owners[col] = self.via[col];
            col = std::mem::replace(&mut self.columns[self.via[col] as usize], col as u32) as usize;
        }
        reach
    }

    /// The column of each row, after an optimal solve.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The row and column potentials, after an optimal solve.
    pub fn duals(&self) -> (&[i32], &[i32]) {
        (&self.u, &self.v)
    }
}
