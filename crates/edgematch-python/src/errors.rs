//! The library's errors as Python's exceptions.

use std::fmt::Display;
use std::io;
use std::str::FromStr;

use edgematch::Error;
use edgematch::formats::Cause;
use pyo3::exceptions::{PyFileExistsError, PyFileNotFoundError, PyMemoryError, PyValueError};
use pyo3::prelude::*;

mod classes {
    pyo3::import_exception!(edgematch._errors, Error);
    pyo3::import_exception!(edgematch._errors, BusyError);
    pyo3::import_exception!(edgematch._errors, DuplicateIdError);
    pyo3::import_exception!(edgematch._errors, InputError);
    pyo3::import_exception!(edgematch._errors, SchemaError);
    pyo3::import_exception!(edgematch._errors, StoreError);
    pyo3::import_exception!(edgematch._errors, UnknownIdError);
}
pub use classes::InputError;

pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    exception(&error, error.to_string())
}

fn exception(error: &Error, message: String) -> PyErr {
    match error {
        Error::Record { cause, .. } => exception(cause, message),
        Error::File(error) => match error.io_kind() {
            Some(kind) => io::Error::new(kind, message).into(),
            None => classes::StoreError::new_err(message),
        },
        Error::Input(error) => match error.cause() {
            Cause::Io(cause) => io::Error::new(cause.kind(), message).into(),
            _ => InputError::new_err(message),
        },
        Error::NoStore { .. } => PyFileNotFoundError::new_err(message),
        Error::StoreExists { .. } => PyFileExistsError::new_err(message),
        Error::NotAStore { .. } | Error::MustReopen { .. } => classes::StoreError::new_err(message),
        Error::Busy { .. } => classes::BusyError::new_err(message),
        Error::Schema(_) | Error::OptionsDiffer { .. } => classes::SchemaError::new_err(message),
        Error::InvalidGraph { .. } | Error::RecordTooLarge { .. } | Error::NoGraphs { .. } => {
            InputError::new_err(message)
        }
        Error::DuplicateId { .. } => classes::DuplicateIdError::new_err(message),
        Error::UnknownId { .. } => classes::UnknownIdError::new_err(message),
        Error::MatrixTooLarge { .. } => PyMemoryError::new_err(message),
        Error::Condition { .. } | Error::UnknownProperty { .. } | Error::InvalidArgument { .. } => {
            PyValueError::new_err(message)
        }
        _ => classes::Error::new_err(message),
    }
}

/// Says where bad input is. Any other exception, such as one from the caller's own code, stays as it is.
pub fn within(py: Python<'_>, place: impl Display, error: PyErr) -> PyErr {
    if error.is_instance_of::<InputError>(py) {
        InputError::new_err(format!("{place}: {}", error.value(py)))
    } else {
        error
    }
}

/// Reads an argument that the library can parse.
pub fn parse<T: FromStr<Err: Display>>(word: &str) -> PyResult<T> {
    word.parse().map_err(invalid)
}

pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}
