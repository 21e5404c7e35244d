//! What can go wrong, and where.

use std::fmt::{self, Display, Formatter};
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::Format;

/// Where a graph or an error comes from. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The file, or `-` for standard input.
    pub file: Arc<Path>,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// The graph's position, counted from 1, in a file that holds several.
    pub record: Option<u64>,
}

impl Display for Origin {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if crate::source::is_stdin(&self.file) {
            out.write_str("standard input")?;
        } else {
            self.file.display().fmt(out)?;
        }
        if let Some(line) = self.line {
            write!(out, ", line {line}")?;
        }
        match self.record {
            Some(record) if self.record != self.line => write!(out, ", graph {record}"),
            _ => Ok(()),
        }
    }
}

/// Input that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
pub struct Error {
    pub(crate) origin: Origin,
    pub(crate) cause: Box<Cause>,
    pub(crate) is_record: bool,
}

impl Error {
    pub(crate) fn of_file(file: Arc<Path>, fault: Fault) -> Self {
        fault.locate(Origin { file, line: None, record: None }, false)
    }

    /// The file and the place in it.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// What is wrong there.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Whether only one graph is affected, so that reading goes on with the next. Otherwise the rest of the file is lost.
    pub fn is_record(&self) -> bool {
        self.is_record
    }
}

/// What is wrong with the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be opened, read or unzipped.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Neither the name nor the content tells the format.
    #[error("the format is not known; give it as one of {}", Format::list())]
    UnknownFormat,
    /// A folder holds nothing that can be read.
    #[error("the folder holds no file in a known format ({})", Format::list())]
    NoFiles,
    /// The format needs this cargo feature.
    #[error("this build cannot read such files; turn on the cargo feature `{0}`")]
    NeedsFeature(&'static str),
    /// A web page stands in for the data.
    #[error("this is an HTML page, not graph data; download the raw file")]
    Html,
    /// No line near the top of a table names the columns that it needs.
    #[error("no header names {wanted}; the table starts with {first}")]
    NoHeader {
        /// The columns that would do.
        wanted: &'static str,
        /// The start of the first line, quoted.
        first: String,
    },
    /// The text breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// An edge names a vertex that its graph does not have.
    #[error("an edge ends at vertex {0}, which its graph does not have")]
    UnknownVertex(String),
    /// Two vertices have this id.
    #[error("the vertex id {0} is repeated")]
    RepeatedVertex(String),
    /// The attribute or property of this name is infinite.
    #[error(
        "`{0}` holds infinity, or a number too large to tell from it; give a finite number, or none if it is missing"
    )]
    Infinite(String),
    /// Files that describe the same things differ in length.
    #[error("it has {found} rows, but {other} calls for {expected}")]
    RowCount {
        /// The rows that the file has.
        found: u64,
        /// The rows that it should have.
        expected: u64,
        /// The name of the file that says so.
        other: String,
    },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("past the limit of {limit} {what}")]
    TooLarge {
        /// The largest count allowed.
        limit: usize,
        /// What is counted.
        what: &'static str,
    },
}

impl Cause {
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::Malformed(message.into())
    }

    pub(crate) fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), ..self.into() }
    }
}

/// A cause, with as much of its place as a parser knows. The reader fills in the rest.
#[derive(Debug)]
pub(crate) struct Fault {
    file: Option<Arc<Path>>,
    line: Option<u64>,
    cause: Box<Cause>,
}

impl Fault {
    /// Places the fault in another file than the one that the reader opened.
    pub(crate) fn in_file(self, file: &Arc<Path>) -> Self {
        Self { file: Some(file.clone()), ..self }
    }

    pub(crate) fn locate(self, within: Origin, is_record: bool) -> Error {
        let origin = Origin { file: self.file.unwrap_or(within.file), line: self.line.or(within.line), ..within };
        Error { origin, cause: self.cause, is_record }
    }
}

impl<C: Into<Cause>> From<C> for Fault {
    fn from(cause: C) -> Self {
        Self { file: None, line: None, cause: Box::new(cause.into()) }
    }
}

/// The start of a user's text, quoted and escaped for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
