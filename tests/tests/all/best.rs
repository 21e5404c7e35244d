//! Best matches: scores against their definition, every method against the scan, and every bound against the score.

use std::collections::HashSet;

use edgematch::{Combine, Control, Error, Graph, Kind, Match, MatchMethod, SchemaOptions, Snapshot, Store};
use edgematch_distance::{Components, Filter, GROUP, Outcome, Scorer, Sieve};
use edgematch_tests::{World, best, for_seeds, renumbered};

use crate::{Case, add, path};

/// Cases whose vertices have something to compare: mixed ones, and some of only vectors or only Gaussians.
fn for_cases(seeds: u64, count: usize, mut test: impl FnMut(Case)) {
    let mut ran = 0;
    for_seeds(seeds, |seed| {
        let case = match seed % 7 {
            5 => Case::of(World::with(seed, &[Kind::Vector], [2, 0]), count),
            6 => Case::of(World::with(seed, &[Kind::Gaussian], [1, 0]), count),
            _ => Case::new(seed, count),
        };
        if case.space.resolves(Combine::Product) {
            ran += 1;
            test(case);
        }
    });
    assert!(2 * ran > seeds);
}

/// A lone component, a few, one of them repeated, a near copy of a stored graph, and more than most graphs have.
fn queries(case: &mut Case) -> Vec<Graph> {
    let (world, mut repeated) = (&mut case.world, Graph::new("repeated"));
    for vertex in [0, 0, 1, 0] {
        repeated.add_vertex(case.sample[0].vertices().row(vertex).map(|(name, value)| (name, value.clone())));
    }
    let mut queries =
        vec![world.sized(1, 0), world.sized(3, 2), repeated, world.near(&case.sample[1]), world.sized(11, 0)];
    queries.retain(|query| !query.vertices().is_empty() && case.space.encode_query(query).is_ok());
    queries
}

fn snapshot(schema: impl Into<SchemaOptions>, graphs: &[Graph]) -> Snapshot {
    let store = Store::temporary(schema).unwrap();
    add(&store, graphs);
    store.snapshot().unwrap()
}

#[test]
fn scores_and_partners_are_as_defined() {
    for_cases(28, 6, |mut case| {
        let stored = case.mixed(3);
        let snapshot = snapshot(case.schema.clone(), &stored);
        for (query, combine) in queries(&mut case).iter().flat_map(|query| Combine::ALL.map(|how| (query, how))) {
            let all = snapshot.best_matches(query).combine(combine).top(usize::MAX).unwrap();
            assert_eq!(all.len(), stored.len());
            for found in &all {
                let (graph, partners) = (found.graph().unwrap(), found.partners().unwrap());
                let expected = best::score(&case.schema, combine, query, &graph);
                assert!((found.score - expected).abs() <= 1e-5, "{combine:?}: {found:?}, not {expected}");

                let taken: Vec<_> = partners.iter().flatten().map(|partner| partner.vertex).collect();
                assert_eq!(partners.len(), query.vertices().len());
                assert_eq!(taken.len(), partners.len().min(graph.vertices().len()));
                assert_eq!(taken.iter().collect::<HashSet<_>>().len(), taken.len(), "{partners:?}");
                for (own, partner) in partners.iter().enumerate().filter_map(|(own, it)| Some((own, (*it)?))) {
                    let expected = best::similarity(&case.schema, (query, own), (&graph, partner.vertex));
                    assert!((partner.similarity - expected).abs() <= 1e-5, "{partner:?}, not {expected}");
                }
                let similarities: Vec<_> = partners.iter().map(|partner| Some((*partner)?.similarity)).collect();
                assert!((best::combined(combine, &similarities) - found.score).abs() <= 1e-5, "{partners:?}");
            }
        }
    });
}

/// `stored` is what the store should hold, in insertion order.
fn check_methods(store: &Store, stored: &[Graph], queries: &[Graph]) {
    let snapshot = store.snapshot().unwrap();
    snapshot.check(&Control::new()).unwrap();
    let place = |found: &Match| stored.iter().position(|graph| graph.id == found.id).unwrap();
    for combine in Combine::ALL {
        let search = snapshot.best_matches_batch(queries).combine(combine);
        let scans = search.clone().method(MatchMethod::Scan).top(usize::MAX).unwrap();
        for scan in &scans {
            assert_eq!(scan.len(), stored.len());
            assert!(scan.is_sorted_by_key(|found| (-found.score, place(found))), "{combine:?}: {scan:?}");
        }
        for method in MatchMethod::ALL {
            for k in [0, 1, 7, stored.len() / 2, stored.len() + 1] {
                for (found, scan) in search.clone().method(method).top(k).unwrap().iter().zip(&scans) {
                    assert_eq!(found[..], scan[..k.min(scan.len())], "{method}, {combine:?}, k = {k}");
                }
            }
        }
    }
}

#[test]
fn every_method_agrees_over_segments_and_deletions() {
    for_cases(14, 130, |mut case| {
        let store = Store::options().segment_limit(90).temporary(case.schema.clone()).unwrap();
        let (mut stored, queries) = (case.sample.clone(), queries(&mut case));
        check_methods(&store, &[], &queries);
        stored.insert(1, Graph::new("empty"));
        add(&store, &stored);
        check_methods(&store, &stored, &queries);

        let (mut batch, world) = (store.write().unwrap(), &mut case.world);
        for _ in 0..20 {
            batch.delete(&stored.remove(world.random.usize(..stored.len())).id).unwrap();
        }
        let replaced = stored.remove(0);
        stored.extend([renumbered(&replaced, false, &mut world.random), replaced, world.sized(70, 0), world.small()]);
        stored[stored.len() - 4..].iter().for_each(|graph| drop(batch.replace(graph).unwrap()));
        batch.commit().unwrap();
        check_methods(&store, &stored, &queries);
    });
}

#[test]
fn every_method_agrees_with_400_attributes() {
    for_seeds(2, |seed| {
        let mut case = Case::wide(seed, 20);
        let store = Store::temporary(case.schema.clone()).unwrap();
        add(&store, &case.sample);
        let queries = queries(&mut case);
        check_methods(&store, &case.sample, &queries[1..3]);
    });
}

#[test]
fn no_bound_exceeds_the_loss_and_none_is_trivial() {
    let (mut losses, mut sieved, mut gaps, mut sketched) = (0.0, 0.0, 0.0, 0.0);
    for_cases(70, 20, |mut case| {
        let (queries, graphs) = (queries(&mut case), case.mixed(5));
        let (space, graphs) = (&case.space, case.encode(&graphs[..GROUP]));
        let (filter, mut page) = (Filter::fit(space, &case.encode(&case.sample)), Vec::new());
        let components: Vec<_> = graphs.iter().map(|graph| Components::new(space, &graph.vertices)).collect();
        filter.component_page(space, &components, &mut page);
        for query in case.encode(&queries).iter().map(|query| &query.vertices) {
            for combine in Combine::ALL {
                let mut scorer = Scorer::new(space, query.clone(), combine);
                for (graph, bound) in graphs.iter().zip(Sieve::new(&filter, space, query, combine).bounds(&page)) {
                    let outcome = scorer.loss(space, &graph.vertices, i64::MAX, &false.into());
                    let Outcome::Optimal(loss) = outcome else { panic!("{outcome:?} without a limit") };
                    assert!(bound <= loss as f64, "{combine:?}: {bound} > {loss} under {:?}", case.schema);
                    if combine == Combine::Mean {
                        (losses, sieved) = (losses + loss as f64, sieved + bound);
                    }
                }
            }
            for (own, sketch) in query.iter().zip(query.iter().map(filter.component_sketcher(space))) {
                for stored in components.iter().map(|graph| &graph.rows) {
                    for (row, other) in stored.iter().zip(stored.iter().map(filter.component_sketcher(space))) {
                        let (gap, bound) =
                            (space.gap(own, row), filter.component_shape(space).between(&sketch, &other));
                        assert!(bound <= gap.into(), "{bound} > {gap} under {:?}", case.schema);
                        (gaps, sketched) = (gaps + f64::from(gap), sketched + bound);
                    }
                }
            }
        }
    });
    assert!(sieved > 0.5 * losses && sketched > 0.3 * gaps, "{} and {}", sieved / losses, sketched / gaps);
}

#[test]
fn the_indexes_spare_most_graphs() {
    let mut random = fastrand::Rng::with_seed(1);
    let stored: Vec<_> = (0..2000).map(|at| path(&format!("g{at}"), "x", [random.f64(), random.f64()])).collect();
    let snapshot = snapshot(SchemaOptions::default(), &stored);
    let candidates = MatchMethod::ALL.map(|way| snapshot.best_matches(&stored[0]).method(way).top(5).unwrap().stats);
    let [auto, scan, a0ws] = candidates.map(|stats| stats.candidates);
    assert!(auto < 100 && a0ws < 1000 && scan == 2000, "{auto}, {a0ws}, {scan}");
}

#[test]
fn a_lone_component_goes_to_the_tree_unless_many_graphs_share_it() {
    let values = |at: i32| [at, if at % 2 == 0 { -50 } else { 5000 + at }];
    let stored: Vec<_> = (0..2000).map(|at| path(&format!("g{at}"), "x", values(at))).collect();
    for trees in [true, false] {
        let store = Store::options().trees(trees).temporary(SchemaOptions::default()).unwrap();
        add(&store, &stored);
        let snapshot = store.snapshot().unwrap();
        // The last has its five graphs, and then meets the shared component in a tie.
        for (x, is_rare) in [(700, true), (-50, false), (-23, false)] {
            let query = path("query", "x", [x]);
            let [auto, scan] = [MatchMethod::Auto, MatchMethod::Scan]
                .map(|method| snapshot.best_matches(&query).method(method).top(5).unwrap());
            assert_eq!(*auto, *scan);
            assert_eq!(auto.stats.filtered == 0, trees && is_rare, "{x}: {:?}", auto.stats);
        }
    }
}

#[test]
fn one_tiger_does_not_match_two() {
    // Each region of the query finds its best partner in the lone tiger, but only one can have it.
    let stored = [path("one tiger", "x", [10, 90, 100]), path("two tigers", "x", [0, 20, 100])];
    let (snapshot, query) = (snapshot(SchemaOptions::default(), &stored), path("query", "x", [9, 11]));
    for (combine, scores) in Combine::ALL.into_iter().zip([[0.91, 0.6], [0.91, 0.21], [0.91, 0.2079_f64.sqrt()]]) {
        for method in MatchMethod::ALL {
            let search = snapshot.best_matches(&query).combine(combine).method(method);
            assert_eq!(search.top(1).unwrap()[0].id, "two tigers", "{method}, {combine:?}");
            let both = search.top(2).unwrap();
            assert!(both.iter().zip(scores).all(|(found, score)| (found.score - score).abs() < 1e-5), "{both:?}");
        }
    }
}

#[test]
fn what_has_no_components_is_refused() {
    let stored = [path("a", "x", [1, 2]), path("b", "x", [1, 2, 3])];
    let cause = |snapshot: &Snapshot, query: &Graph, method| match snapshot.best_matches(query).method(method).top(1) {
        Err(Error::InvalidArgument { cause, .. }) => cause,
        other => panic!("{other:?}"),
    };
    let [plain, faint, blind] =
        [1.0, 1e-11, 0.0].map(|weight| snapshot(SchemaOptions::default().weight("x", weight), &stored));
    for method in MatchMethod::ALL {
        assert!(cause(&plain, &Graph::new("nothing"), method).contains("no components"));
        assert!(cause(&faint, &stored[0], method).contains("weigh too little"));
        assert!(cause(&blind, &stored[0], method).contains("no vertex attribute"));
        assert!(matches!(plain.best_matches(&path("q", "x", ["one"])).method(method).top(1), Err(Error::Schema(_))));
        let control = Control::new();
        control.cancel();
        assert!(matches!(
            plain.best_matches(&stored[0]).method(method).control(&control).top(1),
            Err(Error::Cancelled)
        ));
    }
}
