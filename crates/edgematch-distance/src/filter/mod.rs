//! Lower bounds on the matching distance, from the cheapest to the tightest: the filter vector, then the [`Screen`],
//! or for small graphs the [`Crowd`].

mod axes;
mod coarse;
mod crowd;
mod features;
mod fold;
mod lanes;
mod paper;
mod screen;

use edgematch_graph::Side;
use edgematch_mtree::{MAX_COORDINATE, Norm, Shape, Sketch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use axes::Axes;
pub use crowd::{Block, Crowd};
pub(crate) use features::{by_frequency, label_code};
pub use paper::PaperVector;
pub use screen::{CoarseRows, Screen};

use crate::space::{GRAINS, MISSING, Mode, to_units};
use crate::{Center, Encoded, Scope, Space};
use features::Features;

/// The most coordinates of a filter vector. Reading them all costs a small part of screening even the least graph.
const WIDTH: usize = 128;
/// Samples of fewer graphs teach too little to be worth the time.
const LEAST_SAMPLE: usize = 128;

/// Makes filter vectors and coarse rows that suit one collection. They are valid bounds for any graph of the space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Filter {
    features: Features,
    /// For each feature its coordinate, counted from 1, and negated if it is subtracted.
    fold: Vec<i16>,
    width: usize,
    /// The units that one step of a coordinate stands for.
    step: f64,
    /// How many coordinates are not always whole steps.
    rounded: usize,
    coarse_widths: [usize; 2],
}

impl Filter {
    /// How many graphs [`Filter::fit`] can make use of.
    pub const SAMPLE: usize = 1536;

    /// Fits a filter to a sample of a collection.
    pub fn fit(space: &Space, sample: &[Encoded]) -> Self {
        let features = Features::new(space, sample);
        let width = features.count.next_multiple_of(16).clamp(16, WIDTH);
        let mut filter = Self {
            fold: fold::blind(features.count, width),
            features,
            width,
            step: 1.0,
            rounded: width,
            coarse_widths: [0; 2],
        };
        if filter.features.count > width && sample.len() >= LEAST_SAMPLE {
            let long = |graph| {
                let mut vector = vec![0.0; filter.features.count];
                filter.features.each(space, graph, |feature, amount| vector[feature] += amount as f32);
                vector
            };
            filter.fold =
                fold::learn(&sample.par_iter().map(long).collect::<Vec<_>>(), &filter.features.counts(), width);
        }
        let reach = |graph| filter.sums(space, graph).into_iter().fold(0.0, |reach, sum| sum.abs().max(reach));
        let mut reaches: Vec<f64> = sample.par_iter().map(reach).filter(|&reach| reach > 0.0).collect();
        reaches.sort_by(f64::total_cmp);
        // A few giants are clamped, rather than let them make the steps too coarse for all the others.
        let reach = reaches.last().map_or(0.0, |most| most.min(6.0 * reaches[reaches.len() / 2]));
        let reach = reach.max(f64::from(space.largest()) / 64.0);
        filter.step = 2f64.powi((1.5 * reach / f64::from(MAX_COORDINATE)).log2().ceil().max(0.0) as i32);
        let mut is_rounded = vec![false; width];
        for feature in filter.features.rounded(space, filter.step) {
            is_rounded[usize::from(filter.fold[feature].unsigned_abs()) - 1] = true;
        }
        let coarse_widths = Side::BOTH.map(|side| {
            let mut row = Vec::new();
            filter.coarsen(space, side, &space.fields(side).center, &mut row);
            row.len()
        });
        Self { rounded: is_rounded.into_iter().filter(|&is| is).count(), coarse_widths, ..filter }
    }

    fn sums(&self, space: &Space, graph: &Encoded) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        self.features.each(space, graph, |feature, amount| {
            let target = self.fold[feature];
            sums[usize::from(target.unsigned_abs()) - 1] += amount * f64::from(target.signum());
        });
        sums
    }

    /// The filter vector of a graph.
    pub fn sketch(&self, space: &Space, graph: &Encoded) -> Sketch {
        let limit = f64::from(MAX_COORDINATE);
        let round = |sum: f64| ((sum / self.step).clamp(-limit, limit) + limit + 0.5) as i16 - MAX_COORDINATE;
        let coordinates = self.sums(space, graph).into_iter().map(round).collect();
        Sketch { coordinates, size: graph.matched().len() as u16 }
    }

    /// What two filter vectors say of a distance, in units.
    pub fn shape(&self, space: &Space) -> Shape {
        let toll = f64::from(space.toll());
        Shape {
            width: self.width,
            norm: Norm::Sum,
            step: self.step,
            // Half a step for each rounded coordinate of each vector, and more for the rounding of their sums.
            slack: (self.rounded + self.rounded.div_ceil(32)) as f64 * self.step,
            // Under `max`, an unmatched element's features, which the vectors count, come to at most half its toll.
            gap_added: if space.is_centered() { toll } else { (toll / 2.0).floor() },
            gap_alone: toll,
        }
    }

    /// How many words a coarse row of this side has.
    pub fn coarse_width(&self, side: Side) -> usize {
        self.coarse_widths[side as usize]
    }

    /// Appends a row in 16 bits a word, as the [`Screen`] reads it: its coordinates, a code for each label (0 if it is
    /// missing), the error of all rounding, each vector's entries and the most that it can cost, and the row's cost
    /// against the center.
    pub fn coarsen(&self, space: &Space, side: Side, row: &[f64], out: &mut Vec<i16>) {
        if side == Side::Edge && space.mode() == Mode::Vertices {
            return out.extend([0, 0]);
        }
        self.round(space, side, Scope::All, row, out);
        let (fields, error_at, mut error) = (space.fields(side), out.len() - 1, 0.0);
        for (field, value) in fields.rich_values(row) {
            let Some(length) = field.length else { continue };
            // Clamping brings no two vectors further apart, and keeps the sum of a long one's squares in 31 bits.
            let most = if field.short().is_some() { 16_000.0 } else { (5e8 / length as f64).sqrt().floor() };
            let mut squares = 0.0;
            let weight = field.weight / GRAINS / coarse_step(space);
            let center = if let Some(Center::Vector(center)) = &field.attribute.center { &center[..] } else { &[] };
            // A missing vector stands at the center, and is capped at what it costs against any other.
            out.extend((0..length).map(|at| {
                let away = value.get(at).map_or(0.0, |entry| entry - center.get(at).unwrap_or(&0.0));
                let mut off = 0.0;
                let entry = round((away / field.scale() * weight).clamp(-most, most), &mut off);
                squares += off * off;
                entry
            }));
            error += f64::sqrt(squares);
            out.push(if value.is_empty() { weight / 2.0 } else { weight } as i16);
        }
        out[error_at] += error as i16 + i16::from(error > 0.0);
        let center = if space.is_centered() { to_units(fields.cost(Scope::All, row, &fields.center)) } else { 0 };
        out.push((f64::from(center) / coarse_step(space)) as i16);
    }

    /// All coarse rows of one side of a graph.
    pub fn coarse_rows(&self, space: &Space, side: Side, graph: &Encoded) -> Vec<i16> {
        let mut rows = Vec::with_capacity(graph.rows(side).len() * self.coarse_width(side));
        graph.rows(side).iter().for_each(|row| self.coarsen(space, side, row, &mut rows));
        rows
    }

    /// The same for a component: a vertex without its derived attributes, and with no cost against the center.
    pub(crate) fn coarsen_stated(&self, space: &Space, row: &[f64], out: &mut Vec<i16>) {
        self.round(space, Side::Vertex, Scope::Stated, row, out);
    }

    /// The number of coordinates in a component's coarse row, and the weights of its labels.
    pub(crate) fn stated_form(&self, space: &Space) -> (usize, Vec<i16>) {
        let stated = space.fields(Side::Vertex).plain(Scope::Stated).len();
        let axes = &self.features.sides[Side::Vertex as usize].axes;
        (axes.count - axes.past(stated).len(), self.label_weights(space, Side::Vertex, Scope::Stated).collect())
    }

    fn round(&self, space: &Space, side: Side, scope: Scope, row: &[f64], out: &mut Vec<i16>) {
        let (fields, own) = (space.fields(side), &self.features.sides[side as usize]);
        let (mut error, per_step, plain) = (0.0, coarse_step(space).recip(), fields.plain(scope).len());
        let (left_out, mut axes) = (own.axes.past(plain), own.axes.is_vector(fields).zip(&own.center).enumerate());
        own.axes.project(fields, row, |value| {
            let Some((axis, (is_vector, center))) = axes.next() else { return };
            // The screen has a better use for vectors than their axes.
            if !(left_out.contains(&axis) || is_vector && scope == Scope::All) {
                // Counted from the center, the most common value of sparse data needs no rounding.
                out.push(round((value - center) * per_step, &mut error));
            }
        });
        let code = |word| if word == MISSING { 0 } else { (label_code(word) % 0xffff + 1) as i16 };
        out.extend(own.labels.iter().filter(|label| label.place < plain).map(|label| code(row[label.place])));
        // The coordinates of rich attributes are themselves rounded.
        let whole = error as i16;
        out.push(whole + i16::from(f64::from(whole) < error) + i16::from(!fields.rich.is_empty()));
    }

    /// The coarse weight of each label of one side.
    fn label_weights<'a>(&'a self, space: &'a Space, side: Side, scope: Scope) -> impl Iterator<Item = i16> {
        let labels = self.features.sides[side as usize].labels.iter();
        let fields = labels.filter_map(move |label| space.fields(side).plain(scope).get(label.place));
        fields.map(|field| (field.weight / GRAINS / coarse_step(space)) as i16)
    }
}

/// Rounds a coarse coordinate, and adds what that changes to `error`.
#[inline]
fn round(value: f64, error: &mut f64) -> i16 {
    let rounded = (value + 32_768.5) as i32 - 32_768;
    *error += (value - f64::from(rounded)).abs();
    rounded as i16
}

/// The most that a label with this code can cost against another.
#[inline(always)]
pub(crate) fn label_cap(code: i16, weight: i16) -> i16 {
    weight >> u32::from(code == 0)
}

/// The units in one step of a coarse row: a power of two under which the largest cost is at most 2¹⁴ steps.
pub(crate) fn coarse_step(space: &Space) -> f64 {
    f64::from((space.largest().max(1) as u32).next_power_of_two()) / 16_384.0
}
