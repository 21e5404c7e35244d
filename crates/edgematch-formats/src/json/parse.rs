//! One node-link object, read straight into a graph.

use edgematch_graph::{Graph, Table, Text, Value};
use jiter::{Jiter, Peek};

use super::value::{Failure, value};
use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::vertex_ids::VertexIds;

/// Parses a text that starts at line `first`.
pub(super) fn graph(text: &[u8], first: u64) -> Result<Graph, Fault> {
    let mut json = Jiter::new(text).with_allow_inf_nan();
    let mut parts = Parts::default();
    let parsed = object(&mut json, "a graph", |json, key| parts.member(json, key)).and_then(|()| Ok(json.finish()?));
    parsed.and_then(|()| parts.assemble()).map_err(|failure| failure.locate(text, first))
}

fn malformed(message: impl Into<String>, index: usize) -> Failure {
    Failure::At(Cause::malformed(message), index)
}

/// Calls `member` at the value of each key.
fn object(
    json: &mut Jiter<'_>,
    what: &str,
    mut member: impl FnMut(&mut Jiter<'_>, Text) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if json.peek()? != Peek::Object {
        return Err(malformed(format!("{what} must be a JSON object"), json.current_index()));
    }
    let mut next = json.known_object()?.map(Text::from);
    while let Some(key) = next {
        member(json, key)?;
        next = json.next_key()?.map(Text::from);
    }
    Ok(())
}

/// Reads an array of objects as a table. The values under the `structural` keys go to `take`, with the row's place.
fn table<const N: usize>(
    json: &mut Jiter<'_>,
    key: &str,
    what: &str,
    structural: [&str; N],
    mut take: impl FnMut([Option<Value>; N], usize) -> Result<(), Cause>,
) -> Result<Table, Failure> {
    if json.peek()? != Peek::Array {
        return Err(malformed(format!("`{key}` must be a JSON array"), json.current_index()));
    }
    let (mut table, mut row) = (Table::default(), Vec::new());
    let mut next = json.known_array()?;
    while next.is_some() {
        let index = json.current_index();
        let mut taken = [const { None }; N];
        object(json, what, |json, name| {
            let value = value(json, &name)?;
            match structural.iter().position(|key| name == key) {
                Some(place) => taken[place] = Some(value),
                None => row.push((name, value)),
            }
            limits::check_table(1, row.len()).map_err(|cause| Failure::At(cause, index))
        })?;
        table.push(row.drain(..));
        let checked = limits::check_table(table.len(), table.columns().len()).and_then(|()| take(taken, index));
        checked.map_err(|cause| Failure::At(cause, index))?;
        next = json.array_step()?;
    }
    Ok(table)
}

/// The members of a node-link object, which may come in any order.
#[derive(Default)]
struct Parts {
    directed: Option<bool>,
    multigraph: Option<bool>,
    properties: Vec<(Text, Value)>,
    /// The members that node-link JSON does not define.
    others: Vec<(Text, Value)>,
    vertices: Option<Table>,
    ids: VertexIds,
    edges: Option<Table>,
    ends: Vec<[u32; 2]>,
    /// The ends of edges that came before the vertices, with their places.
    early_ends: Vec<([Value; 2], usize)>,
}

impl Parts {
    fn member(&mut self, json: &mut Jiter<'_>, key: Text) -> Result<(), Failure> {
        let index = json.current_index();
        match key.to_ascii_lowercase().as_str() {
            "directed" => self.directed = flag(json, &key)?,
            "multigraph" => self.multigraph = flag(json, &key)?,
            "graph" => self.read_properties(json)?,
            "nodes" if self.vertices.is_none() => {
                self.vertices = Some(table(json, &key, "a node", ["id"], |[id], _| self.ids.push(id))?);
            }
            "edges" | "links" if self.edges.is_none() => {
                let edges = table(json, &key, "an edge", ["source", "target"], |ends, at| self.add_ends(ends, at))?;
                self.edges = Some(edges);
            }
            "nodes" | "edges" | "links" => {
                return Err(malformed(format!("`{key}` is a second list of its kind"), index));
            }
            _ => {
                let value = value(json, &key)?;
                self.others.push((key, value));
            }
        }
        self.check_names(index)
    }

    fn check_names(&self, index: usize) -> Result<(), Failure> {
        limits::check_table(1, self.properties.len() + self.others.len()).map_err(|cause| Failure::At(cause, index))
    }

    fn read_properties(&mut self, json: &mut Jiter<'_>) -> Result<(), Failure> {
        let index = json.current_index();
        if json.peek()? == Peek::Object {
            return object(json, "`graph`", |json, name| {
                let value = value(json, &name)?;
                self.properties.push((name, value));
                self.check_names(index)
            });
        }
        // networkx 1 writes a list of pairs.
        let refusal = || malformed("`graph` must be a JSON object", index);
        let pairs = value(json, "graph")?;
        for pair in pairs.as_list().or(pairs.is_missing().then_some(&[])).ok_or_else(refusal)? {
            let Some([Value::Text(name), value]) = pair.as_list() else { return Err(refusal()) };
            self.properties.push((name.clone(), value.clone()));
        }
        Ok(())
    }

    fn add_ends(&mut self, ends: [Option<Value>; 2], index: usize) -> Result<(), Cause> {
        match ends {
            [Some(source), Some(target)] if self.vertices.is_none() => self.early_ends.push(([source, target], index)),
            [Some(source), Some(target)] => self.ends.push([self.ids.position(&source)?, self.ids.position(&target)?]),
            [None, _] => return Err(Cause::malformed("an edge has no `source`")),
            [_, None] => return Err(Cause::malformed("an edge has no `target`")),
        }
        Ok(())
    }

    fn assemble(mut self) -> Result<Graph, Failure> {
        if self.vertices.is_none() {
            return Err(malformed("the object has no `nodes`, so it is not a graph in node-link JSON", 0));
        }
        // Edges in another layout would otherwise pass for a property of a graph without edges.
        let holds_edges = |value: &Value| {
            value.as_list().is_some_and(|items| items.iter().any(|item| matches!(item, Value::List(_) | Value::Map(_))))
        };
        if self.edges.is_none()
            && let Some((name, _)) = self.others.iter().find(|(_, value)| holds_edges(value))
        {
            let message = format!("the graph has {} but no `edges` or `links`, as node-link JSON has", excerpt(name));
            return Err(malformed(message, 0));
        }
        for (ends, index) in std::mem::take(&mut self.early_ends) {
            self.add_ends(ends.map(Some), index).map_err(|cause| Failure::At(cause, index))?;
        }
        let mut vertices = self.vertices.unwrap_or_default();
        self.ids.store(&mut vertices);
        let mut graph = Graph::from_tables("", vertices, self.ends, self.edges.unwrap_or_default())
            .map_err(|error| Failure::At(error.into(), 0))?;
        (graph.directed, graph.multigraph) = (self.directed, self.multigraph);
        for (name, value) in self.properties.into_iter().chain(self.others) {
            if name == "id" && graph.id.trim().is_empty() {
                graph.id = value.label().unwrap_or_default();
            } else if graph.property(&name).is_none() {
                graph.set_property(&name, value);
            } else if graph.property(&name) != Some(&value) {
                return Err(malformed(format!("the property {} has two values", excerpt(&name)), 0));
            }
        }
        Ok(graph)
    }
}

fn flag(json: &mut Jiter<'_>, key: &str) -> Result<Option<bool>, Failure> {
    match value(json, key)? {
        Value::Null => Ok(None),
        Value::Bool(truth) => Ok(Some(truth)),
        Value::Int(number @ (0 | 1)) => Ok(Some(number == 1)),
        _ => Err(malformed(format!("`{key}` must be true or false"), json.current_index())),
    }
}
