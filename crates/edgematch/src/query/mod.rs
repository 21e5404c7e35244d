//! Searching a snapshot.

mod best;
mod compare;
mod hit;
mod methods;
mod refine;
mod scope;
mod search;
mod selection;

pub use best::{BestMatches, Match, MatchMethod, Partner};
pub use compare::{AttributeCost, Comparer, Matching, Pair, Part};
pub use hit::{Hit, Hits, Stats};
pub use methods::Method;
pub use search::{Ranking, Search};
pub use selection::Entry;
