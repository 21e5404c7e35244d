use std::path::PathBuf;

use super::{DecodeError, Violation};

/// The result of a call on a host's index.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call on a host's index failed. Objects are named by their positions, from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written, is damaged, or has a newer format.
    #[error(transparent)]
    File(#[from] edgematch_pages::Error),
    /// The path holds some other file, which is neither opened nor replaced.
    #[error("{}: this file is not a metric index", path.display())]
    NotAnIndex {
        /// The file.
        path: PathBuf,
    },
    /// The index was built under another metric.
    #[error("{}: built under the metric `{stored}`, not `{given}`; open it with that one, or build it again", path.display())]
    OtherMetric {
        /// The file.
        path: PathBuf,
        /// The name that it records.
        stored: String,
        /// The name of the metric that it was opened with.
        given: String,
    },
    /// The metric gave a value that is no distance.
    #[error("the metric `{metric}` gives {value} for {} and object {b}: {cause}", a.map_or("the query".into(), |a| format!("object {a}")))]
    BadDistance {
        /// The metric's name.
        metric: String,
        /// One object; `None` for the query.
        a: Option<usize>,
        /// The other.
        b: usize,
        /// The value.
        value: f64,
        /// What is wrong with it.
        cause: String,
    },
    /// The metric could not turn an object's bytes back into an object.
    #[error("{}: the metric cannot decode object {position}: {cause}", path.display())]
    Decode {
        /// The file.
        path: PathBuf,
        /// The object.
        position: usize,
        /// The metric's answer.
        cause: DecodeError,
    },
    /// [`check_axioms`](super::check_axioms) found an exception.
    #[error(transparent)]
    Axiom(#[from] Violation),
    /// A radius is NaN or negative.
    #[error("the radius {0} is not a number from 0 up")]
    BadRadius(f64),
    /// There are more objects than one index holds.
    #[error("{count} objects are too many; one index holds {limit}")]
    TooMany {
        /// How many were given.
        count: usize,
        /// How many fit.
        limit: usize,
    },
    /// The cancellation flag was set.
    #[error("cancelled")]
    Cancelled,
}
