//! The native module of the Python package, `edgematch._native`.
//!
//! It converts graphs, runs the library off the GIL and hands back plain values. The public classes, with their defaults
//! and documentation, are in `python/edgematch`.

mod arrays;
mod errors;
mod found;
mod graph;
mod inputs;
mod linked;
mod pair;
mod runtime;
mod schema;
mod snapshot;
mod store;
mod value;

use edgematch::formats::ReadOptions;
use pyo3::prelude::*;

use crate::graph::PyGraph;
use crate::inputs::Converter;
use crate::store::FileOptions;
use crate::value::Object;

/// The graphs of an iterable of graphs and paths.
#[pyfunction]
#[pyo3(signature = (graphs, directed, format, regions))]
fn read(graphs: &Object<'_>, directed: bool, format: Option<&str>, regions: Option<&str>) -> PyResult<Vec<PyGraph>> {
    let FileOptions { format, regions, .. } = FileOptions::new(format, regions, None)?;
    let options = ReadOptions { format, directed, regions: regions.unwrap_or_default(), ..ReadOptions::default() };
    let pool = runtime::pool(graphs.py(), 0)?;
    Ok(Converter { pool: &pool, options }.many(graphs)?.into_iter().map(PyGraph).collect())
}

/// The GIL keeps the dictionaries that are being converted from changing.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_EDIT_BUDGET", edgematch::DEFAULT_EDIT_BUDGET)?;
    module.add_class::<found::Found>()?;
    module.add_class::<PyGraph>()?;
    module.add_class::<pair::PyComparer>()?;
    module.add_class::<snapshot::PySnapshot>()?;
    module.add_class::<store::PyStore>()?;
    module.add_function(wrap_pyfunction!(read, module)?)
}
