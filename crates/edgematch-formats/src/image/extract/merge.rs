//! Ward's agglomerative clustering, in which only regions that touch may merge.
//!
//! A merged region takes the next number, so the cost of a pair never changes while both are alive. Each region queues
//! only its cheapest pair with an older one, and looks for another when that partner turns out to be gone. The head of
//! the queue is therefore never above the cheapest living pair.

use std::array::from_fn;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::grid::Grid;
use super::squared_distance;

/// The most cells for which the numbers of all regions fit into a queue entry.
const MAX_CELLS: usize = 1 << 15;

#[derive(Clone, Copy)]
struct Cluster<const N: usize> {
    mean: [f32; N],
    size: f32,
}

impl<const N: usize> Cluster<N> {
    /// How much a merger adds to the sum of squared distances from the means.
    fn cost(&self, other: &Self) -> f32 {
        self.size * other.size / (self.size + other.size) * squared_distance(&self.mean, &other.mean)
    }

    fn join(&self, other: &Self) -> Self {
        let size = self.size + other.size;
        Self { mean: from_fn(|axis| (self.mean[axis] * self.size + other.mean[axis] * other.size) / size), size }
    }
}

/// Orders pairs by cost, then by their regions. Floats from 0 up are ordered as their bits are.
fn entry(cost: f32, younger: usize, older: usize) -> u64 {
    u64::from(cost.to_bits()) << 32 | (younger as u64) << 16 | older as u64
}

fn pair(entry: u64) -> [usize; 2] {
    [(entry >> 16) as u16, entry as u16].map(usize::from)
}

struct Forest<const N: usize> {
    clusters: Vec<Cluster<N>>,
    /// A living region is its own parent.
    parents: Vec<usize>,
    /// Where in `touching` each region's neighbors are listed, as they were when it was made.
    spans: Vec<Range<usize>>,
    touching: Vec<usize>,
}

impl<const N: usize> Forest<N> {
    /// Adds the region whose neighbors are listed from `start` on.
    fn push(&mut self, cluster: Cluster<N>, start: usize) {
        self.parents.push(self.clusters.len());
        self.clusters.push(cluster);
        self.spans.push(start..self.touching.len());
    }

    fn is_alive(&self, region: usize) -> bool {
        self.parents[region] == region
    }

    fn root(&mut self, mut region: usize) -> usize {
        while !self.is_alive(region) {
            self.parents[region] = self.parents[self.parents[region]];
            region = self.parents[region];
        }
        region
    }

    fn cheapest(&self, region: usize) -> Option<Reverse<u64>> {
        let older =
            self.touching[self.spans[region].clone()].iter().filter(|&&other| other < region && self.is_alive(other));
        older.map(|&other| entry(self.clusters[region].cost(&self.clusters[other]), region, other)).min().map(Reverse)
    }

    fn merge(&mut self, [a, b]: [usize; 2]) -> usize {
        let start = self.touching.len();
        for place in self.spans[a].clone().chain(self.spans[b].clone()) {
            let other = self.root(self.touching[place]);
            if other != a && other != b && !self.touching[start..].contains(&other) {
                self.touching.push(other);
            }
        }
        let merged = self.clusters.len();
        (self.parents[a], self.parents[b]) = (merged, merged);
        self.push(self.clusters[a].join(&self.clusters[b]), start);
        merged
    }
}

/// Merges the cheapest pair of touching regions until `count` remain, and labels each cell with its region.
pub(super) fn merge<const N: usize>(grid: Grid, points: &[[f32; N]], count: usize) -> Vec<usize> {
    assert!(points.len() <= MAX_CELLS, "extractors shrink an image first");
    let mut forest = Forest { clusters: Vec::new(), parents: Vec::new(), spans: Vec::new(), touching: Vec::new() };
    for (cell, &mean) in points.iter().enumerate() {
        let start = forest.touching.len();
        forest.touching.extend(grid.neighbors(cell));
        forest.push(Cluster { mean, size: 1.0 }, start);
    }
    let mut queue: BinaryHeap<_> = (0..points.len()).filter_map(|cell| forest.cheapest(cell)).collect();
    let mut alive = points.len();
    while alive > count
        && let Some(Reverse(head)) = queue.pop()
    {
        let [mut younger, older] = pair(head);
        if forest.is_alive(younger) {
            if forest.is_alive(older) {
                younger = forest.merge([younger, older]);
                alive -= 1;
            }
            queue.extend(forest.cheapest(younger));
        }
    }
    (0..points.len()).map(|cell| forest.root(cell)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn naive(grid: Grid, points: &[[f32; 2]], count: usize) -> Vec<usize> {
        let mut clusters: Vec<_> = points.iter().map(|&mean| Cluster { mean, size: 1.0 }).collect();
        let mut labels: Vec<_> = (0..points.len()).collect();
        for _ in count..points.len() {
            let sides = (0..points.len()).flat_map(|cell| grid.neighbors(cell).map(move |next| (cell, next)));
            let pairs = sides.map(|(cell, next)| (labels[cell], labels[next])).filter(|(a, b)| a > b);
            let cost = |&(a, b): &(usize, usize)| clusters[a].cost(&clusters[b]);
            let (a, b) = pairs.min_by(|p, q| cost(p).total_cmp(&cost(q)).then(p.cmp(q))).unwrap();
            labels.iter_mut().filter(|label| [a, b].contains(label)).for_each(|label| *label = clusters.len());
            clusters.push(clusters[a].join(&clusters[b]));
        }
        labels
    }

    #[test]
    fn merges_as_a_search_of_all_pairs_does() {
        let mut rng = fastrand::Rng::with_seed(5);
        for round in 0..300 {
            let grid = Grid { width: rng.usize(1..12), height: rng.usize(1..12) };
            let levels = [1, 2, 200][round % 3];
            let points: Vec<_> = (0..grid.len()).map(|_| from_fn(|_| f32::from(rng.u8(..levels)))).collect();
            let count = rng.usize(1..10);
            assert_eq!(merge(grid, &points, count), naive(grid, &points, count));
        }
    }
}
