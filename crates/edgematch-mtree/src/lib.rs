//! A disk-backed M-tree over any metric, and the refinement loop of optimal multi-step search.
//!
//! Every object has a *sketch*, a short vector whose distances are lower bounds on the metric. The sketches are kept in
//! pages that are also the tree's leaves, and every node has a box around its sketches beside its routing object and
//! covering radius. [`Layout`] bulk-loads a tree, [`Tree`] reads one, and a [`Browser`] returns its objects nearest
//! first.

mod browse;
pub mod host;
mod queue;
mod sketch;
mod tree;

pub use browse::{Browser, Candidate, Counts, Found, Measure, Objects, Probe, Route, Step};
pub use queue::{Goal, Next, Queue};
pub use sketch::{MAX_COORDINATE, MAX_WIDTH, Norm, Shape, Sketch, Sketches};
pub use tree::{LEAF, Layout, Tree};
