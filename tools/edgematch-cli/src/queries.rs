//! The queries of a command, and what is asked of each.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use edgematch::formats::{Origin, Reader, Record};
use edgematch::{Control, Error, Graph, Hits, Method, Snapshot};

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
}

impl QueryArgs {
    pub fn is_given(&self) -> bool {
        self.query.is_some() || !self.id.is_empty()
    }

    /// Refuses what cannot work, before any time goes into opening the store.
    pub fn check(&self, source: &SourceArgs) -> Result {
        if is_stdin(source.path()) && self.query.as_deref().is_some_and(is_stdin) {
            return Err(Failure::Usage("standard input cannot hold both the data and the queries".into()));
        }
        Ok(())
    }

    pub fn open(&self, source: &SourceArgs, snapshot: &Snapshot) -> Queries {
        match &self.query {
            Some(path) => {
                let reader = Box::new(snapshot.read(&[path], source.input.input_format));
                Queries::Read { reader, path: path.clone(), any: false }
            }
            None => Queries::stored(snapshot, self.id.clone()),
        }
    }
}

/// A stream of queries.
pub enum Queries {
    Read { reader: Box<Reader>, path: PathBuf, any: bool },
    Stored { snapshot: Snapshot, ids: std::vec::IntoIter<String> },
}

/// As many queries as are held at once.
#[derive(Default)]
pub struct Chunk {
    pub graphs: Vec<Graph>,
    /// Empty for stored graphs.
    origins: Vec<Origin>,
}

impl Chunk {
    /// Names the file and line of the query at this place, in an error that it caused.
    pub fn blame(&self, place: usize, error: Error) -> Error {
        self.origins.get(place).into_iter().fold(error, Error::at)
    }
}

impl Queries {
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

/// Which graphs a query asks for.
#[derive(clap::Args)]
pub struct Goal {
    /// Find the N nearest graphs
    #[arg(short, value_name = "N", default_value = "10", conflicts_with = "radius")]
    k: NonZeroUsize,
    /// Find every graph at a distance of at most R
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius)]
    radius: Option<f64>,
}

impl Goal {
    pub fn one(&self, snapshot: &Snapshot, query: &Graph, method: Method, control: &Control) -> Result<Hits, Error> {
        let search = snapshot.search(query).method(method).control(control);
        self.radius.map_or_else(|| search.nearest(self.k.get()), |radius| search.within(radius))
    }

    /// Answers a chunk on all threads. A lone query starts none.
    pub fn all(&self, snapshot: &Snapshot, chunk: &Chunk, method: Method, control: &Control) -> Result<Vec<Hits>> {
        if chunk.graphs.len() > 1 {
            let search = snapshot.search_batch(&chunk.graphs).method(method).control(control);
            match self.radius.map_or_else(|| search.nearest(self.k.get()), |radius| search.within(radius)) {
                // A batch does not say which query was refused, and asking one by one finds it.
                Err(Error::Schema(_) | Error::InvalidGraph { .. }) => {}
                answers => return Ok(answers?),
            }
        }
        let answer = |(place, query)| self.one(snapshot, query, method, control).map_err(|e| chunk.blame(place, e));
        Ok(chunk.graphs.iter().enumerate().map(answer).collect::<Result<_, _>>()?)
    }
}

fn radius(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|radius| *radius >= 0.0).ok_or("a number from 0 up is expected")
}
