//! Best matches under the mean as one would write them with `lsap`: every graph in memory, and one reused matrix.

use std::collections::HashMap;

use edgematch::{Attribute, Graph, Kind, Snapshot, Text};

use crate::Result;

/// The components of a graph. All values are divided by their scale, and labels are numbered.
pub struct Regions {
    count: usize,
    /// For each attribute, the coordinates of every component, so that a row of the matrix is one vectorized loop.
    columns: Vec<Vec<f64>>,
}

pub struct Peer<'a> {
    /// Each attribute, and its share of the weight.
    attributes: Vec<(&'a Attribute, f64)>,
    labels: HashMap<Text, f64>,
    stored: Vec<Regions>,
}

impl<'a> Peer<'a> {
    /// `None` unless the components are numbers, labels and vectors, none of them missing.
    pub fn new(snapshot: &'a Snapshot) -> Result<Option<Self>> {
        let stated = || snapshot.schema().vertex.iter().filter(|attribute| !attribute.name.starts_with('@'));
        let weights: f64 = stated().map(|attribute| attribute.weight).sum();
        let attributes = stated().map(|attribute| (attribute, attribute.weight / weights)).collect();
        let mut peer = Self { attributes, labels: HashMap::new(), stored: Vec::new() };
        for graph in snapshot.graphs() {
            let graph = graph?;
            for Attribute { name, .. } in stated().filter(|attribute| attribute.kind == Kind::Label) {
                for label in (0..graph.vertices().len()).filter_map(|at| graph.vertices().get(at, name)?.label()) {
                    let next = peer.labels.len() as f64;
                    peer.labels.entry(label).or_insert(next);
                }
            }
            let Some(regions) = peer.prepare(&graph) else { return Ok(None) };
            peer.stored.push(regions);
        }
        Ok(Some(peer))
    }

    pub fn prepare(&self, graph: &Graph) -> Option<Regions> {
        let (count, mut columns) = (graph.vertices().len(), Vec::new());
        for (Attribute { name, kind, scale, .. }, _) in &self.attributes {
            let mut column = Vec::new();
            for vertex in 0..count {
                let value = graph.vertices().get(vertex, name).filter(|value| !value.is_missing())?;
                let numbers = match kind {
                    Kind::Label => {
                        column.push(self.labels.get(&value.label()?).copied().unwrap_or(-1.0));
                        continue;
                    }
                    Kind::Number => std::slice::from_ref(value),
                    _ => value.as_list()?,
                };
                for number in numbers {
                    column.push(number.as_number()? / (*scale)?);
                }
            }
            columns.push(column);
        }
        Some(Regions { count, columns })
    }

    /// The `k` highest scores, falling.
    pub fn best_scores(&self, query: &Regions, k: usize) -> Result<Vec<f64>> {
        let (mut matrix, mut scores) = (Vec::new(), Vec::with_capacity(self.stored.len()));
        for stored in &self.stored {
            let (rows, columns) = if query.count <= stored.count { (query, stored) } else { (stored, query) };
            self.costs(rows, columns, &mut matrix);
            let cost = lsap::get_assigned_cost(rows.count, columns.count, &matrix, false);
            scores.push((rows.count as f64 - cost.map_err(|error| format!("lsap: {error:?}"))?) / query.count as f64);
        }
        if k < scores.len() {
            scores.select_nth_unstable_by(k, |a, b| b.total_cmp(a));
            scores.truncate(k);
        }
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        Ok(scores)
    }

    fn costs(&self, rows: &Regions, columns: &Regions, matrix: &mut Vec<f64>) {
        matrix.clear();
        matrix.resize(rows.count * columns.count, 0.0);
        if matrix.is_empty() {
            return;
        }
        let capped = |gap: f64| if gap < 1.0 { gap } else { 1.0 };
        for ((own, theirs), &(_, weight)) in rows.columns.iter().zip(&columns.columns).zip(&self.attributes) {
            let width = own.len() / rows.count;
            for (row, own) in matrix.chunks_exact_mut(columns.count).zip(own.chunks_exact(width)) {
                if let &[own] = own {
                    row.iter_mut()
                        .zip(theirs)
                        .for_each(|(cell, theirs)| *cell += weight * capped((own - theirs).abs()));
                    continue;
                }
                for (cell, theirs) in row.iter_mut().zip(theirs.chunks_exact(width)) {
                    *cell += weight * capped(own.iter().zip(theirs).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt());
                }
            }
        }
    }
}
