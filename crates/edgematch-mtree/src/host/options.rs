use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use edgematch_pages::{Disk, ErrorKind, OsDisk, Reader, publish};

use super::measure::Collection;
use super::{Error, Metric, MetricIndex, Result, build, section};
use crate::MAX_WIDTH;

/// Leaves are not all full, and their slots are numbered in 32 bits.
const MAX_OBJECTS: usize = 1 << 30;

/// How a [`MetricIndex`] is built or opened.
#[derive(Clone)]
#[must_use]
pub struct IndexOptions<'a> {
    disk: Arc<dyn Disk>,
    cancel: Option<&'a AtomicBool>,
    cache_bytes: usize,
    max_pivots: usize,
}

impl Default for IndexOptions<'_> {
    fn default() -> Self {
        Self { disk: Arc::new(OsDisk::new()), cancel: None, cache_bytes: 64 << 20, max_pivots: MAX_WIDTH }
    }
}

impl<'a> IndexOptions<'a> {
    /// Sends all I/O through this disk.
    pub fn disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    /// Makes a build end with [`Error::Cancelled`] once this flag is set. It is read before each distance.
    pub fn cancel(self, flag: &'a AtomicBool) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Limits the cache of decoded objects, each counted by its encoded size and a fixed overhead. The default is 64 MiB.
    pub fn cache_bytes(self, cache_bytes: usize) -> Self {
        Self { cache_bytes, ..self }
    }

    /// Lowers the limit of 256 pivots, for a quicker build and a smaller file. Queries may compute more distances.
    pub fn max_pivots(self, max_pivots: usize) -> Self {
        Self { max_pivots: max_pivots.min(MAX_WIDTH), ..self }
    }

    /// As [`MetricIndex::build`].
    pub fn build<M: Metric>(&self, path: impl AsRef<Path>, metric: M, objects: &[M::Object]) -> Result<MetricIndex<M>> {
        if objects.len() > MAX_OBJECTS {
            return Err(Error::TooMany { count: objects.len(), limit: MAX_OBJECTS });
        }
        match self.read(path.as_ref()) {
            Err(Error::File(error)) if is_replaceable(&error) => {}
            other => drop(other?),
        }
        let all = Collection { metric: &metric, objects, cancel: self.cancel };
        let file = publish(&self.disk, path, |out| build::write(&all, self.max_pivots, out))?;
        MetricIndex::new(file, metric, self.cache_bytes)
    }

    /// As [`MetricIndex::open`].
    pub fn open<M: Metric>(&self, path: impl AsRef<Path>, metric: M) -> Result<MetricIndex<M>> {
        MetricIndex::new(self.read(path.as_ref())?, metric, self.cache_bytes)
    }

    fn read(&self, path: &Path) -> Result<Reader> {
        match Reader::open(&self.disk, path) {
            Ok(file) if file.has(section::METRIC) => Ok(file),
            Err(error) if !matches!(error.kind(), ErrorKind::Foreign) => Err(error.into()),
            _ => Err(Error::NotAnIndex { path: path.to_owned() }),
        }
    }
}

/// Whether a path that could not be opened holds nothing, or nothing of use.
fn is_replaceable(error: &edgematch_pages::Error) -> bool {
    error.io_kind() == Some(std::io::ErrorKind::NotFound) || matches!(error.kind(), ErrorKind::Damaged { .. })
}
