//! Where graphs come from: input files, and the store that a read-only command works on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use edgematch::formats::{Cause, Format, IdFrom, ReadOptions, Regions, Summary};
use edgematch::{Error, Load, Snapshot, Store};

use crate::console::Console;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::count;
use crate::sample::Sample;
use crate::schema::{self, SchemaArgs};

#[derive(clap::Args)]
pub struct InputArgs {
    /// The format of the input, where its name and contents do not tell
    #[arg(long, value_name = "FORMAT", long_help = format_help())]
    pub input_format: Option<Format>,
    /// How an image becomes a graph: ward, paper or windsurf [default: the store's way, or else ward]
    #[arg(long, value_name = "EXTRACTOR")]
    pub regions: Option<Regions>,
    /// Name the graphs of the data, but not the queries, by a property or by their position
    #[arg(long, value_name = "PROPERTY|position")]
    pub id_from: Option<IdFrom>,
    /// A CSV or TSV table of vertices for the data's edge list, or for the query's when searching a store
    #[arg(long, value_name = "FILE")]
    vertices: Option<PathBuf>,
    /// A CSV or TSV table of properties to join onto the data's graphs, or the queries when searching a store, by `id`
    #[arg(long, value_name = "FILE")]
    properties: Option<PathBuf>,
    /// Whether a load has used the tables, which then say nothing of the queries.
    #[arg(skip)]
    has_loaded: OnceLock<()>,
    #[arg(skip)]
    pub sample: Sample,
}

impl InputArgs {
    /// The paths to read for these inputs.
    pub fn resolve(&self, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
        inputs.iter().map(|input| self.sample.resolve(input)).collect()
    }

    /// A load of these inputs with these choices.
    pub fn load<'a>(&self, store: &'a Store, inputs: &[PathBuf]) -> Load<'a> {
        self.has_loaded.get_or_init(|| ());
        let load = store.load(inputs).format(self.input_format).regions(self.regions).id_from(self.id_from.clone());
        load.vertices(self.vertices.clone()).properties(self.properties.clone())
    }

    /// These choices, and for the rest those of `base`.
    pub fn over(&self, base: ReadOptions) -> ReadOptions {
        let unused = |table: &Option<PathBuf>| table.clone().filter(|_| self.has_loaded.get().is_none());
        ReadOptions {
            format: self.input_format,
            vertices: unused(&self.vertices),
            properties: unused(&self.properties),
            regions: self.regions.unwrap_or(base.regions),
            ..base
        }
    }
}

fn format_help() -> String {
    let names = Format::names().collect::<Vec<_>>().join(", ");
    format!("The format of the input, where its name and contents do not tell: {names}")
}

/// The store of a command that only reads.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// A store, or a data file or folder (or sample:molecules) to index for this run only
    store: PathBuf,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    schema: SchemaArgs,
}

impl SourceArgs {
    pub fn path(&self) -> &Path {
        &self.store
    }

    /// Opens the store, or indexes the data in a temporary one, with M-trees only if they are wanted.
    pub fn open(&self, context: &Context, trees: bool) -> Result<Snapshot> {
        let options = self.schema.options()?;
        let data = self.input.sample.resolve(&self.store)?;
        if !is_stdin(&data) {
            match Store::open(&data).and_then(|store| store.snapshot()) {
                Ok(snapshot) if options.agrees_with(snapshot.schema_options(), snapshot.schema()) => {
                    snapshot.regions(self.input.regions)?;
                    return Ok(snapshot);
                }
                Ok(_) => return Err(Error::OptionsDiffer { path: self.store.clone() }.into()),
                Err(Error::NotAStore { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let control = context.catch_interrupts();
        let store = Store::options().trees(trees).temporary(options)?;
        let loaded = self.input.load(&store, &[data]).control(control).run();
        let loaded = loaded.map_err(|error| match error {
            Error::Input(error) if matches!(error.cause(), Cause::NoFiles | Cause::UnknownFormat) => {
                Failure::Other(format!("{}: not an edgematch store, and {}", error.origin(), error.cause()))
            }
            error => error.into(),
        })?;
        describe_reading(&context.console, &loaded.read);
        schema::warn(&context.console, &loaded.commit);
        Ok(store.snapshot()?)
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Says what the readers merged and left out.
pub fn describe_reading(console: &Console, read: &Summary) {
    if read.rows_merged > 0 {
        let rows = count(read.rows_merged as usize, "row");
        console.note(format_args!("Merged {rows} that repeated or mirrored an edge; --directed keeps them apart"));
    }
    for (what, count) in &read.omitted {
        console.note(format_args!("Left out ({what}): {count}"));
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for file in &read.left_out {
        by_reason.entry(file.reason).or_default().push(file.path.display().to_string());
    }
    for (reason, paths) in by_reason {
        console.note(format_args!("Left out ({reason}): {}", schema::listed(&paths)));
    }
}
