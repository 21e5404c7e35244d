//! Among the cheapest matchings, one that keeps neighboring edges together.

use std::collections::HashMap;

use edgematch::{Compare, Comparer, Graph, Matching, NO_ATTRIBUTES, Part, SchemaOptions};
use edgematch_tests::{World, for_seeds, renumbered, schema};
use fastrand::Rng;

/// A tree of mostly carbons with a few rings, in which most edges cost the same against many others.
fn skeleton(random: &mut Rng, atoms: usize) -> Graph {
    let mut graph = Graph::new("skeleton");
    for atom in 0..atoms {
        graph.add_vertex([("element", if random.u8(..8) == 0 { "N" } else { "C" })]);
        if atom > 0 {
            graph.add_edge(atom.saturating_sub(random.choice([1, 1, 1, 2, 3]).unwrap()), atom, NO_ATTRIBUTES).unwrap();
        }
        if atom % 7 == 6 {
            graph.add_edge(atom - 5, atom, NO_ATTRIBUTES).unwrap();
        }
    }
    graph
}

/// How many ends of matched edges go to another vertex than an earlier end at the same vertex did.
fn tears(a: &Graph, b: &Graph, matching: &Matching) -> usize {
    let (mut counterparts, mut tears) = (HashMap::new(), 0);
    for pair in &matching.pairs {
        if let (Some(Part::Edge(own)), Some(Part::Edge(theirs))) = (pair.a, pair.b) {
            for end in 0..2 {
                let other = b.ends()[theirs][end ^ usize::from(pair.crossed)];
                tears += usize::from(*counterparts.entry(a.ends()[own][end]).or_insert(other) != other);
            }
        }
    }
    tears
}

fn matching(options: SchemaOptions, graphs: &[Graph; 2]) -> Matching {
    let comparer = Comparer::new(options.fit(graphs).unwrap()).unwrap();
    let matching = comparer.matching(&graphs[0], &graphs[1]).unwrap();
    assert_eq!(matching.distance, comparer.distance(&graphs[0], &graphs[1]).unwrap());
    assert_eq!(matching.distance, matching.pairs.iter().map(|pair| pair.cost).sum::<f64>());
    matching
}

#[test]
fn a_renumbered_copy_is_matched_by_an_isomorphism() {
    for_seeds(100, |seed| {
        let mut random = Rng::with_seed(seed);
        let graph = skeleton(&mut random, if seed == 0 { 20_000 } else { 3 + seed as usize % 40 });
        let graphs = [renumbered(&graph, true, &mut random), graph];
        assert_eq!(tears(&graphs[0], &graphs[1], &matching(SchemaOptions::default(), &graphs)), 0);
    });
}

#[test]
fn so_it_is_when_vertices_are_compared() {
    for_seeds(60, |seed| {
        let mut random = Rng::with_seed(seed);
        let graph = skeleton(&mut random, 3 + seed as usize % 40);
        let graphs = [renumbered(&graph, true, &mut random), graph];
        let pairs = matching(SchemaOptions::default().compare(Compare::Vertices), &graphs).pairs;
        for ends in graphs[0].ends() {
            let wanted = ends.map(|end| pairs[end as usize].b);
            let mut theirs = graphs[1].ends().iter().map(|ends| ends.map(|end| Some(Part::Vertex(end as usize))));
            assert!(theirs.any(|[x, y]| wanted == [x, y] || wanted == [y, x]));
        }
    });
}

#[test]
fn an_analogue_with_a_rare_atom_stays_whole() {
    for_seeds(60, |seed| {
        let mut random = Rng::with_seed(seed);
        let graphs = ["Cl", "Br"].map(|halogen| {
            let mut graph = skeleton(&mut Rng::with_seed(seed), 25);
            let atom = graph.add_vertex([("element", halogen)]);
            graph.add_edge(seed as usize % 25, atom, NO_ATTRIBUTES).unwrap();
            renumbered(&graph, true, &mut random)
        });
        assert_eq!(tears(&graphs[0], &graphs[1], &matching(SchemaOptions::default(), &graphs)), 0);
    });
}

#[test]
fn graphs_too_large_for_the_whole_matrix_keep_their_distance() {
    for_seeds(6, |seed| {
        let mut world = World::new(5 * seed + 1);
        let a = world.sized(1050, 1100);
        let b = world.near(&a);
        let comparer = Comparer::new(schema(&mut world, &[a.clone(), b.clone()])).unwrap();
        let matching = comparer.matching(&a, &b).unwrap();
        assert_eq!(matching.pairs.iter().map(|pair| pair.cost).sum::<f64>(), comparer.distance(&a, &b).unwrap());
    });
}
