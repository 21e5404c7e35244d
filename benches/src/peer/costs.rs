//! The edge matching distance, written apart from the engine: for the peers, and as a host's own edge cost.

use std::collections::HashMap;

use edgematch::custom::{Edge, EdgeMatching, EdgeSet, Metric};
use edgematch::{Attribute, Center, Graph, Isolated, Kind, Schema, Side, Text, Unmatched, Value};

use crate::Result;

#[derive(Clone, Copy)]
pub enum Solver {
    Lsap,
    Lapjv,
}

/// A schema of numbers and labels. Both become coordinates that differ by min(|x − y|, 1); NaN is missing.
pub struct Costs<'a> {
    schema: &'a Schema,
    labels: HashMap<Text, f64>,
    neighborhoods: HashMap<Vec<Vec<u64>>, f64>,
    largest: f64,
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
    /// What each edge pays if it has no partner.
    unmatched: Vec<f64>,
    /// The paper's filter vector: each number's weighted sum over the edges, and the most that one edge adds to it.
    sums: Vec<(f64, f64)>,
}

impl Plain {
    pub fn size(&self) -> usize {
        self.edges.len()
    }
}

/// [`weighted`] for coordinates that may be missing.
fn with_missing(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    let difference = |a: f64, b: f64| match (a.is_nan(), b.is_nan()) {
        (false, false) => (a - b).abs().min(1.0),
        (true, true) => 0.0,
        _ => 0.5,
    };
    weights.iter().zip(a.iter().zip(b)).map(|(weight, (&a, &b))| weight * difference(a, b)).sum()
}

fn table(a: &[Vec<f64>], b: &[Vec<f64>], cost: impl Fn(&[f64], &[f64]) -> f64) -> Vec<f64> {
    let mut table = Vec::with_capacity(a.len() * b.len());
    a.iter().for_each(|a| table.extend(b.iter().map(|b| cost(a, b))));
    table
}

fn weighted(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    weights.iter().zip(a.iter().zip(b)).map(|(weight, (a, b))| weight * (a - b).abs().min(1.0)).sum()
}

impl<'a> Costs<'a> {
    /// Refuses graphs that these costs cannot compare as the engine does.
    pub fn new<'g>(schema: &'a Schema, graphs: impl Iterator<Item = &'g Graph>) -> Result<Self> {
        let mut labels = HashMap::new();
        for graph in graphs {
            for (side, Attribute { name, kind, .. }) in schema.all().filter(|(_, own)| !own.is_derived()) {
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
        Ok(Self {
            schema,
            labels,
            neighborhoods: HashMap::new(),
            largest: schema.largest_cost(),
            vertex_weights: weights(Side::Vertex),
            edge_weights: weights(Side::Edge),
        })
    }

    fn coordinates<'v>(&self, side: Side, get: impl Fn(&str) -> Option<&'v Value>) -> Vec<f64> {
        let coordinate = |attribute: &Attribute| match attribute.kind {
            Kind::Number => Some(get(&attribute.name)?.as_number()? / attribute.scale?),
            _ => self.labels.get(&get(&attribute.name)?.label()?).copied(),
        };
        self.schema.attributes(side).iter().map(|attribute| coordinate(attribute).unwrap_or(f64::NAN)).collect()
    }

    /// Prepares a graph for [`distance`](Self::distance).
    pub fn plain(&mut self, graph: &Graph) -> Plain {
        let rows = |side| {
            let table = graph.table(side);
            Vec::from_iter((0..table.len()).map(|row| self.coordinates(side, |name| table.get(row, name))))
        };
        let (mut vertices, mut own) = (rows(Side::Vertex), rows(Side::Edge));
        let mut ends = Vec::from_iter(graph.ends().iter().map(|ends| ends.map(|end| end as usize)));
        let isolated = self.derive(&mut vertices, &ends, &own);
        for vertex in isolated.into_iter().filter(|_| self.schema.isolated == Isolated::Count) {
            ends.push([vertex; 2]);
            own.push(vec![f64::NAN; self.edge_weights.len()]);
        }
        let (mut kinds, mut edges) = (Vec::new(), Vec::new());
        for ([source, target], own) in ends.into_iter().zip(own) {
            let kind = kinds.iter().position(|kind| *kind == own).unwrap_or(kinds.len());
            kinds.extend((kind == kinds.len()).then_some(own));
            edges.push([source, target, kind]);
        }
        let plain = Plain { vertices, kinds, edges, unmatched: Vec::new(), sums: Vec::new() };
        Plain { unmatched: self.unmatched(&plain), sums: self.sums(&plain), ..plain }
    }

    /// Fills in the derived attributes, and returns the isolated vertices.
    fn derive(&mut self, vertices: &mut [Vec<f64>], ends: &[[usize; 2]], edges: &[Vec<f64>]) -> Vec<usize> {
        let schema = self.schema;
        let labels = |side, row: &[f64]| {
            let stated = schema.attributes(side).iter().zip(row).filter(|(own, _)| !own.is_derived());
            Vec::from_iter(stated.filter(|(own, _)| own.kind == Kind::Label).map(|(_, label)| label.to_bits()))
        };
        let mut around = vec![Vec::new(); vertices.len()];
        for (&[source, target], edge) in ends.iter().zip(edges) {
            for (own, other, inward) in [(source, target, false), (target, source, schema.directed)] {
                let parts = [vec![inward.into()], labels(Side::Edge, edge), labels(Side::Vertex, &vertices[other])];
                around[own].push(parts.concat());
            }
        }
        let isolated = (0..around.len()).filter(|&vertex| around[vertex].is_empty()).collect();
        for (vertex, mut around) in vertices.iter_mut().zip(around) {
            let degree = around.len() as f64;
            around.sort_unstable();
            around.push(labels(Side::Vertex, vertex));
            let next = self.neighborhoods.len() as f64;
            let neighborhood = *self.neighborhoods.entry(around).or_insert(next);
            for (coordinate, attribute) in vertex.iter_mut().zip(&schema.vertex) {
                match attribute.name.as_str() {
                    "@degree" => *coordinate = degree / attribute.scale.unwrap_or(1.0),
                    "@neighborhood" => *coordinate = neighborhood,
                    _ => {}
                }
            }
        }
        isolated
    }

    fn unmatched(&self, graph: &Plain) -> Vec<f64> {
        let largest = self.largest;
        if self.schema.unmatched == Unmatched::Max {
            return vec![largest; graph.size()];
        }
        let center = |attribute: &Attribute| match (&attribute.center, attribute.scale) {
            (Some(Center::Number(center)), Some(scale)) => center / scale,
            _ => f64::NAN,
        };
        let [vertex, edge] = Side::BOTH.map(|side| Vec::from_iter(self.schema.attributes(side).iter().map(center)));
        let end = |end: usize| with_missing(&self.vertex_weights, &graph.vertices[end], &vertex);
        let own = |kind: usize| with_missing(&self.edge_weights, &graph.kinds[kind], &edge);
        let toll = self.schema.base * largest;
        graph.edges.iter().map(|&[source, target, kind]| toll + end(source) + end(target) + own(kind)).collect()
    }

    fn sums(&self, graph: &Plain) -> Vec<(f64, f64)> {
        let mut sums = Vec::new();
        for (side, rows, parts) in [(Side::Vertex, &graph.vertices, 0..2), (Side::Edge, &graph.kinds, 2..3)] {
            for (at, own) in self.schema.attributes(side).iter().enumerate().filter(|(_, own)| own.kind == Kind::Number)
            {
                let low = own.low.unwrap_or(0.0) / own.scale.unwrap_or(1.0);
                let values = graph.edges.iter().flat_map(|edge| &edge[parts.clone()]).map(|&row| rows[row][at] - low);
                let sum: f64 = values.map(|value| value.clamp(0.0, 1.0)).sum();
                sums.push((own.weight * sum, own.weight * parts.len() as f64));
            }
        }
        sums
    }

    /// Kriegel and Schönauer's lower bound, which holds if unmatched edges pay the largest cost.
    pub fn paper_bound(&self, a: &Plain, b: &Plain) -> f64 {
        let gap = a.size().abs_diff(b.size()) as f64;
        let numbers = a.sums.iter().zip(&b.sums).map(|(a, b)| ((a.0 - b.0).abs() - gap * a.1).max(0.0));
        gap * self.largest + numbers.sum::<f64>()
    }

    /// Each cell is a few look-ups in small tables. Only `lapjv` needs the matrix padded to a square.
    pub fn distance(&self, solver: Solver, a: &Plain, b: &Plain) -> f64 {
        let (a, b) = if a.size() <= b.size() { (a, b) } else { (b, a) };
        let (rows, cols, unmatched) = (a.size(), b.size(), b.unmatched.iter().sum::<f64>());
        if rows == 0 {
            return unmatched;
        }
        let vertices = table(&a.vertices, &b.vertices, |a, b| weighted(&self.vertex_weights, a, b));
        let kinds = table(&a.kinds, &b.kinds, |a, b| with_missing(&self.edge_weights, a, b));
        let reversal = if self.schema.directed { f64::INFINITY } else { 0.0 };
        let mut matrix = Vec::with_capacity(cols * cols);
        for &[source, target, kind] in &a.edges {
            let [source, target] = [source, target].map(|end| &vertices[end * b.vertices.len()..]);
            let own = &kinds[kind * b.kinds.len()..];
            matrix.extend(b.edges.iter().zip(&b.unmatched).map(|(&[from, to, kind], spared)| {
                own[kind] + (source[from] + target[to]).min(source[to] + target[from] + reversal) - spared
            }));
        }
        let matched = match solver {
            Solver::Lsap => lsap::get_assigned_cost(rows, cols, &matrix, false).ok(),
            Solver::Lapjv => {
                matrix.resize(cols * cols, 0.0);
                let square = lapjv::Matrix::from_shape_vec((cols, cols), matrix).ok();
                square.and_then(|square| Some(lapjv::cost(&square, &lapjv::lapjv(&square).ok()?.0)))
            }
        };
        matched.map_or(f64::INFINITY, |matched| (matched + unmatched).max(0.0))
    }

    /// The paper's distance as a host would state it, and these graphs as its objects.
    pub fn host_metric<const N: usize>(
        &self,
        graphs: [&[Graph]; N],
    ) -> (impl Metric<Object = Described> + Clone + use<'_, N>, [Vec<Described>; N]) {
        let describe = |edge: Edge| {
            let parts = [(Side::Vertex, edge.source), (Side::Vertex, edge.target), (Side::Edge, edge.own)];
            parts.map(|(side, part)| self.coordinates(side, |name| part.get(name))).concat()
        };
        let weights = [&self.vertex_weights[..], &self.vertex_weights, &self.edge_weights].concat();
        let largest = self.largest;
        let metric =
            EdgeMatching::new("paper", largest, describe, move |a, b| weighted(&weights, a, b), move |_| largest);
        let metric = if self.schema.directed { metric.directed() } else { metric };
        let sets = graphs.map(|graphs| graphs.iter().map(|graph| metric.prepare(graph.clone())).collect());
        (metric, sets)
    }
}

/// A graph whose edges are the coordinates of their ends, then their own.
pub type Described = EdgeSet<Vec<f64>>;
