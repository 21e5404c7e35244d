//! The extractor of the WINDSURF system, as Bartolini, Ciaccia and Patella outline it: a wavelet transform in HSV, fuzzy
//! c-means, and each region as an elliptical cluster with its relative size.

use std::array::from_fn;
use std::sync::{Arc, LazyLock};

use edgematch_graph::{Graph, Kind, Profile, Value};
use image::RgbImage;

use super::grid::{Grid, hsv_cone, resize};
use super::segments::Segments;
use super::{Regions, SIZE, fuzzy, number, profile, rounded, vertices};

const SIDE: u32 = 128;
const MAX_REGIONS: usize = 10;
/// The spread of colors in the HSV cone at which regions are not split further.
const SPREAD: f32 = 0.06;
/// Added to every variance, so that a flat region has a covariance that is positive definite, and is near to those of
/// nearly its color.
const RIDGE: f64 = 0.05 * 0.05;

static PROFILE: LazyLock<Arc<Profile>> =
    LazyLock::new(|| profile(Regions::Windsurf, &[("pattern", Kind::Gaussian, None, 3.0), SIZE]));

pub(super) fn extract(image: &RgbImage) -> (Graph, Segments) {
    let small = resize(image, SIDE);
    let (grid, finer) = haar(Grid::of(&small), &hsv_cone(&small));
    let (grid, bands) = haar(grid, &colors(&finer));
    let segments = Segments::new(grid, fuzzy::cluster(&colors(&bands), SPREAD, MAX_REGIONS));
    let rows = segments.regions().map(|region| {
        let (mean, covariance) = region.moments(&bands);
        let entry =
            |row: usize, column: usize| rounded(covariance[row][column] + if row == column { RIDGE } else { 0.0 });
        let rows: [Vec<f64>; 6] = from_fn(|row| (0..mean.len()).map(|column| entry(row, column)).collect());
        [Value::gaussian(&mean.map(rounded), &rows), number(region.size())]
    });
    (vertices(&PROFILE, rows), segments)
}

fn colors(bands: &[[f32; 6]]) -> Vec<[f32; 3]> {
    bands.iter().map(|&[x, y, value, ..]| [x, y, value]).collect()
}

/// One level of the Haar transform. Each block of 2×2 cells gives its mean color, and the root of the length of its
/// horizontal, vertical and diagonal detail. A last odd row or column stands for two.
fn haar(grid: Grid, colors: &[[f32; 3]]) -> (Grid, Vec<[f32; 6]>) {
    let half = Grid { width: grid.width.div_ceil(2), height: grid.height.div_ceil(2) };
    let block = |cell| {
        let [x, y] = half.place(cell);
        let [a, b, c, d] = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            colors[(2 * y + down).min(grid.height - 1) * grid.width + (2 * x + right).min(grid.width - 1)]
        });
        let band = |across: f32, down: f32| -> [f32; 3] {
            from_fn(|axis| (a[axis] + across * b[axis] + down * (c[axis] + across * d[axis])) / 4.0)
        };
        let [x, y, value] = band(1.0, 1.0);
        let [horizontal, vertical, diagonal] = [band(-1.0, 1.0), band(1.0, -1.0), band(-1.0, -1.0)]
            .map(|detail| detail.iter().map(|part| part * part).sum::<f32>().sqrt().sqrt());
        [x, y, value, horizontal, vertical, diagonal]
    };
    (half, (0..half.len()).map(block).collect())
}
