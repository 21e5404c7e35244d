//! Choosing which features share a coordinate.
//!
//! Adding or subtracting two features keeps a bound a bound, as |a ± b| ≤ |a| + |b|. It costs nothing where their
//! differences have the same sign, or one of them is 0. So the features are joined greedily, the cheapest pair first,
//! by what is lost on pairs of near neighbors: those are the pairs that a filter has to tell apart.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

/// Features beyond this many are joined blindly first.
const MOST: usize = 640;

/// For each feature its coordinate, counted from 1, and negated if it is subtracted.
pub(super) fn blind(features: usize, width: usize) -> Vec<i16> {
    (0..features).map(|feature| (feature % width) as i16 + 1).collect()
}

/// The same, learned from the long vectors of a sample.
///
/// Features that are `counts` are only ever added. They then sum to a graph's size, which a tree can prune by.
pub(super) fn learn(vectors: &[Vec<f32>], counts: &[bool], width: usize) -> Vec<i16> {
    let (features, count) = (counts.len(), counts.len().min(MOST));
    let shorten = |vector: &Vec<f32>| {
        let mut short = vec![0.0; count.next_multiple_of(16)];
        vector.iter().enumerate().for_each(|(feature, value)| short[feature % count] += value);
        short
    };
    let vectors: Vec<_> = vectors.iter().map(shorten).collect();
    let columns = differences(&vectors, count);
    let fold = dispatch!(Level::new(), simd => join(simd, columns, counts[..count].to_vec(), width));
    (0..features).map(|feature| fold[feature % count]).collect()
}

/// For each feature, how it differs between some graphs and their nearest neighbors.
fn differences(vectors: &[Vec<f32>], features: usize) -> Vec<Vec<f32>> {
    let probes = (vectors.len() / 4).min(384);
    let pair =
        |place: usize| (&vectors[place], dispatch!(Level::new(), simd => nearest(simd, &vectors[place], vectors)));
    let pairs: Vec<_> = (0..probes).into_par_iter().map(|probe| pair(probe * (vectors.len() / probes))).collect();
    let mut columns = vec![vec![0.0; probes.next_multiple_of(16)]; features];
    for (pair, (probe, (apart, nearest))) in pairs.into_iter().enumerate() {
        // Each pair has the same say, however large its graphs are.
        for (column, (a, b)) in columns.iter_mut().zip(probe.iter().zip(nearest)) {
            column[pair] = (a - b) / apart;
        }
    }
    columns
}

/// The nearest vector that differs from `probe`, with its distance.
#[inline(always)]
fn nearest<'a, S: Simd>(simd: S, probe: &'a [f32], vectors: &'a [Vec<f32>]) -> (f32, &'a [f32]) {
    let mut nearest = (f32::INFINITY, probe);
    for other in vectors {
        let apart = norms(simd, probe, other)[1];
        if apart > 0.0 && apart < nearest.0 {
            nearest = (apart, other);
        }
    }
    nearest
}

#[inline(always)]
fn join<S: Simd>(simd: S, mut columns: Vec<Vec<f32>>, mut counts: Vec<bool>, width: usize) -> Vec<i16> {
    let count = columns.len();
    let mut groups: Vec<Vec<(usize, i16)>> = (0..count).map(|feature| vec![(feature, 1)]).collect();
    let mut sizes: Vec<f32> = columns.iter().map(|column| column.iter().map(|value| value.abs()).sum()).collect();
    // A feature that the sample leaves at rest is not always so.
    let unseen = sizes.iter().sum::<f32>() / count as f32 * 0.02 + 1e-9;
    let mut losses = vec![(f32::INFINITY, 1); count * count];
    let mut changed: Vec<usize> = (0..count).collect();
    // For each group, its cheapest partner.
    let mut partners = vec![0; count];
    for left in (width..=count).rev() {
        let afresh = changed.len() == count;
        for &a in &changed {
            for b in (0..if afresh { a } else { count }).filter(|&b| b != a && !groups[b].is_empty()) {
                let [added, subtracted] = norms(simd, &columns[a], &columns[b]);
                let subtracted = if counts[a] || counts[b] { 0.0 } else { subtracted };
                let weight = |group: usize| sizes[group] + unseen * groups[group].len() as f32;
                let chance = 4.0 * weight(a) * weight(b) / columns[a].len() as f32;
                let loss =
                    (sizes[a] + sizes[b] - added.max(subtracted) + chance, if added >= subtracted { 1 } else { -1 });
                (losses[a * count + b], losses[b * count + a]) = (loss, loss);
            }
        }
        if left == width {
            break;
        }
        let alive = || (0..count).filter(|&group| !groups[group].is_empty());
        let loss = |a: usize, b: usize| losses[a * count + b].0;
        for a in alive() {
            if changed.contains(&a) || changed.contains(&partners[a]) || groups[partners[a]].is_empty() {
                partners[a] = alive().min_by(|&x, &y| loss(a, x).total_cmp(&loss(a, y))).unwrap_or(a);
            }
        }
        let Some(a) = alive().min_by(|&x, &y| loss(x, partners[x]).total_cmp(&loss(y, partners[y]))) else { break };
        let (b, sign) = (partners[a], losses[a * count + partners[a]].1);
        let (members, column) = (std::mem::take(&mut groups[b]), std::mem::take(&mut columns[b]));
        groups[a].extend(members.into_iter().map(|(feature, own)| (feature, own * sign)));
        columns[a].iter_mut().zip(column).for_each(|(sum, value)| *sum += value * f32::from(sign));
        sizes[a] = columns[a].iter().map(|value| value.abs()).sum();
        counts[a] |= counts[b];
        changed = vec![a];
    }
    let mut fold = vec![1; count];
    for (coordinate, group) in (1..).zip(groups.iter().filter(|group| !group.is_empty())) {
        group.iter().for_each(|&(feature, sign)| fold[feature] = sign * coordinate);
    }
    fold
}

/// The L1 norms of the sum and of the difference.
#[inline(always)]
fn norms<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> [f32; 2] {
    let (mut added, mut subtracted) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        let (a, b) = (f32x16::load_array_ref(simd, a), f32x16::load_array_ref(simd, b));
        (added, subtracted) = (added + (a + b).abs(), subtracted + (a - b).abs());
    }
    [added.reduce_sum(), subtracted.reduce_sum()]
}
