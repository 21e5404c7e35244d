//! Benchmarks of edgematch beside its peers.

pub mod solver;
