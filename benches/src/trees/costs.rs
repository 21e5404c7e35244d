//! The paper's costs, written apart from the engine: for the peer with `lsap`, and as a host's own edge cost.

use std::collections::HashMap;

use edgematch::custom::{Edge, EdgeMatching, EdgeSet, Metric};
use edgematch::{Attribute, Graph, Kind, Schema, Side, Text, Value};

use super::Result;

/// A schema of numbers and labels. Both become coordinates that differ by min(|x − y|, 1).
pub struct Costs<'a> {
    schema: &'a Schema,
    labels: HashMap<Text, f64>,
    vertex_weights: Vec<f64>,
    edge_weights: Vec<f64>,
}

/// A graph as the peer holds it.
pub struct Plain {
    vertices: Vec<Vec<f64>>,
    /// The distinct coordinates of its edges.
    kinds: Vec<Vec<f64>>,
    /// Each edge's source, target and kind.
    edges: Vec<[usize; 3]>,
}

fn weighted(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    weights.iter().zip(a.iter().zip(b)).map(|(weight, (a, b))| weight * (a - b).abs().min(1.0)).sum()
}

impl<'a> Costs<'a> {
    /// Refuses graphs that these costs cannot compare as the engine does.
    pub fn new<'g>(schema: &'a Schema, graphs: impl Iterator<Item = &'g Graph>) -> Result<Self> {
        let mut labels = HashMap::new();
        for graph in graphs {
            for (side, Attribute { name, kind, .. }) in schema.all() {
                for row in 0..graph.table(side).len() {
                    let (value, next) = (graph.table(side).get(row, name), labels.len() as f64);
                    match (kind, value.and_then(Value::label)) {
                        (Kind::Label, Some(label)) => drop(labels.entry(label).or_insert(next)),
                        (Kind::Number, Some(_)) => {}
                        _ => return Err(format!("graph {}: `{name}` must be a number or a label", graph.id).into()),
                    }
                }
            }
        }
        let weights = |side| schema.attributes(side).iter().map(|attribute| attribute.weight).collect();
        Ok(Self { schema, labels, vertex_weights: weights(Side::Vertex), edge_weights: weights(Side::Edge) })
    }

    fn coordinates<'v>(&self, side: Side, get: impl Fn(&str) -> Option<&'v Value>) -> Vec<f64> {
        let coordinate = |attribute: &Attribute| match attribute.kind {
            Kind::Number => Some(get(&attribute.name)?.as_number()? / attribute.scale?),
            _ => self.labels.get(&get(&attribute.name)?.label()?).copied(),
        };
        self.schema.attributes(side).iter().map(|attribute| coordinate(attribute).unwrap_or(f64::NAN)).collect()
    }

    /// Prepares a graph for [`distance`](Self::distance).
    pub fn plain(&self, graph: &Graph) -> Plain {
        let row = |side, row| self.coordinates(side, |name| graph.table(side).get(row, name));
        let (mut kinds, mut edges) = (Vec::new(), Vec::new());
        for (edge, &[source, target]) in graph.ends().iter().enumerate() {
            let own = row(Side::Edge, edge);
            let kind = kinds.iter().position(|kind| *kind == own).unwrap_or(kinds.len());
            kinds.extend((kind == kinds.len()).then_some(own));
            edges.push([source as usize, target as usize, kind]);
        }
        Plain { vertices: (0..graph.vertices().len()).map(|at| row(Side::Vertex, at)).collect(), kinds, edges }
    }

    /// The distance by `lsap`. Each cell is a few look-ups in small tables, and the matrix is not padded to a square.
    pub fn distance(&self, a: &Plain, b: &Plain) -> f64 {
        let (a, b) = if a.edges.len() <= b.edges.len() { (a, b) } else { (b, a) };
        let table = |weights, a: &[Vec<f64>], b: &[Vec<f64>]| {
            let mut table = Vec::with_capacity(a.len() * b.len());
            a.iter().for_each(|a| table.extend(b.iter().map(|b| weighted(weights, a, b))));
            table
        };
        let vertices = table(&self.vertex_weights, &a.vertices, &b.vertices);
        let kinds = table(&self.edge_weights, &a.kinds, &b.kinds);
        let (rows, cols) = (a.edges.len(), b.edges.len());
        let reversal = if self.schema.directed { f64::INFINITY } else { 0.0 };
        let mut matrix = Vec::with_capacity(rows * cols);
        for &[source, target, kind] in &a.edges {
            let [source, target] = [source, target].map(|end| &vertices[end * b.vertices.len()..]);
            let own = &kinds[kind * b.kinds.len()..];
            matrix.extend(b.edges.iter().map(|&[from, to, kind]| {
                own[kind] + (source[from] + target[to]).min(source[to] + target[from] + reversal)
            }));
        }
        let matched = lsap::get_assigned_cost(rows, cols, &matrix, false).unwrap_or(f64::NAN);
        matched + (cols - rows) as f64 * self.schema.largest_cost()
    }

    /// The same distance as a host would state it, and these graphs as its objects.
    pub fn host_metric<const N: usize>(
        &self,
        graphs: [&[Graph]; N],
    ) -> (impl Metric<Object = Described> + Clone + use<'_, N>, [Vec<Described>; N]) {
        let describe = |edge: Edge| {
            let parts = [(Side::Vertex, edge.source), (Side::Vertex, edge.target), (Side::Edge, edge.own)];
            parts.map(|(side, part)| self.coordinates(side, |name| part.get(name))).concat()
        };
        let weights = [&self.vertex_weights[..], &self.vertex_weights, &self.edge_weights].concat();
        let largest = self.schema.largest_cost();
        let metric =
            EdgeMatching::new("paper", largest, describe, move |a, b| weighted(&weights, a, b), move |_| largest);
        let metric = if self.schema.directed { metric.directed() } else { metric };
        let sets = graphs.map(|graphs| graphs.iter().map(|graph| metric.prepare(graph.clone())).collect());
        (metric, sets)
    }
}

/// A graph whose edges are the coordinates of their ends, then their own.
pub type Described = EdgeSet<Vec<f64>>;
