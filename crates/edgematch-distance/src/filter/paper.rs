//! The filter of Kriegel and Schönauer, section 4.2, as a baseline.

use edgematch_graph::{Kind, Side};

use crate::space::{GRAINS, MISSING, Mode};
use crate::{Encoded, Space};

/// A graph's size, and the sum of each number attribute over its edges or their ends.
#[derive(Clone, Debug)]
pub struct PaperVector {
    size: f64,
    /// Each sum, with the most that one edge can add to it, in units.
    sums: Vec<(f64, f64)>,
    largest: f64,
}

impl PaperVector {
    /// The vector of a graph. `None` unless unmatched edges pay the largest cost, as it is no bound otherwise.
    pub fn new(space: &Space, graph: &Encoded) -> Option<Self> {
        let mut sums = Vec::new();
        let (ends, sides) = if space.mode() == Mode::Vertices { (1, &Side::BOTH[..1]) } else { (2, &Side::BOTH[..]) };
        for &side in sides {
            let fields = space.fields(side).plain.iter().enumerate();
            for (place, field) in fields.filter(|(_, field)| field.attribute.kind == Kind::Number) {
                // The paper takes values to lie in their range, so they are clamped to it.
                let value = |row: u16| match graph.rows(side).get(row.into())[place] {
                    MISSING => field.weight / 2.0,
                    word => word.clamp(0.0, field.weight),
                };
                let count = if side == Side::Vertex { ends } else { 1 };
                let rows = |e: &crate::Element| if side == Side::Vertex { [e.source, e.target] } else { [e.kind; 2] };
                let sum: f64 = graph.matched().iter().flat_map(|e| rows(e).into_iter().take(count)).map(value).sum();
                sums.push((sum / GRAINS, count as f64 * field.weight / GRAINS));
            }
        }
        (!space.is_centered()).then(|| Self {
            size: graph.matched().len() as f64,
            sums,
            largest: space.largest().into(),
        })
    }

    /// The structural filter distance plus those of the attributes, in units.
    #[inline]
    pub fn bound(&self, other: &Self) -> f64 {
        let gap = (self.size - other.size).abs();
        let attributes = self.sums.iter().zip(&other.sums).map(|(a, b)| ((a.0 - b.0).abs() - gap * a.1).max(0.0));
        (gap * self.largest + attributes.sum::<f64>()).floor()
    }
}
