//! Schemas, the edge and vertex matching distances, and the lower bounds that filter for them.
//!
//! A [`Schema`] says what is compared. A [`Space`] is its compiled form, which encodes graphs; a [`Matcher`] computes
//! the distance of two encoded graphs.
//!
//! ```
//! use edgematch_distance::{Matcher, Outcome, Schema, Space};
//! use edgematch_graph::Graph;
//!
//! let graphs = ["C", "N"].map(|element| {
//!     let mut atom = Graph::new(element);
//!     atom.add_vertex([("element", element)]);
//!     atom
//! });
//! let space = Space::new(Schema::fit(&graphs)?)?;
//! let (a, b) = (space.encode(&graphs[0])?, space.encode(&graphs[1])?);
//! let outcome = Matcher::default().distance(&space, &a, &b, i64::MAX, &false.into());
//! // The element and the neighborhood differ, at both ends of the loop that stands for an isolated vertex.
//! assert_eq!(outcome, Outcome::Optimal((4.0 / space.unit()) as i64));
//! # Ok::<(), edgematch_distance::Error>(())
//! ```

mod best;
mod datum;
mod edit;
mod error;
mod filter;
mod gaussian;
mod matching;
mod schema;
mod sequence;
mod space;

pub use best::{Combine, Components, GROUP, Scorer, Sieve, WHOLE, similarity};
pub use edgematch_assign::Outcome;
pub use edit::{Bounds, EditFilter, Editor, Step};
pub use error::{Error, Problem, closest};
pub use filter::{Block, CoarseRows, Crowd, Filter, PaperVector, Screen};
pub use matching::{Link, LinkCost, Matcher, Slopes};
pub use schema::{
    Attribute, Center, Compare, Isolated, MAX_BASE, Preset, Schema, SchemaOptions, Survey, Unmatched, parse_kind,
};
use schema::{DEGREE, NEIGHBORHOOD};
use space::{Columns, Fields, Scope};
pub use space::{Element, Encoded, Rows, Space};

/// The most edges that a graph may have, counting each isolated vertex as one.
pub const MAX_EDGES: usize = 25_000;
/// The most vertices that a graph may have.
pub const MAX_VERTICES: usize = 50_000;
/// The most attributes, by name, that the graphs of one load may have between them.
pub const MAX_ATTRIBUTES: usize = 10_000;
/// The most characters that a sequence may have.
pub const MAX_SEQUENCE: usize = 100_000;
