//! Nearest neighbors, range search and lazy rankings.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use edgematch_graph::Graph;
use edgematch_mtree::Goal;
use rayon::prelude::*;

use super::hit::Stored;
use super::methods::Cursor;
use super::refine::Refiner;
use super::scope::Scope;
use crate::{Control, Error, Hit, Hits, Method, Result, Snapshot, Stats};

/// A search that is being set up, for one query (`&Graph`) or a batch (`&[Graph]`).
///
/// By default it is for the nearest graphs under the matching distance, and its only setting is a [`Method`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Search<'a, Q, Settings = Method> {
    pub(crate) scope: Scope<'a>,
    pub(crate) query: Q,
    pub(super) settings: Settings,
}

impl Snapshot {
    /// Searches for the graphs nearest to `query`.
    pub fn search<'a>(&'a self, query: &'a Graph) -> Search<'a, &'a Graph> {
        Search::new(self, query)
    }

    /// Searches for each of many queries, on all threads of the pool. The answers are in the queries' order.
    pub fn search_batch<'a>(&'a self, queries: &'a [Graph]) -> Search<'a, &'a [Graph]> {
        Search::new(self, queries)
    }
}

impl<'a, Q, Settings> Search<'a, Q, Settings> {
    pub(crate) fn new(snapshot: &'a Snapshot, query: Q) -> Self
    where
        Settings: Default,
    {
        Self { scope: Scope::new(snapshot), query, settings: Settings::default() }
    }

    /// Lets the search be cancelled, and a batch report its progress.
    pub fn control(mut self, control: &Control) -> Self {
        self.scope.control = control.clone();
        self
    }
}

impl<Q> Search<'_, Q> {
    /// Chooses the method. It changes the time that a search takes, and never its hits. Mining under the matching
    /// distance has only the default.
    pub fn method(self, method: Method) -> Self {
        Self { settings: method, ..self }
    }

    fn start(&self, query: &Graph, goal: Goal, is_lazy: bool) -> Result<Ranking> {
        check_radius(goal.radius)?;
        self.scope.prepare()?;
        let space = self.scope.snapshot.space();
        let mut refiner = Refiner::new(&self.scope, space.encode_query(query)?);
        let cursor = Cursor::new(&mut refiner, self.settings, self.scope.in_units(goal), is_lazy)?;
        Ok(Ranking { refiner, cursor, failed: false })
    }

    fn answer(&self, query: &Graph, goal: Goal) -> Result<Hits> {
        let started = Instant::now();
        let mut ranking = self.start(query, goal, false)?;
        let hits = ranking.by_ref().collect::<Result<_>>()?;
        Ok(Hits { hits, stats: Stats { elapsed: started.elapsed(), ..ranking.stats() } })
    }
}

impl Search<'_, &Graph> {
    /// The `k` nearest graphs, or all if there are fewer.
    pub fn nearest(&self, k: usize) -> Result<Hits> {
        self.answer(self.query, Goal::nearest(k))
    }

    /// Every graph at a distance of at most `radius`.
    pub fn within(&self, radius: f64) -> Result<Hits> {
        self.answer(self.query, Goal::within(radius))
    }

    /// All graphs, nearest first, each found only when it is asked for.
    pub fn ranking(&self) -> Result<Ranking> {
        self.start(self.query, Goal::ALL, true)
    }
}

impl Search<'_, &[Graph]> {
    /// The `k` nearest graphs of each query.
    pub fn nearest(&self, k: usize) -> Result<Vec<Hits>> {
        answer_all(&self.scope, self.query, |query| self.answer(query, Goal::nearest(k)))
    }

    /// For each query, every graph at a distance of at most `radius`.
    pub fn within(&self, radius: f64) -> Result<Vec<Hits>> {
        answer_all(&self.scope, self.query, |query| self.answer(query, Goal::within(radius)))
    }
}

pub(crate) fn check_radius(radius: f64) -> Result<f64> {
    if radius >= 0.0 {
        Ok(radius)
    } else {
        Err(Error::argument("radius", format!("{radius} is not a number from 0 up")))
    }
}

/// Answers a batch in parallel. Of several errors it returns the first query's, however many threads there are.
pub(super) fn answer_all<T: Send>(
    scope: &Scope<'_>,
    queries: &[Graph],
    answer: impl Fn(&Graph) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    scope.prepare()?;
    let done = AtomicU64::new(0);
    let reported = |query| {
        let answer = answer(query);
        scope.control.report("searching", done.fetch_add(1, Ordering::Relaxed) + 1, queries.len() as u64);
        answer
    };
    let answers: Vec<_> = match queries {
        [only] => vec![reported(only)],
        _ => scope.snapshot.install(|| queries.par_iter().with_max_len(1).map(reported).collect()),
    };
    answers.into_iter().collect()
}

/// The graphs of a snapshot, nearest first. It owns its data, and ends after an error.
pub struct Ranking {
    refiner: Refiner,
    cursor: Cursor,
    failed: bool,
}

impl Ranking {
    /// The work done so far. Its time is not measured.
    pub fn stats(&self) -> Stats {
        Stats { refined: self.refiner.solved, ..self.cursor.stats() }
    }

    fn advance(&mut self) -> Result<Option<Hit>> {
        let Some(found) = self.cursor.next(&mut self.refiner)? else { return Ok(None) };
        let snapshot = &self.refiner.scope.snapshot;
        Hit::new(Stored::new(snapshot, found.candidate), found.distance * snapshot.space().unit()).map(Some)
    }
}

impl Iterator for Ranking {
    type Item = Result<Hit>;

    fn next(&mut self) -> Option<Result<Hit>> {
        if self.failed {
            return None;
        }
        let next = self.advance();
        self.failed = next.is_err();
        next.transpose()
    }
}

impl std::fmt::Debug for Ranking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ranking").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
