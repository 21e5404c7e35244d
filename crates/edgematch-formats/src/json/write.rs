//! The native text form.

use std::io::{self, ErrorKind, Write};

use edgematch_graph::{Graph, Value};
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

/// Writes a graph as one line of node-link JSON, with its line end, in one call to `out`.
///
/// [`read`](crate::read) and networkx's `node_link_graph` read it back. NaN is written as null, which also means missing.
/// A property named `id` stands beside `graph`, since the graph's own id takes that name inside, and an edge's
/// column `source` or `target` gains an `@`.
///
/// Fails with [`ErrorKind::InvalidData`], and writes nothing, if the graph has what the form cannot hold: infinity, or
/// a value nested too deeply.
pub fn write_json(graph: &Graph, mut out: impl Write) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Native(graph))
        .map_err(|error| io::Error::new(ErrorKind::InvalidData, format!("graph {:?}: {error}", graph.id)))?;
    line.push(b'\n');
    out.write_all(&line)
}

struct Native<'a>(&'a Graph);

impl Serialize for Native<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let graph = self.0;
        if graph.is_too_deep() {
            return Err(Error::custom("a value is nested too deeply"));
        }
        let mut map = out.serialize_map(None)?;
        for (name, said) in [("directed", graph.directed), ("multigraph", graph.multigraph)] {
            said.map_or(Ok(()), |truth| map.serialize_entry(name, &truth))?;
        }
        let properties = graph.properties().iter().map(|(name, value)| (name.as_str(), value));
        map.serialize_entry("graph", &Row([("id", graph.id.clone().into())], || properties.clone()))?;
        graph.property("id").map_or(Ok(()), |id| map.serialize_entry("id", &Json(id)))?;
        let vertex = |row| Row([("id", graph.vertex_id(row))], move || graph.vertices().row(row));
        map.serialize_entry("nodes", &Array(graph.vertices().len(), vertex))?;
        let edge = |row: usize| {
            let [source, target] = graph.ends()[row].map(|end| graph.vertex_id(end as usize));
            Row([("source", source), ("target", target)], move || graph.edges().row(row).map(apart_from_ends))
        };
        map.serialize_entry("edges", &Array(graph.ends().len(), edge))?;
        map.end()
    }
}

/// An edge's own `source` or `target` stands under the name that readers give it.
fn apart_from_ends<'a>((name, value): (&'a str, &'a Value)) -> (&'a str, &'a Value) {
    match name {
        "source" => ("@source", value),
        "target" => ("@target", value),
        _ => (name, value),
    }
}

/// So many items, each made when it is written.
struct Array<F>(usize, F);

impl<F: Fn(usize) -> T, T: Serialize> Serialize for Array<F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq((0..self.0).map(&self.1))
    }
}

/// An object of some leading entries, then of all others whose names those do not take.
struct Row<F, const N: usize>([(&'static str, Value); N], F);

impl<'a, F: Fn() -> I, I: Iterator<Item = (&'a str, &'a Value)>, const N: usize> Serialize for Row<F, N> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(leading, others) = self;
        let mut map = out.serialize_map(None)?;
        for (name, value) in leading {
            map.serialize_entry(name, &Json(value))?;
        }
        for (name, value) in others().filter(|(name, _)| leading.iter().all(|(taken, _)| taken != name)) {
            map.serialize_entry(name, &Json(value))?;
        }
        map.end()
    }
}

struct Json<'a>(&'a Value);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => out.serialize_none(),
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Int(number) => out.serialize_i128(*number),
            Value::Float(number) if number.is_infinite() => Err(Error::custom("a value is infinite")),
            Value::Float(number) => out.serialize_f64(*number),
            Value::Text(text) => out.serialize_str(text),
            Value::List(items) => out.collect_seq(items.iter().map(Json)),
            Value::Map(entries) => out.collect_map(entries.iter().map(|(name, value)| (name.as_str(), Json(value)))),
        }
    }
}
