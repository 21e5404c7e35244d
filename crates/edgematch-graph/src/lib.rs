//! Attributed graphs and their values.
//!
//! A [`Graph`] keeps everything as it was given. Which of its attributes are compared is a schema's business.
//!
//! ```
//! use edgematch_graph::Graph;
//!
//! let mut water = Graph::new("water");
//! water.set_property("mass", 18.02);
//! let oxygen = water.add_vertex([("element", "O")]);
//! for _ in 0..2 {
//!     let hydrogen = water.add_vertex([("element", "H")]);
//!     water.add_edge(oxygen, hydrogen, [("order", 1)])?;
//! }
//! assert_eq!((water.vertices().len(), water.edges().len()), (3, 2));
//! # Ok::<(), edgematch_graph::UnknownVertex>(())
//! ```

mod graph;
#[cfg(feature = "petgraph")]
mod petgraph;
mod profile;
pub mod record;
mod table;
mod value;

pub use graph::{Graph, NO_ATTRIBUTES, Side, UnknownVertex};
pub use profile::{Declaration, Kind, Profile};
pub use table::{Column, Table};
pub use value::{MAX_NESTING, Text, Value};
