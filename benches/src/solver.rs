//! The assignment solver beside the `lapjv` and `lsap` crates.
//!
//! Each solver gets the same matrices in its own format, built before the clock starts. Ours is reused, as in a query;
//! the peers allocate on each call, as their interfaces require.

use std::hint::black_box;

use edgematch_assign::{Matrix, Solver, levels};
use fastrand::Rng;

use crate::Result;
use crate::budget::{Budget, PASSES};
use crate::report::{Bars, Report, number, ratio};

const SIZES: [usize; 6] = [8, 16, 32, 64, 128, 256];
const DIMENSIONS: usize = 4;
/// The most cells in all matrices of one size: too many cases for a branch predictor to learn.
const CELLS: usize = 1 << 20;

/// A family of cost matrices: L1 distances between two sets of seeded random points in four dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Costs {
    /// Coordinates of 24 bits, so that ties are rare.
    L1,
    /// Three values for each coordinate, so that costs, rows and columns repeat.
    Ties,
}

pub fn report(size: usize, budget: Budget, report: &mut Report) -> Result<()> {
    let names = Vec::from_iter(levels().into_iter().map(|(name, _)| name));
    let (mut rows, mut bars) = (Vec::new(), Bars::new("The solver: how many times faster than lapjv", names.clone()));
    for (name, costs) in [("L1", Costs::L1), ("ties", Costs::Ties)] {
        for n in SIZES {
            let ([lapjv, lsap], ours) = measure(costs, n, CELLS.min(128 * size), budget)?;
            let cells = ours.iter().map(|own| format!("{} ({})", number(*own), ratio(lapjv / own)));
            rows.push([name.into(), n.to_string(), number(lapjv), number(lsap)].into_iter().chain(cells).collect());
            bars.rows.push((format!("{name}, n = {n}"), ours.iter().map(|own| Some(lapjv / own)).collect()));
        }
    }
    report.text(format!(
        "Microseconds a solve, in the best of up to {PASSES} passes; in brackets, how many times faster than `lapjv`. \
         The costs are L1 distances between random points in {DIMENSIONS} dimensions, which for ties have three values \
         a coordinate. All solvers give the same totals."
    ));
    report.table(&format!("costs | n | `lapjv` | `lsap` | {}", names.join(" | ")), &rows);
    report.plot("solver", &bars);
    Ok(())
}

/// The microseconds of one solve: by `lapjv` and `lsap`, and by ours with each instruction set of this CPU.
fn measure(costs: Costs, n: usize, cells: usize, budget: Budget) -> Result<([f64; 2], Vec<f64>)> {
    let mut rng = Rng::with_seed(n as u64);
    let mut matrices: Vec<_> = (0..cells.div_ceil(n * n)).map(|_| generate(&mut rng, costs, n)).collect();
    let mut arrays: Vec<_> = matrices
        .iter()
        .map(|matrix| lapjv::Matrix::from_shape_fn((n, n), |(row, col)| f64::from(matrix.row(row)[col])))
        .collect();
    let mut lists: Vec<Vec<f64>> = arrays.iter().map(|array| array.iter().copied().collect()).collect();

    let (truth, lsap) = time(&mut lists, budget, |list| Some(lsap::get_assigned_cost(n, n, list, false).ok()? as i64))?;
    let checked = |solver: &str, (totals, micros): (Vec<i64>, f64)| {
        if totals == truth { Ok(micros) } else { Err(format!("{solver} and lsap disagree on {costs:?} of size {n}")) }
    };
    let lapjv = time(&mut arrays, budget, |array| Some(lapjv::cost(array, &lapjv::lapjv(array).ok()?.0) as i64))?;
    let mut ours = Vec::new();
    for (name, level) in levels() {
        let mut solver = Solver::with_level(level);
        ours.push(checked(name, time(&mut matrices, budget, |matrix| Some(solver.solve(matrix)))?)?);
    }
    Ok(([checked("lapjv", lapjv)?, lsap], ours))
}

fn generate(rng: &mut Rng, costs: Costs, n: usize) -> Matrix {
    let values = match costs {
        Costs::L1 => 1 << 24,
        Costs::Ties => 3,
    };
    let points: Vec<[i32; DIMENSIONS]> = (0..2 * n).map(|_| std::array::from_fn(|_| rng.i32(0..values))).collect();
    Matrix::from_fn(n, n, |row, col| points[row].iter().zip(points[n + col]).map(|(a, b)| (a - b).abs()).sum())
}

/// Each problem's total, and the microseconds for one.
fn time<T>(
    problems: &mut [T],
    budget: Budget,
    mut solve: impl FnMut(&mut T) -> Option<i64>,
) -> Result<(Vec<i64>, f64)> {
    let (totals, seconds) = budget.job(|| {
        let totals: Option<Vec<_>> = problems.iter_mut().map(|problem| solve(black_box(problem))).collect();
        Ok(totals.ok_or("a peer failed to solve a matrix")?)
    })?;
    Ok((totals, seconds * 1e6 / problems.len() as f64))
}
