//! Searches as one would write them with `lsap`, `lapjv` and `acap`, with every graph prepared and in memory.

mod costs;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use acap::knn::NearestNeighbors;
use acap::vp::FlatVpTree;
use edgematch::{Graph, Hits, Snapshot};
use fastrand::Rng;

pub use self::costs::{Costs, Plain, Solver};
use crate::budget::{Budget, Timed, close};
use crate::{NEIGHBORS, Result};

/// A sample of pairs has up to this many runs, which are timed whole so that the clock costs little.
const RUNS: usize = 500;
const RUN: usize = 8;

/// The distances of the nearest objects, and how many distances were computed.
pub type Found = (Vec<f64>, u64);

pub fn found(hits: &Hits) -> Found {
    (hits.iter().map(|hit| hit.distance).collect(), hits.stats.refined)
}

pub struct Peer<'a> {
    pub costs: Costs<'a>,
    pub stored: Vec<Plain>,
    pub asked: Vec<Plain>,
    /// The engine's stated precision, for the largest graph.
    pub error: f64,
    snapshot: &'a Snapshot,
    graphs: &'a [Graph],
    queries: &'a [Graph],
}

/// The mean seconds of one distance, over so many random pairs.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub pairs: usize,
}

impl<'a> Peer<'a> {
    /// Fails if the graphs have values other than numbers and labels.
    pub fn new(snapshot: &'a Snapshot, graphs: &'a [Graph], queries: &'a [Graph]) -> Result<Self> {
        let mut costs = Costs::new(snapshot.schema(), graphs.iter().chain(queries))?;
        let [stored, asked] = [graphs, queries].map(|graphs| Vec::from_iter(graphs.iter().map(|own| costs.plain(own))));
        let most_edges = stored.iter().chain(&asked).map(Plain::size).max().unwrap_or(0);
        let error = 1e-5 * snapshot.schema().largest_cost() * most_edges as f64;
        Ok(Self { costs, stored, asked, error, snapshot, graphs, queries })
    }

    /// Times the distances from the queries in turn to random graphs. `None` if one differs from the engine's.
    pub fn sample(&self, solver: Solver, budget: Budget) -> Result<Option<Sample>> {
        let mut random = Rng::with_seed(1);
        let mut pair = |at: usize| (at % self.asked.len(), random.usize(..self.stored.len()));
        let runs: Vec<[_; RUN]> = (0..RUNS).map(|run| std::array::from_fn(|at| pair(run * RUN + at))).collect();
        let distance = |(query, graph): (usize, usize)| self.distance(solver, &self.asked[query], &self.stored[graph]);
        let (timed, comparer) = (budget.time(&runs, |run| Ok(run.map(distance)))?, self.snapshot.comparer());
        for (&(query, graph), &found) in runs.iter().flatten().zip(timed.answers.iter().flatten()) {
            if !close(&[found], &[comparer.distance(&self.queries[query], &self.graphs[graph])?], self.error) {
                return Ok(None);
            }
        }
        Ok(Some(Sample { seconds: timed.mean() / RUN as f64, pairs: timed.len() * RUN }))
    }

    /// A sample with `lsap`, which must agree with the engine.
    pub fn lsap(&self, budget: Budget) -> Result<Sample> {
        Ok(self.sample(Solver::Lsap, budget)?.ok_or("lsap and the engine disagree on a distance")?)
    }

    fn distance(&self, solver: Solver, a: &Plain, b: &Plain) -> f64 {
        self.costs.distance(solver, a, b)
    }

    /// About how long it takes to build a VP-tree.
    pub fn building_seconds(&self, sample: Sample) -> f64 {
        self.stored.len() as f64 * (self.stored.len() as f64).log2() * sample.seconds
    }

    pub fn vp_tree(&self, budget: Budget) -> Result<Timed<Found>> {
        vp_tree(&self.stored, &self.asked, budget, |a, b| self.distance(Solver::Lsap, a, b))
    }

    /// Optimal multi-step search with Kriegel and Schönauer's filter and `lapjv`. The costs must be the paper's.
    pub fn paper_filter(&self, budget: Budget) -> Result<Timed<Found>> {
        budget.time(&self.asked, |query| {
            // Numbers from 0 up are ordered as their bits are.
            let bounds = self.stored.iter().map(|graph| self.costs.paper_bound(query, graph).to_bits());
            let mut queue: BinaryHeap<_> = bounds.zip(0..).map(Reverse::<(u64, usize)>).collect();
            let (mut nearest, mut computed) = (Vec::new(), 0);
            while let Some(Reverse((bound, graph))) = queue.pop()
                && nearest.get(NEIGHBORS - 1).is_none_or(|&last| f64::from_bits(bound) < last)
            {
                let distance = self.distance(Solver::Lapjv, query, &self.stored[graph]);
                nearest.insert(nearest.partition_point(|&nearer| nearer <= distance), distance);
                nearest.truncate(NEIGHBORS);
                computed += 1;
            }
            Ok((nearest, computed))
        })
    }
}

/// Builds `acap`'s VP-tree, and times its queries.
pub fn vp_tree<T>(
    objects: &[T],
    queries: &[T],
    budget: Budget,
    distance: impl Fn(&T, &T) -> f64,
) -> Result<Timed<Found>> {
    let calls = Cell::new(0);
    let counted = |a: &T, b: &T| {
        calls.set(calls.get() + 1);
        distance(a, b)
    };
    let tree = FlatVpTree::balanced(objects.iter().map(|object| Point(object, &counted)));
    budget.time(queries, |query| {
        calls.set(0);
        let found = tree.k_nearest(&Point(query, &counted), NEIGHBORS);
        Ok((found.iter().map(|neighbor| neighbor.distance).collect(), calls.get()))
    })
}

/// An object with its metric, as `acap` wants it.
struct Point<'a, T, F>(&'a T, &'a F);

impl<T, F: Fn(&T, &T) -> f64> acap::distance::Proximity for Point<'_, T, F> {
    type Distance = f64;

    fn distance(&self, other: &Self) -> f64 {
        self.1(self.0, other.0)
    }
}
