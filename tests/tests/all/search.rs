//! Every method returns the list that comparing the query with each graph in turn gives.

use std::sync::Arc;

use edgematch::{Control, Error, Graph, Hit, Method, OsDisk, SchemaOptions, Snapshot, Store, Unmatched};
use edgematch_tests::{SIZES, World, for_seeds, renumbered};

use crate::{Case, add, path};

type List = Vec<(String, f64)>;

fn list<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> List {
    hits.into_iter().map(|hit| (hit.id.to_string(), hit.distance)).collect()
}

fn methods(snapshot: &Snapshot) -> impl Iterator<Item = Method> {
    let max = snapshot.schema().unmatched == Unmatched::Max;
    Method::ALL.into_iter().filter(move |&method| max || method != Method::PaperFilter)
}

/// `stored` is what the store should hold, in insertion order.
fn check_searches(case: &Case, store: &Store, stored: &[Graph], queries: &[Graph]) {
    let (snapshot, encoded) = (store.snapshot().unwrap(), case.encode(stored));
    snapshot.check(&Control::new()).unwrap();
    for query in queries {
        // A query is refused if by chance it has attributes, but none that are compared.
        let Ok(own) = case.space.encode_query(query) else { continue };
        let distances = encoded.iter().map(|graph| case.units(&own, graph) as f64 * case.space.unit());
        let mut all: List = stored.iter().map(|graph| graph.id.to_string()).zip(distances).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let boundary = all.get(all.len() / 8).map_or(1.0, |hit| hit.1);
        for method in methods(&snapshot) {
            let search = snapshot.search(query).method(method);
            let ranked: Vec<_> = search.ranking().unwrap().map(Result::unwrap).collect();
            assert_eq!(list(&ranked), all, "{method}: ranking");
            for k in [0, 1, 7, all.len() + 1] {
                assert_eq!(list(&search.nearest(k).unwrap()), all[..k.min(all.len())], "{method}: k = {k}");
            }
            for radius in [0.0, boundary, boundary.next_down().max(0.0)] {
                let count = all.partition_point(|hit| hit.1 <= radius);
                assert_eq!(list(&search.within(radius).unwrap()), all[..count], "{method}: radius {radius}");
            }
        }
    }
}

fn loaded(case: &Case, graphs: &[Graph]) -> Store {
    let store = Store::temporary(case.schema.clone()).unwrap();
    add(&store, graphs);
    store
}

#[test]
fn every_method_agrees_on_a_bulk_load() {
    for_seeds(16, |seed| {
        let mut case = Case::new(seed, if seed % 8 == 2 { 700 } else { 150 });
        let (queries, mut stored) = (case.mixed(1), case.sample.clone());
        stored.extend((0..20).map(|_| case.world.small()));
        check_searches(&case, &loaded(&case, &stored), &stored, &queries);
    });
}

#[test]
fn every_method_agrees_on_large_graphs() {
    for_seeds(3, |seed| {
        let mut case = Case::new(seed, 30);
        case.world.wild /= 10.0;
        let mut stored = case.sample.clone();
        stored.extend(SIZES.map(|(vertices, edges)| case.world.sized(vertices, edges)));
        let queries = [case.world.near(&stored[30 + 5 * seed as usize % SIZES.len()]), case.world.small()];
        check_searches(&case, &loaded(&case, &stored), &stored, &queries);
    });
}

#[test]
fn every_method_agrees_with_400_attributes() {
    for_seeds(2, |seed| {
        let mut case = Case::wide(seed, 40);
        let queries = [case.world.small(), case.world.near(&case.sample[0])];
        check_searches(&case, &loaded(&case, &case.sample), &case.sample, &queries);
    });
}

#[test]
fn every_method_agrees_over_segments_deletions_and_small_commits() {
    for_seeds(8, |seed| {
        let (mut case, folder) = (Case::new(seed, 160), tempfile::tempdir().unwrap());
        let options = Store::options().disk(Arc::new(OsDisk::unsynced())).segment_limit(70).trees(seed % 4 != 3);
        let store = options.create(folder.path().join("store"), case.schema.clone()).unwrap();
        let (mut stored, queries) = (case.sample.clone(), case.mixed(1));
        check_searches(&case, &store, &[], &queries);
        add(&store, &stored);
        for round in 0..6 {
            let (mut batch, world) = (store.write().unwrap(), &mut case.world);
            for _ in 0..if round == 2 { 50 } else { 3 } {
                batch.delete(&stored.remove(world.random.usize(..stored.len())).id).unwrap();
            }
            // A replaced graph counts as newly inserted, which shows in its ties with its own copy.
            let replaced = stored.remove(world.random.usize(..stored.len()));
            stored.extend([renumbered(&replaced, false, &mut world.random), replaced, world.sized(9, 12)]);
            for graph in &stored[stored.len() - 3..] {
                batch.replace(graph).unwrap();
            }
            batch.commit().unwrap();
            if round % 3 == 0 {
                check_searches(&case, &store, &stored, &stored[stored.len() - 2..][..1]);
            }
        }
        check_searches(&case, &options.open(store.path()).unwrap(), &stored, &queries);
        store.compact(&Control::new()).unwrap();
        check_searches(&case, &store, &stored, &queries[1..2]);
    });
}

#[test]
fn thousands_of_duplicates_are_not_all_refined() {
    let mut case = Case::new(2, 50);
    let (original, mut stored) = (case.sample[0].clone(), case.sample.clone());
    stored.extend((0..3000).map(|_| renumbered(&original, false, &mut case.world.random)));
    case.world.random.shuffle(&mut stored);
    let store = Store::options().segment_limit(1200).temporary(case.schema.clone()).unwrap();
    add(&store, &stored);
    let (snapshot, near) = (store.snapshot().unwrap(), case.world.near(&original));
    snapshot.check(&Control::new()).unwrap();
    for query in [&original, &near] {
        let expected = snapshot.search(query).method(Method::Scan).nearest(10).unwrap();
        for method in [Method::Auto, Method::Multistep, Method::Mtree] {
            let hits = snapshot.search(query).method(method).nearest(10).unwrap();
            assert_eq!(list(&hits), list(&expected), "{method}");
            assert!(hits.stats.refined < 100, "{method}: {:?}", hits.stats);
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    for_seeds(2, |seed| {
        let mut world = World::with(seed, &[edgematch::Kind::Number, edgematch::Kind::Vector], [3, 1]);
        let (stored, queries) = (world.collection(500), world.collection(12));
        let answers = [1, 2, 5].map(|threads| {
            let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
            let store = Store::options().thread_pool(pool).temporary(SchemaOptions::default()).unwrap();
            add(&store, &stored);
            let snapshot = store.snapshot().unwrap();
            let scan = |query| list(&snapshot.search(query).method(Method::Scan).nearest(5).unwrap());
            let expected: Vec<_> = queries.iter().map(scan).collect();
            for method in methods(&snapshot) {
                let batch = snapshot.search_batch(&queries).method(method);
                assert_eq!(batch.nearest(5).unwrap().iter().map(list).collect::<Vec<_>>(), expected, "{method}");
                assert_eq!(list(&batch.within(expected[0][4].1).unwrap()[0][..5]), expected[0], "{method}");
            }
            expected
        });
        assert!(answers.iter().all(|answer| *answer == answers[0]));
    });
}

#[test]
fn a_ranking_is_lazy_and_outlives_its_store() {
    let stored: Vec<_> = (0..1000).map(|at| path(&format!("p{at}"), "x", [at, at + 1])).collect();
    let store = Store::temporary(SchemaOptions::default()).unwrap();
    add(&store, &stored);
    let mut ranking = store.snapshot().unwrap().search(&stored[0]).ranking().unwrap();
    drop(store);
    let first: Vec<_> = ranking.by_ref().take(3).map(|hit| hit.unwrap().graph().unwrap()).collect();
    assert_eq!(first, stored[..3]);
    assert!(ranking.stats().refined < 50, "{:?}", ranking.stats());
    assert_eq!(ranking.count(), 997);
}

#[test]
fn arguments_that_make_no_sense_are_refused() {
    let (store, graph) = (Store::temporary(SchemaOptions::default()).unwrap(), path("a", "x", [1, 2]));
    add(&store, std::slice::from_ref(&graph));
    let snapshot = store.snapshot().unwrap();
    let search = snapshot.search(&graph);
    assert_eq!(search.within(f64::INFINITY).unwrap().len(), 1);
    assert_eq!(search.nearest(usize::MAX).unwrap().len(), 1);
    for refused in [search.within(-1.0), search.within(f64::NAN), search.method(Method::PaperFilter).nearest(1)] {
        assert!(matches!(refused, Err(Error::InvalidArgument { .. })), "{refused:?}");
    }
    for query in [path("q", "y", [1]), path("q", "x", ["one"]), path("q", "x", [f64::INFINITY])] {
        assert!(matches!(snapshot.search(&query).nearest(1), Err(Error::Schema(_))), "{query:?}");
    }
}
