//! Benchmarks of edgematch beside its peers.
