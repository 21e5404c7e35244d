use std::path::PathBuf;
use std::time::Duration;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, is damaged, or has a newer format.
    #[error(transparent)]
    File(#[from] edgematch_pages::Error),
    /// A schema, or a graph held against one, was refused.
    #[error(transparent)]
    Schema(#[from] edgematch_distance::Error),
    /// Nothing is at the path, or only an empty folder or what an interrupted first load left.
    #[error("{}: there is no store here", path.display())]
    NoStore {
        /// Where a store was expected.
        path: PathBuf,
    },
    /// The path holds something else.
    #[error("{}: not an edgematch store (a store is a folder of its own, with a file named `manifest`)", path.display())]
    NotAStore {
        /// The file or folder.
        path: PathBuf,
    },
    /// A new store was asked for where there is one.
    #[error("{}: there is a store here already", path.display())]
    StoreExists {
        /// The store.
        path: PathBuf,
    },
    /// Another writer held the store for the whole of the lock timeout.
    #[error("{}: another writer still holds the store after {waited:?}", path.display())]
    Busy {
        /// The store.
        path: PathBuf,
        /// The lock timeout.
        waited: Duration,
    },
    /// The disk failed at a point where it is unknown what it kept, and a retry could succeed falsely.
    #[error("{}: the disk failed during an earlier write; open the store again to write to it", path.display())]
    MustReopen {
        /// The store.
        path: PathBuf,
    },
    /// The batch met an error other than a [refusal](Self::is_refusal), and can only be dropped.
    #[error("an earlier error ended this batch; none of it was committed")]
    BatchFailed,
    /// The options of a later load are not those of the store.
    #[error("{}: these schema options differ from the store's; leave them out, or change its schema with `refit`", path.display())]
    OptionsDiffer {
        /// The store.
        path: PathBuf,
    },
    /// A graph was refused by the schema.
    #[error("{cause}")]
    InvalidGraph {
        /// The graph's id.
        id: String,
        /// What is wrong with it, and where.
        cause: Box<edgematch_distance::Error>,
    },
    /// A graph takes more room than a record may.
    #[error("graph `{id}` takes {bytes} bytes, but the limit is {limit}")]
    RecordTooLarge {
        /// The graph's id.
        id: String,
        /// The size of its record.
        bytes: usize,
        /// The largest size allowed.
        limit: usize,
    },
    /// An id is taken, in the store or earlier in the batch.
    #[error("the id `{id}` is repeated: another graph has it already")]
    DuplicateId {
        /// The id.
        id: String,
    },
    /// No graph has this id.
    #[error("the store has no graph with the id `{id}`")]
    UnknownId {
        /// The id.
        id: String,
    },
    /// An input file could not be read.
    #[cfg(feature = "formats")]
    #[error(transparent)]
    Input(#[from] edgematch_formats::Error),
    /// A graph that was read from a file was refused.
    #[cfg(feature = "formats")]
    #[error("{origin}: {cause}")]
    Record {
        /// The file, and the place in it.
        origin: edgematch_formats::Origin,
        /// Why it was refused.
        cause: Box<Error>,
    },
    /// Input that must give a graph gave none.
    #[cfg(feature = "formats")]
    #[error("{}: no graph was read", inputs.iter().map(|input| input.display().to_string()).collect::<Vec<_>>().join(", "))]
    NoGraphs {
        /// The files and folders.
        inputs: Vec<PathBuf>,
    },
    /// The budget ran out before the edit distance was decided for some graphs.
    #[error("{0}")]
    Undecided(Box<crate::Undecided>),
    /// There is no room for the distances of all pairs.
    #[error(
        "the matrix of {graphs} graphs takes {gigabytes:.1} GB, which does not fit {place}; `join` finds the near pairs alone"
    )]
    MatrixTooLarge {
        /// How many graphs there are.
        graphs: usize,
        /// What their matrix would take.
        gigabytes: f64,
        /// `in memory` or `on the disk`.
        place: &'static str,
    },
    /// A condition cannot be read.
    #[error("invalid condition, at {}: {cause}", character.map_or("its end".into(), |at| format!("character {at}")))]
    Condition {
        /// Where, counted from 1; `None` at its end.
        character: Option<usize>,
        /// What is wrong there.
        cause: String,
    },
    /// No graph has this property.
    #[error("no graph has a property `{name}`{}", closest.as_ref().map_or_else(String::new, |name| format!("; did you mean `{name}`?")))]
    UnknownProperty {
        /// The name as given.
        name: String,
        /// A similar name that exists.
        closest: Option<String>,
    },
    /// An argument of a call makes no sense.
    #[error("invalid {argument}: {cause}")]
    InvalidArgument {
        /// Which argument.
        argument: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// The call's [`Control`](crate::Control) was cancelled.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn argument(argument: &'static str, cause: impl Into<String>) -> Self {
        Self::InvalidArgument { argument, cause: cause.into() }
    }

    /// The choice that `word` names, in any letter case.
    pub(crate) fn choose<T: Copy, const N: usize>(
        argument: &'static str,
        word: &str,
        choices: [T; N],
        name: fn(T) -> &'static str,
    ) -> Result<T> {
        let chosen = choices.into_iter().find(|&choice| name(choice).eq_ignore_ascii_case(word.trim()));
        chosen.ok_or_else(|| Self::argument(argument, format!("{word:?} is none of {}", choices.map(name).join(", "))))
    }

    /// Whether this is the fault of one record alone, so that a load could go on without it.
    pub fn is_skippable(&self) -> bool {
        match self {
            #[cfg(feature = "formats")]
            Self::Input(error) => error.is_record(),
            #[cfg(feature = "formats")]
            Self::Record { cause, .. } => cause.is_skippable(),
            // Neither kind of graph in such a mix is the invalid one.
            Self::InvalidGraph { cause, .. } => !matches!(**cause, crate::SchemaError::MixedDirection { .. }),
            other => other.is_refusal(),
        }
    }

    /// Whether a [`Batch`](crate::Batch) refused one graph or id, and is otherwise as it was.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::InvalidGraph { .. } | Self::RecordTooLarge { .. } | Self::DuplicateId { .. } | Self::UnknownId { .. }
        )
    }
}
