//! The store: a folder of immutable segments, a manifest that lists them, and a log of small commits.
//!
//! `docs/format.md` gives the bytes and argues the commit. A [`State`] is one commit, read from the folder; a
//! [`Transaction`] holds the lock and makes the next.

mod batch;
mod commit;
mod deleted;
mod folder;
mod ids;
mod lock;
mod log;
mod loose;
mod manifest;
mod merge;
mod options;
#[cfg(feature = "formats")]
mod overlap;
mod records;
mod segment;
mod snapshot;
mod spool;
mod state;
mod transaction;

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_distance::SchemaOptions;
use parking_lot::Mutex;

pub use self::batch::{Batch, OnConflict, Outcome};
pub use self::commit::Commit;
use self::folder::Folder;
use self::merge::Merge;
pub use self::options::StoreOptions;
#[cfg(feature = "formats")]
pub(crate) use self::overlap::Overlap;
pub(crate) use self::records::Records;
pub(crate) use self::segment::Segment;
pub use self::snapshot::Snapshot;
use self::state::State;
use self::transaction::Transaction;
use crate::{Control, Error, Result};

/// A collection of graphs on disk. Clones share it, and may be used from any thread.
///
/// Any number of threads and processes may read while one writes. Nothing runs in the background.
///
/// ```
/// use edgematch::{Graph, SchemaOptions, Store};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("shapes.em");
/// let mut dot = Graph::new("dot");
/// dot.add_vertex([("x", 1.5)]);
///
/// let store = Store::create(&path, SchemaOptions::default())?;
/// let mut batch = store.write()?;
/// batch.add(&dot)?;
/// batch.commit()?;
///
/// assert_eq!(Store::open(&path)?.snapshot()?.get("dot")?, Some(dot));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Store {
    shared: Arc<Shared>,
}

/// What the clones of a store, its snapshots and its batches share.
struct Shared {
    /// The newest commit seen. The lock is held only to read or swap the pointer.
    state: Mutex<Arc<State>>,
    folder: Folder,
    options: StoreOptions,
    /// Whether a store that another process makes first is an error.
    must_be_new: bool,
    turn: lock::Turn,
    /// Set while a transaction of ours holds the lock, when `state` is known to be the newest commit.
    writing: AtomicBool,
    /// Set once the disk has failed in a way that leaves its contents unknown.
    poisoned: AtomicBool,
    /// Removes a temporary store's folder. It comes last, so that the files are unmapped by then.
    temporary: Option<tempfile::TempDir>,
}

impl Shared {
    /// The newest commit, whichever process made it.
    fn newest(&self) -> Result<Arc<State>> {
        let writing = self.writing.load(Ordering::Acquire);
        let known = self.state.lock().clone();
        if writing || self.temporary.is_some() {
            return Ok(known);
        }
        let newer = if known.exists() { known.refresh(&self.folder, &self.options) } else { self.rival(&known) };
        let mut slot = self.state.lock();
        if self.writing.load(Ordering::Acquire) || !known.exists() && slot.exists() {
            // What was read may be a commit of our own, half made.
            return Ok(slot.clone());
        }
        let Some(newer) = newer?.map(Arc::new) else { return Ok(known) };
        if Arc::ptr_eq(&slot, &known) {
            *slot = newer.clone();
        }
        Ok(newer)
    }

    /// The store, if someone else has made it where `planned` was to be.
    fn rival(&self, planned: &State) -> Result<Option<State>> {
        let path = || self.folder.path.clone();
        match State::load(&self.folder, &self.options, None) {
            Err(Error::NoStore { .. }) => Ok(None),
            Err(error) => Err(error),
            Ok(_) if self.must_be_new => Err(Error::StoreExists { path: path() }),
            Ok(state) if planned.model.options.agrees_with(&state.model.options, state.model.schema()) => {
                Ok(Some(state))
            }
            Ok(_) => Err(Error::OptionsDiffer { path: path() }),
        }
    }
}

impl Store {
    /// The ways to open or make a store, and their settings.
    pub fn options() -> StoreOptions {
        StoreOptions::default()
    }

    /// Opens a store. It may be in a read-only folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::options().open(path)
    }

    /// Makes an empty store in a new or empty folder. `schema` is a fixed schema, or the choices for fitting one.
    pub fn create(path: impl AsRef<Path>, schema: impl Into<SchemaOptions>) -> Result<Self> {
        Self::options().create(path, schema)
    }

    /// See [`StoreOptions::open_or_create`].
    pub fn open_or_create(path: impl AsRef<Path>, schema: impl Into<SchemaOptions>) -> Result<Self> {
        Self::options().open_or_create(path, schema)
    }

    /// See [`StoreOptions::temporary`].
    pub fn temporary(schema: impl Into<SchemaOptions>) -> Result<Self> {
        Self::options().temporary(schema)
    }

    /// The store's folder.
    pub fn path(&self) -> &Path {
        &self.shared.folder.path
    }

    /// The store as of its last commit, by any process. This never waits for a writer.
    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot { state: self.shared.newest()?, shared: self.shared.clone() })
    }

    /// Starts a batch of changes. It waits for another writer, up to the lock timeout.
    pub fn write(&self) -> Result<Batch> {
        self.write_with(&Control::new())
    }

    /// Starts a batch whose waiting, adding and committing are under `control`.
    pub fn write_with(&self, control: &Control) -> Result<Batch> {
        Ok(Batch::new(Transaction::begin(&self.shared, control)?))
    }

    /// Merges the store into as few segments as it can have, and frees the space of deleted graphs.
    pub fn compact(&self, control: &Control) -> Result<()> {
        let transaction = Transaction::begin(&self.shared, control)?;
        let next = State::clone(&transaction.base);
        transaction.checkpoint(next, Merge::All)
    }

    /// Fits the schema to the graphs that the store holds now, and builds every index anew.
    ///
    /// The choices in `schema` override earlier ones, and the others stay. Distances may change.
    pub fn refit(&self, schema: impl Into<SchemaOptions>, control: &Control) -> Result<Commit> {
        commit::refit(Transaction::begin(&self.shared, control)?, &schema.into())
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("path", &self.path()).finish_non_exhaustive()
    }
}
