//! Exact search among a host's own objects, under its own metric.
//!
//! Implement [`Metric`], or let [`EdgeMatching`] make one of an edge cost, and build a [`MetricIndex`].

use std::cell::Cell;
use std::sync::atomic::AtomicBool;

use edgematch_assign::{Matrix, Outcome, Solver};
use edgematch_graph::{Graph, Table, Value, record};
pub use edgematch_mtree::host::{
    DecodeError, Error, IndexOptions, Metric, MetricIndex, Neighbor, Neighbors, Ranking, Result, Violation,
    check_axioms,
};

/// The largest cost is at most this many units.
const UNITS: f64 = (1 << 27) as f64;
/// How far off a cost may be, as a share of the largest, if it was computed in `f32`.
const COST_ERROR: f64 = 1e-6;
/// The most cells of one cost matrix: 4 GiB.
const MAX_CELLS: usize = 1 << 30;
/// A thread keeps a matrix of up to this many cells for its next distance.
const KEPT_CELLS: usize = 1 << 20;

thread_local! {
    /// Taken out while in use, since a host's cost may itself be a matching.
    static SCRATCH: Cell<Option<Box<(Matrix, Solver)>>> = const { Cell::new(None) };
}

/// The attributes of one vertex or edge.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    table: &'a Table,
    row: usize,
}

impl<'a> Attributes<'a> {
    /// The value of an attribute, if it has one.
    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.table.get(self.row, name)
    }

    /// The value of an attribute, if it is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.as_number()
    }
}

/// An edge in one of its orientations.
#[derive(Clone, Copy, Debug)]
pub struct Edge<'a> {
    /// Where it starts.
    pub source: Attributes<'a>,
    /// Where it ends.
    pub target: Attributes<'a>,
    /// The edge itself.
    pub own: Attributes<'a>,
}

/// A graph with its edges as a host has described them. [`EdgeMatching::prepare`] makes one.
#[derive(Clone, Debug)]
pub struct EdgeSet<E> {
    graph: Graph,
    forward: Vec<E>,
    /// Empty if edges are directed.
    backward: Vec<E>,
}

impl<E> EdgeSet<E> {
    /// The graph, as it was given.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

/// The edge matching distance under a host's own edge cost.
///
/// It pads the smaller edge set with empty edges and takes the cheapest one-to-one matching, each pair in its cheaper
/// orientation. Isolated vertices do not count.
///
/// Costs are rounded up to integer units. So a distance is never below the real one, and is above it by less than
/// 2⁻²⁶ of the largest cost for each edge of the larger graph. Whole costs are exact if the largest is at most 2²⁷.
///
/// ```
/// use edgematch::custom::{Edge, EdgeMatching, Metric};
/// use edgematch::{Graph, NO_ATTRIBUTES};
///
/// let length = |edge: Edge| edge.own.number("length").unwrap_or(0.0);
/// let metric = EdgeMatching::new("lengths", 100.0, length, |a, b| (a - b).abs(), |alone| *alone);
/// let road = |lengths: &[f64]| {
///     let mut graph = Graph::new("road");
///     let town = graph.add_vertex(NO_ATTRIBUTES);
///     lengths.iter().try_for_each(|&length| graph.add_edge(town, town, [("length", length)]).map(drop))?;
///     Ok::<_, edgematch::UnknownVertex>(metric.prepare(graph))
/// };
/// assert_eq!(metric.distance(&road(&[50.0, 3.0])?, &road(&[48.0])?), 2.0 + 3.0);
/// # Ok::<(), edgematch::UnknownVertex>(())
/// ```
#[derive(Clone)]
pub struct EdgeMatching<D, C, U> {
    name: String,
    largest: f64,
    /// A power of two, so that dividing by it is exact.
    unit: f64,
    directed: bool,
    describe: D,
    cost: C,
    unmatched: U,
}

impl<E, D: Fn(Edge) -> E, C: Fn(&E, &E) -> f64, U: Fn(&E) -> f64> EdgeMatching<D, C, U> {
    /// `describe` takes what the costs need from an edge, once for each graph. `cost` prices a pair of edges, source to
    /// source, and `unmatched` an edge without a partner. A cost that is not from 0 to `largest` is an error in a search.
    ///
    /// The distance is a metric if `cost` is one, reversing both edges changes no cost, and for all edges
    /// |`unmatched(a)` − `unmatched(b)`| ≤ `cost(a, b)` ≤ `unmatched(a)` + `unmatched(b)`.
    pub fn new(name: impl Into<String>, largest: f64, describe: D, cost: C, unmatched: U) -> Self {
        let least = (largest / UNITS).max(f64::MIN_POSITIVE);
        let unit = f64::from_bits(least.to_bits().next_multiple_of(1 << (f64::MANTISSA_DIGITS - 1)));
        Self { name: name.into(), largest, unit, directed: false, describe, cost, unmatched }
    }

    /// Matches edges only source to source.
    #[must_use]
    pub fn directed(self) -> Self {
        Self { directed: true, ..self }
    }

    /// Makes a graph into an object to store or to search for.
    pub fn prepare(&self, graph: Graph) -> EdgeSet<E> {
        let vertex = |row: u32| Attributes { table: graph.vertices(), row: row as usize };
        let oriented = |from: usize| {
            let edges = graph.ends().iter().enumerate().map(|(row, ends)| Edge {
                source: vertex(ends[from]),
                target: vertex(ends[1 - from]),
                own: Attributes { table: graph.edges(), row },
            });
            edges.map(&self.describe).collect()
        };
        EdgeSet { forward: oriented(0), backward: if self.directed { Vec::new() } else { oriented(1) }, graph }
    }

    /// The price of an edge in its cheaper orientation, in units.
    #[inline]
    fn units(&self, set: &EdgeSet<E>, edge: usize, price: impl Fn(&E) -> f64) -> Result<i32, String> {
        let forward = price(&set.forward[edge]);
        let backward = set.backward.get(edge).map_or(forward, price);
        let allowed = 0.0..=self.largest + self.largest * COST_ERROR;
        if let Some(cost) = [forward, backward].iter().find(|cost| !allowed.contains(cost)) {
            let (graph, largest) = (&set.graph.id, self.largest);
            return Err(format!("a cost of edge {edge} of graph `{graph}` is {cost}, not from 0 to {largest}"));
        }
        let units = forward.min(backward) / self.unit;
        Ok(units as i32 + i32::from(f64::from(units as i32) < units))
    }

    /// The distance; `None` if it is above `limit`.
    fn solve(&self, a: &EdgeSet<E>, b: &EdgeSet<E>, limit: f64) -> Result<Option<f64>, String> {
        let (small, large) = if a.forward.len() <= b.forward.len() { (a, b) } else { (b, a) };
        let (rows, cols) = (small.forward.len(), large.forward.len());
        if !(self.largest > 0.0 && self.largest.is_finite()) {
            return Err(format!("the largest cost, {}, is not a finite number above 0", self.largest));
        } else if rows.saturating_mul(cols) > MAX_CELLS {
            return Err(format!("{rows} by {cols} edges are more than the {MAX_CELLS} pairs that can be matched"));
        }
        // Every edge of the larger set pays for being alone, and a match refunds that.
        let alone = (0..cols).map(|col| self.units(large, col, &self.unmatched)).collect::<Result<Vec<_>, _>>()?;
        let paid: i64 = alone.iter().copied().map(i64::from).sum();
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let (matrix, solver) = &mut *scratch;
        matrix.reset(rows, cols);
        for (row, edge) in small.forward.iter().enumerate() {
            for (col, (cell, refund)) in matrix.row_mut(row).iter_mut().zip(&alone).enumerate() {
                *cell = self.units(large, col, |other| (self.cost)(edge, other))? - refund;
            }
        }
        let limit = ((limit / self.unit).floor() as i64).saturating_sub(paid);
        let outcome = solver.solve_within(matrix, limit, &AtomicBool::new(false));
        SCRATCH.set((rows * cols <= KEPT_CELLS).then_some(scratch));
        Ok(if let Outcome::Optimal(total) = outcome { Some((paid + total) as f64 * self.unit) } else { None })
    }
}

impl<E, D, C, U> Metric for EdgeMatching<D, C, U>
where
    E: Send + Sync,
    D: Fn(Edge) -> E + Send + Sync,
    C: Fn(&E, &E) -> f64 + Send + Sync,
    U: Fn(&E) -> f64 + Send + Sync,
{
    type Object = EdgeSet<E>;

    fn name(&self) -> &str {
        &self.name
    }

    fn distance(&self, a: &EdgeSet<E>, b: &EdgeSet<E>) -> f64 {
        self.distance_within(a, b, f64::INFINITY).unwrap_or(f64::NAN)
    }

    fn distance_within(&self, a: &EdgeSet<E>, b: &EdgeSet<E>, limit: f64) -> Option<f64> {
        self.solve(a, b, limit).unwrap_or(Some(f64::NAN))
    }

    fn diagnose(&self, a: &EdgeSet<E>, b: &EdgeSet<E>) -> Option<String> {
        self.solve(a, b, f64::INFINITY).err()
    }

    /// Rounding up keeps a triangle intact, unless the host's own rounding has broken it: by a little for each edge.
    fn rounding(&self, set: &EdgeSet<E>) -> f64 {
        set.forward.len() as f64 * (self.unit + self.largest * COST_ERROR)
    }

    fn encode(&self, set: &EdgeSet<E>, out: &mut Vec<u8>) {
        record::encode(&set.graph, out);
    }

    fn decode(&self, bytes: &[u8]) -> Result<EdgeSet<E>, DecodeError> {
        Ok(self.prepare(record::decode(bytes)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Ends = [f64; 2];

    fn ends(edge: Edge) -> Ends {
        [edge.source, edge.target].map(|end| end.number("x").unwrap())
    }

    fn cost(a: &Ends, b: &Ends) -> f64 {
        (a[0] - b[0]).hypot(a[1] - b[1])
    }

    fn alone(edge: &Ends) -> f64 {
        0.1 + cost(edge, &[0.5; 2])
    }

    fn graphs(count: usize) -> Vec<Graph> {
        let mut random = fastrand::Rng::with_seed(1);
        let graph = |number: usize| {
            let mut graph = Graph::new(number.to_string());
            let vertices = [(); 4].map(|()| graph.add_vertex([("x", random.f64())]));
            for _ in 0..random.usize(..6) {
                graph.add_edge(vertices[random.usize(..4)], vertices[random.usize(..4)], crate::NO_ATTRIBUTES).unwrap();
            }
            graph
        };
        (0..count).map(graph).collect()
    }

    /// Tries every matching of `few` into `many`.
    fn naive(few: &[Ends], many: &[Ends], directed: bool) -> f64 {
        let Some((first, few)) = few.split_first() else { return many.iter().map(alone).sum() };
        let totals = many.iter().enumerate().map(|(at, &[source, target])| {
            let reversed = if directed { f64::INFINITY } else { cost(first, &[target, source]) };
            cost(first, &many[at]).min(reversed) + naive(few, &[&many[..at], &many[at + 1..]].concat(), directed)
        });
        totals.fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn is_the_cheapest_matching_within_its_precision_and_searches_exactly() {
        let undirected = EdgeMatching::new("ends", 2.0, ends, cost, alone);
        for metric in [undirected.clone().directed(), undirected] {
            let sets: Vec<_> = graphs(400).into_iter().map(|graph| metric.prepare(graph)).collect();
            for pair in sets.windows(2) {
                let mut edges = [&pair[0].forward, &pair[1].forward];
                edges.sort_by_key(|edges| edges.len());
                let excess = metric.distance(&pair[0], &pair[1]) - naive(edges[0], edges[1], metric.directed);
                assert!((-1e-14..=edges[1].len() as f64 * 2.0 / f64::from(1 << 26)).contains(&excess), "{excess}");
            }
            check_axioms(&metric, &sets, 3).unwrap();

            let (folder, (queries, stored)) = (tempfile::tempdir().unwrap(), sets.split_at(20));
            let index = MetricIndex::build(folder.path().join("index"), metric.clone(), stored).unwrap();
            index.check().unwrap();
            assert_eq!(index.get(9).unwrap().unwrap().graph(), stored[9].graph());
            for query in queries {
                let neighbor = |(position, set)| Neighbor { position, distance: metric.distance(query, set) };
                let mut scan: Vec<_> = stored.iter().enumerate().map(neighbor).collect();
                scan.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                assert_eq!(index.nearest(query, 7).unwrap().hits, scan[..7]);
            }
        }
    }

    #[test]
    fn a_cost_out_of_range_is_an_error_that_says_so() {
        for (largest, cause) in [(0.2, "not from 0 to 0.2"), (f64::NAN, "largest cost, NaN"), (-1.0, "largest cost")] {
            let metric = EdgeMatching::new("ends", largest, ends, cost, alone);
            let sets: Vec<_> = graphs(9).into_iter().map(|graph| metric.prepare(graph)).collect();
            let error = check_axioms(&metric, &sets, 1).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
