//! Prints Markdown tables of what single inserts cost, and of queries after them.
//!
//! The stores are made in the temporary folder, so point `TMPDIR` at the disk that is to be measured.

use std::error::Error;
use std::io::{Write, stdout};
use std::path::PathBuf;

use edgematch_benches::writes::{Times, measure};

fn main() -> Result<(), String> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let paths = paths.try_into().map_err(|_| "usage: writes GRAPHS QUERIES")?;
    report(paths).map_err(|error| error.to_string())
}

fn report([graphs, queries]: [PathBuf; 2]) -> Result<(), Box<dyn Error>> {
    let (report, mut out) = (measure(&graphs, &queries)?, stdout());
    writeln!(out, "Milliseconds, over {} single inserts and after {} deletes.\n", report.inserted, report.deleted)?;
    writeln!(out, "| | mean | median | 99% | worst | ratio of means |\n|---|--:|--:|--:|--:|--:|")?;
    let mut row = |name: &str, times: &Times, baseline: &Times| {
        let [median, most, worst] = [0.5, 0.99, 1.0].map(|share| times.quantile(share));
        let (mean, ratio) = (times.mean(), times.mean() / baseline.mean());
        writeln!(out, "| {name} | {mean:.3} | {median:.3} | {most:.3} | {worst:.1} | {ratio:.2} |")
    };
    row("bare append and sync", &report.append, &report.append)?;
    row("durable insert", &report.insert, &report.append)?;
    row("10-NN, freshly loaded", &report.fresh, &report.fresh)?;
    Ok(row("10-NN, after the inserts and deletes", &report.grown, &report.fresh)?)
}
