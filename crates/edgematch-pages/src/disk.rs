use std::ffi::OsString;
use std::io;
use std::ops::Deref;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;

use crate::layout::ALIGNMENT;

/// All the I/O that a store does. [`OsDisk`](crate::OsDisk) is the real one.
///
/// A write is durable only after [`DiskFile::sync`], and a change to a folder's names only after
/// [`sync_folder`](Self::sync_folder). Until then a power loss may drop, tear or reorder them.
pub trait Disk: Send + Sync {
    /// Makes an empty file. A file of that name is unlinked, not truncated: its mappings stay valid.
    fn create(&self, path: &Path) -> io::Result<Box<dyn DiskFile>>;

    /// Opens a file that exists.
    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn DiskFile>>;

    /// Maps a whole file, which nobody will write again.
    fn map(&self, path: &Path) -> io::Result<Mapping>;

    /// Renames a file in one step, replacing any file at `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Makes a folder, whose parent exists. Fails with `AlreadyExists` if the name is taken.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Removes a folder, if it is empty.
    fn remove_folder(&self, path: &Path) -> io::Result<()>;

    /// Makes the names in a folder durable.
    fn sync_folder(&self, path: &Path) -> io::Result<()>;

    /// The names in a folder, in any order.
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>>;

    /// Takes the exclusive lock on a file, made if missing. `None` if any thread or process holds it.
    fn try_lock(&self, path: &Path) -> io::Result<Option<DiskLock>>;
}

/// An open file of a [`Disk`].
pub trait DiskFile: Send + Sync {
    /// Fills `bytes` from `offset`. Fails with `UnexpectedEof` if the file ends first.
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()>;

    /// Writes all of `bytes` at `offset`, growing the file if need be.
    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Makes the file's contents and length durable.
    fn sync(&mut self) -> io::Result<()>;
}

/// A lock, held until this is dropped.
pub type DiskLock = Box<dyn Send + Sync>;

/// The read-only bytes of a whole file, aligned as its sections are.
#[derive(Debug)]
pub struct Mapping(pub(crate) Bytes);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; ALIGNMENT as usize]);

/// Aligned bytes on the heap, which cost no system call.
struct Lines(Vec<Line>);

impl AsRef<[u8]> for Lines {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Mapping {
    /// A copy of `bytes` that no file backs.
    pub fn copy_of(bytes: &[u8]) -> Self {
        Self(Bytes::from_owner(Lines(bytemuck::pod_collect_to_vec(bytes))).slice(..bytes.len()))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}
