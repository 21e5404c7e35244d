//! Whole collections and batches, on one thread and on two, beside `lsap` over all pairs.

use std::collections::HashMap;

use edgematch::{Clustering, Graph, Hits, Method, NearPair, SchemaOptions, Snapshot};
use fastrand::Rng;

use crate::budget::{Budget, same_hits};
use crate::peer::Peer;
use crate::report::{Bars, NONE, Report, count, literal, number, ratio};
use crate::sets::{Set, snapshot};
use crate::{NEIGHBORS, Result};

const MIN_POINTS: usize = 5;
/// The radius is chosen on up to this many graphs.
const PROBES: usize = 500;
/// A job on one thread and then on two takes about so many times as long as on one.
const BOTH: f64 = 1.6;

struct Row {
    job: String,
    set: String,
    graphs: usize,
    /// On one thread, and on two.
    seconds: [f64; 2],
    lsap: Option<f64>,
}

/// `allowance` is the seconds that the matrix may take, and those for the join and the clustering together.
pub fn report(joined: &Set, tabulated: &Set, budget: Budget, allowance: f64, report: &mut Report) -> Result<()> {
    let whole = snapshot(&joined.graphs, SchemaOptions::default())?;
    let ([join, cluster], radius, neighbors) = join_and_cluster(joined, &whole, budget, allowance)?;
    let mut bars = Bars::new("Mining: how many times faster than lsap on one thread", ["one thread", "two threads"]);
    let mut rows = Vec::new();
    for row in [join, cluster, matrix(tabulated, budget, allowance)?, batch(joined, &whole, budget)?] {
        let Row { job, set, graphs, seconds: [one, two], lsap } = row;
        let [peer, gain] = lsap.map_or([NONE; 2].map(String::from), |lsap| [number(lsap), ratio(lsap / one)]);
        bars.rows.push((format!("{job}, {set}"), vec![lsap.map(|lsap| lsap / one), lsap.map(|lsap| lsap / two)]));
        rows.push(vec![job, literal(&set), count(graphs), number(one), number(two), ratio(one / two), peer, gain]);
    }
    report.text(format!(
        "Seconds, under the default preset. The radius of {} gives {neighbors:.1} neighbors on average, and a core \
         graph needs {MIN_POINTS} points. `lsap` compares every pair once on one thread, cost matrices included, and \
         is estimated from random pairs. Both thread counts give the same results, of which as many as fit into the \
         time are checked against the scan.",
        number(radius)
    ));
    report.table("job | set | graphs | one thread | two threads | one / two | `lsap` | `lsap` / one thread", &rows);
    report.plot("mining", &bars);
    Ok(())
}

impl Row {
    fn new(job: impl Into<String>, set: &Set, graphs: usize, seconds: [f64; 2], lsap: Option<f64>) -> Self {
        let set = if graphs < set.graphs.len() { format!("a sample of {}", set.name) } else { set.name.clone() };
        Self { job: job.into(), set, graphs, seconds, lsap }
    }
}

fn join_and_cluster(set: &Set, whole: &Snapshot, budget: Budget, allowance: f64) -> Result<([Row; 2], f64, f64)> {
    // A join is half a range query for each graph, and there are two jobs.
    let (_, query_seconds) = radius(whole, &set.graphs, budget)?;
    let graphs = set.fitting(BOTH * query_seconds * set.graphs.len() as f64, 1.5, allowance);
    let snapshot = snapshot(&graphs, whole.schema().clone())?;
    let (radius, _) = radius(&snapshot, &graphs, budget)?;
    let (pairs, joining) = on_threads(budget, || snapshot.mine().join(radius)?.collect::<edgematch::Result<Vec<_>>>())?;
    let (clustering, clustering_seconds) = on_threads(budget, || snapshot.mine().cluster(Some(radius), MIN_POINTS))?;

    let mut neighbors = HashMap::<&str, Vec<(&str, f64)>>::new();
    for NearPair { a, b, distance, .. } in &pairs {
        neighbors.entry(a).or_default().push((b, *distance));
        neighbors.entry(b).or_default().push((a, *distance));
    }
    let scans = budget.once(&graphs, |graph| Ok(snapshot.search(graph).method(Method::Scan).within(radius)?))?;
    scans.check("the join", &graphs, |scan, graph| {
        let own = neighbors.get(graph.id.as_str()).map_or(&[][..], Vec::as_slice);
        let listed = |hit: &edgematch::Hit| hit.id == graph.id || own.contains(&(hit.id.as_str(), hit.distance));
        scan.len() == own.len() + 1 && scan.iter().all(listed)
    })?;
    if !follows(&clustering, &neighbors) {
        return Err("the clusters do not follow from the join's pairs".into());
    }
    let lsap = lsap(&snapshot, &graphs, &graphs, budget)?.map(|seconds| seconds * all_pairs(graphs.len()));
    let rows = [("join", joining), ("cluster", clustering_seconds)];
    let rows = rows.map(|(job, seconds)| Row::new(job, set, graphs.len(), seconds, lsap));
    Ok((rows, radius, 2.0 * pairs.len() as f64 / graphs.len() as f64))
}

/// Whether the right graphs are core graphs, those near each other share a cluster, and the others join one that is near.
fn follows(clustering: &Clustering, neighbors: &HashMap<&str, Vec<(&str, f64)>>) -> bool {
    let by_id: HashMap<_, _> = clustering.graphs.iter().map(|graph| (graph.id.as_str(), graph)).collect();
    clustering.graphs.iter().all(|graph| {
        let near = neighbors.get(graph.id.as_str()).map_or(&[][..], Vec::as_slice);
        let mut cores = near.iter().map(|(id, _)| by_id[id]).filter(|other| other.core);
        graph.core == (near.len() + 1 >= MIN_POINTS)
            && match (graph.core, graph.cluster) {
                (true, cluster) => cluster.is_some() && cores.all(|other| other.cluster == cluster),
                (false, None) => cores.next().is_none(),
                (false, cluster) => cores.any(|other| other.cluster == cluster),
            }
    })
}

/// The radius at which a sample has [`NEIGHBORS`] neighbors on average, and the seconds of a range query near it.
fn radius(snapshot: &Snapshot, graphs: &[Graph], budget: Budget) -> Result<(f64, f64)> {
    let pooled = |answers: &[Hits]| {
        let mut distances: Vec<_> = answers.iter().flatten().map(|hit| hit.distance).collect();
        distances.sort_unstable_by(f64::total_cmp);
        // Each graph finds itself too.
        distances[((NEIGHBORS + 1) * answers.len()).min(distances.len()) - 1]
    };
    let mut random = Rng::with_seed(1);
    let probes = Vec::from_iter((0..PROBES).map(|_| &graphs[random.usize(..graphs.len())]));
    // Lists that are cut short can only overstate the radius, so range queries with it miss nothing.
    let lists = budget.times(2.0).once(&probes, |graph| Ok(snapshot.search(graph).nearest(5 * NEIGHBORS)?))?;
    let upper = pooled(&lists.answers);
    let ranges = Budget::UNLIMITED.once(&probes[..lists.len()], |graph| Ok(snapshot.search(graph).within(upper)?))?;
    Ok((pooled(&ranges.answers), ranges.mean()))
}

fn matrix(set: &Set, budget: Budget, allowance: f64) -> Result<Row> {
    let schema = SchemaOptions::default().fit(&set.graphs)?;
    let few = snapshot(&set.sample(100), schema.clone())?;
    let pair_seconds =
        budget.once(&set.queries, |query| Ok(few.search(query).method(Method::Scan).nearest(1)?))?.mean()
            / few.len() as f64;
    let graphs = set.fitting(BOTH * pair_seconds * all_pairs(set.graphs.len()), 2.0, allowance);
    let snapshot = snapshot(&graphs, schema)?;
    let (matrix, seconds) = on_threads(budget, || snapshot.mine().matrix())?;

    let places: HashMap<_, usize> = matrix.ids.iter().zip(0..).collect();
    let scans = budget.once(&graphs, |graph| Ok(snapshot.search(graph).method(Method::Scan).nearest(usize::MAX)?))?;
    scans.check("the matrix", &graphs, |scan, graph| {
        scan.iter().all(|hit| matrix.row(places[&graph.id])[places[&hit.id]] == hit.distance)
    })?;
    let lsap = lsap(&snapshot, &graphs, &graphs, budget)?.map(|seconds| seconds * all_pairs(graphs.len()));
    Ok(Row::new("matrix", set, graphs.len(), seconds, lsap))
}

/// The set's queries are repeated until they fill half a budget.
fn batch(set: &Set, snapshot: &Snapshot, budget: Budget) -> Result<Row> {
    let singly = budget.once(&set.queries, |query| Ok(snapshot.search(query).nearest(NEIGHBORS)?))?;
    let size = ((budget.seconds() / 2.0 / singly.mean()) as usize).clamp(2, 10_000);
    let queries: Vec<_> = set.queries.iter().cycle().take(size).cloned().collect();
    let listed = |answers: Vec<Hits>| Vec::from_iter(answers.into_iter().map(Vec::from_iter));
    let (answers, seconds) =
        on_threads(budget.times(2.0), || snapshot.search_batch(&queries).nearest(NEIGHBORS).map(listed))?;

    let scans =
        budget.once(&set.queries, |query| Ok(snapshot.search(query).method(Method::Scan).nearest(NEIGHBORS)?))?;
    scans.check("the search", &singly.answers, same_hits)?;
    singly.check("the batch", &answers, |hits, batched| **hits == **batched)?;
    let lsap = lsap(snapshot, &set.graphs, &set.queries, budget)?.map(|pair| pair * (size * set.graphs.len()) as f64);
    Ok(Row::new(format!("a batch of {} queries", count(size)), set, set.graphs.len(), seconds, lsap))
}

/// The result of a job, and its seconds on one thread and on two.
fn on_threads<A: PartialEq + Send>(
    budget: Budget,
    job: impl Fn() -> edgematch::Result<A> + Sync,
) -> Result<(A, [f64; 2])> {
    let on = |threads| -> Result<_> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        budget.job(|| Ok(pool.install(&job)?))
    };
    let (one, two) = (on(1)?, on(2)?);
    if one.0 == two.0 { Ok((one.0, [one.1, two.1])) } else { Err("one thread and two give different results".into()) }
}

/// The seconds of one distance by `lsap`, if it can compare these graphs.
fn lsap(snapshot: &Snapshot, graphs: &[Graph], queries: &[Graph], budget: Budget) -> Result<Option<f64>> {
    Peer::new(snapshot, graphs, queries).ok().map(|peer| Ok(peer.lsap(budget)?.seconds)).transpose()
}

fn all_pairs(graphs: usize) -> f64 {
    (graphs * (graphs - 1) / 2) as f64
}
