//! The files that hold molecules, and single molecules given as text.

mod lines;
mod sdf;

use std::path::Path;

use edgematch_graph::Graph;

pub(crate) use lines::from_sheet;
pub(super) use lines::{cut as cut_smiles, looks_like as looks_like_smiles};
pub(super) use sdf::cut as cut_sdf;

use crate::error::{Error, Fault, Origin};
use crate::limits;

/// The graph of one SMILES text, which is also its id and its property `smiles`.
///
/// ```
/// use edgematch_formats::molecule::from_smiles;
///
/// let pyridine = from_smiles("C1=CC=NC=C1")?;
/// assert_eq!(pyridine.vertices().get(3, "element"), Some(&"N".into()));
/// assert_eq!(pyridine.edges(), from_smiles("c1ccncc1")?.edges());
/// assert!(from_smiles("c1ccnc").is_err());
/// # Ok::<(), edgematch_formats::Error>(())
/// ```
pub fn from_smiles(text: &str) -> Result<Graph, Error> {
    let mut graph = from_text("SMILES", text, || Ok(lines::molecule(text.trim())?))?;
    graph.id = text.trim().into();
    Ok(graph)
}

/// The graph of one molfile, V2000 or V3000, or of one SDF record. The title, which may be blank, is its id, and data
/// fields are its properties.
///
/// ```
/// let water = "water\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 O\nM  END\n";
/// let graph = edgematch_formats::molecule::from_molfile(water)?;
/// assert_eq!((graph.id.as_str(), graph.vertices().len()), ("water", 1));
/// # Ok::<(), edgematch_formats::Error>(())
/// ```
pub fn from_molfile(text: &str) -> Result<Graph, Error> {
    let record = text.trim_start_matches('\u{feff}').trim_end();
    from_text("molfile", text, || sdf::parse(record.strip_suffix(sdf::END).unwrap_or(record), 1, 1))
}

fn from_text(name: &str, text: &str, parse: impl FnOnce() -> Result<Graph, Fault>) -> Result<Graph, Error> {
    let graph = limits::check_record(text.len()).map_err(Fault::from).and_then(|()| parse());
    graph.map_err(|fault| fault.locate(Origin { file: Path::new(name).into(), line: None, record: None }, true))
}
