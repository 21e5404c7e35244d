//! A segment: records, their index, and which of them are deleted.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use edgematch_distance::Space;
use edgematch_graph::Graph;
use edgematch_pages::{Reader, Writer};

use super::StoreOptions;
use super::deleted::Deleted;
use super::folder::{Folder, INDEX};
use super::records::Records;
use crate::index::Index;
use crate::{Control, Result};

/// A segment of more graphs than this fits filters of its own, and so does one that is too full to be merged.
const MOST_BORROWING: usize = 8192;

/// One segment as one commit sees it. Only the deletions differ from commit to commit.
#[derive(Clone)]
pub(crate) struct Segment {
    pub(super) records: Records,
    /// The number of the records file; `None` for a segment in memory.
    pub(super) number: Option<u64>,
    pub(super) deleted: Deleted,
    pub(super) index: Arc<LazyIndex>,
}

/// An index that is opened, or built, when it is first used.
pub(super) struct LazyIndex {
    space: Arc<Space>,
    source: Source,
    ready: OnceLock<Index>,
}

enum Source {
    /// A file that cannot be opened fails only the calls that need it: the graphs can still be exported or refitted.
    File { number: u64, folder: Folder, reader: Option<Reader> },
    /// The options say how, and in which pool, it is built.
    Unbuilt(StoreOptions),
}

impl LazyIndex {
    pub fn unbuilt(space: &Arc<Space>, options: &StoreOptions) -> Arc<Self> {
        Arc::new(Self { space: space.clone(), source: Source::Unbuilt(options.clone()), ready: OnceLock::new() })
    }

    pub fn in_file(space: &Arc<Space>, folder: &Folder, number: u64, reader: Option<Reader>) -> Arc<Self> {
        let source = Source::File { number, folder: folder.clone(), reader };
        Arc::new(Self { space: space.clone(), source, ready: OnceLock::new() })
    }

    /// The number of the index file, if there is one.
    pub fn number(&self) -> Option<u64> {
        match self.source {
            Source::File { number, .. } => Some(number),
            Source::Unbuilt(_) => None,
        }
    }

    /// The index file, if there is one.
    pub fn file(&self) -> Result<Option<Reader>> {
        Ok(match &self.source {
            Source::File { number, folder, reader } => Some(open(folder, *number, reader)?),
            Source::Unbuilt(_) => None,
        })
    }
}

/// An index file that is open already, or else another try at it, for the sake of the error.
fn open(folder: &Folder, number: u64, reader: &Option<Reader>) -> Result<Reader> {
    Ok(reader.clone().map_or_else(|| Reader::open(&folder.disk, folder.file(number, INDEX)), Ok)?)
}

impl Segment {
    #[inline]
    pub(crate) fn records(&self) -> &Records {
        &self.records
    }

    /// The index of all the records, deleted ones included.
    #[inline]
    pub(crate) fn index(&self) -> Result<&Index> {
        self.index.ready.get().map_or_else(|| self.prepare_index(&[]), Ok)
    }

    /// Whether the index has been opened or built.
    pub(crate) fn has_index(&self) -> bool {
        self.index.ready.get().is_some()
    }

    /// The index whose filters this segment takes over, if it is too small to repay fitting its own. Queries then
    /// prepare for both at once.
    pub(super) fn lender<'a>(&self, segments: &'a [Self], options: &StoreOptions) -> Option<&'a Index> {
        let on_disk = segments.iter().filter(|other| other.index.number().is_some());
        let largest = on_disk.max_by_key(|other| other.records.len())?;
        (self.records.len()
            <= (2 * largest.records.len()).min(MOST_BORROWING).min(options.segment_limit.div_ceil(2) - 1))
        .then(|| largest.index().ok())?
    }

    /// Opens the index, or builds it to go with those of `segments`.
    ///
    /// Racing threads each do the work. Waiting could deadlock: a pool's thread that is building an index may pick up
    /// a query that needs it.
    #[cold]
    pub(crate) fn prepare_index(&self, segments: &[Self]) -> Result<&Index> {
        let LazyIndex { space, source, ready } = &*self.index;
        let file = match source {
            Source::File { number, folder, reader } => open(folder, *number, reader)?,
            Source::Unbuilt(options) => {
                let (mut out, lender, control) = (Writer::in_memory(), self.lender(segments, options), Control::new());
                options.install(|| Index::write(space, &self.records, lender, options.trees, &mut out, &control))?;
                out.finish()?
            }
        };
        let index = Index::open(space, &file)?;
        Ok(ready.get_or_init(|| index))
    }

    #[inline]
    pub(crate) fn is_deleted(&self, position: u32) -> bool {
        self.deleted.contains(position)
    }

    /// No graph's insertion number is less than this plus its position.
    pub(crate) fn first_order(&self) -> Result<u64> {
        if self.records.len() == 0 { Ok(0) } else { self.records.insertion(0) }
    }

    /// How many graphs are not deleted.
    pub(crate) fn live(&self) -> usize {
        self.records.len() - self.deleted.count()
    }
}

pub(super) fn live(segments: &[Segment]) -> usize {
    segments.iter().map(Segment::live).sum()
}

/// The segment and position of the live graph with this id.
pub(super) fn locate(segments: &[Segment], id: &str) -> Result<Option<(usize, u32)>> {
    for (place, segment) in segments.iter().enumerate() {
        if let Some(position) = segment.records.find(id, &segment.deleted)? {
            return Ok(Some((place, position)));
        }
    }
    Ok(None)
}

/// The segment and position of each live graph, in insertion order. It ends after an error.
///
/// The segments' ranges overlap, since a graph whose properties change moves but keeps its number.
pub(super) fn in_order(segments: Vec<Segment>) -> impl Iterator<Item = Result<(usize, u32)>> + Send {
    let mut heads = BinaryHeap::new();
    // Where to look for the next head of each segment that has none in the heap.
    let mut vacant: Vec<(usize, u32)> = (0..segments.len()).map(|place| (place, 0)).collect();
    std::iter::from_fn(move || {
        while let Some((place, from)) = vacant.pop() {
            let segment = &segments[place];
            let Some(position) = (from..segment.records.len() as u32).find(|&at| !segment.is_deleted(at)) else {
                continue;
            };
            match segment.records.insertion(position) {
                Ok(insertion) => heads.push(Reverse((insertion, place, position))),
                Err(error) => {
                    heads.clear();
                    vacant.clear();
                    return Some(Err(error));
                }
            }
        }
        let Reverse((_, place, position)) = heads.pop()?;
        vacant.push((place, position + 1));
        Some(Ok((place, position)))
    })
}

/// The live graphs, in insertion order.
pub(super) fn graphs(segments: &[Segment]) -> impl Iterator<Item = Result<Graph>> + Send + use<> {
    let records: Vec<Records> = segments.iter().map(|segment| segment.records.clone()).collect();
    in_order(segments.to_vec()).map(move |found| found.and_then(|(place, position)| records[place].graph(position)))
}
