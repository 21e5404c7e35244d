//! All pairs within a radius.

use std::collections::VecDeque;

use edgematch_graph::Text;
use edgematch_mtree::{Candidate, Goal};
use rayon::prelude::*;

use super::{Collection, Neighbor};
use crate::query::{Scope, check_radius};
use crate::{Error, Result, Search};

/// A round is sized to find about this many pairs, at the rate of the one before.
const ROUND_PAIRS: usize = 1 << 19;
const MOST_IN_ROUND: usize = 4096;

/// The later neighbors of one graph, and the error to report after them if some stayed undecided.
pub(crate) type Later = (Vec<Neighbor>, Option<Error>);
type Finder = Box<dyn Fn(&Scope<'_>, Candidate) -> Result<Later> + Send + Sync>;

/// A pass over some graphs that finds each one's later neighbors, a round of them at a time and in parallel.
pub(super) struct Pass {
    pub scope: Scope<'static>,
    stage: &'static str,
    members: Vec<Candidate>,
    done: usize,
    round: usize,
    find: Finder,
}

impl Pass {
    pub fn new(scope: &Scope<'_>, stage: &'static str, members: Vec<Candidate>, find: Finder) -> Self {
        Self { scope: scope.to_owned(), stage, members, done: 0, round: 16, find }
    }

    pub fn within(scope: &Scope<'_>, stage: &'static str, members: Vec<Candidate>, radius: f64) -> Self {
        let find = move |scope: &Scope<'_>, member| Ok((scope.neighbors(member, Goal::within(radius), true)?, None));
        Self::new(scope, stage, members, Box::new(find))
    }

    /// The next round; empty at the end.
    pub fn round(&mut self) -> Result<Vec<(Candidate, Later)>> {
        let (scope, total) = (&self.scope, self.members.len());
        let members = &self.members[self.done..total.min(self.done + self.round)];
        let find = |&member: &Candidate| Ok((member, (self.find)(scope, member)?));
        let found = scope.snapshot.install(|| members.par_iter().with_max_len(2).map(find).collect::<Result<Vec<_>>>());
        self.done = if found.is_ok() { self.done + members.len() } else { total };
        let found = found?;
        let most = found.iter().map(|(_, (neighbors, _))| neighbors.len()).fold(1, usize::max);
        self.round = (ROUND_PAIRS / most).min(2 * self.round).clamp(16, MOST_IN_ROUND);
        scope.control.report(self.stage, self.done as u64, total as u64);
        Ok(found)
    }
}

/// Two stored graphs that are near each other.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearPair {
    /// The id of the one that was inserted first.
    pub a: Text,
    /// The id of the other.
    pub b: Text,
    /// Their distance.
    pub distance: f64,
}

impl NearPair {
    fn new(scope: &Scope<'_>, a: Candidate, (b, distance): Neighbor) -> Result<Self> {
        let (a, b) = if scope.order(a)? < scope.order(b)? { (a, b) } else { (b, a) };
        Ok(Self { a: scope.id(a)?, b: scope.id(b)?, distance })
    }
}

/// The pairs of a join, each once, found as they are asked for. They come in the order in which the store keeps its
/// graphs. It owns its data, and ends after any error but [`Error::Undecided`].
pub struct Join {
    pass: Pass,
    ready: VecDeque<Result<NearPair>>,
}

impl Search<'_, Collection> {
    /// All pairs of graphs at a distance of at most `radius`.
    pub fn join(&self, radius: f64) -> Result<Join> {
        let pass = Pass::within(&self.scope, "joining", self.scope.members()?, check_radius(radius)?);
        Ok(Join { pass, ready: VecDeque::new() })
    }
}

impl Join {
    /// A join in which `find` gives each graph's later neighbors.
    pub(crate) fn by(scope: &Scope<'_>, find: Finder) -> Result<Self> {
        Ok(Self { pass: Pass::new(scope, "joining", scope.members()?, find), ready: VecDeque::new() })
    }

    fn advance(&mut self) -> Result<Option<NearPair>> {
        while self.ready.is_empty() {
            let round = self.pass.round()?;
            if round.is_empty() {
                return Ok(None);
            }
            let scope = &self.pass.scope;
            let pairs = round.into_par_iter().flat_map_iter(|(member, (neighbors, undecided))| {
                neighbors
                    .into_iter()
                    .map(move |neighbor| NearPair::new(scope, member, neighbor))
                    .chain(undecided.map(Err))
            });
            self.ready = scope.snapshot.install(|| pairs.collect::<Vec<_>>()).into();
        }
        self.ready.pop_front().transpose()
    }
}

impl Iterator for Join {
    type Item = Result<NearPair>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.advance();
        if next.as_ref().is_err_and(|error| !matches!(error, Error::Undecided(_))) {
            (self.pass.done, self.ready) = (self.pass.members.len(), VecDeque::new());
        }
        next.transpose()
    }
}

impl std::fmt::Debug for Join {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Join").field("done", &self.pass.done).finish_non_exhaustive()
    }
}
