//! Choosing the pivots, and how many: a pivot costs each query one distance, so it must save more than one.
//!
//! Some of the objects serve as trial queries. Each round takes the contender that rules out the most of what those
//! would still have to measure. The pivots that are kept make the trials cheapest, counting the pivots themselves.

use std::cmp::Reverse;

use fastrand::Rng;
use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::measure::{Collection, Rounding, typical};
use super::{Metric, Result};

const TRIALS: usize = 32;
/// How many neighbors a trial asks for.
const NEIGHBORS: usize = 10;
/// The contenders of one round.
const CONTENDERS: usize = 16;
/// The most pairs of a trial and an object on which a contender is scored.
const PAIRS: usize = 1024;
/// So many pivots in a row may fail to pay before the choice ends.
const PATIENCE: usize = 4;
/// Coordinates reach no further than this many typical distances, so that an outlier cannot make them coarse.
const REACH: f64 = 32.0;

/// The chosen pivots.
pub(super) struct Pivots {
    pub rounding: Rounding,
    pub positions: Vec<u32>,
    /// For each pivot, every object's coordinate.
    pub columns: Vec<Vec<i16>>,
}

struct Trial {
    query: usize,
    /// The distance and the position of its last neighbor.
    cutoff: (f64, u32),
    /// The objects that no pivot has ruled out.
    left: Vec<u32>,
}

impl Trial {
    /// Whether a pivot with these coordinates for the query and for `object` saves that object's distance.
    fn rules_out(&self, rounding: &Rounding, object: u32, [query, own]: [i16; 2]) -> bool {
        (rounding.round_up(rounding.shape(1).bound(query.abs_diff(own).into(), 0)), object) > self.cutoff
    }
}

struct Chooser<'a, M: Metric> {
    all: &'a Collection<'a, M>,
    rounding: Rounding,
    trials: Vec<Trial>,
    /// The objects that may still become pivots. A trial may not: it would rule out everything for itself.
    pool: Vec<u32>,
    /// Each object's least coordinate so far.
    remoteness: Vec<i16>,
    random: Rng,
}

impl Pivots {
    /// Chooses at most `most`. The choice depends on the objects alone, not on the threads.
    pub fn choose<M: Metric>(all: &Collection<M>, most: usize) -> Result<Self> {
        let mut chooser = Chooser::new(all)?;
        let mut pivots = Self { rounding: chooser.rounding, positions: Vec::new(), columns: Vec::new() };
        let mut best = (chooser.cost(0), 0);
        while pivots.positions.len() < most.min(best.1 + PATIENCE) {
            let Some(pivot) = chooser.winner()? else { break };
            pivots.columns.push(chooser.adopt(pivot)?);
            pivots.positions.push(pivot);
            best = best.min((chooser.cost(pivots.positions.len()), pivots.positions.len()));
        }
        pivots.positions.truncate(best.1);
        pivots.columns.truncate(best.1);
        Ok(pivots)
    }
}

impl<'a, M: Metric> Chooser<'a, M> {
    fn new(all: &'a Collection<'a, M>) -> Result<Self> {
        let (count, mut random) = (all.objects.len(), Rng::with_seed(1));
        let mut pool: Vec<u32> = (0..count as u32).collect();
        random.shuffle(&mut pool);
        let (mut trials, mut medians, mut largest, mut noise) = (Vec::new(), Vec::new(), 0f64, 0f64);
        for query in pool.split_off(count - TRIALS.min(count.div_ceil(2))) {
            let measure = |object| Ok((OrderedFloat(all.distance(query as usize, object as usize)?), object));
            let mut row = (0..count as u32).into_par_iter().map(measure).collect::<Result<Vec<_>>>()?;
            // An object's distance to itself shows how far off the metric can be.
            noise = noise.max(row[query as usize].0.0);
            largest = row.iter().map(|cell| cell.0.0).fold(largest, f64::max);
            medians.push(typical(row.iter().map(|cell| cell.0.0)));
            let (distance, last) = *row.select_nth_unstable(NEIGHBORS.min(count - 1)).1;
            trials.push(Trial { query: query as usize, cutoff: (distance.0, last), left: (0..count as u32).collect() });
        }
        let typical = typical(medians.into_iter());
        let reach = (2.0 * largest).min(REACH * typical);
        let rounding = Rounding::new(reach, all.slack(0..count, typical) + 4.0 * noise, all.metric.is_whole());
        Ok(Self { all, rounding, trials, pool, remoteness: vec![i16::MAX; count], random })
    }

    /// The distances that all trials together compute.
    fn cost(&self, pivots: usize) -> usize {
        self.trials.iter().map(|trial| pivots + trial.left.len()).sum()
    }

    fn coordinate(&self, object: usize, pivot: u32) -> Result<i16> {
        Ok(self.rounding.coordinate(self.all.distance(object, pivot as usize)?))
    }

    /// Takes the best of some contenders out of the pool.
    fn winner(&mut self) -> Result<Option<u32>> {
        if self.pool.is_empty() {
            return Ok(None);
        }
        // Good pivots tend to lie far from the others, but not always: contenders win draws of growing size.
        let draw = |round: usize| {
            let places = (0..1 << (round / 2)).map(|_| self.random.usize(..self.pool.len()));
            places.max_by_key(|&place| self.remoteness[self.pool[place] as usize])
        };
        let contenders: Vec<usize> = (0..CONTENDERS).filter_map(draw).collect();
        // Scoring them all costs about as much as adopting one.
        let stride = self.cost(0).div_ceil((self.pool.len() / CONTENDERS).clamp(TRIALS, PAIRS)).max(1);
        let offset = self.random.usize(..stride);
        let score = |place: usize| {
            let (pivot, mut saved, mut skip) = (self.pool[place], 0, offset);
            for trial in &self.trials {
                let query = self.coordinate(trial.query, pivot)?;
                for &object in trial.left.iter().skip(skip).step_by(stride) {
                    let own = self.coordinate(object as usize, pivot)?;
                    saved += usize::from(trial.rules_out(&self.rounding, object, [query, own]));
                }
                skip = (skip + stride - trial.left.len() % stride) % stride;
            }
            Ok((Reverse(saved), place))
        };
        let scores = contenders.into_par_iter().map(score).collect::<Result<Vec<_>>>()?;
        Ok(scores.into_iter().min().map(|(_, place)| self.pool.swap_remove(place)))
    }

    /// Measures every object against a new pivot, and drops from the trials what it rules out.
    fn adopt(&mut self, pivot: u32) -> Result<Vec<i16>> {
        let objects = (0..self.all.objects.len()).into_par_iter();
        let column = objects.map(|object| self.coordinate(object, pivot)).collect::<Result<Vec<_>>>()?;
        self.remoteness.iter_mut().zip(&column).for_each(|(least, &own)| *least = own.min(*least));
        let rounding = self.rounding;
        self.trials.par_iter_mut().for_each(|trial| {
            let mut left = std::mem::take(&mut trial.left);
            left.retain(|&object| !trial.rules_out(&rounding, object, [column[trial.query], column[object as usize]]));
            trial.left = left;
        });
        Ok(column)
    }
}
