//! Molecules: SMILES, molfiles and SDF. Reading them takes the cargo feature `molecules`.
//!
//! A molecule is one graph however it is written: Kekulé or aromatic, with or without hydrogen atoms, as SMILES or as a
//! molfile. A vertex has the label `element`, which includes the charge (`C`, `N+`, `Fe+2`), and an edge has the label
//! `order`. Stereochemistry and isotopes are not kept.

#[cfg(feature = "molecules")]
mod chemistry;
#[cfg(feature = "molecules")]
mod files;

pub(crate) use files::from_sheet;
#[cfg(feature = "molecules")]
pub use files::{from_molfile, from_smiles};

#[cfg(feature = "molecules")]
pub use crate::table::cell::value as field_value;

use crate::Format;

pub(crate) const SMILES: Format = Format {
    name: "smiles",
    extensions: &["smi", "smiles", "ism", "can", "cxsmiles"],
    looks_like: files::looks_like_smiles,
    cut: files::cut_smiles,
};

pub(crate) const SDF: Format = Format {
    name: "sdf",
    extensions: &["sdf", "sd", "mol"],
    looks_like: |head| head.split(|&byte| byte == b'\n').take(5).any(is_counts_line),
    cut: files::cut_sdf,
};

/// Whether this is the line with which a molfile's connection table starts, by its version mark.
fn is_counts_line(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.len() > 20 && line[0].is_ascii_digit() && matches!(line, [.., b'V' | b'v', b'2' | b'3', b'0', b'0', b'0'])
}

#[cfg(not(feature = "molecules"))]
mod files {
    use crate::error::{Cause, Fault};
    use crate::format::Pieces;
    use crate::source::Source;
    use crate::table::sheet::Sheet;

    pub(super) use self::cut_sdf as cut_smiles;

    const MISSING: Cause = Cause::NeedsFeature("molecules");

    pub(super) fn looks_like_smiles(_: &[u8]) -> bool {
        false
    }

    pub(super) fn cut_sdf(_: Source) -> Result<Pieces, Fault> {
        Err(MISSING.into())
    }

    pub(crate) fn from_sheet(_: Sheet) -> Result<Pieces, Fault> {
        Err(MISSING.into())
    }
}
