//! The answer to one query, kept in Rust until Python asks for a part of it.

use edgematch::{Error, Hits, Match, Stats, Text, Undecided};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::raise;
use crate::graph::PyGraph;
use crate::value::to_dictionary;

/// The fields of `edgematch.Bounds`.
pub type Bounds = (String, String, f64, f64);

pub fn bounds(undecided: &Undecided) -> Vec<Bounds> {
    let graphs = undecided.graphs.iter();
    graphs.map(|graph| (undecided.query.to_string(), graph.id.to_string(), graph.lower, graph.upper)).collect()
}

enum List {
    Near(Hits),
    Best(Hits<Match>),
}

#[pyclass(module = "edgematch._native", frozen)]
pub struct Found {
    query: Text,
    list: List,
    #[pyo3(get)]
    undecided: Vec<Bounds>,
}

impl Found {
    /// An undecided answer is one too: its exact hits, and the bounds of the others.
    pub fn near(query: Text, answer: edgematch::Result<Hits>) -> edgematch::Result<Self> {
        match answer {
            Err(Error::Undecided(left)) => Ok(Self { query, undecided: bounds(&left), list: List::Near(left.hits) }),
            other => Ok(Self { query, undecided: Vec::new(), list: List::Near(other?) }),
        }
    }

    pub fn best(query: Text, matches: Hits<Match>) -> Self {
        Self { query, undecided: Vec::new(), list: List::Best(matches) }
    }
}

fn at<H>(hits: &[H], place: usize) -> PyResult<&H> {
    hits.get(place).ok_or_else(|| PyIndexError::new_err("no hit has this rank"))
}

#[pymethods]
impl Found {
    #[getter]
    fn query(&self) -> &str {
        &self.query
    }

    /// Each hit's id, with its distance or score.
    #[getter]
    fn rows(&self) -> Vec<(&str, f64)> {
        match &self.list {
            List::Near(hits) => hits.iter().map(|hit| (hit.id.as_str(), hit.distance)).collect(),
            List::Best(hits) => hits.iter().map(|hit| (hit.id.as_str(), hit.score)).collect(),
        }
    }

    #[getter]
    fn stats(&self) -> (u64, u64, u64, f64) {
        let Stats { filtered, candidates, refined, elapsed, .. } = match &self.list {
            List::Near(hits) => hits.stats,
            List::Best(hits) => hits.stats,
        };
        (filtered, candidates, refined, elapsed.as_secs_f64())
    }

    fn graph(&self, place: usize) -> PyResult<PyGraph> {
        let graph = match &self.list {
            List::Near(hits) => at(hits, place)?.graph(),
            List::Best(hits) => at(hits, place)?.graph(),
        };
        graph.map(PyGraph).map_err(raise)
    }

    fn properties<'py>(&self, py: Python<'py>, place: usize) -> PyResult<Bound<'py, PyDict>> {
        let properties = match &self.list {
            List::Near(hits) => at(hits, place)?.properties(),
            List::Best(hits) => at(hits, place)?.properties(),
        };
        to_dictionary(py, &properties.map_err(raise)?)
    }

    /// Empty unless these are best matches.
    fn partners(&self, py: Python<'_>, place: usize) -> PyResult<Vec<Option<(usize, f64)>>> {
        let List::Best(hits) = &self.list else { return Ok(Vec::new()) };
        let hit = at(hits, place)?;
        let partners = py.detach(|| hit.partners()).map_err(raise)?;
        Ok(partners.into_iter().map(|partner| partner.map(|partner| (partner.vertex, partner.similarity))).collect())
    }
}
