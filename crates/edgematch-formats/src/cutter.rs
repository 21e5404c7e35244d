//! Opens one input after another, and cuts each into jobs that any thread can do.

use std::iter::Peekable;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Cause, Error, Fault, Origin};
use crate::format::{Piece, Pieces};
use crate::source::Source;
use crate::walk::{self, Input};
use crate::{Format, ReadOptions, Reason, Record, Summary};

/// A piece, with what it takes to name and place it.
pub(crate) struct Job {
    pub(crate) piece: Piece,
    origin: Origin,
    name: Arc<str>,
}

impl Job {
    /// The record, and the number of rows merged in it.
    pub(crate) fn run(self) -> Result<(Record, usize), Error> {
        let Self { piece, origin, name } = self;
        let parsed = (piece.parse)().map_err(|fault| fault.locate(origin.clone(), true))?;
        let mut graph = parsed.graph;
        if graph.id.trim().is_empty() {
            graph.id = origin.record.map_or_else(|| (*name).into(), |record| format!("{name}#{record}").into());
            graph.id_is_generated = true;
        }
        Ok((Record { graph, origin }, parsed.rows_merged))
    }
}

struct OpenFile {
    input: Input,
    pieces: Peekable<Pieces>,
    taken: u64,
}

pub(crate) struct Cutter {
    inputs: std::vec::IntoIter<Result<Input, Error>>,
    file: Option<OpenFile>,
    options: Arc<ReadOptions>,
    progress: Arc<AtomicU64>,
    pub(crate) summary: Summary,
}

impl Cutter {
    pub(crate) fn new(paths: &[&Path], options: &ReadOptions) -> Self {
        let mut summary = Summary::default();
        let inputs = walk::list(paths, options.format, &mut summary).into_iter();
        Self { inputs, file: None, options: Arc::new(options.clone()), progress: Arc::default(), summary }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.file.is_none() && self.inputs.len() == 0
    }

    /// Brings the count of bytes up to date. Files that were left out or given up count in full at the end.
    pub(crate) fn note_progress(&mut self) {
        let read = self.progress.load(Ordering::Relaxed);
        self.summary.bytes_read = self.summary.total_bytes.filter(|_| self.is_done()).unwrap_or(read);
    }

    fn open(&mut self, input: Input) -> Result<Option<OpenFile>, Error> {
        let (path, name) = (input.path.clone(), input.name.clone());
        let source =
            Source { path, name, options: self.options.clone(), progress: self.progress.clone(), opened: None };
        match cut(source, input.format) {
            Ok(Some(pieces)) => {
                let mut pieces = pieces.peekable();
                if pieces.peek().is_some() {
                    self.summary.files_read += 1;
                    return Ok(Some(OpenFile { input, pieces, taken: 0 }));
                }
                self.summary.leave_out(&input.path, Reason::NoGraphs);
            }
            Ok(None) if !input.is_named => self.summary.leave_out(&input.path, Reason::UnknownFormat),
            Ok(None) => return Err(whole_file(Cause::UnknownFormat.into(), &input)),
            Err(fault) => return Err(whole_file(fault, &input)),
        }
        Ok(None)
    }
}

/// The pieces of a source, or `None` if its format cannot be told.
fn cut(mut source: Source, mut format: Option<Format>) -> Result<Option<Pieces>, Fault> {
    if format.is_none() {
        let head = source.head()?;
        if head.is_empty() {
            return Ok(Some(Box::new(std::iter::empty())));
        }
        format = Format::of_content(head);
    }
    format.map(|format| (format.cut)(source)).transpose()
}

fn whole_file(fault: Fault, input: &Input) -> Error {
    fault.locate(Origin { file: input.path.clone(), line: None, record: None }, false)
}

impl Iterator for Cutter {
    type Item = Result<Job, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let file = loop {
            if let Some(file) = &mut self.file {
                break file;
            }
            match self.inputs.next()?.and_then(|input| self.open(input)) {
                Ok(file) => self.file = file,
                Err(error) => return Some(Err(error)),
            }
        };
        // A file stays open only while it has another piece.
        let piece = file.pieces.next()?.map_err(|fault| whole_file(fault, &file.input));
        let is_last = piece.is_err() || file.pieces.peek().is_none();
        file.taken += 1;
        let record = (file.taken > 1 || !is_last).then_some(file.taken);
        let job = piece.map(|piece| Job {
            origin: Origin { file: file.input.path.clone(), line: piece.line, record },
            name: file.input.name.clone(),
            piece,
        });
        if is_last {
            self.file = None;
        }
        Some(job)
    }
}
