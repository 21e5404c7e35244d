use std::sync::Arc;

use crate::{Column, MAX_NESTING, Profile, Table, Text, Value};

/// The attributes of a vertex or an edge that has none.
pub const NO_ATTRIBUTES: [(&str, Value); 0] = [];

/// Vertices or edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    /// The vertices.
    Vertex,
    /// The edges.
    Edge,
}

impl Side {
    /// Both sides.
    pub const BOTH: [Side; 2] = [Self::Vertex, Self::Edge];

    /// `vertex` or `edge`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Edge => "edge",
        }
    }

    /// The name under which an input's own attribute is kept. One that would pass for structure gains an `@`, and
    /// so is stored but not compared.
    pub fn unreserved(self, name: Text) -> Text {
        match (self, name.as_str()) {
            (_, "id") | (Self::Edge, "source" | "target") => compact_str::format_compact!("@{name}"),
            _ => name,
        }
    }

    /// The full name of an attribute of this side, such as `vertex.x`.
    pub fn qualify(self, name: &str) -> String {
        format!("{}.{name}", self.name())
    }
}

/// An edge names a vertex that the graph does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("edge {edge} ends at vertex {vertex}, but the graph has {vertices} vertices")]
pub struct UnknownVertex {
    /// The edge's position.
    pub edge: usize,
    /// The position that it names.
    pub vertex: usize,
    /// How many vertices there are.
    pub vertices: usize,
}

/// An attributed graph. Loops, parallel edges, isolated vertices and no vertices at all are legal.
///
/// Vertices and edges are known by their positions. The ids that a file gave them are kept in the column `id`, which
/// is no attribute; a vertex without one has its position as its id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// The graph's name, unique in a store.
    pub id: Text,
    /// Whether the source called it directed; `None` if it did not say.
    pub directed: Option<bool>,
    /// Whether the source called it a multigraph, whose edges' `key` is no attribute; `None` if it did not say.
    pub multigraph: Option<bool>,
    /// Whether a reader made up the id, so that it may take a suffix to stay unique. Not stored.
    pub id_is_generated: bool,
    /// What the reader knows about the attributes. Not stored with the graph.
    pub profile: Option<Arc<Profile>>,
    pub(crate) properties: Vec<(Text, Value)>,
    vertices: Table,
    edges: Table,
    ends: Vec<[u32; 2]>,
}

impl Graph {
    /// An empty graph.
    pub fn new(id: impl Into<Text>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// A graph from whole tables. `ends` has the source and target of each edge; `edges` may be shorter, or empty.
    pub fn from_tables(
        id: impl Into<Text>,
        vertices: Table,
        ends: Vec<[u32; 2]>,
        mut edges: Table,
    ) -> Result<Self, UnknownVertex> {
        for edge in 0..ends.len().max(edges.len()) {
            let vertex = ends.get(edge).map_or(usize::MAX, |&[source, target]| source.max(target) as usize);
            if vertex >= vertices.len() {
                return Err(UnknownVertex { edge, vertex, vertices: vertices.len() });
            }
        }
        while edges.len() < ends.len() {
            edges.push(NO_ATTRIBUTES);
        }
        Ok(Self { vertices, edges, ends, ..Self::new(id) })
    }

    /// Adds a vertex and returns its position.
    pub fn add_vertex<N: AsRef<str>, V: Into<Value>>(&mut self, attributes: impl IntoIterator<Item = (N, V)>) -> usize {
        self.vertices.push(attributes)
    }

    /// Adds an edge between the vertices at these positions and returns its own.
    pub fn add_edge<N: AsRef<str>, V: Into<Value>>(
        &mut self,
        source: usize,
        target: usize,
        attributes: impl IntoIterator<Item = (N, V)>,
    ) -> Result<usize, UnknownVertex> {
        let vertex = source.max(target);
        if vertex >= self.vertices.len() {
            return Err(UnknownVertex { edge: self.ends.len(), vertex, vertices: self.vertices.len() });
        }
        self.ends.push([source as u32, target as u32]);
        Ok(self.edges.push(attributes))
    }

    /// The vertices.
    pub fn vertices(&self) -> &Table {
        &self.vertices
    }

    /// The edges.
    pub fn edges(&self) -> &Table {
        &self.edges
    }

    /// The vertices or the edges.
    pub fn table(&self, side: Side) -> &Table {
        match side {
            Side::Vertex => &self.vertices,
            Side::Edge => &self.edges,
        }
    }

    /// The positions of each edge's source and target.
    pub fn ends(&self) -> &[[u32; 2]] {
        &self.ends
    }

    /// The id of the vertex at this position.
    pub fn vertex_id(&self, vertex: usize) -> Value {
        self.vertices.get(vertex, "id").cloned().unwrap_or_else(|| vertex.into())
    }

    /// The columns of one side that are attributes: all but `id`, `source`, `target` and a multigraph's `key`.
    pub fn attributes(&self, side: Side) -> impl Iterator<Item = &Column> {
        let keyed = side == Side::Edge && self.multigraph == Some(true);
        self.table(side).columns().iter().filter(move |column| match column.name() {
            "id" | "source" | "target" => false,
            "key" => !keyed,
            _ => true,
        })
    }

    /// Whether a property or an attribute is nested deeper than [`MAX_NESTING`].
    pub fn is_too_deep(&self) -> bool {
        let columns = self.vertices.columns().iter().chain(self.edges.columns());
        let cells = columns.flat_map(|column| column.cells().iter().flatten());
        cells.chain(self.properties.iter().map(|(_, value)| value)).any(|value| value.is_deeper_than(MAX_NESTING))
    }

    /// The properties, which serve filtering and display and are never compared.
    pub fn properties(&self) -> &[(Text, Value)] {
        &self.properties
    }

    /// The property of this name.
    pub fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Sets a property, replacing one of the same name.
    pub fn set_property(&mut self, name: &str, value: impl Into<Value>) {
        match self.properties.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value.into(),
            None => self.properties.push((name.into(), value.into())),
        }
    }

    /// Removes a property and returns its value.
    pub fn remove_property(&mut self, name: &str) -> Option<Value> {
        let place = self.properties.iter().position(|(key, _)| key == name)?;
        Some(self.properties.remove(place).1)
    }
}
