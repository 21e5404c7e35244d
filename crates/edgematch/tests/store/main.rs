//! The store, through its public API. `EDGEMATCH_LONG=1` runs far more cases, and `--nocapture` shows how many.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod answers;
mod batches;
mod child;
mod damage;
mod faults;
mod fixture;
mod folders;
#[cfg(feature = "formats")]
mod loading;
mod medium;
mod memory;
mod model;
mod processes;
mod schemas;
mod script;
mod sharing;
mod simulated;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edgematch::{Commit, Graph, OsDisk, SchemaOptions, Store, StoreOptions};
use tempfile::TempDir;

/// An amount of work, by the mode of the run.
fn scale(quick: usize, long: usize) -> usize {
    if std::env::var_os("EDGEMATCH_LONG").is_some_and(|value| value == "1") { long } else { quick }
}

/// Runs work in a pool of one thread, which spares thousands of tiny stores the handing over between threads.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

/// A path of three vertices, whose values follow from `seed`.
fn graph(id: &str, seed: usize) -> Graph {
    let mut graph = Graph::new(id);
    graph.set_property("seed", seed);
    for vertex in 0..3 {
        graph.add_vertex([("x", (seed * 7 + vertex) % 100)]);
    }
    for edge in 0..2 {
        graph.add_edge(edge, edge + 1, [("kind", ["line", "arc"][(seed + edge) % 2])]).unwrap();
    }
    graph
}

fn graphs(seeds: Range<usize>) -> Vec<Graph> {
    seeds.map(|seed| graph(&format!("g{seed}"), seed)).collect()
}

fn options() -> StoreOptions {
    Store::options().disk(Arc::new(OsDisk::unsynced()))
}

/// A path at which nothing is yet, and the guard of its parent.
fn place() -> (TempDir, PathBuf) {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("store");
    (parent, path)
}

fn add(store: &Store, graphs: &[Graph]) -> Commit {
    let mut batch = store.write().unwrap();
    batch.extend(graphs).unwrap();
    batch.commit().unwrap()
}

/// A store whose first load is `graphs(0..len)`.
fn loaded(len: usize) -> (TempDir, Store) {
    let (parent, path) = place();
    let store = options().create_on_commit(path, SchemaOptions::default()).unwrap();
    add(&store, &graphs(0..len));
    (parent, store)
}

fn contents(store: &Store) -> Vec<Graph> {
    store.snapshot().unwrap().graphs().collect::<Result<_, _>>().unwrap()
}

fn reopened(store: &Store) -> Store {
    options().open(store.path()).unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn files_ending(store: &Store, extension: &str) -> Vec<PathBuf> {
    files(store.path()).into_iter().filter(|path| path.extension().is_some_and(|end| end == extension)).collect()
}
