//! DBSCAN (Ester, Kriegel, Sander and Xu, 1996), in one pass that meets each pair of distinct graphs once.
//!
//! A graph keeps its neighbors only until it is known to be a core graph. A pair is linked at once if both are known to
//! be; otherwise one of them has kept it, and it is linked at the end. So memory is linear.

use std::sync::Arc;

use edgematch_distance::Matcher;
use edgematch_graph::Text;
use edgematch_mtree::Candidate;
use rayon::prelude::*;

use super::Collection;
use super::join::Pass;
use crate::index::units;
use crate::query::{Scope, Selection, check_radius};
use crate::{Error, Result, Search};

/// The result of DBSCAN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clustering {
    /// The radius, as given or as chosen.
    pub radius: f64,
    /// Every graph, in insertion order.
    pub graphs: Vec<Membership>,
    /// The clusters, the largest first.
    pub clusters: Vec<Cluster>,
}

/// Where one graph belongs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Membership {
    /// The graph's id.
    pub id: Text,
    /// Its cluster's place in [`Clustering::clusters`], or `None` for noise. A border graph joins its nearest core graph.
    pub cluster: Option<usize>,
    /// Whether it has at least the minimum of neighbors, itself included.
    pub core: bool,
}

/// One cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cluster {
    /// How many graphs it has.
    pub size: usize,
    /// The id of the one with the most neighbors.
    pub representative: Text,
}

/// The graphs by their places in insertion order. Of identical graphs only the first takes part, for them all.
pub(super) struct Density {
    min_points: usize,
    /// The first graph that is identical to each.
    first: Vec<u32>,
    copies: Vec<usize>,
    neighbors: Vec<usize>,
    kept: Vec<Vec<(f64, u32)>>,
    /// A forest whose trees are the core graphs of a cluster.
    parents: Vec<u32>,
}

impl Search<'_, Collection> {
    /// Clusters by density: a graph with `min_points` graphs within `radius`, itself included, is a core graph.
    ///
    /// Without a radius it takes the knee of a sample's sorted distances to their `min_points`-th nearest graph. If one
    /// cluster swallows the rest there, it takes the smaller radius at which the other clusters hold the most graphs.
    pub fn cluster(&self, radius: Option<f64>, min_points: usize) -> Result<Clustering> {
        if min_points == 0 {
            return Err(Error::argument("minimum of points", "it is at least 1, as a graph is its own neighbor"));
        }
        let (scope, members) = (&self.scope, self.scope.members_in_order()?);
        let radius = match radius {
            Some(radius) => check_radius(radius)?,
            None => scope.snapshot.install(|| super::radius::choose(scope, &members, min_points))?,
        };
        let mut density = Density::new(scope.snapshot.install(|| first_copies(scope, &members))?, min_points);
        let mut places: Vec<Vec<u32>> =
            scope.snapshot.segments().iter().map(|own| vec![0; own.records().len()]).collect();
        (0..).zip(&members).for_each(|(place, member)| places[member.tree as usize][member.object as usize] = place);
        let place = |member: Candidate| places[member.tree as usize][member.object as usize];

        let mut distinct: Vec<_> =
            members.iter().copied().filter(|&own| density.copies[place(own) as usize] > 0).collect();
        distinct.sort_unstable_by_key(|member| (member.tree, member.slot));
        let selection = Some(Arc::new(Selection::of(&scope.snapshot, &distinct)));
        let mut pass = Pass::within(&Scope { selection, ..scope.clone() }, "clustering", distinct, radius);
        while let Some(round) = Some(pass.round()?).filter(|round| !round.is_empty()) {
            for (member, (neighbors, _)) in round {
                neighbors.into_iter().for_each(|(other, distance)| density.link(place(member), place(other), distance));
            }
        }
        density.finish(radius, |place| scope.id(members[place]))
    }
}

/// For each graph, the first that has its fingerprint and is at distance 0 from it.
fn first_copies(scope: &Scope<'_>, members: &[Candidate]) -> Result<Vec<u32>> {
    let space = scope.snapshot.space();
    let prints = members.par_iter().map(|&member| Ok(space.fingerprint(&scope.encoded(member)?)));
    let mut seen = foldhash::HashMap::default();
    let prints = prints.collect::<Result<Vec<_>>>()?;
    let likely: Vec<u32> = (0..).zip(prints).map(|(place, print)| *seen.entry(print).or_insert(place)).collect();
    let confirm = |matcher: &mut Matcher, (place, first): (usize, u32)| {
        if first as usize == place {
            return Ok(first);
        }
        let (a, b) = (scope.encoded(members[place])?, scope.encoded(members[first as usize])?);
        Ok(if units(matcher.distance(space, &a, &b, 0, scope.control.flag()))? == 0.0 { first } else { place as u32 })
    };
    likely.into_par_iter().enumerate().map_init(Matcher::default, confirm).collect()
}

impl Density {
    pub fn new(first: Vec<u32>, min_points: usize) -> Self {
        let mut copies = vec![0; first.len()];
        first.iter().for_each(|&first| copies[first as usize] += 1);
        let (kept, parents) = (vec![Vec::new(); first.len()], (0..first.len() as u32).collect());
        Self { min_points, first, neighbors: copies.clone(), copies, kept, parents }
    }

    fn is_core(&self, graph: u32) -> bool {
        self.neighbors[graph as usize] >= self.min_points
    }

    pub fn link(&mut self, a: u32, b: u32, distance: f64) {
        for (own, other) in [(a, b), (b, a)] {
            self.neighbors[own as usize] += self.copies[other as usize];
            if !self.is_core(own) {
                self.kept[own as usize].push((distance, other));
            }
        }
        self.unite(a, b);
    }

    fn unite(&mut self, a: u32, b: u32) {
        if self.is_core(a) && self.is_core(b) {
            let (a, b) = (self.root(a), self.root(b));
            self.parents[a.max(b) as usize] = a.min(b);
        }
    }

    fn root(&mut self, mut graph: u32) -> u32 {
        while self.parents[graph as usize] != graph {
            self.parents[graph as usize] = self.parents[self.parents[graph as usize] as usize];
            graph = self.parents[graph as usize];
        }
        graph
    }

    pub fn finish(mut self, radius: f64, id: impl Fn(usize) -> Result<Text>) -> Result<Clustering> {
        let (kept, first) = (std::mem::take(&mut self.kept), std::mem::take(&mut self.first));
        for (graph, kept) in (0..).zip(&kept) {
            kept.iter().for_each(|&(_, other)| self.unite(graph, other));
        }
        let mut root_of = |graph: u32| {
            let cores = kept[graph as usize].iter().filter(|(_, other)| self.is_core(*other));
            let nearest = cores.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, other)| *other);
            self.is_core(graph).then_some(graph).or(nearest).map(|core| self.root(core))
        };
        let roots: Vec<Option<u32>> = first.iter().map(|&first| root_of(first)).collect();

        // For each root: the cluster's size and its representative.
        let mut found = std::collections::BTreeMap::<u32, (usize, usize)>::new();
        for (place, root) in roots.iter().enumerate().filter_map(|(place, root)| Some((place, (*root)?))) {
            let (size, best) = found.entry(root).or_insert((0, place));
            (*size, *best) = (*size + 1, if self.neighbors[place] > self.neighbors[*best] { place } else { *best });
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_by_key(|(_, (size, _))| std::cmp::Reverse(*size));
        let numbers: foldhash::HashMap<u32, usize> = found.iter().map(|(root, _)| *root).zip(0..).collect();
        let graphs = roots.iter().zip(&first).enumerate().map(|(place, (root, &first))| {
            Ok(Membership { id: id(place)?, cluster: root.map(|root| numbers[&root]), core: self.is_core(first) })
        });
        let clusters = found.iter().map(|&(_, (size, best))| Ok(Cluster { size, representative: id(best)? }));
        Ok(Clustering { radius, graphs: graphs.collect::<Result<_>>()?, clusters: clusters.collect::<Result<_>>()? })
    }
}
