//! A disk in memory that fails on request, and keeps no more across a power loss than the format assumes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edgematch::{Disk, DiskFile, DiskLock, Mapping, Store, StoreOptions};
use fastrand::Rng;
use parking_lot::{Mutex, MutexGuard};

use crate::medium::Medium;

/// What goes wrong at a chosen step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// That one call fails, whatever it is.
    Once,
    /// From then on, nothing that needs room succeeds.
    Full,
    /// From then on, every sync fails.
    Syncs,
    /// From then on, nothing can be changed.
    ReadOnly,
    /// The process dies: no later call has any effect, but the system's cache lives on.
    Killed,
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Read,
    Grow,
    Sync,
    Change,
}

#[derive(Default)]
pub struct Machine {
    pub medium: Medium,
    /// The fault, and its step, counted from 1.
    pub fault: Option<(Fault, usize)>,
    pub steps: usize,
    pub syncs: usize,
    /// The sync, counted from 1, that succeeds without doing anything.
    pub omitted_sync: Option<usize>,
    /// Whether any call has been made to fail.
    pub struck: bool,
    /// If set, gathers the medium as it was before each call that changes it.
    pub history: Option<Vec<Medium>>,
    locks: BTreeSet<PathBuf>,
}

impl Machine {
    fn step(&mut self, call: Call) -> io::Result<()> {
        self.steps += 1;
        self.syncs += usize::from(call == Call::Sync);
        if let Some(history) = self.history.as_mut().filter(|_| call != Call::Read) {
            history.push(self.medium.clone());
        }
        let kind = match (self.fault.filter(|&(_, step)| step <= self.steps), call) {
            (Some((Fault::Once, step)), _) if step == self.steps => ErrorKind::Other,
            (Some((Fault::Full, _)), Call::Grow) => ErrorKind::StorageFull,
            (Some((Fault::ReadOnly, _)), Call::Grow | Call::Sync | Call::Change) => ErrorKind::ReadOnlyFilesystem,
            (Some((Fault::Syncs, _)), Call::Sync) | (Some((Fault::Killed, _)), _) => ErrorKind::Other,
            _ => return Ok(()),
        };
        self.struck = true;
        Err(kind.into())
    }

    /// Whether a call that has just failed got some way first.
    fn got_under_way(&self) -> bool {
        !matches!(self.fault, Some((Fault::Killed | Fault::ReadOnly, step)) if step < self.steps)
    }
}

#[derive(Clone, Default)]
pub struct Simulated(Arc<Mutex<Machine>>);

/// Where the store is. No real file is ever made there.
pub fn path() -> PathBuf {
    std::env::temp_dir().join("simulated")
}

impl Simulated {
    pub fn new(medium: Medium) -> Self {
        Self(Arc::new(Mutex::new(Machine { medium, ..Machine::default() })))
    }

    pub fn options(&self) -> StoreOptions {
        Store::options().disk(Arc::new(self.clone()))
    }

    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0.lock()
    }

    pub fn medium(&self) -> Medium {
        self.machine().medium.clone()
    }

    /// The disk after a power loss in which each unsynced change survives with this chance.
    pub fn after_power_loss(&self, chance: f64, rng: &mut Rng) -> Self {
        Self::new(self.machine().medium.after_power_loss(chance, rng))
    }

    /// The name and contents of each file of the store.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let read = |name: OsString| (name.to_str().unwrap().into(), self.map(&path().join(name)).unwrap().to_vec());
        self.list(&path()).unwrap_or_default().into_iter().map(read).collect()
    }

    fn step(&self, call: Call) -> io::Result<MutexGuard<'_, Machine>> {
        let mut machine = self.machine();
        machine.step(call).map(|()| machine)
    }
}

impl Disk for Simulated {
    fn create(&self, path: &Path) -> io::Result<Box<dyn DiskFile>> {
        Ok(Box::new(Open(self.clone(), self.step(Call::Grow)?.medium.create(path)?)))
    }
    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn DiskFile>> {
        let call = if writable { Call::Change } else { Call::Read };
        Ok(Box::new(Open(self.clone(), self.step(call)?.medium.find(path)?)))
    }
    fn map(&self, path: &Path) -> io::Result<Mapping> {
        let medium = &self.step(Call::Read)?.medium;
        Ok(Mapping::copy_of(medium.bytes(medium.find(path)?)))
    }
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(Call::Grow)?.medium.rename(from, to)
    }
    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step(Call::Change)?.medium.remove(path)
    }
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.step(Call::Grow)?.medium.create_folder(path)
    }
    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.remove(path)
    }
    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        let mut machine = self.step(Call::Sync)?;
        if machine.omitted_sync != Some(machine.syncs) {
            machine.medium.sync_folder(path);
        }
        Ok(())
    }
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        self.step(Call::Read)?.medium.list(path)
    }
    fn try_lock(&self, path: &Path) -> io::Result<Option<DiskLock>> {
        let mut machine = self.step(Call::Change)?;
        machine.medium.find(path).or_else(|_| machine.medium.create(path))?;
        Ok(machine.locks.insert(path.into()).then(|| Box::new(Lock(self.clone(), path.into())) as DiskLock))
    }
}

struct Lock(Simulated, PathBuf);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.machine().locks.remove(&self.1);
    }
}

struct Open(Simulated, usize);

impl DiskFile for Open {
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let machine = self.0.step(Call::Read)?;
        let found = machine.medium.bytes(self.1).get(offset as usize..offset as usize + bytes.len());
        bytes.copy_from_slice(found.ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    /// A write that fails has written half.
    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut machine = self.0.machine();
        let result = machine.step(Call::Grow);
        if result.is_ok() || machine.got_under_way() {
            machine.medium.write(self.1, offset as usize, &bytes[..bytes.len() / if result.is_ok() { 1 } else { 2 }]);
        }
        result
    }

    /// As on Linux, what a failed sync did not write can still be read, but no later sync writes it.
    fn sync(&mut self) -> io::Result<()> {
        let mut machine = self.0.machine();
        let (result, mut rng) = (machine.step(Call::Sync), Rng::with_seed(machine.steps as u64));
        if (result.is_ok() || machine.got_under_way()) && machine.omitted_sync != Some(machine.syncs) {
            machine.medium.sync(self.1, if result.is_ok() { 1.0 } else { 0.3 }, &mut rng);
        }
        result
    }
}
