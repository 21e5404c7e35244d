//! The solver's public face, and the choice of a kernel.

use std::sync::atomic::AtomicBool;

use fearless_simd::{Level, Simd, dispatch};

use crate::buffer::LANES;
use crate::kernel::{Group, Job, Kernel, Lists, Scratch, Vector};
use crate::{MAX_COST, Matrix};

/// The columns in each group of a matrix that is too wide for one.
const WIDE: usize = 32;

/// An auction scans each row about a hundred times, but the first augmenting paths are far shorter than the last.
const PATIENCE: usize = 25;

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

/// A reusable assignment solver: the Hungarian method with shortest augmenting paths (Jonker and Volgenant, 1987).
/// Where those grow long, an auction finds them a better start.
///
/// The assignment and the potentials depend on the costs alone, not on the instruction set or on earlier solves.
#[derive(Clone, Debug)]
pub struct Solver {
    level: Level,
    pub(crate) patience: usize,
    lists: Lists,
    groups: Vec<Group<WIDE>>,
    scratch: Vec<Scratch<WIDE>>,
    shape: (usize, usize),
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl Solver {
    /// A solver that uses the widest vectors of this CPU.
    pub fn new() -> Self {
        Self::with_level(Level::new())
    }

    /// A solver that uses the given instruction set.
    pub fn with_level(level: Level) -> Self {
        Self {
            level,
            patience: PATIENCE,
            lists: Lists::default(),
            groups: Vec::new(),
            scratch: Vec::new(),
            shape: (0, 0),
        }
    }

    /// The least total cost of giving each row its own column.
    ///
    /// # Panics
    ///
    /// As [`solve_within`](Self::solve_within).
    pub fn solve(&mut self, costs: &mut Matrix) -> i64 {
        match self.solve_within(costs, i64::MAX, &AtomicBool::new(false)) {
            Outcome::Optimal(total) => total,
            _ => unreachable!("nothing limits or cancels this solve"),
        }
    }

    /// Solves, unless the least total is above `limit` or `cancel` is set. The flag is read before each pass over the
    /// matrix and each augmenting path. The costs are left as they were.
    ///
    /// # Panics
    ///
    /// If there are more rows than columns. Keeping costs within ±[`MAX_COST`] is the caller's duty, which only debug
    /// builds check.
    pub fn solve_within(&mut self, costs: &mut Matrix, limit: i64, cancel: &AtomicBool) -> Outcome {
        dispatch!(self.level, simd => self.solve_natively(simd, costs, limit, cancel))
    }

    /// The column of each row, after an optimal solve.
    pub fn columns(&self) -> &[u32] {
        &self.lists.column[..self.shape.0]
    }

    /// The row potentials `u` and the column potentials `v`, after an optimal solve.
    ///
    /// They sum to the total, and `u[i] + v[j]` is at most the cost of `(i, j)`, with equality on the assignment. If
    /// there are fewer rows than columns, `v` is at most 0, and is 0 on the columns that no row took.
    pub fn duals(&self) -> (&[i32], &[i32]) {
        (&self.lists.potential[..self.shape.0], &self.lists.column_potential[..self.shape.1])
    }

    #[inline(always)]
    fn solve_natively<S: Simd>(&mut self, simd: S, costs: &mut Matrix, limit: i64, cancel: &AtomicBool) -> Outcome {
        self.solve_with::<S, S::i32s>(simd, costs, limit, cancel)
    }

    #[inline(always)]
    pub(crate) fn solve_with<S: Simd, V: Vector<S>>(
        &mut self,
        simd: S,
        costs: &mut Matrix,
        limit: i64,
        cancel: &AtomicBool,
    ) -> Outcome {
        let (rows, cols, stride) = (costs.rows(), costs.cols(), costs.stride());
        assert!(rows <= cols, "{rows} rows cannot have distinct columns out of {cols}");
        debug_assert!((0..rows).flat_map(|row| costs.row(row)).all(|cost| (-MAX_COST..=MAX_COST).contains(cost)));
        self.shape = (rows, cols);
        self.lists.grow(cols);
        if rows == 0 {
            self.lists.column_potential[..cols].fill(0);
            return if limit < 0 { Outcome::Exceeds(0) } else { Outcome::Optimal(0) };
        }
        let job = Job { cells: costs.working_cells(), rows, cols, stride, limit, cancel };
        match cols {
            0..=8 if const { V::LEN <= 8 } => self.solve_narrow::<S, V, 8>(simd, job),
            0..=16 => self.solve_narrow::<S, V, 16>(simd, job),
            17..=24 if const { V::LEN == 8 } => self.solve_narrow::<S, V, 24>(simd, job),
            17..=32 => self.solve_narrow::<S, V, 32>(simd, job),
            33..=40 if const { V::LEN == 8 } => self.solve_narrow::<S, V, 40>(simd, job),
            33..=48 => self.solve_narrow::<S, V, 48>(simd, job),
            49..=64 => self.solve_narrow::<S, V, 64>(simd, job),
            _ => self.solve_wide::<S, V>(simd, job),
        }
    }

    /// One group on the stack: the loops over groups vanish, and the stride is a constant.
    #[inline(always)]
    fn solve_narrow<S: Simd, V: Vector<S>, const W: usize>(&mut self, simd: S, job: Job) -> Outcome {
        simd.vectorize(
            #[inline(always)]
            || {
                let job = Job { stride: W.next_multiple_of(LANES), ..job };
                Kernel::<S, V, W>::new(simd, job, &mut self.lists, &mut [Group::EMPTY], &mut [Scratch::EMPTY]).solve()
            },
        )
    }

    #[inline(always)]
    fn solve_wide<S: Simd, V: Vector<S>>(&mut self, simd: S, job: Job) -> Outcome {
        let count = job.cols.div_ceil(WIDE);
        self.groups.resize(count, Group::EMPTY);
        self.scratch.resize(count, Scratch::EMPTY);
        simd.vectorize(
            #[inline(always)]
            || {
                Kernel::<S, V, WIDE>::new(simd, job, &mut self.lists, &mut self.groups, &mut self.scratch)
                    .solve_patiently(self.patience)
            },
        )
    }
}
