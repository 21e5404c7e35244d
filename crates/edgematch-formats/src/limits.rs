//! The sizes past which input is refused.

pub use edgematch_graph::MAX_NESTING;

use crate::Cause;

/// The most text that one graph may take, in bytes after unzipping.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// The most text that the header of a table may take, in bytes.
pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// How deep XML elements may be nested.
pub const MAX_XML_DEPTH: usize = 256;

/// The most names among a graph's properties, among its vertices' attributes, or among its edges'.
pub const MAX_NAMES: usize = 10_000;

/// The most that a graph's vertices, or its edges, times their attribute names may come to.
pub const MAX_CELLS: usize = 1 << 24;

/// The most empty graphs that gaps alone may stand for in a TUDataset without a file of graph labels or attributes.
pub const MAX_GAPS: usize = 1_000_000;

/// The most pixels of one image: 16,384 on each side of a square.
pub const MAX_PIXELS: usize = 1 << 28;

/// The largest image file, in bytes after unzipping.
pub const MAX_IMAGE_BYTES: usize = 1 << 30;

/// The most atoms, and the most bonds, that one molecule may be written with, hydrogens included.
pub const MAX_ATOMS: usize = 200_000;

/// The most steps that finding one molecule's double bonds, rings and aromaticity may take. A drug takes some hundreds.
pub const MAX_RING_STEPS: usize = 1 << 24;

pub(crate) fn check(count: usize, limit: usize, what: &'static str) -> Result<(), Cause> {
    if count > limit { Err(Cause::TooLarge { limit, what }) } else { Ok(()) }
}

pub(crate) fn check_record(bytes: usize) -> Result<(), Cause> {
    check(bytes, MAX_RECORD_BYTES, "bytes for one graph")
}

/// Holds the vertices or the edges of a graph, or its properties, to the limits on names and cells.
pub fn check_table(rows: usize, names: usize) -> Result<(), Cause> {
    check(names, MAX_NAMES, "attribute or property names in one graph")?;
    check(rows.saturating_mul(names.max(1)), MAX_CELLS, "cells (vertices or edges, times attribute names) in one graph")
}
