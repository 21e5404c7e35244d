use std::path::PathBuf;
use std::time::Instant;

use edgematch::{Loaded, OnConflict, Store};

use crate::context::Context;
use crate::failure::Result;
use crate::output::count;
use crate::question::one_of;
use crate::schema::{self, SchemaArgs};
use crate::source::{InputArgs, describe_reading};

/// Add graphs to a new or existing store, all of them or none
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch load molecules.em molecules.sdf.gz --weight element=2")]
pub struct Load {
    /// The store's folder, which is made if there is none
    store: PathBuf,
    /// Files and folders of graphs, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// What to do with a graph whose id is taken
    #[arg(long, value_parser = one_of::<OnConflict>(OnConflict::ALL.map(OnConflict::name)), ignore_case = true, value_name = "POLICY", default_value = "error")]
    on_conflict: OnConflict,
    /// Report each record that is malformed or refused, and load the others
    #[arg(long)]
    skip_invalid: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    schema: SchemaArgs,
}

impl Load {
    pub fn run(self, context: &mut Context) -> Result {
        let (started, console) = (Instant::now(), &context.console);
        let store = Store::open_or_create(&self.store, self.schema.options()?)?;
        let mut load = self.input.load(&store, &self.input.resolve(&self.inputs)?).on_conflict(self.on_conflict);
        if self.skip_invalid {
            load = load.skip_invalid(|error| console.note(format_args!("skipped: {error}")));
        }
        let Loaded { commit, read, invalid, renamed, .. } = load.control(context.catch_interrupts()).run()?;

        let snapshot = store.snapshot()?;
        describe_reading(console, &read);
        if renamed > 0 {
            console.note(format_args!("Added a suffix to {}, to keep them unique", count(renamed, "generated id")));
        }
        schema::describe(console, &commit, snapshot.schema());
        if commit.fitted && snapshot.is_provisional() {
            console.note("The schema is provisional: it is fitted again as the store grows to 1,000 graphs");
        }
        context.out.record(vec![
            ("added", commit.added.into()),
            ("replaced", commit.replaced.into()),
            ("skipped", commit.skipped.into()),
            ("invalid", invalid.into()),
            ("graphs", commit.graphs.into()),
            ("not_compared", commit.not_compared.into()),
            ("outgrown", commit.outgrown.into()),
            ("seconds", (started.elapsed().as_millis() as f64 / 1e3).into()),
        ])
    }
}
