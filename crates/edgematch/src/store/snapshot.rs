//! A store as of one commit.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use edgematch_distance::{Schema, SchemaOptions, Space};
use edgematch_graph::Graph;
use edgematch_pages::Reader;

use super::folder::{INDEX, RECORDS};
use super::log::in_file;
use super::merge::Merge;
use super::records::Records;
use super::segment::{self, LazyIndex, Segment};
use super::state::State;
use super::transaction::Transaction;
use super::{Shared, manifest};
use crate::{Control, Result};

/// A store as of one commit. Later commits do not change it, and it holds up no writer.
///
/// It owns its data: it is cheap to clone, and may outlive its [`Store`](crate::Store) or go to another thread. The
/// space of files that a merge has removed is freed when their last snapshot is dropped.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) state: Arc<State>,
    pub(super) shared: Arc<Shared>,
}

impl Snapshot {
    /// How many graphs there are.
    pub fn len(&self) -> usize {
        segment::live(self.segments())
    }

    /// Whether there are no graphs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What is compared.
    pub fn schema(&self) -> &Schema {
        self.space().schema()
    }

    /// The choices from which the schema was made, with what the readers declared.
    pub fn schema_options(&self) -> &SchemaOptions {
        &self.state.model.options
    }

    /// Whether the schema will still be fitted again as the store grows, which ends at 1,000 graphs.
    pub fn is_provisional(&self) -> bool {
        self.state.model.is_provisional()
    }

    /// Whether a graph has this id.
    pub fn contains(&self, id: &str) -> Result<bool> {
        Ok(self.locate(id)?.is_some())
    }

    /// The graph with this id, as it was loaded.
    pub fn get(&self, id: &str) -> Result<Option<Graph>> {
        self.locate(id)?.map(|(segment, position)| self.segments()[segment].records.graph(position)).transpose()
    }

    /// Every graph, in insertion order.
    pub fn graphs(&self) -> impl Iterator<Item = Result<Graph>> + Send + use<> {
        segment::graphs(self.segments())
    }

    /// Every id, in insertion order.
    pub fn ids(&self) -> impl Iterator<Item = Result<&str>> {
        self.places().map(|found| found.and_then(|(segment, position)| self.segments()[segment].records.id(position)))
    }

    /// The names of the properties that graphs have, or have had, in sorted order.
    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.state.properties.names.iter().map(String::as_str)
    }

    /// Whether [`property_names`](Self::property_names) has them all. It keeps 4,096, of up to 256 bytes each.
    pub(crate) fn knows_all_property_names(&self) -> bool {
        !self.state.properties.overflowed
    }

    /// The bytes in the files that make up this commit.
    pub fn size_on_disk(&self) -> u64 {
        let on_disk = self.segments().iter().filter(|segment| segment.number.is_some());
        let index_size = |segment: &Segment| segment.index.file().ok().flatten().map_or(0, |file| file.size());
        let segments: u64 = on_disk.map(|segment| segment.records.file().size() + index_size(segment)).sum();
        segments + self.state.manifest_size + 2 * self.state.log.half as u64
    }

    /// Reads the whole store, and fails at the first damage: to a checksum, a record, an id or an index.
    pub fn check(&self, control: &Control) -> Result<()> {
        if self.state.exists() {
            self.check_manifest_and_log()?;
        }
        for (place, segment) in self.segments().iter().enumerate() {
            segment.records.check(&segment.deleted, control)?;
            for position in (0..segment.records.len() as u32).filter(|&position| !segment.is_deleted(position)) {
                let id = segment.records.id(position)?;
                if segment::locate(&self.segments()[..place], id)?.is_some() {
                    let cause = format!("the id `{id}` is in another segment too");
                    return Err(edgematch_pages::Error::damaged(segment.records.file().path(), cause).into());
                }
                control.check()?;
            }
            segment.index.file()?.map(|file| file.verify()).transpose()?;
            self.install(|| segment.index()?.check(&segment.records, control))?;
        }
        Ok(())
    }

    /// A snapshot keeps neither file, so this checks the ones that the store has now.
    fn check_manifest_and_log(&self) -> Result<()> {
        let folder = &self.shared.folder;
        loop {
            let file = folder.manifest()?;
            file.verify()?;
            let log = manifest::log(&file)?;
            return match log.read(folder).map(|tail| tail.log.flaw) {
                Ok(None) => Ok(()),
                Ok(Some(at)) => Err(log.damaged(
                    folder,
                    &format!(
                        "one of the two copies of the commit at byte {} is bad; `compact` repairs it",
                        in_file(at)
                    ),
                )),
                Err(_) if manifest::log(&folder.manifest()?)? != log => continue,
                Err(error) => Err(error),
            };
        }
    }

    /// Copies the snapshot to a new store at `path`, which appears whole or not at all. Writes may go on meanwhile.
    pub fn backup(&self, path: impl AsRef<Path>, control: &Control) -> Result<()> {
        let copy = self.shared.options.create_on_commit(path, SchemaOptions::default())?;
        let mut transaction = Transaction::begin(&copy.shared, control)?;
        let (mut next, folder) = (State::clone(&self.state), &copy.shared.folder);
        let mut copy_file = |file: &Reader, extension| {
            control.check()?;
            let (number, path) = transaction.files.name(extension);
            file.copy_to(&folder.disk, &path)?;
            Result::<_>::Ok((number, Reader::open(&folder.disk, path)?))
        };
        let total = next.segments.len() as u64;
        for (done, segment) in (1..).zip(&mut next.segments) {
            if let Some(index) = segment.index.file()? {
                let (number, records) = copy_file(segment.records.file(), RECORDS)?;
                (segment.number, segment.records) = (Some(number), Records::open(records)?);
                let (number, index) = copy_file(&index, INDEX)?;
                segment.index = LazyIndex::in_file(self.space(), folder, number, Some(index));
            }
            control.report("copying", done, total);
        }
        transaction.checkpoint(next, Merge::Nothing)
    }

    pub(crate) fn space(&self) -> &Arc<Space> {
        &self.state.model.space
    }

    /// The segments, in no useful order. Some may have no live graph.
    pub(crate) fn segments(&self) -> &[Segment] {
        &self.state.segments
    }

    /// The segment and position of the graph with this id.
    pub(crate) fn locate(&self, id: &str) -> Result<Option<(usize, u32)>> {
        segment::locate(self.segments(), id)
    }

    /// The segment and position of every graph, in insertion order.
    pub(crate) fn places(&self) -> impl Iterator<Item = Result<(usize, u32)>> + Send + use<> {
        segment::in_order(self.segments().to_vec())
    }

    /// Runs `work` in the host's thread pool, if it gave one.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.shared.options.install(work)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("path", &self.shared.folder.path).field("graphs", &self.len()).finish()
    }
}
