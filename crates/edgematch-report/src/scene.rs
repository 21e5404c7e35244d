//! What kind of thing a graph is, and where its vertices lie.

use edgematch::{Graph, Text, Value};

use crate::layout::{self, Point};
use crate::picture::{Regions, picture};

/// The names of vertex attributes that hold a place as a vector.
const POSITIONS: [&str; 7] = ["pos", "position", "xy", "coords", "coordinates", "location", "point"];

pub struct Scene<'a> {
    pub graph: &'a Graph,
    /// With y downward.
    pub points: Vec<Point>,
    /// Whether the points come from a layout, and so may be turned.
    pub is_free: bool,
    pub is_molecule: bool,
    pub picture: Option<&'a str>,
    pub regions: Option<Regions>,
}

impl<'a> Scene<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (regions, is_molecule) = (Regions::of(graph), is_molecule(graph));
        let given = regions.as_ref().map(|map| map.centers(graph.vertices().len())).or_else(|| coordinates(graph));
        let is_free = given.is_none();
        let points = given.unwrap_or_else(|| layout::arrange(graph, is_molecule.then(|| straight(graph)).as_deref()));
        Self { graph, points, is_free, is_molecule, picture: picture(graph), regions }
    }

    /// What to write on a vertex.
    pub fn label(&self, vertex: usize) -> Option<Text> {
        let named = ["element", "label", "symbol", "chem"].iter().find_map(|name| self.graph.vertices().column(name));
        match named {
            Some(column) => column.get(vertex)?.label(),
            None => self.graph.vertex_id(vertex).label(),
        }
    }
}

pub fn is_molecule(graph: &Graph) -> bool {
    graph.vertices().column("element").is_some() && (graph.ends().is_empty() || graph.edges().column("order").is_some())
}

/// The lines of a bond: 1.5 if it is aromatic.
pub fn bond_order(graph: &Graph, edge: usize) -> f64 {
    match graph.edges().get(edge, "order").and_then(Value::label).as_deref() {
        Some("aromatic" | "1.5") => 1.5,
        Some("double" | "2") => 2.0,
        Some("triple" | "3") => 3.0,
        Some("quadruple") => 4.0,
        _ => 1.0,
    }
}

/// The atoms with two bonds that lie in a line: a triple one, or two double ones.
fn straight(graph: &Graph) -> Vec<bool> {
    let mut atoms = vec![(0, 0.0); graph.vertices().len()];
    for (edge, ends) in graph.ends().iter().enumerate() {
        for end in ends.map(|end| end as usize) {
            atoms[end] = (atoms[end].0 + 1, atoms[end].1 + bond_order(graph, edge));
        }
    }
    atoms.into_iter().map(|(bonds, orders)| bonds == 2 && orders >= 4.0).collect()
}

/// The graph's own coordinates, scaled into ±1, if every vertex has them and they are not all the same.
fn coordinates(graph: &Graph) -> Option<Vec<Point>> {
    let named = |name: &str| graph.vertices().columns().iter().find(|column| column.name().eq_ignore_ascii_case(name));
    let (xy, vector) = (named("x").zip(named("y")), POSITIONS.into_iter().find_map(named));
    let point = |vertex| {
        let [x, y] = match xy {
            Some((x, y)) => [x.get(vertex)?, y.get(vertex)?],
            None => vector?.get(vertex)?.as_list()?.first_chunk::<2>()?.each_ref(),
        };
        Some([x.as_number()?, -y.as_number()?]).filter(|point| point.iter().all(|value| value.is_finite()))
    };
    let points = (0..graph.vertices().len()).map(point).collect::<Option<Vec<_>>>()?;
    let largest = points.iter().flatten().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let scaled = || points.iter().map(|point| point.map(|value| value / largest)).collect();
    points.iter().any(|point| *point != points[0]).then(scaled)
}
