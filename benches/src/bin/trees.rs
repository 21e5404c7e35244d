//! Prints a Markdown table of the M-tree's distances and times beside those of `acap`'s VP-tree.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use edgematch::Graph;
use edgematch_benches::trees::{self, NEIGHBORS, Result, Row};
use edgematch_formats::{ReadOptions, read};

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let ([graphs, queries] | [graphs, queries, _]) = &paths[..] else {
        eprintln!("usage: trees GRAPHS QUERIES [WORDS]");
        return ExitCode::from(2);
    };
    let outcome = report(graphs, queries, paths.get(2)).inspect_err(|error| eprintln!("error: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn report(graphs: &Path, queries: &Path, words: Option<&PathBuf>) -> Result<()> {
    let list = |path: &PathBuf| std::fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()));
    let (stored, queries, list) = (load(graphs)?, load(queries)?, words.map(list).transpose()?);
    writeln!(
        stdout(),
        "{NEIGHBORS} nearest neighbors, on one thread. Distances include pivots and routing objects.\n"
    )?;
    writeln!(stdout(), "| set | index | distances a query | of the set | of acap's | ms a query | times faster |")?;
    writeln!(stdout(), "|---|---|--:|--:|--:|--:|--:|")?;
    trees::graphs(&stored, &queries, printer(graphs))?;
    if let Some((path, list)) = words.zip(list) {
        let words = list.trim_start_matches('\u{feff}').split_whitespace().map(String::from);
        trees::words(words.collect(), printer(path))?;
    }
    Ok(())
}

fn load(path: &Path) -> Result<Vec<Graph>> {
    read(&[path], &ReadOptions::default()).map(|record| Ok(record?.graph)).collect()
}

/// Prints the rows of one set, each held against the first.
fn printer(set: &Path) -> impl FnMut(Row) -> Result<()> {
    let (set, mut peer) = (set.file_stem().unwrap_or_default().to_string_lossy().replace('|', "\\|"), None);
    move |Row { index, objects, distances, milliseconds }| {
        let (peer_distances, peer_time) = *peer.get_or_insert((distances, milliseconds));
        let (share, ratio) = (100.0 * distances / objects as f64, distances / peer_distances);
        let speed = peer_time / milliseconds;
        Ok(writeln!(
            stdout(),
            "| {set} | {index} | {distances:.1} | {share:.2}% | {ratio:.2} | {milliseconds:.3} | {speed:.1} |"
        )?)
    }
}
