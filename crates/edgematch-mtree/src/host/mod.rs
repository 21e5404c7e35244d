//! A standalone index file for a host's own objects under its own metric.
//!
//! There is no filter, so an object's sketch is its distances to a few global pivots, as in the PM-tree. Beside the
//! tree's sections, under `tree`, the file has these:
//!
//! | section | content |
//! |---|---|
//! | `metric` | the metric's name |
//! | `rounding` | a [`Rounding`](measure::Rounding) |
//! | `pivots` | the position of each pivot, as `u32` |
//! | `objects` | the objects' bytes, in the order of their slots |
//! | `starts` | where each slot's bytes start, and where the last end, as `u64` |
//! | `slots` | the slot of each position, as `u32` |

mod axioms;
mod build;
mod error;
mod index;
mod measure;
mod metric;
mod objects;
mod options;
mod pivots;
mod search;
#[cfg(test)]
mod tests;

pub use axioms::{Violation, check_axioms};
pub use error::{Error, Result};
pub use index::MetricIndex;
pub use metric::{DecodeError, Metric};
pub use options::IndexOptions;
pub use search::{Neighbor, Neighbors, Ranking};

/// The names of the sections.
mod section {
    pub const METRIC: &str = "metric";
    pub const ROUNDING: &str = "rounding";
    pub const PIVOTS: &str = "pivots";
    pub const OBJECTS: &str = "objects";
    pub const STARTS: &str = "starts";
    pub const SLOTS: &str = "slots";
    pub const TREE: &str = "tree";
}
