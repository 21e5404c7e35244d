//! Learning a schema from labelled graphs.
//!
//! The objective is that of neighborhood components analysis (Goldberger, Roweis, Hinton and Salakhutdinov, 2004): each
//! graph picks one of its nearest at random, the nearer the likelier, and should pick its own class. Rounds of gradient
//! descent over fixed lists of neighbors alternate with exact searches that renew the lists and judge the result.

mod descent;
mod knobs;
mod objective;
mod sample;

use edgematch_graph::Graph;

use super::Collection;
use crate::query::Scope;
use crate::{Compare, Result, Schema, Search};
use descent::Descent;
use objective::Verdict;
use sample::Sample;

/// The step size of each round, in natural logarithms of a weight.
const RATES: [f64; 3] = [0.2, 0.12, 0.05];

/// A learned schema, and how well it classifies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// The schema, complete, for [`Store::refit`](crate::Store::refit) or a new store.
    pub schema: Schema,
    /// How the store's own schema does.
    pub before: Fitness,
    /// How the learned schema does. Its loss is never the higher.
    pub after: Fitness,
    /// How many graphs it was learned from, stored ones and queries together.
    pub graphs: usize,
}

/// How well a schema classifies the graphs that [`Search::tune`] learned from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitness {
    /// The number of voters that is right most often.
    pub k: usize,
    /// The share of right votes among the queries, or without queries among the stored graphs, each left out in turn.
    /// The schema was fitted to them, so new graphs fare a little worse.
    pub accuracy: f64,
    /// What tuning lowers: the mean surprise at a graph's class, plus a penalty for leaving the store's schema.
    pub loss: f64,
}

impl Search<'_, Collection> {
    /// Learns the weights, the scales and the base under which a graph's nearest others share its `property`. Unless
    /// the store was told to compare edges, it tries comparing vertices too. A large store is sampled.
    ///
    /// ```
    /// use edgematch::{Control, Graph, SchemaOptions, Store};
    ///
    /// let store = Store::temporary(SchemaOptions::default())?;
    /// let mut batch = store.write()?;
    /// for n in 0..40 {
    ///     let mut point = Graph::new(format!("p{n}"));
    ///     point.add_vertex([("size", if n == 0 { -99 } else { n % 2 }), ("noise", n)]);
    ///     point.set_property("class", n % 2);
    ///     batch.add(point)?;
    /// }
    /// batch.commit()?;
    ///
    /// let tuning = store.snapshot()?.mine().tune("class")?;
    /// assert!(tuning.after.accuracy > 0.9 && tuning.before.accuracy < 0.9);
    /// store.refit(tuning.schema, &Control::new())?;
    /// # Ok::<(), edgematch::Error>(())
    /// ```
    pub fn tune(&self, property: &str) -> Result<Tuning> {
        tune(&self.voters(property, 1)?.scope, property, None)
    }
}

impl Search<'_, &[Graph]> {
    /// Learns a schema from the stored graphs, each left out in turn, and from these queries as the validation set.
    pub fn tune(&self, property: &str) -> Result<Tuning> {
        tune(&self.voters(property, 1)?.scope, property, Some(self.query))
    }
}

fn tune(scope: &Scope<'_>, property: &str, queries: Option<&[Graph]>) -> Result<Tuning> {
    let (sample, start) = (Sample::draw(scope, property, queries)?, scope.snapshot.schema());
    let mut starts = vec![start.clone()];
    let (options, by_vertices) =
        (scope.snapshot.schema_options(), Schema { compare: Compare::Vertices, ..start.clone() });
    let is_told = options.clone().compare(start.compare) == *options;
    if start.compare == Compare::Edges && !is_told && by_vertices.largest_cost() > 0.0 {
        starts.push(by_vertices);
    }
    let rounds = starts.len() + RATES.len() - 1;
    scope.snapshot.install(|| {
        let (first, mut done) = (Verdict::of(&sample, start.clone(), 0.0)?, 0);
        let mut rivals: Vec<_> = starts.into_iter().map(|start| (Descent::new(start), first.clone())).collect();
        let mut best = first.clone();
        for rate in RATES {
            for (descent, verdict) in &mut rivals {
                *verdict = descent.round(&sample, verdict, rate, (done, rounds))?;
                done += 1;
                if verdict.fitness.loss < best.fitness.loss {
                    best = verdict.clone();
                }
            }
            rivals.sort_by(|a, b| a.1.fitness.loss.total_cmp(&b.1.fitness.loss));
            rivals.truncate(1);
        }
        Ok(Tuning { schema: best.schema, before: first.fitness, after: best.fitness, graphs: sample.cases.len() })
    })
}
