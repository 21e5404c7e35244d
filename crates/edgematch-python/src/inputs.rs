//! Telling what kind of graph a Python object is, and reading the files among them.

use std::path::PathBuf;

use edgematch::formats::{self, ReadOptions, molecule};
use edgematch::{Control, Error, Graph, Value};
use pyo3::exceptions::{PyFileNotFoundError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rayon::ThreadPool;

use crate::errors::{InputError, raise, within};
use crate::graph::PyGraph;
use crate::linked::{assemble, describe, from_networkx, from_node_link};
use crate::runtime::run;
use crate::value::{Object, to_python, value};

pub enum Input {
    Graph(Graph),
    Path(PathBuf),
}

impl Input {
    pub fn of(object: &Object<'_>) -> PyResult<Self> {
        let py = object.py();
        let graph = if let Ok(own) = object.cast::<PyGraph>() {
            own.get().0.clone()
        } else if let Ok(node_link) = object.cast::<PyDict>() {
            from_node_link(node_link)?
        } else if let Ok(text) = object.cast::<PyString>() {
            return Self::of_text(text);
        } else if object.hasattr(intern!(py, "is_multigraph"))? {
            from_networkx(object)?
        } else if object.hasattr(intern!(py, "GetAtoms"))? {
            from_rdkit(object)?
        } else if object.hasattr(intern!(py, "__fspath__"))? {
            return Ok(Self::Path(object.extract()?));
        } else if object.is_none() {
            return Err(InputError::new_err("None is no graph; RDKit gives it for a molecule that it cannot read"));
        } else {
            let kinds =
                "an edgematch.Graph, a networkx graph, an RDKit molecule, SMILES, a node-link dictionary or a path";
            return Err(PyTypeError::new_err(format!("{} is no graph; give {kinds}", object.get_type())));
        };
        Ok(Self::Graph(graph))
    }

    /// Text is SMILES or a path, and is refused if it could be both.
    fn of_text(object: &Bound<'_, PyString>) -> PyResult<Self> {
        let path: PathBuf = object.extract()?;
        let text = path.to_string_lossy();
        let is_suffix = |end: &str| end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_lowercase());
        match (molecule::from_smiles(&text), path.exists()) {
            (Ok(graph), false) => Ok(Self::Graph(graph)),
            (Err(_), true) => Ok(Self::Path(path)),
            (Ok(_), true) => Err(InputError::new_err(format!(
                "{text:?} is both a path and SMILES; say which with pathlib.Path or Graph.from_smiles"
            ))),
            (Err(_), false) if text.rsplit_once('.').is_some_and(|(_, end)| is_suffix(end)) => {
                Err(PyFileNotFoundError::new_err(format!("{text}: there is no such file")))
            }
            (Err(error), false) => Err(InputError::new_err(format!("{error} (nor is there a file of that name)"))),
        }
    }
}

/// A molecule goes through SMILES, so that it is the very graph that the same molecule is in a file.
fn from_rdkit(object: &Object<'_>) -> PyResult<Graph> {
    let parts = object.py().import("edgematch._convert")?.call_method1("from_rdkit", (object,))?;
    let (smiles, atoms, title, fields): (String, Vec<usize>, Option<Object<'_>>, Vec<[String; 2]>) = parts.extract()?;
    let mut graph = molecule::from_smiles(&smiles).map_err(raise)?;
    if atoms.len() == graph.vertices().len() && !atoms.iter().copied().eq(0..atoms.len()) {
        let mut vertices = graph.vertices().clone();
        vertices.set_column("id", atoms.into_iter().map(|atom| Some(Value::from(atom))).collect());
        let mut numbered = assemble(vertices, graph.ends().to_vec(), graph.edges().clone())?;
        graph.properties().iter().for_each(|(name, value)| numbered.set_property(name, value.clone()));
        (numbered.id, numbered.directed, numbered.profile) = (graph.id, graph.directed, graph.profile);
        graph = numbered;
    }
    let properties = PyDict::new(object.py());
    for [name, text] in fields {
        if let Some(value) = molecule::field_value(text.trim()) {
            properties.set_item(name, to_python(object.py(), &value)?)?;
        }
    }
    relabel(&mut graph, title.as_ref(), Some(&properties))?;
    Ok(graph)
}

/// Gives a graph another id, and more properties.
pub fn relabel(graph: &mut Graph, id: Option<&Object<'_>>, properties: Option<&Object<'_>>) -> PyResult<()> {
    if let Some(id) = id {
        (graph.id, graph.id_is_generated) = (value(id, "id")?.label().unwrap_or_default(), false);
    }
    properties.map_or(Ok(()), |properties| describe(graph, properties))
}

/// Turns Python's objects into graphs in memory.
pub struct Converter<'a> {
    pub pool: &'a ThreadPool,
    pub options: ReadOptions,
}

impl Converter<'_> {
    /// Reads files together, so that tables of edges and of vertices pair up. Malformed records go to `invalid`, if given.
    pub fn read(
        &self,
        py: Python<'_>,
        paths: &[PathBuf],
        mut invalid: Option<&mut Vec<String>>,
    ) -> PyResult<Vec<Graph>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut read = |control: &Control| {
            let (mut graphs, mut records) = (Vec::new(), 0);
            for record in formats::read(paths, &self.options) {
                control.check()?;
                records += 1;
                match (record, &mut invalid) {
                    (Err(error), Some(invalid)) if error.is_record() => invalid.push(error.to_string()),
                    (record, _) => graphs.push(record?.graph),
                }
            }
            if records == 0 { Err(Error::NoGraphs { inputs: paths.into() }) } else { Ok(graphs) }
        };
        run(py, |control| self.pool.install(|| read(control)))
    }

    pub fn one(&self, py: Python<'_>, input: Input) -> PyResult<Graph> {
        let path = match input {
            Input::Graph(graph) => return Ok(graph),
            Input::Path(path) => path,
        };
        let [graph] = self.read(py, std::slice::from_ref(&path), None)?.try_into().map_err(|graphs: Vec<_>| {
            InputError::new_err(format!(
                "{}: there are {} graphs here, but one is wanted",
                path.display(),
                graphs.len()
            ))
        })?;
        Ok(graph)
    }

    pub fn many(&self, objects: &Object<'_>) -> PyResult<Vec<Graph>> {
        let (py, mut graphs, mut paths) = (objects.py(), Vec::new(), Vec::new());
        for (place, object) in objects.try_iter()?.enumerate() {
            py.check_signals()?;
            match Input::of(&object?).map_err(|error| within(py, format_args!("graph {place}"), error))? {
                Input::Graph(graph) => {
                    graphs.extend(self.read(py, &std::mem::take(&mut paths), None)?);
                    graphs.push(graph);
                }
                Input::Path(path) => paths.push(path),
            }
        }
        graphs.extend(self.read(py, &paths, None)?);
        Ok(graphs)
    }
}
