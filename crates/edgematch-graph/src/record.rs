//! The lossless binary record of a graph.
