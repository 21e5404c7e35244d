//! Records that are held in memory by id, because they do not come in insertion order.

use std::collections::HashMap;

use edgematch_graph::Text;

use super::spool::Spool;
use super::transaction::NewFiles;
use crate::Result;

#[derive(Default)]
pub(super) struct Loose {
    records: HashMap<Text, (u64, Vec<u8>)>,
    size: usize,
}

impl Loose {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// The size of all the records.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The insertion number and the record of this id.
    pub fn get(&self, id: &str) -> Option<&(u64, Vec<u8>)> {
        self.records.get(id)
    }

    pub fn insert(&mut self, id: &str, insertion: u64, record: Vec<u8>) {
        self.remove(id);
        self.size += record.len();
        self.records.insert(id.into(), (insertion, record));
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.records.remove(id).inspect(|(_, record)| self.size -= record.len()).is_some()
    }

    /// Writes the records in insertion order.
    pub fn write(self, spool: &mut Spool, mut files: Option<&mut NewFiles>) -> Result<()> {
        let mut records: Vec<_> = self.records.into_iter().collect();
        records.sort_unstable_by_key(|(_, (insertion, _))| *insertion);
        records
            .iter()
            .try_for_each(|(id, (insertion, record))| spool.push(id, *insertion, record, files.as_deref_mut()))
    }
}
