//! Checked calls of a metric, and what is allowed for its rounding.

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};

use super::{Error, Metric, Result};
use crate::browse::TOLERANCE;
use crate::{MAX_COORDINATE, Norm, Shape, Sketch};

/// Below this, a square underflows in `f32`, so a distance may be wrong by its whole size.
const UNDERFLOW: f64 = 1.1e-19;
/// The share of the typical distance that is put down to cancellation, as in an arc cosine near 1.
const CANCELLATION: f64 = 1.0 / 1024.0;

/// Passes a metric's value on if it is a distance. `positions` names the two objects.
#[inline]
pub(super) fn checked<M: Metric>(
    metric: &M,
    [a, b]: [&M::Object; 2],
    positions: (Option<usize>, usize),
    value: f64,
) -> Result<f64> {
    let cause = if !(0.0..f64::INFINITY).contains(&value) {
        metric.diagnose(a, b).unwrap_or_else(|| "a distance is a finite number from 0 up".into())
    } else if metric.is_whole() && value.fract() != 0.0 {
        "it promises whole numbers".into()
    } else {
        return Ok(value.abs());
    };
    Err(Error::BadDistance { metric: metric.name().into(), a: positions.0, b: positions.1, value, cause })
}

/// Objects in memory, known by their positions.
pub(super) struct Collection<'a, M: Metric> {
    pub metric: &'a M,
    pub objects: &'a [M::Object],
    pub cancel: Option<&'a AtomicBool>,
}

impl<M: Metric> Collection<'_, M> {
    pub fn distance(&self, a: usize, b: usize) -> Result<f64> {
        self.proceed()?;
        let pair = [&self.objects[a], &self.objects[b]];
        checked(self.metric, pair, (Some(a), b), self.metric.distance(pair[0], pair[1]))
    }

    pub fn proceed(&self) -> Result<()> {
        if self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// By how much rounding may break the triangle inequality among some objects, given their typical distance.
    pub fn slack(&self, among: impl Iterator<Item = usize>, typical: f64) -> f64 {
        let stated = among.map(|at| self.metric.rounding(&self.objects[at])).fold(0.0, f64::max);
        2.0 * stated + if self.metric.is_whole() { 0.0 } else { UNDERFLOW + typical * CANCELLATION }
    }
}

/// The median of the distances above 0, which neither outliers nor duplicates move.
pub(super) fn typical(distances: impl Iterator<Item = f64>) -> f64 {
    let mut positive: Vec<f64> = distances.filter(|&distance| distance > 0.0).collect();
    let middle = positive.len() / 2;
    if positive.is_empty() { 0.0 } else { *positive.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// How distances become coordinates, and how far bounds from them can be trusted.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rounding {
    /// The distance that one step of a coordinate stands for: a power of two, so that dividing by it is exact.
    step: f64,
    /// By how much the metric may break the triangle inequality.
    pub slack: f64,
    /// 1 if distances are whole numbers.
    whole: u64,
}

impl Rounding {
    /// Coordinates tell distances apart up to `reach`.
    pub fn new(reach: f64, slack: f64, whole: bool) -> Self {
        let finest = if whole { 1.0 } else { f64::MIN_POSITIVE };
        let least = (reach.min(f64::MAX) / f64::from(MAX_COORDINATE)).max(finest);
        let step = f64::from_bits(least.to_bits().next_multiple_of(1 << (f64::MANTISSA_DIGITS - 1)));
        Self { step, slack, whole: whole.into() }
    }

    /// Capping two distances never widens their gap, so a bound holds also for objects far outside the reach.
    pub fn coordinate(&self, distance: f64) -> i16 {
        (distance / self.step).min(MAX_COORDINATE.into()) as i16
    }

    /// The sketch with these coordinates, one for each pivot.
    pub fn sketch(&self, mut coordinates: Vec<i16>) -> Sketch {
        coordinates.resize(self.shape(coordinates.len()).width, 0);
        Sketch { coordinates, size: 0 }
    }

    /// By the triangle inequality, two objects are at least as far apart as their distances to any pivot differ.
    pub fn shape(&self, pivots: usize) -> Shape {
        let is_exact = self.whole == 1 && self.step == 1.0;
        // Rounding down loses less than a step, and each of a triangle's sides has its share of relative error.
        let lost = if is_exact { 0.0 } else { 1.0 + 3.0 * TOLERANCE * f64::from(MAX_COORDINATE) };
        Shape {
            width: pivots.max(1).next_multiple_of(16),
            norm: Norm::Max,
            step: self.step,
            slack: lost * self.step + self.slack,
            gap_added: 0.0,
            gap_alone: 0.0,
        }
    }

    /// The least value from `bound` on that a distance can have.
    pub fn round_up(&self, bound: f64) -> f64 {
        if self.whole == 1 { bound.ceil() } else { bound }
    }
}
