//! Prints how well images are found, as Markdown tables.

use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Parser;
use edgematch::formats::Regions;
use edgematch_benches::figures::SHARES;
use edgematch_benches::retrieval::{HITS, Pictures, Scores, extraction_times};
use edgematch_benches::trees::Result;

/// How many images are timed.
const TIMED: usize = 200;

/// Measures the retrieval of images under each extractor
#[derive(Parser)]
struct Arguments {
    /// A folder of images, with a sub-folder for each class
    folder: PathBuf,
    /// What to measure
    #[arg(long, value_enum, default_value = "precision")]
    table: Table,
    /// The extractors whose precision is measured
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = Regions::ALL)]
    regions: Vec<Regions>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Table {
    /// Precision, and how often a halved JPEG finds its original first
    Precision,
    /// Kriegel and Schönauer's figure 5, under their extractor and preset
    Filter,
    /// The time from pixels to a graph
    Time,
}

fn main() -> std::result::Result<(), String> {
    let Arguments { folder, table, regions } = Arguments::parse();
    let printed = match table {
        Table::Precision => Pictures::open(&folder).and_then(|pictures| precision(&pictures, &regions)),
        Table::Filter => Pictures::open(&folder).and_then(|pictures| filter(&pictures)),
        Table::Time => extraction_times(&folder, TIMED).and_then(time),
    };
    printed.map_err(|error| error.to_string())
}

fn precision(pictures: &Pictures, extractors: &[Regions]) -> Result<()> {
    let mut out = stdout();
    writeln!(out, "Precision at {HITS} over {} images, each query left out of its hits.\n", pictures.count())?;
    writeln!(out, "| | edge matching | vertex matching | best matches | halved JPEG first |\n|---|--:|--:|--:|--:|")?;
    for &regions in extractors {
        let Scores { edges, vertices, best_matches, halved } = pictures.scores(regions)?;
        writeln!(out, "| `{regions}` | {edges:.3} | {vertices:.3} | {best_matches:.3} | {:.1}% |", 100.0 * halved)?;
    }
    let (precision, halved) = pictures.histogram_scores()?;
    Ok(writeln!(out, "\nA global HSV histogram (8×4×4, L1): {precision:.3}, and {:.1}%.", 100.0 * halved)?)
}

fn filter(pictures: &Pictures) -> Result<()> {
    let mut out = stdout();
    writeln!(
        out,
        "| result | with ties | the paper's filter removes | the filter vectors remove |\n|--:|--:|--:|--:|"
    )?;
    for (share, row) in SHARES.into_iter().zip(pictures.filter_rates()?) {
        let [share, returned, paper, vectors] = [share, row.returned, row.paper, row.vectors].map(|part| 100.0 * part);
        writeln!(out, "| {share:.0}% | {returned:.1}% | {paper:.1}% | {vectors:.1}% |")?;
    }
    Ok(())
}

fn time(milliseconds: [f64; 3]) -> Result<()> {
    let mut out = stdout();
    writeln!(out, "| | ms an image |\n|---|--:|")?;
    Regions::ALL
        .iter()
        .zip(milliseconds)
        .try_for_each(|(regions, time)| Ok(writeln!(out, "| `{regions}` | {time:.2} |")?))
}
