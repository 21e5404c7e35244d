//! A seeded history of commits, which any process can play to a store or to a list of graphs.

use edgematch::{Batch, Control, Graph, SchemaOptions, Snapshot, Store, StoreOptions, Unmatched};
use fastrand::Rng;

use crate::{graph, options};

/// The id of the graph that every commit replaces, and whose `seed` counts the rounds.
const COUNTER: &str = "counter";

#[derive(Clone, Copy)]
pub struct Script {
    pub seed: u64,
}

enum Change {
    Add(Graph),
    Replace(Graph),
    Delete(String),
    Mark(String, usize),
    Strip(String),
}

impl Change {
    /// Returns whether it was accepted, as does [`Self::make`].
    fn imitate(self, model: &mut Vec<Graph>) -> bool {
        let find = |id: &str| model.iter().position(|graph| graph.id == id);
        match self {
            Self::Add(new) => find(&new.id).is_none().then(|| model.push(new)).is_some(),
            Self::Replace(new) => {
                model.retain(|graph| graph.id != new.id);
                model.push(new);
                true
            }
            Self::Delete(id) => find(&id).map(|old| model.remove(old)).is_some(),
            Self::Mark(id, mark) => find(&id).map(|old| model[old].set_property("mark", mark)).is_some(),
            Self::Strip(id) => find(&id).map(|old| model[old].remove_property("seed")).is_some(),
        }
    }

    fn make(&self, batch: &mut Batch) -> bool {
        let result = match self {
            Self::Add(new) => batch.add(new).map(drop),
            Self::Replace(new) => batch.replace(new).map(drop),
            Self::Delete(id) => batch.delete(id),
            Self::Mark(id, mark) => batch.set_properties(id, [("mark", *mark)]),
            Self::Strip(id) => batch.remove_properties(id, ["seed"]),
        };
        result.inspect_err(|error| assert!(error.is_refusal(), "{error}")).is_ok()
    }
}

impl Script {
    /// How many different ids there are, and the limit of a segment.
    fn shape(self) -> (usize, usize) {
        [(8, 1000), (60, 7), (300, 1000), (900, 200)][self.seed as usize % 4]
    }

    pub fn options(self) -> StoreOptions {
        options().segment_limit(self.shape().1)
    }

    pub fn schema(self) -> SchemaOptions {
        SchemaOptions::default().unmatched([Unmatched::Center, Unmatched::Max][(self.seed as usize).div_ceil(2) % 2])
    }

    fn rng(self, round: usize) -> Rng {
        Rng::with_seed(self.seed << 32 | round as u64)
    }

    fn changes(self, round: usize) -> Vec<Change> {
        let (mut rng, ids) = (self.rng(round), self.shape().0);
        let count = [1, 1, 1, 2, 5, 20, ids][rng.usize(..7)];
        let change = |_| {
            let (id, value) = (format!("g{}", rng.usize(..ids)), rng.usize(..1000));
            match rng.usize(..6) {
                0 | 1 => Change::Add(graph(&id, value)),
                2 => Change::Replace(graph(&id, value)),
                3 => Change::Delete(id),
                4 => Change::Mark(id, value),
                _ => Change::Strip(id),
            }
        };
        (0..count).map(change).chain([Change::Replace(graph(COUNTER, round))]).collect()
    }

    /// Commits a round, counted from 1, perhaps after other work that changes no graph. Returns what was accepted.
    pub fn play(self, store: &Store, round: usize) -> Vec<bool> {
        match self.rng(round).fork().usize(..20) {
            _ if round == 1 => {}
            0 | 1 => store.compact(&Control::new()).unwrap(),
            2 => drop(store.refit(SchemaOptions::default(), &Control::new()).unwrap()),
            3 | 4 => {
                let mut dropped = store.write().unwrap();
                self.changes(round + 1000).iter().for_each(|change| _ = change.make(&mut dropped));
            }
            _ => {}
        }
        let mut batch = store.write().unwrap();
        let accepted = self.changes(round).iter().map(|change| change.make(&mut batch)).collect();
        batch.commit().unwrap();
        accepted
    }
}

/// The graphs, in insertion order, after some rounds of a script.
pub struct Model {
    script: Script,
    pub round: usize,
    pub graphs: Vec<Graph>,
}

impl Model {
    pub fn new(script: Script) -> Self {
        Self { script, round: 0, graphs: Vec::new() }
    }

    /// Plays the next round. Returns what was accepted.
    pub fn advance(&mut self) -> Vec<bool> {
        self.round += 1;
        self.script.changes(self.round).into_iter().map(|change| change.imitate(&mut self.graphs)).collect()
    }

    /// Moves on to the round of a snapshot, which must be no earlier one.
    pub fn follow(&mut self, snapshot: &Snapshot) -> &[Graph] {
        let round = round_of(snapshot);
        assert!(round >= self.round, "round {round} came after {}", self.round);
        (self.round..round).for_each(|_| drop(self.advance()));
        &self.graphs
    }
}

/// The last round that a snapshot has, or 0.
pub fn round_of(snapshot: &Snapshot) -> usize {
    snapshot.get(COUNTER).unwrap().map_or(0, |counter| counter.property("seed").unwrap().as_number().unwrap() as usize)
}
