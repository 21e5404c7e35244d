//! Exact similarity search over attributed graphs and region sets.
//!
//! A [`Store`] is a folder of [`Graph`]s. A [`Batch`] changes it atomically, and a [`Snapshot`] searches it as of one
//! commit. The store's [`Schema`] says which attributes are compared, and is fitted to the first graphs unless one is
//! given.
//!
//! ```
//! use edgematch::{Graph, SchemaOptions, Store};
//!
//! let chain = |elements: &str| -> Result<Graph, edgematch::UnknownVertex> {
//!     let mut chain = Graph::new(elements);
//!     chain.set_property("atoms", elements.len());
//!     for element in elements.chars() {
//!         let atom = chain.add_vertex([("element", element.to_string())]);
//!         if atom > 0 {
//!             chain.add_edge(atom - 1, atom, [("order", 1)])?;
//!         }
//!     }
//!     Ok(chain)
//! };
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("chains.em");
//! let store = Store::create(path, SchemaOptions::default())?;
//! let mut batch = store.write()?;
//! batch.extend([chain("CCO")?, chain("CCCO")?, chain("CCCCO")?, chain("NCCN")?])?;
//! batch.commit()?;
//!
//! let (snapshot, query) = (store.snapshot()?, chain("OCCC")?);
//! let nearest = snapshot.search(&query).nearest(2)?;
//! assert_eq!((nearest[0].id.as_str(), nearest[0].distance), ("CCCO", 0.0));
//! assert_eq!(snapshot.search(&query).filter("atoms > 4".parse()?).nearest(2)?.len(), 1);
//!
//! // A ranking finds each graph only when it is asked for.
//! let second = snapshot.search(&query).ranking()?.nth(1).transpose()?;
//! assert_eq!(second.as_ref(), Some(&nearest[1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | find the nearest graphs, or all within a radius | [`Snapshot::search`], [`Snapshot::search_batch`] |
//! | do that under the exact edit distance | [`Search::edit_distance`] |
//! | find graphs that contain the query's components | [`Snapshot::best_matches`] |
//! | see which parts of two graphs match | [`Comparer`] |
//! | join, cluster, classify or tune | [`Snapshot::mine`] |
//! | index your own objects under your own metric | [`custom`] |
//! | cancel a long call, or follow its progress | [`Control`] |
//!
//! The feature `formats` adds the file readers and `Store::load`; `molecules` and `images` add theirs, and `petgraph`
//! conversions to and from that crate.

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
    Attribute, Center, Combine, Compare, Error as SchemaError, Isolated, Preset, Problem, Schema, SchemaOptions,
    Unmatched, parse_kind,
};
#[cfg(feature = "formats")]
pub use edgematch_formats as formats;
pub use edgematch_graph::{
    Column, Declaration, Graph, Kind, NO_ATTRIBUTES, Profile, Side, Table, Text, UnknownVertex, Value,
};
pub use edgematch_pages::{Disk, DiskFile, DiskLock, Error as FileError, ErrorKind as FileErrorKind, Mapping, OsDisk};

pub use condition::Condition;
pub use control::{Control, Progress};
pub use error::{Error, Result};
#[cfg(feature = "formats")]
pub use files::{Load, Loaded};
pub use mining::{
    Cluster, Clustering, Collection, DistanceMatrix, Fitness, Join, Membership, NearPair, NeighborGraph, Prediction,
    Reach, Tuning,
};
pub use query::{
    AttributeCost, BestMatches, Bounded, Comparer, DEFAULT_EDIT_BUDGET, Edit, EditDistance, EditPath, Entry, Hit, Hits,
    Match, MatchMethod, Matching, Method, Pair, Part, Partner, Ranking, Search, Stats, Undecided,
};
pub use store::{Batch, Commit, OnConflict, Outcome, Snapshot, Store, StoreOptions};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;

#[cfg(all(doctest, feature = "molecules"))]
#[doc = include_str!("../../../README.md")]
struct Readme;
