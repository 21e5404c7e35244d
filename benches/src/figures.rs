//! The two papers' experiments, redone on any collection. Every answer is held against a scan's.

mod peer;

use std::path::Path;
use std::time::{Duration, Instant};

use edgematch::{Graph, MatchMethod, Method, SchemaOptions, Snapshot, Store};

use self::peer::Peer;
use crate::trees::Result;

/// The shares of the collection that the range queries return.
pub const SHARES: [f64; 3] = [0.01, 0.05, 0.1];
/// The most regions that a query for best matches has.
pub const MOST_REGIONS: usize = 10;
/// The methods of a [`MatchRow`], in order.
pub const METHODS: [MatchMethod; 3] = [MatchMethod::Scan, MatchMethod::A0ws, MatchMethod::Auto];
/// A quick method runs its queries again until it has been timed for this long.
const LEAST_TIME: Duration = Duration::from_millis(50);

/// A loaded collection and its queries.
#[derive(Debug)]
pub struct Collection {
    snapshot: Snapshot,
    queries: Vec<Graph>,
}

/// The range queries of one size of result. All figures are shares of the collection, and means over the queries.
#[derive(Clone, Copy, Debug, Default)]
pub struct FilterRow {
    /// What the queries return: the share that was asked for, and any ties with the last of it.
    pub returned: f64,
    /// What the paper's filter removes.
    pub paper: f64,
    /// What the filter vectors remove.
    pub vectors: f64,
    /// What is removed before the solver starts, by the filter vectors and the later bounds.
    pub cascade: f64,
}

/// Best matches for one number of regions and of hits. All figures are means for one query, on one thread.
#[derive(Clone, Copy, Debug)]
pub struct MatchRow {
    /// The graphs that reach random access, for each of [`METHODS`].
    pub candidates: [f64; 3],
    /// The time of each of [`METHODS`].
    pub milliseconds: [f64; 3],
    /// The time of a scan with `lsap`; `None` for attributes that it cannot compare.
    pub peer_milliseconds: Option<f64>,
}

impl Collection {
    /// Loads a file or folder, and takes a seeded sample of up to `most` of the queries, or else of its own graphs.
    pub fn load(graphs: &Path, queries: Option<&Path>, most: usize, schema: SchemaOptions) -> Result<Self> {
        let store = Store::temporary(schema)?;
        store.load(&[graphs]).run()?;
        let (snapshot, mut random) = (store.snapshot()?, fastrand::Rng::with_seed(1));
        let all: Result<Vec<Graph>> = match queries {
            Some(path) => snapshot.read(&[path], None).map(|record| Ok(record?.graph)).collect(),
            None => snapshot.graphs().map(|graph| Ok(graph?)).collect(),
        };
        let mut queries = all?;
        random.shuffle(&mut queries);
        queries.truncate(most);
        if queries.is_empty() { Err("there must be at least one query".into()) } else { Ok(Self { snapshot, queries }) }
    }

    /// The number of graphs, and of queries.
    pub fn counts(&self) -> (usize, usize) {
        (self.snapshot.len(), self.queries.len())
    }

    /// Kriegel and Schönauer's figure 5, a row for each of [`SHARES`]. The schema must be the paper's.
    pub fn filter_rates(&self) -> Result<[FilterRow; 3]> {
        let (graphs, mut rows) = (self.snapshot.len() as f64, [FilterRow::default(); 3]);
        let share = |count: f64| count / graphs / self.queries.len() as f64;
        for query in &self.queries {
            let search = |method| self.snapshot.search(query).method(method);
            let all = search(Method::Scan).nearest(usize::MAX)?;
            for (row, wanted) in rows.iter_mut().zip(SHARES) {
                let radius = all[(wanted * graphs).ceil() as usize - 1].distance;
                let expected = &all[..all.partition_point(|hit| hit.distance <= radius)];
                let checked = |method| -> Result<_> {
                    let found = search(method).within(radius)?;
                    if *found == *expected { Ok(found.stats) } else { Err(differs(method, query)) }
                };
                let (paper, own) = (checked(Method::PaperFilter)?, checked(Method::Auto)?);
                row.returned += share(expected.len() as f64);
                row.paper += share(graphs - paper.candidates as f64);
                row.vectors += share(graphs - own.candidates as f64);
                row.cascade += share(graphs - own.refined as f64);
            }
        }
        Ok(rows)
    }

    /// Prepares Bartolini, Ciaccia and Patella's figure 3, from the queries that have enough regions.
    pub fn best_matches(&self) -> Result<Matches<'_>> {
        let regions = self.queries.iter().map(|query| query.vertices().len()).max().unwrap_or(0).min(MOST_REGIONS);
        let mut random = fastrand::Rng::with_seed(1);
        let shuffled = |query: &Graph| {
            let mut order = Vec::from_iter(0..query.vertices().len());
            random.shuffle(&mut order);
            (query.clone(), order)
        };
        let queries = self.queries.iter().filter(|query| query.vertices().len() >= regions).map(shuffled).collect();
        Ok(Matches { snapshot: &self.snapshot, peer: Peer::new(&self.snapshot)?, queries, regions })
    }
}

/// Queries for best matches under the mean, each made of some regions of one picture.
pub struct Matches<'a> {
    snapshot: &'a Snapshot,
    peer: Option<Peer<'a>>,
    /// Each picture, and the order in which its regions are taken.
    queries: Vec<(Graph, Vec<usize>)>,
    /// The most regions that may be asked for.
    pub regions: usize,
}

impl Matches<'_> {
    /// The number of queries.
    pub fn queries(&self) -> usize {
        self.queries.len()
    }

    /// Measures the `k` best matches for queries of so many regions.
    pub fn measure(&self, regions: usize, k: usize) -> Result<MatchRow> {
        let part = |(picture, order): &(Graph, Vec<usize>)| {
            let mut query = Graph::new(picture.id.clone());
            for &vertex in order.iter().take(regions) {
                query.add_vertex(picture.vertices().row(vertex).map(|(name, value)| (name, value.clone())));
            }
            query
        };
        let queries: Vec<Graph> = self.queries.iter().map(part).collect();
        let (mut row, mut scans) =
            (MatchRow { candidates: [0.0; 3], milliseconds: [0.0; 3], peer_milliseconds: None }, None);
        for (place, method) in METHODS.into_iter().enumerate() {
            let answers;
            (answers, row.milliseconds[place]) =
                time(&queries, |query| Ok(self.snapshot.best_matches(query).method(method).top(k)?))?;
            row.candidates[place] =
                answers.iter().map(|hits| hits.stats.candidates as f64).sum::<f64>() / queries.len() as f64;
            let scans: &Vec<_> = scans.get_or_insert_with(|| answers.clone());
            if let Some(at) = answers.iter().zip(scans).position(|(found, scan)| **found != **scan) {
                return Err(differs(method, &queries[at]));
            }
        }
        let Some(peer) = &self.peer else { return Ok(row) };
        let Some(prepared) = queries.iter().map(|query| peer.prepare(query)).collect::<Option<Vec<_>>>() else {
            return Ok(row);
        };
        let (answers, milliseconds) = time(&prepared, |query| peer.best_scores(query, k))?;
        for ((scores, scan), query) in answers.iter().zip(scans.iter().flatten()).zip(&queries) {
            if scores.len() != scan.len() || !scores.iter().zip(scan).all(|(own, hit)| (own - hit.score).abs() <= 1e-5)
            {
                return Err(differs("lsap", query));
            }
        }
        Ok(MatchRow { peer_milliseconds: Some(milliseconds), ..row })
    }
}

fn differs(method: impl std::fmt::Display, query: &Graph) -> Box<dyn std::error::Error> {
    format!("{method} and the scan disagree on the query {}", query.id).into()
}

/// The answers, and the mean milliseconds of one.
fn time<Q, A>(queries: &[Q], answer: impl Fn(&Q) -> Result<A>) -> Result<(Vec<A>, f64)> {
    let (started, mut done) = (Instant::now(), 0);
    loop {
        let answers = queries.iter().map(&answer).collect::<Result<_>>()?;
        done += queries.len();
        if started.elapsed() >= LEAST_TIME {
            return Ok((answers, started.elapsed().as_secs_f64() * 1e3 / done as f64));
        }
    }
}
