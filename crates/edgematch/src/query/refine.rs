//! The stored graphs as one query measures them. Distances are in the space's units here.

use edgematch_distance::{Encoded, Matcher, Outcome, Screen};
use edgematch_mtree::{Candidate, LEAF, Measure, Objects, Probe};

use super::scope::Scope;
use crate::index::units;
use crate::store::Segment;
use crate::{Error, Result};

pub(crate) struct Refiner {
    pub scope: Scope<'static>,
    pub query: Encoded,
    /// For each segment, the query's screen once it has been needed.
    screens: Vec<Option<Option<Box<Screen>>>>,
    matcher: Matcher,
    stored: Encoded,
    /// The graph that was measured last, with its bound and what came of it. Copies of a graph lie close together and
    /// have one bound, so they head the queue one after the other.
    last: Option<(Candidate, f64, Measure)>,
    last_stored: Encoded,
    /// The pairs for which the solver was started.
    pub solved: u64,
}

impl Refiner {
    pub fn new(scope: &Scope<'_>, query: Encoded) -> Self {
        let screens = scope.snapshot.segments().iter().map(|_| None).collect();
        let (matcher, stored, last_stored) = Default::default();
        Self { scope: scope.to_owned(), query, screens, matcher, stored, last: None, last_stored, solved: 0 }
    }

    /// Each segment's tree, with the query's filter vector for it.
    pub fn probes(&self) -> Result<Vec<Probe>> {
        let probe = |segment: &Segment| {
            let index = segment.index()?;
            let sketch = index.filter().sketch(self.scope.snapshot.space(), &self.query);
            Ok(Probe { tree: index.tree().clone(), sketch, first_order: segment.first_order()? })
        };
        self.scope.snapshot.segments().iter().map(probe).collect()
    }

    /// The distance by the whole cost matrix and the full solver.
    pub fn plain_distance(&mut self, candidate: Candidate) -> Result<f64> {
        self.unpack(candidate)?;
        let Scope { snapshot, control, .. } = &self.scope;
        self.solved += 1;
        units(self.matcher.plain_distance(snapshot.space(), &self.query, &self.stored, control.flag()))
    }

    fn unpack(&mut self, candidate: Candidate) -> Result<()> {
        self.scope.control.check()?;
        self.scope.segment(candidate).index()?.unpack(candidate.slot, &mut self.stored)
    }
}

impl Objects for Refiner {
    type Error = Error;

    fn screen(&mut self, candidate: Candidate, bound: f64) -> Result<f64> {
        self.scope.control.check()?;
        if !self.scope.admits(candidate)? {
            return Ok(f64::INFINITY);
        }
        let (space, index) = (self.scope.snapshot.space(), self.scope.segment(candidate).index()?);
        let prepare = || Screen::new(index.filter(), space, &self.query).map(Box::new);
        let Some(screen) = self.screens[candidate.tree as usize].get_or_insert_with(prepare) else { return Ok(bound) };
        let packed = index.packed(candidate.slot)?;
        let Some(elements) = packed.matched_bytes(space) else { return Ok(bound) };
        Ok(screen.bound(index.coarse_rows(&packed)?, elements, bound).max(bound))
    }

    fn measure(&mut self, candidate: Candidate, bound: f64, limit: f64) -> Result<Measure> {
        std::mem::swap(&mut self.stored, &mut self.last_stored);
        self.unpack(candidate)?;
        let Scope { snapshot, control, .. } = &self.scope;
        if let Some((last, same_bound, measure)) = &mut self.last
            && *same_bound == bound
            && (last.tree == candidate.tree && last.slot.abs_diff(candidate.slot) <= 4 * LEAF as u32)
            && !matches!(*measure, Measure::AtLeast(known) if known <= limit)
            && self.matcher.are_copies(snapshot.space(), &self.last_stored, &self.stored)
        {
            *last = candidate;
            return Ok(*measure);
        }
        self.solved += 1;
        let measure =
            match self.matcher.distance(snapshot.space(), &self.query, &self.stored, limit as i64, control.flag()) {
                Outcome::Optimal(units) => Measure::Exact(units as f64),
                Outcome::Exceeds(units) => Measure::AtLeast(units as f64),
                Outcome::Cancelled => return Err(Error::Cancelled),
            };
        self.last = Some((candidate, bound, measure));
        Ok(measure)
    }

    fn order(&self, candidate: Candidate) -> Result<u64> {
        self.scope.order(candidate)
    }

    fn slack(&self, size: u16) -> f64 {
        self.scope.snapshot.space().triangle_slack(usize::from(size).max(self.query.matched().len()))
    }
}
