//! The two papers' experiments, redone on any collection. Every answer is held against a scan's.

mod peer;

use std::path::Path;

use edgematch::{Graph, MatchMethod, Method, Preset, SchemaOptions, Snapshot, Store};

use self::peer::Peer;
use crate::budget::{Budget, close, same_hits};
use crate::report::{NONE, Report, count, number, percent, ratio};
use crate::sets::{Set, snapshot};
use crate::{NEIGHBORS, Result};

/// The shares of the collection that the range queries return.
pub const SHARES: [f64; 3] = [0.01, 0.05, 0.1];
/// The most regions that a query for best matches has.
const MOST_REGIONS: usize = 10;
/// The number of regions at which `k` varies, and its values.
const VARIED_K: (usize, [usize; 5]) = (3, [1, 5, 20, 50, 100]);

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

impl Collection {
    /// Loads a file or folder, and takes a seeded sample of up to `most` of the queries, or else of its own graphs.
    pub fn load(graphs: &Path, queries: Option<&Path>, most: usize, schema: SchemaOptions) -> Result<Self> {
        let store = Store::temporary(schema)?;
        store.load(&[graphs]).run()?;
        let (snapshot, mut random) = (store.snapshot()?, fastrand::Rng::with_seed(1));
        let all: Result<Vec<Graph>> = match queries {
            Some(path) => {
                edgematch::formats::read(&[path], &snapshot.read_options()).map(|record| Ok(record?.graph)).collect()
            }
            None => snapshot.graphs().map(|graph| Ok(graph?)).collect(),
        };
        let mut queries = all?;
        random.shuffle(&mut queries);
        queries.truncate(most);
        if queries.is_empty() { Err("there must be at least one query".into()) } else { Ok(Self { snapshot, queries }) }
    }

    /// Kriegel and Schönauer's figure 5, a row for each of [`SHARES`]. The schema must be the paper's.
    pub fn filter_rates(&self) -> Result<[FilterRow; 3]> {
        Ok(filter_rates(&self.snapshot, &self.queries, Budget::UNLIMITED)?.0)
    }
}

/// The rows, and the number of queries that fitted into the time.
fn filter_rates(snapshot: &Snapshot, queries: &[Graph], budget: Budget) -> Result<([FilterRow; 3], usize)> {
    let graphs = snapshot.len() as f64;
    let counts = budget.once(queries, |query| {
        let search = |method| snapshot.search(query).method(method);
        let (all, mut counts) = (search(Method::Scan).nearest(usize::MAX)?, Vec::new());
        for wanted in SHARES {
            let radius = all[(wanted * graphs).ceil() as usize - 1].distance;
            let expected = &all[..all.partition_point(|hit| hit.distance <= radius)];
            let checked = |method| -> Result<_> {
                let found = search(method).within(radius)?;
                let wrong = || format!("{method} and the scan disagree on the query {}", query.id).into();
                if *found == *expected { Ok(found.stats) } else { Err(wrong()) }
            };
            let (paper, own) = (checked(Method::PaperFilter)?, checked(Method::Auto)?);
            counts.push([expected.len() as u64, paper.candidates, own.candidates, own.refined]);
        }
        Ok(counts)
    })?;
    let row = |row: usize| {
        let [returned, paper, vectors, cascade] = [0, 1, 2, 3].map(|at| counts.mean_of(|own| own[row][at]) / graphs);
        FilterRow { returned, paper: 1.0 - paper, vectors: 1.0 - vectors, cascade: 1.0 - cascade }
    };
    Ok((std::array::from_fn(row), counts.len()))
}

pub(crate) fn report_filter(set: &Set, budget: Budget, report: &mut Report) -> Result<()> {
    let snapshot = snapshot(&set.graphs, SchemaOptions::default().preset(Preset::Paper))?;
    let (rows, queries) = filter_rates(&snapshot, &set.queries, budget.times(20.0))?;
    report.text(format!(
        "Kriegel and Schönauer's figure 5: the share of the {} graphs of {set} that a range query removes, under the \
         `paper` preset. The figures are means of {queries} queries, each checked against the scan.",
        count(snapshot.len())
    ));
    let rows = rows.map(|row| Vec::from([row.returned, row.paper, row.vectors, row.cascade].map(percent)));
    report.table("result | by the paper's filter | by the filter vectors | before the solver", &rows);
    Ok(())
}

pub(crate) fn report_matches(set: &Set, budget: Budget, report: &mut Report) -> Result<()> {
    let snapshot = snapshot(&set.graphs, SchemaOptions::default())?;
    let most = set.queries.iter().map(|query| query.vertices().len()).max().unwrap_or(0).min(MOST_REGIONS);
    let by_regions = (1..=most).map(|regions| (regions, NEIGHBORS));
    let (peer, mut rows) = (Peer::new(&snapshot)?, Vec::new());
    for (regions, k) in by_regions.chain(VARIED_K.1.map(|k| (VARIED_K.0.min(most), k))) {
        let mut random = fastrand::Rng::with_seed(1);
        let part = |picture: &Graph| {
            let (mut query, mut order) = (Graph::new(picture.id.clone()), Vec::from_iter(0..picture.vertices().len()));
            random.shuffle(&mut order);
            for &vertex in &order[..regions] {
                query.add_vertex(picture.vertices().row(vertex).map(|(name, value)| (name, value.clone())));
            }
            query
        };
        let queries = Vec::from_iter(set.queries.iter().filter(|query| query.vertices().len() >= most).map(part));
        rows.push(
            [vec![count(regions), count(k)], best_matches(&snapshot, peer.as_ref(), &queries, k, budget)?].concat(),
        );
    }
    report.text(format!(
        "Bartolini, Ciaccia and Patella's figure 3: best matches under the mean among the {} graphs of {set}, for \
         queries made of some regions of one graph. The figures are means on one thread, over the queries that ERASE, \
         the scan, has time for, or over the fewer in square brackets. Every answer is checked.",
        count(snapshot.len())
    ));
    let header = "regions | k | queries | A0^WS candidates | `auto` candidates | ERASE ms | A0^WS ms | `auto` ms | \
                  `lsap` scan ms | `lsap` / `auto`";
    report.table(header, &rows);
    Ok(())
}

fn best_matches(
    snapshot: &Snapshot,
    peer: Option<&Peer<'_>>,
    queries: &[Graph],
    k: usize,
    budget: Budget,
) -> Result<Vec<String>> {
    let time =
        |method, queries| budget.time(queries, |query| Ok(snapshot.best_matches(query).method(method).top(k)?));
    let scan = time(MatchMethod::Scan, queries)?;
    let queries = &queries[..scan.len()];
    let (sorted, auto) = (time(MatchMethod::A0ws, queries)?, time(MatchMethod::Auto, queries)?);
    sorted.check(MatchMethod::A0ws, &scan.answers, same_hits)?;
    auto.check(MatchMethod::Auto, &scan.answers, same_hits)?;
    let mut cells = vec![count(scan.len())];
    cells.extend([&sorted, &auto].map(|timed| number(timed.mean_of(|hits| hits.stats.candidates))));
    cells.extend([number(1e3 * scan.mean()), sorted.cell(), auto.cell()]);

    let prepared = peer.and_then(|peer| queries.iter().map(|query| peer.prepare(query)).collect::<Option<Vec<_>>>());
    let Some((peer, prepared)) = peer.zip(prepared) else { return Ok([cells, vec![NONE.into(); 2]].concat()) };
    let lsap = budget.time(&prepared, |query| peer.best_scores(query, k))?;
    lsap.check("lsap", &scan.answers, |own, hits| close(own, &Vec::from_iter(hits.iter().map(|hit| hit.score)), 1e-5))?;
    cells.extend([lsap.cell(), ratio(lsap.over(&auto))]);
    Ok(cells)
}
