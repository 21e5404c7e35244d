//! A segment's records file: the graphs as they were loaded, in insertion order, and the way to one by its id.

use std::sync::Arc;

use edgematch_graph::{Graph, record};
use edgematch_pages::{Reader, Section, Writer};

use super::deleted::Deleted;
use super::ids;
use crate::{Control, Result};

/// A file takes no more records once it holds this many bytes of them.
pub(super) const MAX_BYTES: usize = 512 << 20;
/// The largest record. With `MAX_BYTES` it keeps offsets within 32 bits.
pub(super) const MAX_RECORD: usize = 1 << 30;

/// The records of one segment, deleted ones included. Clones share the file.
#[derive(Clone)]
pub(crate) struct Records(Arc<Sections>);

struct Sections {
    file: Reader,
    bytes: Section,
    offsets: Section,
    /// Absent if the insertion numbers run on from `first_insertion` without a gap.
    insertions: Option<Section>,
    ids: Section,
    len: usize,
    first_insertion: u64,
    seed: u64,
}

impl Records {
    pub(super) fn open(file: Reader) -> Result<Self> {
        let [first_insertion, seed] = file.section("head")?.at::<[u64; 2]>(0)?;
        let offsets = file.section("offsets")?;
        Ok(Self(Arc::new(Sections {
            bytes: file.section("records")?,
            insertions: file.has("insertions").then(|| file.section("insertions")).transpose()?,
            ids: file.section("ids")?,
            len: offsets.len::<u32>().saturating_sub(1),
            offsets,
            file,
            first_insertion,
            seed,
        })))
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len
    }

    /// The record at `position`, for the functions of [`record`].
    #[inline]
    pub(crate) fn bytes(&self, position: u32) -> Result<&[u8]> {
        let ends = self.0.offsets.get::<u32>(position as usize..position as usize + 2)?;
        Ok(self.0.bytes.get(ends[0] as usize..ends[1] as usize)?)
    }

    /// Starts fetching the id and the first properties at `position`, if there is a record. Any damage is left for their
    /// reading to find.
    #[inline]
    pub(crate) fn expect(&self, position: u32) {
        if (position as usize) < self.len()
            && let Ok(start) = self.0.offsets.at::<u32>(position as usize)
        {
            self.0.bytes.expect::<u8>(start as usize..start as usize + 65);
        }
    }

    /// Reads the record at `position` with one of the functions of [`record`], naming the file if it fails.
    pub(crate) fn read<'a, T>(
        &'a self,
        position: u32,
        read: impl FnOnce(&'a [u8]) -> Result<T, record::Damaged>,
    ) -> Result<T> {
        read(self.bytes(position)?).map_err(|cause| self.0.bytes.damaged(&format!("at {position}, {cause}")).into())
    }

    pub(crate) fn graph(&self, position: u32) -> Result<Graph> {
        self.read(position, record::decode)
    }

    pub(crate) fn id(&self, position: u32) -> Result<&str> {
        self.read(position, record::id)
    }

    /// The graph's place in the store's insertion order. It rises with `position`.
    #[inline]
    pub(crate) fn insertion(&self, position: u32) -> Result<u64> {
        match &self.0.insertions {
            Some(insertions) => Ok(insertions.at(position as usize)?),
            None => Ok(self.0.first_insertion.wrapping_add(position.into())),
        }
    }

    pub(super) fn file(&self) -> &Reader {
        &self.0.file
    }

    /// Whether both are the same file, or copies of it. Each file draws its own seed.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.0.seed == other.0.seed
    }

    /// The size of all the records.
    pub(crate) fn size(&self) -> usize {
        self.0.bytes.len::<u8>()
    }

    pub(super) fn find(&self, id: &str, deleted: &Deleted) -> Result<Option<u32>> {
        let table = &self.0.ids;
        let confirm = |position| Ok(!deleted.contains(position) && self.id(position)? == id);
        ids::find(ids::hash(id, self.0.seed), table.len::<u32>(), |place| Ok(table.at(place)?), confirm)
    }

    /// Checks every byte, that each record can be read, and that each live one is found by its id.
    pub(super) fn check(&self, deleted: &Deleted, control: &Control) -> Result<()> {
        self.0.file.verify()?;
        for position in 0..self.len() as u32 {
            let graph = self.graph(position)?;
            if position > 0 && self.insertion(position - 1)? >= self.insertion(position)? {
                return Err(self.0.bytes.damaged("the records are not in insertion order").into());
            }
            if !deleted.contains(position) && self.find(&graph.id, deleted)? != Some(position) {
                return Err(self.0.ids.damaged(&format!("graph `{}` is not found by its id", graph.id)).into());
            }
            control.step("checking", position as usize + 1, self.len())?;
        }
        Ok(())
    }
}

/// Writes a records file, in which graphs can be found and deleted meanwhile. It keeps about 32 bytes for each.
pub(super) struct RecordsWriter {
    pub out: Writer,
    pub deleted: Deleted,
    offsets: Vec<u32>,
    insertions: Vec<u64>,
    hashes: Vec<u64>,
    /// The id index of the first `indexed` records. A writer that is never searched never builds it.
    table: Vec<u32>,
    indexed: usize,
    seed: u64,
}

impl RecordsWriter {
    /// Starts a file in memory.
    pub fn new() -> Result<Self> {
        let mut out = Writer::in_memory();
        out.begin("records")?;
        let (insertions, hashes, table, deleted) = Default::default();
        Ok(Self { out, deleted, offsets: vec![0], insertions, hashes, table, indexed: 0, seed: ids::random_seed() })
    }

    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    /// The size of the records so far.
    pub fn size(&self) -> usize {
        self.offsets[self.len()] as usize
    }

    /// Adds a record, whose insertion number is above the last one.
    pub fn push(&mut self, id: &str, insertion: u64, record: &[u8]) -> Result<()> {
        self.out.write(record)?;
        self.offsets.push((self.size() + record.len()) as u32);
        self.insertions.push(insertion);
        self.hashes.push(ids::hash(id, self.seed));
        Ok(())
    }

    /// The insertion number and the record at `position`.
    pub fn read_back(&mut self, position: u32) -> Result<(u64, Vec<u8>)> {
        let (start, end) = (self.offsets[position as usize], self.offsets[position as usize + 1]);
        Ok((self.insertions[position as usize], self.out.read_back(start.into(), (end - start) as usize)?))
    }

    pub fn find(&mut self, id: &str) -> Result<Option<u32>> {
        let mut table = std::mem::take(&mut self.table);
        if 2 * self.len() > table.len() {
            table = ids::table(&self.hashes, &self.deleted, 4 * self.len());
        } else {
            for position in self.indexed..self.len() {
                ids::insert(&mut table, self.hashes[position], position as u32, &self.deleted);
            }
        }
        let hash = ids::hash(id, self.seed);
        let confirm = |position: u32| {
            let likely = self.hashes[position as usize] == hash && !self.deleted.contains(position);
            Ok(likely && record::id(&self.read_back(position)?.1) == Ok(id))
        };
        let found = ids::find(hash, table.len(), |place| Ok(table[place]), confirm);
        (self.table, self.indexed) = (table, self.len());
        found
    }

    pub fn finish(mut self) -> Result<(Records, Deleted)> {
        let (len, first) = (self.len(), self.insertions.first().copied().unwrap_or_default());
        self.out.section("offsets", &self.offsets)?;
        if self.insertions.last().is_some_and(|&last| last - first >= len as u64) {
            self.out.section("insertions", &self.insertions)?;
        }
        self.out.section("ids", &ids::table(&self.hashes, &self.deleted, len + len / 2 + 1))?;
        self.out.section("head", &[first, self.seed])?;
        Ok((Records::open(self.out.finish()?)?, self.deleted))
    }
}
