//! Comparing two graphs.

use edgematch::{Comparer, Error, Graph, Part, Schema};
use edgematch_report::Explanation;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::errors::raise;
use crate::found::{Bounds, bounds};
use crate::graph::PyGraph;
use crate::linked::vertex_id;
use crate::runtime::run;
use crate::schema;
use crate::value::Object;

/// The fields of `edgematch.Pair`.
type Pair<'py> = (&'static str, Object<'py>, Object<'py>, f64, Vec<(String, f64)>);

#[pyclass(name = "Comparer", module = "edgematch._native", frozen)]
pub struct PyComparer {
    pub comparer: Comparer,
    pub schema: Schema,
}

/// A vertex goes by its id, and an edge by those of its ends.
fn pair<'py>(
    py: Python<'py>,
    parts: [(&Graph, Option<Part>); 2],
    cost: f64,
    attributes: Vec<(String, f64)>,
) -> PyResult<Pair<'py>> {
    let [a, b] = parts.map(|(graph, part)| match part {
        Some(Part::Vertex(vertex)) => vertex_id(py, graph, vertex),
        Some(Part::Edge(edge)) => {
            let [source, target] = graph.ends()[edge].map(|end| vertex_id(py, graph, end as usize));
            Ok(PyTuple::new(py, [source?, target?])?.into_any())
        }
        None => Ok(py.None().into_bound(py)),
    });
    let has_edge = parts.iter().any(|(_, part)| matches!(part, Some(Part::Edge(_))));
    Ok((if has_edge { "edge" } else { "vertex" }, a?, b?, cost, attributes))
}

#[pymethods]
impl PyComparer {
    /// Compares under a schema that is fitted to `graphs`.
    #[new]
    fn new(py: Python<'_>, graphs: Vec<Py<PyGraph>>, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let options = schema::options(options)?;
        let fit = || options.fit(&graphs.iter().map(|graph| graph.get().0.clone()).collect::<Vec<_>>());
        let schema = py.detach(fit).map_err(raise)?;
        Ok(Self { comparer: Comparer::new(schema.clone()).map_err(raise)?, schema })
    }

    fn schema(&self) -> PyResult<String> {
        schema::to_json(&self.schema)
    }

    fn distance(&self, py: Python<'_>, a: &PyGraph, b: &PyGraph) -> PyResult<f64> {
        run(py, |control| self.comparer.clone().control(control).distance(&a.0, &b.0))
    }

    fn matching<'py>(&self, py: Python<'py>, a: &PyGraph, b: &PyGraph) -> PyResult<(f64, Vec<Pair<'py>>)> {
        let matching = run(py, |control| self.comparer.clone().control(control).matching(&a.0, &b.0))?;
        let pairs = matching.pairs.iter().map(|own| {
            let costs = own.attributes.iter().map(|cost| (cost.side.qualify(&cost.name), cost.cost));
            pair(py, [(&a.0, own.a), (&b.0, own.b)], own.cost, costs.collect())
        });
        Ok((matching.distance, pairs.collect::<PyResult<_>>()?))
    }

    /// The matching as a web page, or else as SVG.
    fn draw(&self, py: Python<'_>, a: &PyGraph, b: &PyGraph, as_page: bool) -> PyResult<String> {
        run(py, |control| {
            let matching = self.comparer.clone().control(control).matching(&a.0, &b.0)?;
            let explanation = Explanation::new(&self.schema, [&a.0, &b.0], &matching);
            Ok(if as_page { explanation.html() } else { explanation.svg() })
        })
    }

    /// The distance and its edits, unless there are bounds instead.
    fn edit_path<'py>(
        &self,
        py: Python<'py>,
        a: &PyGraph,
        b: &PyGraph,
        budget: u64,
    ) -> PyResult<(f64, Vec<Pair<'py>>, Vec<Bounds>)> {
        match run(py, |control| Ok(self.comparer.clone().control(control).budget(budget).edit_path(&a.0, &b.0)))? {
            Ok(path) => {
                let edits = path.edits.iter().map(|own| pair(py, [(&a.0, own.a), (&b.0, own.b)], own.cost, Vec::new()));
                Ok((path.distance, edits.collect::<PyResult<_>>()?, Vec::new()))
            }
            Err(Error::Undecided(left)) => Ok((f64::NAN, Vec::new(), bounds(&left))),
            Err(error) => Err(raise(error)),
        }
    }
}
