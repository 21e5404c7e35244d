//! Nearest neighbors, range search and lazy rankings.

use std::borrow::Borrow;
use std::fmt;

use super::measure::checked;
use super::{Error, Metric, MetricIndex, Result};
use crate::{Browser, Candidate, Goal, Measure, Objects, Probe, Route};

/// One result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbor {
    /// The object's position, for [`MetricIndex::get`].
    pub position: usize,
    /// What the metric gives for the query and the object, in this order.
    pub distance: f64,
}

/// The results of one query.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbors {
    /// By distance, then by position.
    pub hits: Vec<Neighbor>,
    /// How often the metric was called, for pivots and routing objects too.
    pub computed: u64,
}

impl<M: Metric> MetricIndex<M> {
    /// The `k` nearest objects, or all if there are fewer.
    pub fn nearest(&self, query: &M::Object, k: usize) -> Result<Neighbors> {
        self.answer(query, Goal::nearest(k))
    }

    /// Every object at a distance of at most `radius`.
    pub fn within(&self, query: &M::Object, radius: f64) -> Result<Neighbors> {
        if radius >= 0.0 { self.answer(query, Goal::within(radius)) } else { Err(Error::BadRadius(radius)) }
    }

    /// All objects, nearest first, each found only when it is asked for.
    pub fn ranking(&self, query: M::Object) -> Result<Ranking<M>> {
        let (browser, refiner) = self.start(query, Goal::ALL)?;
        Ok(Ranking { browser: Some(browser), refiner })
    }

    fn answer(&self, query: &M::Object, goal: Goal) -> Result<Neighbors> {
        let (mut browser, mut refiner) = self.start(query, goal)?;
        let hits = std::iter::from_fn(|| refiner.next(&mut browser)).collect::<Result<_>>()?;
        Ok(Neighbors { hits, computed: refiner.computed })
    }

    fn start<Q: Borrow<M::Object>>(&self, query: Q, goal: Goal) -> Result<(Browser, Refiner<M, Q>)> {
        let distances = self.to_pivots(query.borrow(), None)?;
        let probe = Probe { tree: self.0.tree.clone(), sketch: self.sketch(&distances), first_order: 0 };
        let computed = distances.len() as u64;
        let to_pivots = self.0.pivots.iter().map(|pivot| pivot.0).zip(distances).collect();
        let refiner = Refiner { index: self.clone(), query, to_pivots, computed };
        Ok((Browser::new(vec![probe], Route::Routers, goal)?, refiner))
    }
}

/// The stored objects as one query measures them.
struct Refiner<M: Metric, Q> {
    index: MetricIndex<M>,
    query: Q,
    /// By position. A pivot is a stored object too, and is not measured again.
    to_pivots: foldhash::HashMap<u32, f64>,
    computed: u64,
}

impl<M: Metric, Q: Borrow<M::Object>> Refiner<M, Q> {
    fn next(&mut self, browser: &mut Browser) -> Option<Result<Neighbor>> {
        let found = browser.next(self).transpose()?;
        Some(found.map(|found| Neighbor { position: found.candidate.object as usize, distance: found.distance }))
    }
}

impl<M: Metric, Q: Borrow<M::Object>> Objects for Refiner<M, Q> {
    type Error = Error;

    fn measure(&mut self, Candidate { slot, object: position, .. }: Candidate, _: f64, limit: f64) -> Result<Measure> {
        if let Some(&distance) = self.to_pivots.get(&position) {
            return Ok(Measure::Exact(distance));
        }
        let (metric, query, object) =
            (self.index.metric(), self.query.borrow(), self.index.0.stored.get(slot, position)?);
        self.computed += 1;
        let value = match limit.is_finite() {
            true => metric.distance_within(query, &object, limit),
            false => Some(metric.distance(query, &object)),
        };
        Ok(match value {
            Some(value) => Measure::Exact(checked(metric, [query, &object], (None, position as usize), value)?),
            None => Measure::AtLeast(limit.next_up()),
        })
    }

    fn order(&self, candidate: Candidate) -> Result<u64> {
        Ok(candidate.object.into())
    }

    fn slack(&self, _size: u16) -> f64 {
        self.index.0.rounding.slack
    }

    fn round_up(&self, bound: f64) -> f64 {
        self.index.0.rounding.round_up(bound)
    }
}

/// The objects of an index, nearest first. It owns its query, keeps the index open, and ends after an error.
pub struct Ranking<M: Metric> {
    browser: Option<Browser>,
    refiner: Refiner<M, M::Object>,
}

impl<M: Metric> Ranking<M> {
    /// How often the metric has been called so far.
    pub fn computed(&self) -> u64 {
        self.refiner.computed
    }
}

impl<M: Metric> Iterator for Ranking<M> {
    type Item = Result<Neighbor>;

    fn next(&mut self) -> Option<Result<Neighbor>> {
        let next = self.refiner.next(self.browser.as_mut()?);
        if !matches!(next, Some(Ok(_))) {
            self.browser = None;
        }
        next
    }
}

impl<M: Metric> fmt::Debug for Ranking<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranking").field("computed", &self.computed()).finish_non_exhaustive()
    }
}
