//! Opens one input after another, and cuts each into jobs that any thread can do.

use std::iter::Peekable;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use edgematch_graph::Value;

use crate::error::{Cause, Error, Fault, Origin};
use crate::format::{Piece, Pieces};
use crate::source::{Omitted, Source};
use crate::table::Properties;
use crate::walk::{self, Input};
use crate::{Format, IdFrom, ReadOptions, Reason, Record, Summary};

/// The table of properties that the options name.
struct Join {
    path: Arc<Path>,
    table: Properties,
    omitted: Omitted,
}

/// A piece, with what it takes to name and place it.
pub(crate) struct Job {
    pub(crate) piece: Piece,
    origin: Origin,
    name: Arc<str>,
    /// What a list says of the graph.
    listed: Vec<(&'static str, Value)>,
    join: Option<Arc<Join>>,
    id_from: Option<IdFrom>,
}

impl Job {
    /// The record, and the number of rows merged in it.
    pub(crate) fn run(self) -> Result<(Record, usize), Error> {
        let Self { piece, origin, name, listed, join, id_from } = self;
        let parsed = (piece.parse)().map_err(|fault| fault.locate(origin.clone(), true))?;
        let mut graph = parsed.graph;
        listed.into_iter().for_each(|(name, value)| graph.set_property(name, value));
        if let Some(id_from) = id_from {
            id_from.apply(&mut graph).map_err(|cause| Fault::from(cause).locate(origin.clone(), true))?;
        }
        if graph.id.trim().is_empty() {
            graph.id = origin.record.map_or_else(|| (*name).into(), |record| format!("{name}#{record}").into());
            graph.id_is_generated = true;
        }
        if let Some(join) = join {
            let has_row =
                join.table.join(&mut graph).map_err(|fault| fault.in_file(&join.path).locate(origin.clone(), true))?;
            join.omitted.add("properties of graphs whose id has no row in the table", u64::from(!has_row));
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
    omitted: Omitted,
    join: Option<Arc<Join>>,
    pub(crate) summary: Summary,
    pub(crate) id_from: Option<IdFrom>,
}

impl Cutter {
    pub(crate) fn new(paths: &[&Path], options: &ReadOptions) -> Self {
        let mut summary = Summary::default();
        let omitted = Omitted::default();
        let (mut inputs, mut join) = (walk::list(paths, options, &mut summary, &omitted), None);
        if let Some(path) = options.properties.as_deref().map(Arc::<Path>::from) {
            match Properties::read(&path) {
                Ok(table) => join = Some(Arc::new(Join { path, table, omitted: omitted.clone() })),
                Err(fault) => inputs = vec![Err(Error::of_file(path, fault))],
            }
        }
        let inputs = inputs.into_iter();
        Self {
            inputs,
            file: None,
            options: Arc::new(options.clone()),
            progress: Arc::default(),
            omitted,
            join,
            summary,
            id_from: None,
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.file.is_none() && self.inputs.len() == 0
    }

    /// Brings the count of bytes up to date. Files that were left out or given up count in full at the end.
    pub(crate) fn note_progress(&mut self) {
        let read = self.progress.load(Ordering::Relaxed);
        self.summary.bytes_read = self.summary.total_bytes.filter(|_| self.is_done()).unwrap_or(read);
    }

    /// Brings the counts of what was omitted up to date. Only the end shows which rows of properties no graph took.
    pub(crate) fn note_omissions(&mut self, is_end: bool) {
        if let Some(join) = self.join.take_if(|_| is_end) {
            self.omitted.add("rows of properties whose id no graph has", join.table.unused());
        }
        self.summary.omitted = self.omitted.counts();
    }

    fn open(&mut self, input: Input) -> Result<Option<OpenFile>, Error> {
        let (path, name) = (input.path.clone(), input.name.clone());
        let source = Source {
            path,
            name,
            options: self.options.clone(),
            progress: self.progress.clone(),
            omitted: self.omitted.clone(),
            vertices: input.vertices.clone(),
            opened: None,
        };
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
            Ok(None) => return Err(input.blame(Cause::UnknownFormat.into())),
            Err(fault) => {
                let error = input.blame(fault);
                if input.is_named || !matches!(error.cause(), Cause::NoHeader { .. }) {
                    return Err(error);
                }
                self.summary.leave_out(&input.path, Reason::NoHeader);
            }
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
        let piece = file.pieces.next()?.map_err(|fault| file.input.blame(fault));
        let is_last = piece.is_err() || file.pieces.peek().is_none();
        file.taken += 1;
        let record = (file.taken > 1 || !is_last).then_some(file.taken);
        let job = piece.map(|piece| Job {
            origin: Origin { file: file.input.path.clone(), line: piece.line, record },
            name: file.input.name.clone(),
            listed: file.input.properties.clone(),
            join: self.join.clone(),
            id_from: self.id_from.clone(),
            piece,
        });
        if is_last {
            self.file = None;
        }
        Some(job)
    }
}
