//! Graphs whose edges name their vertices: node-link dictionaries, and networkx's own.

use edgematch::{Graph, Side, Table, Text, Value};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyTuple};

use crate::errors::{InputError, within};
use crate::value::{Object, check_size, dictionary, name, to_dictionary, to_python, value};

/// A graph in the making. Python decides which vertex ids are equal.
#[derive(Default)]
struct Builder<'py> {
    vertices: Table,
    edges: Table,
    ends: Vec<[u32; 2]>,
    /// Both stay empty for as long as every id is its vertex's position.
    ids: Vec<Option<Value>>,
    positions: Option<Bound<'py, PyDict>>,
    row: Vec<(Text, Value)>,
}

impl<'py> Builder<'py> {
    /// Takes the attributes of the next vertex or edge, and returns what stands under the `structural` keys.
    fn read<'a, const N: usize>(
        &mut self,
        row: &Object<'a>,
        structural: [&str; N],
    ) -> PyResult<[Option<Object<'a>>; N]> {
        let (row, mut taken) = (dictionary(row, "a vertex or an edge")?, [const { None }; N]);
        check_size(1, row.len())?;
        for (key, item) in row {
            let name = name(&key)?;
            match structural.iter().position(|key| name == key) {
                Some(place) => taken[place] = Some(item),
                None => {
                    let value = value(&item, &name)?;
                    self.row.push((name, value));
                }
            }
        }
        Ok(taken)
    }

    /// The same where the structure is known apart. An attribute with its name is kept, unless it only repeats it.
    fn read_beside<const N: usize>(
        &mut self,
        row: &Object<'_>,
        side: Side,
        structure: [(&str, &Object<'_>); N],
    ) -> PyResult<()> {
        for (item, (name, _)) in self.read(row, structure.map(|(name, _)| name))?.into_iter().zip(structure) {
            if let Some(item) = item.filter(|item| !structure.iter().any(|(_, own)| item.eq(own).unwrap_or(false))) {
                self.row.push((side.unreserved(name.into()), value(&item, name)?));
            }
        }
        Ok(())
    }

    fn add_vertex(&mut self, py: Python<'py>, id: Option<Object<'py>>) -> PyResult<()> {
        let position = self.vertices.push(self.row.drain(..));
        check_size(self.vertices.len(), self.vertices.columns().len())?;
        if self.positions.is_none() && id.as_ref().is_none_or(|id| small(id) == Some(position)) {
            return Ok(());
        }
        let id = id.unwrap_or_else(|| PyInt::new(py, position).into_any());
        let positions = self.positions.get_or_insert_with(|| PyDict::new(py));
        for earlier in self.ids.len()..position {
            positions.set_item(earlier, earlier)?;
            self.ids.push(Some(earlier.into()));
        }
        positions.set_item(hashable(&id)?, position)?;
        if positions.len() == position {
            return Err(InputError::new_err(format!("the vertex id {id:?} is repeated")));
        }
        self.ids.push(Some(identifier(&id)?));
        Ok(())
    }

    fn position(&self, id: &Object<'py>) -> PyResult<u32> {
        let found = match &self.positions {
            Some(positions) => positions.get_item(hashable(id)?)?.and_then(|position| small(&position)),
            None => small(id).or_else(|| {
                id.extract::<f64>().ok().filter(|id| *id >= 0.0 && id.fract() == 0.0).map(|id| id as usize)
            }),
        };
        let unknown = || InputError::new_err(format!("an edge ends at vertex {id:?}, which its graph does not have"));
        found.filter(|&position| position < self.vertices.len()).map(|position| position as u32).ok_or_else(unknown)
    }

    fn add_edge(&mut self, ends: [u32; 2]) -> PyResult<()> {
        self.ends.push(ends);
        self.edges.push(self.row.drain(..));
        check_size(self.edges.len(), self.edges.columns().len())
    }

    fn finish(mut self) -> PyResult<Graph> {
        if !self.ids.is_empty() {
            self.vertices.set_column("id", self.ids);
        }
        assemble(self.vertices, self.ends, self.edges)
    }
}

pub fn assemble(vertices: Table, ends: Vec<[u32; 2]>, edges: Table) -> PyResult<Graph> {
    Graph::from_tables("", vertices, ends, edges).map_err(|error| InputError::new_err(error.to_string()))
}

/// Any hashable object may be a vertex or an edge's key in networkx. One that is no value is kept as its text.
fn identifier(id: &Object<'_>) -> PyResult<Value> {
    value(id, "id").or_else(|_| name(id).map(Value::Text))
}

#[inline]
fn small(id: &Object<'_>) -> Option<usize> {
    id.is_exact_instance_of::<PyInt>().then(|| id.extract().ok()).flatten()
}

/// A tuple that has been through JSON is a list.
fn hashable<'py>(id: &Object<'py>) -> PyResult<Object<'py>> {
    let Ok(list) = id.cast::<PyList>() else { return Ok(id.clone()) };
    // This bounds the recursion.
    value(id, "id")?;
    Ok(PyTuple::new(id.py(), list.iter().map(|item| hashable(&item)).collect::<PyResult<Vec<_>>>()?)?.into_any())
}

/// Sets properties, of which `id` names a graph that has no name yet.
pub fn describe(graph: &mut Graph, properties: &Object<'_>) -> PyResult<()> {
    let properties = dictionary(properties, "a graph's properties")?;
    check_size(1, graph.properties().len() + properties.len())?;
    for (key, item) in properties {
        let name = name(&key)?;
        match value(&item, &name)? {
            id if name == "id" && graph.id.trim().is_empty() => graph.id = id.label().unwrap_or_default(),
            value => graph.set_property(&name, value),
        }
    }
    Ok(())
}

pub fn from_node_link(object: &Bound<'_, PyDict>) -> PyResult<Graph> {
    let py = object.py();
    let others = object.copy()?;
    let take = |key| -> PyResult<_> {
        let found = others.get_item(key)?;
        found.as_ref().map(|_| others.del_item(key)).transpose()?;
        Ok(found.filter(|found| !found.is_none()))
    };
    let flag = |key| take(key)?.map(|flag| flag.is_truthy()).transpose();
    let missing = || InputError::new_err("the dictionary has no `nodes`, so it is not a graph in node-link form");
    let nodes = take(intern!(py, "nodes"))?.ok_or_else(missing)?;
    let edges = match (take(intern!(py, "edges"))?, take(intern!(py, "links"))?) {
        (Some(_), Some(_)) => return Err(InputError::new_err("the dictionary has both `edges` and `links`")),
        (None, None) if others.contains("adjacency")? => {
            return Err(InputError::new_err("the dictionary has `adjacency` but no `edges`, as node-link form has"));
        }
        (edges, links) => edges.or(links),
    };

    let mut builder = Builder::default();
    for (place, node) in nodes.try_iter()?.enumerate() {
        let [id] = builder.read(&node?, ["id"]).map_err(|error| within(py, format_args!("node {place}"), error))?;
        builder.add_vertex(py, id)?;
    }
    for (place, edge) in edges.map(|edges| edges.try_iter()).transpose()?.into_iter().flatten().enumerate() {
        let ends = builder.read(&edge?, ["source", "target"]);
        let [Some(source), Some(target)] = ends.map_err(|error| within(py, format_args!("edge {place}"), error))?
        else {
            return Err(InputError::new_err(format!("edge {place} lacks its `source` or its `target`")));
        };
        builder.add_edge([builder.position(&source)?, builder.position(&target)?])?;
    }
    let mut graph = builder.finish()?;
    (graph.directed, graph.multigraph) = (flag(intern!(py, "directed"))?, flag(intern!(py, "multigraph"))?);
    take(intern!(py, "graph"))?.map(|properties| describe(&mut graph, &properties)).transpose()?;
    describe(&mut graph, &others)?;
    Ok(graph)
}

pub fn from_networkx(object: &Object<'_>) -> PyResult<Graph> {
    let py = object.py();
    let is_multigraph = object.call_method0(intern!(py, "is_multigraph"))?.is_truthy()?;
    let mut builder = Builder::default();
    let is_directed = object.call_method0(intern!(py, "is_directed"))?.is_truthy()?;
    for node in object.getattr(intern!(py, "nodes"))?.call1((true,))?.try_iter()? {
        let (id, row): (Object<'_>, Object<'_>) = node?.extract()?;
        let read = builder.read_beside(&row, Side::Vertex, [("id", &id)]);
        read.map_err(|error| within(py, format_args!("node {id:?}"), error))?;
        builder.add_vertex(py, Some(id))?;
    }
    // The view of the edges runs in Python, and takes several times as long. Their order is the same.
    let mut is_done = vec![false; builder.vertices.len()];
    for adjacent in object.call_method0(intern!(py, "adjacency"))?.try_iter()? {
        let (source, neighbors): (Object<'_>, Object<'_>) = adjacent?.extract()?;
        let from = builder.position(&source)?;
        for (target, data) in dictionary(&neighbors, "a node's neighbors")? {
            let to = builder.position(&target)?;
            let mut add = |key: Option<Object<'_>>, row: &Object<'_>| {
                builder.row.extend(key.map(|key| identifier(&key)).transpose()?.map(|key| ("key".into(), key)));
                let read = builder.read_beside(row, Side::Edge, [("source", &source), ("target", &target)]);
                read.map_err(|error| within(py, format_args!("edge ({source:?}, {target:?})"), error))?;
                builder.add_edge([from, to])
            };
            match (is_done[to as usize], is_multigraph) {
                (true, _) => {}
                (false, false) => add(None, &data)?,
                (false, true) => {
                    dictionary(&data, "parallel edges")?.iter().try_for_each(|(key, row)| add(Some(key), &row))?
                }
            }
        }
        is_done[from as usize] = !is_directed;
    }
    let mut graph = builder.finish()?;
    graph.directed = Some(is_directed);
    graph.multigraph = Some(is_multigraph);
    describe(&mut graph, &object.getattr(intern!(py, "graph"))?)?;
    Ok(graph)
}

/// A vertex's id, with tuples for lists so that it can be a key.
pub fn vertex_id<'py>(py: Python<'py>, graph: &Graph, vertex: usize) -> PyResult<Object<'py>> {
    hashable(&to_python(py, &graph.vertex_id(vertex))?)
}

/// The dictionary that the native text form spells.
pub fn to_node_link<'py>(py: Python<'py>, graph: &Graph) -> PyResult<Bound<'py, PyDict>> {
    let row = |table: &Table, row, leading: &[(&str, usize)]| -> PyResult<_> {
        let map = PyDict::new(py);
        leading.iter().try_for_each(|&(key, vertex)| map.set_item(key, vertex_id(py, graph, vertex)?))?;
        for (name, value) in table.row(row).filter(|(name, _)| leading.iter().all(|(key, _)| key != name)) {
            map.set_item(name, to_python(py, value)?)?;
        }
        Ok(map)
    };
    let (object, properties) = (PyDict::new(py), to_dictionary(py, graph.properties())?);
    for (key, said) in [("directed", graph.directed), ("multigraph", graph.multigraph)] {
        said.map(|truth| object.set_item(key, truth)).transpose()?;
    }
    properties.set_item("id", graph.id.as_str())?;
    object.set_item("graph", properties)?;
    graph.property("id").map(|id| object.set_item("id", to_python(py, id)?)).transpose()?;
    let nodes = (0..graph.vertices().len()).map(|vertex| row(graph.vertices(), vertex, &[("id", vertex)]));
    object.set_item("nodes", nodes.collect::<PyResult<Vec<_>>>()?)?;
    let edges = graph.ends().iter().enumerate().map(|(edge, &[source, target])| {
        row(graph.edges(), edge, &[("source", source as usize), ("target", target as usize)])
    });
    object.set_item("edges", edges.collect::<PyResult<Vec<_>>>()?)?;
    Ok(object)
}
