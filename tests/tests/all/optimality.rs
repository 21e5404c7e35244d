//! Multi-step search is optimal: it measures no graph that its filter vector rules out (Seidl and Kriegel, 1998).

use edgematch_distance::{Encoded, Filter};
use edgematch_mtree::{Browser, Candidate, Goal, Layout, Measure, Objects, Probe, Route, Sketch, Sketches, Tree};
use edgematch_pages::{Error, Writer};
use edgematch_tests::for_seeds;

use crate::Case;

struct Recorder<'a> {
    distances: &'a [f64],
    measured: Vec<usize>,
}

impl Objects for Recorder<'_> {
    type Error = Error;

    fn measure(&mut self, candidate: Candidate, _: f64, _: f64) -> Result<Measure, Error> {
        self.measured.push(candidate.object as usize);
        Ok(Measure::Exact(self.distances[candidate.object as usize]))
    }

    fn order(&self, candidate: Candidate) -> Result<u64, Error> {
        Ok(candidate.object.into())
    }
}

/// For each object, the steps that its page can lose. A page rounds both vectors to the grid on which its widest
/// coordinate fits in a byte, and then allows for that rounding: four half cells a coordinate, if it rounds at all.
fn rounding(layout: &Layout, sketches: &[Sketch]) -> Vec<f64> {
    let (mut lost, width) = (vec![0.0; sketches.len()], sketches[0].coordinates.len());
    for leaf in (0..layout.leaves()).map(|leaf| layout.leaf(leaf)) {
        let values = |axis| leaf.iter().map(move |&object| i32::from(sketches[object as usize].coordinates[axis]));
        let spans = (0..width).map(|axis: usize| values(axis).max().unwrap() - values(axis).min().unwrap());
        let cell = (spans.max().unwrap() as u32).div_ceil(255).next_power_of_two();
        leaf.iter().for_each(|&object| lost[object as usize] = f64::from(4 * (cell / 2)) * width as f64);
    }
    lost
}

#[test]
fn no_graph_whose_bound_exceeds_the_last_distance_is_measured() {
    let (mut measured, mut spared) = (0, 0);
    for_seeds(12, |seed| {
        let mut case = Case::new(seed, 400);
        let queries = case.mixed(2);
        let graphs: Vec<Encoded> = case.encode(&case.sample);
        let filter = Filter::fit(&case.space, &graphs);
        let shape = filter.shape(&case.space);
        let sketches: Vec<_> = graphs.iter().map(|graph| filter.sketch(&case.space, graph)).collect();
        let mut all = Sketches::with_capacity(shape, graphs.len());
        sketches.iter().for_each(|sketch| all.push(sketch));
        let (layout, mut out) = (Layout::new(all), Writer::in_memory());
        layout.write::<Error>(&mut out, "tree", &vec![f64::NAN; graphs.len()], |_, _| Ok(f64::NAN)).unwrap();
        let (tree, lost) = (Tree::open(&out.finish().unwrap(), "tree").unwrap(), rounding(&layout, &sketches));

        for query in case.encode(&queries) {
            let sketch = filter.sketch(&case.space, &query);
            let distances: Vec<_> = graphs.iter().map(|graph| case.units(&query, graph) as f64).collect();
            let mut sorted = distances.clone();
            sorted.sort_by(f64::total_cmp);
            for (route, k) in [(Route::Flat, 1), (Route::Flat, 10), (Route::Boxes, 1), (Route::Boxes, 10)] {
                // A ranking that is left after k results has done no more than a search for k.
                for goal in [Goal::nearest(k), Goal::ALL] {
                    let probe = Probe { tree: tree.clone(), sketch: sketch.clone(), first_order: 0 };
                    let mut browser = Browser::new(vec![probe], route, goal).unwrap();
                    let mut recorder = Recorder { distances: &distances, measured: Vec::new() };
                    for distance in &sorted[..k] {
                        assert_eq!(browser.next(&mut recorder).unwrap().unwrap().distance, *distance);
                    }
                    for &object in &recorder.measured {
                        let bound = shape.between(&sketch, &sketches[object]) - lost[object] * shape.step;
                        assert!(bound <= sorted[k - 1], "{route:?}: {bound} > {}", sorted[k - 1]);
                    }
                    measured += recorder.measured.len();
                    spared += graphs.len() - recorder.measured.len();
                }
            }
        }
    });
    assert!(spared > 2 * measured, "{measured} measured, {spared} spared");
}
