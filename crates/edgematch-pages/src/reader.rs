use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, pod_read_unaligned};

use crate::layout::{ALIGNMENT, BLOCK, Entry, Footer, Header, MAGIC, checksum_of};
use crate::{Disk, Error, ErrorKind, FORMAT_VERSION, IoContext, Mapping, Result};

struct File {
    path: PathBuf,
    bytes: Mapping,
    /// Where the block checksums start.
    body: usize,
    /// A bit for each block. It guards only bytes that never change, so relaxed order is enough.
    verified: Box<[AtomicU64]>,
}

impl File {
    fn verify_block(&self, block: usize) -> Result<(), String> {
        let (start, end) = (block * BLOCK, self.body.min((block + 1) * BLOCK));
        if crc32fast::hash(&self.bytes[start..end]).to_le_bytes() != self.bytes[self.body + 4 * block..][..4] {
            return Err(format!("bytes {start} to {end} fail their checksum"));
        }
        self.verified[block / 64].fetch_or(1 << (block % 64), Ordering::Relaxed);
        Ok(())
    }

    /// Whether these blocks are all verified. It may say no, wrongly, if their bits are not in one word.
    #[inline(always)]
    fn is_verified(&self, blocks: Range<usize>) -> bool {
        let bits = self.verified[blocks.start / 64].load(Ordering::Relaxed) >> (blocks.start % 64);
        bits.trailing_ones() as usize >= blocks.len()
    }
}

/// The blocks that hold these bytes of a file.
#[inline]
fn blocks(bytes: &Range<usize>) -> Range<usize> {
    bytes.start / BLOCK..bytes.end.div_ceil(BLOCK)
}

/// A finished file. Clones share its mapping.
#[derive(Clone)]
pub struct Reader {
    file: Arc<File>,
    sections: Arc<[Section]>,
}

impl Reader {
    /// Maps a file and reads its directory.
    pub fn open(disk: &Arc<dyn Disk>, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(disk.map(path).during("open", path)?, path)
    }

    /// Whether a file's first section starts with these bytes. It takes one small read, and checks nothing else.
    pub fn starts_with(disk: &Arc<dyn Disk>, path: &Path, expected: &[u8]) -> bool {
        let mut found = vec![0; expected.len()];
        disk.open(path, false).and_then(|mut file| file.read_at(ALIGNMENT, &mut found)).is_ok() && found == expected
    }

    pub(crate) fn new(bytes: Mapping, path: &Path) -> Result<Self> {
        let footer = frame(&bytes, path)?;
        let directory = footer.directory as usize..footer.body as usize;
        let verified = (0..=directory.end / BLOCK / 64).map(|_| AtomicU64::new(0)).collect();
        let file = Arc::new(File { path: path.to_owned(), bytes, body: directory.end, verified });
        blocks(&directory).try_for_each(|block| file.verify_block(block)).map_err(|why| Error::damaged(path, why))?;
        let sections = sections(&file, directory, footer.sections as usize);
        Ok(Self { sections: sections.ok_or_else(|| Error::damaged(path, "its directory is malformed"))?, file })
    }

    /// The section of this name. Its absence is damage.
    pub fn section(&self, name: &str) -> Result<Section> {
        let section = self.sections.iter().find(|section| &*section.name == name);
        section.cloned().ok_or_else(|| Error::damaged(self.path(), format!("it has no section `{name}`")))
    }

    /// Whether there is a section of this name.
    pub fn has(&self, name: &str) -> bool {
        self.sections.iter().any(|section| &*section.name == name)
    }

    /// Checks every byte of the file, also those that were checked before.
    pub fn verify(&self) -> Result<()> {
        frame(&self.file.bytes, self.path())?;
        let mut blocks = blocks(&(0..self.file.body));
        blocks.try_for_each(|block| self.file.verify_block(block)).map_err(|why| Error::damaged(self.path(), why))
    }

    /// Where the file was opened.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The file's length in bytes.
    pub fn size(&self) -> u64 {
        self.file.bytes.len() as u64
    }

    /// Checks the file and writes a synced copy of it, which works even if its name has since been removed.
    pub fn copy_to(&self, disk: &Arc<dyn Disk>, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.verify()?;
        let mut copy = disk.create(path).during("create", path)?;
        copy.write_at(0, &self.file.bytes).during("write", path)?;
        copy.sync().during("sync", path)
    }
}

/// Checks the header, the footer and the length.
fn frame(bytes: &[u8], path: &Path) -> Result<Footer> {
    if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        return Err(Error::new(path, ErrorKind::Foreign));
    }
    if bytes.len() < size_of::<Header>() + size_of::<Footer>() {
        return Err(Error::damaged(path, "it is cut short"));
    }
    let header: Header = pod_read_unaligned(&bytes[..size_of::<Header>()]);
    if header.checksum != checksum_of(&header) {
        return Err(Error::damaged(path, "its header fails its checksum"));
    }
    if header.version > FORMAT_VERSION {
        return Err(Error::new(path, ErrorKind::Newer { found: header.version, supported: FORMAT_VERSION }));
    }
    let end = bytes.len() - size_of::<Footer>();
    let footer: Footer = pod_read_unaligned(&bytes[end..]);
    let expected = footer.body.checked_add(4 * footer.body.div_ceil(BLOCK as u64));
    if footer.checksum != checksum_of(&footer) || expected != Some(end as u64) || footer.directory > footer.body {
        return Err(Error::damaged(path, "it is cut short, or its end has changed"));
    }
    Ok(footer)
}

fn sections(file: &Arc<File>, directory: Range<usize>, count: usize) -> Option<Arc<[Section]>> {
    let limit = directory.start as u64;
    let (entries, mut names) = file.bytes[directory].split_at_checked(count.checked_mul(size_of::<Entry>())?)?;
    let section = |entry: Entry| {
        let name = str::from_utf8(names.split_off(..usize::try_from(entry.name_len).ok()?)?).ok()?.into();
        let fits = entry.start.checked_add(entry.len)? <= limit && entry.start.is_multiple_of(ALIGNMENT);
        fits.then(|| Section { file: file.clone(), start: entry.start as usize, len: entry.len as usize, name })
    };
    entries.chunks_exact(size_of::<Entry>()).map(pod_read_unaligned).map(section).collect()
}

/// An array in a file. It keeps the file's mapping alive.
#[derive(Clone)]
pub struct Section {
    file: Arc<File>,
    start: usize,
    len: usize,
    name: Arc<str>,
}

impl Section {
    /// How many whole elements of type `T` there are.
    #[inline]
    pub fn len<T>(&self) -> usize {
        self.len / size_of::<T>()
    }

    /// Whether the section has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// These elements, checked on first use. Ranges come from files too, so one outside the section is damage.
    #[inline(always)]
    pub fn get<T: Pod>(&self, range: Range<usize>) -> Result<&[T]> {
        const { assert!(align_of::<T>() <= ALIGNMENT as usize) };
        if range.start > range.end || range.end > self.len::<T>() {
            return Err(self.out_of_range(range, self.len::<T>()));
        }
        let bytes = self.start + range.start * size_of::<T>()..self.start + range.end * size_of::<T>();
        if !self.file.is_verified(blocks(&bytes)) {
            self.verify(blocks(&bytes))?;
        }
        Ok(bytemuck::cast_slice(&self.file.bytes[bytes]))
    }

    /// Starts fetching these elements into the cache. It checks nothing, and ignores a range outside the section.
    #[inline]
    pub fn expect<T>(&self, range: Range<usize>) {
        let bytes = range.start.wrapping_mul(size_of::<T>())..range.end.wrapping_mul(size_of::<T>());
        crate::prefetch(self.file.bytes[self.start..][..self.len].get(bytes).unwrap_or_default());
    }

    /// One element.
    #[inline]
    pub fn at<T: Pod>(&self, index: usize) -> Result<T> {
        Ok(self.get(index..index.wrapping_add(1))?[0])
    }

    /// Every element.
    #[inline]
    pub fn all<T: Pod>(&self) -> Result<&[T]> {
        self.get(0..self.len::<T>())
    }

    /// An error that names the file and this section.
    #[cold]
    pub fn damaged(&self, cause: &str) -> Error {
        Error::new(&self.file.path, ErrorKind::Damaged { section: Some(self.name.to_string()), cause: cause.into() })
    }

    #[inline(never)]
    fn verify(&self, blocks: Range<usize>) -> Result<()> {
        // The blocks' lines are then fetched side by side, and not one by one as the checksum reaches them.
        let first = blocks.start * BLOCK;
        crate::prefetch(&self.file.bytes[first..self.file.body.min(blocks.end * BLOCK).min(first + 4 * BLOCK)]);
        let mut unverified = blocks.filter(|&block| !self.file.is_verified(block..block + 1));
        unverified.try_for_each(|block| self.file.verify_block(block)).map_err(|cause| self.damaged(&cause))
    }

    #[cold]
    #[inline(never)]
    fn out_of_range(&self, range: Range<usize>, len: usize) -> Error {
        self.damaged(&format!("elements {} to {} are wanted, but it has {len}", range.start, range.end))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("path", &self.file.path).field("sections", &self.sections).finish()
    }
}

impl fmt::Debug for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.name, self.len)
    }
}
