//! Exact similarity search over attributed graphs and region sets.

mod condition;
mod control;
pub mod custom;
mod error;
#[cfg(feature = "formats")]
mod files;
mod index;
mod mining;
mod query;
mod store;

pub use edgematch_distance::{
    Attribute, Center, Combine, Compare, Error as SchemaError, Isolated, Preset, Problem, Schema, SchemaOptions, Unmatched,
};
#[cfg(feature = "formats")]
pub use edgematch_formats as formats;
pub use edgematch_graph::{
    Column, Declaration, Graph, Kind, NO_ATTRIBUTES, Profile, Side, Table, Text, UnknownVertex, Value,
};
pub use edgematch_pages::{
    Disk, DiskFile, DiskLock, Error as FileError, ErrorKind as FileErrorKind, FORMAT_VERSION, Mapping, OsDisk,
};

pub use condition::Condition;
pub use control::{Control, Progress};
pub use error::{Error, Result};
#[cfg(feature = "formats")]
pub use files::{Load, Loaded};
pub use mining::{Cluster, Clustering, Collection, DistanceMatrix, Join, Membership, NearPair, Prediction};
pub use query::{Bounded, DEFAULT_EDIT_BUDGET, Edit, EditDistance, EditPath, Undecided, AttributeCost, BestMatches, Comparer, Entry, Hit, Hits, Match, MatchMethod, Matching, Method, Pair, Part, Partner, Ranking, Search, Stats};
pub use store::{Batch, Commit, OnConflict, Outcome, Snapshot, Store, StoreOptions};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;
