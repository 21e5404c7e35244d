//! The `edgematch` command. It parses arguments and prints results; the library does the work.

mod answers;
mod commands;
mod console;
mod context;
mod edit;
mod failure;
mod output;
mod queries;
mod question;
mod report;
mod sample;
mod schema;
mod source;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::Format;

/// It makes a load about a tenth quicker than the system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Exact similarity search over attributed graphs.
#[derive(Parser)]
#[command(name = "edgematch", version, max_term_width = 120, after_help = EXAMPLE)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How results are written: aligned for reading, one JSON object a line, or CSV
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t, help_heading = "Common options")]
    format: Format,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    threads: Option<NonZeroUsize>,
}

const EXAMPLE: &str = "Example:
  edgematch load molecules.em sample:molecules
  edgematch search molecules.em --smiles 'CC(=O)Nc1ccc(O)cc1' -k 5";

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut context = Context::new(arguments.format);
    let result = limit_threads(arguments.threads).and_then(|()| arguments.command.run(&mut context));
    let flushed = context.out.flush();
    context.console.clear();
    result.and(flushed).map_or_else(|failure| failure.report(&context.console), |()| ExitCode::SUCCESS)
}

/// Without a limit, the pool starts only if some work asks for it. With a limit of one, no thread starts at all.
fn limit_threads(threads: Option<NonZeroUsize>) -> Result {
    let Some(threads) = threads.map(NonZeroUsize::get) else { return Ok(()) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    let pool = if threads == 1 { pool.use_current_thread() } else { pool };
    pool.build_global().map_err(|cause| Failure::Other(format!("cannot start {threads} threads: {cause}")))
}
