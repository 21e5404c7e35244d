//! Rows as points: coordinates, in units, whose L1 distance is at most the cost of the attributes behind them.
//!
//! Every attribute's coordinates lie within half its weight of the origin, and a missing number or vector at it.

use std::iter::repeat_n;
use std::ops::Range;

use edgematch_graph::Kind;
use serde::{Deserialize, Serialize};

use crate::space::{Field, GRAINS, MISSING, euclidean};
use crate::{Center, Fields};

/// The most coordinates that stand for one vector.
const VECTOR_AXES: usize = 16;
/// How many pivots stand for a Gaussian or a sequence.
const PIVOTS: usize = 4;

/// The coordinates of one side's attributes other than labels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Axes {
    /// The places of the numbers among the plain fields.
    numbers: Vec<usize>,
    rich: Vec<Rich>,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Rich {
    /// A vector of this length, as sums over runs of its entries.
    Runs(usize),
    /// Distances to these values, each at its share of the weight.
    Pivots(Vec<Vec<f64>>),
}

impl Rich {
    fn count(&self) -> usize {
        match self {
            Self::Runs(length) => VECTOR_AXES.min(*length),
            Self::Pivots(pivots) => pivots.len(),
        }
    }
}

impl Axes {
    pub fn new(fields: &Fields, sample: &[&[f64]]) -> Self {
        let is_number = |&place: &usize| fields.plain[place].attribute.kind == Kind::Number;
        let numbers: Vec<_> = (0..fields.plain.len()).filter(is_number).collect();
        let plan = |(place, field): (usize, &Field)| {
            let values = sample.iter().filter_map(|row| fields.rich_values(row).nth(place)).map(|(_, value)| value);
            let values: Vec<_> = values.filter(|value| !value.is_empty()).take(256).collect();
            match field.attribute.kind {
                Kind::Vector => Rich::Runs(values.first().map_or(0, |value| value.len())),
                _ => Rich::Pivots(spread_out(field, &values)),
            }
        };
        let rich: Vec<_> = fields.rich.iter().enumerate().map(plan).collect();
        Self { count: numbers.len() + rich.iter().map(Rich::count).sum::<usize>(), numbers, rich }
    }

    /// The axes of the numbers that are not among the first `plain` fields.
    pub fn past(&self, plain: usize) -> Range<usize> {
        self.numbers.partition_point(|&place| place < plain)..self.numbers.len()
    }

    /// How far a number's axis reaches either way from 0. `None` for other axes.
    pub fn reach(&self, fields: &Fields, axis: usize) -> Option<f64> {
        self.numbers.get(axis).map(|&place| fields.plain[place].weight / 2.0 / GRAINS)
    }

    /// For each axis, whether it stands for a vector of known length.
    pub fn is_vector<'a>(&'a self, fields: &'a Fields) -> impl Iterator<Item = bool> {
        let rich =
            fields.rich.iter().zip(&self.rich).flat_map(|(field, plan)| repeat_n(field.length.is_some(), plan.count()));
        repeat_n(false, self.numbers.len()).chain(rich)
    }

    /// Gives out the coordinates of a row.
    #[inline]
    pub fn project(&self, fields: &Fields, row: &[f64], mut out: impl FnMut(f64)) {
        // Clamping brings no two numbers further apart, and keeps their gap below the cap on their cost.
        for &place in &self.numbers {
            let weight = fields.plain[place].weight;
            out(if row[place] == MISSING { 0.0 } else { (row[place].clamp(0.0, weight) - weight / 2.0) / GRAINS });
        }
        for ((field, value), plan) in fields.rich_values(row).zip(&self.rich) {
            match plan {
                Rich::Runs(length) => project_vector(field, value, *length, &mut out),
                Rich::Pivots(pivots) => {
                    let share = GRAINS * pivots.len() as f64;
                    pivots.iter().for_each(|pivot| out((field.cost(value, pivot) - field.weight / 2.0) / share));
                }
            }
        }
    }
}

/// Three steps, none of which brings two vectors further apart: onto the ball of half the scale around the center,
/// onto orthonormal directions, and from the Euclidean norm of `n` coordinates to their L1 norm over √n.
fn project_vector(field: &Field, value: &[f64], length: usize, out: &mut impl FnMut(f64)) {
    let axes = VECTOR_AXES.min(length);
    let origin;
    let center = match &field.attribute.center {
        Some(Center::Vector(center)) if center.len() == length => center,
        _ => {
            origin = vec![0.0; length];
            &origin
        }
    };
    let reach = if value.len() == length { euclidean(value, center) } else { f64::INFINITY };
    let scale = field.scale().max(2.0 * reach);
    for axis in 0..axes {
        let run = axis * length / axes..(axis + 1) * length / axes;
        let spread = ((run.len() * axes) as f64).sqrt();
        let sum: f64 = if scale.is_finite() { run.map(|at| (value[at] - center[at]) / scale).sum() } else { 0.0 };
        out(sum / spread * field.weight / GRAINS);
    }
}

/// Values that lie far from each other, each chosen as the furthest from those before it.
fn spread_out(field: &Field, values: &[&[f64]]) -> Vec<Vec<f64>> {
    let mut nearest = vec![f64::INFINITY; values.len()];
    let mut pivots = Vec::new();
    while let Some(far) = (0..values.len()).max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])) {
        if pivots.len() == PIVOTS || nearest[far] == 0.0 {
            break;
        }
        nearest.iter_mut().zip(values).for_each(|(gap, value)| *gap = gap.min(field.cost(value, values[far])));
        pivots.push(values[far].to_vec());
    }
    pivots
}
