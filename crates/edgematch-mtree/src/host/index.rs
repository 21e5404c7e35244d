use std::fmt;
use std::path::Path;
use std::sync::Arc;

use edgematch_pages::Reader;

use super::measure::{Rounding, checked};
use super::objects::Stored;
use super::{Error, IndexOptions, Metric, Result, section};
use crate::{Sketch, Tree};

/// Exact search among a host's own objects, from one file that is built once.
///
/// Objects are known by their positions in the slice that it was built from. Results are ordered by distance, then by
/// position. Clones share the file and the cache, and any number of threads may search at once.
///
/// ```
/// use edgematch_mtree::host::{DecodeError, Metric, MetricIndex};
///
/// struct Hamming;
///
/// impl Metric for Hamming {
///     type Object = u64;
///
///     fn name(&self) -> &str {
///         "hamming"
///     }
///     fn distance(&self, a: &u64, b: &u64) -> f64 {
///         (a ^ b).count_ones().into()
///     }
///     fn encode(&self, hash: &u64, out: &mut Vec<u8>) {
///         out.extend(hash.to_le_bytes());
///     }
///     fn decode(&self, bytes: &[u8]) -> Result<u64, DecodeError> {
///         Ok(u64::from_le_bytes(bytes.try_into()?))
///     }
/// }
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hashes.emi");
/// MetricIndex::build(&path, Hamming, &[0b0000, 0b0111, 0b1111])?;
/// let nearest = MetricIndex::open(&path, Hamming)?.nearest(&0b0011, 1)?.hits[0];
/// assert_eq!((nearest.position, nearest.distance), (1, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MetricIndex<M: Metric>(pub(super) Arc<Parts<M>>);

pub(super) struct Parts<M: Metric> {
    pub stored: Stored<M>,
    pub tree: Tree,
    pub rounding: Rounding,
    /// Each pivot with its position. Every query needs them all, so they stay out of the cache's hands.
    pub pivots: Vec<(u32, Arc<M::Object>)>,
}

impl<M: Metric> MetricIndex<M> {
    /// Builds an index on the threads of the current rayon pool, and opens it.
    ///
    /// It replaces an earlier index at `path` atomically, and refuses to replace any other file. [`IndexOptions`] can
    /// cancel it.
    pub fn build(path: impl AsRef<Path>, metric: M, objects: &[M::Object]) -> Result<Self> {
        IndexOptions::default().build(path, metric, objects)
    }

    /// Opens an index that was built under a metric of the same name.
    pub fn open(path: impl AsRef<Path>, metric: M) -> Result<Self> {
        IndexOptions::default().open(path, metric)
    }

    pub(super) fn new(file: Reader, metric: M, cache_bytes: usize) -> Result<Self> {
        let name = String::from_utf8_lossy(file.section(section::METRIC)?.all()?).into_owned();
        if name != metric.name() {
            return Err(Error::OtherMetric { path: file.path().to_owned(), stored: name, given: metric.name().into() });
        }
        let rounding: Rounding = file.section(section::ROUNDING)?.at(0)?;
        let (tree, positions) = (Tree::open(&file, section::TREE)?, file.section(section::PIVOTS)?);
        if *tree.shape() != rounding.shape(positions.len::<u32>()) {
            return Err(positions.damaged("the pivots do not fit the tree").into());
        }
        let stored = Stored::new(file, metric, cache_bytes)?;
        let pivot = |&position: &u32| Ok((position, stored.get(stored.slot(position)?, position)?));
        let pivots = positions.all()?.iter().map(pivot).collect::<Result<_>>()?;
        Ok(Self(Arc::new(Parts { stored, tree, rounding, pivots })))
    }

    /// The metric.
    pub fn metric(&self) -> &M {
        &self.0.stored.metric
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.0.stored.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of pivots: the objects that every query is measured against.
    pub fn pivots(&self) -> usize {
        self.0.pivots.len()
    }

    /// The object at a position; `None` past the last.
    pub fn get(&self, position: usize) -> Result<Option<Arc<M::Object>>> {
        let stored = &self.0.stored;
        (position < self.len()).then(|| stored.get(stored.slot(position as u32)?, position as u32)).transpose()
    }

    /// Checks every byte, and computes every sketch, covering radius and distance to a parent again, in parallel.
    ///
    /// It also fails if the metric has changed under its name, or if objects do not come back from their bytes.
    pub fn check(&self) -> Result<()> {
        let Parts { stored, tree, rounding, .. } = &*self.0;
        stored.file.verify()?;
        let object = |slot: u32| {
            let position = tree.entry(slot)?.object;
            if stored.slot(position)? != slot {
                return Err(edgematch_pages::Error::damaged(stored.file.path(), "an object's slot is wrong").into());
            }
            Result::<_>::Ok((position as usize, stored.get(slot, position)?))
        };
        let sketch = |slot| {
            let (position, object) = object(slot)?;
            Ok(self.sketch(&self.to_pivots(&object, Some(position))?))
        };
        tree.check(self.len(), rounding.slack, sketch, |a, b| {
            let ((a, first), (b, second)) = (object(a)?, object(b)?);
            checked(self.metric(), [&first, &second], (Some(a), b), self.metric().distance(&first, &second))
        })
    }

    /// The distances from an object, which has a position unless it is a query, to the pivots.
    pub(super) fn to_pivots(&self, object: &M::Object, position: Option<usize>) -> Result<Vec<f64>> {
        let (metric, pivots) = (self.metric(), self.0.pivots.iter());
        pivots
            .map(|(at, pivot)| {
                checked(metric, [object, pivot], (position, *at as usize), metric.distance(object, pivot))
            })
            .collect()
    }

    pub(super) fn sketch(&self, to_pivots: &[f64]) -> Sketch {
        self.0.rounding.sketch(to_pivots.iter().map(|&distance| self.0.rounding.coordinate(distance)).collect())
    }
}

impl<M: Metric> Clone for MetricIndex<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M: Metric> fmt::Debug for MetricIndex<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, metric) = (self.0.stored.file.path(), self.metric().name());
        f.debug_struct("MetricIndex").field("path", &path).field("metric", &metric).field("len", &self.len()).finish()
    }
}
