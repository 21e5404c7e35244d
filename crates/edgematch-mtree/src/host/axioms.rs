//! A sampling check of what an index assumes of a metric.

use rayon::prelude::*;

use super::measure::{Collection, typical};
use super::{Metric, Result};
use crate::browse::TOLERANCE;

/// How many objects are compared with each other. Each pair's distance then serves many triangles.
const GROUP: usize = 48;

/// An exception to what an index assumes of a metric. Objects are named by their positions, from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// An object is not at distance 0 from itself.
    #[error("object {object} is {distance} from itself")]
    Identity {
        /// The object.
        object: usize,
        /// Its distance to itself.
        distance: f64,
    },
    /// The order of the arguments matters.
    #[error("the distance from object {} to {} is {}, but back it is {}", objects[0], objects[1], distances[0], distances[1])]
    Symmetry {
        /// The two objects.
        objects: [usize; 2],
        /// The distances there and back.
        distances: [f64; 2],
    },
    /// A detour is shorter than the direct way.
    #[error("objects {} and {} are {direct} apart, but only {detour} by way of object {via}", ends[0], ends[1])]
    Triangle {
        /// The two objects that are too far apart.
        ends: [usize; 2],
        /// The object between them.
        via: usize,
        /// Their distance.
        direct: f64,
        /// The sum of their distances to `via`.
        detour: f64,
    },
    /// [`Metric::distance_within`] gives up too soon, or differs from [`Metric::distance`].
    #[error("objects {} and {} are {distance} apart, but with that as its limit `distance_within` gives {found:?}", objects[0], objects[1])]
    Limit {
        /// The two objects.
        objects: [usize; 2],
        /// Their distance.
        distance: f64,
        /// The answer under the limit.
        found: Option<f64>,
    },
    /// An object does not come back from its bytes.
    #[error("object {object} does not come back from its bytes: {cause}")]
    Bytes {
        /// The object.
        object: usize,
        /// What happens instead.
        cause: String,
    },
}

/// Looks for an exception to the axioms among a seeded sample of these objects, beyond what rounding explains.
///
/// Each round tries every pair and triangle among 48 objects, for about 4,700 distances. Passing is no proof.
pub fn check_axioms<M: Metric>(metric: &M, objects: &[M::Object], rounds: usize) -> Result<()> {
    let (all, mut random) = (Collection { metric, objects, cancel: None }, fastrand::Rng::with_seed(1));
    let mut positions: Vec<usize> = (0..objects.len()).collect();
    let size = GROUP.min(objects.len());
    for _ in 0..if objects.len() > GROUP { rounds } else { rounds.min(1) } {
        (0..size).for_each(|place| positions.swap(place, random.usize(place..objects.len())));
        let group = &positions[..size];
        let rows: Vec<_> = group.par_iter().map(|&a| group.iter().map(|&b| all.distance(a, b)).collect()).collect();
        let table = rows.into_iter().collect::<Result<Vec<Vec<f64>>>>()?;
        let slack = all.slack(group.iter().copied(), typical(table.iter().flatten().copied()));
        let relative = if metric.is_whole() { 0.0 } else { TOLERANCE };
        let sample = Sample { all: &all, group, table, slack, relative };
        let places = || (0..size).into_par_iter();
        let found = places().find_map_first(|a| sample.in_pairs(a).or_else(|| sample.in_bytes(a)));
        if let Some(violation) = found.or_else(|| places().find_map_first(|a| sample.in_triangles(a))) {
            return Err(violation.into());
        }
    }
    Ok(())
}

/// Some objects with all their distances. They are known by their places in `group`.
struct Sample<'a, M: Metric> {
    all: &'a Collection<'a, M>,
    group: &'a [usize],
    table: Vec<Vec<f64>>,
    slack: f64,
    relative: f64,
}

impl<M: Metric> Sample<'_, M> {
    fn exceeds(&self, value: f64, most: f64) -> bool {
        value > most + most * self.relative + self.slack
    }

    fn object(&self, place: usize) -> &M::Object {
        &self.all.objects[self.group[place]]
    }

    fn in_pairs(&self, a: usize) -> Option<Violation> {
        if self.exceeds(self.table[a][a], 0.0) {
            return Some(Violation::Identity { object: self.group[a], distance: self.table[a][a] });
        }
        (0..self.group.len()).find_map(|b| {
            let (objects, distance, back) = ([self.group[a], self.group[b]], self.table[a][b], self.table[b][a]);
            if self.exceeds(distance, back) {
                return Some(Violation::Symmetry { objects, distances: [distance, back] });
            }
            let found = self.all.metric.distance_within(self.object(a), self.object(b), distance);
            (found != Some(distance)).then_some(Violation::Limit { objects, distance, found })
        })
    }

    fn in_bytes(&self, a: usize) -> Option<Violation> {
        let (metric, mut bytes, b) = (self.all.metric, Vec::new(), (a + 1) % self.group.len());
        metric.encode(self.object(a), &mut bytes);
        let cause = match metric.decode(&bytes) {
            Ok(copy) if [a, b].iter().all(|&to| metric.distance(&copy, self.object(to)) == self.table[a][to]) => {
                return None;
            }
            Ok(_) => "its copy has other distances".into(),
            Err(cause) => cause.to_string(),
        };
        Some(Violation::Bytes { object: self.group[a], cause })
    }

    fn in_triangles(&self, a: usize) -> Option<Violation> {
        let places = 0..self.group.len();
        places.clone().flat_map(|b| places.clone().map(move |via| (b, via))).find_map(|(b, via)| {
            let (direct, detour) = (self.table[a][b], self.table[a][via] + self.table[via][b]);
            let (ends, via) = ([self.group[a], self.group[b]], self.group[via]);
            self.exceeds(direct, detour).then_some(Violation::Triangle { ends, via, direct, detour })
        })
    }
}
