//! How far apart the vertices of a connected graph should be.

use std::f64::consts::PI;

/// A graph may have about this many terms, besides those of its edges.
const TERMS: usize = 400_000;
/// The largest ring that is drawn as a regular polygon.
const RING: usize = 8;

/// The wish that two vertices be so far apart.
#[derive(Clone, Copy)]
pub struct Term {
    pub ends: [usize; 2],
    pub length: f64,
    pub weight: f64,
    /// Whether the second vertex stands for many, and so does not give way.
    pub is_anchored: bool,
}

/// The terms of one component of a graph that has `total` vertices.
pub fn terms(neighbors: &[Vec<usize>], straight: Option<&[bool]>, total: usize) -> Vec<Term> {
    let (count, share) = (neighbors.len(), (TERMS / total).clamp(12, 300));
    if count > 2 * share {
        return sparse(neighbors, share.min(60));
    }
    let mut terms = Vec::new();
    for u in 0..count {
        for (v, &hops) in hops(neighbors, u)[..u].iter().enumerate() {
            let (length, weight) = straight.map_or((hops, hops.powi(-2)), |straight| {
                let middle = || neighbors[u].iter().copied().find(|middle| neighbors[v].contains(middle));
                match (hops == 2.0).then(middle).flatten() {
                    Some(middle) if straight[middle] => (2.0, 1.0),
                    Some(middle) if neighbors[middle].len() > 3 => (1.7, 0.2),
                    // Along a chain that zigzags at 120°.
                    _ => (
                        (0.75 * hops * hops + 0.25 * (hops % 2.0)).sqrt(),
                        if hops > 2.0 { 0.25 } else { 2.0 } / hops.powi(2),
                    ),
                }
            });
            terms.push(Term { ends: [u, v], length, weight, is_anchored: false });
        }
    }
    // Every atom of a real molecule has few bonds, which keeps the search for rings short.
    if straight.is_some() && neighbors.iter().all(|list| list.len() <= 8) {
        let bonds = (0..count).flat_map(|u| neighbors[u].iter().filter(move |&&v| v < u).map(move |&v| (u, v)));
        for ring in bonds.filter_map(|(u, v)| smallest_ring(neighbors, u, v)) {
            let angle = PI / ring.len() as f64;
            for (first, second) in (0..ring.len()).flat_map(|first| (0..first).map(move |second| (first, second))) {
                let (u, v) = (ring[first].max(ring[second]), ring[first].min(ring[second]));
                let term = &mut terms[u * (u - 1) / 2 + v];
                (term.length, term.weight) = ((angle * (first - second) as f64).sin() / angle.sin(), 2.0);
            }
        }
    }
    terms
}

/// The edges, and each vertex's distance from a few pivots that lie far from each other.
fn sparse(neighbors: &[Vec<usize>], pivots: usize) -> Vec<Term> {
    let (count, mut terms) = (neighbors.len(), Vec::new());
    for (u, list) in neighbors.iter().enumerate() {
        let edge = |&v: &usize| Term { ends: [u, v], length: 1.0, weight: 1.0, is_anchored: false };
        terms.extend(list.iter().filter(|&&v| v < u).map(edge));
    }
    let (mut nearest, mut pivot) = (vec![f64::INFINITY; count], 0);
    for _ in 0..pivots {
        for (vertex, length) in hops(neighbors, pivot).into_iter().enumerate() {
            nearest[vertex] = nearest[vertex].min(length);
            if vertex != pivot {
                let weight = ((count / pivots) as f64).min(length) / length.powi(2);
                terms.push(Term { ends: [vertex, pivot], length, weight, is_anchored: true });
            }
        }
        pivot = (0..count).max_by(|&u, &v| nearest[u].total_cmp(&nearest[v])).unwrap_or(0);
    }
    terms
}

/// The number of edges from `start` to each vertex.
fn hops(neighbors: &[Vec<usize>], start: usize) -> Vec<f64> {
    let (mut hops, mut queue, mut next) = (vec![f64::INFINITY; neighbors.len()], vec![start], 0);
    hops[start] = 0.0;
    while let Some(&vertex) = queue.get(next) {
        for &other in &neighbors[vertex] {
            if hops[other].is_infinite() {
                hops[other] = hops[vertex] + 1.0;
                queue.push(other);
            }
        }
        next += 1;
    }
    hops
}

/// The vertices, in order, of a smallest ring through the edge from `u` to `v`.
fn smallest_ring(neighbors: &[Vec<usize>], u: usize, v: usize) -> Option<Vec<usize>> {
    let (mut paths, mut seen, mut next) = (vec![vec![u]], vec![false; neighbors.len()], 0);
    seen[u] = true;
    while let Some(path) = paths.get(next).filter(|path| path.len() < RING).cloned() {
        for &other in neighbors[path[path.len() - 1]].iter().filter(|&&other| next > 0 || other != v) {
            if !std::mem::replace(&mut seen[other], true) {
                paths.push([&path[..], &[other]].concat());
                if other == v {
                    return paths.pop();
                }
            }
        }
        next += 1;
    }
    None
}
