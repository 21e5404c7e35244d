//! Edge lists and vertex tables. A graph's rows may lie anywhere in a table, so its text is held until the end.

use std::path::Path;
use std::sync::Arc;

use edgematch_graph::{Side, Text, Value};
use foldhash::HashMap;

use super::cell::Style;
use super::sheet::{Header, Row, Sheet};
use crate::error::{Cause, Fault, excerpt};
use crate::format::{Parsed, Piece, Pieces};
use crate::vertex_ids::{VertexIds, written_id};
use crate::{limits, rows};

pub(super) const GRAPH: &[&str] = &["graph", "graph_id", "graph id", "graphid"];
pub(super) const VERTEX: &[&str] = &["id", "node", "vertex", "region", "node_id", "vertex_id", "region_id"];
const ENDS: [[&str; 2]; 5] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["source_id", "target_id"], ["node1", "node2"]];

/// The columns of an edge list's sources and targets.
pub(super) fn ends(header: &Header) -> Option<[usize; 2]> {
    ENDS.iter().find_map(|[source, target]| Some([header.find(&[source])?, header.find(&[target])?]))
}

/// pandas writes `1.0` for `1` in a column that has a gap.
fn vertex_id(cell: &str) -> Value {
    let whole = cell.strip_suffix(".0").map(written_id).filter(|id| id.as_number().is_some());
    whole.unwrap_or_else(|| written_id(cell))
}

/// What the columns of a table mean.
struct Layout {
    path: Arc<Path>,
    header: Header,
    graph: Option<usize>,
    /// The columns that hold vertex ids: two in an edge list, and at most one in a vertex table.
    ids: Vec<usize>,
    attributes: Vec<(usize, Text, Style)>,
}

/// A table's rows by graph, in the order in which the graphs first appear.
struct Grouped {
    layout: Arc<Layout>,
    places: HashMap<Text, usize>,
    groups: Vec<(Text, Vec<Row>)>,
}

impl Grouped {
    fn read(mut sheet: Sheet, path: Arc<Path>, ids: Vec<usize>) -> Result<Self, Fault> {
        let header = sheet.header.clone();
        let graph = header.find(GRAPH);
        let mut spellings = HashMap::<_, usize>::default();
        header.named().for_each(|(_, name)| *spellings.entry(name.to_lowercase()).or_default() += 1);
        let folded =
            |name: &Text| match Some(name.to_lowercase()).filter(|lower| spellings[lower] == 1).unwrap_or(name.clone())
            {
                // An edge's `id` is its own.
                name if ids.len() == 2 && name != "id" => Side::Edge.unreserved(name),
                name => name,
            };
        let others = header.named().filter(|(column, _)| Some(*column) != graph && !ids.contains(column));
        let mut attributes: Vec<_> = others.map(|(column, name)| (column, folded(name), Style::default())).collect();

        let (mut places, mut groups, mut sizes) = (HashMap::default(), Vec::<(Text, Vec<Row>)>::new(), Vec::new());
        while let Some(row) = sheet.next_row()? {
            attributes
                .iter_mut()
                .take_while(|own| own.0 < row.len())
                .for_each(|(column, _, style)| style.note(row.get(*column)));
            let id = graph.map_or("", |column| row.get(column));
            let place = *places.entry(Text::from(id)).or_insert(groups.len());
            if place == groups.len() {
                groups.push((id.into(), Vec::new()));
                sizes.push(0);
            }
            sizes[place] += row.weight();
            limits::check_record(sizes[place]).map_err(|cause| cause.at(row.line))?;
            groups[place].1.push(row);
        }
        Ok(Self { layout: Arc::new(Layout { path, header, graph, ids, attributes }), places, groups })
    }
}

/// The rows that one table has for one graph.
struct Part {
    layout: Arc<Layout>,
    rows: Vec<Row>,
}

impl Part {
    fn blame(&self, row: &Row, cause: Cause) -> Fault {
        cause.at(row.line).in_file(&self.layout.path)
    }

    fn filled<'a>(&self, row: &'a Row, column: usize) -> Result<&'a str, Fault> {
        let name = || excerpt(&self.layout.header.names[column]);
        let empty = || self.blame(row, Cause::Malformed(format!("the cell under {} is empty", name())));
        Some(row.get(column)).filter(|cell| !cell.is_empty()).ok_or_else(empty)
    }

    fn check(&self) -> Result<(), Fault> {
        limits::check_table(self.rows.len(), self.layout.attributes.len())?;
        for row in &self.rows {
            self.layout.header.check(row).map_err(|fault| fault.in_file(&self.layout.path))?;
            self.layout.graph.map(|column| self.filled(row, column)).transpose()?;
        }
        Ok(())
    }

    fn columns(&self) -> Result<rows::Columns, Fault> {
        let column = |(column, name, style): &(usize, Text, Style)| {
            let value = |row: &Row| {
                style
                    .value(row.get(*column), name, self.layout.header.separator)
                    .map_err(|cause| self.blame(row, cause))
            };
            Ok((name.clone(), self.rows.iter().map(value).collect::<Result<_, _>>()?))
        };
        self.layout.attributes.iter().map(column).collect()
    }
}

fn parse(id: Text, vertices: Option<Part>, edges: Option<Part>, directed: bool) -> Result<Parsed, Fault> {
    vertices.iter().chain(&edges).try_for_each(Part::check)?;
    let (mut ids, mut ends, mut columns) = (VertexIds::default(), Vec::new(), Vec::new());
    if let Some(part) = &vertices {
        for row in &part.rows {
            let id = part.layout.ids.first().map(|&column| part.filled(row, column)).transpose()?;
            ids.push(id.map(vertex_id)).map_err(|cause| part.blame(row, cause))?;
        }
    }
    if let Some(mut part) = edges {
        let [source, target] = [0, 1].map(|end| part.layout.ids[end]);
        let mut is_edge = Vec::with_capacity(part.rows.len());
        for row in &part.rows {
            let mut position = |column| {
                let id: Value = vertex_id(part.filled(row, column)?);
                if vertices.is_some() { ids.position(&id) } else { ids.find_or_push(id) }
                    .map_err(|cause| part.blame(row, cause))
            };
            let first = position(source)?;
            // A source with nothing else is how an edge list states an isolated vertex.
            let is_bare =
                row.get(target).is_empty() && part.layout.attributes.iter().all(|own| row.get(own.0).is_empty());
            if !is_bare {
                ends.push([first, position(target)?]);
            }
            is_edge.push(!is_bare);
        }
        let mut is_edge = is_edge.into_iter();
        part.rows.retain(|_| is_edge.next() == Some(true));
        columns = part.columns()?;
    }
    let mut table = rows::table(ids.len(), vertices.as_ref().map_or(Ok(Vec::new()), Part::columns)?);
    ids.store(&mut table);
    Ok(rows::graph(id, table, ends, columns, directed)?)
}

fn piece(id: Text, vertices: Option<Part>, edges: Option<Part>, directed: bool) -> Result<Piece, Fault> {
    let weight = vertices.iter().chain(&edges).flat_map(|part| &part.rows).map(Row::weight).sum();
    let first = edges.as_ref().or(vertices.as_ref()).and_then(|part| part.rows.first());
    let line = first.map(|row| row.line).filter(|_| !id.is_empty());
    Ok(Piece::new(line, weight, move || parse(id, vertices, edges, directed)))
}

/// Region sets: graphs without edges.
pub(super) fn region_sets(sheet: Sheet, path: Arc<Path>, directed: bool) -> Result<Pieces, Fault> {
    let ids = Vec::from_iter(sheet.header.find(VERTEX));
    let Grouped { layout, groups, .. } = Grouped::read(sheet, path, ids)?;
    Ok(Box::new(
        groups
            .into_iter()
            .map(move |(id, rows)| piece(id, Some(Part { layout: layout.clone(), rows }), None, directed)),
    ))
}

/// The graphs of an edge list, and then those that only its vertex table has.
pub(super) fn edge_list(
    (sheet, path): (Sheet, Arc<Path>),
    vertices: Option<(Sheet, Arc<Path>)>,
    directed: bool,
) -> Result<Pieces, Fault> {
    let ids = ends(&sheet.header).into_iter().flatten().collect();
    let Grouped { layout, mut groups, places } = Grouped::read(sheet, path, ids)?;
    let has_graphs = layout.graph.is_some();
    let edges = move |rows| Some(Part { layout: layout.clone(), rows });
    let Some((sheet, path)) = vertices else {
        return Ok(Box::new(groups.into_iter().map(move |(id, rows)| piece(id, None, edges(rows), directed))));
    };
    let ids = Vec::from_iter(sheet.header.find(VERTEX).or(sheet.header.find(&["name"])).or(sheet.header.index()));
    let mut table = Grouped::read(sheet, path.clone(), ids).map_err(|fault| fault.in_file(&path))?;
    let vertex_layout = table.layout.clone();
    let vertices = move |rows| Some(Part { layout: vertex_layout.clone(), rows });
    if has_graphs && table.layout.graph.is_none() {
        let shared = Shared::new(table)?;
        return Ok(Box::new(groups.into_iter().map(move |(id, rows)| {
            let edges = edges(rows);
            piece(id, vertices(edges.as_ref().map_or(Vec::new(), |edges| shared.touched(edges))), edges, directed)
        })));
    }
    if !has_graphs && table.layout.graph.is_some() {
        return Err(Cause::malformed("the vertex table has a `graph` column, but this edge list has none").into());
    }
    groups
        .extend(table.groups.iter().filter(|(id, _)| !places.contains_key(id)).map(|(id, _)| (id.clone(), Vec::new())));
    Ok(Box::new(groups.into_iter().map(move |(id, rows)| {
        let own = table.places.get(&id).map(|&place| std::mem::take(&mut table.groups[place].1));
        piece(id, vertices(own.unwrap_or_default()), edges(rows), directed)
    })))
}

/// A vertex table without a `graph` column, from which each graph takes the vertices that its edges name.
struct Shared {
    ids: VertexIds,
    rows: Vec<Row>,
}

impl Shared {
    fn new(mut table: Grouped) -> Result<Self, Fault> {
        let part = Part { layout: table.layout, rows: table.groups.pop().unwrap_or_default().1 };
        let Some(&column) = part.layout.ids.first() else {
            return Err(Fault::from(Cause::malformed("the vertex table has no `id` column")).in_file(&part.layout.path));
        };
        let mut ids = VertexIds::default();
        for row in &part.rows {
            ids.push(Some(vertex_id(part.filled(row, column)?))).map_err(|cause| part.blame(row, cause))?;
        }
        Ok(Self { ids, rows: part.rows })
    }

    fn touched(&self, edges: &Part) -> Vec<Row> {
        let named = edges.rows.iter().flat_map(|row| edges.layout.ids.iter().map(|&column| vertex_id(row.get(column))));
        let positions: std::collections::BTreeSet<_> = named.filter_map(|id| self.ids.position(&id).ok()).collect();
        positions.into_iter().map(|position| self.rows[position as usize].clone()).collect()
    }
}
