//! Choosing DBSCAN's radius without labels.
//!
//! The knee of the sorted k-distances parts clusters from noise. Where the classes touch, as they do in most real
//! collections, one cluster swallows the rest at that radius. The radius is then lowered to where the most graphs lie
//! in clusters other than the largest, which is just before they merge.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use edgematch_mtree::{Candidate, Goal};
use rayon::prelude::*;

use super::Neighbor;
use super::cluster::Density;
use crate::Result;
use crate::query::{Scope, Selection};

/// Radii are tried on at most this many graphs.
const SURVEYED: usize = 4096;
/// In a larger collection, the k-distances of this many turn the chosen share of core graphs into a radius.
const SAMPLE: usize = 500;
/// How many radii are tried, evenly spaced by their shares of core graphs.
const TRIALS: usize = 50;
/// A cluster has swallowed the rest if it has most of the clustered graphs, and so many times those of the next.
const DWARFS: usize = 10;

pub(super) fn choose(scope: &Scope<'_>, members: &[Candidate], min_points: usize) -> Result<f64> {
    if members.is_empty() {
        return Ok(0.0);
    }
    let (surveyed, mut among) = (spread(members, SURVEYED), scope.clone());
    if surveyed.len() < members.len() {
        among.selection = Some(Arc::new(Selection::of(&scope.snapshot, &surveyed)));
    }
    // Until clusters merge, few graphs have more neighbors than this, and those few are linked through them anyway.
    let lists = nearest(&among, &surveyed, min_points.saturating_mul(2).max(8))?;
    let mut reaches = sorted_reaches(&lists, min_points);
    let lowered = lowered(&links(&surveyed, &lists), &reaches, min_points)?;
    if surveyed.len() < members.len() {
        reaches = sorted_reaches(&nearest(scope, &spread(members, SAMPLE), min_points)?, min_points);
    }
    Ok(reaches[lowered.map_or_else(|| knee(&reaches), |place| place * reaches.len() / surveyed.len())])
}

fn spread(members: &[Candidate], most: usize) -> Vec<Candidate> {
    let count = members.len().min(most);
    (0..count).map(|at| members[at * members.len() / count]).collect()
}

fn nearest(scope: &Scope<'_>, graphs: &[Candidate], k: usize) -> Result<Vec<Vec<Neighbor>>> {
    let done = AtomicU64::new(0);
    let find = |&graph: &Candidate| {
        scope.control.report("choosing a radius", done.fetch_add(1, Ordering::Relaxed), graphs.len() as u64);
        scope.neighbors(graph, Goal::nearest(k), false)
    };
    graphs.par_iter().with_max_len(16).map(find).collect()
}

/// The radius from which each graph is a core graph.
fn sorted_reaches(lists: &[Vec<Neighbor>], min_points: usize) -> Vec<f64> {
    let reach = |list: &Vec<Neighbor>| list.get(min_points - 1).or(list.last()).map_or(0.0, |(_, distance)| *distance);
    let mut reaches: Vec<_> = lists.iter().map(reach).collect();
    reaches.sort_by(f64::total_cmp);
    reaches
}

/// The reaches rise slowly through the clusters and steeply through the noise. The knee is the one that lies furthest
/// below the line from the first to the last.
fn knee(reaches: &[f64]) -> usize {
    let rise = (reaches[reaches.len() - 1] - reaches[0]) / (reaches.len().max(2) - 1) as f64;
    let below = |at: &usize| *at as f64 * rise - reaches[*at];
    (0..reaches.len()).max_by(|a, b| below(a).total_cmp(&below(b))).unwrap_or(0)
}

/// Each pair of neighbors once, by their places, with their distance.
fn links(graphs: &[Candidate], lists: &[Vec<Neighbor>]) -> Vec<(u32, u32, f64)> {
    let places: foldhash::HashMap<_, u32> = graphs.iter().map(|graph| (graph.tree, graph.object)).zip(0..).collect();
    let mut links = Vec::new();
    for (own, list) in (0..).zip(lists) {
        let others = list.iter().map(|(other, distance)| (places[&(other.tree, other.object)], *distance));
        links.extend(
            others.filter(|(other, _)| *other != own).map(|(other, far)| (own.min(other), own.max(other), far)),
        );
    }
    links.sort_unstable_by_key(|&(a, b, _)| (a, b));
    links.dedup();
    links
}

/// The place of a reach that is better than the knee, if one cluster swallows the rest there.
fn lowered(links: &[(u32, u32, f64)], reaches: &[f64], min_points: usize) -> Result<Option<usize>> {
    // The sizes of the largest cluster, of the next, and of all but the largest.
    let sizes = |place: usize| -> Result<[usize; 3]> {
        let mut density = Density::new((0..reaches.len() as u32).collect(), min_points);
        links.iter().filter(|link| link.2 <= reaches[place]).for_each(|&(a, b, distance)| density.link(a, b, distance));
        let clusters = density.finish(reaches[place], |_| Ok("".into()))?.clusters;
        let size = |at: usize| clusters.get(at).map_or(0, |cluster| cluster.size);
        Ok([size(0), size(1), (1..clusters.len()).map(size).sum()])
    };
    let knee = knee(reaches);
    let [largest, next, mut most] = sizes(knee)?;
    if largest <= most || largest <= DWARFS * next {
        return Ok(None);
    }
    let mut best = None;
    for place in (1..TRIALS).rev().map(|trial| trial * knee / TRIALS) {
        let [.., others] = sizes(place)?;
        if others > most {
            (best, most) = (Some(place), others);
        }
    }
    Ok(best)
}
