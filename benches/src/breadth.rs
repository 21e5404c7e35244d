//! The default method against the scan, on work that is unlike a 10-NN query in a large store.

use std::hint::black_box;

use edgematch::{Compare, Condition, Control, Graph, Hits, MatchMethod, Method, SchemaOptions, Snapshot, Store};

use crate::budget::{Budget, clock, same_hits};
use crate::report::{Bars, Report, count, number, ratio};
use crate::sets::{Set, snapshot, store};
use crate::{NEIGHBORS, Result, synthetic};

struct Cases {
    budget: Budget,
    rows: Vec<Vec<String>>,
    bars: Bars,
}

impl Cases {
    /// Times the scan on as many queries as fit, and then the default on the same ones.
    fn add<Q, M: Copy, H: PartialEq>(
        &mut self,
        (case, snapshot): (&str, &Snapshot),
        queries: &[Q],
        [auto, scan]: [M; 2],
        search: impl Fn(&Q, M) -> edgematch::Result<Hits<H>>,
    ) -> Result<()> {
        let scan = self.budget.time(queries, |query| Ok(search(query, scan)?))?;
        let auto = self.budget.time(&queries[..scan.len()], |query| Ok(search(query, auto)?))?;
        auto.check(case, &scan.answers, same_hits)?;
        let (graphs, gain) = (count(snapshot.len()), scan.over(&auto));
        self.rows.push(vec![
            case.into(),
            graphs,
            count(scan.len()),
            auto.cell(),
            number(1e3 * scan.mean()),
            ratio(gain),
        ]);
        self.bars.rows.push((case.into(), vec![Some(gain)]));
        Ok(())
    }

    fn nearest(&mut self, case: &str, snapshot: &Snapshot, queries: &[Graph], k: usize) -> Result<()> {
        self.add((case, snapshot), queries, METHODS, |query, method| snapshot.search(query).method(method).nearest(k))
    }
}

const METHODS: [Method; 2] = [Method::Auto, Method::Scan];

pub fn report(set: &Set, size: usize, budget: Budget, report: &mut Report) -> Result<()> {
    let bars = Bars::new("The default method: how many times faster than the scan", ["auto"]);
    let mut cases = Cases { budget, rows: Vec::new(), bars };
    let mut graphs = set.graphs.clone();
    graphs.iter_mut().enumerate().for_each(|(place, graph)| graph.set_property("lot", place % 1000));
    let store = store(&graphs, SchemaOptions::default())?;
    drop(graphs);
    questions(&mut cases, &store.snapshot()?, &set.queries)?;
    stores(&mut cases, set, size)?;

    report.text(format!(
        "Mean milliseconds of a query on one thread, under the default preset, for {NEIGHBORS} hits unless stated. The \
         vectors, five to a graph, and the huge graphs are synthetic; the rest is {set}. Both methods answer the \
         queries that the scan has time for, and every answer is checked."
    ));
    report.table("case | graphs | queries | `auto` | `scan` | `scan` / `auto`", &cases.rows);
    report.plot("breadth", &cases.bars);
    report.text(format!("Passes over the whole store of {set}, on all threads. `compact` follows one delete."));
    report.table("call | seconds | graphs a second | MB of the store a second", &passes(&store, set, budget)?);
    Ok(())
}

fn questions(cases: &mut Cases, snapshot: &Snapshot, queries: &[Graph]) -> Result<()> {
    cases.nearest("k = 1", snapshot, queries, 1)?;
    cases.nearest("k = 1,000", snapshot, queries, 1000)?;
    let halves = cases.budget.once(queries, |query| {
        let half = snapshot.search(query).method(Method::Scan).nearest(snapshot.len().div_ceil(2))?;
        Ok((query, half[half.len() - 1].distance))
    })?;
    cases.add(("a radius with half the store", snapshot), &halves.answers, METHODS, |&(query, radius), method| {
        snapshot.search(query).method(method).within(radius)
    })?;
    cases.add(("a radius with all of it", snapshot), queries, METHODS, |query, method| {
        snapshot.search(query).method(method).within(f64::MAX)
    })?;
    let rare: Condition = "lot = 0".parse()?;
    cases.add(("a filter that keeps 0.1%", snapshot), queries, METHODS, |query, method| {
        snapshot.search(query).filter(rare.clone()).method(method).nearest(NEIGHBORS)
    })?;
    cases.add(("best matches", snapshot), queries, [MatchMethod::Auto, MatchMethod::Scan], |query, method| {
        snapshot.best_matches(query).method(method).top(NEIGHBORS)
    })
}

fn stores(cases: &mut Cases, set: &Set, size: usize) -> Result<()> {
    let (edges, vertices) = (SchemaOptions::default, || SchemaOptions::default().compare(Compare::Vertices));
    cases.nearest("vertex matching", &snapshot(&set.graphs, vertices())?, &set.queries, NEIGHBORS)?;
    cases.nearest("a small store", &snapshot(&set.sample(20), edges())?, &set.queries, NEIGHBORS)?;

    let mut copies: Vec<_> = set.sample(5).iter().cycle().take(size).cloned().collect();
    copies.iter_mut().enumerate().for_each(|(place, copy)| copy.id = place.to_string().into());
    cases.nearest("duplicates of five graphs", &snapshot(&copies, edges())?, &set.queries, NEIGHBORS)?;

    for (case, clustered) in [("384 dimensions, clustered", true), ("384 dimensions, uniform", false)] {
        let vectors = synthetic::embeddings(size / 5, clustered)?;
        cases.nearest(case, &snapshot(&vectors.graphs, vertices())?, &vectors.queries, NEIGHBORS)?;
    }
    let regions = (size / 10).min(1000);
    let huge = synthetic::regions(6, regions..regions + 1)?;
    let case = format!("graphs of {} edges, k = 1", count(2 * regions));
    cases.nearest(&case, &snapshot(&huge.graphs, edges())?, &huge.queries, 1)
}

fn passes(store: &Store, set: &Set, budget: Budget) -> Result<Vec<Vec<String>>> {
    let (snapshot, control) = (store.snapshot()?, Control::new());
    let (graphs, megabytes) = (snapshot.len() as f64, snapshot.size_on_disk() as f64 / 1e6);
    let read = || snapshot.graphs().try_for_each(|graph| graph.map(|graph| drop(black_box(graph))));
    let ((), reading) = budget.job(|| Ok(read()?))?;
    // A store remembers which pages it has verified, so each pass opens it anew.
    let ((), checking) = budget.job(|| Ok(Store::open(store.path())?.snapshot()?.check(&control)?))?;
    let mut batch = store.write()?;
    batch.delete(&set.graphs[0].id)?;
    batch.commit()?;
    let (compacted, compacting) = clock(|| store.compact(&control));
    compacted?;
    let row = |(call, seconds): (&str, f64)| {
        vec![format!("`{call}`"), number(seconds), number(graphs / seconds), number(megabytes / seconds)]
    };
    Ok([("graphs()", reading), ("check", checking), ("compact", compacting)].map(row).into())
}
