use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use fastrand::Rng;

use super::*;

type Point = [f64; 3];

/// Any function of two points as a metric that counts its calls, and gives up whenever it may.
#[derive(Clone)]
struct Points {
    name: &'static str,
    whole: bool,
    distance: fn(&Point, &Point) -> f64,
    calls: Arc<AtomicU64>,
}

fn metric(distance: fn(&Point, &Point) -> f64) -> Points {
    Points { name: "points", whole: false, distance, calls: Arc::default() }
}

fn whole(distance: fn(&Point, &Point) -> f64) -> Points {
    Points { whole: true, ..metric(distance) }
}

impl Metric for Points {
    type Object = Point;

    fn name(&self) -> &str {
        self.name
    }

    fn distance(&self, a: &Point, b: &Point) -> f64 {
        self.calls.fetch_add(1, Relaxed);
        (self.distance)(a, b)
    }

    fn distance_within(&self, a: &Point, b: &Point, limit: f64) -> Option<f64> {
        Some(self.distance(a, b)).filter(|distance| *distance <= limit || !distance.is_finite())
    }

    fn is_whole(&self) -> bool {
        self.whole
    }

    fn encode(&self, point: &Point, out: &mut Vec<u8>) {
        out.extend(bytemuck::bytes_of(point));
    }

    fn decode(&self, bytes: &[u8]) -> Result<Point, DecodeError> {
        Ok(bytemuck::cast(<[u8; 24]>::try_from(bytes)?))
    }
}

fn manhattan(a: &Point, b: &Point) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}

fn narrow_euclid(a: &Point, b: &Point) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| (a as f32 - b as f32).powi(2)).sum::<f32>().sqrt().into()
}

fn narrow_angle(a: &Point, b: &Point) -> f64 {
    let dot = |a: &Point, b: &Point| a.iter().zip(b).map(|(&a, &b)| a as f32 * b as f32).sum::<f32>();
    (dot(a, b) / (dot(a, a).sqrt() * dot(b, b).sqrt())).clamp(-1.0, 1.0).acos().into()
}

fn cloud(random: &mut Rng, count: usize, mut draw: impl FnMut(&mut Rng) -> f64) -> Vec<Point> {
    (0..count).map(|_| std::array::from_fn(|_| draw(random))).collect()
}

fn place() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("index");
    (folder, path)
}

/// Holds a reopened index against a scan, and returns the most distances that a search for 10 neighbors took.
fn agrees(metric: &Points, points: &[Point], queries: &[Point]) -> u64 {
    let (_folder, path) = place();
    MetricIndex::build(&path, metric.clone(), points).unwrap();
    let index = IndexOptions::default().cache_bytes(20_000).open(&path, metric.clone()).unwrap();
    index.check().unwrap();
    assert_eq!((index.len(), index.get(points.len()).unwrap()), (points.len(), None));
    assert!(points.iter().enumerate().all(|(at, point)| index.get(at).unwrap().as_deref() == Some(point)));
    let mut most = 0;
    for query in queries.iter().chain(points.iter().take(3)) {
        let neighbor = |(position, point)| Neighbor { position, distance: (metric.distance)(query, point) };
        let mut scan: Vec<_> = points.iter().enumerate().map(neighbor).collect();
        scan.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        assert_eq!(index.ranking(*query).unwrap().collect::<Result<Vec<_>>>().unwrap(), scan);
        for k in [0, 1, 10, 70] {
            metric.calls.store(0, Relaxed);
            let found = index.nearest(query, k).unwrap();
            assert_eq!((&found.hits[..], found.computed), (&scan[..k.min(scan.len())], metric.calls.load(Relaxed)));
            most = most.max(if k == 10 { found.computed } else { 0 });
            let radius = found.hits.last().map_or(0.0, |hit| hit.distance);
            let inside = scan.partition_point(|hit| hit.distance <= radius);
            assert_eq!(index.within(query, radius).unwrap().hits, scan[..inside]);
        }
    }
    most
}

#[test]
fn whole_distances_agree_with_a_scan_at_any_size() {
    let random = &mut Rng::with_seed(1);
    for count in [0, 1, 2, 11, 33, 500, 2000] {
        for range in [3, 40, 1 << 40] {
            let points = cloud(random, count + 8, |random| random.u64(..range) as f64);
            let most = agrees(&whole(manhattan), &points[8..], &points[..8]);
            assert!(count < 2000 || most < 200, "{most} distances in a range of {range}");
        }
    }
}

#[test]
fn rounding_drops_nothing_at_any_magnitude() {
    let random = &mut Rng::with_seed(2);
    let wide = [5e-324, 1e-300, 1e-40, 0.1, 1e40, 1e298].map(|scale| (metric(manhattan), scale));
    let narrow = [1e-24, 1e-21, 1e-10, 0.1, 1e9].map(|scale| (metric(narrow_euclid), scale));
    for (metric, scale) in wide.into_iter().chain(narrow) {
        // On a line every triangle is tight, so the least rounding breaks it.
        for on_line in [false, true] {
            let mut points = cloud(random, 600, |random| f64::from(random.u8(..60)) * scale);
            points.iter_mut().filter(|_| on_line).for_each(|point| *point = [point[0]; 3]);
            let queries = [-1e8, -300.0, 7.5, 30.0, 61.0, 1e4, 3e7].map(|at| [at * scale; 3]);
            agrees(&metric, &points, &queries);
        }
    }
    let mixed = cloud(random, 900, |random| 10f64.powi(random.i32(-300..300)));
    agrees(&metric(manhattan), &mixed[9..], &mixed[..9]);
    agrees(&metric(manhattan), &cloud(random, 300, |random| random.f64() * 5e307), &[[0.0; 3]]);
    for spread in [1e-3, 0.05, 9.0] {
        let rays = cloud(random, 900, |random| 1.0 + random.f64() * spread);
        agrees(&metric(narrow_angle), &rays[20..], &rays[..20]);
    }
}

#[test]
fn identical_objects_and_equal_distances_work() {
    let same = vec![[1.0; 3]; 5000];
    assert!(agrees(&whole(manhattan), &same, &[[4.0; 3]]) < 40);
    agrees(&metric(narrow_euclid), &same, &[[0.3; 3]]);
    let distinct: Vec<Point> = (0..3000).map(|at| [at.into(); 3]).collect();
    for kind in [metric, whole] {
        agrees(&kind(|a, b| (a != b).into()), &distinct, &[[-1.0; 3], [2999.0; 3]]);
    }
}

#[test]
fn threads_change_neither_the_file_nor_the_answers() {
    let points = cloud(&mut Rng::with_seed(3), 5000, Rng::f64);
    let built = [1, 3].map(|threads| {
        let ((_folder, path), pool) = (place(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        let options = IndexOptions::default().cache_bytes(4000);
        let index = pool.install(|| options.build(&path, metric(manhattan), &points)).unwrap();
        let answer = |query| index.nearest(query, 5).unwrap();
        let answers: Vec<_> = pool.install(|| {
            use rayon::prelude::*;
            points[..200].par_iter().map(answer).collect()
        });
        (std::fs::read(path).unwrap(), answers)
    });
    assert!(built[0] == built[1]);
}

#[test]
fn a_ranking_is_lazy_and_outlives_its_index() {
    let ((_folder, path), points) = (place(), cloud(&mut Rng::with_seed(4), 3000, Rng::f64));
    let mut ranking = MetricIndex::build(&path, metric(manhattan), &points).unwrap().ranking(points[7]).unwrap();
    assert_eq!(ranking.next().unwrap().unwrap(), Neighbor { position: 7, distance: 0.0 });
    assert!(ranking.computed() < 60);
    assert_eq!(std::thread::spawn(|| ranking.count()).join().unwrap(), 2999);
}

#[test]
fn values_that_are_no_distances_are_errors() {
    let ((_folder, path), mut points) = (place(), cloud(&mut Rng::with_seed(5), 200, Rng::f64));
    let index = MetricIndex::build(&path, metric(manhattan), &points).unwrap();
    for bad in [f64::NAN, f64::INFINITY] {
        assert!(matches!(index.nearest(&[bad; 3], 1), Err(Error::BadDistance { a: None, .. })));
    }
    assert!([-1.0, f64::NAN].iter().all(|&bad| matches!(index.within(&points[0], bad), Err(Error::BadRadius(_)))));
    for wrong in [metric(|a, b| a[0] - b[0]), whole(manhattan)] {
        assert!(matches!(MetricIndex::build(&path, wrong, &points), Err(Error::BadDistance { .. })));
    }
    points[77][1] = f64::NAN;
    let error = MetricIndex::build(&path, metric(manhattan), &points).unwrap_err().to_string();
    assert!(error.contains("gives NaN") && error.contains("object 77"), "{error}");
}

#[test]
fn files_are_guarded() {
    let ((folder, path), points) = (place(), cloud(&mut Rng::with_seed(6), 900, Rng::f64));
    MetricIndex::build(&path, metric(manhattan), &points).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();

    let cancelled =
        IndexOptions::default().cancel(&AtomicBool::new(true)).build(&path, metric(manhattan), &points[1..]);
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    assert!(std::fs::read(&path).unwrap() == bytes && folder.path().read_dir().unwrap().count() == 1);

    let other = MetricIndex::open(&path, Points { name: "other", ..metric(manhattan) });
    assert!(matches!(other, Err(Error::OtherMetric { stored, given, .. }) if stored == "points" && given == "other"));
    assert!(MetricIndex::open(&path, metric(narrow_euclid)).unwrap().check().is_err());

    bytes[9000] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert!(matches!(MetricIndex::open(&path, metric(manhattan)).and_then(|index| index.check()), Err(Error::File(_))));
    assert_eq!(MetricIndex::build(&path, metric(manhattan), &points[..5]).unwrap().len(), 5);

    std::fs::write(&path, "notes").unwrap();
    assert!(matches!(MetricIndex::open(&path, metric(manhattan)), Err(Error::NotAnIndex { .. })));
    assert!(matches!(MetricIndex::build(&path, metric(manhattan), &points), Err(Error::NotAnIndex { .. })));
}

#[test]
fn the_axiom_check_names_the_offenders() {
    let points = cloud(&mut Rng::with_seed(7), 300, Rng::f64);
    for sound in [manhattan, narrow_euclid] {
        [0, 1, 300].iter().for_each(|&count| check_axioms(&metric(sound), &points[..count], 5).unwrap());
    }
    let violation = |distance| match check_axioms(&metric(distance), &points, 5) {
        Err(Error::Axiom(violation)) => violation,
        other => panic!("{other:?}"),
    };
    assert!(matches!(violation(|a, b| manhattan(a, b) + 1.0), Violation::Identity { distance: 1.0, .. }));
    let Violation::Symmetry { objects: [a, b], .. } = violation(|a, b| (a[0] - b[0]).max(0.0)) else { panic!() };
    assert!(points[a][0] > points[b][0]);
    let Violation::Triangle { ends: [a, b], via, .. } = violation(|a, b| (a[0] - b[0]).powi(2)) else { panic!() };
    assert!((points[a][0] < points[via][0]) == (points[via][0] < points[b][0]));
}
