//! What is compared: the schema, the options that shape it, and fitting it to graphs.

mod fit;
mod names;
mod options;
mod survey;
mod tally;

use edgematch_graph::{Graph, Kind, Side};
use serde::{Deserialize, Serialize};

pub use names::parse_kind;
pub use options::SchemaOptions;
pub use survey::Survey;

use crate::Error;
use options::Setting;

/// The derived attribute that counts the edge ends at a vertex.
pub const DEGREE: &str = "@degree";
/// The derived attribute that holds a vertex's labels with those of its edges and neighbors.
pub const NEIGHBORHOOD: &str = "@neighborhood";
/// The largest [`Schema::base`]. Beyond it, integer costs would lose the precision that distances promise.
pub const MAX_BASE: f64 = 16.0;

/// What a matching pairs up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compare {
    /// Edges with their ends: the edge matching distance.
    #[default]
    Edges,
    /// Vertices alone: the vertex matching distance.
    Vertices,
}

/// What an edge or vertex without a partner pays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unmatched {
    /// [`Schema::base`] times the largest cost, plus its cost against the attributes' centers.
    #[default]
    Center,
    /// The largest cost.
    Max,
}

/// How the edge matching distance treats a vertex without edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Isolated {
    /// As a loop whose attributes are missing.
    #[default]
    Count,
    /// It is left out.
    Ignore,
}

/// A named set of defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Unmatched edges pay by the center, isolated vertices count, and structure is derived.
    #[default]
    Default,
    /// Kriegel and Schönauer's costs: unmatched edges pay the most, isolated vertices are left out, nothing is derived.
    Paper,
}

/// The value against which an unmatched edge or vertex is compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Center {
    /// Of a number.
    Number(f64),
    /// Of a vector.
    Vector(Vec<f64>),
    /// Of a sequence.
    Text(String),
}

/// One compared attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    /// Its name. One that starts with `@` is derived from structure.
    pub name: String,
    /// How two values are compared.
    #[serde(with = "names::kind")]
    pub kind: Kind,
    /// What its difference, from 0 to 1, is multiplied by.
    #[serde(default = "unit_weight")]
    pub weight: f64,
    /// Where a number's usual range begins. It guides the filter and never changes a distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub low: Option<f64>,
    /// The gap at which numbers, vectors and sequences differ by 1. Fitted if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// Its center; `None` is the missing value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub center: Option<Center>,
    /// The length of a vector, or of a Gaussian's mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<usize>,
}

fn unit_weight() -> f64 {
    1.0
}

impl Attribute {
    /// An attribute of weight 1 whose scale and center are still to be fitted.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, weight: 1.0, low: None, scale: None, center: None, dimensions: None }
    }

    /// Whether it is computed from structure.
    pub fn is_derived(&self) -> bool {
        self.name.starts_with('@')
    }

    pub(crate) fn lacks_scale(&self) -> bool {
        self.scale.is_none() && matches!(self.kind, Kind::Number | Kind::Vector | Kind::Sequence)
    }

    pub(crate) fn length(&self) -> Option<usize> {
        match &self.center {
            Some(Center::Vector(center)) => Some(center.len()),
            _ => self.dimensions,
        }
    }

    fn validate(&self, side: Side) -> Result<(), Error> {
        let refuse = |cause: String| Err(Error::schema(format!("{} attribute {:?}", side.name(), self.name), cause));
        let known = matches!(
            (side, self.name.as_str(), self.kind),
            (Side::Vertex, DEGREE, Kind::Number | Kind::Label) | (Side::Vertex, NEIGHBORHOOD, Kind::Label)
        );
        let center_fits = match (&self.center, self.kind) {
            (None, _) | (Some(Center::Text(_)), Kind::Sequence) => true,
            (Some(Center::Number(center)), Kind::Number) => center.is_finite(),
            (Some(Center::Vector(center)), Kind::Vector) => {
                let length_fits = !center.is_empty() && self.dimensions.is_none_or(|length| length == center.len());
                length_fits && center.iter().all(|entry| entry.is_finite())
            }
            _ => false,
        };
        if self.is_derived() && !known {
            refuse(format!("is not derivable; vertices have the number {DEGREE} and the label {NEIGHBORHOOD}"))
        } else if let Some(cause) = Setting::Weight(self.weight).fault().or_else(|| Setting::Scale(self.scale?).fault())
        {
            refuse(cause)
        } else if !self.low.is_none_or(f64::is_finite) {
            refuse("has a low end that is not finite".into())
        } else if !center_fits {
            refuse(format!("has a center that a {} cannot have", self.kind.name()))
        } else {
            Ok(())
        }
    }
}

/// Says what is compared, and so fixes the distance between any two graphs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    /// What a matching pairs up.
    pub compare: Compare,
    /// Whether an edge's source is compared only with a source.
    pub directed: bool,
    /// What is paid for having no partner.
    pub unmatched: Unmatched,
    /// The share of the largest cost that having no partner always costs under [`Unmatched::Center`].
    pub base: f64,
    /// What becomes of vertices without edges.
    pub isolated: Isolated,
    /// The compared attributes of vertices.
    pub vertex: Vec<Attribute>,
    /// The compared attributes of edges.
    pub edge: Vec<Attribute>,
}

impl Default for Schema {
    fn default() -> Self {
        Self {
            compare: Compare::default(),
            directed: false,
            unmatched: Unmatched::default(),
            base: 1.0 / 128.0,
            isolated: Isolated::default(),
            vertex: Vec::new(),
            edge: Vec::new(),
        }
    }
}

impl Schema {
    /// The default schema for these graphs. [`SchemaOptions::fit`] offers choices.
    pub fn fit(graphs: &[Graph]) -> Result<Self, Error> {
        SchemaOptions::default().fit(graphs)
    }

    /// Reads a schema from its JSON form.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let schema: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::schema("its JSON:", cause.to_string()))?;
        schema.validate()?;
        Ok(schema)
    }

    /// The compared attributes of one side.
    pub fn attributes(&self, side: Side) -> &[Attribute] {
        match side {
            Side::Vertex => &self.vertex,
            Side::Edge => &self.edge,
        }
    }

    /// The compared attributes of one side, to change them.
    pub(crate) fn attributes_mut(&mut self, side: Side) -> &mut Vec<Attribute> {
        match side {
            Side::Vertex => &mut self.vertex,
            Side::Edge => &mut self.edge,
        }
    }

    /// The compared attribute of this name.
    pub fn attribute(&self, side: Side, name: &str) -> Option<&Attribute> {
        self.attributes(side).iter().find(|attribute| attribute.name == name)
    }

    /// Every compared attribute, with its side.
    pub fn all(&self) -> impl Iterator<Item = (Side, &Attribute)> {
        Side::BOTH.into_iter().flat_map(|side| self.attributes(side).iter().map(move |attribute| (side, attribute)))
    }

    /// `W`, the largest cost of one matched pair.
    pub fn largest_cost(&self) -> f64 {
        let [vertex, edge] = Side::BOTH.map(|side| self.attributes(side).iter().map(|a| a.weight).sum::<f64>());
        match self.compare {
            Compare::Edges => 2.0 * vertex + edge,
            Compare::Vertices => vertex,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if !(0.0..=MAX_BASE).contains(&self.base) {
            return Err(Error::schema("base", format!("is {}, and must be from 0 to {MAX_BASE}", self.base)));
        }
        let mut seen = foldhash::HashSet::default();
        for (side, attribute) in self.all() {
            attribute.validate(side)?;
            if !seen.insert((side, &attribute.name)) {
                return Err(Error::schema(
                    format!("{} attribute {:?}", side.name(), attribute.name),
                    "is listed twice",
                ));
            }
        }
        Ok(())
    }
}
