//! One writer at a time, among threads and among processes.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use edgematch_pages::{DiskLock, IoContext};
use parking_lot::{Condvar, Mutex};

use super::Shared;
use super::folder::LOCK;
use crate::{Control, Error, Result};

/// How often a waiting writer looks at the lock file and at its control.
const POLL: Duration = Duration::from_millis(2);

/// The threads of one handle queue here, so that they need not poll the lock file.
#[derive(Default)]
pub(super) struct Turn {
    taken: Mutex<bool>,
    freed: Condvar,
}

/// The right to write.
pub(super) struct WriteLock {
    pub shared: Arc<Shared>,
    file: Option<DiskLock>,
    made_folder: bool,
}

impl WriteLock {
    /// Waits for the lock. If the store is only planned, this makes its folder.
    pub fn acquire(shared: &Arc<Shared>, control: &Control) -> Result<Self> {
        let (folder, timeout, start) = (&shared.folder, shared.options.lock_timeout, Instant::now());
        let may_wait = || {
            if start.elapsed() >= timeout {
                return Err(Error::Busy { path: folder.path.clone(), waited: timeout });
            }
            control.check()
        };
        let mut taken = shared.turn.taken.lock();
        while *taken {
            may_wait()?;
            shared.turn.freed.wait_for(&mut taken, POLL);
        }
        *taken = true;
        drop(taken);

        let mut lock = Self { shared: shared.clone(), file: None, made_folder: false };
        let (planned, path) = (!shared.state.lock().exists(), folder.path.join(LOCK));
        loop {
            if planned {
                match folder.disk.create_folder(&folder.path) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    other => lock.made_folder = other.during("make the folder", &folder.path).map(|()| true)?,
                }
            }
            lock.file = match folder.disk.try_lock(&path) {
                // A rival's failed first load has just taken the folder away.
                Err(error) if planned && error.kind() == ErrorKind::NotFound => None,
                other => other.during("lock the store for writing", &path)?,
            };
            if lock.file.is_some() {
                return Ok(lock);
            }
            may_wait()?;
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        let Shared { folder, state, writing, turn, .. } = &*self.shared;
        writing.store(false, Ordering::Release);
        if !state.lock().exists() {
            if self.file.is_some() && folder.disk.list(&folder.path).is_ok_and(|names| names == [LOCK]) {
                let _ = folder.disk.remove(&folder.path.join(LOCK));
            }
            self.file = None;
            if self.made_folder {
                // This fails, as it should, if the folder holds anything.
                let _ = folder.disk.remove_folder(&folder.path);
            }
        }
        self.file = None;
        *turn.taken.lock() = false;
        turn.freed.notify_one();
    }
}
