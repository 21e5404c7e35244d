//! A store's handle, and the calls that change it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use edgematch::formats::{Format, IdFrom, Regions};
use edgematch::{Batch, Commit, Control, Graph, OnConflict, Store};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::ThreadPool;

use crate::errors::{InputError, parse, raise, within};
use crate::inputs::{Converter, Input, relabel};
use crate::runtime::{pool, run, run_under};
use crate::schema;
use crate::snapshot::PySnapshot;
use crate::value::Object;

/// Converted graphs go to the batch once they have this many vertices and edges.
const CHUNK_PARTS: usize = 1 << 16;

/// The fields of `edgematch.Commit`.
type Report = (usize, usize, usize, usize, usize, bool, Vec<String>, Vec<String>, Vec<String>);

fn report(commit: Commit, invalid: Vec<String>) -> Report {
    let Commit { added, replaced, skipped, deleted, graphs, fitted, not_compared, outgrown, .. } = commit;
    (added, replaced, skipped, deleted, graphs, fitted, not_compared, outgrown, invalid)
}

/// The choices of a load that apply only to files.
pub struct FileOptions {
    pub format: Option<Format>,
    pub regions: Option<Regions>,
    pub id_from: Option<IdFrom>,
}

impl FileOptions {
    pub fn new(format: Option<&str>, regions: Option<&str>, id_from: Option<&str>) -> PyResult<Self> {
        let (format, regions) = (format.map(parse).transpose()?, regions.map(parse).transpose()?);
        Ok(Self { format, regions, id_from: id_from.map(IdFrom::from) })
    }
}

#[pyclass(name = "Store", module = "edgematch._native", frozen)]
pub struct PyStore {
    store: Store,
    pool: Arc<ThreadPool>,
}

#[pymethods]
impl PyStore {
    /// Opens a store; with `schema`, plans a new one that appears with its first commit.
    #[new]
    #[pyo3(signature = (path, threads, lock_timeout, schema))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        threads: usize,
        lock_timeout: f64,
        schema: Option<Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let (pool, schema) = (pool(py, threads)?, schema.as_ref().map(schema::options).transpose()?);
        let timeout = Duration::try_from_secs_f64(lock_timeout.clamp(f64::MIN, 1e9))
            .map_err(|_| PyValueError::new_err("invalid lock_timeout: it is a number of seconds from 0 up"))?;
        let options = Store::options().thread_pool(pool.clone()).lock_timeout(timeout);
        let store = py.detach(|| match schema {
            Some(schema) => options.create_on_commit(path, schema),
            None => options.open(path),
        });
        Ok(Self { store: store.map_err(raise)?, pool })
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<PySnapshot> {
        Ok(PySnapshot { snapshot: py.detach(|| self.store.snapshot()).map_err(raise)?, pool: self.pool.clone() })
    }

    /// `items` yields each graph or path with its new id and further properties, or None for those.
    #[pyo3(signature = (items, on_conflict, skip_invalid, format, regions, id_from))]
    fn add(
        &self,
        items: &Object<'_>,
        on_conflict: &str,
        skip_invalid: bool,
        format: Option<&str>,
        regions: Option<&str>,
        id_from: Option<&str>,
    ) -> PyResult<Report> {
        let (py, on_conflict) = (items.py(), parse(on_conflict)?);
        let (files, snapshot) = (FileOptions::new(format, regions, id_from)?, self.snapshot(py)?);
        let mut converter = snapshot.converter();
        converter.options.format = files.format;
        converter.options.regions = snapshot.snapshot.regions(files.regions).map_err(raise)?;

        let mut adding = Adding::new(&self.store, on_conflict, skip_invalid);
        // Paths are held back for as long as nothing else comes, since a load of files alone streams them.
        let (mut paths, mut only_paths) = (Vec::new(), true);
        for (place, item) in items.try_iter()?.enumerate() {
            py.check_signals()?;
            let input = match labelled(&converter, &item?) {
                Err(error) if skip_invalid && error.is_instance_of::<InputError>(py) => {
                    adding.invalid.push(format!("graph {place}: {}", error.value(py)));
                    continue;
                }
                other => other.map_err(|error| within(py, format_args!("graph {place}"), error))?,
            };
            let graph = match input {
                Input::Path(path) => {
                    paths.push(path);
                    continue;
                }
                Input::Graph(_) if files.id_from.is_some() => {
                    return Err(PyValueError::new_err("`id_from` is for files alone; name other graphs with `ids`"));
                }
                Input::Graph(graph) => graph,
            };
            only_paths = false;
            adding.push_files(py, &converter, &mut paths)?;
            adding.push(py, graph)?;
        }
        if only_paths && !paths.is_empty() {
            return adding.load(py, &paths, files);
        }
        adding.push_files(py, &converter, &mut paths)?;
        adding.commit(py)
    }

    fn delete(&self, py: Python<'_>, ids: Vec<String>) -> PyResult<Report> {
        run(py, |control| {
            let mut batch = self.store.write_with(control)?;
            ids.iter().try_for_each(|id| batch.delete(id))?;
            Ok(report(batch.commit()?, Vec::new()))
        })
    }

    fn refit(&self, py: Python<'_>, schema: &Bound<'_, PyDict>) -> PyResult<Report> {
        let options = schema::options(schema)?;
        run(py, |control| Ok(report(self.store.refit(options, control)?, Vec::new())))
    }

    fn compact(&self, py: Python<'_>) -> PyResult<()> {
        run(py, |control| self.store.compact(control))
    }
}

fn labelled(converter: &Converter<'_>, item: &Object<'_>) -> PyResult<Input> {
    let (object, id, properties): (Object<'_>, Option<Object<'_>>, Option<Object<'_>>) = item.extract()?;
    let input = Input::of(&object)?;
    if id.is_none() && properties.is_none() {
        return Ok(input);
    }
    let mut graph = converter.one(item.py(), input)?;
    relabel(&mut graph, id.as_ref(), properties.as_ref())?;
    Ok(Input::Graph(graph))
}

/// One batch that takes graphs a chunk at a time, so that the GIL is free while they are written.
struct Adding<'a> {
    store: &'a Store,
    on_conflict: OnConflict,
    skip_invalid: bool,
    /// One for all steps, as the batch keeps it.
    control: Control,
    batch: Option<Batch>,
    chunk: Vec<Graph>,
    parts: usize,
    invalid: Vec<String>,
}

impl<'a> Adding<'a> {
    fn new(store: &'a Store, on_conflict: OnConflict, skip_invalid: bool) -> Self {
        let (control, chunk, invalid) = (Control::new(), Vec::new(), Vec::new());
        Self { store, on_conflict, skip_invalid, control, batch: None, chunk, parts: 0, invalid }
    }

    fn push(&mut self, py: Python<'_>, graph: Graph) -> PyResult<()> {
        self.parts += 1 + graph.vertices().len() + graph.edges().len();
        self.chunk.push(graph);
        if self.parts >= CHUNK_PARTS {
            self.batch = Some(self.flush(py)?);
        }
        Ok(())
    }

    fn push_files(&mut self, py: Python<'_>, converter: &Converter<'_>, paths: &mut Vec<PathBuf>) -> PyResult<()> {
        let graphs = converter.read(py, &std::mem::take(paths), self.skip_invalid.then_some(&mut self.invalid))?;
        graphs.into_iter().try_for_each(|graph| self.push(py, graph))
    }

    /// Adds the chunk, and hands over the batch.
    fn flush(&mut self, py: Python<'_>) -> PyResult<Batch> {
        self.parts = 0;
        run_under(py, &self.control.clone(), |control| {
            let mut batch = self.batch.take().map_or_else(|| self.store.write_with(control), Ok)?;
            batch.on_conflict(self.on_conflict);
            for graph in self.chunk.drain(..) {
                match batch.add(graph) {
                    Err(error) if self.skip_invalid && error.is_skippable() => self.invalid.push(error.to_string()),
                    other => _ = other?,
                }
            }
            Ok(batch)
        })
    }

    fn commit(mut self, py: Python<'_>) -> PyResult<Report> {
        let batch = self.flush(py)?;
        Ok(report(run_under(py, &self.control, |_| batch.commit())?, self.invalid))
    }

    fn load(mut self, py: Python<'_>, paths: &[PathBuf], files: FileOptions) -> PyResult<Report> {
        let loaded = run(py, |control| {
            let load = self.store.load(paths).format(files.format).regions(files.regions).id_from(files.id_from);
            let load = load.on_conflict(self.on_conflict).control(control);
            if self.skip_invalid { load.skip_invalid(|error| self.invalid.push(error.to_string())) } else { load }.run()
        })?;
        Ok(report(loaded.commit, self.invalid))
    }
}
