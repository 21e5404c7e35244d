//! Readers that turn files into graphs, and the writer of the native form.
//!
//! [`read`] takes node-link JSON and JSONL, TUDataset folders, gSpan text, GraphML, GXL, CXL and CSV, each plain or
//! gzipped, and with the features `molecules` and `images` also those. It streams, parses on all cores, and yields graphs in input order. [`write_json`] writes a graph as one line
//! of node-link JSON.
//!
//! ```
//! use edgematch_formats::{ReadOptions, read, write_json};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("small.txt"), "t # co\nv 0 C\nv 1 O\ne 0 1 triple\n")?;
//!
//! let mut lines = Vec::new();
//! for record in read(&[folder.path()], &ReadOptions::default()) {
//!     let graph = record?.graph;
//!     assert_eq!((graph.id.as_str(), graph.edges().len()), ("co", 1));
//!     write_json(&graph, &mut lines)?;
//! }
//! assert!(lines.starts_with(br#"{"graph":{"id":"co"},"nodes":[{"id":0,"label":"C"}"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cutter;
mod error;
mod format;
mod gspan;
mod id_from;
mod image;
mod json;
pub mod limits;
pub mod molecule;
mod pipeline;
mod reader;
mod rows;
mod source;
mod table;
mod tudataset;
mod vertex_ids;
mod walk;
mod xml;

pub use self::image::{Regions, UnknownRegions};
pub use error::{Cause, Error, Origin};
pub use format::{Format, UnknownFormat};
pub use id_from::IdFrom;
pub use json::write_json;
pub use reader::{LeftOut, ReadOptions, Reader, Reason, Record, Summary, read};
