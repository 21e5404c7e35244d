use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;

use crate::layout::{ALIGNMENT, BLOCK, Entry, Footer, Header, MAGIC, checksum_of};
use crate::{Disk, DiskFile, Error, FORMAT_VERSION, IoContext, Mapping, Reader, Result};

/// How much is gathered for one write to the disk.
const BUFFER: usize = 1024 * BLOCK;

/// Writes a file, one section after another. A file that is not finished is removed.
pub struct Writer {
    path: PathBuf,
    target: Option<(Arc<dyn Disk>, Box<dyn DiskFile>)>,
    /// How much is in the file: whole blocks, each with its entry in `checksums`. The rest is in `buffer`.
    flushed: u64,
    buffer: Vec<u8>,
    checksums: Vec<u32>,
    entries: Vec<Entry>,
    names: String,
}

impl Writer {
    /// Starts a file at `path`.
    pub fn create(disk: &Arc<dyn Disk>, path: impl AsRef<Path>) -> Result<Self> {
        let mut writer = Self::in_memory();
        writer.spill(disk, path)?;
        Ok(writer)
    }

    /// Starts a file that lives in memory only.
    pub fn in_memory() -> Self {
        let mut header = Header { magic: MAGIC, version: FORMAT_VERSION, checksum: 0 };
        header.checksum = checksum_of(&header);
        Self {
            path: "(memory)".into(),
            target: None,
            flushed: 0,
            buffer: bytemuck::bytes_of(&header).to_vec(),
            checksums: Vec::new(),
            entries: Vec::new(),
            names: String::new(),
        }
    }

    /// Carries on a file that began in memory at `path`. Does nothing to one that is on a disk already.
    pub fn spill(&mut self, disk: &Arc<dyn Disk>, path: impl AsRef<Path>) -> Result<()> {
        if self.target.is_none() {
            let path = path.as_ref();
            self.target = Some((disk.clone(), disk.create(path).during("create", path)?));
            self.path = path.to_owned();
        }
        Ok(())
    }

    /// Starts a section, ending the last.
    pub fn begin(&mut self, name: &str) -> Result<()> {
        let start = self.align()?;
        self.entries.push(Entry { start, len: 0, name_len: name.len() as u64 });
        self.names.push_str(name);
        Ok(())
    }

    /// Adds to the current section.
    pub fn write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let Some(entry) = self.entries.last_mut() else {
            return Err(Error::damaged(&self.path, "data was written before any section began"));
        };
        entry.len += size_of_val(values) as u64;
        self.append(bytemuck::cast_slice(values))
    }

    /// Starts a section and writes `values` to it.
    pub fn section<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.begin(name)?;
        self.write(values)
    }

    /// Reads `len` bytes at `offset` of the current section.
    pub fn read_back(&mut self, offset: u64, len: usize) -> Result<Vec<u8>> {
        let entry = self.entries.last().filter(|entry| offset.saturating_add(len as u64) <= entry.len);
        let start = offset + entry.ok_or_else(|| Error::damaged(&self.path, "a read past what was written"))?.start;
        let mut bytes = vec![0; len];
        let (old, new) = bytes.split_at_mut(self.flushed.saturating_sub(start).min(len as u64) as usize);
        if let Some((_, file)) = self.target.as_mut().filter(|_| !old.is_empty()) {
            file.read_at(start, old).during("read", &self.path)?;
        }
        new.copy_from_slice(&self.buffer[start.saturating_sub(self.flushed) as usize..][..new.len()]);
        Ok(bytes)
    }

    /// Ends the file, syncs it and opens it. Its name is durable only once its folder is synced.
    pub fn finish(mut self) -> Result<Reader> {
        self.seal()?;
        let reader = match &self.target {
            Some((disk, _)) => Reader::open(disk, &self.path)?,
            None => Reader::new(Mapping::copy_of(&self.buffer), &self.path)?,
        };
        self.target = None;
        Ok(reader)
    }

    fn seal(&mut self) -> Result<()> {
        let directory = self.align()?;
        self.buffer.extend_from_slice(bytemuck::cast_slice(&self.entries));
        self.buffer.extend_from_slice(self.names.as_bytes());
        let body = self.align()?;
        let mut footer = Footer { directory, body, sections: self.entries.len() as u32, checksum: 0 };
        footer.checksum = checksum_of(&footer);
        self.checksums.extend(self.buffer.chunks(BLOCK).map(crc32fast::hash));
        self.buffer.extend_from_slice(bytemuck::cast_slice(&self.checksums));
        self.buffer.extend_from_slice(bytemuck::bytes_of(&footer));
        if let Some((_, file)) = &mut self.target {
            file.write_at(self.flushed, &self.buffer).during("write", &self.path)?;
            file.sync().during("sync", &self.path)?;
        }
        Ok(())
    }

    /// Pads the file to the alignment of a section, and returns its length.
    fn align(&mut self) -> Result<u64> {
        let len = self.flushed + self.buffer.len() as u64;
        let aligned = len.next_multiple_of(ALIGNMENT);
        self.append(&[0; ALIGNMENT as usize][..(aligned - len) as usize])?;
        Ok(aligned)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        for piece in bytes.chunks(BUFFER) {
            self.buffer.extend_from_slice(piece);
            if let Some((_, file)) = self.target.as_mut().filter(|_| self.buffer.len() >= BUFFER) {
                let whole = self.buffer.len() / BLOCK * BLOCK;
                file.write_at(self.flushed, &self.buffer[..whole]).during("write", &self.path)?;
                self.checksums.extend(self.buffer[..whole].chunks(BLOCK).map(crc32fast::hash));
                self.buffer.drain(..whole);
                self.flushed += whole as u64;
            }
        }
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((disk, file)) = self.target.take() {
            drop(file);
            // Nothing refers to an unfinished file, so one that stays is only waste.
            let _ = disk.remove(&self.path);
        }
    }
}

/// Writes a file so that `path` holds its old contents or all of the new ones, whenever the power fails.
///
/// The file is written beside `path`, under that name with a unique suffix that ends in `.tmp`.
pub fn publish<E: From<Error>>(
    disk: &Arc<dyn Disk>,
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut Writer) -> Result<(), E>,
) -> Result<Reader, E> {
    static PUBLISHED: AtomicU64 = AtomicU64::new(0);
    let path = path.as_ref();
    let mut temporary = path.as_os_str().to_owned();
    temporary.push(format!(".{}-{}.tmp", std::process::id(), PUBLISHED.fetch_add(1, Ordering::Relaxed)));
    let mut writer = Writer::create(disk, &temporary)?;
    fill(&mut writer)?;
    writer.seal()?;
    let reader = Reader::new(disk.map(&writer.path).during("map", &writer.path)?, path)?;
    disk.rename(&writer.path, path).during("replace", path)?;
    writer.target = None;
    let folder = path.parent().unwrap_or(path);
    disk.sync_folder(folder).during("sync", folder)?;
    Ok(reader)
}
