//! Why a command failed, and the exit code that says so.

use std::io;
use std::process::ExitCode;

use edgematch::{Error, SchemaError, formats};

use crate::console::Console;

/// What shells report for a program that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("cannot write the results: {0}")]
    Output(io::Error),
    /// Wrong usage that the argument parser cannot see.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    pub fn report(self, console: &Console) -> ExitCode {
        let code = match &self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Library(Error::Cancelled) => INTERRUPTED,
            Self::Usage(_) => 2,
            _ => 1,
        };
        console.note(format_args!("error: {self}"));
        if let Self::Library(Error::Record { cause, .. }) = &self
            && matches!(**cause, Error::DuplicateId { .. })
        {
            console.note("`load` takes --on-conflict skip to keep the earlier graph, or replace to keep the later");
            console
                .note("Where titles repeat, --id-from takes a property's name, or `position`, to name the graphs by");
        }
        code.into()
    }
}

impl From<formats::Error> for Failure {
    fn from(error: formats::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<SchemaError> for Failure {
    fn from(error: SchemaError) -> Self {
        Self::Library(error.into())
    }
}
