//! Writes the graphs of the given files and folders as node-link JSON lines. With `--count`, only counts them.

use std::io::{BufWriter, Write, stdout};
use std::process::ExitCode;

use edgematch_formats::{ReadOptions, read, write_json};

fn convert() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, inputs): (Vec<_>, Vec<_>) = std::env::args_os().skip(1).partition(|argument| argument == "--count");
    let mut out = BufWriter::new(stdout().lock());
    let mut reader = read(&inputs, &ReadOptions::default());
    let (mut graphs, mut vertices, mut edges) = (0, 0, 0);
    for record in &mut reader {
        let graph = record?.graph;
        graphs += 1;
        vertices += graph.vertices().len();
        edges += graph.edges().len();
        if flags.is_empty() {
            write_json(&graph, &mut out)?;
        }
    }
    if !flags.is_empty() {
        let merged = reader.summary().rows_merged;
        writeln!(out, "{graphs} graphs, {vertices} vertices, {edges} edges, {merged} rows merged")?;
    }
    Ok(out.flush()?)
}

fn main() -> ExitCode {
    convert().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
