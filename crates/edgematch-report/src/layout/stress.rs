//! Minimizing stress: stochastic gradient descent finds the shape, and majorization polishes it.

use fastrand::Rng;

use super::targets::Term;
use super::{Point, gap};

const PASSES: i32 = 24;

/// Places for `count` vertices of a graph that has `total`. The smaller that is, the more starts are tried.
pub fn minimize(count: usize, mut terms: Vec<Term>, total: usize) -> Vec<Point> {
    if count <= 2 {
        return [[0.0, 0.0], [1.0, 0.0]][..count].to_vec();
    }
    let mut random = Rng::with_seed(1);
    let attempt = |_| {
        let mut points: Vec<_> = (0..count).map(|_| [random.f64(), random.f64()]).collect();
        descend(&mut points, &mut terms, &mut random);
        majorize(&mut points, &terms, 8);
        let strain =
            |term: &Term| term.weight * (gap(points[term.ends[0]], points[term.ends[1]]) - term.length).powi(2);
        (terms.iter().map(strain).sum::<f64>(), points)
    };
    let best = (0..(600 / total).clamp(1, 16)).map(attempt).min_by(|a, b| a.0.total_cmp(&b.0));
    let mut points = best.map(|(_, points)| points).unwrap_or_default();
    majorize(&mut points, &terms, (20_000 / total).min(120));
    points
}

/// Grants one term at a time, wholly at first and then less and less.
fn descend(points: &mut [Point], terms: &mut [Term], random: &mut Rng) {
    let first = 1.0 / terms.iter().map(|term| term.weight).fold(1.0, f64::min);
    let decay = (0.05 / first).powf(1.0 / f64::from(PASSES - 1));
    for pass in 0..PASSES {
        // Shuffling many terms takes longer than the descent itself, and helps it little.
        if pass == 0 || terms.len() < 50_000 {
            random.shuffle(terms);
        }
        let step = first * decay.powi(pass);
        for &Term { ends: [u, v], length, weight, is_anchored } in &*terms {
            let (p, q) = (points[u], points[v]);
            let apart = gap(p, q).max(1e-9);
            let pull = (weight * step).min(1.0) * (apart - length) / (2.0 * apart);
            let shift = [0, 1].map(|axis| pull * (p[axis] - q[axis]));
            points[u] = [p[0] - shift[0], p[1] - shift[1]];
            if !is_anchored {
                points[v] = [q[0] + shift[0], q[1] + shift[1]];
            }
        }
    }
}

/// Moves every vertex toward the weighted mean of where its terms want it.
fn majorize(points: &mut [Point], terms: &[Term], passes: usize) {
    for _ in 0..passes {
        let mut sums = vec![[0.0; 3]; points.len()];
        for &Term { ends: [u, v], length, weight, is_anchored } in terms {
            let pull = weight * (1.0 - length / gap(points[u], points[v]).max(1e-9));
            for &(own, other) in &[(u, v), (v, u)][..if is_anchored { 1 } else { 2 }] {
                let (p, q, [x, y, total]) = (points[own], points[other], sums[own]);
                sums[own] = [x + pull * (q[0] - p[0]), y + pull * (q[1] - p[1]), total + weight];
            }
        }
        // All move at once, so a full step could overshoot.
        for (point, [x, y, total]) in points.iter_mut().zip(sums) {
            *point = [point[0] + 0.8 * x / total, point[1] + 0.8 * y / total];
        }
    }
}
