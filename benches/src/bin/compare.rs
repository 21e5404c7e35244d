//! Compares edgematch with the scan and with its peers.

use std::process::ExitCode;

use clap::Parser;
use edgematch_benches::compare::Plan;

fn main() -> ExitCode {
    let outcome = Plan::parse().run(&mut std::io::stdout()).inspect_err(|error| eprintln!("error: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
