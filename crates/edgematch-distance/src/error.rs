use edgematch_graph::{Side, Text};

/// Why a schema or a graph was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value that its attribute cannot hold.
    #[error("graph {graph:?}, {} {place}: attribute {attribute:?} {problem}", side.name())]
    Value {
        /// The graph's id.
        graph: Text,
        /// Whether a vertex or an edge holds the value.
        side: Side,
        /// The vertex's id, or the edge's position.
        place: Text,
        /// The attribute's name.
        attribute: Text,
        /// What is wrong with it.
        problem: Problem,
    },
    /// A value that no property can hold.
    #[error("graph {graph:?}: property {property:?} {problem}")]
    Property {
        /// The graph's id.
        graph: Text,
        /// The property's name.
        property: Text,
        /// What is wrong with it.
        problem: Problem,
    },
    /// A graph past a stated limit.
    #[error("graph {graph:?} has {found} {what}, and the limit is {limit}")]
    TooLarge {
        /// The graph's id.
        graph: Text,
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there may be.
        limit: usize,
    },
    /// Directed and undirected graphs in one first load.
    #[error("graph {graph:?} mixes directed and undirected input; choose with --directed or --undirected")]
    MixedDirection {
        /// The first graph that disagrees with those before it.
        graph: Text,
    },
    /// Graphs made from images in two different ways.
    #[error("graph {graph:?} was extracted by {found:?}, but the others by {expected:?}")]
    MixedExtractor {
        /// The first graph that disagrees with those before it.
        graph: Text,
        /// The extractor of those before it.
        expected: Text,
        /// Its own.
        found: Text,
    },
    /// Input that shares no attribute with the schema.
    #[error("graph {graph:?} has the attributes {}, but none that the schema states ({})", found.join(", "), stated.join(", "))]
    NoOverlap {
        /// The first graph with attributes.
        graph: Text,
        /// The attributes of the input.
        found: Vec<String>,
        /// The attributes of the schema.
        stated: Vec<String>,
    },
    /// An option names an attribute that no graph has.
    #[error("no graph has an attribute {name:?}{}", closest.as_ref().map_or_else(String::new, |name| format!("; did you mean {name:?}?")))]
    UnknownAttribute {
        /// The name as given.
        name: String,
        /// A similar name that exists.
        closest: Option<String>,
    },
    /// A schema under which all graphs would be equal.
    #[error("nothing is compared: {remedy}")]
    NothingCompared {
        /// The cause, and what to do about it.
        remedy: &'static str,
    },
    /// A setting of a schema that is out of range or makes no sense.
    #[error("invalid schema: {setting} {cause}")]
    Schema {
        /// The setting.
        setting: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn schema(setting: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Schema { setting: setting.into(), cause: cause.into() }
    }
}

/// What is wrong with a value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It is, or holds, infinity.
    #[error("holds infinity; write null or NaN for a missing value")]
    Infinite,
    /// Its lists or maps are nested too deep.
    #[error("is nested more than {} levels deep", edgematch_graph::MAX_NESTING)]
    TooDeep,
    /// It is of another kind than the attribute's other values.
    #[error("holds {found} where a {expected} is expected; to compare such a mix as text, make its kind label")]
    WrongKind {
        /// The attribute's kind.
        expected: &'static str,
        /// The start of the value.
        found: String,
    },
    /// It has another length than the attribute's other values.
    #[error("has {found} dimensions where {expected} are expected")]
    WrongLength {
        /// The attribute's length.
        expected: usize,
        /// The value's.
        found: usize,
    },
    /// Some entries of a vector are missing and others are not.
    #[error("is a vector with some entries missing")]
    Incomplete,
    /// A covariance that is not a symmetric, positive definite matrix of the mean's size.
    #[error("has a covariance that is not a symmetric, positive definite matrix of its mean's size")]
    Covariance,
    /// A sequence past the stated limit.
    #[error("is a sequence of more than {} characters", crate::MAX_SEQUENCE)]
    TooLong,
}

impl Problem {
    pub(crate) fn wrong_kind(expected: &'static str, value: &edgematch_graph::Value) -> Self {
        let shown = value.as_text().map_or_else(|| value.to_string(), |text| format!("the text {text:?}"));
        Self::WrongKind { expected, found: shown.chars().take(50).collect() }
    }
}

/// The name among `known` that `name` most likely misspells.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let scored = known.into_iter().map(|other| (likeness(other), other));
    scored.filter(|(score, _)| *score > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}
