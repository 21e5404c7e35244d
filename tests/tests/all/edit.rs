//! The edit distance, its bounds and its searches, against brute force.

use edgematch::{Comparer, Error, Graph, Method, NO_ATTRIBUTES, Part, SchemaOptions, Side, Store};
use edgematch_distance::{EditFilter, Editor};
use edgematch_tests::{edit, for_seeds, renumbered};

use crate::{Case, add, path};

/// The first case from this seed on whose weights are not so uneven that the edit distance is refused.
fn case(seed: u64) -> Case {
    let mut cases = (0..).map(|attempt| Case::new(seed + (attempt << 32), 12));
    cases.find(|case| case.space.resolves_edits()).unwrap()
}

#[test]
fn weights_too_uneven_for_the_stated_precision_are_refused() {
    let graphs = [path("a", "x", [0, 1]), path("b", "x", [0, 3])];
    let distance = |weight| {
        Comparer::new(SchemaOptions::default().weight("x", weight).fit(&graphs)?)?.edit_distance(&graphs[0], &graphs[1])
    };
    assert!((distance(1e-4).unwrap() - 2.0 / 3.0).abs() < 1e-6);
    assert!(matches!(distance(1e-12), Err(Error::InvalidArgument { argument: "schema", .. })));
}

/// Graphs that brute force can take and that the schema accepts as queries, some of them near each other.
fn tiny(case: &mut Case, count: usize) -> Vec<Graph> {
    let mut graphs = Vec::new();
    while graphs.len() < count {
        let (vertices, edges) = (case.world.random.usize(..=4), case.world.random.usize(..=5));
        let graph = case.world.sized(vertices, edges);
        graphs.extend([case.world.near(&graph), graph].into_iter().filter(|own| case.space.encode_query(own).is_ok()));
    }
    graphs
}

#[test]
fn the_distance_and_every_bound_agree_with_brute_force() {
    for_seeds(40, |seed| {
        let mut case = case(seed);
        let graphs = tiny(&mut case, 8);
        let (space, comparer) = (&case.space, Comparer::new(case.schema.clone()).unwrap());
        let filter = EditFilter::fit(space, &case.encode(&case.sample));
        for (a, b) in graphs.iter().zip(&graphs[1..]) {
            let (truth, found) = (edit::distance(&case.schema, a, b), comparer.edit_distance(a, b).unwrap());
            assert!((found - truth).abs() <= 1e-6, "{found}, not {truth}");
            assert!((truth - truth.round()).abs() > 1e-9 || found == truth.round(), "{found} is not whole");
            let turned = renumbered(b, !case.schema.directed, &mut case.world.random);
            assert_eq!(comparer.edit_distance(&turned, a).unwrap(), found);

            let [a, b] = [a, b].map(|graph| space.encode(graph).unwrap());
            assert!(filter.shape(space).between(&filter.sketch(space, &a), &filter.sketch(space, &b)) <= found);
            for (limit, mut budget) in
                [(0.0, u64::MAX), (found.next_down().max(0.0), u64::MAX), (found, 0), (99.0, 300)]
            {
                let bounds = Editor::new(space, a.clone()).bounds(space, &b, limit, &mut budget, &false.into());
                assert!(bounds.lower <= found && found <= bounds.upper, "{bounds:?} around {found}");
                assert!(budget == 0 || bounds.lower > limit || bounds.lower == bounds.upper, "{bounds:?} at {limit}");
            }
        }
    });
}

#[test]
fn a_path_is_an_edit_that_costs_the_distance() {
    for_seeds(20, |seed| {
        let mut case = case(seed);
        let (graphs, comparer) = (tiny(&mut case, 8), Comparer::new(case.schema.clone()).unwrap());
        for (a, b) in graphs.iter().zip(&graphs[1..]) {
            let path = comparer.edit_path(a, b).unwrap();
            assert!((path.edits.iter().map(|edit| edit.cost).sum::<f64>() - path.distance).abs() < 1e-6);
            for (graph, parts) in [
                (a, path.edits.iter().filter_map(|edit| edit.a).collect()),
                (b, path.edits.iter().filter_map(|edit| edit.b).collect()),
            ] {
                let parts: Vec<Part> = parts;
                let all = (0..graph.vertices().len()).map(Part::Vertex).chain((0..graph.edges().len()).map(Part::Edge));
                assert!(all.clone().count() == parts.len() && all.clone().all(|part| parts.contains(&part)));
            }
            let image = |end: u32| path.edits.iter().find(|edit| edit.a == Some(Part::Vertex(end as usize))).unwrap().b;
            for step in &path.edits {
                let expected = match step.a.zip(step.b) {
                    Some((Part::Vertex(u), Part::Vertex(x))) => {
                        edit::substitution(&case.schema, Side::Vertex, (a, u), (b, x))
                    }
                    Some((Part::Edge(own), Part::Edge(theirs))) => {
                        let ([u, v], ends) =
                            (a.ends()[own].map(image), b.ends()[theirs].map(|end| Some(Part::Vertex(end as usize))));
                        assert!([u, v] == ends || !case.schema.directed && [v, u] == ends);
                        edit::substitution(&case.schema, Side::Edge, (a, own), (b, theirs))
                    }
                    _ => 1.0,
                };
                assert!((step.cost - expected).abs() < 1e-6);
            }
        }
    });
}

#[test]
fn every_method_and_the_join_return_what_comparing_each_pair_gives() {
    for_seeds(8, |seed| {
        let mut case = case(seed);
        let (graphs, store) = (tiny(&mut case, 70), Store::temporary(case.schema.clone()).unwrap());
        graphs.chunks(50).for_each(|some| add(&store, some));
        let (snapshot, mut close) = (store.snapshot().unwrap(), Vec::new());
        for (place, query) in graphs.iter().enumerate() {
            let distance = |other: &Graph| (other.id.clone(), snapshot.comparer().edit_distance(query, other).unwrap());
            let mut all: Vec<_> = graphs.iter().map(distance).collect();
            close.extend(
                all[place + 1..].iter().filter(|hit| hit.1 <= 2.0).map(|hit| (query.id.clone(), hit.0.clone(), hit.1)),
            );
            all.sort_by(|a, b| a.1.total_cmp(&b.1));
            for method in [Method::Auto, Method::Multistep, Method::Scan].into_iter().filter(|_| place % 10 == 0) {
                let search = snapshot.search(query).method(method).edit_distance();
                let list = |hits: edgematch::Hits| Vec::from_iter(hits.into_iter().map(|hit| (hit.id, hit.distance)));
                assert_eq!(list(search.nearest(7).unwrap()), all[..7], "{method}");
                assert_eq!(list(search.within(all[9].1).unwrap()), all[..all.partition_point(|hit| hit.1 <= all[9].1)]);
                let others = search.among(all[3..].iter().map(|hit| &hit.0));
                assert_eq!(list(others.nearest(2).unwrap()), all[3..5], "{method}");
            }
        }
        let joined = snapshot.mine().edit_distance().join(2.0).unwrap().map(Result::unwrap);
        let mut joined: Vec<_> = joined.map(|pair| (pair.a, pair.b, pair.distance)).collect();
        [&mut joined, &mut close].into_iter().for_each(|pairs| pairs.sort_by(|a, b| a.partial_cmp(b).unwrap()));
        assert_eq!(joined, close);
    });
}

#[test]
fn a_spent_budget_names_every_graph_that_might_be_a_hit() {
    let mut random = fastrand::Rng::with_seed(1);
    let tree = |number: usize| {
        let mut graph = Graph::new(format!("t{number}"));
        for vertex in 0..9 {
            graph.add_vertex(NO_ATTRIBUTES);
            (vertex > 0).then(|| graph.add_edge(random.usize(..vertex), vertex, NO_ATTRIBUTES).unwrap());
        }
        graph
    };
    let (graphs, store) = ((0..40).map(tree).collect::<Vec<_>>(), Store::temporary(SchemaOptions::default()).unwrap());
    add(&store, &graphs[1..]);
    let snapshot = store.snapshot().unwrap();
    let (full, spent) =
        (snapshot.search(&graphs[0]).edit_distance(), snapshot.search(&graphs[0]).edit_distance().budget(0));
    for (truth, answer) in [(full.within(4.0), spent.within(4.0)), (full.nearest(5), spent.nearest(5))] {
        let Err(Error::Undecided(undecided)) = answer else { panic!("{answer:?}") };
        for hit in truth.unwrap() {
            let bounded =
                undecided.graphs.iter().any(|own| own.id == hit.id && (own.lower..=own.upper).contains(&hit.distance));
            assert!(bounded != undecided.hits.contains(&hit), "{hit:?}");
        }
        assert!(undecided.to_string().contains(undecided.graphs[0].id.as_str()));
    }
    let pairs = graphs.iter().map(|other| snapshot.comparer().budget(0).edit_distance(&graphs[0], other));
    assert!(pairs.filter(|answer| matches!(answer, Err(Error::Undecided(_)))).count() > 0);
}
