//! The bytes around the sections: header, sections, directory, a checksum for each block of those, footer.

use bytemuck::{Pod, Zeroable};

/// The version of the file format that this release reads and writes.
pub const FORMAT_VERSION: u32 = 1;

pub(crate) const MAGIC: [u8; 8] = *b"edgmatch";
pub(crate) const BLOCK: usize = 1024;
pub(crate) const ALIGNMENT: u64 = 64;

/// The start of a file. Its shape is the same in every version, so that a newer file is told from a damaged one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    pub checksum: u32,
}

/// One section in the directory. The names follow the entries, in the same order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub start: u64,
    pub len: u64,
    pub name_len: u64,
}

/// The end of a file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Footer {
    pub directory: u64,
    /// The length of all that the block checksums cover, and so where they start.
    pub body: u64,
    pub sections: u32,
    pub checksum: u32,
}

/// The checksum of a header or footer: that of all its bytes but the last four, which hold it.
pub(crate) fn checksum_of<T: Pod>(value: &T) -> u32 {
    crc32fast::hash(&bytemuck::bytes_of(value)[..size_of::<T>() - 4])
}
