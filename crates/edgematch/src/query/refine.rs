//! The stored graphs as one query measures them. Distances are in the space's units here.

use edgematch_distance::{Encoded, Matcher, Outcome, Screen};
use edgematch_mtree::{Candidate, Measure, Objects, Probe};

use crate::index::units;
use crate::store::Segment;
use crate::{Control, Error, Result, Snapshot};

/// The tree of a candidate is its segment.
pub(crate) struct Refiner {
    pub snapshot: Snapshot,
    pub query: Encoded,
    control: Control,
    /// For each segment, the query's screen once it has been needed.
    screens: Vec<Option<Option<Box<Screen>>>>,
    matcher: Matcher,
    stored: Encoded,
}

impl Refiner {
    pub fn new(snapshot: &Snapshot, query: Encoded, control: &Control) -> Self {
        Self {
            snapshot: snapshot.clone(),
            query,
            control: control.clone(),
            screens: snapshot.segments().iter().map(|_| None).collect(),
            matcher: Matcher::default(),
            stored: Encoded::default(),
        }
    }

    /// Each segment's tree, with the query's filter vector for it.
    pub fn probes(&self) -> Result<Vec<Probe>> {
        let probe = |segment: &Segment| {
            let (index, records) = (segment.index()?, segment.records());
            Ok(Probe {
                tree: index.tree().clone(),
                sketch: index.filter().sketch(self.snapshot.space(), &self.query),
                first_order: if records.len() == 0 { 0 } else { records.insertion(0)? },
            })
        };
        self.snapshot.segments().iter().map(probe).collect()
    }

    /// Whether a graph may be returned.
    #[inline]
    pub fn admits(&self, candidate: Candidate) -> Result<bool> {
        Ok(!self.segment(candidate).is_deleted(candidate.object))
    }

    /// The distance by the whole cost matrix and the full solver.
    pub fn plain_distance(&mut self, candidate: Candidate) -> Result<f64> {
        self.unpack(candidate)?;
        units(self.matcher.plain_distance(self.snapshot.space(), &self.query, &self.stored, self.control.flag()))
    }

    #[inline]
    fn segment(&self, candidate: Candidate) -> &Segment {
        &self.snapshot.segments()[candidate.tree as usize]
    }

    fn unpack(&mut self, candidate: Candidate) -> Result<()> {
        self.control.check()?;
        self.snapshot.segments()[candidate.tree as usize].index()?.unpack(candidate.slot, &mut self.stored)
    }
}

impl Objects for Refiner {
    type Error = Error;

    fn screen(&mut self, candidate: Candidate, bound: f64) -> Result<f64> {
        self.control.check()?;
        if !self.admits(candidate)? {
            return Ok(f64::INFINITY);
        }
        let (space, index) = (self.snapshot.space(), self.snapshot.segments()[candidate.tree as usize].index()?);
        let prepare = || Screen::new(index.filter(), space, &self.query).map(Box::new);
        let Some(screen) = self.screens[candidate.tree as usize].get_or_insert_with(prepare) else { return Ok(bound) };
        let packed = index.packed(candidate.slot)?;
        let Some(elements) = packed.matched_bytes(space) else { return Ok(bound) };
        Ok(screen.bound(index.coarse_rows(&packed)?, elements, bound).max(bound))
    }

    fn measure(&mut self, candidate: Candidate, _bound: f64, limit: f64) -> Result<Measure> {
        self.unpack(candidate)?;
        match self.matcher.distance(self.snapshot.space(), &self.query, &self.stored, limit as i64, self.control.flag())
        {
            Outcome::Optimal(units) => Ok(Measure::Exact(units as f64)),
            Outcome::Exceeds(units) => Ok(Measure::AtLeast(units as f64)),
            Outcome::Cancelled => Err(Error::Cancelled),
        }
    }

    fn order(&self, candidate: Candidate) -> Result<u64> {
        self.segment(candidate).records().insertion(candidate.object)
    }

    fn slack(&self, size: u16) -> f64 {
        self.snapshot.space().triangle_slack(usize::from(size).max(self.query.matched().len()))
    }
}
