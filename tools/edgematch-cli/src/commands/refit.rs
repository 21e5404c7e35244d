use std::path::PathBuf;

use edgematch::Store;

use crate::context::Context;
use crate::failure::Result;
use crate::schema::{self, SchemaArgs};

/// Fit the schema again to the stored graphs, keeping earlier choices that no option overrides
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch refit molecules.em --weight edge.order=0.5 --derive none")]
pub struct Refit {
    /// The store
    store: PathBuf,
    #[command(flatten)]
    schema: SchemaArgs,
}

impl Refit {
    pub fn run(self, context: &mut Context) -> Result {
        let store = Store::open(&self.store)?;
        let commit = store.refit(self.schema.options()?, context.catch_interrupts())?;
        schema::describe(&context.console, &commit, store.snapshot()?.schema());
        context.out.record(vec![("graphs", commit.graphs.into()), ("not_compared", commit.not_compared.into())])
    }
}
