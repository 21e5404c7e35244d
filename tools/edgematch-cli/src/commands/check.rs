use std::path::PathBuf;

use edgematch::Store;

use crate::context::Context;
use crate::failure::Result;

/// Read a whole store, and verify its checksums, records and indexes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch check molecules.em")]
pub struct Check {
    /// The store
    store: PathBuf,
}

impl Check {
    pub fn run(self, context: &mut Context) -> Result {
        // A data file is not indexed here: a store that has lost its manifest must fail, and never pass as data.
        let snapshot = Store::open(&self.store)?.snapshot()?;
        snapshot.check(&context.control)?;
        let (graphs, bytes) = (snapshot.len().into(), snapshot.size_on_disk().into());
        context.out.record(vec![("sound", true.into()), ("graphs", graphs), ("bytes", bytes)])
    }
}
