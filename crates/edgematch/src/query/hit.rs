//! What a search returns.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use edgematch_graph::{Graph, Text, Value, record};
use edgematch_mtree::Candidate;

use crate::store::Records;
use crate::{Result, Snapshot};

/// A stored graph and its distance from the query. It keeps its snapshot alive.
#[derive(Clone)]
pub struct Hit {
    /// The graph's id.
    pub id: Text,
    /// Its distance from the query.
    pub distance: f64,
    stored: Stored,
}

/// A graph in a snapshot.
#[derive(Clone)]
pub(crate) struct Stored {
    pub snapshot: Snapshot,
    pub segment: usize,
    pub position: u32,
}

impl Stored {
    pub fn new(snapshot: &Snapshot, candidate: Candidate) -> Self {
        Self { snapshot: snapshot.clone(), segment: candidate.tree as usize, position: candidate.object }
    }

    fn records(&self) -> &Records {
        self.snapshot.segments()[self.segment].records()
    }

    pub fn id(&self) -> Result<Text> {
        Ok(self.records().id(self.position)?.into())
    }

    pub fn graph(&self) -> Result<Graph> {
        self.records().graph(self.position)
    }

    pub fn properties(&self) -> Result<Vec<(Text, Value)>> {
        self.records().read(self.position, record::properties)
    }

    pub fn property(&self, name: &str) -> Result<Option<Value>> {
        self.records().read(self.position, |bytes| record::property(bytes, name))
    }
}

impl Hit {
    pub(crate) fn new(stored: Stored, distance: f64) -> Result<Self> {
        Ok(Self { id: stored.id()?, distance, stored })
    }

    /// Reads the graph, as it was loaded.
    pub fn graph(&self) -> Result<Graph> {
        self.stored.graph()
    }

    /// Reads the graph's properties, which is quicker than reading all of it.
    pub fn properties(&self) -> Result<Vec<(Text, Value)>> {
        self.stored.properties()
    }

    /// Reads one property.
    pub fn property(&self, name: &str) -> Result<Option<Value>> {
        self.stored.property(name)
    }
}

impl fmt::Debug for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hit").field("id", &self.id).field("distance", &self.distance).finish()
    }
}

/// Hits are equal if their ids and distances are.
impl PartialEq for Hit {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.distance == other.distance
    }
}

/// How many graphs each stage of one search had to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Graphs whose filter vector was read. The tree ruled out the others.
    pub filtered: u64,
    /// Graphs that their filter vector could not rule out, nor, if they are small, their leaf's screen; for best matches, those that reached random access.
    pub candidates: u64,
    /// Pairs for which the solver was started.
    pub refined: u64,
    /// From the query to its hits.
    pub elapsed: Duration,
}

/// The answer to one query: a slice of hits, the best first and equals in insertion order.
#[derive(Clone, Debug)]
pub struct Hits<H = Hit> {
    pub(crate) hits: Vec<H>,
    /// The work that it took.
    pub stats: Stats,
}

impl<H> Deref for Hits<H> {
    type Target = [H];

    fn deref(&self) -> &[H] {
        &self.hits
    }
}

impl<H> IntoIterator for Hits<H> {
    type Item = H;
    type IntoIter = std::vec::IntoIter<H>;

    fn into_iter(self) -> Self::IntoIter {
        self.hits.into_iter()
    }
}

impl<'a, H> IntoIterator for &'a Hits<H> {
    type Item = &'a H;
    type IntoIter = std::slice::Iter<'a, H>;

    fn into_iter(self) -> Self::IntoIter {
        self.hits.iter()
    }
}
