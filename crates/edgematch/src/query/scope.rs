//! The graphs that a search may return.

use std::borrow::Cow;
use std::sync::Arc;

use edgematch_graph::Text;
use edgematch_mtree::{Candidate, Goal, Probe, Sketch, Tree};

use super::selection::Selection;
use crate::index::Index;
use crate::store::Segment;
use crate::{Control, Result, Snapshot};

/// A selection is narrow if it keeps no more than this many graphs for each hit that is wanted.
const NARROW: usize = 64;
/// That is judged by one graph in so many.
const STRIDE: usize = 17;

/// A pass over the records fetches so many ahead.
const AHEAD: usize = 12;

/// A snapshot's live graphs, or a selection of them. The tree of a [`Candidate`] is its segment, and its object is its
/// position there.
#[derive(Clone, Debug)]
pub(crate) struct Scope<'a> {
    pub snapshot: Cow<'a, Snapshot>,
    pub control: Control,
    pub selection: Option<Arc<Selection>>,
}

impl<'a> Scope<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot: Cow::Borrowed(snapshot), control: Control::new(), selection: None }
    }

    /// The same scope, with a snapshot of its own.
    pub fn to_owned(&self) -> Scope<'static> {
        let snapshot = Cow::Owned(Snapshot::clone(&self.snapshot));
        Scope { snapshot, control: self.control.clone(), selection: self.selection.clone() }
    }

    /// Readies the scope for a search: checks its selection, and opens or builds the indexes in the host's pool.
    pub fn prepare(&self) -> Result<()> {
        self.selection.as_ref().map(|selection| selection.prepare(&self.snapshot)).transpose()?;
        let segments = self.snapshot.segments();
        if segments.iter().all(Segment::has_index) {
            return Ok(());
        }
        let mut lacking = segments.iter().filter(|segment| !segment.has_index());
        self.snapshot.install(|| lacking.try_for_each(|segment| segment.prepare_index(segments).map(drop)))
    }

    #[inline]
    pub fn segment(&self, candidate: Candidate) -> &Segment {
        &self.snapshot.segments()[candidate.tree as usize]
    }

    /// One tree of each segment, with the query's sketch for it. Segments with the same filters share a sketch.
    pub fn probes(&self, tree: fn(&Index) -> &Tree, sketch: impl Fn(&Index) -> Sketch) -> Result<Vec<Probe>> {
        let segments = self.snapshot.segments();
        let mut probes: Vec<Probe> = Vec::with_capacity(segments.len());
        for segment in segments {
            let index = segment.index()?;
            let is_alike = |other: &Segment| other.index().is_ok_and(|other| other.filters_id == index.filters_id);
            let earlier = probes.iter().zip(segments).find(|(_, other)| is_alike(other));
            let sketch = earlier.map_or_else(|| sketch(index), |(probe, _)| probe.sketch.clone());
            probes.push(Probe { tree: tree(index).clone(), sketch, first_order: segment.first_order()? });
        }
        Ok(probes)
    }

    /// A goal with its radius in the space's units.
    pub fn in_units(&self, goal: Goal) -> Goal {
        Goal { radius: (goal.radius / self.snapshot.space().unit()).floor(), ..goal }
    }

    /// Whether a graph may be returned.
    #[inline]
    pub fn admits(&self, candidate: Candidate) -> Result<bool> {
        match &self.selection {
            _ if self.segment(candidate).is_deleted(candidate.object) => Ok(false),
            Some(selection) => selection.keeps(&self.snapshot, candidate.tree as usize, candidate.object),
            None => Ok(true),
        }
    }

    pub fn id(&self, candidate: Candidate) -> Result<Text> {
        Ok(self.segment(candidate).records().id(candidate.object)?.into())
    }

    /// A graph's insertion number.
    pub fn order(&self, candidate: Candidate) -> Result<u64> {
        self.segment(candidate).records().insertion(candidate.object)
    }

    /// Visits every graph that may be returned, by segment and slot.
    pub fn for_each(&self, mut visit: impl FnMut(Candidate) -> Result<()>) -> Result<()> {
        if let Some(kept) = self.selection.as_ref().and_then(|selection| selection.kept.get()) {
            return kept.iter().copied().try_for_each(visit);
        }
        // The records lie in another order than the slots, and are read much faster in their own.
        if self.selection.is_some() {
            self.count_kept(1, usize::MAX)?;
        }
        for (tree, segment) in (0..).zip(self.snapshot.segments()) {
            let pages = segment.index()?.tree();
            for leaf in 0..pages.leaves() {
                for candidate in pages.leaf(leaf)?.map(|(slot, object)| Candidate { tree, slot, object }) {
                    if self.admits(candidate)? {
                        visit(candidate)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Every graph that may be returned, by segment and slot.
    pub fn members(&self) -> Result<Vec<Candidate>> {
        self.prepare()?;
        let mut members = Vec::new();
        self.for_each(|member| {
            members.push(member);
            Ok(())
        })?;
        Ok(members)
    }

    /// The same, if they are so few that a search for `wanted` hits would
    /// have to judge most graphs anyway.
    pub fn few(&self, wanted: usize) -> Result<Option<&[Candidate]>> {
        let Some(selection) = &self.selection else { return Ok(None) };
        if selection.kept.get().is_none() {
            let most = NARROW * wanted.clamp(4, 1024) / STRIDE;
            if self.count_kept(STRIDE, most)? > most {
                return Ok(None);
            }
            let kept = self.members()?;
            selection.kept.get_or_init(|| kept);
        }
        Ok(selection.kept.get().map(Vec::as_slice))
    }

    /// How many are kept of one graph in `stride`. It stops counting once past `most`.
    fn count_kept(&self, stride: usize, most: usize) -> Result<usize> {
        let mut kept = 0;
        for (tree, segment) in (0..).zip(self.snapshot.segments()) {
            for object in (0..segment.records().len() as u32).step_by(stride) {
                self.control.check()?;
                segment.records().expect(object + (AHEAD * stride) as u32);
                kept += usize::from(self.admits(Candidate { tree, slot: 0, object })?);
                if kept > most {
                    return Ok(kept);
                }
            }
        }
        Ok(kept)
    }
}
