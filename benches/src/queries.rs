//! Ten nearest neighbors on one thread, by every method and by the peers.

use edgematch::{Hits, Method, Preset, SchemaOptions, Snapshot};

use crate::budget::{Budget, PASSES, Timed, close, same_hits};
use crate::peer::{Found, Peer, Sample, Solver, found};
use crate::report::{Bars, NONE, Report, count, literal, number, ratio};
use crate::sets::{Set, Sets, snapshot};
use crate::{NEIGHBORS, Result};

const PEERS: [&str; 4] = ["scan with lsap", "scan with lapjv", "acap's VP-tree", "the paper's filter with lapjv"];
/// Building a VP-tree may take so many budgets.
const BUILDING: f64 = 8.0;
/// The scan gets so many budgets, as its answers check all others.
const SCANNING: f64 = 4.0;

/// A peer's cell, and how many times as long as `auto` it takes.
type Outcome = (String, Option<f64>);

pub fn report(sets: &Sets, budget: Budget, report: &mut Report) -> Result<()> {
    let (mut own_rows, mut peer_rows) = (Vec::new(), Vec::new());
    let mut bars = Bars::new("Ten nearest neighbors: how many times faster than each peer", PEERS);
    for set in sets.all() {
        for (preset, suffix) in [(Preset::Default, ""), (Preset::Paper, ", paper")] {
            let name = format!("{}{suffix}", set.name);
            let (own, peers) = measure(set, preset, budget).map_err(|error| format!("{name}: {error}"))?;
            own_rows.push([vec![literal(&name), count(set.graphs.len()), count(set.queries.len())], own].concat());
            peer_rows.push([literal(&name)].into_iter().chain(peers.iter().map(|peer| peer.0.clone())).collect());
            bars.rows.push((name, peers.iter().map(|peer| peer.1).collect()));
        }
    }
    report.text(format!(
        "Mean milliseconds of a {NEIGHBORS}-NN query on one thread, each query's best of up to {PASSES} passes. Where \
         only the first queries fit into the time, their number is in square brackets, and ratios compare those queries \
         alone. Every answer is checked against the scan's where it has one, and else against that of `auto`."
    ));
    let methods = Method::ALL.map(|method| format!("`{method}`")).join(" | ");
    report.table(&format!("set | graphs | queries | {methods} | fastest | `auto` / fastest"), &own_rows);
    report.text(format!(
        "The peers, and in round brackets how many times as long as `auto` they take. Their times include the cost \
         matrices. The scans are estimated from random pairs, whose number is in square brackets. The VP-tree uses \
         `lsap`, and is left out where building it would take over {} s. The paper's filter holds only under its preset.",
        budget.times(BUILDING).seconds()
    ));
    report.table(&format!("set | {}", PEERS.join(" | ")), &peer_rows);
    report.plot("queries", &bars);
    Ok(())
}

fn measure(set: &Set, preset: Preset, budget: Budget) -> Result<(Vec<String>, [Outcome; 4])> {
    let snapshot = snapshot(&set.graphs, SchemaOptions::default().preset(preset))?;
    let time = |method, budget: Budget| {
        budget.time(&set.queries, |query| Ok(snapshot.search(query).method(method).nearest(NEIGHBORS)?))
    };
    let scan = time(Method::Scan, budget.times(SCANNING))?;
    let auto = time(Method::Auto, budget)?;
    auto.check(Method::Auto, &scan.answers, same_hits)?;
    let expected = if auto.len() > scan.len() { &auto.answers } else { &scan.answers };

    let (mut cells, mut fastest) = (Vec::new(), (Method::Auto, 1.0));
    for method in Method::ALL {
        let other;
        let timed = match method {
            Method::Auto => &auto,
            Method::Scan => &scan,
            Method::PaperFilter if preset != Preset::Paper => {
                cells.push(NONE.into());
                continue;
            }
            _ => {
                // What a method builds on first use is not timed.
                snapshot.search(&set.queries[0]).method(method).within(0.0)?;
                other = time(method, budget)?;
                &other
            }
        };
        timed.check(method, expected, same_hits)?;
        cells.push(timed.cell());
        if auto.over(timed) > fastest.1 {
            fastest = (method, auto.over(timed));
        }
    }
    cells.extend([format!("`{}`", fastest.0), ratio(fastest.1)]);
    Ok((cells, peers(set, &snapshot, preset, &auto, budget)?))
}

fn peers(set: &Set, snapshot: &Snapshot, preset: Preset, auto: &Timed<Hits>, budget: Budget) -> Result<[Outcome; 4]> {
    let (none, wrong) = (|| (NONE.to_string(), None), || ("wrong answer".to_string(), None));
    let Ok(peer) = Peer::new(snapshot, &set.graphs, &set.queries[..auto.len()]) else {
        return Ok([(); 4].map(|()| none()));
    };
    let outcome = |cell: String, times: f64| (format!("{cell} ({})", ratio(times)), Some(times));
    let scan = |sample: Sample| {
        let seconds = sample.seconds * set.graphs.len() as f64;
        outcome(format!("{} \\[{}\\]", number(1e3 * seconds), count(sample.pairs)), seconds / auto.mean())
    };
    let index = |timed: Timed<Found>| {
        let checked = timed.check("a peer", &auto.answers, |own, hits| close(&own.0, &found(hits).0, peer.error));
        checked.map_or_else(|_| wrong(), |()| outcome(timed.cell(), timed.over(auto)))
    };
    let lsap = peer.lsap(budget)?;
    let builds = peer.building_seconds(lsap) <= budget.times(BUILDING).seconds();
    Ok([
        scan(lsap),
        peer.sample(Solver::Lapjv, budget)?.map_or_else(wrong, scan),
        if builds { index(peer.vp_tree(budget)?) } else { none() },
        if preset == Preset::Paper { index(peer.paper_filter(budget)?) } else { none() },
    ])
}
