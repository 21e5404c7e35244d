//! A disk-backed M-tree over any metric, and the refinement loop of optimal multi-step search.
//!
//! Every object has a *sketch*, a short vector whose distances are lower bounds on the metric. The sketches are kept in
//! pages that are also the tree's leaves, and every node has a box around its sketches beside its routing object and
//! covering radius. [`Layout`] bulk-loads a tree, [`Tree`] reads one, and a [`Browser`] returns its objects nearest
//! first.

mod browse;
mod eager;
pub mod host;
mod objects;
mod payoff;
mod queue;
mod sketch;
mod tree;

pub use browse::{Browser, Counts, Found, Probe, Route};
pub use objects::{Candidate, Measure, Objects, Step};
pub use payoff::Payoff;
pub use queue::{Goal, Next, Queue};
pub use sketch::{MAX_COORDINATE, MAX_WIDTH, Norm, Shape, Sketch, Sketches};
pub use tree::{LEAF, Layout, Tree};
