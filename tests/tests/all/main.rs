//! Distances, bounds, schemas and searches, each against its definition. One binary keeps linking short.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod best;
mod bounds;
mod cancellation;
mod coherence;
mod distance;
mod edit;
mod fitting;
mod mining;
mod optimality;
mod refusals;
mod search;
mod selection;

use edgematch::{Graph, Kind, NO_ATTRIBUTES, Schema, Store, Value};
use edgematch_distance::{Encoded, Matcher, Outcome, Space};
use edgematch_tests::{World, schema};

/// A schema, the graphs that it was fitted to, and a world that from now on also makes values unlike theirs.
struct Case {
    world: World,
    schema: Schema,
    space: Space,
    sample: Vec<Graph>,
}

impl Case {
    fn new(seed: u64, count: usize) -> Self {
        Self::of(World::new(seed), count)
    }

    /// A case with 400 attributes.
    fn wide(seed: u64, count: usize) -> Self {
        let kinds = [&[Kind::Number][..], &[Kind::Label], &[Kind::Number, Kind::Label]][seed as usize % 3];
        Self::of(World::with(seed, kinds, if seed % 4 == 3 { [200, 200] } else { [398, 2] }), count)
    }

    fn of(mut world: World, count: usize) -> Self {
        world.wild = if world.random.u8(..10) == 0 { 0.02 } else { 0.0 };
        let sample = world.collection(count);
        let schema = schema(&mut world, &sample);
        world.wild = world.random.choice([0.0, 0.03, 0.3]).unwrap();
        Self { world, space: Space::new(schema.clone()).unwrap(), schema, sample }
    }

    /// Some of the sample, an empty graph, and new graphs with a near copy of each.
    fn mixed(&mut self, count: usize) -> Vec<Graph> {
        let mut graphs = vec![Graph::new("empty")];
        for place in 0..count {
            let graph = self.world.small();
            graphs.extend([self.sample[place % self.sample.len()].clone(), self.world.near(&graph), graph]);
        }
        graphs
    }

    /// A large graph, a near copy of it, another of any large size, and a small one.
    fn uneven(&mut self, (vertices, edges): (usize, usize)) -> Vec<Graph> {
        let graph = self.world.sized(vertices, edges);
        vec![self.world.near(&graph), graph, self.world.large(), self.world.small()]
    }

    fn encode(&self, graphs: &[Graph]) -> Vec<Encoded> {
        graphs.iter().map(|graph| self.space.encode(graph).unwrap()).collect()
    }

    /// The distance in units, with no short cut.
    fn units(&self, a: &Encoded, b: &Encoded) -> i64 {
        match Matcher::default().plain_distance(&self.space, a, b, i64::MAX, &false.into()) {
            Outcome::Optimal(units) => units,
            other => panic!("{other:?} without a limit"),
        }
    }
}

/// A path whose vertices have these values of one attribute.
fn path(id: &str, name: &str, values: impl IntoIterator<Item: Into<Value>>) -> Graph {
    let mut graph = Graph::new(id);
    for value in values {
        let vertex = graph.add_vertex([(name, value)]);
        if vertex > 0 {
            graph.add_edge(vertex - 1, vertex, NO_ATTRIBUTES).unwrap();
        }
    }
    graph
}

fn add(store: &Store, graphs: &[Graph]) {
    let mut batch = store.write().unwrap();
    batch.extend(graphs).unwrap();
    batch.commit().unwrap();
}
