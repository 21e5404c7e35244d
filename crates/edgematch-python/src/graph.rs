//! The class `Graph`.

use std::sync::Arc;

use edgematch::formats::molecule;
use edgematch::{Declaration, Graph, Profile, Side, Text};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::arrays::from_arrays;
use crate::errors::raise;
use crate::inputs::relabel;
use crate::linked::{from_node_link, to_node_link};
use crate::schema::kind;
use crate::value::{Object, to_dictionary};

/// A [`Profile`] as pickle takes it: the extractor, and each attribute's side, name, kind, weight and scale.
type PlainProfile = (Option<String>, Vec<(bool, String, Option<String>, f64, Option<f64>)>);

/// An attributed graph that never changes.
///
/// `vertices` is an array with a row for each vertex, a dictionary of such arrays by attribute name, or a count.
/// `edge_index` has the shape (2, edges), and `edges` gives their attributes as `vertices` does. Unless the graph is
/// `directed` or a `multigraph`, edges that repeat or mirror each other with equal values are one.
#[pyclass(name = "Graph", module = "edgematch", frozen)]
pub struct PyGraph(pub Graph);

#[pymethods]
impl PyGraph {
    #[new]
    #[pyo3(signature = (vertices=None, edge_index=None, edges=None, *, id=None, properties=None, directed=false, multigraph=false))]
    fn new(
        vertices: Option<Object<'_>>,
        edge_index: Option<Object<'_>>,
        edges: Option<Object<'_>>,
        id: Option<Object<'_>>,
        properties: Option<Object<'_>>,
        directed: bool,
        multigraph: bool,
    ) -> PyResult<Self> {
        let mut graph = from_arrays(vertices.as_ref(), edge_index.as_ref(), edges.as_ref(), !directed && !multigraph)?;
        (graph.directed, graph.multigraph) = (Some(directed), multigraph.then_some(true));
        relabel(&mut graph, id.as_ref(), properties.as_ref())?;
        Ok(Self(graph))
    }

    /// The molecule of a SMILES text, which is also its id.
    #[staticmethod]
    fn from_smiles(text: &str) -> PyResult<Self> {
        molecule::from_smiles(text).map(Self).map_err(raise)
    }

    /// The molecule of a molfile or of one SDF record, whose title is its id.
    #[staticmethod]
    fn from_molfile(text: &str) -> PyResult<Self> {
        molecule::from_molfile(text).map(Self).map_err(raise)
    }

    /// Its name, which is empty if it has none yet.
    #[getter]
    fn id(&self) -> &str {
        &self.0.id
    }

    /// A copy of its properties, which serve filtering and display and are never compared.
    #[getter]
    fn properties<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        to_dictionary(py, self.0.properties())
    }

    /// How many vertices it has.
    #[getter]
    fn vertex_count(&self) -> usize {
        self.0.vertices().len()
    }

    /// How many edges it has.
    #[getter]
    fn edge_count(&self) -> usize {
        self.0.edges().len()
    }

    /// The graph as a node-link dictionary.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        to_node_link(py, &self.0)
    }

    /// The graph in networkx: a multigraph if it was one, or has parallel edges.
    fn to_networkx<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        py.import("edgematch._convert")?.call_method1("to_networkx", (self.to_dict(py)?,))
    }

    fn __eq__(&self, other: &Self) -> bool {
        let (a, b) = (&self.0, &other.0);
        (&a.id, a.directed == Some(true), a.properties(), a.vertices(), a.ends(), a.edges())
            == (&b.id, b.directed == Some(true), b.properties(), b.vertices(), b.ends(), b.edges())
    }

    fn __repr__(&self) -> String {
        format!("<Graph {:?}: {} vertices, {} edges>", self.id(), self.vertex_count(), self.edge_count())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (py, graph) = (this.py(), &this.get().0);
        let plain = |Declaration { side, name, kind, weight, scale }: &Declaration| {
            (*side == Side::Edge, name.to_string(), kind.map(|kind| kind.name().to_owned()), *weight, *scale)
        };
        let profile: Option<PlainProfile> = graph.profile.as_ref().map(|profile| {
            (profile.extractor.as_ref().map(Text::to_string), profile.attributes.iter().map(plain).collect())
        });
        let state = (to_node_link(py, graph)?, graph.id_is_generated, profile).into_pyobject(py)?;
        Ok((this.get_type().getattr("_restore")?, state.into_any()))
    }

    #[classmethod]
    fn _restore(
        _class: &Bound<'_, PyType>,
        node_link: &Bound<'_, PyDict>,
        id_is_generated: bool,
        profile: Option<PlainProfile>,
    ) -> PyResult<Self> {
        let mut graph = from_node_link(node_link)?;
        graph.id_is_generated = id_is_generated;
        if let Some((extractor, plain)) = profile {
            let attributes = plain.into_iter().map(|(on_edge, name, word, weight, scale)| {
                let (side, kind) = (Side::BOTH[usize::from(on_edge)], word.as_deref().map(kind).transpose()?);
                Ok(Declaration { side, name: name.into(), kind, weight, scale })
            });
            let attributes = attributes.collect::<PyResult<_>>()?;
            graph.profile = Some(Arc::new(Profile { extractor: extractor.map(Text::from), attributes }));
        }
        Ok(Self(graph))
    }
}
