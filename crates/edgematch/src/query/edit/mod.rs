//! Search under the exact graph edit distance, with a sketch and matching bounds as its filters.

mod pair;
mod verify;

use std::fmt;
use std::time::Instant;

use edgematch_distance::Space;
use edgematch_graph::{Graph, Text};
use edgematch_mtree::{Candidate, Goal};

pub use pair::{Edit, EditPath};

use super::hit::Stored;
use super::search::answer_all;
use super::{Scope, check_radius};
use crate::{Collection, Error, Hit, Hits, Join, Method, Result, Search, Stats};
use verify::Verifier;

/// The budget of one query or pair unless another is set, in millions of cost matrix cells. It lasts some ten seconds.
pub const DEFAULT_EDIT_BUDGET: u64 = 2_000;

/// The settings of a [`Search`] under the edit distance.
#[derive(Clone, Copy, Debug)]
pub struct EditDistance {
    method: Method,
    budget: u64,
}

/// What is known when a query's budget has run out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undecided {
    /// The query's id.
    pub query: Text,
    /// The graphs whose distances are exact. An undecided graph may belong before any of them.
    pub hits: Hits,
    /// The graphs that may or may not be hits, by their lower bounds.
    pub graphs: Vec<Bounded>,
}

/// A graph whose edit distance is known only to lie between two bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounded {
    /// The graph's id.
    pub id: Text,
    /// The distance is at least this.
    pub lower: f64,
    /// The distance is at most this.
    pub upper: f64,
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the budget for `{}` ran out before its edit distance was decided for", self.query)?;
        for (place, Bounded { id, lower, upper }) in self.graphs.iter().take(5).enumerate() {
            write!(f, "{} `{id}` (from {lower} to {upper})", if place == 0 { "" } else { "," })?;
        }
        if self.graphs.len() > 5 {
            write!(f, " and {} more", self.graphs.len() - 5)?;
        }
        f.write_str("; raise the budget, or ask for a smaller radius or fewer hits")
    }
}

impl<'a, Q> Search<'a, Q> {
    /// Searches under the edit distance: inserting or deleting a vertex or an edge costs 1, and substituting one costs
    /// its attributes' weighted mean difference, derived ones left out.
    ///
    /// The problem is NP-hard, so each query has a [budget](Search::budget). If that runs out, the answer is
    /// [`Error::Undecided`].
    ///
    /// ```
    /// use edgematch::{Graph, NO_ATTRIBUTES, SchemaOptions, Store};
    ///
    /// let ring = |size: usize| {
    ///     let mut ring = Graph::new(format!("ring of {size}"));
    ///     (0..size).for_each(|_| _ = ring.add_vertex(NO_ATTRIBUTES));
    ///     (0..size).for_each(|at| _ = ring.add_edge(at, (at + 1) % size, NO_ATTRIBUTES));
    ///     ring
    /// };
    /// let store = Store::temporary(SchemaOptions::default())?;
    /// let mut batch = store.write()?;
    /// batch.extend([ring(3), ring(5), ring(9)])?;
    /// batch.commit()?;
    ///
    /// // One edge goes, and a vertex comes with two.
    /// let hits = store.snapshot()?.search(&ring(6)).edit_distance().within(5.0)?;
    /// assert_eq!((hits.len(), hits[0].id.as_str(), hits[0].distance), (1, "ring of 5", 4.0));
    /// # Ok::<(), edgematch::Error>(())
    /// ```
    pub fn edit_distance(self) -> Search<'a, Q, EditDistance> {
        let settings = EditDistance { method: self.settings, budget: DEFAULT_EDIT_BUDGET };
        Search { scope: self.scope, query: self.query, settings }
    }
}

impl<Q> Search<'_, Q, EditDistance> {
    /// Sets the work that one query may do, in millions of cost matrix cells. It counts alike on every machine.
    pub fn budget(mut self, millions: u64) -> Self {
        self.settings.budget = millions;
        self
    }

    fn answer(&self, query: &Graph, goal: Goal) -> Result<Hits> {
        let (started, scope) = (Instant::now(), &self.scope);
        check_radius(goal.radius)?;
        check_precision(scope.snapshot.space())?;
        scope.prepare()?;
        let mut verifier = Verifier::new(scope, scope.snapshot.space().encode_query(query)?, self.settings.budget);
        let found = verifier.search(self.settings.method, goal)?;
        let stats = Stats { elapsed: started.elapsed(), ..verifier.stats };
        let hits = hits(scope, &found, stats)?;
        match verifier.undecided()? {
            graphs if graphs.is_empty() => Ok(hits),
            graphs => Err(Error::Undecided(Undecided { query: query.id.clone(), hits, graphs }.into())),
        }
    }

    fn answer_each(&self, queries: &[Graph], goal: Goal) -> Result<Vec<Result<Hits>>>
    where
        Q: Sync,
    {
        answer_all(&self.scope, queries, |query| match self.answer(query, goal) {
            Err(error) if !matches!(error, Error::Undecided(_)) => Err(error),
            answer => Ok(answer),
        })
    }
}

fn check_precision(space: &Space) -> Result<()> {
    let cause =
        "the attributes of its vertices or of its edges weigh too little beside the others for a precise edit distance";
    if space.resolves_edits() { Ok(()) } else { Err(Error::argument("schema", cause)) }
}

fn hits(scope: &Scope<'_>, found: &[(Candidate, f64)], stats: Stats) -> Result<Hits> {
    let hits = found.iter().map(|&(candidate, distance)| Hit::new(Stored::new(&scope.snapshot, candidate), distance));
    Ok(Hits { hits: hits.collect::<Result<_>>()?, stats })
}

impl Search<'_, &Graph, EditDistance> {
    /// The `k` nearest graphs, or all if there are fewer.
    pub fn nearest(&self, k: usize) -> Result<Hits> {
        self.answer(self.query, Goal::nearest(k))
    }

    /// Every graph at an edit distance of at most `radius`.
    pub fn within(&self, radius: f64) -> Result<Hits> {
        self.answer(self.query, Goal::within(radius))
    }
}

impl Search<'_, &[Graph], EditDistance> {
    /// The `k` nearest graphs of each query. One that is [undecided](Error::Undecided) does not fail the others.
    pub fn nearest(&self, k: usize) -> Result<Vec<Result<Hits>>> {
        self.answer_each(self.query, Goal::nearest(k))
    }

    /// For each query, every graph at an edit distance of at most `radius`, or what stayed [undecided](Error::Undecided).
    pub fn within(&self, radius: f64) -> Result<Vec<Result<Hits>>> {
        self.answer_each(self.query, Goal::within(radius))
    }
}

impl Search<'_, Collection, EditDistance> {
    /// All pairs at an edit distance of at most `radius`; at 0, the isomorphic ones. Each graph has a budget of its own.
    /// Where that runs out, an [`Error::Undecided`] follows the graph's pairs, and the join goes on.
    pub fn join(&self, radius: f64) -> Result<Join> {
        let (goal, EditDistance { method, budget }) = (Goal::within(check_radius(radius)?), self.settings);
        check_precision(self.scope.snapshot.space())?;
        let find = move |scope: &Scope<'_>, member| {
            let mut verifier = Verifier::new(scope, scope.encoded(member)?, budget).after(member);
            let (found, graphs) = (verifier.search(method, goal)?, verifier.undecided()?);
            if graphs.is_empty() {
                return Ok((found, None));
            }
            let undecided = Undecided { query: scope.id(member)?, hits: hits(scope, &found, verifier.stats)?, graphs };
            Ok((found, Some(Error::Undecided(undecided.into()))))
        };
        Join::by(&self.scope, Box::new(find))
    }
}
