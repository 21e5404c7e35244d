//! The table of formats, and what a format must provide.
//!
//! A format cuts its input into [`Piece`]s, in order and cheaply. The reader parses the pieces in parallel, names the
//! graphs that have no id, and places every fault.

use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;

use edgematch_graph::Graph;

use crate::error::Fault;
use crate::source::Source;
use crate::{gspan, image, json, molecule, table, tudataset, xml};

/// A kind of input file. Parse one from its name or one of its extensions, in any letter case.
#[derive(Clone, Copy)]
pub struct Format {
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    /// Whether a text that starts so is in this format. Asked only where the file's name does not tell.
    pub(crate) looks_like: fn(&[u8]) -> bool,
    pub(crate) cut: fn(Source) -> Result<Pieces, Fault>,
}

impl Format {
    /// Every format.
    const ALL: &[Format] = &[
        json::JSON,
        json::JSONL,
        tudataset::FORMAT,
        gspan::FORMAT,
        xml::GRAPHML,
        xml::GXL,
        xml::cxl::FORMAT,
        table::FORMAT,
        image::FORMAT,
        molecule::SDF,
        molecule::SMILES,
    ];

    /// The names of all formats.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|format| format.name)
    }

    pub(crate) fn list() -> String {
        Self::names().collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
    }

    pub(crate) fn of_content(head: &[u8]) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| (format.looks_like)(head))
    }
}

impl From<Graph> for Parsed {
    fn from(graph: Graph) -> Self {
        Self { graph, rows_merged: 0 }
    }
}

/// No format has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an input format; choose one of {list}", list = Format::list())]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let named = Self::ALL.iter().copied().find(|format| format.name.eq_ignore_ascii_case(name));
        named.or_else(|| Self::of_extension(name)).ok_or_else(|| UnknownFormat(name.into()))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl Display for Format {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(self.name)
    }
}

impl Debug for Format {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

/// The pieces of one file. A fault here ends the file; one from parsing a piece costs only that graph.
pub(crate) type Pieces = Box<dyn Iterator<Item = Result<Piece, Fault>> + Send>;

/// The pieces that `next` gives until it has no more.
pub(crate) fn pieces(mut next: impl FnMut() -> Result<Option<Piece>, Fault> + Send + 'static) -> Pieces {
    Box::new(std::iter::from_fn(move || next().transpose()))
}

/// One graph, not yet parsed.
pub(crate) struct Piece {
    /// The line on which it starts.
    pub(crate) line: Option<u64>,
    /// Its size in bytes, as a measure of work and memory.
    pub(crate) weight: usize,
    pub(crate) parse: Box<dyn FnOnce() -> Result<Parsed, Fault> + Send>,
}

impl Piece {
    pub(crate) fn new(
        line: Option<u64>,
        weight: usize,
        parse: impl FnOnce() -> Result<Parsed, Fault> + Send + 'static,
    ) -> Self {
        Self { line, weight, parse: Box::new(parse) }
    }
}

/// A parsed piece.
pub(crate) struct Parsed {
    /// The graph, whose id is blank if the file gave none.
    pub(crate) graph: Graph,
    /// How many rows repeated or mirrored another.
    pub(crate) rows_merged: usize,
}
