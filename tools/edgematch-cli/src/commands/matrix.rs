use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::failure::Result;
use crate::question::WhereArgs;
use crate::source::SourceArgs;

/// Write the distances of all pairs as a NumPy file of float64, and the graphs' ids beside it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch matrix molecules.em -o distances.npy --where \"mass < 260\"")]
pub struct Matrix {
    #[command(flatten)]
    source: SourceArgs,
    /// Where the matrix goes; the ids go to FILE.ids.json
    #[arg(short, long, value_name = "FILE.npy", help_heading = None::<&str>)]
    output: PathBuf,
    #[command(flatten, next_help_heading = None)]
    only: WhereArgs,
}

impl Matrix {
    pub fn run(self, context: &mut Context) -> Result {
        let snapshot = self.source.open(context, false)?;
        let ids = self.only.narrow(snapshot.mine()).control(context.catch_interrupts()).write_matrix(&self.output)?;
        let name = |path: &Path| path.display().to_string().into();
        context.out.record(vec![("matrix", name(&self.output)), ("ids", name(&ids))])
    }
}
