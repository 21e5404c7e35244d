//! Loading files into a store, and reading queries for one.

use std::fmt;
use std::path::{Path, PathBuf};

use edgematch_formats::{Format, IdFrom, Origin, ReadOptions, Record, Regions, Summary};

use crate::store::Overlap;
use crate::{Batch, Commit, Control, Error, OnConflict, Outcome, Result, Snapshot, Store};

type Listener<'a> = Box<dyn FnMut(Error) + Send + 'a>;

/// A load that is being set up. It commits all of its graphs, or none.
///
/// ```
/// use edgematch::{SchemaOptions, Store};
///
/// let folder = tempfile::tempdir()?;
/// let file = folder.path().join("dots.jsonl");
/// std::fs::write(&file, "{\"nodes\":[{\"id\":0,\"x\":1}],\"edges\":[]}\n{\"nodes\":7}\n")?;
///
/// let store = Store::open_or_create(folder.path().join("dots.em"), SchemaOptions::default())?;
/// let loaded = store.load(&[file]).skip_invalid(|error| eprintln!("skipped {error}")).run()?;
/// assert_eq!((loaded.commit.added, loaded.invalid), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a load does nothing until it is run"]
pub struct Load<'a> {
    store: &'a Store,
    inputs: Vec<PathBuf>,
    format: Option<Format>,
    regions: Option<Regions>,
    id_from: Option<IdFrom>,
    vertices: Option<PathBuf>,
    properties: Option<PathBuf>,
    on_conflict: OnConflict,
    on_invalid: Option<Listener<'a>>,
    control: Control,
}

/// What a [`Load`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// What changed in the store.
    pub commit: Commit,
    /// What was read, merged and left out.
    pub read: Summary,
    /// How many records were skipped as invalid.
    pub invalid: usize,
    /// How many generated ids took a suffix, since a different graph had them.
    pub renamed: usize,
}

impl Store {
    /// Loads files, folders and standard input (`-`), in the order given.
    pub fn load(&self, inputs: &[impl AsRef<Path>]) -> Load<'_> {
        Load {
            store: self,
            inputs: inputs.iter().map(|input| input.as_ref().into()).collect(),
            format: None,
            regions: None,
            id_from: None,
            vertices: None,
            properties: None,
            on_conflict: OnConflict::default(),
            on_invalid: None,
            control: Control::new(),
        }
    }
}

impl Snapshot {
    /// How images become graphs for this store: as its own did, or else as `wanted`. It is an error if the two differ.
    pub fn regions(&self, wanted: Option<Regions>) -> Result<Regions> {
        match (self.own_regions(), wanted) {
            (Some(own), Some(wanted)) if own != wanted => {
                let cause = format!("the store's images were read with `{own}`; `{wanted}` needs a store of its own");
                Err(Error::argument("regions", cause))
            }
            (own, wanted) => Ok(own.or(wanted).unwrap_or_default()),
        }
    }

    fn own_regions(&self) -> Option<Regions> {
        self.schema_options().extractor()?.parse().ok()
    }

    /// The options for reading graphs as this store's own were read, as queries must be: directed if it is directed, and
    /// images by its extractor.
    pub fn read_options(&self) -> ReadOptions {
        let directed = self.schema_options().is_directed().unwrap_or(self.schema().directed);
        ReadOptions { directed, regions: self.own_regions().unwrap_or_default(), ..ReadOptions::default() }
    }
}

impl<'a> Load<'a> {
    /// Overrides what the inputs' names and contents say of their format.
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Sets how images become graphs. A store remembers it, and refuses another way later.
    pub fn regions(self, regions: impl Into<Option<Regions>>) -> Self {
        Self { regions: regions.into(), ..self }
    }

    /// Names the graphs by a property or by their position, as files with repeated titles need.
    pub fn id_from(self, id_from: impl Into<Option<IdFrom>>) -> Self {
        Self { id_from: id_from.into(), ..self }
    }

    /// Gives the one edge list among the inputs a CSV or TSV table of its vertices.
    pub fn vertices(self, table: impl Into<Option<PathBuf>>) -> Self {
        Self { vertices: table.into(), ..self }
    }

    /// Joins a CSV or TSV table of properties onto the graphs, by its column `id`.
    pub fn properties(self, table: impl Into<Option<PathBuf>>) -> Self {
        Self { properties: table.into(), ..self }
    }

    /// Sets what happens to a graph whose id is taken.
    pub fn on_conflict(self, on_conflict: OnConflict) -> Self {
        Self { on_conflict, ..self }
    }

    /// Goes on past records that are malformed or refused, and gives the error of each to `report`.
    ///
    /// A file that cannot be read to its end still fails the load, since nobody could say what was lost.
    pub fn skip_invalid(self, report: impl FnMut(Error) + Send + 'a) -> Self {
        Self { on_invalid: Some(Box::new(report)), ..self }
    }

    /// Lets the load be cancelled and report its progress. The stage `reading` counts bytes, of a total of 0 if the
    /// input is a stream.
    pub fn control(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// Reads, adds and commits. A load that would leave the store without any graph is [`Error::NoGraphs`].
    pub fn run(self) -> Result<Loaded> {
        let mut batch = self.store.write_with(&self.control)?;
        batch.on_conflict(self.on_conflict);
        let before = self.store.snapshot()?;
        before.install(|| self.fill(batch, &before))
    }

    fn fill(mut self, mut batch: Batch, before: &Snapshot) -> Result<Loaded> {
        let options = ReadOptions {
            format: self.format,
            vertices: self.vertices.take(),
            properties: self.properties.take(),
            regions: before.regions(self.regions)?,
            ..before.read_options()
        };
        let mut reader = edgematch_formats::read(&self.inputs, &options).id_from(self.id_from.take());
        let (mut taken, mut invalid, mut renamed, mut bytes) = (0, 0, 0, 0);
        let mut overlap = Overlap::default();
        while let Some(record) = reader.next() {
            self.control.check()?;
            match record.map_err(Error::from).and_then(|record| add(&mut batch, record)) {
                Ok((outcome, Record { graph, origin })) => {
                    taken += 1;
                    renamed += usize::from(matches!(outcome, Outcome::AddedAs(_)));
                    if outcome != Outcome::Skipped {
                        overlap.note(&graph, &origin);
                    }
                }
                Err(error) => match &mut self.on_invalid {
                    Some(report) if error.is_skippable() => {
                        invalid += 1;
                        report(error);
                    }
                    _ => return Err(error),
                },
            }
            let read = reader.summary();
            if std::mem::replace(&mut bytes, read.bytes_read) != read.bytes_read {
                self.control.report("reading", bytes, read.total_bytes.unwrap_or(0));
            }
        }
        if taken == 0 && before.is_empty() {
            return Err(Error::NoGraphs { inputs: self.inputs });
        }
        let commit = overlap.commit(batch)?;
        Ok(Loaded { commit, read: reader.summary().clone(), invalid, renamed })
    }
}

fn add(batch: &mut Batch, record: Record) -> Result<(Outcome, Record)> {
    let outcome = batch.add(&record.graph).map_err(|error| error.at(&record.origin))?;
    Ok((outcome, record))
}

impl Error {
    /// Names the place where a graph was read, if this error is about the graph. Any other error stays as it is.
    #[must_use]
    pub fn at(self, origin: &Origin) -> Self {
        if self.is_refusal() || matches!(self, Self::Schema(_)) {
            Self::Record { origin: origin.clone(), cause: Box::new(self) }
        } else {
            self
        }
    }
}

impl fmt::Debug for Load<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Load").field("store", self.store).field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
