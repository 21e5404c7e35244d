//! What the end-to-end tests share: seeded generators of awkward graphs and schemas, and a naive twin of the distance.
//!
//! Set `EDGEMATCH_LONG=1` to run every property test on many more seeds.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

pub mod best;
pub mod edit;
mod schemas;
pub mod twin;
mod world;

pub use schemas::schema;
pub use world::{SIZES, World, renumbered};

/// Runs a test on `quick` seeds, or on twenty times as many in the long mode. A failure prints its seed.
pub fn for_seeds(quick: u64, mut test: impl FnMut(u64)) {
    struct Running(u64);
    impl Drop for Running {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed on seed {}", self.0);
            }
        }
    }
    let long = std::env::var_os("EDGEMATCH_LONG").is_some_and(|value| value == "1");
    for seed in 0..if long { 20 * quick } else { quick } {
        let _running = Running(seed);
        test(seed);
    }
}
