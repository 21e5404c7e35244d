//! The readers, driven through files as a user would drive them.

mod files;
mod gspan;
#[cfg(feature = "images")]
mod images;
mod json;
#[cfg(feature = "molecules")]
mod molecules;
mod tables;
mod tudataset;
mod xml;

use std::path::{Path, PathBuf};

use edgematch_formats::{Error, ReadOptions, read};
use edgematch_graph::{Graph, Value};
use tempfile::TempDir;

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

#[expect(clippy::unwrap_used, reason = "a test's own files")]
fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

fn outcomes(path: impl AsRef<Path>) -> Vec<Result<Graph, Error>> {
    read(&[path], &ReadOptions::default()).map(|record| record.map(|record| record.graph)).collect()
}

fn graphs(path: impl AsRef<Path>) -> Vec<Graph> {
    outcomes(path).into_iter().map(|graph| graph.unwrap_or_else(|error| panic!("{error}"))).collect()
}

fn ids(path: impl AsRef<Path>) -> Vec<String> {
    graphs(path).iter().map(|graph| graph.id.to_string()).collect()
}

/// The first error, whose message must hold all these words.
fn refusal(path: impl AsRef<Path>, words: &[&str]) -> Error {
    let error = outcomes(path).into_iter().find_map(Result::err).unwrap_or_else(|| panic!("no error about {words:?}"));
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error} lacks one of {words:?}");
    error
}

fn labels(table: &edgematch_graph::Table, name: &str) -> Vec<String> {
    (0..table.len()).map(|row| table.get(row, name).and_then(Value::label).unwrap_or_default().into()).collect()
}

#[cfg(not(feature = "molecules"))]
#[test]
fn molecules_name_their_feature() {
    refusal(case("molecules/salts.smi"), &["salts.smi", "feature `molecules`"]);
    refusal(case("molecules/v3000.mol"), &["v3000.mol", "feature `molecules`"]);
}

/// A graph's vertices in order, and its edges in any order and direction, by their attributes alone.
fn shape(graph: &Graph) -> (Vec<String>, Vec<String>) {
    let row = |table: &edgematch_graph::Table, row| {
        let cells = table.row(row).filter(|(name, value)| *name != "id" && !value.is_missing());
        let cells: std::collections::BTreeMap<_, _> =
            cells.map(|(name, value)| (name, (value.as_number().is_some(), value.label()))).collect();
        format!("{cells:?}")
    };
    let edge = |(edge, &[a, b]): (usize, &[u32; 2])| format!("{} {} {}", a.min(b), a.max(b), row(graph.edges(), edge));
    let mut edges: Vec<_> = graph.ends().iter().enumerate().map(edge).collect();
    edges.sort();
    ((0..graph.vertices().len()).map(|vertex| row(graph.vertices(), vertex)).collect(), edges)
}

fn shapes(path: impl AsRef<Path>) -> Vec<(Vec<String>, Vec<String>)> {
    graphs(path).iter().map(shape).collect()
}

fn property(graph: &Graph, name: &str) -> String {
    graph.property(name).and_then(Value::label).unwrap_or_default().into()
}
