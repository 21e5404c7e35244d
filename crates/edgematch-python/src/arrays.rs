//! Graphs as arrays of attributes with an edge index.

use std::collections::HashSet;

use edgematch::{Graph, Table, Value};
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::errors::InputError;
use crate::linked::assemble;
use crate::value::{Object, check_size, dictionary, name, value};

/// The name of the attribute that a bare array gives.
const FEATURES: &str = "features";

/// `merge` makes one edge of those that repeat or mirror each other with equal values.
pub fn from_arrays(
    vertices: Option<&Object<'_>>,
    edge_index: Option<&Object<'_>>,
    edges: Option<&Object<'_>>,
    merge: bool,
) -> PyResult<Graph> {
    let ends = edge_index.map(ends).transpose()?.unwrap_or_default();
    let counted = |count| check_size(count, 0).map(|()| Table::with_len(count));
    let vertices = match vertices {
        None => counted(ends.iter().flatten().max().map_or(0, |&last| last as usize + 1))?,
        Some(given) if given.len().is_err() => counted(given.extract()?)?,
        Some(given) => table(given, None)?,
    };
    let edges = edges.map(|edges| table(edges, Some(ends.len()))).transpose()?.unwrap_or_default();
    if !merge {
        return assemble(vertices, ends, edges);
    }
    let (mut seen, mut kept_ends, mut kept) = (HashSet::new(), Vec::new(), Table::default());
    for (row, [source, target]) in ends.into_iter().enumerate() {
        let values: Vec<_> = edges.row(row).map(|(_, value)| value.label()).collect();
        if seen.insert((source.min(target), source.max(target), values)) {
            kept_ends.push([source, target]);
            kept.push(edges.row(row).map(|(name, value)| (name, value.clone())));
        }
    }
    assemble(vertices, kept_ends, kept)
}

fn ends(edge_index: &Object<'_>) -> PyResult<Vec<[u32; 2]>> {
    let position = |end: &Value| match *end {
        Value::Int(position) => u32::try_from(position).ok(),
        _ => None,
    };
    let refusal = |cause| InputError::new_err(format!("`edge_index` {cause}"));
    match value(edge_index, "edge_index")?.as_list() {
        Some([]) => Ok(Vec::new()),
        Some([Value::List(sources), Value::List(targets)]) if sources.len() == targets.len() => {
            let ends = sources.iter().zip(targets).map(|(source, target)| Some([position(source)?, position(target)?]));
            ends.collect::<Option<_>>().ok_or_else(|| refusal("must hold positions of vertices: integers from 0 up"))
        }
        _ => Err(refusal("must have the shape (2, edges): sources, then targets; transpose a list of pairs")),
    }
}

/// One array, or arrays by name, each with an item for each row.
fn table(given: &Object<'_>, mut rows: Option<usize>) -> PyResult<Table> {
    let columns = match given.cast::<PyMapping>() {
        Ok(_) => dictionary(given, "attributes")?.iter().map(|(key, array)| Ok((name(&key)?, array))).collect(),
        Err(_) => PyResult::Ok(vec![(FEATURES.into(), given.clone())]),
    }?;
    let mut table = Table::default();
    for (name, array) in &columns {
        let found = array.len().map_err(|_| InputError::new_err(format!("`{name}` must be an array")))?;
        let expected = *rows.get_or_insert(found);
        check_size(found, columns.len())?;
        match value(array, name)? {
            Value::List(items) if found == expected => table.set_column(name, items.into_iter().map(Some).collect()),
            _ => return Err(InputError::new_err(format!("`{name}` must be an array of {expected} rows, not {found}"))),
        }
    }
    Ok(table)
}
