//! A vectorized solver for the linear assignment problem.
//!
//! [`Solver`] gives each row of a [`Matrix`] its own column at the least total cost. Costs are integers, so ties are
//! exact. A solver and a matrix that are reused stop allocating once they have met their largest problem.
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use edgematch_assign::{Matrix, Outcome, Solver};
//!
//! let table = [[4, 1, 3], [2, 0, 5]];
//! let mut costs = Matrix::from_fn(2, 3, |row, col| table[row][col]);
//! let mut solver = Solver::new();
//! assert_eq!(solver.solve(&mut costs), 3);
//! assert_eq!(solver.columns(), [1, 0]);
//!
//! // A search that needs only totals up to 2 gets a proof that this one is higher.
//! assert_eq!(solver.solve_within(&mut costs, 2, &AtomicBool::new(false)), Outcome::Exceeds(3));
//! ```

mod auction;
mod augment;
mod bottleneck;
mod buffer;
mod greedy;
mod kernel;
mod levels;
mod matrix;
mod reduce;
mod solver;
#[cfg(test)]
mod tests;

pub use bottleneck::Bottleneck;
pub use levels::levels;
pub use matrix::{MAX_COST, Matrix};
pub use solver::{Outcome, Solver};
