//! The M-tree beside `acap`'s VP-tree: ten nearest neighbors, one query at a time on one thread.
//!
//! Every index must return the distances that a scan finds.

mod costs;

use std::cell::Cell;
use std::time::Instant;

use acap::knn::NearestNeighbors;
use acap::vp::FlatVpTree;
use edgematch::custom::{DecodeError, Metric, MetricIndex};
use edgematch::{Graph, Method, Preset, Schema, SchemaOptions, Store};

use self::costs::Costs;

/// How many neighbors a query asks for.
pub const NEIGHBORS: usize = 10;
/// How many words are taken out of a list to be the queries.
pub const WORD_QUERIES: usize = 100;

/// A measurement, or why there is none.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One index on one set.
#[derive(Clone, Debug)]
pub struct Row {
    /// What was measured.
    pub index: String,
    /// The number of stored objects.
    pub objects: usize,
    /// The mean number of distances a query.
    pub distances: f64,
    /// The mean time of a query.
    pub milliseconds: f64,
}

/// What a scan finds for a set's queries.
struct Truth {
    objects: usize,
    /// For each query its neighbors' distances, and how far from them an answer may be.
    answers: Vec<(Vec<f64>, f64)>,
}

impl Truth {
    /// Times `search`, which gives the neighbors' distances and how many it computed, and checks its answers.
    fn measure<'q, Q>(
        &self,
        index: &str,
        queries: &'q [Q],
        search: impl Fn(&'q Q) -> Result<(Vec<f64>, u64)>,
    ) -> Result<Row> {
        let start = Instant::now();
        let answers = queries.iter().map(search).collect::<Result<Vec<_>>>()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3 / queries.len() as f64;
        for (query, ((found, _), (expected, error))) in answers.iter().zip(&self.answers).enumerate() {
            if found.len() != expected.len() || !found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= *error) {
                return Err(format!("{index} gives {found:?} for query {query}, but a scan gives {expected:?}").into());
            }
        }
        let distances = answers.iter().map(|answer| answer.1).sum::<u64>() as f64 / queries.len() as f64;
        Ok(Row { index: index.into(), objects: self.objects, distances, milliseconds })
    }

    fn peer<T>(&self, name: &str, objects: &[T], queries: &[T], distance: impl Fn(&T, &T) -> f64) -> Result<Row> {
        let calls = Cell::new(0);
        let counted = |a: &T, b: &T| {
            calls.set(calls.get() + 1);
            distance(a, b)
        };
        let tree = FlatVpTree::balanced(objects.iter().map(|object| Point(object, &counted)));
        self.measure(name, queries, |query| {
            calls.set(0);
            let found = tree.k_nearest(&Point(query, &counted), NEIGHBORS);
            Ok((found.iter().map(|neighbor| neighbor.distance).collect(), calls.get()))
        })
    }

    fn host<M: Metric>(&self, metric: M, objects: &[M::Object], queries: &[M::Object]) -> Result<Row> {
        let folder = tempfile::tempdir()?;
        let index = MetricIndex::build(folder.path().join("index"), metric, objects)?;
        self.measure(&format!("`MetricIndex`, {} pivots", index.pivots()), queries, |query| {
            let found = index.nearest(query, NEIGHBORS)?;
            Ok((found.hits.iter().map(|hit| hit.distance).collect(), found.computed))
        })
    }
}

/// An object with its metric, as `acap` wants it.
struct Point<'a, T, F>(&'a T, &'a F);

impl<T, F: Fn(&T, &T) -> f64> acap::distance::Proximity for Point<'_, T, F> {
    type Distance = f64;

    fn distance(&self, other: &Self) -> f64 {
        self.1(self.0, other.0)
    }
}

/// Graphs under the paper's costs: the peer, then the store's M-tree, then a host's index, each given to `report`.
pub fn graphs(graphs: &[Graph], queries: &[Graph], mut report: impl FnMut(Row) -> Result<()>) -> Result<()> {
    if graphs.is_empty() || queries.is_empty() {
        return Err("there must be at least one graph and one query".into());
    }
    let schema: Schema = SchemaOptions::default().preset(Preset::Paper).fit(graphs)?;
    let costs = Costs::new(&schema, graphs.iter().chain(queries))?;
    let store = Store::temporary(schema.clone())?;
    let mut batch = store.write()?;
    batch.extend(graphs)?;
    batch.commit()?;
    let snapshot = store.snapshot()?;

    // The engine's stated precision, for the largest graph that a query can meet.
    let most_edges = graphs.iter().chain(queries).map(|graph| graph.edges().len()).max().unwrap_or(0);
    let error = 1e-5 * schema.largest_cost() * most_edges as f64;
    let distances = |found: &edgematch::Hits| found.iter().map(|hit| hit.distance).collect();
    let scans = snapshot.search_batch(queries).method(Method::Scan).nearest(NEIGHBORS)?;
    let truth = Truth { objects: graphs.len(), answers: scans.iter().map(|scan| (distances(scan), error)).collect() };

    let [stored, asked] = [graphs, queries].map(|graphs| Vec::from_iter(graphs.iter().map(|graph| costs.plain(graph))));
    report(truth.peer("`acap` VP-tree with `lsap`", &stored, &asked, |a, b| costs.distance(a, b))?)?;
    report(truth.measure("store, `mtree`", queries, |query| {
        let found = snapshot.search(query).method(Method::Mtree).nearest(NEIGHBORS)?;
        Ok((distances(&found), found.stats.refined))
    })?)?;
    let (metric, [stored, asked]) = costs.host_metric([graphs, queries]);
    report(truth.host(metric, &stored, &asked)?)
}

/// Words under the Levenshtein distance: the peer, then a host's index. A seeded sample is taken out as the queries.
pub fn words(mut words: Vec<String>, mut report: impl FnMut(Row) -> Result<()>) -> Result<()> {
    if words.len() <= WORD_QUERIES {
        return Err(format!("the list must have more than {WORD_QUERIES} words").into());
    }
    let mut random = fastrand::Rng::with_seed(1);
    let queries: Vec<String> = (0..WORD_QUERIES).map(|_| words.remove(random.usize(..words.len()))).collect();
    let scan = |query| {
        let mut distances: Vec<f64> = words.iter().map(|word| Levenshtein.distance(query, word)).collect();
        distances.sort_unstable_by(f64::total_cmp);
        (distances[..NEIGHBORS.min(words.len())].to_vec(), 0.0)
    };
    let truth = Truth { objects: words.len(), answers: queries.iter().map(scan).collect() };
    report(truth.peer("`acap` VP-tree", &words, &queries, |a, b| Levenshtein.distance(a, b))?)?;
    report(truth.host(Levenshtein, &words, &queries)?)
}

/// It never gives up early, so that both trees call the same function.
struct Levenshtein;

impl Metric for Levenshtein {
    type Object = String;

    fn name(&self) -> &str {
        "words"
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn distance(&self, a: &String, b: &String) -> f64 {
        strsim::levenshtein(a, b) as f64
    }

    fn decode(&self, bytes: &[u8]) -> std::result::Result<String, DecodeError> {
        Ok(String::from_utf8(bytes.to_vec())?)
    }

    fn encode(&self, word: &String, out: &mut Vec<u8>) {
        out.extend_from_slice(word.as_bytes());
    }
}
