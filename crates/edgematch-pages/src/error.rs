use std::io;
use std::path::{Path, PathBuf};

/// A result whose error names a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and in which file. It is one word, so results stay in registers.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", .0.0.display(), .0.1)]
pub struct Error(Box<(PathBuf, ErrorKind)>);

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The disk refused a call.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was tried.
        action: &'static str,
        /// The disk's answer.
        cause: io::Error,
    },
    /// The file does not start as one of ours does.
    #[error("not an edgematch file, or damaged at its start")]
    Foreign,
    /// A later release wrote the file.
    #[error("has format version {found}, but this release reads version {supported}; upgrade edgematch")]
    Newer {
        /// The file's version.
        found: u32,
        /// The version that this release reads.
        supported: u32,
    },
    /// The file is not as it was written.
    #[error("damaged{}: {cause}", section.as_ref().map(|name| format!(" in section `{name}`")).unwrap_or_default())]
    Damaged {
        /// The section that was being read, if any.
        section: Option<String>,
        /// What is wrong.
        cause: String,
    },
}

impl Error {
    /// An error in the file at `path`.
    #[cold]
    pub fn new(path: &Path, kind: ErrorKind) -> Self {
        Self(Box::new((path.to_owned(), kind)))
    }

    /// Damage to the file at `path`.
    #[cold]
    pub fn damaged(path: &Path, cause: impl Into<String>) -> Self {
        Self::new(path, ErrorKind::Damaged { section: None, cause: cause.into() })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.0.0
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.1
    }

    /// The kind of the disk's refusal, if that is the cause.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self.kind() {
            ErrorKind::Io { cause, .. } => Some(cause.kind()),
            _ => None,
        }
    }
}

/// Names the file in a [`Disk`](crate::Disk)'s answer.
pub trait IoContext<T> {
    /// Turns a failure into "`path`: cannot `action`: cause".
    fn during(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn during(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::new(path, ErrorKind::Io { action, cause }))
    }
}
