//! The extractor of Kriegel and Schönauer, section 5: region growing, and each region's size, height, width and color.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, LazyLock};

use edgematch_graph::{Graph, Kind, Profile};
use image::RgbImage;

use super::grid::{Grid, lab, resize};
use super::segments::Segments;
use super::{HEIGHT, Regions, SIZE, WIDTH, number, profile, squared_distance, vertices};

const SIDE: u32 = 64;
/// How far in L\*a\*b\* a pixel may be from the mean of the region that it joins.
const TOLERANCE: f32 = 20.0;
/// A region with a smaller share of the pixels is noise, or the blur between two others.
const LEAST_SHARE: f32 = 0.005;

/// Each scale is about the largest difference. The paper's filter sums numbers, so the color is three of them, which
/// weigh as one attribute.
static PROFILE: LazyLock<Arc<Profile>> = LazyLock::new(|| {
    let [a, b] = ["green_red", "blue_yellow"].map(|name| (name, Kind::Number, Some(200.0), 0.25));
    profile(Regions::Paper, &[SIZE, HEIGHT, WIDTH, ("lightness", Kind::Number, Some(100.0), 0.5), a, b])
});

pub(super) fn extract(image: &RgbImage) -> (Graph, Segments) {
    let small = resize(image, SIDE);
    let (grid, colors) = (Grid::of(&small), lab(&small));
    let segments = Segments::new(grid, share_out(grid, &colors, grow(grid, &colors)));
    let rows = segments.regions().map(|region| {
        let [lightness, a, b] = region.mean(|cell| colors[cell]);
        let [width, height] = region.extent();
        [region.size(), height, width, lightness, a, b].map(number)
    });
    let mut graph = vertices(&PROFILE, rows);
    segments.connect(&mut graph);
    (graph, segments)
}

struct Patch {
    mean: [f32; 3],
    cells: Vec<usize>,
}

/// Grows a patch from each pixel that none has taken yet, breadth first.
fn grow(grid: Grid, colors: &[[f32; 3]]) -> Vec<Patch> {
    let (mut patches, mut taken) = (Vec::new(), vec![false; colors.len()]);
    for seed in 0..colors.len() {
        if std::mem::replace(&mut taken[seed], true) {
            continue;
        }
        let (mut mean, mut cells, mut done) = (colors[seed], vec![seed], 0);
        while let Some(&cell) = cells.get(done) {
            done += 1;
            for next in grid.neighbors(cell) {
                if !taken[next] && squared_distance(&mean, &colors[next]) <= TOLERANCE * TOLERANCE {
                    taken[next] = true;
                    cells.push(next);
                    mean =
                        std::array::from_fn(|axis| mean[axis] + (colors[next][axis] - mean[axis]) / cells.len() as f32);
                }
            }
        }
        patches.push(Patch { mean, cells });
    }
    patches
}

/// Labels the pixels. The large patches grow on into the small ones, taking the most alike pixel first.
fn share_out(grid: Grid, colors: &[[f32; 3]], mut patches: Vec<Patch>) -> Vec<usize> {
    let largest = patches.iter().map(|patch| patch.cells.len()).max().unwrap_or(0);
    let least = largest.min((LEAST_SHARE * colors.len() as f32).ceil() as usize);
    patches.retain(|patch| patch.cells.len() >= least);
    let mut labels = vec![None; colors.len()];
    for (label, patch) in patches.iter().enumerate() {
        patch.cells.iter().for_each(|&cell| labels[cell] = Some(label));
    }
    let mut claims = BinaryHeap::new();
    let claim_around = |cell: usize, labels: &[Option<usize>], claims: &mut BinaryHeap<_>| {
        let Some(label) = labels[cell] else { return };
        let claim =
            |next: usize| Reverse((squared_distance(&patches[label].mean, &colors[next]).to_bits(), next, label));
        claims.extend(grid.neighbors(cell).filter(|&next| labels[next].is_none()).map(claim));
    };
    (0..colors.len()).for_each(|cell| claim_around(cell, &labels, &mut claims));
    while let Some(Reverse((_, cell, label))) = claims.pop() {
        if labels[cell].is_none() {
            labels[cell] = Some(label);
            claim_around(cell, &labels, &mut claims);
        }
    }
    labels.into_iter().map(|label| label.expect("a patch was kept, and the grid is connected")).collect()
}
