//! Benchmarks of edgematch beside its peers.

pub mod figures;
pub mod solver;
pub mod trees;
pub mod writes;
