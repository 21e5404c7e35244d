//! The iterator over all inputs.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use edgematch_graph::Graph;

use crate::cutter::{Cutter, Job};
use crate::pipeline::Pipeline;
use crate::{Error, Format, IdFrom, Origin, Regions};

/// The input parsed as one task: enough to pay for handing it over, and little enough for its graphs to stay in cache.
const BATCH_BYTES: usize = 64 << 10;
/// What a graph weighs beyond its text, so that a batch of empty ones ends too.
const GRAPH_BYTES: usize = 256;

/// How to read the inputs.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format of every input, whatever its name.
    pub format: Option<Format>,
    /// Whether edges are directed where the format does not say. If not, rows that repeat or mirror each other with
    /// equal values are one edge.
    pub directed: bool,
    /// A CSV or TSV table of vertices, for the one edge list among the inputs.
    pub vertices: Option<PathBuf>,
    /// A CSV or TSV table whose rows become properties of the graphs with their `id`, in any format.
    pub properties: Option<PathBuf>,
    /// How an image becomes a graph.
    pub regions: Regions,
}

/// A graph, and where it was read.
#[derive(Clone, Debug)]
pub struct Record {
    /// The graph.
    pub graph: Graph,
    /// Its file and its place there.
    pub origin: Origin,
}

/// What a [`Reader`] has done so far. Files and bytes run a little ahead of the graphs that it has yielded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The files opened for their graphs. A TUDataset counts once.
    pub files_read: usize,
    /// The files that gave no graphs and no error.
    pub left_out: Vec<LeftOut>,
    /// The rows that repeated or mirrored another, and so made no edge of their own.
    pub rows_merged: u64,
    /// What the files hold and the graphs do not, such as yEd's group boxes: a count for each description.
    pub omitted: BTreeMap<&'static str, u64>,
    /// The bytes read, before unzipping.
    pub bytes_read: u64,
    /// The size of all inputs, unless one is a stream.
    pub total_bytes: Option<u64>,
}

impl Summary {
    pub(crate) fn leave_out(&mut self, path: &Path, reason: Reason) {
        self.left_out.push(LeftOut { path: path.into(), reason });
    }
}

/// A file that gave no graphs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// The file, or a hidden folder.
    pub path: PathBuf,
    /// Why.
    pub reason: Reason,
}

/// Why a file was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It lies in a folder, and its name starts with a dot.
    Hidden,
    /// It lies in a folder, and is in no known format.
    UnknownFormat,
    /// It lies in a folder, and is a table whose header names no edges, vertices or molecules.
    NoHeader,
    /// It holds no graphs.
    NoGraphs,
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Hidden => "hidden",
            Self::UnknownFormat => "not in a known format",
            Self::NoHeader => "no column `source` and `target`, `graph`, `id` or `smiles`",
            Self::NoGraphs => "holds no graphs",
        })
    }
}

/// Reads files, folders and standard input (`-`), in the order given.
///
/// Folders are listed at once, and files are opened as the reader gets to them. Every failure is an item of the reader.
pub fn read(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Reader {
    let paths: Vec<&Path> = inputs.iter().map(AsRef::as_ref).collect();
    Reader { cutter: Cutter::new(&paths, options), pipeline: Pipeline::new(), ready: Vec::new().into_iter() }
}

type Outcome = Result<(Record, usize), Error>;

/// The graphs of the inputs, in order.
///
/// It parses a bounded way ahead, on the rayon pool that is current where `next` is called, and dropping it ends that
/// work. After an error it goes on: with the next graph if [`Error::is_record`], and otherwise with the next file.
pub struct Reader {
    cutter: Cutter,
    pipeline: Pipeline<Vec<Outcome>>,
    ready: std::vec::IntoIter<Outcome>,
}

impl Reader {
    /// Names the graphs by a property or by their position. Call it before taking the first graph.
    pub fn id_from(mut self, id_from: impl Into<Option<IdFrom>>) -> Self {
        self.cutter.id_from = id_from.into();
        self
    }

    /// What has been read, merged and left out so far.
    pub fn summary(&self) -> &Summary {
        &self.cutter.summary
    }

    fn start_batch(&mut self) {
        let (mut jobs, mut weight) = (Vec::new(), 0);
        while weight < BATCH_BYTES
            && let Some(job) = self.cutter.next()
        {
            weight += GRAPH_BYTES + job.as_ref().map_or(0, |job| job.piece.weight);
            jobs.push(job);
        }
        self.pipeline.push(weight, move || jobs.into_iter().map(|job| job.and_then(Job::run)).collect());
    }
}

impl Iterator for Reader {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(outcome) = self.ready.next() {
                return Some(outcome.map(|(record, rows_merged)| {
                    self.cutter.summary.rows_merged += rows_merged as u64;
                    record
                }));
            }
            while !self.cutter.is_done() && self.pipeline.has_room() {
                self.start_batch();
            }
            self.cutter.note_progress();
            let batch = self.pipeline.pop();
            self.cutter.note_omissions(batch.is_none());
            self.ready = batch?.into_iter();
        }
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reader").field("summary", self.summary()).finish_non_exhaustive()
    }
}
