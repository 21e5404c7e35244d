//! The two ways to commit: an entry in the log, or new files and a new manifest.

use std::cmp::Reverse;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use edgematch_pages::{IoContext, Writer, publish};

use super::folder::{CREATING, Folder, INDEX, LOG, MANIFEST, RECORDS};
use super::lock::WriteLock;
use super::log::Log;
use super::merge::{self, Merge};
use super::segment::{self, LazyIndex};
use super::spool::Spool;
use super::state::State;
use super::{Shared, StoreOptions, manifest};
use crate::index::Index;
use crate::{Control, Error, Result};

/// Names the files that a transaction makes, so that they can be removed if it fails.
pub(super) struct NewFiles {
    pub folder: Folder,
    next: u64,
    paths: Vec<PathBuf>,
}

impl NewFiles {
    pub fn name(&mut self, extension: &str) -> (u64, PathBuf) {
        let (number, path) = (self.next, self.folder.file(self.next, extension));
        self.next += 1;
        self.paths.push(path.clone());
        (number, path)
    }
}

/// Holds the lock until it commits or is dropped. A dropped one leaves the folder as it was.
pub(super) struct Transaction {
    /// The commit that this one follows.
    pub base: Arc<State>,
    pub files: NewFiles,
    pub control: Control,
    lock: WriteLock,
}

impl Transaction {
    pub fn begin(shared: &Arc<Shared>, control: &Control) -> Result<Self> {
        control.check()?;
        let (lock, folder) = (WriteLock::acquire(shared, control)?, &shared.folder);
        if shared.poisoned.load(Ordering::Relaxed) {
            return Err(Error::MustReopen { path: folder.path.clone() });
        }
        let base = shared.newest()?;
        *shared.state.lock() = base.clone();
        shared.writing.store(true, Ordering::Release);
        let files = NewFiles { folder: folder.clone(), next: base.next_file, paths: Vec::new() };
        let transaction = Self { base, files, control: control.clone(), lock };
        if !transaction.base.exists() {
            let mark = folder.path.join(CREATING);
            if folder.disk.open(&mark, false).is_err() {
                folder.disk.create(&mark).during("create", &mark)?;
            }
            folder.sync()?;
        }
        Ok(transaction)
    }

    pub fn options(&self) -> &StoreOptions {
        &self.lock.shared.options
    }

    /// A spool for records under the present schema.
    pub fn spool(&self) -> Spool {
        Spool::new(&self.base.model.space, self.options())
    }

    /// Commits an entry that the log [takes](Log::takes).
    pub fn append(self, entry: Vec<u8>) -> Result<()> {
        let (folder, entries) = (&self.files.folder, [entry]);
        let mut next = self.base.replay(&entries, folder, self.options())?;
        let path = next.log.path(folder);
        let mut file = folder.disk.open(&path, true).during("open", &path)?;
        self.control.check()?;
        next.log.append(&mut *file, folder, &entries[0]).inspect_err(|_| self.poison())?;
        *self.lock.shared.state.lock() = Arc::new(next);
        Ok(())
    }

    /// Commits `next` with a new manifest and an empty log, after writing the files that its segments lack.
    pub fn checkpoint(mut self, mut next: State, merge: Merge) -> Result<()> {
        self.write_segments(&mut next, merge)?;
        let folder = self.files.folder.clone();
        let bytes = next.segments.iter().map(|segment| segment.records.size()).fold(0, usize::saturating_add);
        next.log = Log::new(self.files.name(LOG).0, segment::live(&next.segments), bytes);
        next.next_file = self.files.next;
        let mut log = next.log.create(&folder)?;
        self.control.check()?;
        if let Some(parent) = folder.path.parent().filter(|_| !self.base.exists()) {
            match folder.disk.sync_folder(parent) {
                // One may be allowed to pass through a folder, yet not to open it.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {}
                other => other.during("sync", parent)?,
            }
        }
        folder.sync().inspect_err(|_| self.poison())?;

        let path = folder.path.join(MANIFEST);
        match publish(&folder.disk, &path, |out| manifest::write(&next, &folder, out)) {
            Ok(file) => next.manifest_size = file.size(),
            Err(error) => {
                // Past the temporary file, either manifest may be the one that lasts, so the files of both must stay.
                if matches!(&error, Error::File(error) if error.path() == path || error.path() == folder.path) {
                    self.files.paths.clear();
                    self.poison();
                }
                return Err(error);
            }
        }
        self.files.paths.clear();
        next.log.seal(&mut *log);

        let mut keep = vec![next.log.path(&folder)];
        for segment in &next.segments {
            keep.extend(segment.number.map(|number| folder.file(number, RECORDS)));
            keep.extend(segment.index.number().map(|number| folder.file(number, INDEX)));
        }
        // Letting go of the old state unmaps its files, unless a snapshot has them.
        self.base = Arc::new(next);
        *self.lock.shared.state.lock() = self.base.clone();
        folder.sweep(&keep);
        Ok(())
    }

    fn write_segments(&mut self, next: &mut State, merge: Merge) -> Result<()> {
        let (options, space, control) = (&self.lock.shared.options, &next.model.space, &self.control);
        let (mut segments, chosen) = merge::choose(std::mem::take(&mut next.segments), merge, options.segment_limit);
        let spool = Spool::new(space, options).always_to_disk();
        segments.extend(merge::merge(&chosen, spool, Some(&mut self.files), control)?);
        segments.sort_by_key(|segment| segment.number);
        let mut unindexed = Vec::from_iter((0..segments.len()).filter(|&at| segments[at].index.number().is_none()));
        // The largest first, as it may lend its filters to the others.
        unindexed.sort_by_key(|&at| Reverse(segments[at].records.len()));
        for at in unindexed {
            let (number, path) = self.files.name(INDEX);
            let mut out = Writer::create(&self.files.folder.disk, path)?;
            let (records, lender) = (&segments[at].records, segments[at].lender(&segments, options));
            options.install(|| Index::write(space, records, lender, options.trees, &mut out, control))?;
            segments[at].index = LazyIndex::in_file(space, &self.files.folder, number, Some(out.finish()?));
        }
        next.segments = segments;
        Ok(())
    }

    fn poison(&self) {
        self.lock.shared.poisoned.store(true, Ordering::Relaxed);
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        let NewFiles { folder, paths, .. } = &self.files;
        if self.base.exists() {
            for path in paths {
                // What stays is swept by the next checkpoint.
                let _ = folder.disk.remove(path);
            }
            return;
        }
        // A first commit that failed in its last step is taken back, durably, before the files that it names go.
        // One that is gone already may have been removed by a writer whose sync then failed.
        let no_manifest = match folder.disk.remove(&folder.path.join(MANIFEST)) {
            Ok(()) => true,
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        if no_manifest && folder.sync().is_ok() {
            folder.sweep(&[]);
        }
    }
}
