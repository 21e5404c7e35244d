//! The default extractor. Every image gets the same number of compact regions, so that few edges go unmatched and a
//! small change of the image moves borders instead of splitting regions.

use std::array::from_fn;
use std::sync::{Arc, LazyLock};

use edgematch_graph::{Graph, Kind, Profile};
use image::RgbImage;

use super::grid::{Grid, lab, resize};
use super::merge::merge;
use super::segments::Segments;
use super::{HEIGHT, Regions, SIZE, WIDTH, number, profile, vector, vertices};

const SIDE: u32 = 64;
const REGIONS: usize = 24;
/// The color difference that counts as much as the way across a square image.
const COMPACTNESS: f32 = 20.0;

static PROFILE: LazyLock<Arc<Profile>> = LazyLock::new(|| {
    let features = [
        ("color", Kind::Vector, Some(50.0), 4.0),
        ("spread", Kind::Vector, Some(5.0), 6.0),
        ("texture", Kind::Vector, Some(4.0), 3.0),
        ("position", Kind::Vector, Some(1.0), 2.0),
        SIZE,
        HEIGHT,
        WIDTH,
    ];
    profile(Regions::Ward, &features)
});

pub(super) fn extract(image: &RgbImage) -> (Graph, Segments) {
    let small = resize(image, SIDE);
    let (grid, colors) = (Grid::of(&small), lab(&small));
    let step = COMPACTNESS / (grid.len() as f32).sqrt();
    let point = |(cell, &[l, a, b]): (usize, &[f32; 3])| {
        let [x, y] = grid.place(cell).map(|place| place as f32 * step);
        [l, a, b, x, y]
    };
    let points: Vec<_> = colors.iter().enumerate().map(point).collect();
    let segments = Segments::new(grid, merge(grid, &points, REGIONS));

    let slopes = |cell: usize| {
        let slope = |next: Option<usize>| (colors[next.unwrap_or(cell)][0] - colors[cell][0]).abs();
        grid.sides(cell).map(|[before, after]| (slope(before) + slope(after)) / 2.0)
    };
    let rows = segments.regions().map(|region| {
        let (color, covariance) = region.moments(&colors);
        let [width, height] = region.extent();
        [
            vector(color),
            vector(compressed(from_fn(|axis| covariance[axis][axis].sqrt()))),
            vector(region.mean(slopes).map(f64::sqrt)),
            vector(region.centroid()),
            number(region.size()),
            number(height),
            number(width),
        ]
    });
    let mut graph = vertices(&PROFILE, rows);
    segments.connect(&mut graph);
    (graph, segments)
}

/// The vector in the same direction whose length is the root of this one's, so that faint spreads differ too.
fn compressed(spread: [f64; 3]) -> [f64; 3] {
    let root = spread.iter().map(|deviation| deviation * deviation).sum::<f64>().powf(0.25);
    spread.map(|deviation| if root > 0.0 { deviation / root } else { 0.0 })
}
