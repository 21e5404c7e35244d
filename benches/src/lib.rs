//! Benchmarks of edgematch beside its peers.

pub mod accuracy;
mod breadth;
mod budget;
pub mod compare;
pub mod figures;
mod mining;
mod peer;
mod queries;
mod report;
pub mod retrieval;
mod sets;
mod solver;
mod synthetic;
pub mod trees;
mod writes;

/// A measurement, or why there is none.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many neighbors a query asks for.
const NEIGHBORS: usize = 10;
