//! Classification on the IAM Graph Database (Riesen and Bunke, 2008), and DBSCAN on labelled collections.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use edgematch::formats::{self, ReadOptions};
use edgematch::{Compare, Control, Graph, Kind, Prediction, SchemaOptions, Store, Tuning, Value};

use crate::trees::Result;

/// The property that holds a graph's class.
const CLASS: &str = "class";
/// DBSCAN's minimum of points, which is the command's default.
pub const MIN_POINTS: usize = 5;

/// One of IAM's sets.
#[derive(Clone, Copy, Debug)]
pub struct Set {
    /// Its name.
    pub name: &'static str,
    /// The accuracy that IAM publishes for k-NN under the edit distance, in percent.
    pub published: f64,
    /// Where its lists are, below the folder of all sets.
    folder: &'static str,
    /// The attribute that holds sequences.
    sequence: Option<&'static str>,
}

/// The sets that are measured.
pub const SETS: [Set; 7] = [
    Set { name: "Letter low", published: 99.6, folder: "Letter/LOW", sequence: None },
    Set { name: "Letter med", published: 94.0, folder: "Letter/MED", sequence: None },
    Set { name: "Letter high", published: 90.0, folder: "Letter/HIGH", sequence: None },
    Set { name: "GREC", published: 95.5, folder: "GREC/data", sequence: None },
    Set { name: "AIDS", published: 97.3, folder: "AIDS/data", sequence: None },
    Set { name: "Protein", published: 65.5, folder: "Protein/data", sequence: Some("sequence") },
    Set { name: "Mutagenicity", published: 71.5, folder: "Mutagenicity/data", sequence: None },
];

/// What one set gave. Accuracies are in percent, on graphs that tuning never saw.
#[derive(Clone, Debug)]
pub struct Accuracy {
    /// How many graphs were scored.
    pub scored: usize,
    /// Under the fitted schema, by the nearest graph.
    pub untuned: f64,
    /// Under the tuned schema, with its k.
    pub tuned: f64,
    /// What was learned.
    pub tuning: Tuning,
    /// How long that took, in seconds.
    pub seconds: f64,
}

impl Set {
    /// Stores the training split, tunes with the validation split and scores the test split. A rehearsal leaves the test
    /// split unread: it tunes on the training split alone, and scores the validation split.
    pub fn measure(&self, root: &Path, is_rehearsal: bool) -> Result<Accuracy> {
        let folder = existing([self.folder.into(), format!("iam-{}", self.folder)].map(|name| root.join(name)))?;
        let training = read(&folder.join("train.cxl"))?;
        let validation = read(&existing(["validation.cxl", "valid.cxl"].map(|name| folder.join(name)))?)?;
        let options = self.sequence.iter().fold(SchemaOptions::default(), |all, name| all.kind(name, Kind::Sequence));
        let store = stored(&training, options)?;
        let (snapshot, started) = (store.snapshot()?, Instant::now());
        let tuning =
            if is_rehearsal { snapshot.mine().tune(CLASS) } else { snapshot.search_batch(&validation).tune(CLASS) }?;
        let seconds = started.elapsed().as_secs_f64();

        let scored = if is_rehearsal {
            validation
        } else {
            // The test list of AIDS names the graphs of the other splits too.
            let seen: HashSet<_> = training.iter().chain(&validation).map(|graph| &graph.id).collect();
            read(&folder.join("test.cxl"))?.into_iter().filter(|graph| !seen.contains(&graph.id)).collect()
        };
        let score = |k| -> Result<f64> {
            let predictions = store.snapshot()?.search_batch(&scored).classify(CLASS, k)?;
            Ok(100.0 * Prediction::accuracy(&predictions).ok_or("no graph has a class")?)
        };
        let untuned = score(1)?;
        store.refit(tuning.schema.clone(), &Control::new())?;
        Ok(Accuracy { scored: scored.len(), untuned, tuned: score(tuning.after.k)?, tuning, seconds })
    }
}

/// How the clusters at the automatic radius agree with the classes.
#[derive(Clone, Copy, Debug)]
pub struct Purity {
    /// The radius.
    pub radius: f64,
    /// How many clusters there are.
    pub clusters: usize,
    /// The size of the largest.
    pub largest: usize,
    /// The percentage of the graphs that are in a cluster.
    pub coverage: f64,
    /// The percentage of those that have their cluster's commonest class.
    pub purity: f64,
}

impl Purity {
    /// Clusters graphs that all have a class.
    pub fn measure(graphs: &[Graph], compare: Compare) -> Result<Self> {
        let found =
            stored(graphs, SchemaOptions::default().compare(compare))?.snapshot()?.mine().cluster(None, MIN_POINTS)?;
        let mut tallies = vec![HashMap::new(); found.clusters.len()];
        for (graph, membership) in graphs.iter().zip(&found.graphs) {
            let class = graph.property(CLASS).and_then(Value::label).ok_or(format!("{} has no class", graph.id))?;
            if let Some(cluster) = membership.cluster {
                *tallies[cluster].entry(class).or_insert(0_usize) += 1;
            }
        }
        let clustered = found.clusters.iter().map(|cluster| cluster.size).sum::<usize>() as f64;
        let commonest = tallies.iter().filter_map(|tally| tally.values().max()).sum::<usize>() as f64;
        Ok(Self {
            radius: found.radius,
            clusters: found.clusters.len(),
            largest: found.clusters.first().map_or(0, |cluster| cluster.size),
            coverage: 100.0 * clustered / graphs.len() as f64,
            purity: 100.0 * commonest / clustered,
        })
    }
}

/// The graphs of a file or folder.
pub fn read(path: &Path) -> Result<Vec<Graph>> {
    formats::read(&[path], &ReadOptions::default()).map(|record| Ok(record?.graph)).collect()
}

fn existing(paths: [PathBuf; 2]) -> Result<PathBuf> {
    let missing = format!("{} does not exist", paths[0].display());
    Ok(paths.into_iter().find(|path| path.exists()).ok_or(missing)?)
}

fn stored(graphs: &[Graph], options: SchemaOptions) -> Result<Store> {
    let store = Store::options().trees(false).temporary(options)?;
    let mut batch = store.write()?;
    batch.extend(graphs)?;
    batch.commit()?;
    Ok(store)
}
