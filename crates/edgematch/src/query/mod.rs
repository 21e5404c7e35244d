//! Searching a snapshot.

mod compare;
mod hit;
mod methods;
mod refine;
mod search;

pub use compare::{AttributeCost, Comparer, Matching, Pair, Part};
pub use hit::{Hit, Hits, Stats};
pub use methods::Method;
pub use search::{Ranking, Search};
