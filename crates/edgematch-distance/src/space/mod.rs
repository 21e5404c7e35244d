//! A schema compiled to arithmetic.
//!
//! Costs are whole numbers of a *unit*, a power of two near 2⁻²⁶ of the largest cost, so that sums are exact and
//! ties are real. An attribute's difference is a whole number of *grains*, [`GRAINS`] to the unit, and the sum over a
//! vertex or an edge is rounded up to units once. Rounding up keeps both the triangle inequality and every lower bound.

mod columns;
mod encode;
mod field;

use edgematch_graph::Side;

pub use columns::Columns;
pub(crate) use encode::distinct;
pub use encode::{Element, Encoded, Rows};
pub(crate) use field::{Field, MISSING, euclidean, mix};
pub use field::{Fields, Scope};

use crate::{Compare, Error, Schema, Unmatched};

/// Grains to the unit.
pub(crate) const GRAINS: f64 = (1 << GRAIN_BITS) as f64;
const GRAIN_BITS: u32 = 20;

/// A schema in the form in which distances are computed.
#[derive(Debug)]
pub struct Space {
    schema: Schema,
    fields: [Fields; 2],
    unit: f64,
    largest: i32,
    toll: i32,
}

/// How the cost of two elements of a matching is made up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Their own cost and that of their ends, in the cheaper orientation.
    Undirected,
    /// Their own cost and that of source with source and target with target.
    Directed,
    /// The elements are vertices, held as their own source.
    Vertices,
}

impl Space {
    /// Compiles a schema. It must have every scale.
    pub fn new(schema: Schema) -> Result<Self, Error> {
        schema.validate()?;
        if let Some((side, attribute)) = schema.all().find(|(_, attribute)| attribute.lacks_scale()) {
            return Err(Error::schema(format!("{} attribute {:?}", side.name(), attribute.name), "has no scale"));
        }
        let reach = schema.largest_cost() * schema.base.max(1.0);
        let unit = 2f64.powi(if reach > 0.0 { (reach.log2().ceil() as i32).max(-900) } else { 0 } - 26);
        let fields = Side::BOTH.map(|side| {
            // Edge attributes that the matching does not read are on a scale of their own, which no sum can overflow.
            let own = schema.attributes(side).iter().map(|attribute| attribute.weight).sum::<f64>() / 2f64.powi(26);
            Fields::new(schema.attributes(side), unit.max(own) / GRAINS)
        });
        let [vertex, edge] = fields.each_ref().map(|fields| to_units(fields.largest(Scope::All)));
        let largest = if schema.compare == Compare::Edges { 2 * vertex + edge } else { vertex };
        let toll = match schema.unmatched {
            Unmatched::Max => largest,
            Unmatched::Center => (schema.base * schema.largest_cost() / unit).round() as i32,
        };
        Ok(Self { schema, fields, unit, largest, toll })
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The compared attributes of one side.
    pub(crate) fn fields(&self, side: Side) -> &Fields {
        &self.fields[side as usize]
    }

    /// The distance of one unit.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// Whether rounding leaves the triangle inequality whole. Otherwise a pair's cost can break it by a few units.
    pub(crate) fn is_exactly_metric(&self) -> bool {
        self.fields.iter().all(|fields| fields.rich.is_empty())
    }

    /// By how many units rounding can break the triangle inequality among graphs of up to this many elements.
    pub fn triangle_slack(&self, elements: usize) -> f64 {
        if self.is_exactly_metric() { 0.0 } else { 16.0 * elements as f64 }
    }

    /// The largest cost of a pair, in units.
    pub(crate) fn largest(&self) -> i32 {
        self.largest
    }

    /// What every unmatched element pays, in units, besides any cost against the center.
    pub(crate) fn toll(&self) -> i32 {
        self.toll
    }

    pub(crate) fn is_centered(&self) -> bool {
        self.schema.unmatched == Unmatched::Center
    }

    pub(crate) fn mode(&self) -> Mode {
        match (self.schema.compare, self.schema.directed) {
            (Compare::Vertices, _) => Mode::Vertices,
            (Compare::Edges, true) => Mode::Directed,
            (Compare::Edges, false) => Mode::Undirected,
        }
    }
}

/// Rounds a whole number of grains up to units.
#[inline(always)]
pub(crate) fn to_units(grains: f64) -> i32 {
    (nearest(grains + (GRAINS - 1.0)) >> GRAIN_BITS) as i32
}

/// The whole number nearest to one from 0 to below 2⁵². Unlike `round` and a cast, this vectorizes on every CPU.
#[inline(always)]
pub(crate) fn nearest(number: f64) -> i64 {
    const SHIFT: u64 = 1 << 52;
    // Adding 2⁵² rounds, and leaves the whole number in the low bits.
    ((number + SHIFT as f64).to_bits() & (SHIFT - 1)) as i64
}
