//! Lower bounds on the matching distance, from the cheapest to the tightest: the filter vector, then the [`Screen`].

mod axes;
mod features;
mod fold;
mod paper;
mod screen;

use edgematch_graph::Side;
use edgematch_mtree::{MAX_COORDINATE, Norm, Shape, Sketch};
use serde::{Deserialize, Serialize};

pub use paper::PaperVector;
pub use screen::{CoarseRows, Screen};

use crate::space::{GRAINS, MISSING, to_units};
use crate::{Encoded, Scope, Space};
use features::Features;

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
}

impl Filter {
    /// How many graphs [`Filter::fit`] can make use of.
    pub const SAMPLE: usize = 1536;

    /// Fits a filter to a sample of a collection.
    pub fn fit(space: &Space, sample: &[Encoded]) -> Self {
        let features = Features::new(space, sample);
        // Reading a vector should cost much less than the distance of two typical graphs.
        let elements = sample.iter().map(|graph| graph.matched().len()).sum::<usize>() / sample.len().max(1);
        let row = space.fields(Side::Vertex).center.len();
        let most = (elements * (row + 4)).next_multiple_of(16).clamp(32, 128);
        let width = features.count.next_multiple_of(16).clamp(16, most);
        let mut filter = Self { fold: fold::blind(features.count, width), features, width, step: 1.0 };
        if filter.features.count > width && sample.len() >= LEAST_SAMPLE {
            let long = |graph| {
                let mut vector = vec![0.0; filter.features.count];
                filter.features.each(space, graph, |feature, amount| vector[feature] += amount as f32);
                vector
            };
            filter.fold = fold::learn(&sample.iter().map(long).collect::<Vec<_>>(), filter.features.count, width);
        }
        let sums = sample.iter().flat_map(|graph| filter.sums(space, graph));
        let reach = sums.fold(f64::from(space.largest()), |reach, sum| reach.max(sum.abs()));
        filter.step = 2f64.powi((1.5 * reach / f64::from(MAX_COORDINATE)).log2().ceil().max(0.0) as i32);
        filter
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
            // Half a step for each coordinate of each vector, and more for the rounding of their sums.
            slack: (self.width + 4) as f64 * self.step,
            // Under `max`, an unmatched element's features, which the vectors count, come to at most half its toll.
            gap_added: if space.is_centered() { toll } else { (toll / 2.0).floor() },
            gap_alone: toll,
        }
    }

    /// How many words a coarse row of this side has.
    pub fn coarse_width(&self, side: Side) -> usize {
        let own = &self.features.sides[side as usize];
        own.axes.count + own.labels.len() + 2
    }

    /// Appends a row in 16 bits a word, as the [`Screen`] reads it: its coordinates, a code for each label (0 if it is
    /// missing), the error of rounding the coordinates, and its cost against the center.
    pub fn coarsen(&self, space: &Space, side: Side, row: &[f64], out: &mut Vec<i16>) {
        let (fields, own) = (space.fields(side), &self.features.sides[side as usize]);
        let (mut point, mut error, step) = (Vec::new(), 0.0, coarse_step(space));
        if side == Side::Edge && space.mode() == crate::space::Mode::Vertices {
            return out.extend([0, 0]);
        }
        own.axes.project(fields, row, &mut point);
        out.extend(point.into_iter().map(|value| {
            let rounded = (value / step).round();
            error += (value / step - rounded).abs();
            rounded as i16
        }));
        let code = |word| if word == MISSING { 0 } else { (features::code(word) % 0xffff + 1) as i16 };
        out.extend(own.labels.iter().map(|buckets| code(row[buckets.place])));
        let rounding = if fields.rich.is_empty() { 0.0 } else { 1.0 };
        let center = if space.is_centered() { to_units(fields.cost(Scope::All, row, &fields.center)) } else { 0 };
        out.extend([(error + rounding).ceil() as i16, (f64::from(center) / step) as i16]);
    }

    /// The coarse weight of each label of one side.
    fn label_weights<'a>(&'a self, space: &'a Space, side: Side) -> impl Iterator<Item = i16> {
        let weight = move |place: usize| space.fields(side).plain[place].weight / GRAINS / coarse_step(space);
        self.features.sides[side as usize].labels.iter().map(move |buckets| weight(buckets.place) as i16)
    }
}

/// The units in one step of a coarse row: a power of two under which the largest cost is at most 2¹⁴ steps.
fn coarse_step(space: &Space) -> f64 {
    f64::from((space.largest().max(1) as u32).next_power_of_two()) / 16_384.0
}
