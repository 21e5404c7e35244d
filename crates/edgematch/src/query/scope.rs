//! The graphs that a search may return.

use std::borrow::Cow;

use edgematch_mtree::Candidate;

use crate::store::Segment;
use crate::{Control, Result, Snapshot};

/// A snapshot's live graphs. The tree of a [`Candidate`] is its segment, and its object is its position there.
#[derive(Clone, Debug)]
pub(crate) struct Scope<'a> {
    pub snapshot: Cow<'a, Snapshot>,
    pub control: Control,
}

impl<'a> Scope<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot: Cow::Borrowed(snapshot), control: Control::new() }
    }

    /// The same scope, with a snapshot of its own.
    pub fn to_owned(&self) -> Scope<'static> {
        Scope { snapshot: Cow::Owned(Snapshot::clone(&self.snapshot)), control: self.control.clone() }
    }

    #[inline]
    pub fn segment(&self, candidate: Candidate) -> &Segment {
        &self.snapshot.segments()[candidate.tree as usize]
    }

    /// Whether a graph may be returned.
    #[inline]
    pub fn admits(&self, candidate: Candidate) -> Result<bool> {
        Ok(!self.segment(candidate).is_deleted(candidate.object))
    }

    /// A graph's insertion number.
    pub fn order(&self, candidate: Candidate) -> Result<u64> {
        self.segment(candidate).records().insertion(candidate.object)
    }

    /// Visits every graph that may be returned, in the order in which they are stored.
    pub fn for_each(&self, mut visit: impl FnMut(Candidate) -> Result<()>) -> Result<()> {
        for (tree, segment) in (0..).zip(self.snapshot.segments()) {
            for found in segment.index()?.slots() {
                let candidate = found.map(|(slot, object)| Candidate { tree, slot, object })?;
                if self.admits(candidate)? {
                    visit(candidate)?;
                }
            }
        }
        Ok(())
    }
}
