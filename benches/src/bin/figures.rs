//! Prints the two papers' experiments as Markdown tables.

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use edgematch::{Preset, SchemaOptions};
use edgematch_benches::figures::{Collection, MatchRow, Matches};
use edgematch_benches::trees::{NEIGHBORS, Result};

/// The number of regions at which `k` varies, and its values.
const VARIED_K: (usize, [usize; 5]) = (3, [1, 5, 20, 50, 100]);

/// Redoes Kriegel and Schönauer's figure 5, and Bartolini, Ciaccia and Patella's figure 3
#[derive(Parser)]
struct Arguments {
    /// A file or folder of graphs or images
    graphs: PathBuf,
    /// The queries [default: graphs of the collection]
    queries: Option<PathBuf>,
    /// How many of the queries to use
    #[arg(long, value_name = "N", default_value_t = 100)]
    sample: usize,
    /// Print only this table
    #[arg(long, value_enum)]
    only: Option<Table>,
    /// The numbers of query regions [default: 1 to 10]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    regions: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Table {
    /// Figure 5: what the filters remove
    Filter,
    /// Figure 3: best matches against the number of regions
    Regions,
    /// Figure 3: best matches against k
    K,
}

fn main() -> ExitCode {
    report(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn report(arguments: &Arguments) -> Result<()> {
    let wanted = |table| arguments.only.is_none_or(|only| only == table);
    let load = |schema| Collection::load(&arguments.graphs, arguments.queries.as_deref(), arguments.sample, schema);
    if wanted(Table::Filter) {
        filter_table(&load(SchemaOptions::default().preset(Preset::Paper))?)?;
    }
    if wanted(Table::Regions) || wanted(Table::K) {
        let collection = load(SchemaOptions::default())?;
        let matches = collection.best_matches()?;
        if wanted(Table::Regions) {
            let chosen = |regions: &usize| arguments.regions.is_empty() || arguments.regions.contains(regions);
            match_table(&collection, &matches, (1..=matches.regions).filter(chosen).map(|count| (count, NEIGHBORS)))?;
        }
        if wanted(Table::K) {
            match_table(&collection, &matches, VARIED_K.1.map(|k| (VARIED_K.0.min(matches.regions), k)))?;
        }
    }
    Ok(())
}

fn filter_table(collection: &Collection) -> Result<()> {
    let ((graphs, queries), mut out) = (collection.counts(), stdout());
    writeln!(out, "The share of {graphs} graphs that is removed: {queries} range queries, the paper's costs.\n")?;
    writeln!(out, "| result | by the paper's filter | by the filter vectors | before the solver |\n|--:|--:|--:|--:|")?;
    for row in collection.filter_rates()? {
        let cells = [row.returned, row.paper, row.vectors, row.cascade].map(|share| format!("{:.1}%", 100.0 * share));
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    Ok(writeln!(out)?)
}

fn match_table(
    collection: &Collection,
    matches: &Matches<'_>,
    cases: impl IntoIterator<Item = (usize, usize)>,
) -> Result<()> {
    let (graphs, queries, mut out) = (collection.counts().0, matches.queries(), stdout());
    writeln!(out, "Best matches among {graphs} graphs: means of {queries} queries, on one thread.\n")?;
    let candidates = "ERASE candidates | A0^WS candidates | auto candidates";
    writeln!(out, "| regions | k | {candidates} | ERASE ms | A0^WS ms | auto ms | `lsap` scan ms | `lsap` / auto |")?;
    writeln!(out, "|{}", "--:|".repeat(10))?;
    for (regions, k) in cases {
        let MatchRow { candidates, milliseconds, peer_milliseconds } = matches.measure(regions, k)?;
        let candidates = candidates.map(|count| format!("{count:.0}")).join(" | ");
        let peer =
            peer_milliseconds.map_or("– | –".into(), |peer| format!("{peer:.2} | {:.1}", peer / milliseconds[2]));
        let milliseconds = milliseconds.map(|time| format!("{time:.3}")).join(" | ");
        writeln!(out, "| {regions} | {k} | {candidates} | {milliseconds} | {peer} |")?;
    }
    Ok(writeln!(out)?)
}
