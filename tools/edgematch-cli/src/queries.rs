//! The queries of a command.

use std::path::{Path, PathBuf};

use edgematch::formats::{self, Origin, Reader, Record, molecule};
use edgematch::{Error, Graph, Snapshot};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::source::{SourceArgs, describe_reading, is_stdin};

/// A chunk ends once its queries have this many vertices and edges.
const CHUNK_PARTS: usize = 1 << 18;

#[derive(clap::Args)]
#[group(id = "queries", multiple = false)]
pub struct QueryArgs {
    /// A file or folder of one or more graphs, or - for standard input
    query: Option<PathBuf>,
    /// Use a stored graph as the query, which finds itself too; may be repeated
    #[arg(long, allow_hyphen_values = true)]
    id: Vec<String>,
    /// Use the molecule with this SMILES text as the query; may be repeated
    #[arg(long, value_name = "TEXT")]
    smiles: Vec<String>,
}

impl QueryArgs {
    pub fn is_given(&self) -> bool {
        self.query.is_some() || !self.id.is_empty() || !self.smiles.is_empty()
    }

    /// Refuses what cannot work, before any time goes into opening the store.
    pub fn check(&self, source: &SourceArgs) -> Result {
        if is_stdin(source.path()) && self.query.as_deref().is_some_and(is_stdin) {
            return Err(Failure::Usage("standard input cannot hold both the data and the queries".into()));
        }
        for text in &self.smiles {
            molecule::from_smiles(text)?;
        }
        Ok(())
    }

    pub fn open(&self, source: &SourceArgs, snapshot: &Snapshot) -> Result<Queries> {
        Ok(match &self.query {
            Some(path) => Queries::read(path, source, snapshot)?,
            None if !self.smiles.is_empty() => Queries::Smiles(self.smiles.clone().into_iter()),
            None => Queries::stored(snapshot, self.id.clone()),
        })
    }
}

/// A stream of queries.
pub enum Queries {
    Read { reader: Box<Reader>, path: PathBuf, any: bool },
    Stored { snapshot: Snapshot, ids: std::vec::IntoIter<String> },
    Smiles(std::vec::IntoIter<String>),
}

/// As many queries as are held at once.
#[derive(Default)]
pub struct Chunk {
    pub graphs: Vec<Graph>,
    /// Empty unless the queries come from files.
    origins: Vec<Origin>,
}

impl Chunk {
    pub fn append(&mut self, later: Self) {
        self.graphs.extend(later.graphs);
        self.origins.extend(later.origins);
    }

    /// Names the file and line of the query at this place, in an error that it caused.
    pub fn blame(&self, place: usize, error: Error) -> Error {
        match self.origins.get(place) {
            Some(origin) if Self::is_to_blame(&error) => Error::Record { origin: origin.clone(), cause: error.into() },
            _ => error,
        }
    }

    /// The same for an error of the whole chunk, if the schema refuses one of its queries.
    pub fn find_blame(&self, snapshot: &Snapshot, error: Error) -> Error {
        let (comparer, nothing) = (snapshot.comparer(), Graph::new(""));
        let is_refused = |query| Self::is_to_blame(&error) && comparer.distance(query, &nothing).is_err();
        match self.graphs.iter().position(is_refused) {
            Some(place) => self.blame(place, error),
            None => error,
        }
    }

    /// Whether an error is about one query.
    pub fn is_to_blame(error: &Error) -> bool {
        matches!(
            error,
            Error::Schema(_) | Error::InvalidGraph { .. } | Error::InvalidArgument { argument: "query", .. }
        )
    }
}

impl Queries {
    pub fn read(path: &Path, source: &SourceArgs, snapshot: &Snapshot) -> Result<Self> {
        let reader = formats::read(&[source.input.sample.resolve(path)?], &source.input.over(snapshot.read_options()));
        Ok(Self::Read { reader: Box::new(reader), path: path.into(), any: false })
    }

    pub fn stored(snapshot: &Snapshot, ids: Vec<String>) -> Self {
        Self::Stored { snapshot: snapshot.clone(), ids: ids.into_iter() }
    }

    /// The next queries, no more than `most`. None are left once a chunk is empty; an input without any is an error.
    pub fn chunk(&mut self, most: usize) -> Result<Chunk> {
        let (mut chunk, mut parts) = (Chunk::default(), 0);
        while chunk.graphs.len() < most && parts < CHUNK_PARTS {
            let graph = match self {
                Self::Read { reader, path, any } => match reader.next().transpose()? {
                    Some(Record { graph, origin }) => {
                        *any = true;
                        chunk.origins.push(origin);
                        graph
                    }
                    None if *any => break,
                    None => return Err(Error::NoGraphs { inputs: vec![path.clone()] }.into()),
                },
                Self::Smiles(texts) => {
                    let Some(text) = texts.next() else { break };
                    molecule::from_smiles(&text)?
                }
                Self::Stored { snapshot, ids } => {
                    let Some(id) = ids.next() else { break };
                    snapshot.get(&id)?.ok_or(Error::UnknownId { id })?
                }
            };
            parts += graph.vertices().len() + graph.edges().len();
            chunk.graphs.push(graph);
        }
        Ok(chunk)
    }

    /// Says what the readers merged and left out.
    pub fn describe(&self, console: &Console) {
        if let Self::Read { reader, .. } = self {
            describe_reading(console, reader.summary());
        }
    }
}
