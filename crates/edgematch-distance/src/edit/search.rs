//! Depth-first branch and bound over the mappings of the smaller graph's vertices (the rows) to the other's.
//!
//! With some vertices mapped, pairing two free ones gains at most their own gain, that of their links to mapped pairs,
//! and half of the most that their links to free vertices can gain: the other end counts the other half. So no edit is
//! counted twice, and an optimal assignment bounds every completion. This is the anchor-aware branch bound of Chang,
//! Feng, Yao, Qin and Zhang. The assignment is also a completion itself, and its reduced costs bound each child.

use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_assign::{MAX_COST, Matrix, Outcome, Solver};
use fearless_simd::{Level, dispatch};

use super::ONE;
use super::gains::{Census, Gains};
use super::skeleton::Skeleton;

const FREE: u32 = u32::MAX;
/// A search that would go deeper ends as if its budget had, long before the stack does.
const MAX_DEPTH: usize = 1000;
/// What a step is charged on top of its cells.
const STEP_CELLS: u64 = 100;

/// The memory of a search.
#[derive(Default)]
pub(super) struct Searcher {
    /// For each pair, its own gain and that of its links to mapped pairs, in coarse units and rounded up.
    anchored: Vec<i32>,
    /// For each graph, each vertex's edges to free vertices.
    open: [Vec<Census>; 2],
    /// For each graph, each vertex's partner.
    partners: [Vec<u32>; 2],
    free: [Vec<u32>; 2],
    lanes: [Vec<i32>; size_of::<Census>() / 4],
    /// The children that are still to be tried at every depth: their bounds and columns.
    children: Vec<(i64, u32)>,
    completion: Vec<u32>,
    best: Vec<u32>,
    matrix: Matrix,
    solver: Solver,
}

struct Run<'a> {
    gains: &'a Gains,
    skeletons: [&'a Skeleton; 2],
    /// A coarse unit is 2^shift exact ones.
    shift: u32,
    whole: i64,
    /// No edit that costs more is of interest.
    limit: i64,
    upper: i64,
    /// The least bound of anything that was not searched.
    lower: i64,
    budget: &'a mut u64,
    cancel: &'a AtomicBool,
}

impl Run<'_> {
    #[inline(always)]
    fn coarse(&self, gain: i64) -> i32 {
        ((gain + (1 << self.shift) - 1) >> self.shift) as i32
    }

    /// Whether something with this bound must be searched. If not, it is noted.
    #[inline]
    fn wants(&mut self, bound: i64) -> bool {
        if bound > self.limit {
            self.lower = self.lower.min(bound);
        }
        bound <= self.limit
    }
}

impl Searcher {
    /// A lower and an upper bound on the cheapest edit, where `whole` is the cost of keeping nothing.
    pub fn run(
        &mut self,
        gains: &Gains,
        skeletons: [&Skeleton; 2],
        whole: i64,
        limit: i64,
        budget: &mut u64,
        cancel: &AtomicBool,
    ) -> (i64, i64) {
        let mut degree = 0;
        for (side, skeleton) in skeletons.into_iter().enumerate() {
            self.partners[side].clear();
            self.partners[side].resize(skeleton.vertices(), FREE);
            self.open[side].clear();
            self.open[side].extend((0..skeleton.vertices()).map(|vertex| {
                let mut open = Census::default();
                skeleton
                    .links(vertex)
                    .iter()
                    .for_each(|link| count(&mut open, &gains.census[side][link.bundle as usize], 1));
                degree = degree.max(open[open.len() - 1]);
                open
            }));
        }
        let most = gains.vertices.cells.iter().fold(ONE, |bits, gain| bits | gain) + 2 * i64::from(degree) * ONE;
        let shift = (most / i64::from(MAX_COST / 2)).max(1).ilog2() + 1;
        let mut run = Run { gains, skeletons, shift, whole, limit, upper: i64::MAX, lower: i64::MAX, budget, cancel };
        self.anchored.clear();
        self.anchored.extend(gains.vertices.cells.iter().map(|&gain| run.coarse(gain)));
        self.visit(&mut run, 0, 0, 0);
        let upper = run.upper.min(whole);
        ((run.lower.min(upper) + gains.grain - 1) & -gains.grain, upper)
    }

    /// The column of each row in the cheapest edit that was seen.
    pub fn best_mapping(&self) -> &[u32] {
        &self.best
    }

    /// Searches the completions of the present mapping, which has gained `gained` coarse units and costs at least `floor`.
    fn visit(&mut self, run: &mut Run<'_>, gained: i64, floor: i64, depth: usize) {
        let (start, shift, whole) = (self.children.len(), run.shift, run.whole);
        let cost = |assigned: i64| whole + ((assigned - gained) << shift);
        dispatch!(Level::new(), _simd => self.fill(run));
        *run.budget = run.budget.saturating_sub((self.matrix.rows() * self.matrix.cols()) as u64 + STEP_CELLS);
        // The root is solved in full once the budget is spent, so that an undecided pair has a useful upper bound.
        let room = if *run.budget == 0 && depth == 0 { i64::MAX } else { ((run.limit - whole) >> shift) + gained };
        let bound = match self.solver.solve_within(&mut self.matrix, room, run.cancel) {
            Outcome::Optimal(assigned) => cost(assigned),
            Outcome::Exceeds(assigned) => return run.lower = run.lower.min(cost(assigned)),
            Outcome::Cancelled => return run.lower = run.lower.min(floor),
        };
        self.complete(run);
        if !run.wants(bound) {
            return;
        }
        // Where no free row has a link to another, the assignment has counted every gain in full: it is the best.
        let Some(row) = self.branch(run, bound) else { return };
        while let Some((own, column)) = self.children[start..].last().copied() {
            self.children.pop();
            let own = own.max(floor);
            if !run.wants(own) {
                continue;
            }
            if *run.budget == 0 || depth == MAX_DEPTH || run.cancel.load(Ordering::Relaxed) {
                run.lower = run.lower.min(own);
                continue;
            }
            let gain = self.anchored[row as usize * run.gains.vertices.columns + column as usize];
            self.map(run, [row, column], 1);
            self.visit(run, gained + i64::from(gain), own, depth + 1);
            self.map(run, [row, column], -1);
        }
    }

    /// The cost matrix of the free rows and columns: their gains, negated.
    #[inline(always)]
    fn fill(&mut self, run: &Run<'_>) {
        for (free, partners) in self.free.iter_mut().zip(&self.partners) {
            free.clear();
            free.extend((0..).zip(partners).filter(|(_, partner)| **partner == FREE).map(|(vertex, _)| vertex));
        }
        let [rows, columns] = &self.free;
        self.matrix.reset(rows.len(), columns.len());
        let width = columns.len().next_multiple_of(8);
        for (class, lanes) in self.lanes.iter_mut().enumerate() {
            lanes.clear();
            lanes.extend(columns.iter().map(|&column| self.open[1][column as usize][class]));
            lanes.resize(width, 0);
        }
        // Half of what an edge gains beside one of another class, and of what it gains more beside one of its own.
        let (any, alike) = (run.coarse(ONE - run.gains.change / 2), run.coarse((run.gains.change + 1) / 2));
        let stride = run.gains.vertices.columns;
        for (place, &row) in rows.iter().enumerate() {
            let (cells, anchored) =
                (&mut self.matrix.row_mut(place)[..width], &self.anchored[row as usize * stride..][..stride]);
            cells.iter_mut().zip(columns).for_each(|(cell, &column)| *cell = -anchored[column as usize]);
            let open = &self.open[0][row as usize];
            for (class, (&own, theirs)) in open.iter().zip(&self.lanes).enumerate().filter(|(_, (own, _))| **own > 0) {
                let each = if class + 1 == open.len() { any } else { alike };
                for (cells, theirs) in cells.as_chunks_mut::<8>().0.iter_mut().zip(theirs.as_chunks::<8>().0) {
                    *cells = std::array::from_fn(|lane| cells[lane].wrapping_sub(theirs[lane].min(own) * each));
                }
            }
        }
    }

    /// Takes the solver's assignment as an edit, if it is the cheapest so far.
    fn complete(&mut self, run: &mut Run<'_>) {
        self.completion.clone_from(&self.partners[0]);
        for (&row, &column) in self.free[0].iter().zip(self.solver.columns()) {
            self.completion[row as usize] = self.free[1][column as usize];
        }
        let cost = run.whole - run.gains.of(run.skeletons, &self.completion);
        if cost < run.upper {
            (run.upper, run.limit) = (cost, run.limit.min(cost - run.gains.grain));
            std::mem::swap(&mut self.best, &mut self.completion);
        }
    }

    /// Chooses the row to map next, and stacks its children, the most promising on top.
    ///
    /// A row is the better the fewer children it has, and the more of the bound mapping it makes exact.
    fn branch(&mut self, run: &Run<'_>, bound: i64) -> Option<u32> {
        let ((row_duals, column_duals), slack) =
            (self.solver.duals(), ((run.limit - bound) >> run.shift).min(i32::MAX.into()) as i32);
        let reduced = |place: usize| {
            self.matrix.row(place).iter().zip(column_duals).map(move |(cell, dual)| cell - dual - row_duals[place])
        };
        let mut best: Option<(f32, usize)> = None;
        for (place, &row) in self.free[0].iter().enumerate() {
            let open = self.open[0][row as usize][self.lanes.len() - 1];
            if open > 0 {
                let children = reduced(place).map(|extra| u32::from(extra <= slack)).sum::<u32>();
                let anchors = run.skeletons[0]
                    .links(row as usize)
                    .iter()
                    .filter(|link| self.partners[0][link.to as usize] != FREE);
                let score = children as f32 / (open as f32 + 4.0 * anchors.count() as f32);
                best = best.filter(|best| best.0 <= score).or(Some((score, place)));
            }
        }
        let (place, start) = (best?.1, self.children.len());
        let chosen = self.free[1][self.solver.columns()[place] as usize];
        let bounds = reduced(place).map(|extra| bound + (i64::from(extra) << run.shift));
        self.children.extend(bounds.zip(self.free[1].iter().copied()));
        self.children[start..]
            .sort_unstable_by_key(|&(bound, column)| std::cmp::Reverse((bound, column != chosen, column)));
        Some(self.free[0][place])
    }

    /// Maps a row to a column if `sign` is 1, and takes that back if it is -1.
    fn map(&mut self, run: &Run<'_>, pair: [u32; 2], sign: i32) {
        let links = [0, 1].map(|side| run.skeletons[side].links(pair[side] as usize));
        for side in 0..2 {
            self.partners[side][pair[side] as usize] = if sign > 0 { pair[1 - side] } else { FREE };
            for link in links[side] {
                count(&mut self.open[side][link.to as usize], &run.gains.census[side][link.bundle as usize], -sign);
            }
        }
        for (own, theirs) in links[0].iter().flat_map(|own| links[1].iter().map(move |theirs| (own, theirs))) {
            let gain = run.coarse(run.gains.links.at(own.bundle as usize, theirs.bundle as usize));
            self.anchored[own.to as usize * run.gains.vertices.columns + theirs.to as usize] += sign * gain;
        }
    }
}

#[inline(always)]
fn count(open: &mut Census, bundle: &Census, sign: i32) {
    open.iter_mut().zip(bundle).for_each(|(open, edges)| *open += sign * edges);
}
