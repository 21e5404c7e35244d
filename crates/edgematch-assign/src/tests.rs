//! Every kernel against brute force and the `lsap` crate. These live here to reach vector types that no level picks.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;
use fearless_simd::{Fallback, Level, i32x16};

use crate::{MAX_COST, Matrix, Outcome, Solver, levels};

/// A solver for each instruction set, and one with 16 lanes whatever the CPU has.
struct Subject {
    name: &'static str,
    solver: Solver,
    sixteen_lanes: bool,
}

impl Subject {
    fn all() -> Vec<Self> {
        let native = levels().into_iter().chain([("scalar", Level::fallback())]);
        native
            .map(|(name, level)| Self { name, solver: Solver::with_level(level), sixteen_lanes: false })
            .chain([Self { name: "16 lanes", solver: Solver::new(), sixteen_lanes: true }])
            .collect()
    }

    fn solve(&mut self, costs: &mut Matrix, limit: i64, cancel: &AtomicBool) -> Outcome {
        if self.sixteen_lanes {
            self.solver.solve_with::<_, i32x16<_>>(Fallback::new(), costs, limit, cancel)
        } else {
            self.solver.solve_within(costs, limit, cancel)
        }
    }
}

/// Refills `costs` with one of several kinds of matrix, and its padding with garbage.
fn generate(rng: &mut Rng, costs: &mut Matrix, rows: usize, cols: usize) {
    costs.reset(rows, cols);
    costs.cells_mut().fill_with(|| [i32::MIN, i32::MAX, 0, -1, rng.i32(..)][rng.usize(..5)]);
    let (kind, spread) = (rng.u8(..9), [2, 5, 1 << 26][rng.usize(..3)]);
    let points: Vec<[i32; 2]> = (0..rows + cols).map(|_| [rng.i32(0..spread), rng.i32(0..spread)]).collect();
    let (constant, odds) = (rng.i32(-MAX_COST..=MAX_COST), rng.f32());
    for row in 0..rows {
        for col in 0..cols {
            let ([a, b], [x, y]) = (points[row], points[rows + col]);
            let extreme = |high: bool| if high { MAX_COST } else { -MAX_COST };
            costs.row_mut(row)[col] = match kind {
                0 => rng.i32(-MAX_COST..=MAX_COST),
                1 => rng.i32(-spread..spread),
                2 => extreme(rng.f32() < odds),
                3 => extreme(a > x) / 4 * 3 + rng.i32(-MAX_COST / 4..=MAX_COST / 4),
                4 => extreme(a + b + x + y > spread || rng.u8(..20) == 0),
                5 => (a - x).abs() + (b - y).abs(),
                6 => (a - x).abs() + (b - y).abs() - x - y,
                7 => (row * col) as i32,
                _ => constant,
            };
        }
    }
}

fn brute_force(costs: &Matrix, row: usize, taken: u32) -> i64 {
    if row == costs.rows() {
        return 0;
    }
    let free = (0..costs.cols()).filter(|col| taken >> col & 1 == 0);
    free.map(|col| i64::from(costs.row(row)[col]) + brute_force(costs, row + 1, taken | 1 << col)).min().unwrap()
}

fn by_lsap(costs: &Matrix) -> i64 {
    let cells = (0..costs.rows()).flat_map(|row| costs.row(row)).map(|&cost| f64::from(cost)).collect();
    lsap::get_assigned_cost(costs.rows(), costs.cols(), &cells, false).unwrap() as i64
}

/// The columns are distinct and cost `total`, and the potentials prove that nothing costs less.
fn assert_certified(solver: &Solver, costs: &Matrix, total: i64) {
    let (columns, (u, v)) = (solver.columns(), solver.duals());
    assert_eq!((columns.len(), u.len(), v.len()), (costs.rows(), costs.rows(), costs.cols()));
    let (mut taken, mut paid) = (vec![false; costs.cols()], 0);
    for (row, &col) in columns.iter().enumerate() {
        assert!(!std::mem::replace(&mut taken[col as usize], true));
        paid += i64::from(costs.row(row)[col as usize]);
        assert!(costs.row(row).iter().zip(v).all(|(&cost, &v)| u[row] + v <= cost));
    }
    assert_eq!(paid, total);
    assert_eq!(u.iter().chain(v).map(|&potential| i64::from(potential)).sum::<i64>(), total);
    if costs.rows() < costs.cols() {
        assert!(v.iter().zip(taken).all(|(&v, taken)| if taken { v <= 0 } else { v == 0 }));
    }
}

/// Holds reused solvers and a reused matrix to `oracle`, with and without limits.
fn hold(seed: u64, cases: usize, widths: std::ops::RangeInclusive<usize>, oracle: impl Fn(&Matrix) -> i64) {
    hold_these(Subject::all(), seed, cases, widths, oracle);
}

fn hold_these(
    mut subjects: Vec<Subject>,
    seed: u64,
    cases: usize,
    widths: std::ops::RangeInclusive<usize>,
    oracle: impl Fn(&Matrix) -> i64,
) {
    let (mut rng, mut costs) = (Rng::with_seed(seed), Matrix::default());
    let go_on = AtomicBool::new(false);
    for case in 0..cases {
        let cols = rng.usize(widths.clone());
        let rows = cols - [0, rng.usize(..=cols.min(4)), rng.usize(..=cols)][rng.usize(..3)];
        generate(&mut rng, &mut costs, rows, cols);
        let (best, before, mut first) = (oracle(&costs), costs.clone(), None);
        let below = [best - 1, best - 1 - (rng.i64(0..1 << 32) >> rng.u32(..32)), i64::MIN];
        for subject in &mut subjects {
            let about = format!("case {case}, {rows} x {cols}, {}", subject.name);
            for limit in below {
                let outcome = subject.solve(&mut costs, limit, &go_on);
                assert!(matches!(outcome, Outcome::Exceeds(bound) if limit < bound && bound <= best), "{about}");
            }
            for limit in [best, i64::MAX] {
                assert_eq!(subject.solve(&mut costs, limit, &go_on), Outcome::Optimal(best), "{about}");
                assert_certified(&subject.solver, &costs, best);
                let (u, v) = subject.solver.duals();
                let answer = (subject.solver.columns().to_vec(), u.to_vec(), v.to_vec());
                assert_eq!(first.get_or_insert_with(|| answer.clone()), &answer, "{about}");
            }
        }
        assert!((0..rows).all(|row| costs.row(row) == before.row(row)));
    }
}

#[test]
fn tiny_matrices_match_brute_force() {
    hold(1, 4000, 0..=7, |costs| brute_force(costs, 0, 0));
}

#[test]
fn narrow_matrices_match_lsap() {
    hold(2, 1200, 8..=65, by_lsap);
}

#[test]
fn wide_matrices_match_lsap() {
    hold(3, 90, 65..=200, by_lsap);
}

#[test]
fn so_do_those_that_go_to_an_auction() {
    // Each gives up on the paths at another point.
    for patience in 0..6 {
        let mut subjects = Subject::all();
        subjects.iter_mut().for_each(|subject| subject.solver.patience = patience);
        hold_these(subjects, 4 + patience as u64, 25, 65..=110, by_lsap);
    }
}

#[test]
fn an_auction_can_start_when_only_spare_rows_are_left() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..12 {
        // Two rows of points, far apart, among which all matchings cost about the same.
        let (rows, spare) = (rng.usize(70..130), rng.usize(1..17));
        let points: Vec<f64> = (0..2 * rows + spare).map(|_| rng.f64()).collect();
        let apart = |row: usize, col: usize| (points[row] - points[rows + col]).hypot(3.0);
        let mut costs = Matrix::from_fn(rows, rows + spare, |row, col| (apart(row, col) * 1e7) as i32);
        let (best, mut solver) = (by_lsap(&costs), Solver::new());
        for patience in 0..20 {
            solver.patience = patience;
            assert_eq!(solver.solve(&mut costs), best);
            assert_certified(&solver, &costs, best);
        }
    }
}

#[test]
fn a_cancelled_solver_can_be_reused() {
    let mut costs = Matrix::from_fn(20, 23, |row, col| (row * col) as i32);
    for mut subject in Subject::all() {
        assert_eq!(subject.solve(&mut costs, i64::MAX, &AtomicBool::new(true)), Outcome::Cancelled);
        assert_eq!(subject.solve(&mut costs, i64::MAX, &AtomicBool::new(false)), Outcome::Optimal(by_lsap(&costs)));
    }
}

#[test]
fn another_thread_can_cancel() {
    let mut costs = Matrix::from_fn(300, 300, |row, col| (row * col) as i32);
    let (best, cancel, mut solver) = (by_lsap(&costs), AtomicBool::new(false), Solver::new());
    std::thread::scope(|scope| {
        scope.spawn(|| cancel.store(true, Ordering::Relaxed));
        loop {
            match solver.solve_within(&mut costs, i64::MAX, &cancel) {
                Outcome::Cancelled => break,
                outcome => assert_eq!(outcome, Outcome::Optimal(best)),
            }
        }
    });
}

#[test]
fn the_first_bound_counts_columns_when_some_are_left_over() {
    // Every row's least cost is 0, but only one row can have that column.
    let mut costs = Matrix::from_fn(5, 7, |_, col| if col == 0 { 0 } else { 10 });
    assert_eq!(Solver::new().solve_within(&mut costs, -1, &AtomicBool::new(false)), Outcome::Exceeds(40));
}

#[test]
fn rows_are_aligned_and_padded() {
    let mut costs = Matrix::from_fn(3, 17, |_, _| 0);
    assert_eq!((costs.stride(), costs.cells_mut().len(), costs.row(2).len()), (32, 96, 17));
    assert_eq!(costs.row_mut(1).as_ptr().addr() % 64, 0);
}

#[test]
#[should_panic(expected = "3 rows cannot have distinct columns out of 2")]
fn more_rows_than_columns_is_refused() {
    Solver::new().solve(&mut Matrix::from_fn(3, 2, |_, _| 0));
}
