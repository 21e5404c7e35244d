//! Sorted access: the stored components in order of their gap to one of the query's.

use edgematch_distance::{Encoded, WHOLE};
use edgematch_mtree::{Browser, Candidate, Goal, Measure, Objects, Probe, Route};

use crate::index::{ComponentTree, GAP_SLACK, Posting};
use crate::query::scope::Scope;
use crate::{Error, Result};

/// A segment that has a tree of components: its place, and that tree.
pub(super) type Lists<'a> = (u32, &'a ComponentTree);

pub(super) struct SortedAccess<'a> {
    browser: Browser,
    gaps: Gaps<'a>,
    /// No component that is still to come is nearer than this.
    pub threshold: i32,
}

struct Gaps<'a> {
    scope: &'a Scope<'a>,
    trees: &'a [Lists<'a>],
    query: &'a [f64],
    stored: Encoded,
}

/// A component, and the graphs that have it.
pub(super) struct Accessed<'a> {
    pub segment: u32,
    pub component: u32,
    pub postings: &'a [Posting],
}

impl<'a> SortedAccess<'a> {
    /// `trees` and `probes` go together, entry by entry.
    pub fn new(scope: &'a Scope<'a>, trees: &'a [Lists<'a>], probes: Vec<Probe>, query: &'a [f64]) -> Result<Self> {
        let gaps = Gaps { scope, trees, query, stored: Encoded::default() };
        Ok(Self { browser: Browser::new(probes, Route::Routers, Goal::ALL)?, gaps, threshold: 0 })
    }

    pub fn next(&mut self) -> Result<Option<Accessed<'a>>> {
        let Some(found) = self.browser.next(&mut self.gaps)? else { return Ok(None) };
        let Candidate { tree, object, .. } = found.candidate;
        self.threshold = (found.distance as i32).min(WHOLE);
        let (segment, lists) = self.gaps.trees[tree as usize];
        Ok(Some(Accessed { segment, component: object, postings: lists.postings(object)? }))
    }
}

impl Objects for Gaps<'_> {
    type Error = Error;

    fn measure(&mut self, component: Candidate, _bound: f64, _limit: f64) -> Result<Measure> {
        self.scope.control.check()?;
        let (segment, lists) = self.trees[component.tree as usize];
        let Posting { slot, vertex, .. } = lists.postings(component.object)?[0];
        self.scope.snapshot.segments()[segment as usize].index()?.unpack(slot, &mut self.stored)?;
        let gap = self.scope.snapshot.space().gap(self.query, self.stored.vertices.get(vertex.into()));
        Ok(Measure::Exact(gap.into()))
    }

    fn order(&self, component: Candidate) -> Result<u64> {
        Ok(component.object.into())
    }

    fn slack(&self, _size: u16) -> f64 {
        GAP_SLACK
    }
}
