//! A filter vector for the edit distance: sums over the vertices and over the edges, each counted once.
//!
//! A vertex's or an edge's attributes give it features that are at most ½ from the origin, and at most the substitution
//! cost from another's. The other ½ of inserting or deleting it (all of it, without attributes) goes to its count. For
//! edges that count is split up by degree: an edge raises two degrees by one, so it adds two in all to the numbers of
//! vertices whose degree is at least 1, at least 2, and so on. So no edit moves the vector by more than it costs.

use edgematch_graph::{Kind, Side};
use edgematch_mtree::{MAX_COORDINATE, Norm, Shape, Sketch};
use serde::{Deserialize, Serialize};

use crate::filter::{Axes, label_code};
use crate::space::{GRAINS, MISSING};
use crate::{Encoded, Scope, Space};

const WIDTH: usize = 32;
/// The first coordinates are for degrees, and the next one counts the vertices.
const DEGREES: usize = 5;
/// Steps to one insertion.
const STEPS: f64 = 64.0;
/// How many labels of a vertex attribute, and of an edge attribute, have a coordinate of their own.
const COMMON: [usize; 2] = [14, 4];
/// How many coordinates the other labels share.
const SHARED: [usize; 2] = [6, 2];

/// Makes the sketches by which a collection is filtered for the edit distance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditFilter {
    axes: [Axes; 2],
    /// For each side and label attribute: its place among the plain fields, and the codes of its common labels.
    labels: [Vec<(usize, Vec<u32>)>; 2],
}

impl EditFilter {
    /// Fits a filter to a sample of a collection.
    pub fn fit(space: &Space, sample: &[Encoded]) -> Self {
        let rows = |side| sample.iter().flat_map(move |graph| graph.rows(side).iter());
        let labels = Side::BOTH.map(|side| {
            let fields = space.fields(side).plain(Scope::Stated).iter().enumerate();
            let common = |(place, _)| {
                let codes = crate::filter::by_frequency(rows(side).take(16_384).map(|row| row[place]));
                (place, codes.into_iter().take(COMMON[side as usize]).collect())
            };
            fields.filter(|(_, field)| field.attribute.kind == Kind::Label).map(common).collect()
        });
        Self {
            axes: Side::BOTH.map(|side| Axes::new(space.fields(side), &rows(side).take(256).collect::<Vec<_>>())),
            labels,
        }
    }

    /// What two sketches say of an edit distance.
    pub fn shape(&self, space: &Space) -> Shape {
        let is_whole = |side: Side| {
            let fields = space.fields(side);
            let half = |weight: f64| weight / fields.largest(Scope::Stated) / 2.0 * STEPS;
            let whole =
                |field: &crate::space::Field| field.attribute.kind == Kind::Label && half(field.weight).fract() == 0.0;
            fields.rich.is_empty() && fields.plain(Scope::Stated).iter().all(whole)
        };
        // Half a step for each rounded coordinate of each sketch, and one more for the rounding of the distance.
        let slack = if Side::BOTH.into_iter().all(is_whole) { 0.0 } else { (WIDTH - DEGREES) as f64 / STEPS };
        Shape { width: WIDTH, norm: Norm::Sum, step: 1.0 / STEPS, slack, gap_added: 0.0, gap_alone: 0.0 }
    }

    /// The sketch of a graph.
    pub fn sketch(&self, space: &Space, graph: &Encoded) -> Sketch {
        let (mut sums, mut next) = ([0.0; WIDTH], 0);
        let (mut degrees, mut uses) = (vec![0; graph.vertices.len()], vec![0.0; graph.kinds.len()]);
        let totals = Side::BOTH.map(|side| space.fields(side).largest(Scope::Stated));
        let counted = totals.map(|total| if total > 0.0 { 0.5 } else { 1.0 });
        sums[DEGREES] = graph.vertices.len() as f64 * counted[0];
        for edge in &graph.elements[..graph.edges] {
            uses[usize::from(edge.kind)] += 1.0;
            for end in [edge.source, edge.target].map(usize::from) {
                sums[degrees[end].min(DEGREES - 1)] += counted[1] / 2.0;
                degrees[end] += 1;
            }
        }
        let mut add = |feature: usize, amount: f64| sums[DEGREES + 1 + feature % (WIDTH - DEGREES - 1)] += amount;
        for (at, side) in Side::BOTH.into_iter().enumerate().filter(|(at, _)| totals[*at] > 0.0) {
            let (fields, axes) = (space.fields(side), &self.axes[at]);
            let derived = axes.past(fields.plain(Scope::Stated).len());
            let features = COMMON[at] + SHARED[at];
            for (place, row) in graph.rows(side).iter().enumerate() {
                let (share, mut feature) = (if side == Side::Vertex { 1.0 } else { uses[place] } / totals[at], next);
                let mut axis = 0;
                axes.project(fields, row, |value| {
                    if !derived.contains(&axis) {
                        add(feature, value * GRAINS * share);
                        feature += 1;
                    }
                    axis += 1;
                });
                for (place, common) in &self.labels[at] {
                    if row[*place] != MISSING {
                        let code = label_code(row[*place]);
                        let own = common.iter().position(|&known| known == code);
                        add(
                            feature + own.unwrap_or(COMMON[at] + code as usize % SHARED[at]),
                            fields.plain[*place].weight / 2.0 * share,
                        );
                    }
                    feature += features;
                }
            }
            next += axes.count - derived.len() + self.labels[at].len() * features;
        }
        let limit = f64::from(MAX_COORDINATE);
        let round = |sum: f64| ((sum * STEPS).clamp(-limit, limit) + limit + 0.5) as i16 - MAX_COORDINATE;
        Sketch { coordinates: sums.map(round).into(), size: 0 }
    }
}
