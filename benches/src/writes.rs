//! What a durable single insert costs, and how fast a store that has grown by them answers.

use std::error::Error;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use edgematch::{Graph, Snapshot, Store};
use edgematch_formats::ReadOptions;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many graphs are inserted, if the input has as many.
pub const INSERTS: usize = 10_000;
/// Inserts and bare appends take turns in runs of this length, so that both meet the disk in the same moods.
const RUN: usize = 100;
/// How many graphs one commit deletes. So few go through the log, and leave the segments as they are.
const DELETED_TOGETHER: usize = 20;

/// The times of many calls, shortest first.
#[derive(Debug)]
pub struct Times(Vec<Duration>);

impl Times {
    fn new(mut times: Vec<Duration>) -> Self {
        times.sort();
        Self(times)
    }

    /// The mean, in milliseconds.
    pub fn mean(&self) -> f64 {
        1e3 * self.0.iter().sum::<Duration>().as_secs_f64() / self.0.len() as f64
    }

    /// The milliseconds that this share of the calls stay within; 1 gives the worst.
    pub fn quantile(&self, share: f64) -> f64 {
        1e3 * self.0[((self.0.len() - 1) as f64 * share) as usize].as_secs_f64()
    }
}

/// The outcome of [`measure`].
#[derive(Debug)]
pub struct Report {
    /// How many graphs were inserted.
    pub inserted: usize,
    /// How many of them were then deleted.
    pub deleted: usize,
    /// A batch of one graph, from its start to its commit, with any fitting and merging.
    pub insert: Times,
    /// Appending the same graph's record to a file, and syncing its data.
    pub append: Times,
    /// A 10-NN query on the store that took the inserts and deletes.
    pub grown: Times,
    /// The same on a store that was loaded at once with the same graphs and schema.
    pub fresh: Times,
}

/// Inserts graphs one by one into an empty store in the temporary folder, deletes a fifth, and searches.
pub fn measure(graphs: &Path, queries: &Path) -> Result<Report> {
    let (mut graphs, queries, folder) = (read(graphs)?, read(queries)?, tempfile::tempdir()?);
    let store = Store::create(folder.path().join("grown"), edgematch::SchemaOptions::default())?;
    let (insert, append) = insert(&store, &graphs, File::create(folder.path().join("bare"))?)?;

    fastrand::Rng::with_seed(1).shuffle(&mut graphs);
    let doomed = &graphs[..graphs.len() / 5];
    for group in doomed.chunks(DELETED_TOGETHER) {
        let mut batch = store.write()?;
        group.iter().try_for_each(|graph| batch.delete(&graph.id))?;
        batch.commit()?;
    }

    let grown = store.snapshot()?;
    let fresh = Store::create(folder.path().join("fresh"), grown.schema().clone())?;
    let mut batch = fresh.write()?;
    grown.graphs().try_for_each(|graph| batch.add(graph?).map(drop))?;
    batch.commit()?;
    let [grown, fresh] = search([grown, fresh.snapshot()?], &queries)?;
    Ok(Report { inserted: graphs.len(), deleted: doomed.len(), insert, append, grown, fresh })
}

fn read(path: &Path) -> Result<Vec<Graph>> {
    let records = edgematch_formats::read(&[path], &ReadOptions::default()).take(INSERTS);
    let graphs = records.map(|record| Ok(record?.graph)).collect::<Result<Vec<_>>>()?;
    if graphs.is_empty() { Err(format!("{}: no graph was read", path.display()).into()) } else { Ok(graphs) }
}

fn insert(store: &Store, graphs: &[Graph], mut bare: File) -> Result<(Times, Times)> {
    let (mut inserts, mut appends) = (Vec::new(), Vec::new());
    for run in graphs.chunks(RUN) {
        for graph in run {
            let started = Instant::now();
            let mut batch = store.write()?;
            batch.add(graph)?;
            batch.commit()?;
            inserts.push(started.elapsed());
        }
        for graph in run {
            let mut record = Vec::new();
            edgematch_graph::record::encode(graph, &mut record);
            let started = Instant::now();
            bare.write_all(&record)?;
            bare.sync_data()?;
            appends.push(started.elapsed());
        }
    }
    Ok((Times::new(inserts), Times::new(appends)))
}

/// Each query's best time of three on each snapshot. Both must give the same hits.
fn search(snapshots: [Snapshot; 2], queries: &[Graph]) -> Result<[Times; 2]> {
    let mut best = [(); 2].map(|()| vec![Duration::MAX; queries.len()]);
    let mut answers = [Vec::new(), Vec::new()];
    for side in [0, 1].repeat(3) {
        for (query, best) in queries.iter().zip(&mut best[side]) {
            let hits = snapshots[side].search(query).nearest(10)?;
            *best = hits.stats.elapsed.min(*best);
            answers[side].extend(hits.iter().map(|hit| (hit.id.clone(), hit.distance)));
        }
    }
    if answers[0] == answers[1] { Ok(best.map(Times::new)) } else { Err("the two stores answer differently".into()) }
}
