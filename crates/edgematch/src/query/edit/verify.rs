//! The stored graphs as one query edits them, within its budget.

use edgematch_distance::{Bounds, Editor, Encoded};
use edgematch_mtree::{Browser, Candidate, Goal, Measure, Objects, Route};

use super::Bounded;
use crate::index::Index;
use crate::query::Scope;
use crate::{Error, Method, Result, Stats};

/// The limit of the next round for a graph whose distance is at least `bound`. Work grows so fast with the limit that
/// the rounds before the last cost little, while a limit far above the distance costs much.
pub(super) fn deepen(bound: f64) -> f64 {
    bound + (bound / 32.0).max(0.5)
}

/// The candidates that it is asked about have their slots in the tree of edit sketches.
pub(super) struct Verifier<'a> {
    scope: &'a Scope<'a>,
    editor: Editor,
    stored: Encoded,
    budget: u64,
    /// Only graphs after this one, by segment and position, are wanted.
    after: Option<(u32, u32)>,
    /// The graphs on which the budget ran out. The queue takes their upper bounds for their distances.
    open: Vec<(Candidate, Bounds)>,
    pub stats: Stats,
}

impl<'a> Verifier<'a> {
    pub fn new(scope: &'a Scope<'a>, query: Encoded, millions: u64) -> Self {
        Self {
            scope,
            editor: Editor::new(scope.snapshot.space(), query),
            stored: Encoded::default(),
            budget: millions.saturating_mul(1_000_000),
            after: None,
            open: Vec::new(),
            stats: Stats::default(),
        }
    }

    pub fn after(self, member: Candidate) -> Self {
        Self { after: Some((member.tree, member.object)), ..self }
    }

    /// The graphs whose distances are exact and meet the goal.
    pub fn search(&mut self, method: Method, goal: Goal) -> Result<Vec<(Candidate, f64)>> {
        let route = match method {
            Method::Auto | Method::Mtree => Route::Boxes,
            Method::Multistep => Route::Flat,
            Method::Scan => Route::Unfiltered,
            Method::PaperFilter => {
                return Err(Error::argument("method", "the paper's filter is no bound on the edit distance"));
            }
        };
        let sketch = |index: &Index| index.edits().filter.sketch(self.scope.snapshot.space(), self.editor.query());
        let mut browser = Browser::new(self.scope.probes(|index| &index.edits().tree, sketch)?, route, goal)?;
        let found = std::iter::from_fn(|| browser.next(self).transpose())
            .map(|found| found.map(|own| (own.candidate, own.distance)));
        let mut found = found.collect::<Result<Vec<_>>>()?;
        (self.stats.filtered, self.stats.candidates) = (browser.counts().sketched, browser.counts().screened);

        // With as many graphs at most this far away as are wanted, none that is further can be a hit.
        let reach = found.last().filter(|_| found.len() == goal.count).map_or(goal.radius, |(_, distance)| *distance);
        let open: foldhash::HashSet<_> = self.open.iter().map(|(own, _)| (own.tree, own.object)).collect();
        found.retain(|(candidate, _)| !open.contains(&(candidate.tree, candidate.object)));
        self.open.retain(|(_, bounds)| bounds.lower <= reach);
        Ok(found)
    }

    /// After a search, the graphs that may or may not be hits.
    pub fn undecided(&self) -> Result<Vec<Bounded>> {
        let named =
            |&(candidate, Bounds { lower, upper }): &_| Ok(Bounded { id: self.scope.id(candidate)?, lower, upper });
        let mut graphs = self.open.iter().map(named).collect::<Result<Vec<_>>>()?;
        graphs.sort_by(|a, b| a.lower.total_cmp(&b.lower).then(a.upper.total_cmp(&b.upper)));
        Ok(graphs)
    }
}

impl Objects for Verifier<'_> {
    type Error = Error;

    fn admits(&self, candidate: Candidate) -> Result<bool> {
        self.scope.control.check()?;
        Ok(self.after.is_none_or(|after| (candidate.tree, candidate.object) > after) && self.scope.admits(candidate)?)
    }

    fn measure(&mut self, candidate: Candidate, bound: f64, cutoff: f64) -> Result<Measure> {
        let (index, Scope { snapshot, control, .. }) = (self.scope.segment(candidate).index()?, self.scope);
        index.unpack(index.edits().slot(candidate.object)?, &mut self.stored)?;
        // A cutoff that is close is settled in one round. One that is not may yet fall.
        let limit = if cutoff <= deepen(bound) + 6.0 || self.budget == 0 { cutoff } else { deepen(bound) };
        let mut bounds = self.editor.bounds(snapshot.space(), &self.stored, limit, &mut self.budget, control.flag());
        control.check()?;
        self.stats.refined += 1;
        bounds.lower = bounds.lower.max(bound).min(bounds.upper);
        if bounds.lower == bounds.upper {
            return Ok(Measure::Exact(bounds.upper));
        }
        if bounds.lower > limit {
            return Ok(Measure::AtLeast(bounds.lower));
        }
        self.open.push((candidate, bounds));
        Ok(Measure::Exact(bounds.upper))
    }

    fn order(&self, candidate: Candidate) -> Result<u64> {
        self.scope.order(candidate)
    }
}
