//! The M-tree beside `acap`'s VP-tree: ten nearest neighbors, one query at a time on one thread.
//!
//! Every index must return the distances that a scan finds.

use std::path::Path;

use edgematch::custom::{DecodeError, Metric, MetricIndex};
use edgematch::{Method, Preset, SchemaOptions};

use crate::NEIGHBORS;
pub use crate::Result;
use crate::budget::{Budget, Timed, close};
use crate::peer::{Found, Peer, found, vp_tree};
use crate::report::{Report, count, number, percent, ratio};
use crate::sets::{Set, snapshot};

/// How many words are taken out of a list to be the queries.
const WORD_QUERIES: usize = 100;

/// The name of an index, and what it found.
type Run = (String, Timed<Found>);

pub(crate) fn read_words(path: &Path) -> Result<Vec<String>> {
    let list = std::fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let words = Vec::from_iter(list.trim_start_matches('\u{feff}').split_whitespace().map(String::from));
    if words.len() <= WORD_QUERIES {
        return Err(format!("{}: the list must have more than {WORD_QUERIES} words", path.display()).into());
    }
    Ok(words)
}

/// `allowance` is the seconds that building the indexes of graphs may take.
pub(crate) fn report(
    set: &Set,
    list: Option<&[String]>,
    budget: Budget,
    allowance: f64,
    report: &mut Report,
) -> Result<()> {
    let mut rows = graphs(set, budget, allowance)?;
    rows.extend(list.map(|list| words(list.to_vec(), budget)).transpose()?.unwrap_or_default());
    report.text(format!(
        "{NEIGHBORS} nearest neighbors on one thread: graphs under the `paper` preset, and words under the Levenshtein \
         distance. Distances include pivots and routing objects. The indexes answer the queries that both the scan and \
         the VP-tree have time for, and every answer is checked."
    ));
    let header =
        "set | objects | queries | index | distances a query | of the set | of acap's | ms a query | times faster";
    report.table(header, &rows);
    Ok(())
}

/// The peer, then the store's M-tree, then a host's index.
fn graphs(set: &Set, budget: Budget, allowance: f64) -> Result<Vec<Vec<String>>> {
    let whole = snapshot(&set.graphs, SchemaOptions::default().preset(Preset::Paper))?;
    let peer = Peer::new(&whole, &set.graphs, &set.queries)?;
    let graphs = set.fitting(3.0 * peer.building_seconds(peer.lsap(budget)?), 1.0, allowance);
    let snapshot = snapshot(&graphs, whole.schema().clone())?;
    let search = |queries, method, budget: Budget| {
        budget.time(queries, |query| Ok(found(&snapshot.search(query).method(method).nearest(NEIGHBORS)?)))
    };
    let budget = budget.times(4.0);
    let scan = search(&set.queries[..], Method::Scan, budget)?;
    let peer = Peer::new(&snapshot, &graphs, &set.queries[..scan.len()])?;
    let acap = peer.vp_tree(budget)?;
    let queries = &set.queries[..acap.len()];
    let (metric, [stored, asked]) = peer.costs.host_metric([&graphs[..], queries]);
    let runs = [
        ("`acap` VP-tree with `lsap`".into(), acap),
        ("store, `mtree`".into(), search(queries, Method::Mtree, budget)?),
        host(metric, &stored, &asked, budget)?,
    ];
    let name = if graphs.len() < set.graphs.len() { format!("a sample of {set}") } else { set.to_string() };
    rows(&name, graphs.len(), &runs, &scan.answers, peer.error)
}

/// The peer, then a host's index. A seeded sample is taken out as the queries.
fn words(mut words: Vec<String>, budget: Budget) -> Result<Vec<Vec<String>>> {
    let (mut random, budget) = (fastrand::Rng::with_seed(1), budget.times(4.0));
    let queries: Vec<String> = (0..WORD_QUERIES).map(|_| words.remove(random.usize(..words.len()))).collect();
    let scan = budget.once(&queries, |query| {
        let mut distances: Vec<f64> = words.iter().map(|word| Levenshtein.distance(query, word)).collect();
        distances.sort_unstable_by(f64::total_cmp);
        Ok((distances[..NEIGHBORS.min(words.len())].to_vec(), words.len() as u64))
    })?;
    let acap = vp_tree(&words, &queries[..scan.len()], budget, |a, b| Levenshtein.distance(a, b))?;
    let own = host(Levenshtein, &words, &queries[..acap.len()], budget)?;
    rows("words", words.len(), &[("`acap` VP-tree".into(), acap), own], &scan.answers, 0.0)
}

fn host<M: Metric>(metric: M, objects: &[M::Object], queries: &[M::Object], budget: Budget) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let index = MetricIndex::build(folder.path().join("index"), metric, objects)?;
    let timed = budget.time(queries, |query| {
        let found = index.nearest(query, NEIGHBORS)?;
        Ok((found.hits.iter().map(|hit| hit.distance).collect(), found.computed))
    })?;
    Ok((format!("`MetricIndex`, {} pivots", index.pivots()), timed))
}

/// Checks the runs, and holds each against the first.
fn rows(set: &str, objects: usize, runs: &[Run], scan: &[Found], error: f64) -> Result<Vec<Vec<String>>> {
    let peer = &runs[0].1;
    let row = |(index, timed): &Run| {
        timed.check(index, scan, |found, expected| close(&found.0, &expected.0, error))?;
        let distances = timed.mean_of(|found| found.1);
        let peers = peer.answers[..timed.len()].iter().map(|found| found.1).sum::<u64>() as f64 / timed.len() as f64;
        let counts = [number(distances), percent(distances / objects as f64), percent(distances / peers)];
        let times = [number(1e3 * timed.mean()), ratio(peer.over(timed))];
        Ok([&[set.into(), count(objects), count(timed.len()), index.clone()][..], &counts, &times].concat())
    };
    runs.iter().map(row).collect()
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
