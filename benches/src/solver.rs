//! The assignment solver beside the `lapjv` and `lsap` crates.
//!
//! Each solver gets the same matrices in its own format, built before the clock starts. Ours is reused, as in a query;
//! the peers allocate on each call, as their interfaces require.

use std::hint::black_box;
use std::time::Instant;

use edgematch_assign::{Matrix, Solver, levels};
use fastrand::Rng;

/// The matrix sizes of the standard table.
pub const SIZES: [usize; 6] = [8, 16, 32, 64, 128, 256];

const DIMENSIONS: usize = 4;
/// The cells in all matrices of one size: too many cases for a branch predictor to learn.
const CELLS: usize = 1 << 20;
const ROUNDS: usize = 3;

/// A family of cost matrices: L1 distances between two sets of seeded random points in four dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Costs {
    /// Coordinates of 24 bits, so that ties are rare.
    L1,
    /// Three values for each coordinate, so that costs, rows and columns repeat.
    Ties,
}

/// The microseconds that one solve takes, in the best of a few rounds.
#[derive(Clone, Debug)]
pub struct Row {
    /// The number of rows and of columns.
    pub n: usize,
    /// The `lapjv` crate.
    pub lapjv: f64,
    /// The `lsap` crate.
    pub lsap: f64,
    /// Our solver with each instruction set of this CPU, widest first.
    pub ours: Vec<(&'static str, f64)>,
}

/// A solver failed on a matrix, or its total differs from that of `lsap`.
#[derive(Debug, thiserror::Error)]
#[error("{solver} gives {found:?} where lsap gives {expected:?}, on {costs:?} matrix {case} of size {n}")]
pub struct WrongAnswer {
    solver: &'static str,
    costs: Costs,
    n: usize,
    case: usize,
    found: Option<i64>,
    expected: Option<i64>,
}

/// Times every solver on matrices of `n` rows, and checks that all totals agree.
pub fn measure(costs: Costs, n: usize) -> Result<Row, WrongAnswer> {
    let mut rng = Rng::with_seed(n as u64);
    let mut matrices: Vec<_> = (0..CELLS.div_ceil(n * n)).map(|_| generate(&mut rng, costs, n)).collect();
    let mut arrays: Vec<_> = matrices
        .iter()
        .map(|matrix| lapjv::Matrix::from_shape_fn((n, n), |(row, col)| f64::from(matrix.row(row)[col])))
        .collect();
    let mut lists: Vec<Vec<f64>> = arrays.iter().map(|array| array.iter().copied().collect()).collect();

    let (lsap, truth) = time(&mut lists, |list| Some(lsap::get_assigned_cost(n, n, list, false).ok()? as i64));
    let checked = |solver, (micros, totals): (f64, Vec<Option<i64>>)| match (0..truth.len())
        .find(|&case| totals[case].is_none() || totals[case] != truth[case])
    {
        Some(case) => Err(WrongAnswer { solver, costs, n, case, found: totals[case], expected: truth[case] }),
        None => Ok(micros),
    };
    let lapjv =
        checked("lapjv", time(&mut arrays, |array| Some(lapjv::cost(array, &lapjv::lapjv(array).ok()?.0) as i64)))?;
    let mut ours = Vec::new();
    for (name, level) in levels() {
        let mut solver = Solver::with_level(level);
        ours.push((name, checked(name, time(&mut matrices, |matrix| Some(solver.solve(matrix))))?));
    }
    Ok(Row { n, lapjv, lsap, ours })
}

fn generate(rng: &mut Rng, costs: Costs, n: usize) -> Matrix {
    let values = match costs {
        Costs::L1 => 1 << 24,
        Costs::Ties => 3,
    };
    let points: Vec<[i32; DIMENSIONS]> = (0..2 * n).map(|_| std::array::from_fn(|_| rng.i32(0..values))).collect();
    Matrix::from_fn(n, n, |row, col| points[row].iter().zip(points[n + col]).map(|(a, b)| (a - b).abs()).sum())
}

/// The microseconds for each problem, and each one's total.
fn time<T>(problems: &mut [T], mut solve: impl FnMut(&mut T) -> Option<i64>) -> (f64, Vec<Option<i64>>) {
    let (mut best, mut totals) = (f64::INFINITY, vec![None; problems.len()]);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        for (problem, total) in problems.iter_mut().zip(&mut totals) {
            *total = solve(black_box(problem));
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    (best * 1e6 / problems.len() as f64, totals)
}
