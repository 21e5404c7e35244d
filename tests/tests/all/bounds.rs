//! No bound exceeds the distance, and none is trivial.

use edgematch::{Graph, Kind, Preset, SchemaOptions, Side};
use edgematch_distance::{CoarseRows, Encoded, Filter, Matcher, Outcome, PaperVector, Screen, Space};
use edgematch_tests::{SIZES, World, for_seeds};

use crate::Case;

/// Sums over pairs of graphs, in units.
#[derive(Debug, Default)]
struct Totals {
    distance: f64,
    vector: f64,
    screen: f64,
    paper: f64,
}

/// The screen's bound for a graph, if its numbers fit in bytes.
fn screened(screen: &mut Screen, filter: &Filter, space: &Space, graph: &Encoded, expected: f64) -> Option<f64> {
    if graph.vertices.len().max(graph.kinds.len()) > 256 {
        return None;
    }
    let tables = Side::BOTH.map(|side| {
        let mut table = Vec::new();
        graph.rows(side).iter().for_each(|row| filter.coarsen(space, side, row, &mut table));
        table
    });
    let elements: Vec<_> = graph.matched().iter().map(|e| [e.source, e.target, e.kind].map(|at| at as u8)).collect();
    Some(screen.bound(
        Side::BOTH.map(|side| CoarseRows::all(&tables[side as usize], graph.rows(side).len())),
        &elements,
        expected,
    ))
}

fn check_bounds(case: &Case, sample: &[Graph], graphs: &[Graph]) -> Totals {
    let (space, graphs, mut totals) = (&case.space, case.encode(graphs), Totals::default());
    let filter = Filter::fit(space, &case.encode(sample));
    let sketches: Vec<_> = graphs.iter().map(|graph| filter.sketch(space, graph)).collect();
    for (query, sketch) in graphs.iter().zip(&sketches) {
        let mut screen = Screen::new(&filter, space, query);
        for (graph, other) in graphs.iter().zip(&sketches) {
            let distance = case.units(query, graph) as f64;
            let held = |name: &str, bound: f64| {
                let sizes = [query, graph].map(|graph| graph.matched().len());
                assert!(bound <= distance, "{name}: {bound} > {distance} at sizes {sizes:?} under {:?}", case.schema);
                bound
            };
            totals.distance += distance;
            totals.vector += held("filter vector", filter.shape(space).between(sketch, other));
            if let Some((a, b)) = PaperVector::new(space, query).zip(PaperVector::new(space, graph)) {
                totals.paper += held("paper", a.bound(&b));
            }
            let Some(screen) = &mut screen else { continue };
            let mut bound = |expected| screened(screen, &filter, space, graph, expected).unwrap_or(0.0);
            for expected in [-1.0, 0.0, distance / 30.0, distance / 4.0, distance * 4.0, f64::INFINITY] {
                held("screen", bound(expected));
            }
            totals.screen += held("screen", bound(distance));
        }
    }
    totals
}

#[test]
fn bounds_hold_inside_and_outside_the_sample() {
    for_seeds(200, |seed| {
        // Only a large sample has its features folded by learning.
        let mut case = Case::new(seed, if seed % 7 == 0 { 140 } else { 10 });
        let graphs = case.mixed(4);
        check_bounds(&case, if seed % 11 == 0 { &[] } else { &case.sample }, &graphs);
    });
}

#[test]
fn bounds_hold_at_every_block_count() {
    for_seeds(28, |seed| {
        let mut case = Case::new(seed, 10);
        let graphs = case.uneven(SIZES[seed as usize % SIZES.len()]);
        check_bounds(&case, if seed % 3 == 0 { &graphs } else { &case.sample }, &graphs);
    });
}

#[test]
fn bounds_hold_with_400_attributes() {
    for_seeds(4, |seed| {
        let mut case = Case::wide(seed, if seed % 4 == 2 { 130 } else { 6 });
        let graphs = case.mixed(3);
        check_bounds(&case, &case.sample, &graphs);
    });
}

#[test]
fn bounds_see_more_than_the_sizes() {
    for kind in [Kind::Number, Kind::Label, Kind::Vector] {
        let mut world = World::with(1, &[kind], [3, 1]);
        // With equal sizes and no isolated vertices counted, all of a bound comes from the attributes.
        let sample: Vec<_> = (0..20).map(|_| world.sized(6, 8)).collect();
        let schema = SchemaOptions::default().preset(Preset::Paper).fit(&sample).unwrap();
        let case = Case { world, space: Space::new(schema.clone()).unwrap(), schema, sample };
        let totals = check_bounds(&case, &case.sample, &case.sample);
        assert!(totals.distance > 0.0 && totals.vector > 0.2 * totals.distance, "{kind:?}: {totals:?}");
        assert!(totals.screen > 0.3 * totals.distance, "{kind:?}: {totals:?}");
        assert!(kind != Kind::Number || totals.paper > 0.2 * totals.distance, "{totals:?}");

        let (graphs, mut matcher) = (case.encode(&case.sample), Matcher::default());
        let mut gives_up =
            |b| matches!(matcher.distance(&case.space, &graphs[0], b, 1, &false.into()), Outcome::Exceeds(_));
        assert!(graphs[1..].iter().all(&mut gives_up));
    }
}
