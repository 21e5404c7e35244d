use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use edgematch::{Control, Disk, DiskFile, DiskLock, Error, Mapping, OsDisk, Result, SchemaOptions, Store};

use crate::{add, contents, files, graphs, loaded, options, place, reopened};

/// Counts the calls that change the disk, and fails one of them.
#[derive(Default)]
struct Faults {
    calls: AtomicUsize,
    syncs: AtomicUsize,
    /// Counted from 1.
    failing: usize,
}

impl Faults {
    fn call(&self) -> io::Result<OsDisk> {
        let fails = self.calls.fetch_add(1, Relaxed) + 1 == self.failing;
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(OsDisk::unsynced()) }
    }

    fn sync(&self) -> io::Result<()> {
        self.syncs.fetch_add(1, Relaxed);
        self.call().map(drop)
    }
}

struct Faulty<T>(Arc<Faults>, T);

impl Disk for Faulty<OsDisk> {
    fn create(&self, path: &Path) -> io::Result<Box<dyn DiskFile>> {
        Ok(Box::new(Faulty(self.0.clone(), self.0.call()?.create(path)?)))
    }
    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn DiskFile>> {
        let disk = if writable { self.0.call()? } else { self.1 };
        Ok(Box::new(Faulty(self.0.clone(), disk.open(path, writable)?)))
    }
    fn map(&self, path: &Path) -> io::Result<Mapping> {
        self.1.map(path)
    }
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.0.call()?.rename(from, to)
    }
    fn remove(&self, path: &Path) -> io::Result<()> {
        self.0.call()?.remove(path)
    }
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.0.call()?.create_folder(path)
    }
    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.0.call()?.remove_folder(path)
    }
    fn sync_folder(&self, _: &Path) -> io::Result<()> {
        self.0.sync()
    }
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        self.1.list(path)
    }
    fn try_lock(&self, path: &Path) -> io::Result<Option<DiskLock>> {
        self.0.call()?.try_lock(path)
    }
}

impl DiskFile for Faulty<Box<dyn DiskFile>> {
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.1.read_at(offset, bytes)
    }
    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.call().and_then(|_| self.1.write_at(offset, bytes))
    }
    fn sync(&mut self) -> io::Result<()> {
        self.0.sync()
    }
}

fn faulty(path: &Path, failing: usize) -> (Arc<Faults>, Store) {
    let faults = Arc::new(Faults { failing, ..Faults::default() });
    let options = options().segment_limit(10).disk(Arc::new(Faulty(faults.clone(), OsDisk::unsynced())));
    (faults, options.open_or_create(path, SchemaOptions::default()).unwrap())
}

fn try_add(store: &Store, seeds: std::ops::Range<usize>) -> Result<()> {
    let mut batch = store.write()?;
    batch.extend(graphs(seeds))?;
    batch.commit().map(drop)
}

#[test]
fn reading_changes_nothing_and_an_insert_syncs_once() {
    let (_parent, store) = loaded(20);
    let (faults, store) = faulty(store.path(), 0);
    store.snapshot().unwrap().check(&Control::new()).unwrap();
    assert_eq!(faults.calls.load(Relaxed), 0);
    add(&store, &graphs(20..21));
    assert_eq!(faults.syncs.load(Relaxed), 1);
}

#[test]
fn a_first_load_that_fails_at_any_step_leaves_nothing() {
    for failing in 1.. {
        let (parent, path) = place();
        let (faults, store) = faulty(&path, failing);
        match try_add(&store, 0..25) {
            Ok(()) => assert_eq!(contents(&reopened(&store)), graphs(0..25)),
            Err(error) => assert!(files(parent.path()).is_empty(), "step {failing}: {error}"),
        }
        if faults.calls.load(Relaxed) < failing {
            return assert!(failing > 20);
        }
    }
}

#[test]
fn a_commit_that_fails_at_any_step_is_whole_or_absent() {
    for end in [21, 45] {
        for failing in 1.. {
            let (_parent, store) = loaded(20);
            let (before, (faults, store)) = (files(store.path()), faulty(store.path(), failing));
            let result = try_add(&store, 20..end);
            if faults.calls.load(Relaxed) < failing {
                break;
            }
            let (uncertain, store) = (matches!(store.write(), Err(Error::MustReopen { .. })), reopened(&store));
            match result {
                Ok(()) => assert_eq!(contents(&store), graphs(0..end)),
                Err(_) if uncertain => assert!([graphs(0..20), graphs(0..end)].contains(&contents(&store))),
                Err(_) => assert_eq!((contents(&store), files(store.path())), (graphs(0..20), before)),
            }
            add(&store, &graphs(100..101));
            store.snapshot().unwrap().check(&Control::new()).unwrap();
        }
    }
}
