//! Neighbor graphs, in compressed sparse rows.

use edgematch_graph::{Graph, Text};
use edgematch_mtree::{Candidate, Goal};
use rayon::prelude::*;

use super::Collection;
use crate::query::{Scope, check_radius};
use crate::{Result, Search};

/// Which graphs count as neighbors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// So many of the nearest.
    Nearest(usize),
    /// Those at a distance of at most this.
    Within(f64),
}

/// The neighbors of some graphs, a row for each, nearest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NeighborGraph {
    /// The stored graphs, in insertion order.
    pub ids: Vec<Text>,
    /// Where each row starts in `columns` and `distances`, and where the last one ends.
    pub offsets: Vec<usize>,
    /// Each neighbor's place in `ids`.
    pub columns: Vec<usize>,
    /// Each neighbor's distance.
    pub distances: Vec<f64>,
}

impl NeighborGraph {
    fn new(ids: Vec<Text>, rows: Vec<Vec<(usize, f64)>>) -> Self {
        let mut offsets = vec![0];
        rows.iter().for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.len()));
        let (columns, distances) = rows.into_iter().flatten().unzip();
        Self { ids, offsets, columns, distances }
    }
}

impl Scope<'_> {
    fn ids(&self, members: &[Candidate]) -> Result<Vec<Text>> {
        members.iter().map(|&member| self.id(member)).collect()
    }
}

impl Search<'_, Collection> {
    /// The ids of the graphs, in insertion order.
    pub fn ids(&self) -> Result<Vec<Text>> {
        self.scope.ids(&self.scope.members_in_order()?)
    }

    /// A row for each graph, in insertion order: the graph itself, and then its neighbors among the others.
    ///
    /// ```
    /// use edgematch::{Compare, Graph, Reach, SchemaOptions, Store};
    ///
    /// let store = Store::temporary(SchemaOptions::default().compare(Compare::Vertices))?;
    /// let mut batch = store.write()?;
    /// for (id, x) in [("a", 0), ("twin", 0), ("far", 4)] {
    ///     let mut point = Graph::new(id);
    ///     point.add_vertex([("x", x)]);
    ///     batch.add(point)?;
    /// }
    /// batch.commit()?;
    ///
    /// let graph = store.snapshot()?.mine().neighbor_graph(Reach::Nearest(1))?;
    /// assert_eq!(graph.offsets, [0, 2, 4, 6]);
    /// assert_eq!(graph.columns, [0, 1, 1, 0, 2, 0]);
    /// assert_eq!(graph.distances, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    /// # Ok::<(), edgematch::Error>(())
    /// ```
    pub fn neighbor_graph(&self, reach: Reach) -> Result<NeighborGraph> {
        let (goal, most) = match reach {
            Reach::Nearest(k) => (Goal::nearest(k.saturating_add(1)), k),
            Reach::Within(radius) => (Goal::within(check_radius(radius)?), usize::MAX),
        };
        let (scope, members) = (&self.scope, self.scope.members_in_order()?);
        let key = |member: Candidate| (member.tree, member.object);
        let places: foldhash::HashMap<_, usize> = members.iter().copied().map(key).zip(0..).collect();
        let row = |(own, &member): (usize, &Candidate)| {
            let found = scope.neighbors(member, goal, false)?.into_iter();
            let others = found.map(|(other, distance)| (places[&key(other)], distance));
            Ok(std::iter::once((own, 0.0)).chain(others.filter(|(place, _)| *place != own).take(most)).collect())
        };
        let rows: Result<_> = scope.snapshot.install(|| members.par_iter().enumerate().map(row).collect());
        Ok(NeighborGraph::new(scope.ids(&members)?, rows?))
    }
}

impl Search<'_, &[Graph]> {
    /// A row for each query, with its neighbors among the stored graphs.
    pub fn neighbor_graph(&self, reach: Reach) -> Result<NeighborGraph> {
        let answers = match reach {
            Reach::Nearest(k) => self.nearest(k)?,
            Reach::Within(radius) => self.within(radius)?,
        };
        let ids = self.scope.ids(&self.scope.members_in_order()?)?;
        let places: foldhash::HashMap<&Text, usize> = ids.iter().zip(0..).collect();
        let rows = answers.iter().map(|hits| hits.iter().map(|hit| (places[&hit.id], hit.distance)).collect());
        let rows = rows.collect();
        drop(places);
        Ok(NeighborGraph::new(ids, rows))
    }
}
