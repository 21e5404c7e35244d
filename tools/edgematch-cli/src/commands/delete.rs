use std::collections::HashSet;
use std::path::PathBuf;

use edgematch::Store;

use crate::context::Context;
use crate::failure::Result;

/// Delete graphs by id; an unknown id is an error, and then none is deleted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch delete molecules.em m17 m18")]
pub struct Delete {
    /// The store
    store: PathBuf,
    /// The ids of the graphs
    #[arg(required = true, value_name = "ID", allow_negative_numbers = true)]
    ids: Vec<String>,
}

impl Delete {
    pub fn run(self, context: &mut Context) -> Result {
        let mut batch = Store::open(&self.store)?.write_with(context.catch_interrupts())?;
        let mut seen = HashSet::new();
        self.ids.iter().filter(|&id| seen.insert(id)).try_for_each(|id| batch.delete(id))?;
        let commit = batch.commit()?;
        context.out.record(vec![("deleted", commit.deleted.into()), ("graphs", commit.graphs.into())])
    }
}
