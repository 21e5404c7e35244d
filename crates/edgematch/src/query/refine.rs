//! The stored graphs as one query measures them. Distances are in the space's units here.

use std::cell::Cell;

use edgematch_distance::{Crowd, Encoded, Matcher, Outcome, Screen};
use edgematch_mtree::{Candidate, LEAF, Measure, Objects, Payoff, Probe, Step};

use super::scope::Scope;
use crate::index::{Index, units};
use crate::{Error, Result};

/// A thread keeps its workspace for the next query unless that has grown for graphs of more elements than this.
const KEPT_ELEMENTS: usize = 512;

/// A query of up to this many elements is solved in about the time of two screens. Screening pays only once so many
/// graphs have passed their filter vectors that most of them cannot be hits.
const TINY: usize = 6;
const UNSCREENED: usize = 40;

thread_local! {
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

/// Memory that is used again from pair to pair, and from query to query.
#[derive(Default)]
struct Workspace {
    matcher: Matcher,
    stored: Encoded,
    /// The graph that was measured before.
    previous: Encoded,
    largest: usize,
}

/// What the query has been turned into for each filter that has needed it, if it could be.
struct Prepared<T>(Vec<(u128, Option<T>)>);

impl<T> Prepared<T> {
    #[inline]
    fn get(&mut self, index: &Index, prepare: impl FnOnce() -> Option<T>) -> Option<&mut T> {
        let place = self.0.iter().position(|(id, _)| *id == index.filters_id).unwrap_or_else(|| {
            self.0.reserve_exact(1);
            self.0.push((index.filters_id, prepare()));
            self.0.len() - 1
        });
        self.0[place].1.as_mut()
    }
}

pub(crate) struct Refiner {
    pub scope: Scope<'static>,
    pub query: Encoded,
    screens: Prepared<Screen>,
    crowds: Prepared<Crowd>,
    /// How many more graphs go to the solver without being screened.
    unscreened: usize,
    /// Taken only when the refiner is dropped.
    work: Option<Box<Workspace>>,
    /// The graph that was measured last, with its bound and what came of it. Copies of a graph lie close together and
    /// have one bound, so they head the queue one after the other.
    last: Option<(Candidate, f64, Measure)>,
    /// Looking for such copies, and for identical elements, pays among near graphs and not among far ones.
    copies: Payoff,
    twins: Payoff,
    /// The pairs for which the solver was started.
    pub solved: u64,
}

impl Drop for Refiner {
    fn drop(&mut self) {
        let work = self.work.take().filter(|work| work.largest.max(self.query.elements.len()) <= KEPT_ELEMENTS);
        // A thread that is ending has nowhere to keep it.
        let _ = SPARE.try_with(|spare| spare.set(work));
    }
}

impl Refiner {
    pub fn new(scope: &Scope<'_>, query: Encoded) -> Self {
        let unscreened = if query.matched().len() <= TINY { UNSCREENED } else { 0 };
        let work = SPARE.try_with(Cell::take).ok().flatten();
        Self {
            scope: scope.to_owned(),
            query: query.merged(),
            screens: Prepared(Vec::new()),
            crowds: Prepared(Vec::new()),
            unscreened,
            work,
            last: None,
            copies: Payoff::default(),
            twins: Payoff::default(),
            solved: 0,
        }
    }

    /// Each segment's tree, with the query's filter vector for it.
    pub fn probes(&self) -> Result<Vec<Probe>> {
        self.scope.probes(Index::tree, |index| index.filter().sketch(self.scope.snapshot.space(), &self.query))
    }

    /// The distance by the whole cost matrix and the full solver.
    pub fn plain_distance(&mut self, candidate: Candidate) -> Result<f64> {
        let (Scope { snapshot, control, .. }, work) = (&self.scope, self.work.get_or_insert_default());
        work.unpack(&self.scope, candidate)?;
        self.solved += 1;
        units(work.matcher.plain_distance(snapshot.space(), &self.query, &work.stored, i64::MAX, control.flag()))
    }
}

impl Workspace {
    fn unpack(&mut self, scope: &Scope<'_>, candidate: Candidate) -> Result<()> {
        scope.control.check()?;
        std::mem::swap(&mut self.stored, &mut self.previous);
        scope.segment(candidate).index()?.unpack_merged(candidate.slot, &mut self.stored)?;
        self.largest = self.largest.max(self.stored.elements.len());
        Ok(())
    }
}

impl Objects for Refiner {
    type Error = Error;

    #[inline]
    fn admits(&self, candidate: Candidate) -> Result<bool> {
        self.scope.control.check()?;
        self.scope.admits(candidate)
    }

    fn screen_leaf(&mut self, tree: u32, leaf: u32, bounds: &mut [f64; LEAF]) -> Result<bool> {
        let (space, index) = (self.scope.snapshot.space(), self.scope.snapshot.segments()[tree as usize].index()?);
        let prepare = || Crowd::new(index.filter(), space, &self.query);
        let Some(crowd) = self.crowds.get(index, prepare) else { return Ok(false) };
        let page = index.crowd_page(leaf)?;
        edgematch_pages::prefetch(page);
        crowd.raise(page, bounds);
        Ok(!page.is_empty())
    }

    fn screen(&mut self, candidate: Candidate, bound: f64) -> Result<f64> {
        if self.unscreened > 0 {
            self.unscreened -= 1;
            return Ok(bound);
        }
        let (space, index) = (self.scope.snapshot.space(), self.scope.segment(candidate).index()?);
        let prepare = || Screen::new(index.filter(), space, &self.query);
        let Some(screen) = self.screens.get(index, prepare) else { return Ok(bound) };
        let packed = index.packed(candidate.slot)?;
        let Some(elements) = packed.matched_bytes(space) else { return Ok(bound) };
        Ok(screen.bound(index.coarse_rows(&packed)?, elements, bound).max(bound))
    }

    fn expect(&self, candidate: Candidate, step: Step) {
        let segment = self.scope.segment(candidate);
        match step {
            Step::Screen if self.unscreened > 0 => return,
            Step::Screen => {}
            Step::Measure => segment.records().expect(candidate.object),
        }
        if let Ok(index) = segment.index() {
            index.expect(candidate.slot, step);
        }
    }

    fn measure(&mut self, candidate: Candidate, bound: f64, limit: f64) -> Result<Measure> {
        let (Scope { snapshot, control, .. }, work) = (&self.scope, self.work.get_or_insert_default());
        work.unpack(&self.scope, candidate)?;
        if let Some((last, same_bound, measure)) = &mut self.last
            && *same_bound == bound
            && (last.tree == candidate.tree && last.slot.abs_diff(candidate.slot) <= 4 * LEAF as u32)
            && !matches!(*measure, Measure::AtLeast(known) if known <= limit)
            && work.previous.elements.len() == work.stored.elements.len()
            && self.copies.tries()
            && self.copies.note(work.matcher.are_copies(snapshot.space(), &work.previous, &work.stored))
        {
            *last = candidate;
            return Ok(*measure);
        }
        self.solved += 1;
        let seeks_twins = self.twins.tries();
        let solve = if seeks_twins { Matcher::distance } else { Matcher::plain_distance };
        let outcome =
            solve(&mut work.matcher, snapshot.space(), &self.query, &work.stored, limit as i64, control.flag());
        if seeks_twins {
            self.twins.note(2 * work.matcher.twins() >= work.stored.matched().len());
        }
        let measure = match outcome {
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
