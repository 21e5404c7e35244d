//! The graph edit distance, exactly.
//!
//! Deleting all of one graph and inserting all of the other costs one for each vertex and edge. Keeping a pair of them
//! instead *gains* two, less their substitution cost. No gain is negative, so some cheapest edit maps every vertex of the
//! smaller graph, and the distance is that whole cost less the greatest gain of such a mapping.

mod gains;
mod search;
mod skeleton;
mod sketch;

use std::sync::atomic::AtomicBool;

use edgematch_graph::Side;

pub use sketch::EditFilter;

use crate::{Encoded, Scope, Space};
use gains::Gains;
use search::Searcher;
use skeleton::Skeleton;

/// The cost of one insertion, in the units in which costs are added up.
const ONE: i64 = 1 << 36;
/// Distances are reported as multiples of this. So one that is a whole number is exact, though its parts are rounded.
const GRID: i64 = ONE >> 22;
/// Pairs whose tables would have more cells are not searched. The search could never end on them.
const MOST_CELLS: usize = 1 << 24;

fn to_distance(cost: i64) -> f64 {
    ((cost + GRID / 2) / GRID * GRID) as f64 / ONE as f64
}

/// The greatest cost that is reported as at most `distance`.
fn to_limit(distance: f64) -> i64 {
    (distance.min(1e6) * (ONE / GRID) as f64).floor() as i64 * GRID + GRID / 2 - 1
}

impl Space {
    /// Whether substitutions are costed precisely enough. Rows are rounded for the matching distance, which blurs a side
    /// whose own attributes have less than some millionths of its weight.
    pub fn resolves_edits(&self) -> bool {
        Side::BOTH.into_iter().all(|side| {
            let stated = self.schema().attributes(side).iter().filter(|own| !own.is_derived() && own.weight > 0.0);
            // An attribute's weight and its difference are each rounded by up to a grain.
            stated.count() as f64 <= 1e-8 * self.fields(side).largest(Scope::Stated)
        })
    }
}

/// What is known of an edit distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// It is at least this.
    pub lower: f64,
    /// It is at most this.
    pub upper: f64,
}

/// One step of an edit path, by positions in the two graphs: a substitution, a deletion (no `b`) or an insertion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The vertex or edge of the first graph.
    pub a: Option<usize>,
    /// That of the second.
    pub b: Option<usize>,
    /// Its cost.
    pub cost: f64,
}

/// Computes the edit distances of one graph to many, by branch and bound, in memory that is bounded by their sizes.
pub struct Editor {
    query: Encoded,
    /// The query's, and the other graph's.
    skeletons: [Skeleton; 2],
    /// Whether the other graph is the smaller, whose vertices are the rows.
    swapped: bool,
    gains: Gains,
    searcher: Searcher,
}

impl Editor {
    /// Prepares for a query.
    pub fn new(space: &Space, query: Encoded) -> Self {
        let mut skeletons: [Skeleton; 2] = Default::default();
        skeletons[0].load(&query, space.schema().directed);
        Self { query, skeletons, swapped: false, gains: Gains::default(), searcher: Searcher::default() }
    }

    /// The query.
    pub fn query(&self) -> &Encoded {
        &self.query
    }

    /// Finds the distance to `other` if it is at most `limit`, and else a lower bound above `limit`.
    ///
    /// Each step takes the cells of its cost matrix off `budget`. Once that is used up, or if cancelled, the bounds may
    /// be apart with the lower one at most `limit`.
    pub fn bounds(
        &mut self,
        space: &Space,
        other: &Encoded,
        limit: f64,
        budget: &mut u64,
        cancel: &AtomicBool,
    ) -> Bounds {
        self.skeletons[1].load(other, space.schema().directed);
        self.swapped = other.vertices.len() < self.query.vertices.len();
        let mut pair = [(&self.query, &self.skeletons[0]), (other, &self.skeletons[1])];
        pair.rotate_left(self.swapped.into());
        let [vertices, edges, types] =
            [0, 1, 2].map(|what| pair.map(|(g, own)| [g.vertices.len(), g.edges, own.types()][what]));
        let whole = (vertices[0] + vertices[1] + edges[0] + edges[1]) as i64 * ONE;
        let least = (vertices[1] - vertices[0] + edges[0].abs_diff(edges[1])) as i64 * ONE;
        let limit = to_limit(limit);
        let (lower, upper) = if least > limit || (vertices[0] * vertices[1]).max(types[0] * types[1]) > MOST_CELLS {
            (least, whole)
        } else {
            self.gains.load(space, pair);
            self.searcher.run(&self.gains, pair.map(|(_, skeleton)| skeleton), whole, limit, budget, cancel)
        };
        Bounds { lower: to_distance(lower.max(least)), upper: to_distance(upper) }
    }

    /// The steps, for vertices and for edges, behind the last upper bound. That call must have found the distance.
    pub fn path(&self, other: &Encoded) -> [Vec<Step>; 2] {
        let mut graphs = [&self.query, other];
        graphs.rotate_left(self.swapped.into());
        let mapping = if graphs[0].vertices.is_empty() { &[] } else { self.searcher.best_mapping() };
        let kept = self.gains.kept(graphs, self.skeletons[0].directed, mapping);
        let counts = [[self.query.vertices.len(), other.vertices.len()], [self.query.edges, other.edges]];
        [0, 1].map(|side| {
            let mut steps: Vec<_> = (0..counts[side][0]).map(|a| Step { a: Some(a), b: None, cost: 1.0 }).collect();
            let mut taken = vec![false; counts[side][1]];
            for &(row, column, cost) in &kept[side] {
                let (a, b) = if self.swapped { (column, row) } else { (row, column) };
                (steps[a], taken[b]) = (Step { a: Some(a), b: Some(b), cost: cost as f64 / ONE as f64 }, true);
            }
            steps.extend((0..taken.len()).filter(|&b| !taken[b]).map(|b| Step { a: None, b: Some(b), cost: 1.0 }));
            steps
        })
    }
}
