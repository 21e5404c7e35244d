use crate::{Side, Text};

/// How two values of an attribute are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// By their absolute difference.
    Number,
    /// By whether they are equal as text.
    Label,
    /// By their Euclidean distance.
    Vector,
    /// By their Hellinger distance.
    Gaussian,
    /// By their Levenshtein distance.
    Sequence,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Kind; 5] = [Self::Number, Self::Label, Self::Vector, Self::Gaussian, Self::Sequence];

    /// The kind's name in a schema.
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Label => "label",
            Self::Vector => "vector",
            Self::Gaussian => "gaussian",
            Self::Sequence => "sequence",
        }
    }
}

/// What a reader knows about the attributes of the graphs it makes. Fitting a schema follows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Names the way the graphs were made, where a query must be made in the same way. A store remembers it.
    pub extractor: Option<Text>,
    /// The attributes about which the reader knows more than their values show.
    pub attributes: Vec<Declaration>,
}

/// A reader's knowledge of one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// Whether vertices or edges carry it.
    pub side: Side,
    /// The attribute's name.
    pub name: Text,
    /// How it is compared. `None` keeps it for display only.
    pub kind: Option<Kind>,
    /// Its weight.
    pub weight: f64,
    /// A fixed scale, in place of a fitted one.
    pub scale: Option<f64>,
}

impl Declaration {
    /// An attribute that is compared as `kind`, with weight 1 and a fitted scale.
    pub fn compared(side: Side, name: &str, kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::display_only(side, name) }
    }

    /// An attribute that is stored, but compared only if the user asks.
    pub fn display_only(side: Side, name: &str) -> Self {
        Self { side, name: name.into(), kind: None, weight: 1.0, scale: None }
    }
}
