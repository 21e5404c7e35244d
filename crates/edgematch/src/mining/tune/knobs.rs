//! A schema as a point: the logarithms of the factors by which its numbers differ from those of the start.

use edgematch_distance::{MAX_BASE, Slopes, Space};

use crate::{Attribute, Center, Schema, Unmatched};

/// How far a logarithm is expected to move. It weighs the penalty against the evidence of single graphs.
const SPREAD: f64 = 2.0;
/// How far it may move at most.
pub(super) const REACH: f64 = 6.0;

/// The first knob is the base's. Each attribute then has one for its weight and one for its scale.
pub(super) struct Knobs {
    start: Schema,
    pub logs: Vec<f64>,
}

impl Knobs {
    pub fn new(start: Schema) -> Self {
        Self { logs: vec![0.0; 1 + 2 * start.all().count()], start }
    }

    /// The schema at this point. Its largest cost is the start's, since a common factor changes no ranking.
    pub fn schema(&self) -> Schema {
        let mut schema = self.start.clone();
        let (logs, _) = self.logs[1..].as_chunks::<2>();
        for (attribute, [weight, scale]) in schema.vertex.iter_mut().chain(&mut schema.edge).zip(logs) {
            attribute.weight *= weight.exp();
            rescale(attribute, scale.exp());
        }
        let factor = self.start.largest_cost() / schema.largest_cost();
        for attribute in schema.vertex.iter_mut().chain(&mut schema.edge) {
            attribute.weight = rounded(attribute.weight * factor).min(1e100);
        }
        if schema.unmatched == Unmatched::Center {
            // No factor would move a base of 0.
            let base = if schema.base > 0.0 { schema.base } else { Schema::default().base };
            schema.base = rounded(base * self.logs[0].exp()).min(MAX_BASE);
        }
        schema
    }

    /// For each attribute that a space's slopes list, the place of its first knob.
    pub fn places(&self, space: &Space) -> Vec<usize> {
        let names = self.start.all().map(|(side, attribute)| (side, attribute.name.as_str()));
        let places: foldhash::HashMap<_, _> = names.zip((1..).step_by(2)).collect();
        space.weighed().map(|name| places[&name]).collect()
    }

    /// Adds a multiple of one distance's slopes to a gradient.
    pub fn add(gradient: &mut [f64], places: &[usize], slopes: &Slopes, times: f64) {
        gradient[0] += times * slopes.base;
        for (&place, [weight, scale]) in places.iter().zip(&slopes.attributes) {
            gradient[place] += times * weight;
            gradient[place + 1] += times * scale;
        }
    }

    /// The price of having left the start: a normal prior on each knob.
    pub fn penalty(&self) -> f64 {
        self.logs.iter().map(|log| log * log).sum::<f64>() / (2.0 * SPREAD * SPREAD)
    }

    pub fn penalty_slopes(&self) -> impl Iterator<Item = f64> {
        self.logs.iter().map(|log| log / (SPREAD * SPREAD))
    }
}

fn rescale(attribute: &mut Attribute, factor: f64) {
    let Some(old) = attribute.scale.filter(|_| factor != 1.0) else { return };
    let scale = rounded(old * factor).clamp(f64::MIN_POSITIVE, f64::MAX);
    attribute.scale = Some(scale);
    // The filter is sharpest from `low` on, so a narrowed range moves to where most values are.
    if let (Some(low), Some(Center::Number(center))) = (&mut attribute.low, &attribute.center) {
        *low = (center - scale / 2.0).min(*low + (old - scale)).max(*low);
    }
}

/// To four digits, for whoever reads the schema.
fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}
