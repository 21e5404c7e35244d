//! Where graphs come from: input files, and the store that a read-only command works on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use edgematch::formats::{Cause, Format, Summary};
use edgematch::{Error, Snapshot, Store};

use crate::console::Console;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::count;
use crate::schema::{self, SchemaArgs};

#[derive(clap::Args)]
pub struct InputArgs {
    /// The format of the input, where its name and contents do not tell
    #[arg(long, value_name = "FORMAT", long_help = format_help())]
    pub input_format: Option<Format>,
}

fn format_help() -> String {
    let names = Format::names().collect::<Vec<_>>().join(", ");
    format!("The format of the input, where its name and contents do not tell: {names}")
}

/// The store of a command that only reads.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// A store, or a data file or folder to index for this run only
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
        if !is_stdin(&self.store) {
            match Store::open(&self.store).and_then(|store| store.snapshot()) {
                Ok(snapshot) if options.agrees_with(snapshot.schema_options(), snapshot.schema()) => {
                    return Ok(snapshot);
                }
                Ok(_) => return Err(Error::OptionsDiffer { path: self.store.clone() }.into()),
                Err(Error::NotAStore { .. }) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let control = context.catch_interrupts();
        let store = Store::options().trees(trees).temporary(options)?;
        let loaded = store.load(&[&self.store]).format(self.input.input_format).control(control).run();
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
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for file in &read.left_out {
        by_reason.entry(file.reason).or_default().push(file.path.display().to_string());
    }
    for (reason, paths) in by_reason {
        console.note(format_args!("Left out ({reason}): {}", schema::listed(&paths)));
    }
}
