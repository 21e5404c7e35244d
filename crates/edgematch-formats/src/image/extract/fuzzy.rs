//! Fuzzy c-means with the usual exponent of 2, started without chance by splitting one cluster at a time.

use std::array::from_fn;

use super::squared_distance;

const MAX_ROUNDS: usize = 30;
/// The centers have settled once none moves by more than this share of the spread that is aimed at.
const SETTLED: f32 = 0.02;

/// Labels each point with the cluster of its highest membership.
///
/// Clusters are added until the points' root mean square distance from their centers is at most `spread`, or there are
/// `most`.
pub(super) fn cluster<const N: usize>(points: &[[f32; N]], spread: f32, most: usize) -> Vec<usize> {
    let mut centers = vec![[0.0; N]];
    loop {
        for _ in 0..MAX_ROUNDS {
            if improve(points, &mut centers) <= SETTLED * spread {
                break;
            }
        }
        let labels: Vec<_> = points.iter().map(|point| nearest(point, &centers)).collect();
        let (mut scatters, mut sizes) = (vec![[0.0; N]; centers.len()], vec![0.0_f32; centers.len()]);
        for (point, &label) in points.iter().zip(&labels) {
            scatters[label] = from_fn(|axis| scatters[label][axis] + (point[axis] - centers[label][axis]).powi(2));
            sizes[label] += 1.0;
        }
        let scatters = scatters.as_flattened();
        if centers.len() >= most || scatters.iter().sum::<f32>() <= spread * spread * points.len() as f32 {
            return labels;
        }
        let widest = (0..scatters.len()).max_by(|&a, &b| scatters[a].total_cmp(&scatters[b])).unwrap_or(0);
        let (label, axis) = (widest / N, widest % N);
        let deviation = (scatters[widest] / sizes[label]).sqrt();
        let mut twin = centers[label];
        twin[axis] += deviation;
        centers[label][axis] -= deviation;
        centers.push(twin);
    }
}

fn nearest<const N: usize>(point: &[f32; N], centers: &[[f32; N]]) -> usize {
    (0..centers.len()).min_by_key(|&label| squared_distance(point, &centers[label]).to_bits()).unwrap_or(0)
}

/// Moves each center to the mean of all points, weighted by their squared memberships. Returns the longest move.
fn improve<const N: usize>(points: &[[f32; N]], centers: &mut [[f32; N]]) -> f32 {
    let mut sums = vec![([0.0; N], 0.0); centers.len()];
    let mut pulls = vec![0.0; centers.len()];
    for point in points {
        for (pull, center) in pulls.iter_mut().zip(&*centers) {
            // A point that lies on a center belongs to it all but wholly, and no weight is 0.
            *pull = 1.0 / (squared_distance(point, center) + 1e-9);
        }
        let share = 1.0 / pulls.iter().sum::<f32>();
        for ((sum, total), pull) in sums.iter_mut().zip(&pulls) {
            let weight = (pull * share) * (pull * share);
            *sum = from_fn(|axis| sum[axis] + weight * point[axis]);
            *total += weight;
        }
    }
    let moves = centers.iter_mut().zip(sums).map(|(center, (sum, total))| {
        let before = std::mem::replace(center, sum.map(|sum| sum / total));
        squared_distance(&before, center)
    });
    moves.fold(0.0, f32::max).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_as_many_clusters_as_there_are_clouds() {
        let mut rng = fastrand::Rng::with_seed(9);
        let clouds = [[0.0, 0.0], [1.0, 0.1], [0.2, 0.9], [0.8, 0.7]];
        for count in 1..=clouds.len() {
            let points: Vec<_> = (0..200).map(|n| clouds[n % count].map(|mean: f32| mean + 0.02 * rng.f32())).collect();
            let labels = cluster(&points, 0.05, 10);
            assert!((0..200).all(|a| (0..200).all(|b| (labels[a] == labels[b]) == (a % count == b % count))));
        }
    }
}
