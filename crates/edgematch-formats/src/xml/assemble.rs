//! What GraphML and GXL share: `node` and `edge` elements, in graphs that may be nested.

use edgematch_graph::{Graph, Side, Table, Text, Value};
use foldhash::HashSet;

use super::tree::Element;
use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::Omitted;
use crate::vertex_ids::{VertexIds, written_id};

/// Named values, of which a later one replaces an earlier one of its name.
pub(super) type Row = Vec<(Text, Value)>;

/// What a format calls the XML attributes of an edge.
pub(super) struct EdgeNames {
    pub(super) source: &'static str,
    pub(super) target: &'static str,
    pub(super) directed: &'static str,
}

pub(super) fn truth(text: &str, name: &str) -> Result<bool, Cause> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" | "1.0" => Ok(true),
        "false" | "f" | "no" | "n" | "off" | "0" | "0.0" => Ok(false),
        _ => Err(Cause::Malformed(format!("`{name}` must be true or false, not {}", excerpt(text)))),
    }
}

fn gather<'a>(graph: Element<'a>, nodes: &mut Vec<Element<'a>>, edges: &mut Vec<Element<'a>>) -> Result<(), Fault> {
    for child in graph.children() {
        match child.name() {
            "node" => nodes.push(child),
            "edge" => edges.push(child),
            "hyperedge" | "rel" => {
                return Err(
                    child.blame(Cause::malformed("hyperedges are not supported; write each as a vertex with edges"))
                );
            }
            _ => continue,
        }
        child.named("graph").try_for_each(|nested| gather(nested, nodes, edges))?;
    }
    Ok(())
}

/// The graph of an element, with those nested in it. A node that holds a graph is a vertex only if an edge ends at it.
pub(super) fn graph<'a>(
    element: Element<'a>,
    names: &EdgeNames,
    directed: Option<bool>,
    omitted: &Omitted,
    mut read: impl FnMut(Element<'a>, Side, &mut Row) -> Result<(), Fault>,
) -> Result<Graph, Fault> {
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    gather(element, &mut nodes, &mut edges)?;
    let (mut named_ends, mut edge_ids, mut directions) = (Vec::with_capacity(edges.len()), Vec::new(), Vec::new());
    for &edge in &edges {
        let [source, target, own, id] = edge.attributes([names.source, names.target, names.directed, "id"])?;
        named_ends
            .push([source.ok_or_else(|| edge.lacks(names.source))?, target.ok_or_else(|| edge.lacks(names.target))?]);
        let own = own.map(|own| truth(&own, names.directed)).transpose().map_err(|cause| edge.blame(cause))?;
        directions.push(own.or(directed).unwrap_or(false));
        edge_ids.push(id.map(|id| written_id(&id)));
    }

    let mut row = Row::new();
    let mut push = |table: &mut Table, element: Element<'a>, side: Side| {
        read(element, side, &mut row)?;
        limits::check_table(1, row.len()).map_err(|cause| element.blame(cause))?;
        // Some writers repeat the element's own id, or its ends, as data.
        let is_copy = |name: &str, value: &Value| {
            let own = [("id", "id"), ("source", names.source), ("target", names.target)];
            let own = own.into_iter().find(|own| own.0 == name).and_then(|own| element.attributes([own.1]).ok());
            own.is_some_and(|[own]| own.is_some_and(|own| written_id(&own).label() == value.label()))
        };
        let kept = row.drain(..).filter(|(name, value)| !is_copy(name, value));
        table.push(kept.map(|(name, value)| (side.unreserved(name), value)));
        limits::check_table(table.len(), table.columns().len()).map_err(|cause| element.blame(cause))
    };
    let (mut vertices, mut ids, mut touched) = (Table::default(), VertexIds::default(), None);
    for node in nodes {
        let id = node.required("id")?;
        let all_ends = || named_ends.iter().flatten().collect::<HashSet<_>>();
        if node.named("graph").next().is_some() && !touched.get_or_insert_with(all_ends).contains(&id) {
            omitted.add("group boxes without an edge", 1);
            continue;
        }
        ids.push(Some(written_id(&id))).map_err(|cause| node.blame(cause))?;
        push(&mut vertices, node, Side::Vertex)?;
    }
    let (mut table, mut ends) = (Table::default(), Vec::with_capacity(edges.len()));
    for (&edge, [source, target]) in edges.iter().zip(&named_ends) {
        let position = |id: &str| ids.position(&written_id(id)).map_err(|cause| edge.blame(cause));
        ends.push([position(source)?, position(target)?]);
        push(&mut table, edge, Side::Edge)?;
    }
    ids.store(&mut vertices);
    if edge_ids.iter().any(Option::is_some) {
        table.set_column("id", edge_ids);
    }
    let is_mixed = directions.contains(&true) && directions.contains(&false);
    if is_mixed {
        table.set_column("directed", directions.iter().map(|&own| Some(own.into())).collect());
    }
    let mut graph = Graph::from_tables("", vertices, ends, table).map_err(Cause::from)?;
    graph.directed = match directions.first() {
        Some(&all) if !is_mixed && (all || directed.is_some()) => Some(all),
        _ => directed,
    };
    Ok(graph)
}

/// Sets a graph's properties. Its own id becomes `name`, or `graph_id` if it has another name.
pub(super) fn describe(graph: &mut Graph, element: Element<'_>, properties: Row) -> Result<(), Fault> {
    limits::check_table(1, properties.len()).map_err(|cause| element.blame(cause))?;
    properties.into_iter().for_each(|(name, value)| graph.set_property(&name, value));
    let [own] = element.attributes(["id"])?;
    for id in graph.remove_property("id").into_iter().chain(own.map(|own| Value::from(&*own))) {
        match graph.property("name") {
            None => graph.set_property("name", id),
            Some(name) if *name != id && graph.property("graph_id").is_none() => graph.set_property("graph_id", id),
            Some(_) => {}
        }
    }
    Ok(())
}
