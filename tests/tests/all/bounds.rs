//! No bound exceeds the distance, and none is trivial.

use edgematch::{Graph, Kind, Preset, SchemaOptions, Side};
use edgematch_distance::{CoarseRows, Crowd, Encoded, Filter, Matcher, Outcome, PaperVector, Screen, Space};
use edgematch_mtree::LEAF;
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
    let tables = Side::BOTH.map(|side| filter.coarse_rows(space, side, graph));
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

/// The sums of a crowd's bounds and of the distances, over the pairs of these graphs that have a page.
fn check_crowd(case: &Case, graphs: &[Graph]) -> [f64; 2] {
    let (space, graphs, mut totals) = (&case.space, case.encode(graphs), [0.0; 2]);
    let filter = Filter::fit(space, &case.encode(&case.sample));
    let fitting = graphs.iter().filter(|&graph| !filter.crowd_page(space, &[graph]).is_empty());
    let members: Vec<_> = fitting.take(LEAF).collect();
    let page = filter.crowd_page(space, &members);
    for query in &graphs {
        let (Some(mut crowd), mut bounds) = (Crowd::new(&filter, space, query), [0.0; LEAF]) else { continue };
        crowd.raise(&page, &mut bounds);
        for (&member, bound) in members.iter().zip(bounds) {
            let (distance, mut alone) = (case.units(query, member) as f64, [0.0; LEAF]);
            assert!(bound <= distance, "{bound} > {distance} under {:?}", case.schema);
            crowd.raise(&filter.crowd_page(space, &[member]), &mut alone);
            assert_eq!(alone[0], bound, "the other lanes have a say");
            totals = [totals[0] + bound, totals[1] + distance];
        }
    }
    totals
}

#[test]
fn a_crowd_bounds_each_of_its_graphs_closely() {
    let mut totals = [0.0; 2];
    for_seeds(150, |seed| {
        let mut case = Case::new(seed, 10);
        let mut graphs = case.mixed(4);
        graphs.extend((0..LEAF).map(|at| case.world.sized(1 + at % 7, at % 11 * (1 + at / 24))));
        let [bounds, distances] = check_crowd(&case, &graphs).map(|units| units / f64::from(1 << 26));
        totals = [totals[0] + bounds, totals[1] + distances];
    });
    assert!(totals[0] > 0.8 * totals[1] && totals[1] > 10_000.0, "{totals:?}");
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
