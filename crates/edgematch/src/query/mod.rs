//! Searching a snapshot.

mod best;
mod compare;
mod edit;
mod hit;
mod methods;
mod refine;
mod scope;
mod search;
mod selection;

pub use best::{BestMatches, Match, MatchMethod, Partner};
pub use compare::{AttributeCost, Comparer, Matching, Pair, Part};
pub use edit::{Bounded, DEFAULT_EDIT_BUDGET, Edit, EditDistance, EditPath, Undecided};
pub(crate) use hit::Stored;
pub use hit::{Hit, Hits, Stats};
pub use methods::Method;
pub(crate) use refine::Refiner;
pub(crate) use scope::Scope;
pub(crate) use search::check_radius;
pub use search::{Ranking, Search};
pub use selection::Entry;
pub(crate) use selection::Selection;
