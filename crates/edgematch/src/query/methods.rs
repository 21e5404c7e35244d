//! The search methods. They differ only in what they put in the queue.

use std::fmt;
use std::str::FromStr;

use edgematch_distance::PaperVector;
use edgematch_mtree::{Browser, Candidate, Found, Goal, Next, Objects, Queue, Route};

use super::refine::Refiner;
use crate::{Error, Result, Stats};

/// How a search finds its hits. Every method returns the same list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest: it descends the tree by its boxes of filter vectors, and computes no distance to a routing object.
    #[default]
    Auto,
    /// The sequential scan: every graph, the full solver, no bounds.
    Scan,
    /// Seidl and Kriegel's optimal multi-step search over all filter pages.
    Multistep,
    /// The M-tree: the triangle inequality together with the filter vectors.
    Mtree,
    /// A baseline: multi-step search with Kriegel and Schönauer's own filter and the full solver. It needs
    /// [`Unmatched::Max`](crate::Unmatched::Max), and computes its vectors on first use.
    PaperFilter,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 5] = [Self::Auto, Self::Scan, Self::Multistep, Self::Mtree, Self::PaperFilter];

    /// The method's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Scan => "scan",
            Self::Multistep => "multistep",
            Self::Mtree => "mtree",
            Self::PaperFilter => "paper-filter",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Error::choose("method", name, Self::ALL, Self::name)
    }
}

/// A search under way.
pub(crate) enum Cursor {
    Tree(Browser),
    /// All graphs are in the queue from the start.
    Listed(Queue<Candidate, Candidate>, Stats),
}

impl Cursor {
    /// A search `is_lazy` if it may be left before its goal.
    pub fn new(refiner: &mut Refiner, method: Method, goal: Goal, is_lazy: bool) -> Result<Self> {
        let route = match method {
            Method::Auto => match refiner.scope.few(if goal.count == usize::MAX { 10 } else { goal.count })? {
                Some(few) => return Ok(Self::Tree(Browser::among(refiner.probes()?, few, goal)?)),
                None => Route::Boxes,
            },
            Method::Multistep => Route::Flat,
            Method::Mtree => Route::Routers,
            Method::Scan => return Self::scan(refiner, goal),
            Method::PaperFilter => return Self::paper(refiner, goal),
        };
        let mut browser = Browser::new(refiner.probes()?, route, goal)?;
        // For a third of a large store, jumping about in it costs more than the best order spares.
        let graphs = refiner.scope.snapshot.len();
        if method == Method::Auto && !is_lazy && goal.count >= (graphs / 3).max(100).min(graphs) {
            browser.expect_most();
        }
        Ok(Self::Tree(browser))
    }

    fn scan(refiner: &mut Refiner, goal: Goal) -> Result<Self> {
        let (mut queue, mut stats, scope) = (Queue::new(goal), Stats::default(), refiner.scope.clone());
        scope.for_each(|candidate| {
            queue.settle(refiner.plain_distance(candidate)?, scope.order(candidate)?, candidate);
            stats.candidates += 1;
            Ok(())
        })?;
        Ok(Self::Listed(queue, stats))
    }

    fn paper(refiner: &Refiner, goal: Goal) -> Result<Self> {
        let own = PaperVector::new(refiner.scope.snapshot.space(), &refiner.query).ok_or_else(|| {
            Error::argument("method", "the paper's filter is a bound only if unmatched edges pay the largest cost")
        })?;
        let (mut queue, mut stats) = (Queue::new(goal), Stats::default());
        for (tree, segment) in (0..).zip(refiner.scope.snapshot.segments()) {
            for &(slot, object, ref vector) in segment.index()?.paper_vectors()? {
                let candidate = Candidate { tree, slot, object };
                if refiner.scope.admits(candidate)? {
                    queue.push(own.bound(vector), refiner.order(candidate)?, candidate);
                    stats.filtered += 1;
                }
            }
        }
        Ok(Self::Listed(queue, stats))
    }

    pub fn next(&mut self, refiner: &mut Refiner) -> Result<Option<Found>> {
        match self {
            Self::Tree(browser) => browser.next(refiner),
            Self::Listed(queue, stats) => loop {
                match queue.pop() {
                    None => return Ok(None),
                    Some(Next::Result(distance, candidate)) => return Ok(Some(Found { candidate, distance })),
                    Some(Next::Open(_, candidate)) => {
                        queue.settle(refiner.plain_distance(candidate)?, refiner.order(candidate)?, candidate);
                        stats.candidates += 1;
                    }
                }
            },
        }
    }

    /// The work of the filters.
    pub fn stats(&self) -> Stats {
        match self {
            Self::Listed(_, stats) => *stats,
            Self::Tree(browser) => {
                let counts = browser.counts();
                Stats { filtered: counts.sketched, candidates: counts.screened, ..Stats::default() }
            }
        }
    }
}
