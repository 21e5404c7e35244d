//! The calls that read a store. The package's Python code gives them their defaults and their result types.

use std::path::PathBuf;
use std::sync::Arc;

use edgematch::{Condition, Control, Error, Graph, Reach, Search, Snapshot, Value};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::errors::{parse, raise};
use crate::found::{Bounds, Found, bounds};
use crate::graph::PyGraph;
use crate::inputs::{Converter, Input};
use crate::pair::PyComparer;
use crate::runtime::run;
use crate::schema;
use crate::value::{Object, strings, to_python};

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Distances, columns and row offsets, and the number of columns.
type SparseRows<'py> = (Array<'py, f64>, Array<'py, usize>, Array<'py, usize>, usize);
type NearPairs = Vec<(String, String, f64)>;
/// The radius, each graph's id, cluster and whether it is a core graph, and each cluster's representative.
type Clusters = (f64, Vec<(String, Option<usize>, bool)>, Vec<String>);
/// The fields of `edgematch.Fitness`.
type Fitness = (usize, f64, f64);
/// The fields of `edgematch.Prediction`.
type Vote<'py> = (String, Object<'py>, usize, Object<'py>, Option<bool>);

#[pyclass(name = "Snapshot", module = "edgematch._native", frozen)]
pub struct PySnapshot {
    pub snapshot: Snapshot,
    pub pool: Arc<ThreadPool>,
}

/// A `where` argument, parsed.
struct Only(Option<Condition>);

impl Only {
    fn new(condition: Option<&str>) -> PyResult<Self> {
        condition.map(parse).transpose().map(Self)
    }

    fn apply<'a, Q, S>(self, search: Search<'a, Q, S>, control: &Control) -> Search<'a, Q, S> {
        self.0.into_iter().fold(search.control(control), Search::filter)
    }
}

/// The radius, if there is one.
fn reach(k: usize, radius: Option<f64>) -> Reach {
    radius.map_or(Reach::Nearest(k), Reach::Within)
}

impl PySnapshot {
    pub fn converter(&self) -> Converter<'_> {
        Converter { pool: &self.pool, options: self.snapshot.read_options() }
    }

    fn queries(&self, queries: Option<&Object<'_>>) -> PyResult<Option<Vec<Graph>>> {
        queries.map(|queries| self.converter().many(queries)).transpose()
    }
}

#[pymethods]
impl PySnapshot {
    fn __len__(&self) -> usize {
        self.snapshot.len()
    }

    fn schema(&self) -> PyResult<String> {
        schema::to_json(self.snapshot.schema())
    }

    fn contains(&self, id: &str) -> PyResult<bool> {
        self.snapshot.contains(id).map_err(raise)
    }

    fn get(&self, id: &str) -> PyResult<PyGraph> {
        let graph = self.snapshot.get(id).map_err(raise)?;
        graph.map(PyGraph).ok_or_else(|| raise(Error::UnknownId { id: id.into() }))
    }

    /// One graph, read as this store's own were.
    fn convert(&self, graph: &Object<'_>) -> PyResult<PyGraph> {
        self.converter().one(graph.py(), Input::of(graph)?).map(PyGraph)
    }

    fn comparer(&self) -> PyComparer {
        PyComparer { comparer: self.snapshot.comparer(), schema: self.snapshot.schema().clone() }
    }

    #[pyo3(signature = (condition))]
    fn ids(&self, py: Python<'_>, condition: Option<&str>) -> PyResult<Vec<String>> {
        match Only::new(condition)? {
            Only(None) => run(py, |_| self.snapshot.ids().map(|id| id.map(String::from)).collect()),
            only => run(py, |control| only.apply(self.snapshot.mine(), control).ids().map(strings)),
        }
    }

    /// With a `budget`, under the edit distance.
    #[pyo3(signature = (queries, k, radius, condition, method, budget))]
    fn search(
        &self,
        queries: &Object<'_>,
        k: usize,
        radius: Option<f64>,
        condition: Option<&str>,
        method: &str,
        budget: Option<u64>,
    ) -> PyResult<Vec<Found>> {
        let (py, only, method) = (queries.py(), Only::new(condition)?, parse(method)?);
        let queries = self.converter().many(queries)?;
        run(py, |control| {
            let search = only.apply(self.snapshot.search_batch(&queries), control).method(method);
            let answers = match (budget, radius) {
                (None, None) => search.nearest(k)?.into_iter().map(Ok).collect(),
                (None, Some(radius)) => search.within(radius)?.into_iter().map(Ok).collect(),
                (Some(budget), None) => search.edit_distance().budget(budget).nearest(k)?,
                (Some(budget), Some(radius)) => search.edit_distance().budget(budget).within(radius)?,
            };
            queries.iter().zip(answers).map(|(query, answer)| Found::near(query.id.clone(), answer)).collect()
        })
    }

    #[pyo3(signature = (queries, k, combine, condition, method))]
    fn best_matches(
        &self,
        queries: &Object<'_>,
        k: usize,
        combine: &str,
        condition: Option<&str>,
        method: &str,
    ) -> PyResult<Vec<Found>> {
        let (py, only, method) = (queries.py(), Only::new(condition)?, parse(method)?);
        let (combine, queries) = (parse(combine)?, self.converter().many(queries)?);
        run(py, |control| {
            let search = only.apply(self.snapshot.best_matches_batch(&queries), control);
            let answers = search.method(method).combine(combine).top(k)?;
            Ok(queries.iter().zip(answers).map(|(query, matches)| Found::best(query.id.clone(), matches)).collect())
        })
    }

    #[pyo3(signature = (radius, condition, budget))]
    fn join(
        &self,
        py: Python<'_>,
        radius: f64,
        condition: Option<&str>,
        budget: Option<u64>,
    ) -> PyResult<(NearPairs, Vec<Bounds>)> {
        let only = Only::new(condition)?;
        run(py, |control| {
            let (all, mut pairs, mut open) = (only.apply(self.snapshot.mine(), control), Vec::new(), Vec::new());
            let join = match budget {
                Some(budget) => all.edit_distance().budget(budget).join(radius)?,
                None => all.join(radius)?,
            };
            for pair in join {
                match pair {
                    Ok(pair) => pairs.push((pair.a.into(), pair.b.into(), pair.distance)),
                    Err(Error::Undecided(left)) => open.extend(bounds(&left)),
                    Err(error) => return Err(error),
                }
            }
            Ok((pairs, open))
        })
    }

    #[pyo3(signature = (radius, min_points, condition))]
    fn cluster(
        &self,
        py: Python<'_>,
        radius: Option<f64>,
        min_points: usize,
        condition: Option<&str>,
    ) -> PyResult<Clusters> {
        let only = Only::new(condition)?;
        let found = run(py, |control| only.apply(self.snapshot.mine(), control).cluster(radius, min_points))?;
        let graphs = found.graphs.into_iter().map(|graph| (graph.id.into(), graph.cluster, graph.core)).collect();
        Ok((found.radius, graphs, strings(found.clusters.into_iter().map(|cluster| cluster.representative))))
    }

    #[pyo3(signature = (queries, by, k, condition))]
    fn classify<'py>(
        &self,
        py: Python<'py>,
        queries: Option<Object<'_>>,
        by: &str,
        k: usize,
        condition: Option<&str>,
    ) -> PyResult<Vec<Vote<'py>>> {
        let (only, queries) = (Only::new(condition)?, self.queries(queries.as_ref())?);
        let predictions = run(py, |control| match &queries {
            Some(queries) => only.apply(self.snapshot.search_batch(queries), control).classify(by, k),
            None => only.apply(self.snapshot.mine(), control).classify(by, k),
        })?;
        let class = |class: &Option<Value>| to_python(py, class.as_ref().unwrap_or(&Value::Null));
        let votes = predictions.iter().map(|own| {
            Ok((own.query.to_string(), class(&own.predicted)?, own.votes, class(&own.actual)?, own.is_correct()))
        });
        votes.collect()
    }

    /// The rows one after another, and how many they are. NumPy takes over the memory.
    #[pyo3(signature = (condition))]
    fn matrix<'py>(&self, py: Python<'py>, condition: Option<&str>) -> PyResult<(Array<'py, f64>, usize)> {
        let only = Only::new(condition)?;
        let matrix = run(py, |control| only.apply(self.snapshot.mine(), control).matrix())?;
        Ok((matrix.values.into_pyarray(py), matrix.ids.len()))
    }

    #[pyo3(signature = (queries, k, radius, condition))]
    fn neighbors<'py>(
        &self,
        py: Python<'py>,
        queries: Option<Object<'_>>,
        k: usize,
        radius: Option<f64>,
        condition: Option<&str>,
    ) -> PyResult<SparseRows<'py>> {
        let (only, queries, reach) = (Only::new(condition)?, self.queries(queries.as_ref())?, reach(k, radius));
        let graph = run(py, |control| match &queries {
            Some(queries) => only.apply(self.snapshot.search_batch(queries), control).neighbor_graph(reach),
            None => only.apply(self.snapshot.mine(), control).neighbor_graph(reach),
        })?;
        let (columns, offsets) = (graph.columns.into_pyarray(py), graph.offsets.into_pyarray(py));
        Ok((graph.distances.into_pyarray(py), columns, offsets, graph.ids.len()))
    }

    /// The schema, the fitness before and after, and how many graphs it was learned from.
    #[pyo3(signature = (queries, by, condition))]
    fn tune(
        &self,
        py: Python<'_>,
        queries: Option<Object<'_>>,
        by: &str,
        condition: Option<&str>,
    ) -> PyResult<(String, [Fitness; 2], usize)> {
        let (only, queries) = (Only::new(condition)?, self.queries(queries.as_ref())?);
        let tuning = run(py, |control| match &queries {
            Some(queries) => only.apply(self.snapshot.search_batch(queries), control).tune(by),
            None => only.apply(self.snapshot.mine(), control).tune(by),
        })?;
        let fitness = [tuning.before, tuning.after].map(|own| (own.k, own.accuracy, own.loss));
        Ok((schema::to_json(&tuning.schema)?, fitness, tuning.graphs))
    }

    fn check(&self, py: Python<'_>) -> PyResult<()> {
        run(py, |control| self.snapshot.check(control))
    }

    fn backup(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, |control| self.snapshot.backup(path, control))
    }
}
