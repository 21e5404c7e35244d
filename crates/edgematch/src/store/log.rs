//! The log: small commits since the manifest, at the cost of one sync each.
//!
//! The file is written in full when it is made, so that an append changes no metadata. Each entry is written twice,
//! at the same offset of both halves: damage to one copy cannot pass for a torn write. After its sync comes a *seal*,
//! an empty entry that the next overwrites. It says that all before it, the manifest included, is durable.
//!
//! The halves take turns in the file, a block at a time. The copies thus share no block, yet reach the disk together.

use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use edgematch_graph::Text;
use edgematch_pages::{DiskFile, IoContext};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::folder::{Folder, LOG};
use super::ids;
use crate::{Error, Result};

/// The sizes that a half may have.
pub(super) const HALVES: RangeInclusive<usize> = 8 << 10..=256 << 10;
/// Entries start at multiples of this, so that a torn one shares no sector with another.
const SECTOR: usize = 512;
/// The largest sector of any common disk.
const BLOCK: usize = 4096;
/// A checksum of 8 bytes, and a length of 4.
const HEADER: usize = 12;

/// The largest commit that the log takes.
pub(super) const MAX_ENTRY: usize = *HALVES.end() / 4;

/// A log, and how much of it has been read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Log {
    pub number: u64,
    /// Seeds the checksums, so that neither another log's bytes nor a graph's can pass for an entry.
    pub salt: u64,
    /// Half of the file's size.
    pub half: usize,
    pub end: usize,
    /// Whether a seal is at `end`. Only then may the log be appended to.
    pub sealed: bool,
    /// The offset of an entry that is known to have been synced, yet has only one good copy.
    pub flaw: Option<usize>,
}

/// What one reading of a log found.
#[derive(Default)]
pub(super) struct Tail {
    pub entries: Vec<Vec<u8>>,
    pub log: Log,
    /// Whether anything valid lies past the end, which then is no torn write.
    gap: bool,
}

impl Log {
    /// An empty log for a store of this many graphs and bytes of records. A small store gets room to double.
    pub fn new(number: u64, graphs: usize, bytes: usize) -> Self {
        let half = graphs
            .saturating_mul(SECTOR)
            .saturating_add(bytes)
            .clamp(*HALVES.start(), *HALVES.end())
            .next_power_of_two();
        Self { number, salt: ids::random_seed(), half, ..Self::default() }
    }

    pub fn path(&self, folder: &Folder) -> PathBuf {
        folder.file(self.number, LOG)
    }

    /// Writes the empty file.
    pub fn create(&self, folder: &Folder) -> Result<Box<dyn DiskFile>> {
        let path = self.path(folder);
        let mut file = folder.disk.create(&path).during("create", &path)?;
        // In pieces, as a page cache that holds the file in one would go through all of it at each append.
        let zeros = vec![0; self.half.min(16 * BLOCK)];
        for offset in (0..2 * self.half).step_by(zeros.len()) {
            file.write_at(offset as u64, &zeros).during("write", &path)?;
        }
        file.sync().during("sync", &path)?;
        Ok(file)
    }

    fn frame(&self, payload: &[u8]) -> Vec<u8> {
        let mut frame = [&[0; 8], &(payload.len() as u32).to_le_bytes()[..], payload].concat();
        let checksum = self.checksum(self.end, &frame[8..]);
        frame[..8].copy_from_slice(&checksum);
        frame
    }

    fn checksum(&self, offset: usize, bytes: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(bytes, self.salt.wrapping_add(offset as u64)).to_le_bytes()
    }

    /// The payload of the entry that `bytes`, which are from `offset` of a half, start with.
    fn unframe<'a>(&self, offset: usize, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (checksum, rest) = bytes.split_first_chunk::<8>()?;
        let checked = rest.get(..(u32::from_le_bytes(*rest.first_chunk()?) as usize).checked_add(4)?)?;
        (self.checksum(offset, checked) == *checksum).then(|| &checked[4..])
    }

    /// Whether an entry of this length may be appended, with room left for its seal.
    pub fn takes(&self, len: usize) -> bool {
        self.sealed && self.flaw.is_none() && len <= MAX_ENTRY && self.end + space_for(len) < self.half
    }

    /// Commits an entry. After an error it is unknown whether it was.
    pub fn append(&mut self, file: &mut dyn DiskFile, folder: &Folder, payload: &[u8]) -> Result<()> {
        let (frame, path) = (self.frame(payload), self.path(folder));
        let (first, rest) = frame.split_at(frame.len().min(BLOCK - self.end % BLOCK));
        let mut offset = self.end;
        for piece in [first].into_iter().chain(rest.chunks(BLOCK)) {
            for copy in [0, BLOCK] {
                file.write_at((in_file(offset) + copy) as u64, piece).during("write", &path)?;
            }
            offset += piece.len();
        }
        file.sync().during("sync", &path)?;
        self.end += space_for(payload.len());
        self.seal(file);
        Ok(())
    }

    /// Needs no sync, and may fail: a lost seal only makes the next commit start a new log.
    pub fn seal(&mut self, file: &mut dyn DiskFile) {
        self.sealed = file.write_at(in_file(self.end) as u64, &self.frame(&[])).is_ok();
    }

    /// Reads what lies past `end`. For a sealed log in which nothing is new, that is one small read.
    pub fn read(&self, folder: &Folder) -> Result<Tail> {
        let path = self.path(folder);
        let mut file = folder.disk.open(&path, false).during("open", &path)?;
        let mut read = |offset: usize, len: usize| {
            let mut bytes = vec![0; len];
            match file.read_at(offset as u64, &mut bytes) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(self.damaged(folder, "it is cut short")),
                other => Ok(other.during("read", &path).map(|()| bytes)?),
            }
        };
        if self.sealed && self.unframe(self.end, &read(in_file(self.end), HEADER)?).is_some() {
            return Ok(Tail { log: *self, ..Tail::default() });
        }
        // A writer can overtake one reading, so only what two readings agree on is damage.
        let mut suspected = None;
        loop {
            let start = in_file(self.end - self.end % BLOCK);
            let bytes = read(start, 2 * self.half - start)?;
            let half = |copy| Vec::from_iter(bytes.chunks(BLOCK).skip(copy).step_by(2)).concat();
            let tail = self.parse([&half(0)[self.end % BLOCK..], &half(1)[self.end % BLOCK..]]);
            let trouble = (tail.log.flaw, tail.gap.then_some(tail.log.end));
            match (trouble, suspected.replace(trouble) == Some(trouble)) {
                ((None, None), _) | ((_, None), true) => return Ok(tail),
                ((_, Some(at)), true) => {
                    return Err(self.damaged(folder, &format!("the commit at byte {} is lost", in_file(at))));
                }
                _ => {}
            }
        }
    }

    /// Finds the entries in the two halves, given from `end` on.
    fn parse(&self, halves: [&[u8]; 2]) -> Tail {
        let copies = |at: usize| halves.map(|half| self.unframe(at, half.get(at - self.end..)?));
        let mut tail = Tail { log: *self, ..Tail::default() };
        let mut single = None;
        loop {
            let [first, second] = copies(tail.log.end);
            let entry = first.into_iter().chain(second).find(|payload| !payload.is_empty());
            if first.or(second).is_some() {
                tail.log.flaw = tail.log.flaw.or(single);
            }
            // The last sector is kept for a seal.
            let Some(entry) = entry.filter(|entry| tail.log.end + space_for(entry.len()) < self.half) else {
                tail.log.sealed = first.is_some_and(<[u8]>::is_empty);
                break;
            };
            single = single.or((first != second).then_some(tail.log.end));
            tail.entries.push(entry.to_vec());
            tail.log.end += space_for(entry.len());
        }
        tail.gap =
            !tail.log.sealed && (tail.log.end + SECTOR..self.half).step_by(SECTOR).any(|at| copies(at) != [None; 2]);
        tail
    }

    pub fn damaged(&self, folder: &Folder, cause: &str) -> Error {
        edgematch_pages::Error::damaged(&self.path(folder), cause).into()
    }
}

/// Where this offset of the first half is in the file.
pub(super) fn in_file(offset: usize) -> usize {
    offset + offset / BLOCK * BLOCK
}

fn space_for(payload: usize) -> usize {
    (HEADER + payload).next_multiple_of(SECTOR)
}

/// The payload of an entry: one commit. Its deletions come before its records.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub next_insertion: u64,
    pub deleted: Vec<Text>,
    /// Each with its insertion number.
    pub records: Vec<(u64, &'a [u8])>,
}

impl<'a> Entry<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = [&self.next_insertion.to_le_bytes()[..], &(self.deleted.len() as u32).to_le_bytes()].concat();
        let put = |out: &mut Vec<u8>, bytes: &[u8]| out.extend((bytes.len() as u32).to_le_bytes().iter().chain(bytes));
        self.deleted.iter().for_each(|id| put(&mut out, id.as_bytes()));
        for (insertion, record) in &self.records {
            out.extend(insertion.to_le_bytes());
            put(&mut out, record);
        }
        out
    }

    pub fn decode(mut bytes: &'a [u8]) -> Option<Self> {
        fn array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
            bytes.split_off(..N)?.try_into().ok()
        }
        fn counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
            let len = u32::from_le_bytes(array(bytes)?);
            bytes.split_off(..len as usize)
        }
        let mut entry = Self { next_insertion: u64::from_le_bytes(array(&mut bytes)?), ..Self::default() };
        for _ in 0..u32::from_le_bytes(array(&mut bytes)?) {
            entry.deleted.push(str::from_utf8(counted(&mut bytes)?).ok()?.into());
        }
        while !bytes.is_empty() {
            entry.records.push((u64::from_le_bytes(array(&mut bytes)?), counted(&mut bytes)?));
        }
        Some(entry)
    }
}
