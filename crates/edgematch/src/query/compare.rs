//! The distance of two graphs, and the matching behind it.

use std::sync::Arc;

use edgematch_distance::{Encoded, Matcher, Schema, Space};
use edgematch_graph::{Graph, Side};

use crate::index::units;
use crate::{Control, DEFAULT_EDIT_BUDGET, Result, Snapshot};

/// Compares any two graphs under one schema, with no store.
///
/// ```
/// use edgematch::{Comparer, Graph, Part, Schema};
///
/// let graphs = [[1.0, 2.0], [2.0, 5.0]].map(|xs| {
///     let mut points = Graph::new("points");
///     xs.map(|x| points.add_vertex([("x", x)]));
///     points
/// });
/// let matching = Comparer::new(Schema::fit(&graphs)?)?.matching(&graphs[0], &graphs[1])?;
/// assert_eq!(matching.distance, 2.0);
/// assert_eq!((matching.pairs[1].a, matching.pairs[1].b), (Some(Part::Vertex(1)), Some(Part::Vertex(0))));
/// # Ok::<(), edgematch::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparer {
    pub(super) space: Arc<Space>,
    pub(super) control: Control,
    pub(super) budget: u64,
}

/// A cheapest matching of two graphs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matching {
    /// The sum of the pairs' costs.
    pub distance: f64,
    /// Every part of the first graph in order, then the unmatched ones of the second.
    pub pairs: Vec<Pair>,
}

/// What a matching or an edit path pairs up, by its position in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// An edge, with its ends.
    Edge(usize),
    /// A vertex. The edge matching distance pairs up only the isolated ones.
    Vertex(usize),
}

/// Two matched parts, or one that has no partner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The first graph's part.
    pub a: Option<Part>,
    /// The second graph's part.
    pub b: Option<Part>,
    /// What the pair adds to the distance.
    pub cost: f64,
    /// Whether the source of one edge goes with the target of the other.
    pub crossed: bool,
    /// The share of the cost that is paid for having no partner, whatever the attributes.
    pub toll: f64,
    /// The rest of the cost, by attribute.
    pub attributes: Vec<AttributeCost>,
}

/// What one attribute adds to the cost of a pair, at both ends together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeCost {
    /// Whether vertices or edges carry it.
    pub side: Side,
    /// Its name.
    pub name: String,
    /// Its weight times its difference.
    pub cost: f64,
}

impl Snapshot {
    /// Compares graphs under this store's schema, with the very distances that its searches report.
    pub fn comparer(&self) -> Comparer {
        Comparer { space: self.space().clone(), control: Control::new(), budget: DEFAULT_EDIT_BUDGET }
    }
}

impl Comparer {
    /// Compares under a schema that has all its scales, as a fitted one does.
    pub fn new(schema: Schema) -> Result<Self> {
        Ok(Self { space: Arc::new(Space::new(schema)?), control: Control::new(), budget: DEFAULT_EDIT_BUDGET })
    }

    /// Lets comparisons be cancelled.
    #[must_use]
    pub fn control(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// The edge matching distance, or the vertex matching distance if the schema compares vertices.
    pub fn distance(&self, a: &Graph, b: &Graph) -> Result<f64> {
        let (a, b) = (self.space.encode_query(a)?, self.space.encode_query(b)?);
        Ok(units(Matcher::default().distance(&self.space, &a, &b, i64::MAX, self.control.flag()))? * self.space.unit())
    }

    /// The distance, with a matching that has it as its cost. Among equally cheap matchings it prefers, as a best
    /// effort, one that keeps neighboring edges together.
    pub fn matching(&self, a: &Graph, b: &Graph) -> Result<Matching> {
        let (a, b) = (self.space.encode_query(a)?, self.space.encode_query(b)?);
        let (outcome, links) = Matcher::default().coherent(&self.space, &a, &b, self.control.flag());
        let distance = units(outcome)? * self.space.unit();
        let pairs = links.into_iter().map(|link| {
            let cost = self.space.link_cost(&a, &b, link);
            let named = |(side, name, cost): (Side, &str, f64)| AttributeCost { side, name: name.into(), cost };
            Pair {
                a: link.a.map(|place| part(&a, place)),
                b: link.b.map(|place| part(&b, place)),
                cost: cost.units as f64 * self.space.unit(),
                crossed: cost.crossed,
                toll: cost.toll,
                attributes: cost.attributes.into_iter().map(named).collect(),
            }
        });
        Ok(Matching { distance, pairs: pairs.collect() })
    }
}

fn part(graph: &Encoded, place: usize) -> Part {
    match graph.skipped + place {
        edge if edge < graph.edges => Part::Edge(edge),
        element => Part::Vertex(graph.elements[element].source.into()),
    }
}
