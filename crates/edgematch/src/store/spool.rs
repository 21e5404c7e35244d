//! Streams records into segments of bounded size.

use std::sync::Arc;

use edgematch_distance::Space;

use super::StoreOptions;
use super::folder::RECORDS;
use super::records::{MAX_BYTES, RecordsWriter};
use super::segment::{LazyIndex, Segment};
use super::transaction::NewFiles;
use crate::Result;

/// Makes segments without index files. One that is small stays in memory, unless told otherwise.
pub(super) struct Spool {
    /// The segments that are complete.
    pub done: Vec<Segment>,
    /// The segment that is being written.
    pub open: Option<RecordsWriter>,
    /// The number of its file, once it has one.
    number: Option<u64>,
    /// From this size on, a segment goes to disk.
    memory_limit: usize,
    space: Arc<Space>,
    options: StoreOptions,
}

impl Spool {
    pub fn new(space: &Arc<Space>, options: &StoreOptions) -> Self {
        let (space, options) = (space.clone(), options.clone());
        Self { done: Vec::new(), open: None, number: None, memory_limit: 1 << 20, space, options }
    }

    /// Sends even the smallest segment to disk.
    pub fn always_to_disk(self) -> Self {
        Self { memory_limit: 0, ..self }
    }

    /// Adds a record, whose insertion number is above the last one. Without `files`, all stays in memory.
    pub fn push(&mut self, id: &str, insertion: u64, record: &[u8], files: Option<&mut NewFiles>) -> Result<()> {
        let open = match &mut self.open {
            Some(open) => open,
            None => self.open.insert(RecordsWriter::new()?),
        };
        let (size, full) = (open.size() + record.len(), open.len() + 1 >= self.options.segment_limit);
        if let Some(files) = files.filter(|_| self.number.is_none() && (full || size >= self.memory_limit)) {
            let (number, path) = files.name(RECORDS);
            open.out.spill(&files.folder.disk, path)?;
            self.number = Some(number);
        }
        open.push(id, insertion, record)?;
        if full || size >= MAX_BYTES { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<()> {
        if let Some(open) = self.open.take() {
            let ((records, deleted), index) = (open.finish()?, LazyIndex::unbuilt(&self.space, &self.options));
            self.done.push(Segment { records, number: self.number.take(), deleted, index });
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Segment>> {
        self.close()?;
        Ok(self.done)
    }
}
