//! Seeded, awkward graphs.

use edgematch::{Graph, Kind, Side, Table, Value};
use fastrand::Rng;

/// Numbers of vertices and edges on both sides of each block size of the screen, and of the limit of one byte.
pub const SIZES: [(usize, usize); 14] = [
    (17, 32),
    (16, 33),
    (33, 64),
    (20, 65),
    (49, 96),
    (65, 97),
    (30, 128),
    (100, 129),
    (129, 192),
    (40, 193),
    (200, 256),
    (256, 255),
    (257, 257),
    (300, 300),
];

/// One attribute, and how its values are drawn.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub side: Side,
    pub name: String,
    pub kind: Kind,
    /// How many different values are usual. Few make for ties and identical edges.
    levels: u32,
    dimensions: usize,
    missing: f64,
}

/// A family of graphs that share their attributes.
#[derive(Clone, Debug)]
pub struct World {
    /// The source of all its choices.
    pub random: Rng,
    /// The share of values that lie far outside the usual range, or are unusual labels.
    pub wild: f64,
    pub(crate) sources: Vec<Source>,
}

impl World {
    /// A family with a few attributes: none, only numbers, only labels, both, or of every kind.
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let counts = if seed % 16 == 15 { [0, 0] } else { [random.usize(1..5), random.usize(..3)] };
        let kinds: &[Kind] = match seed % 5 {
            0 => &[Kind::Number],
            1 => &[Kind::Label],
            2 => &[Kind::Number, Kind::Label],
            _ => &Kind::ALL,
        };
        Self::with(random.u64(..), kinds, counts)
    }

    /// A family with this many vertex and edge attributes, each of one of these kinds.
    pub fn with(seed: u64, kinds: &[Kind], counts: [usize; 2]) -> Self {
        let (mut random, mut sources) = (Rng::with_seed(seed), Vec::new());
        for (side, count) in Side::BOTH.into_iter().zip(counts) {
            for place in 0..count {
                let kind = *random.choice(kinds).unwrap();
                sources.push(Source {
                    side,
                    name: format!("{}_{}{place}", side.name(), kind.name()),
                    kind,
                    levels: random.choice([1, 2, 3, 7, 40, 100_000]).unwrap(),
                    dimensions: random.choice([1, 2, 3, if kind == Kind::Vector { 35 } else { 4 }]).unwrap(),
                    missing: random.choice([0.0, 0.0, 0.05, 0.5]).unwrap(),
                });
            }
        }
        Self { random, wild: 0.0, sources }
    }

    /// A graph of exactly this size, with loops, parallel edges and isolated vertices as they come.
    pub fn sized(&mut self, vertices: usize, edges: usize) -> Graph {
        let mut graph = Graph::new(format!("g{:x}", self.random.u64(..)));
        for _ in 0..vertices {
            graph.add_vertex(self.row(Side::Vertex));
        }
        // Otherwise the isolated vertices of a large graph would always carry it past the size that was aimed at.
        let connected = vertices > 12 && self.random.u8(..4) > 0;
        let mut last = [0, 0];
        for edge in 0..if vertices == 0 { 0 } else { edges } {
            let [u, v] = [(); 2].map(|()| self.random.usize(..vertices));
            last = match self.random.u8(..10) {
                _ if connected && edge + 1 < vertices => [edge + 1, u % (edge + 1)],
                0 => [u, u],
                1 => last,
                2 => [last[1], last[0]],
                _ => [u, v],
            };
            graph.add_edge(last[0], last[1], self.row(Side::Edge)).unwrap();
        }
        graph
    }

    /// A graph of up to 10 vertices and 14 edges, now and then without either.
    pub fn small(&mut self) -> Graph {
        let (vertices, edges) = (self.random.usize(..=10), self.random.usize(..=16).saturating_sub(2));
        self.sized(vertices, edges)
    }

    /// A graph of one of the [`SIZES`].
    pub fn large(&mut self) -> Graph {
        let (vertices, edges) = self.random.choice(SIZES).unwrap();
        self.sized(vertices, edges)
    }

    /// A graph that differs from this one in a few vertices and edges.
    pub fn near(&mut self, graph: &Graph) -> Graph {
        let mut near = Graph::new(format!("n{:x}", self.random.u64(..)));
        for vertex in 0..graph.vertices().len() {
            let changed = self.random.u8(..6) == 0;
            near.add_vertex(if changed { self.row(Side::Vertex) } else { owned(graph.vertices(), vertex) });
        }
        for (edge, &[source, target]) in graph.ends().iter().enumerate() {
            for _ in 0..self.random.choice([0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2]).unwrap() {
                near.add_edge(source as usize, target as usize, owned(graph.edges(), edge)).unwrap();
            }
        }
        near
    }

    /// Small graphs, among them near and renumbered copies of earlier ones. The first has edges and attributes.
    pub fn collection(&mut self, count: usize) -> Vec<Graph> {
        let mut graphs = vec![self.sized(12, 14)];
        while graphs.len() < count {
            let earlier = &graphs[self.random.usize(..graphs.len())];
            graphs.push(match self.random.u8(..8) {
                0 => renumbered(earlier, false, &mut self.random),
                1..=3 => self.near(earlier),
                _ => self.small(),
            });
        }
        graphs
    }

    fn row(&mut self, side: Side) -> Vec<(String, Value)> {
        let mut row = Vec::new();
        for source in self.sources.iter().filter(|source| source.side == side) {
            let value = match self.random.f64() < source.missing {
                true => self.random.choice([None, Some(Value::Null), Some(f64::NAN.into())]).unwrap(),
                false => Some(source.draw(self.random.f64() < self.wild, &mut self.random)),
            };
            row.extend(value.map(|value| (source.name.clone(), value)));
        }
        row
    }
}

impl Source {
    fn draw(&self, wild: bool, random: &mut Rng) -> Value {
        let level = random.u32(..self.levels);
        // Equal levels give equal values, of any kind.
        let mut own = if wild { random.fork() } else { Rng::with_seed(level.into()) };
        let mut number = || match wild {
            true => own.choice([1e300, -1e300, 1e19, 3e9, -1e6, 250.0, -40.0, 1e-300, -0.0]).unwrap(),
            false => own.f64() * 100.0 - 20.0,
        };
        let mut point = || (0..self.dimensions).map(|_| number()).collect::<Vec<f64>>();
        match self.kind {
            Kind::Number if level.is_multiple_of(3) && !wild => (point()[0] as i64).into(),
            Kind::Number => point()[0].into(),
            Kind::Label if wild => format!("unseen {}", random.u8(..)).into(),
            Kind::Label => format!("é{}", level % 500).into(),
            Kind::Vector => point().into(),
            Kind::Gaussian => {
                let (mean, spread) = (point(), point());
                let size = if wild { random.choice([1e-9, 1e9]).unwrap() } else { 1.0 };
                let lean = |axis: usize| spread[axis].clamp(-50.0, 50.0);
                let entry = |i: usize, j: usize| size * (lean(i) * lean(j) + if i == j { 300.0 } else { 0.0 });
                let rows = (0..self.dimensions).map(|i| (0..self.dimensions).map(|j| entry(i, j)).collect());
                Value::gaussian(&mean, &rows.collect::<Vec<_>>())
            }
            Kind::Sequence => {
                let length = if wild { own.usize(60..140) } else { own.usize(..9) };
                (0..length).map(|_| own.choice(['A', 'C', 'ß', '𝛾']).unwrap()).collect::<String>().into()
            }
        }
    }
}

fn owned(table: &Table, row: usize) -> Vec<(String, Value)> {
    table.row(row).map(|(name, value)| (name.into(), value.clone())).collect()
}

/// The same graph under a new id, with its vertices, edges and attributes in another order. With `flip`, some edges
/// are written the other way round.
pub fn renumbered(graph: &Graph, flip: bool, random: &mut Rng) -> Graph {
    let mut copy = Graph::new(format!("r{:x}", random.u64(..)));
    let [vertices, edges] = Side::BOTH.map(|side| {
        let mut order: Vec<usize> = (0..graph.table(side).len()).collect();
        random.shuffle(&mut order);
        order
    });
    let mut places = vec![0; vertices.len()];
    for vertex in vertices {
        places[vertex] = copy.add_vertex(owned(graph.vertices(), vertex).into_iter().rev());
    }
    for edge in edges {
        let mut ends = graph.ends()[edge].map(|end| places[end as usize]);
        ends.rotate_left(usize::from(flip && random.bool()));
        copy.add_edge(ends[0], ends[1], owned(graph.edges(), edge).into_iter().rev()).unwrap();
    }
    copy
}
