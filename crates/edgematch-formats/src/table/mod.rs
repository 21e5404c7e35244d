//! CSV and TSV: edge lists, vertex tables and tables of properties.

pub(crate) mod cell;
mod graphs;
mod properties;
pub(crate) mod sheet;

use std::path::Path;
use std::sync::Arc;

pub(crate) use properties::Properties;
use sheet::{Found, Header, Sheet};

use crate::error::{Cause, Error, Fault};
use crate::format::{Format, Pieces};
use crate::source::{Source, open_text};
use crate::walk::{Input, unzipped};
use crate::{ReadOptions, molecule};

pub(crate) const FORMAT: Format = Format { name: "csv", extensions: &["csv", "tsv", "tab"], looks_like, cut };

/// Whether a table lists molecules.
pub(crate) fn lists_molecules(header: &Header) -> bool {
    header.names.iter().any(|name| name.to_ascii_lowercase().contains("smiles"))
}

fn lists_edges(header: &Header) -> bool {
    graphs::ends(header).is_some()
}

/// A lone `source` or `target` is an edge list with a fault, not a set of regions.
fn lists_vertices(header: &Header) -> bool {
    header.find(graphs::GRAPH).or(header.find(graphs::VERTEX)).is_some() && header.find(&["source", "target"]).is_none()
}

fn looks_like(head: &[u8]) -> bool {
    let first = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let has = |name: &[u8]| first.split(|byte| b",;|\t \"".contains(byte)).any(|cell| cell.eq_ignore_ascii_case(name));
    has(b"source") && has(b"target")
}

/// Opens a table that an option names.
fn side_table(path: &Path, tests: &[fn(&Header) -> bool], wanted: &'static str) -> Result<Sheet, Fault> {
    match Sheet::open(open_text(path, Arc::default())?, tests)? {
        Found::Sheet(sheet) => Ok(*sheet),
        Found::NoHeader(first) => Err(Cause::NoHeader { wanted, first }.into()),
        Found::Nothing => Err(Cause::malformed("the table is empty").into()),
    }
}

fn cut(source: Source) -> Result<Pieces, Fault> {
    let (path, options, vertices) = (source.path.clone(), source.options.clone(), source.vertices.clone());
    let tests: &[fn(&Header) -> bool] =
        if vertices.is_some() { &[lists_edges] } else { &[lists_edges, lists_molecules, lists_vertices] };
    let sheet = match Sheet::open(source.text()?, tests)? {
        Found::Sheet(sheet) => *sheet,
        Found::Nothing => return Ok(Box::new(std::iter::empty())),
        Found::NoHeader(first) => {
            let wanted = "`source` and `target` (edges), `graph` or `id` (vertices alone), or `smiles`";
            let wanted = if vertices.is_some() { "`source` and `target`" } else { wanted };
            return Err(Cause::NoHeader { wanted, first }.into());
        }
    };
    if lists_edges(&sheet.header) {
        let has_ids = |header: &Header| header.find(graphs::VERTEX).or(header.find(&["name"])).is_some();
        let open = |path: Arc<Path>| {
            let sheet =
                side_table(&path, &[has_ids, lists_vertices, |header| header.index().is_some()], "an `id` column");
            sheet.map_err(|fault| fault.in_file(&path)).map(|sheet| (sheet, path))
        };
        graphs::edge_list((sheet, path), vertices.map(open).transpose()?, options.directed)
    } else if lists_molecules(&sheet.header) {
        molecule::from_sheet(sheet)
    } else {
        graphs::region_sets(sheet, path, options.directed)
    }
}

/// Gives each edge list its vertex table, which is then no input of its own: the one that the options name, or else the
/// input whose name has `nodes` or `vertices` for `edges`.
pub(crate) fn pair(inputs: &mut Vec<Result<Input, Error>>, options: &ReadOptions) {
    let is_table = |input: &Input| input.format == Some(FORMAT);
    let sides: Vec<_> =
        options.vertices.iter().chain(&options.properties).filter_map(|path| path.canonicalize().ok()).collect();
    let is_side =
        |input: &Input| !sides.is_empty() && input.path.canonicalize().is_ok_and(|path| sides.contains(&path));
    // A table that is the only input is read whatever else it serves as.
    if inputs.len() > 1 {
        inputs.retain(|input| {
            !input.as_ref().is_ok_and(|input| input.format.is_none_or(|own| own == FORMAT) && is_side(input))
        });
    }
    if let Some(path) = &options.vertices {
        let mut lists =
            inputs.iter_mut().flatten().filter(|input| is_table(input) || (input.is_named && input.format.is_none()));
        if let (Some(list), None) = (lists.next(), lists.next()) {
            (list.vertices, list.format, list.is_named) = (Some(path.as_path().into()), Some(FORMAT), true);
        } else if inputs.iter().all(Result::is_ok) {
            let cause = Cause::malformed("a vertex table goes with exactly one edge list in CSV or TSV");
            *inputs = vec![Err(Error::of_file(path.as_path().into(), cause.into()))];
        }
        return;
    }
    let lower = |input: &Input| unzipped(&input.path).to_string_lossy().to_lowercase();
    let tables = inputs.iter().flatten().filter(|input| is_table(input));
    let tables: foldhash::HashMap<_, _> =
        tables.map(|input| (input.path.with_file_name(lower(input)), input.path.clone())).collect();
    let mut taken = foldhash::HashSet::default();
    for list in inputs.iter_mut().flatten().filter(|input| is_table(input)) {
        let name = lower(list);
        let words =
            [("edges", "nodes"), ("edges", "vertices"), ("edge", "node"), ("edge", "vertex"), ("links", "nodes")];
        let mut twins =
            words.iter().filter(|(edges, _)| name.contains(edges)).map(|(edges, nodes)| name.replace(edges, nodes));
        list.vertices = twins.find_map(|twin| tables.get(&list.path.with_file_name(twin)).cloned());
        list.is_named |= list.vertices.is_some();
        taken.extend(list.vertices.clone());
    }
    inputs.retain(|input| !input.as_ref().is_ok_and(|input| taken.contains(&input.path)));
}
