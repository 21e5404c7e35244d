//! CSV and TSV.

pub(crate) mod cell;
pub(crate) mod sheet;

use crate::error::Fault;
use crate::format::Pieces;
use sheet::Header;

/// Whether a table lists molecules. `cut` will hand such a `Sheet` to `molecule::from_sheet(Sheet, &ReadOptions)`.
pub(crate) fn lists_molecules(header: &Header) -> bool {
    header.names.iter().any(|name| name.to_ascii_lowercase().contains("smiles"))
}

pub(crate) type Cut = Result<Pieces, Fault>;
