//! The collections that are measured.

use std::fmt;
use std::path::Path;

use edgematch::{Graph, SchemaOptions, Snapshot, Store};
use edgematch_formats::ReadOptions;
use fastrand::Rng;

use crate::report::literal;
use crate::{Result, synthetic};

/// Graphs and their queries, at least one of each. It displays as its name in Markdown.
pub struct Set {
    pub name: String,
    pub graphs: Vec<Graph>,
    /// In a seeded random order, so that the first few are a fair sample.
    pub queries: Vec<Graph>,
}

/// At least one set, by name.
pub struct Sets(Vec<Set>);

impl Sets {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut sets = Vec::new();
        for entry in folder.read_dir().map_err(|cause| format!("{}: {cause}", folder.display()))? {
            let path = entry?.path();
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            let Some(name) = file.strip_suffix(".gz").unwrap_or(&file).strip_suffix(".jsonl") else { continue };
            let beside = ["", ".gz"].map(|end| folder.join(format!("{name}.queries.jsonl{end}")));
            let Some(queries) = beside.iter().find(|path| path.is_file()) else { continue };
            let mut set = Set { name: name.into(), graphs: read(&path)?, queries: read(queries)? };
            Rng::with_seed(1).shuffle(&mut set.queries);
            sets.push(set);
        }
        sets.sort_by(|a, b| a.name.cmp(&b.name));
        sets.dedup_by(|a, b| a.name == b.name);
        if sets.is_empty() {
            return Err(format!("{}: it has no NAME.jsonl with a NAME.queries.jsonl", folder.display()).into());
        }
        Ok(Self(sets))
    }

    pub fn synthetic(size: usize) -> Result<Self> {
        Ok(Self(vec![synthetic::regions(size, 8..20)?, synthetic::molecules(size)?]))
    }

    pub fn all(&self) -> &[Set] {
        &self.0
    }

    /// The set of this name, or else the first.
    pub fn preferring(&self, name: &str) -> &Set {
        self.0.iter().find(|set| set.name == name).unwrap_or(&self.0[0])
    }
}

impl Set {
    /// A seeded sample of the graphs, for a job that takes `seconds` on all and grows with this power of their number.
    pub fn fitting(&self, seconds: f64, power: f64, allowance: f64) -> Vec<Graph> {
        let share = (allowance / seconds).powf(power.recip()).min(1.0);
        self.sample(((share * self.graphs.len() as f64) as usize).max(32))
    }

    /// A seeded sample of up to so many graphs, in their order.
    pub fn sample(&self, most: usize) -> Vec<Graph> {
        let mut places = Rng::with_seed(1).choose_multiple(0..self.graphs.len(), most.min(self.graphs.len()));
        places.sort_unstable();
        places.into_iter().map(|place| self.graphs[place].clone()).collect()
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&literal(&self.name))
    }
}

fn read(path: &Path) -> Result<Vec<Graph>> {
    let records = edgematch_formats::read(&[path], &ReadOptions::default());
    let graphs = records.map(|record| Ok(record?.graph)).collect::<Result<Vec<_>>>()?;
    if graphs.is_empty() { Err(format!("{}: no graph was read", path.display()).into()) } else { Ok(graphs) }
}

/// A temporary store that got these graphs in one commit.
pub fn store(graphs: &[Graph], schema: impl Into<SchemaOptions>) -> Result<Store> {
    let store = Store::temporary(schema)?;
    let mut batch = store.write()?;
    batch.extend(graphs)?;
    batch.commit()?;
    Ok(store)
}

pub fn snapshot(graphs: &[Graph], schema: impl Into<SchemaOptions>) -> Result<Snapshot> {
    Ok(store(graphs, schema)?.snapshot()?)
}
