//! A solver and a matrix that have met their largest problem allocate no more.

use edgematch_assign::{Matrix, Solver};

#[test]
fn reuse_allocates_nothing() {
    let (mut rng, mut solver, mut costs) = (fastrand::Rng::with_seed(1), Solver::new(), Matrix::default());
    let mut solve = |rows, cols| {
        costs.reset(rows, cols);
        costs.cells_mut().fill_with(|| rng.i32(0..1000));
        solver.solve(&mut costs);
    };
    assert_ne!(allocation_counter::measure(|| solve(150, 150)).count_total, 0);
    let shapes = [(0, 0), (3, 5), (30, 31), (70, 70), (20, 150), (150, 150)];
    let again = allocation_counter::measure(|| shapes.into_iter().for_each(|(rows, cols)| solve(rows, cols)));
    assert_eq!(again.count_total, 0);
}
