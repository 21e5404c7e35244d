//! Exact similarity search over attributed graphs and region sets.
