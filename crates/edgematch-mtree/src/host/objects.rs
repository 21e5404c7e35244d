//! The stored objects, and the cache of those that have been decoded.

use std::sync::Arc;

use edgematch_pages::{Reader, Section};
use lru::LruCache;
use parking_lot::Mutex;

use super::{Error, Metric, Result, section};

/// The cache has this many locks, so that threads seldom meet.
const SHARDS: usize = 16;
/// About what a cached object takes beside its own bytes.
const OVERHEAD: usize = 96;

pub(super) struct Stored<M: Metric> {
    pub metric: M,
    pub file: Reader,
    bytes: Section,
    starts: Section,
    slots: Section,
    shards: [Mutex<Shard<M::Object>>; SHARDS],
    shard_budget: usize,
}

struct Shard<T> {
    /// By slot, each with what it is charged.
    objects: LruCache<u32, (Arc<T>, usize)>,
    charged: usize,
}

impl<M: Metric> Stored<M> {
    pub fn new(file: Reader, metric: M, cache_bytes: usize) -> Result<Self> {
        Ok(Self {
            bytes: file.section(section::OBJECTS)?,
            starts: file.section(section::STARTS)?,
            slots: file.section(section::SLOTS)?,
            shards: std::array::from_fn(|_| Mutex::new(Shard { objects: LruCache::unbounded(), charged: 0 })),
            shard_budget: cache_bytes / SHARDS,
            metric,
            file,
        })
    }

    pub fn len(&self) -> usize {
        self.slots.len::<u32>()
    }

    pub fn slot(&self, position: u32) -> Result<u32> {
        Ok(self.slots.at(position as usize)?)
    }

    /// The object in a slot. Its position only names it in an error.
    pub fn get(&self, slot: u32, position: u32) -> Result<Arc<M::Object>> {
        let shard = &self.shards[slot as usize % SHARDS];
        if let Some((object, _)) = shard.lock().objects.get(&slot) {
            return Ok(object.clone());
        }
        let ends: &[u64] = self.starts.get(slot as usize..slot as usize + 2)?;
        let bytes: &[u8] = self.bytes.get(ends[0] as usize..ends[1] as usize)?;
        let refused = |cause| Error::Decode { path: self.file.path().to_owned(), position: position as usize, cause };
        let object = Arc::new(self.metric.decode(bytes).map_err(refused)?);

        let charge = bytes.len() + size_of::<M::Object>() + OVERHEAD;
        if charge <= self.shard_budget {
            let mut shard = shard.lock();
            if shard.objects.put(slot, (object.clone(), charge)).is_none() {
                shard.charged += charge;
            }
            while shard.charged > self.shard_budget
                && let Some((_, (_, freed))) = shard.objects.pop_lru()
            {
                shard.charged -= freed;
            }
        }
        Ok(object)
    }
}
