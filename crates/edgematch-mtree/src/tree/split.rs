//! Dividing objects into leaves by their sketches, so that the boxes are small.

use fearless_simd::{Level, dispatch};

use super::LEAF;
use crate::{MAX_WIDTH, Norm, Sketches};

/// A split is chosen on about this many objects.
const SAMPLE: usize = 96;
/// So many of the most spread-out axes are tried.
const TRIES: usize = 6;
/// Groups up to this size are cut so that their leaves are full; larger ones where their values part.
const PACKED: usize = 8 * LEAF;

/// A leaf: how many objects it has, and the depth of the split between it and the leaf before it.
pub(super) type Cut = (u32, u32);

/// Orders the objects so that each leaf's are together. Every split takes an eighth off, so the depth is logarithmic.
pub(super) fn split(sketches: &Sketches, objects: &mut [u32], depth: u32) -> Vec<Cut> {
    let count = objects.len();
    if count <= LEAF {
        return vec![(count as u32, 0)];
    }
    let (axis, threshold) = dispatch!(Level::new(), _simd => choose(sketches, objects));
    let value = |object: u32| match axis.checked_sub(sketches.shape.width) {
        None => sketches.get(object)[axis].into(),
        Some(0) => sketches.sizes[object as usize].into(),
        Some(_) => sketches.sum(object),
    };
    let mut keyed: Vec<(i32, u32)> = objects.iter().map(|&object| (value(object), object)).collect();
    let below = keyed.iter().filter(|(value, _)| *value as f32 <= threshold).count();
    let middle = match below {
        _ if below == 0 || below == count => (count / 2).next_multiple_of(LEAF),
        _ if count <= PACKED => ((below + LEAF / 2) / LEAF).clamp(1, (count - 1) / LEAF) * LEAF,
        _ => below.clamp(count / 8, count - count / 8),
    };
    keyed.select_nth_unstable(middle);
    objects.iter_mut().zip(keyed).for_each(|(object, (_, sorted))| *object = sorted);

    let (left, right) = objects.split_at_mut(middle);
    let (mut cuts, mut more) = if count > 512 {
        rayon::join(|| split(sketches, left, depth + 1), || split(sketches, right, depth + 1))
    } else {
        (split(sketches, left, depth + 1), split(sketches, right, depth + 1))
    };
    more[0].1 = depth;
    cuts.append(&mut more);
    cuts
}

/// The axis and threshold that move the two sides' means furthest apart. The two axes past the last are
/// the size, and the sum of the coordinates.
#[inline(always)]
fn choose(sketches: &Sketches, objects: &[u32]) -> (usize, f32) {
    let shape = &sketches.shape;
    let width = shape.width;
    let stride = width + 16;
    let size_steps = (shape.gap_added.max(shape.gap_alone) / shape.step).min(1e9) as f32;
    let sum_share = if shape.norm == Norm::Sum { 0.5 } else { 0.0 };
    let sample = objects.iter().step_by(objects.len().div_ceil(SAMPLE));
    let count = sample.len() as f32;
    let mut rows = vec![0f32; sample.len() * stride];
    let (mut mean, mut spread) = ([0f32; MAX_WIDTH + 16], [0f32; MAX_WIDTH + 16]);
    for (row, &object) in rows.chunks_exact_mut(stride).zip(sample) {
        row.iter_mut().zip(sketches.get(object)).for_each(|(cell, &value)| *cell = value.into());
        row[width] = f32::from(sketches.sizes[object as usize]) * size_steps;
        row[width + 1] = sketches.sum(object) as f32 * sum_share;
        mean.iter_mut().zip(row).for_each(|(mean, cell)| *mean += *cell);
    }
    mean.iter_mut().for_each(|mean| *mean /= count);
    for row in rows.chunks_exact_mut(stride) {
        for ((cell, mean), spread) in row.iter_mut().zip(&mean).zip(&mut spread) {
            *cell -= mean;
            *spread += cell.abs();
        }
    }
    let mut axes: Vec<usize> = (0..width + 2).collect();
    axes.select_nth_unstable_by(TRIES, |&a, &b| spread[b].total_cmp(&spread[a]).then(a.cmp(&b)));
    let mut best = (0.0, 0);
    for &axis in &axes[..TRIES] {
        // The rows sum to nothing, so the sum of those above the mean measures how far the two sides lie apart.
        let mut above = [0f32; MAX_WIDTH + 16];
        for row in rows.chunks_exact(stride) {
            let share = f32::from(row[axis] > 0.0);
            above.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell * share);
        }
        let apart = above[..stride].iter().map(|sum| sum.abs()).sum::<f32>();
        if apart > best.0 {
            best = (apart, axis);
        }
    }
    (best.1, mean[best.1] / best.1.checked_sub(width).map_or(1.0, |past| [size_steps, sum_share][past]))
}
