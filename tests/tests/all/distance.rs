//! The distance against its definition.

use edgematch::{Attribute, Center, Compare, Comparer, Graph, Kind, Part, Schema, SchemaOptions, Store};
use edgematch_distance::{Matcher, Outcome};
use edgematch_tests::{SIZES, for_seeds, renumbered, twin};

use crate::{Case, add, path};

fn assert_close(schema: &Schema, a: &Graph, b: &Graph, found: f64) {
    let (expected, tolerance) = twin::distance(schema, a, b);
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} under {schema:?}");
}

/// Holds each pair against the twin, and asks for the same bits in every other way.
fn check_pairs(case: &mut Case, graphs: &[Graph]) {
    let flip = !case.schema.directed;
    let copies: Vec<_> = graphs.iter().map(|graph| renumbered(graph, flip, &mut case.world.random)).collect();
    let (encoded, copies, mut matcher) = (case.encode(graphs), case.encode(&copies), Matcher::default());
    for i in 0..graphs.len() {
        assert_eq!(case.units(&encoded[i], &copies[i]), 0);
        for j in 0..i {
            let units = case.units(&encoded[i], &encoded[j]);
            assert_close(&case.schema, &graphs[i], &graphs[j], units as f64 * case.space.unit());
            assert_eq!(case.units(&copies[j], &encoded[i]), units);
            for (a, b) in [(&encoded[i], &encoded[j]), (&encoded[j], &copies[i])] {
                for limit in [i64::MAX, units, units - 1, units / 2, 0] {
                    match matcher.distance(&case.space, a, b, limit, &false.into()) {
                        Outcome::Optimal(found) => assert_eq!(found, units),
                        Outcome::Exceeds(bound) => assert!(limit < bound && bound <= units, "{limit} {bound} {units}"),
                        Outcome::Cancelled => panic!("nothing cancelled it"),
                    }
                }
            }
        }
    }
}

#[test]
fn small_graphs_have_one_distance_and_it_is_the_twins() {
    for_seeds(160, |seed| {
        let mut case = Case::new(seed, 8);
        let graphs = case.mixed(2);
        check_pairs(&mut case, &graphs);
    });
}

#[test]
fn so_do_large_and_uneven_graphs() {
    for_seeds(14, |seed| {
        let mut case = Case::new(seed, 8);
        let graphs = case.uneven(SIZES[seed as usize % SIZES.len()]);
        check_pairs(&mut case, &graphs);
    });
}

#[test]
fn so_do_graphs_with_400_attributes() {
    for_seeds(4, |seed| {
        let mut case = Case::wide(seed, 4);
        let graphs = case.mixed(1);
        check_pairs(&mut case, &graphs);
    });
}

#[test]
fn the_triangle_inequality_holds() {
    for_seeds(100, |seed| {
        let mut case = Case::new(seed, 8);
        let graphs = case.mixed(4);
        let graphs = case.encode(&graphs);
        let slack = case.space.triangle_slack(graphs.iter().map(|graph| graph.matched().len()).max().unwrap()) as i64;
        let table: Vec<Vec<_>> = graphs.iter().map(|a| graphs.iter().map(|b| case.units(a, b)).collect()).collect();
        for from in &table {
            for (first, via) in from.iter().zip(&table) {
                assert!(from.iter().zip(via).all(|(direct, second)| *direct <= first + second + slack));
            }
        }
    });
}

#[test]
fn a_matching_uses_each_part_once_and_its_costs_add_up() {
    for_seeds(100, |seed| {
        let mut case = Case::new(seed, 8);
        let (comparer, largest) = (Comparer::new(case.schema.clone()).unwrap(), case.schema.largest_cost());
        let mut graphs = case.mixed(3);
        graphs.retain(|graph| case.space.encode_query(graph).is_ok());
        for pair in graphs.windows(2) {
            let (matching, encoded) = (comparer.matching(&pair[0], &pair[1]).unwrap(), case.encode(pair));
            assert_eq!(matching.distance, case.units(&encoded[0], &encoded[1]) as f64 * case.space.unit());
            assert_eq!(matching.distance, comparer.distance(&pair[1], &pair[0]).unwrap());
            assert_eq!(matching.distance, matching.pairs.iter().map(|pair| pair.cost).sum::<f64>());
            assert_eq!(matching.pairs.len(), encoded[0].matched().len().max(encoded[1].matched().len()));
            for (side, graph) in pair.iter().enumerate() {
                let parts: Vec<_> = matching.pairs.iter().filter_map(|pair| [pair.a, pair.b][side]).collect();
                let distinct: std::collections::HashSet<_> = parts.iter().collect();
                assert_eq!([parts.len(), distinct.len()], [encoded[side].matched().len(); 2]);
                let edges = parts.iter().filter(|part| matches!(part, Part::Edge(_))).count();
                assert_eq!(edges, if case.schema.compare == Compare::Edges { graph.ends().len() } else { 0 });
            }
            for pair in &matching.pairs {
                let explained = pair.toll + pair.attributes.iter().map(|attribute| attribute.cost).sum::<f64>();
                assert!((explained - pair.cost).abs() <= 1e-5 * largest, "{pair:?}");
                assert!(!(pair.crossed && case.schema.directed));
            }
        }
    });
}

#[test]
fn a_distance_worked_out_by_hand() {
    // x has scale 8 and center 4, the degree scale 1 and center 1, and W is 4. Edge (0, 4) goes with (0, 8) for
    // 1/2 + 1 in degree; (4, 8) stays alone for 4/128 + 1/2 + 1.
    let graphs = [path("a", "x", [0, 4, 8]), path("b", "x", [0, 8])];
    let comparer = Comparer::new(Schema::fit(&graphs).unwrap()).unwrap();
    assert_eq!(comparer.distance(&graphs[0], &graphs[1]).unwrap(), 3.03125);
}

#[test]
fn labels_are_compared_as_text() {
    let graphs = [path("a", "label", [1, 2]), path("b", "label", [1.0, 2.0]), path("c", "label", ["1", "2"])];
    let comparer = Comparer::new(SchemaOptions::default().fit(&graphs).unwrap()).unwrap();
    assert!(graphs.iter().all(|graph| comparer.distance(&graphs[0], graph).unwrap() == 0.0));
    assert!(comparer.distance(&graphs[0], &path("d", "label", [1.5, 2.0])).unwrap() > 0.0);
}

#[test]
fn neighbors_far_from_the_range_keep_their_gap() {
    // Precision is promised within 1e10 scales of the center, or of the first load if there is no center.
    let cases =
        [(None, None, 1.7e12), (None, None, 1e15), (Some(0.0), Some(0.0), 6e10), (Some(-1e300), Some(0.0), 1.0)];
    for (low, center, x) in cases {
        let center = center.map(Center::Number);
        let time = Attribute { low, center, scale: Some(7.0), ..Attribute::new("time", Kind::Number) };
        let given = Schema { compare: Compare::Vertices, vertex: vec![time], ..Schema::default() };
        let (store, a) = (Store::temporary(given.clone()).unwrap(), path("a", "time", [x]));
        add(&store, std::slice::from_ref(&a));
        for gap in 1..7 {
            let b = path("b", "time", [x + f64::from(gap)]);
            assert_close(&given, &a, &b, store.snapshot().unwrap().search(&b).nearest(1).unwrap()[0].distance);
        }
    }
}
