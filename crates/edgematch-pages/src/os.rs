use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use bytes::Bytes;
use memmap2::Mmap;

use crate::{Disk, DiskFile, DiskLock, Mapping};

/// The operating system's files.
#[derive(Clone, Copy, Debug, Default)]
pub struct OsDisk {
    skip_syncs: bool,
}

impl OsDisk {
    /// The real disk.
    pub fn new() -> Self {
        Self::default()
    }

    /// The real disk without its syncs, for files that need not survive a power loss.
    pub fn unsynced() -> Self {
        Self { skip_syncs: true }
    }

    fn wrap(&self, file: File) -> Box<dyn DiskFile> {
        Box::new(OsFile { file, skip_syncs: self.skip_syncs })
    }
}

impl Disk for OsDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn DiskFile>> {
        let file = match File::create_new(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                fs::remove_file(path)?;
                File::create_new(path)
            }
            other => other,
        };
        Ok(self.wrap(file?))
    }

    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn DiskFile>> {
        Ok(self.wrap(File::options().read(true).write(writable).open(path)?))
    }

    #[allow(unsafe_code, reason = "no safe call maps a file")]
    fn map(&self, path: &Path) -> io::Result<Mapping> {
        let file = File::open(path)?;
        // SAFETY: only finished files are mapped. They are never written or truncated again, since `create` unlinks
        // an old file of the same name. That other programs leave them alone is a stated assumption of the format.
        unsafe { Mmap::map(&file) }.map(|map| Mapping(Bytes::from_owner(map)))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        if self.skip_syncs {
            return Ok(());
        }
        let mut options = File::options();
        options.read(true);
        #[cfg(windows)]
        {
            // Windows opens a folder only with this flag, and flushes only a handle that may write.
            const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
            std::os::windows::fs::OpenOptionsExt::custom_flags(&mut options, FILE_FLAG_BACKUP_SEMANTICS).write(true);
        }
        options.open(if path.as_os_str().is_empty() { Path::new(".") } else { path })?.sync_all()
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<DiskLock>> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Ok(()) if is_unlinked(&file)? => Ok(None),
            Ok(()) => Ok(Some(Box::new(Locked(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// Closing the file would not free the lock while a process that the host has forked holds a copy of it.
struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        // If this fails, closing is all that is left to try.
        let _ = self.0.unlock();
    }
}

/// A holder may remove its lock file between our opening and locking it. A lock on that file excludes nobody.
#[cfg(unix)]
fn is_unlinked(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0)
}

#[cfg(not(unix))]
fn is_unlinked(_: &File) -> io::Result<bool> {
    Ok(false)
}

struct OsFile {
    file: File,
    skip_syncs: bool,
}

impl DiskFile for OsFile {
    #[cfg(unix)]
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, bytes, offset)
    }

    #[cfg(unix)]
    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(&self.file, bytes, offset)
    }

    #[cfg(not(unix))]
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        io::Seek::seek(&mut self.file, io::SeekFrom::Start(offset))?;
        io::Read::read_exact(&mut self.file, bytes)
    }

    #[cfg(not(unix))]
    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        io::Seek::seek(&mut self.file, io::SeekFrom::Start(offset))?;
        io::Write::write_all(&mut self.file, bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        if self.skip_syncs { Ok(()) } else { self.file.sync_data() }
    }
}
