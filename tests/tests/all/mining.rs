//! Joins, clusters and votes, against what the whole matrix of distances gives.

use std::sync::Arc;

use edgematch::{Compare, DistanceMatrix, Error, Graph, Prediction, SchemaOptions, Snapshot, Store};
use edgematch_distance::Space;
use edgematch_tests::for_seeds;

use crate::{Case, add, path};

/// A store of several segments with a deletion, whose graphs mostly have a class, and those graphs.
fn collection(seed: u64, threads: usize) -> (Case, Snapshot, Vec<Graph>) {
    let mut case = Case::new(seed, 110);
    let mut graphs = case.sample.clone();
    (0..)
        .zip(&mut graphs)
        .filter(|(place, _)| place % 9 > 0)
        .for_each(|(place, graph)| graph.set_property("class", place % 4));
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let store = Store::options().thread_pool(pool).temporary(case.schema.clone()).unwrap();
    graphs.chunks(80).for_each(|some| add(&store, some));
    let mut batch = store.write().unwrap();
    batch.delete(&graphs.remove(5).id).unwrap();
    batch.commit().unwrap();
    let snapshot = store.snapshot().unwrap();
    case.space = Space::new(snapshot.schema().clone()).unwrap();
    (case, snapshot, graphs)
}

/// The others, nearest first.
fn ranked(matrix: &DistanceMatrix, own: usize) -> Vec<usize> {
    let mut others: Vec<_> = (0..matrix.ids.len()).filter(|&other| other != own).collect();
    others.sort_by(|&a, &b| matrix.row(own)[a].total_cmp(&matrix.row(own)[b]));
    others
}

#[test]
fn the_matrix_and_the_join_hold_each_pairs_distance() {
    for_seeds(6, |seed| {
        let (case, snapshot, graphs) = collection(seed, 1);
        let (matrix, encoded) = (snapshot.mine().matrix().unwrap(), case.encode(&graphs));
        assert_eq!(matrix.ids, Vec::from_iter(graphs.iter().map(|graph| graph.id.clone())));
        let (radius, mut close) = (matrix.row(3)[ranked(&matrix, 3)[6]], Vec::new());
        for (a, b) in (0..graphs.len()).flat_map(|a| (a..graphs.len()).map(move |b| (a, b))) {
            let distance = case.units(&encoded[a], &encoded[b]) as f64 * case.space.unit();
            assert_eq!([matrix.row(a)[b], matrix.row(b)[a]], [distance; 2]);
            close.extend((a < b && distance <= radius).then(|| (graphs[a].id.clone(), graphs[b].id.clone(), distance)));
        }
        let join = |snapshot: &Snapshot| {
            Vec::from_iter(
                snapshot.mine().join(radius).unwrap().map(Result::unwrap).map(|pair| (pair.a, pair.b, pair.distance)),
            )
        };
        let mut joined = join(&snapshot);
        assert_eq!(joined, join(&collection(seed, 3).1));
        [&mut joined, &mut close].into_iter().for_each(|pairs| pairs.sort_by(|a, b| a.partial_cmp(b).unwrap()));
        assert_eq!(joined, close);
    });
}

#[test]
fn clusters_are_those_of_the_definition() {
    for_seeds(10, |seed| {
        let (snapshot, least) = (collection(seed, 2).1, 1 + seed as usize % 5);
        let matrix = snapshot.mine().matrix().unwrap();
        let given = (seed % 3 > 0).then(|| matrix.row(7)[ranked(&matrix, 7)[least / 2]]);
        let (found, count) = (snapshot.mine().cluster(given, least).unwrap(), matrix.ids.len());
        assert_eq!(found, collection(seed, 1).1.mine().cluster(given, least).unwrap());
        let near = |a: usize, b: usize| matrix.row(a)[b] <= found.radius;
        let core: Vec<bool> = (0..count).map(|a| (0..count).filter(|&b| near(a, b)).count() >= least).collect();
        let mut least_linked: Vec<usize> = (0..count).collect();
        let links: Vec<_> = (0..count * count)
            .map(|at| (at / count, at % count))
            .filter(|&(a, b)| core[a] && core[b] && near(a, b))
            .collect();
        (0..count).flat_map(|_| &links).for_each(|&(a, b)| least_linked[a] = least_linked[a].min(least_linked[b]));
        for (a, own) in found.graphs.iter().enumerate() {
            assert_eq!((&own.id, own.core), (&matrix.ids[a], core[a]));
            if core[a] {
                let together = |b: usize| own.cluster == found.graphs[b].cluster;
                assert!(
                    own.cluster.is_some()
                        && (0..count).filter(|&b| core[b]).all(|b| together(b) == (least_linked[a] == least_linked[b]))
                );
            } else {
                let nearest = ranked(&matrix, a).into_iter().find(|&b| core[b] && near(a, b));
                assert_eq!(own.cluster, nearest.and_then(|b| found.graphs[b].cluster));
            }
        }
        for (number, cluster) in found.clusters.iter().enumerate() {
            let members = || found.graphs.iter().filter(move |own| own.cluster == Some(number));
            assert!(
                members().count() == cluster.size && members().any(|own| own.core && own.id == cluster.representative)
            );
        }
    });
}

#[test]
fn a_vote_goes_to_the_most_frequent_class_and_a_tie_to_the_nearest() {
    for_seeds(4, |seed| {
        let ((_, snapshot, graphs), k) = (collection(seed, 2), 1 + seed as usize % 4);
        let (matrix, predictions) = (snapshot.mine().matrix().unwrap(), snapshot.mine().classify("class", k).unwrap());
        for (own, prediction) in predictions.iter().enumerate() {
            let classes: Vec<_> =
                ranked(&matrix, own).into_iter().filter_map(|other| graphs[other].property("class")).take(k).collect();
            let votes = |class| classes.iter().filter(|other| **other == class).count();
            let winner =
                classes.iter().copied().find(|&class| classes.iter().all(|&other| votes(other) <= votes(class)));
            assert_eq!(
                (prediction.predicted.as_ref(), prediction.actual.as_ref()),
                (winner, graphs[own].property("class"))
            );
        }
        assert!(
            matches!(snapshot.mine().classify("clas", 1), Err(Error::UnknownProperty { closest: Some(name), .. }) if name == "class")
        );
    });
}

#[test]
fn queries_are_classified_with_their_accuracy() {
    let point = |(x, class): (i32, &str)| {
        let mut graph = path(&x.to_string(), "x", [x]);
        graph.set_property("class", class);
        graph
    };
    let store = Store::temporary(SchemaOptions::default().compare(Compare::Vertices)).unwrap();
    add(&store, &[(0, "low"), (1, "low"), (9, "high")].map(point));
    let (snapshot, queries) = (store.snapshot().unwrap(), [(2, "low"), (8, "high")].map(point));
    let accuracy = |k| Prediction::accuracy(&snapshot.search_batch(&queries).classify("class", k).unwrap());
    assert_eq!([accuracy(1), accuracy(2), accuracy(3)], [Some(1.0), Some(1.0), Some(0.5)]);
}

#[test]
fn many_identical_graphs_are_one_cluster() {
    let store = Store::temporary(SchemaOptions::default()).unwrap();
    add(&store, &Vec::from_iter((0..20_000).map(|number| path(&number.to_string(), "x", [1, 2 + number / 19_999]))));
    let found = store.snapshot().unwrap().mine().cluster(Some(0.0), 5).unwrap();
    assert_eq!((found.clusters.len(), found.clusters[0].size, found.graphs[19_999].cluster), (1, 19_999, None));
}
