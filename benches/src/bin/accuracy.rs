//! Prints how well graphs are classified and clustered, as Markdown tables.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use clap::Parser;
use edgematch::Compare;
use edgematch_benches::accuracy::{Accuracy, MIN_POINTS, Purity, SETS, read};
use edgematch_benches::trees::Result;

/// Measures k-NN accuracy on the IAM Graph Database, untuned and tuned
#[derive(Parser)]
struct Arguments {
    /// The folder that holds IAM's sets: Letter, GREC, AIDS, Protein and Mutagenicity
    folder: PathBuf,
    /// Leave the test splits unread: tune on the training split and score the validation split
    #[arg(long)]
    rehearse: bool,
    /// Measure only the sets whose names start with this
    #[arg(long, value_name = "NAME", default_value = "")]
    only: String,
    /// Take FOLDER as one labelled collection, and measure the purity of its clusters instead
    #[arg(long, conflicts_with_all = ["rehearse", "only"])]
    clusters: bool,
}

fn main() -> std::result::Result<(), String> {
    let arguments = Arguments::parse();
    let printed = if arguments.clusters { purity(&arguments.folder) } else { accuracy(&arguments) };
    printed.map_err(|error| error.to_string())
}

fn accuracy(Arguments { folder, rehearse, only, .. }: &Arguments) -> Result<()> {
    let (mut out, mut rows) = (stdout(), Vec::new());
    writeln!(out, "| set | graphs scored | IAM | untuned | tuned | k | compares | `tune` |")?;
    writeln!(out, "|---|--:|--:|--:|--:|--:|---|--:|")?;
    for set in SETS.iter().filter(|set| set.name.starts_with(only)) {
        let Accuracy { scored, untuned, tuned, tuning, seconds } = set.measure(folder, *rehearse)?;
        let (name, published, k, compare) = (set.name, set.published, tuning.after.k, tuning.schema.compare);
        writeln!(
            out,
            "| {name} | {scored} | {published:.1} | {untuned:.1} | {tuned:.1} | {k} | {compare} | {seconds:.1} s |"
        )?;
        rows.push([published, untuned, tuned]);
    }
    let [published, untuned, tuned] =
        [0, 1, 2].map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / rows.len() as f64);
    Ok(writeln!(out, "| mean | | {published:.1} | {untuned:.1} | {tuned:.1} | | | |")?)
}

fn purity(collection: &Path) -> Result<()> {
    let (mut out, graphs) = (stdout(), read(collection)?);
    writeln!(out, "DBSCAN on {} graphs, with {MIN_POINTS} points and the automatic radius.\n", graphs.len())?;
    writeln!(out, "| compares | radius | clusters | largest | coverage | purity |\n|---|--:|--:|--:|--:|--:|")?;
    for compare in [Compare::Edges, Compare::Vertices] {
        let Purity { radius, clusters, largest, coverage, purity } = Purity::measure(&graphs, compare)?;
        writeln!(out, "| {compare} | {radius:.3} | {clusters} | {largest} | {coverage:.1}% | {purity:.1}% |")?;
    }
    Ok(())
}
