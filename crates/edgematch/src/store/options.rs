//! The ways to open or make a store.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use edgematch_distance::SchemaOptions;
use edgematch_pages::{Disk, IoContext, OsDisk};
use parking_lot::Mutex;
use rayon::ThreadPool;

use super::folder::Folder;
use super::state::State;
use super::{Shared, Store, ids};
use crate::Result;

/// Settings for a [`Store`]. They belong to the handle, and are not stored.
#[derive(Clone)]
pub struct StoreOptions {
    disk: Arc<dyn Disk>,
    pool: Option<Arc<ThreadPool>>,
    pub(super) lock_timeout: Duration,
    pub(super) trees: bool,
    pub(super) segment_limit: usize,
}

impl Default for StoreOptions {
    fn default() -> Self {
        Self {
            disk: Arc::new(OsDisk::new()),
            pool: None,
            lock_timeout: Duration::from_secs(10),
            trees: true,
            segment_limit: ids::MAX_RECORDS,
        }
    }
}

impl StoreOptions {
    /// Sends all I/O through `disk`.
    #[must_use]
    pub fn disk(self, disk: Arc<dyn Disk>) -> Self {
        Self { disk, ..self }
    }

    /// Runs parallel work in `pool`, in place of the caller's or the global one.
    #[must_use]
    pub fn thread_pool(self, pool: Arc<ThreadPool>) -> Self {
        Self { pool: Some(pool), ..self }
    }

    /// How long a writer waits for another before [`Error::Busy`](crate::Error::Busy). The default is 10 seconds.
    #[must_use]
    pub fn lock_timeout(self, lock_timeout: Duration) -> Self {
        Self { lock_timeout, ..self }
    }

    /// Whether new segments get covering radii and a tree of components, as all but small ones do by default. Loading is quicker
    /// without, and only [`Method::Mtree`](crate::Method::Mtree) and sorted access for best matches use them.
    #[must_use]
    pub fn trees(self, trees: bool) -> Self {
        Self { trees, ..self }
    }

    /// The most graphs that are indexed together, which bounds a writer's memory: 2,000,000, or fewer if set here.
    #[must_use]
    pub fn segment_limit(self, graphs: usize) -> Self {
        Self { segment_limit: graphs.clamp(1, ids::MAX_RECORDS), ..self }
    }

    /// Opens a store. It may be in a read-only folder.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Store> {
        let folder = Folder::new(self.disk.clone(), path.as_ref())?;
        let state = State::load(&folder, self, None)?;
        Ok(Store { shared: Arc::new(self.shared(folder, state)) })
    }

    /// Makes an empty store in a new or empty folder.
    pub fn create(&self, path: impl AsRef<Path>, schema: impl Into<SchemaOptions>) -> Result<Store> {
        let store = self.create_on_commit(path, schema)?;
        store.write()?.commit()?;
        Ok(store)
    }

    /// Plans a new store, which appears with its first commit. If that never comes, nothing is left on disk.
    pub fn create_on_commit(&self, path: impl AsRef<Path>, schema: impl Into<SchemaOptions>) -> Result<Store> {
        self.plan(path.as_ref(), schema.into(), true)
    }

    /// Opens the store at `path`, or else plans one as [`create_on_commit`](Self::create_on_commit) does.
    ///
    /// For a store that exists, every choice made in `schema` must agree with its own.
    pub fn open_or_create(&self, path: impl AsRef<Path>, schema: impl Into<SchemaOptions>) -> Result<Store> {
        self.plan(path.as_ref(), schema.into(), false)
    }

    /// An empty store in the system's temporary folder, on the real disk but never synced. It is removed with its
    /// last clone, batch and snapshot.
    pub fn temporary(&self, schema: impl Into<SchemaOptions>) -> Result<Store> {
        let temporary = tempfile::TempDir::with_prefix("edgematch-").during("make a folder", &std::env::temp_dir())?;
        let folder = Folder::new(Arc::new(OsDisk::unsynced()), temporary.path())?;
        let shared = Shared { temporary: Some(temporary), ..self.shared(folder, State::planned(schema.into())?) };
        Ok(Store { shared: Arc::new(shared) })
    }

    fn plan(&self, path: &Path, schema: SchemaOptions, must_be_new: bool) -> Result<Store> {
        let folder = Folder::new(self.disk.clone(), path)?;
        let shared = Shared { must_be_new, ..self.shared(folder, State::planned(schema)?) };
        shared.newest()?;
        Ok(Store { shared: Arc::new(shared) })
    }

    fn shared(&self, folder: Folder, state: State) -> Shared {
        Shared {
            state: Mutex::new(Arc::new(state)),
            folder,
            options: self.clone(),
            must_be_new: false,
            turn: Default::default(),
            writing: false.into(),
            poisoned: false.into(),
            temporary: None,
        }
    }

    pub(super) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

impl fmt::Debug for StoreOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreOptions")
            .field("pool", &self.pool)
            .field("lock_timeout", &self.lock_timeout)
            .field("trees", &self.trees)
            .field("segment_limit", &self.segment_limit)
            .finish_non_exhaustive()
    }
}
