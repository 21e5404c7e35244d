//! What a durable single insert costs, and how fast a store that has grown by them answers.

use std::fs::File;
use std::io::Write;

use edgematch::{Graph, SchemaOptions, Snapshot, Store};

use crate::budget::{Budget, same_hits};
use crate::report::{Report, count, number, ratio};
use crate::sets::{Set, snapshot};
use crate::{NEIGHBORS, Result};

/// The most graphs that are inserted.
const INSERTS: usize = 10_000;
/// Inserts and bare appends take turns in runs of this length, so that both meet the disk in the same moods.
const RUN: usize = 100;
/// How many graphs one commit deletes. So few go through the log, and leave the segments as they are.
const DELETED_TOGETHER: usize = 20;

/// Inserts graphs one by one into an empty store in the temporary folder, deletes a fifth, and searches.
pub fn report(set: &Set, budget: Budget, report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let store = Store::create(folder.path().join("grown"), SchemaOptions::default())?;
    let graphs = &set.graphs[..set.graphs.len().min(INSERTS)];
    let [inserts, appends] = insert(&store, graphs, File::create(folder.path().join("bare"))?, budget.times(40.0))?;

    let mut inserted = Vec::from_iter(&graphs[..inserts.len()]);
    fastrand::Rng::with_seed(1).shuffle(&mut inserted);
    let doomed = &inserted[..inserted.len() / 5];
    for group in doomed.chunks(DELETED_TOGETHER) {
        let mut batch = store.write()?;
        group.iter().try_for_each(|graph| batch.delete(&graph.id))?;
        batch.commit()?;
    }

    let grown = store.snapshot()?;
    let fresh = snapshot(&grown.graphs().collect::<edgematch::Result<Vec<_>>>()?, grown.schema().clone())?;
    let search = |snapshot: &Snapshot, queries, budget: Budget| {
        budget.time(queries, |query| Ok(snapshot.search(query).nearest(NEIGHBORS)?))
    };
    let fresh = search(&fresh, &set.queries[..], budget)?;
    let grown = search(&grown, &set.queries[..fresh.len()], budget.times(4.0))?;
    grown.check("the grown store", &fresh.answers, same_hits)?;

    report.text(format!(
        "Milliseconds, on the temporary folder's disk: {} single inserts of {set} into an empty store, with all fitting \
         and merging, and {} queries after {} deletes. Both stores give the same answers.",
        count(inserts.len()),
        grown.len(),
        count(doomed.len())
    ));
    let (fresh, grown) = (&fresh.seconds()[..grown.len()], grown.seconds());
    let rows = [
        row("bare append and sync", &appends, &appends),
        row("durable insert", &inserts, &appends),
        row("query, freshly loaded", fresh, fresh),
        row("query, after the inserts and deletes", grown, fresh),
    ];
    report.table("call | mean | median | 99% | worst | ratio of means", &rows);
    Ok(())
}

fn row(name: &str, seconds: &[f64], baseline: &[f64]) -> Vec<String> {
    let (mut sorted, mean) = (seconds.to_vec(), |all: &[f64]| all.iter().sum::<f64>() / all.len() as f64);
    sorted.sort_by(f64::total_cmp);
    let [median, most, worst] = [0.5, 0.99, 1.0].map(|share| sorted[((sorted.len() - 1) as f64 * share) as usize]);
    let times = [mean(seconds), median, most, worst].map(|time| number(1e3 * time));
    [&[name.into()][..], &times, &[ratio(mean(seconds) / mean(baseline))]].concat()
}

/// The seconds of each insert, and of appending the same graph's record to a file and syncing its data.
fn insert(store: &Store, graphs: &[Graph], mut bare: File, budget: Budget) -> Result<[Vec<f64>; 2]> {
    let (mut inserts, mut appends) = (Vec::new(), Vec::new());
    budget.once(&Vec::from_iter(graphs.chunks(RUN)), |run| {
        let inserted = Budget::UNLIMITED.once(run, |graph| {
            let mut batch = store.write()?;
            batch.add(graph)?;
            Ok(batch.commit()?)
        })?;
        inserts.extend(inserted.seconds());
        let mut records = vec![Vec::new(); run.len()];
        run.iter().zip(&mut records).for_each(|(graph, record)| edgematch_graph::record::encode(graph, record));
        let append = |record: &Vec<u8>| Ok(bare.write_all(record).and_then(|()| bare.sync_data())?);
        appends.extend(Budget::UNLIMITED.once(&records, append)?.seconds());
        Ok(())
    })?;
    Ok([inserts, appends])
}
