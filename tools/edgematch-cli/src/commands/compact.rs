use std::path::PathBuf;

use edgematch::Store;

use crate::context::Context;
use crate::failure::Result;

/// Merge a store's files, and free the space of deleted graphs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch compact molecules.em")]
pub struct Compact {
    /// The store
    store: PathBuf,
}

impl Compact {
    pub fn run(self, context: &mut Context) -> Result {
        let store = Store::open(&self.store)?;
        let before = store.snapshot()?.size_on_disk();
        store.compact(context.catch_interrupts())?;
        let after = store.snapshot()?;
        context.out.record(vec![
            ("graphs", after.len().into()),
            ("bytes_before", before.into()),
            ("bytes", after.size_on_disk().into()),
        ])
    }
}
