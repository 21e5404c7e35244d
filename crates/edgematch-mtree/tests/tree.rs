//! The tree on its own, over points, against a sorted list.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::HashMap;

use edgematch_mtree::{
    Browser, Candidate, Counts, Goal, Layout, MAX_COORDINATE, Measure, Norm, Objects, Probe, Route, Shape, Sketch,
    Sketches, Tree,
};
use edgematch_pages::{Error, Reader, Writer};
use fastrand::Rng;

const ROUTES: [Route; 3] = [Route::Flat, Route::Boxes, Route::Routers];

/// An object: its sketch, and a coordinate that only the metric sees.
#[derive(Clone)]
struct Point {
    sketch: Sketch,
    hidden: u16,
}

fn shape(norm: Norm, width: usize) -> Shape {
    Shape { width, norm, step: 0.5, slack: 0.0, gap_added: 2.0, gap_alone: 2.0 }
}

fn distance(shape: &Shape, a: &Point, b: &Point) -> f64 {
    let pairs = a.sketch.coordinates.iter().zip(&b.sketch.coordinates);
    let gaps = pairs.map(|(&a, &b)| (f64::from(a) - f64::from(b)).abs());
    let norm = if shape.norm == Norm::Sum { gaps.sum() } else { gaps.fold(0.0, f64::max) };
    0.5 * norm + 2.0 * f64::from(a.sketch.size.abs_diff(b.sketch.size)) + f64::from(a.hidden.abs_diff(b.hidden))
}

/// Points in a few clusters. A spread of 0 makes those of a cluster identical.
fn points(random: &mut Rng, count: usize, width: usize, spread: i16) -> Vec<Point> {
    let point = |_| {
        let mut cluster = Rng::with_seed(random.u64(..6));
        let mut coordinate = || cluster.i16(-3000..3000) + random.i16(-spread..=spread);
        let coordinates = (0..width).map(|_| coordinate().clamp(-MAX_COORDINATE, MAX_COORDINATE)).collect();
        let spread = spread.unsigned_abs();
        Point { sketch: Sketch { coordinates, size: random.u16(..=spread.min(9)) }, hidden: random.u16(..=spread) }
    };
    (0..count).map(point).collect()
}

/// `told` turns each true distance, within a leaf (`true`) or between routing objects, into the one that is written.
fn write(shape: Shape, points: &[Point], told: impl Fn(bool, f64) -> f64 + Sync) -> Reader {
    let mut sketches = Sketches::with_capacity(shape, points.len());
    points.iter().for_each(|point| sketches.push(&point.sketch));
    let (layout, mut out) = (Layout::new(sketches), Writer::in_memory());
    let between = |a: u32, b: u32| distance(&shape, &points[a as usize], &points[b as usize]);
    let mut to_router = Vec::new();
    for leaf in (0..layout.leaves()).map(|leaf| layout.leaf(leaf)) {
        to_router.push(0.0);
        to_router.extend(leaf[1..].iter().map(|&object| told(true, between(leaf[0], object))));
    }
    layout.write::<Error>(&mut out, "tree", &to_router, |a, b| Ok(told(false, between(a, b)))).unwrap();
    out.finish().unwrap()
}

fn build(shape: Shape, points: &[Point], told: impl Fn(bool, f64) -> f64 + Sync) -> Tree {
    Tree::open(&write(shape, points, told), "tree").unwrap()
}

fn check(tree: &Tree, points: &[Point], count: usize) -> Result<(), Error> {
    let objects: HashMap<_, _> = (0..tree.leaves()).flat_map(|leaf| tree.leaf(leaf).unwrap()).collect();
    let at = |slot: u32| &points[objects[&slot] as usize];
    tree.check(count, 0.0, |slot| Ok(at(slot).sketch.clone()), |a, b| Ok(distance(tree.shape(), at(a), at(b))))
}

/// The distances of all objects, of which each tree has the next `per_tree`.
struct Listed {
    distances: Vec<f64>,
    per_tree: usize,
    /// Objects whose insertion number is a multiple of this are not to be returned.
    deleted: Option<usize>,
    /// Whether measuring stops short where it may.
    lazy: bool,
}

impl Listed {
    fn place(&self, candidate: Candidate) -> usize {
        candidate.tree as usize * self.per_tree + candidate.object as usize
    }

    fn is_live(&self, place: usize) -> bool {
        self.deleted.is_none_or(|step| !place.is_multiple_of(step))
    }

    fn expected(&self, goal: Goal) -> Vec<(f64, usize)> {
        let mut all: Vec<_> = self.distances.iter().copied().zip(0..).collect();
        all.retain(|&(distance, place)| distance <= goal.radius && self.is_live(place));
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.truncate(goal.count);
        all
    }

    fn browse(&mut self, trees: &[Tree], query: &Point, route: Route, goal: Goal) -> (Vec<(f64, usize)>, Counts) {
        let orders = (0..).step_by(self.per_tree);
        let probe =
            |(tree, first_order): (&Tree, u64)| Probe { tree: tree.clone(), sketch: query.sketch.clone(), first_order };
        let mut browser = Browser::new(trees.iter().zip(orders).map(probe).collect(), route, goal).unwrap();
        let mut found = Vec::new();
        while let Some(next) = browser.next(self).unwrap() {
            found.push((next.distance, self.place(next.candidate)));
        }
        (found, browser.counts())
    }
}

impl Objects for Listed {
    type Error = Error;

    fn screen(&mut self, candidate: Candidate, bound: f64) -> Result<f64, Error> {
        assert!(bound <= self.distances[self.place(candidate)]);
        Ok(bound)
    }

    fn admits(&self, candidate: Candidate) -> Result<bool, Error> {
        Ok(self.is_live(self.place(candidate)))
    }

    fn measure(&mut self, candidate: Candidate, bound: f64, limit: f64) -> Result<Measure, Error> {
        let distance = self.distances[self.place(candidate)];
        assert!(bound <= distance);
        Ok(match self.lazy {
            true if distance > limit => Measure::AtLeast(limit.max(bound).next_up().min(distance)),
            true if bound < 0.9 * distance => Measure::AtLeast(0.9 * distance),
            _ => Measure::Exact(distance),
        })
    }

    fn order(&self, candidate: Candidate) -> Result<u64, Error> {
        Ok(self.place(candidate) as u64)
    }
}

fn listed(shape: &Shape, points: &[Point], query: &Point) -> Listed {
    let distances = points.iter().map(|point| distance(shape, query, point)).collect();
    Listed { distances, per_tree: points.len().max(1), deleted: None, lazy: false }
}

#[test]
fn every_route_returns_the_sorted_list() {
    let long = std::env::var_os("EDGEMATCH_LONG").is_some_and(|value| value == "1");
    for seed in 0..if long { 2000 } else { 100 } {
        let mut random = Rng::with_seed(seed);
        let shape = shape([Norm::Sum, Norm::Max][seed as usize % 2], random.choice([16, 16, 48, 256]).unwrap());
        let count = [0, 1, 2, 31, 32, 33, 65, 400, 1500][seed as usize % 9];
        let spread = random.choice([0, 1, 127, 128, 2000, 25_000]).unwrap();
        let mut points = points(&mut random, count + 2, shape.width, spread);
        let mut queries = points.split_off(count);
        queries.extend(points.last().cloned());

        let (per_tree, unknown) = (count.div_ceil(random.usize(1..4)).max(1), random.choice([0, 0, 1, 9]).unwrap());
        let told = |_, distance: f64| {
            if unknown > 0 && (distance as u64).is_multiple_of(unknown) { f64::NAN } else { distance }
        };
        let mut trees = Vec::new();
        for part in points.chunks(per_tree).chain([&[][..]]) {
            trees.push(build(shape, part, told));
            check(&trees[trees.len() - 1], part, part.len()).unwrap();
        }
        for query in &queries {
            let deleted = random.choice([None, None, Some(1), Some(3)]).unwrap();
            let mut objects = Listed { per_tree, deleted, lazy: random.bool(), ..listed(&shape, &points, query) };
            let radius = objects.expected(Goal::nearest(20)).last().map_or(0.0, |last| last.0);
            let within = [0.0, radius, radius.next_down()].map(Goal::within);
            for goal in
                [0, 1, 10].map(Goal::nearest).into_iter().chain(within).chain([Goal::ALL, Goal { count: 5, radius }])
            {
                for route in ROUTES {
                    let (found, _) = objects.browse(&trees, query, route, goal);
                    assert_eq!(found, objects.expected(goal), "seed {seed}: {route:?}, {goal:?}");
                }
            }
        }
    }
}

#[test]
fn identical_objects_are_not_all_measured() {
    for norm in [Norm::Sum, Norm::Max] {
        let (shape, points) = (shape(norm, 16), points(&mut Rng::with_seed(1), 6000, 16, 0));
        let trees = [build(shape, &points, |_, distance| distance)];
        let mut objects = listed(&shape, &points, &points[0]);
        for route in ROUTES {
            let (found, counts) = objects.browse(&trees, &points[0], route, Goal::nearest(10));
            assert_eq!(found, objects.expected(Goal::nearest(10)));
            assert!(counts.measured < 50, "{route:?}: {counts:?}");
        }
    }
}

#[test]
fn boxes_and_routing_objects_each_save_work() {
    let (shape, mut random) = (shape(Norm::Sum, 16), Rng::with_seed(1));
    let counts = |points: &[Point]| {
        let (trees, mut objects) = ([build(shape, points, |_, distance| distance)], listed(&shape, points, &points[0]));
        ROUTES.map(|route| objects.browse(&trees, &points[0], route, Goal::nearest(5)).1)
    };
    let mut points = points(&mut random, 3000, 16, 50);
    let [flat, boxes, _] = counts(&points);
    assert!(flat.sketched == 3000 && boxes.sketched < 1000 && flat.measured < 1000, "{flat:?} {boxes:?}");
    // Now the sketches say nothing, and only the triangle inequality can prune.
    let sketch = points[0].sketch.clone();
    points.fill_with(|| Point { sketch: sketch.clone(), hidden: random.u16(..) });
    let [_, boxes, routers] = counts(&points);
    assert!(boxes.measured == 3000 && routers.measured < 1500, "{boxes:?} {routers:?}");
}

#[test]
fn the_check_finds_what_a_search_would_trip_over() {
    let (shape, points) = (shape(Norm::Sum, 16), points(&mut Rng::with_seed(1), 900, 16, 200));
    let finds = |result: Result<(), Error>, words: &str| {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    };
    for factor in [0.99, 1.01] {
        let wrong = |leaves: bool| build(shape, &points, |leaf, own| if leaf == leaves { own * factor } else { own });
        finds(check(&wrong(true), &points, 900), "distance to its router");
        finds(check(&wrong(false), &points, 900), "child's distance");
    }
    let tree = build(shape, &points, |_, distance| distance);
    check(&tree, &points, 900).unwrap();
    finds(check(&tree, &points, 899), "unknown");
    finds(check(&tree, &points, 901), "cannot be reached");
    let changes: [fn(&mut Point); 3] =
        [|point| point.sketch.size += 100, |point| point.sketch.coordinates[3] += 50, |point| point.hidden += 999];
    for change in changes {
        let mut changed = points.clone();
        change(&mut changed[450]);
        assert!(check(&tree, &changed, 900).is_err());
    }
}

#[test]
fn the_check_finds_a_radius_that_is_too_small() {
    let (shape, points) = (shape(Norm::Sum, 16), points(&mut Rng::with_seed(1), 200, 16, 200));
    let file = write(shape, &points, |_, distance| distance);
    // A node is six words of eight bytes, of which its radius is the first.
    let nodes = file.section("tree.nodes").unwrap().len::<[u64; 6]>();
    for (node, cause) in [(0, "does not cover an object"), (nodes - 1, "does not cover a child")] {
        let mut out = Writer::in_memory();
        for name in ["tree.shape", "tree.nodes", "tree.boxes", "tree.pages", "tree.slots"] {
            let mut words: Vec<u64> = file.section(name).unwrap().all().unwrap().to_vec();
            if name == "tree.nodes" {
                words[6 * node] = (0.99 * f64::from_bits(words[6 * node])).to_bits();
            }
            out.section(name, &words).unwrap();
        }
        let message =
            check(&Tree::open(&out.finish().unwrap(), "tree").unwrap(), &points, 200).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
