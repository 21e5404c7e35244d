//! Mining a whole collection. Every result is the same on any number of threads.

mod classify;
mod cluster;
mod join;
mod matrix;
mod neighbors;
mod radius;
mod tune;

pub use classify::Prediction;
pub use cluster::{Cluster, Clustering, Membership};
pub use join::{Join, NearPair};
pub use matrix::DistanceMatrix;
pub use neighbors::{NeighborGraph, Reach};
pub use tune::{Fitness, Tuning};

use edgematch_distance::Encoded;
use edgematch_mtree::{Browser, Candidate, Goal, Route};

use crate::query::{Refiner, Scope};
use crate::{Result, Search, Snapshot};

/// In place of a [`Search`]'s query: the stored graphs themselves.
#[derive(Clone, Copy, Debug)]
pub struct Collection;

impl Snapshot {
    /// Mines the stored graphs: joins, clusters, classifies them, or tabulates their distances. A
    /// [filter](Search::filter) narrows the collection first.
    ///
    /// ```
    /// use edgematch::{Compare, Graph, SchemaOptions, Store};
    ///
    /// let store = Store::temporary(SchemaOptions::default().compare(Compare::Vertices))?;
    /// let mut batch = store.write()?;
    /// for (id, x) in [("a", 0), ("b", 1), ("c", 2), ("far", 16)] {
    ///     let mut point = Graph::new(id);
    ///     point.add_vertex([("x", x)]);
    ///     batch.add(point)?;
    /// }
    /// batch.commit()?;
    ///
    /// let snapshot = store.snapshot()?;
    /// assert_eq!(snapshot.mine().join(1.0 / 16.0)?.count(), 2);
    /// let clustering = snapshot.mine().cluster(Some(1.0 / 16.0), 3)?;
    /// assert_eq!((clustering.clusters[0].size, clustering.clusters[0].representative.as_str()), (3, "b"));
    /// assert_eq!(clustering.graphs[3].cluster, None);
    /// assert_eq!(snapshot.mine().matrix()?.row(0), [0.0, 0.0625, 0.125, 1.0]);
    /// # Ok::<(), edgematch::Error>(())
    /// ```
    pub fn mine(&self) -> Search<'_, Collection> {
        Search::new(self, Collection)
    }
}

/// A stored graph, and its distance from another.
pub(crate) type Neighbor = (Candidate, f64);

impl Scope<'_> {
    /// Every graph, in insertion order.
    fn members_in_order(&self) -> Result<Vec<Candidate>> {
        let numbered = self.members()?.into_iter().map(|member| Ok((self.order(member)?, member)));
        let mut numbered = numbered.collect::<Result<Vec<_>>>()?;
        numbered.sort_unstable_by_key(|(order, _)| *order);
        Ok(numbered.into_iter().map(|(_, member)| member).collect())
    }

    pub(crate) fn encoded(&self, member: Candidate) -> Result<Encoded> {
        self.control.check()?;
        self.segment(member).index()?.encoded(member.slot)
    }

    /// The nearest graphs to a stored one. With `later_only` it sees only those that are stored after it, so that a pass
    /// over all graphs meets each pair once.
    fn neighbors(&self, member: Candidate, goal: Goal, later_only: bool) -> Result<Vec<Neighbor>> {
        let unit = self.snapshot.space().unit();
        let mut refiner = Refiner::new(self, self.encoded(member)?);
        let mut browser = Browser::new(refiner.probes()?, Route::Boxes, self.in_units(goal))?;
        if later_only {
            browser.skip_through(member);
        }
        let found = std::iter::from_fn(|| browser.next(&mut refiner).transpose());
        found.map(|found| found.map(|found| (found.candidate, found.distance * unit))).collect()
    }
}
