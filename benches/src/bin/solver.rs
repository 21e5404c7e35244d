//! Prints a Markdown table of the assignment solver's times beside its peers'.

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

use edgematch_assign::levels;
use edgematch_benches::solver::{Costs, SIZES, measure};

fn main() -> ExitCode {
    match report(&mut stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn report(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let names: Vec<_> = levels().into_iter().map(|(name, _)| name).collect();
    writeln!(out, "Microseconds a solve; in brackets, how many times faster than lapjv.\n")?;
    writeln!(out, "| costs | n | lapjv | lsap | {} |", names.join(" | "))?;
    writeln!(out, "|---|{}", "--:|".repeat(3 + names.len()))?;
    for (name, costs) in [("L1", Costs::L1), ("ties", Costs::Ties)] {
        for n in SIZES {
            let row = measure(costs, n)?;
            write!(out, "| {name} | {n} | {:.2} | {:.2} |", row.lapjv, row.lsap)?;
            for (_, micros) in row.ours {
                write!(out, " {micros:.2} ({:.1}x) |", row.lapjv / micros)?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}
