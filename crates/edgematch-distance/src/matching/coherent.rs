//! Among the cheapest matchings, one that keeps neighboring edges together.
//!
//! A correspondence of vertices grows outward from a seed, and each pair of edges that it suggests is taken if the
//! matching can stay a cheapest one. The best such matching is as hard to find as a largest common subgraph, so this is
//! a best effort, over a few seeds and a bounded number of steps.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_assign::Outcome;
use edgematch_graph::Side;

use super::ties::{Assignment, Ties};
use super::{Link, Matcher};
use crate::space::{Mode, mix, to_units};
use crate::{Encoded, Rows, Scope, Space};

/// The largest matrix that is solved whole. Beyond it only identical elements trade partners.
const WHOLE_CELLS: usize = 1 << 20;
/// The steps that may go into long alternating cycles and further seeds.
const EFFORT: usize = 1 << 24;
const SEEDS: usize = 24;
/// How many edges away from two vertices their surroundings are compared.
const DEPTH: usize = 32;
/// An edge at a hub is tried with this many of the other hub's, on either side of its own rank.
const WINDOW: usize = 16;

impl Matcher {
    /// The distance, and a cheapest matching that keeps neighboring edges together where it can, in the order of
    /// [`links`](Self::links). There are no links if it was cancelled.
    pub fn coherent(&mut self, space: &Space, a: &Encoded, b: &Encoded, cancel: &AtomicBool) -> (Outcome, Vec<Link>) {
        let sizes = [a, b].map(|graph| graph.matched().len());
        let is_whole = sizes[0] * sizes[1] <= WHOLE_CELLS;
        let outcome = match is_whole {
            true => self.plain_distance(space, a, b, i64::MAX, cancel),
            false => self.distance(space, a, b, i64::MAX, cancel),
        };
        if outcome == Outcome::Cancelled {
            return (outcome, Vec::new());
        }
        let found = Assignment::new(&self.links(a, b), sizes[1]);
        let ties = if is_whole { Ties::Tight(self) } else { Ties::twins(space.mode(), [a, b], &found) };
        let task = Task { space, shapes: [a, b].map(|graph| Shape::new(space.mode(), graph)), ties };
        let seeds = task.seeds(&found, is_whole);

        let (mut best, mut effort) = (Growth::new(&task, &found, 0), EFFORT);
        for (turn, first) in seeds.iter().take(SEEDS).enumerate() {
            if cancel.load(Ordering::Relaxed) {
                return (Outcome::Cancelled, Vec::new());
            }
            let mut growth = Growth::new(&task, &found, turn as u64);
            [first].into_iter().chain(&seeds).for_each(|&seed| growth.sow(seed, &mut effort));
            if turn == 0 || growth.joined > best.joined {
                best = growth;
            }
            if effort == 0 {
                break;
            }
        }
        (outcome, best.links(sizes))
    }
}

/// How a graph's edges join up.
struct Shape<'a> {
    graph: &'a Encoded,
    /// For each vertex, its edges with their far ends, in an order that does not depend on the numbering.
    around: Vec<Vec<(usize, usize)>>,
    /// For each vertex, a hash of its surroundings up to each depth (color refinement).
    colors: Vec<[u64; DEPTH]>,
}

impl<'a> Shape<'a> {
    fn new(mode: Mode, graph: &'a Encoded) -> Self {
        let mut around = vec![Vec::new(); graph.vertices.len()];
        for (edge, element) in graph.elements[..graph.edges].iter().enumerate() {
            around[usize::from(element.source)].push((edge, element.target.into()));
            around[usize::from(element.target)].push((edge, element.source.into()));
        }
        let kinds: Vec<_> = graph.kinds.iter().map(Rows::hash).collect();
        let view = |(edge, far): (usize, usize), color: u64| {
            let element = graph.elements[edge];
            let is_incoming = mode == Mode::Directed && usize::from(element.source) == far;
            mix(mix(kinds[usize::from(element.kind)] ^ u64::from(is_incoming)).wrapping_add(color))
        };
        let mut colors: Vec<_> = graph.vertices.iter().map(|row| [Rows::hash(row); DEPTH]).collect();
        for depth in 1..DEPTH {
            for (vertex, steps) in around.iter().enumerate() {
                let seen = steps.iter().map(|&step| view(step, colors[step.1][depth - 1]));
                colors[vertex][depth] = mix(seen.fold(colors[vertex][depth - 1] ^ 1, u64::wrapping_add));
            }
        }
        around.iter_mut().for_each(|steps| steps.sort_by_key(|&step| view(step, colors[step.1][DEPTH - 1])));
        Self { graph, around, colors }
    }

    fn ends(&self, place: usize, crossed: bool) -> [usize; 2] {
        let element = self.graph.matched()[place];
        if crossed { [element.target, element.source] } else { [element.source, element.target] }.map(usize::from)
    }
}

/// A place in each graph, and whether the source of one goes with the target of the other.
type Seed = (usize, usize, bool);

struct Task<'a> {
    space: &'a Space,
    shapes: [Shape<'a>; 2],
    ties: Ties<'a>,
}

impl Task<'_> {
    /// The depth to which the surroundings of two vertices are the same.
    fn likeness(&self, u: usize, x: usize) -> usize {
        self.shapes[0].colors[u].iter().zip(&self.shapes[1].colors[x]).take_while(|(a, b)| a == b).count()
    }

    fn ends(&self, (a, b, crossed): Seed) -> [[usize; 2]; 2] {
        let ([u, v], [x, y]) = (self.shapes[0].ends(a, false), self.shapes[1].ends(b, crossed));
        [[u, x], [v, y]]
    }

    fn cost(&self, [u, x]: [usize; 2]) -> i32 {
        let [a, b] = [&self.shapes[0].graph.vertices, &self.shapes[1].graph.vertices];
        to_units(self.space.fields(Side::Vertex).cost(Scope::All, a.get(u), b.get(x)))
    }

    /// Whether the pair is allowed to have this orientation.
    fn may_face(&self, (a, b, crossed): Seed) -> bool {
        let cost = |crossed| self.ends((a, b, crossed)).map(|pair| self.cost(pair)).iter().sum::<i32>();
        if self.space.mode() == Mode::Undirected { cost(crossed) <= cost(!crossed) } else { !crossed }
    }

    /// Pairs to grow from, those with the most alike surroundings first.
    fn seeds(&self, found: &Assignment, is_whole: bool) -> Vec<Seed> {
        let [first, second] = self.shapes.each_ref().map(|shape| shape.graph.matched().len());
        let mut pairs: Vec<_> = found.partner[..first].iter().copied().enumerate().collect();
        if is_whole {
            pairs = (0..first).flat_map(|a| (0..second).map(move |b| (a, b))).collect();
        } else {
            let color = |shape: &Shape<'_>, place| {
                let [source, target] = shape.ends(place, false).map(|end| shape.colors[end][DEPTH - 1]);
                source.wrapping_add(target)
            };
            let mut alike = HashMap::<_, Vec<_>>::new();
            (0..second).rev().for_each(|b| alike.entry(color(&self.shapes[1], b)).or_default().push(b));
            pairs.extend((0..first).filter_map(|a| Some((a, alike.get_mut(&color(&self.shapes[0], a))?.pop()?))));
        }
        pairs.retain(|&(a, b)| b < second && self.ties.allow(a, b));
        let ways = if self.space.mode() == Mode::Undirected { &[false, true][..] } else { &[false] };
        let mut seeds: Vec<_> = pairs.iter().flat_map(|&(a, b)| ways.iter().map(move |&way| (a, b, way))).collect();
        seeds.sort_by_cached_key(|&seed| {
            Reverse(self.ends(seed).map(|[u, x]| self.likeness(u, x)).iter().sum::<usize>())
        });
        seeds
    }
}

/// Two edges that leave corresponding vertices. The greatest is tried first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    likeness: usize,
    age: Reverse<(usize, u64)>,
    edges: [usize; 2],
    seed: Seed,
}

/// One attempt.
struct Growth<'a> {
    task: &'a Task<'a>,
    assignment: Assignment,
    /// For each graph, the counterpart of each vertex.
    counterparts: [Vec<Option<usize>>; 2],
    /// For each graph, the edges that have been followed.
    followed: [Vec<bool>; 2],
    frontier: BinaryHeap<Step>,
    offered: usize,
    /// Each attempt after the first chooses in a way of its own among branches that look alike.
    turn: u64,
    /// How many pairs of edges continue an earlier pair.
    joined: usize,
}

impl<'a> Growth<'a> {
    fn new(task: &'a Task<'a>, found: &Assignment, turn: u64) -> Self {
        let counterparts = task.shapes.each_ref().map(|shape| vec![None; shape.around.len()]);
        let followed = task.shapes.each_ref().map(|shape| vec![false; shape.graph.edges]);
        let (assignment, frontier) = (found.clone(), BinaryHeap::new());
        Self { task, assignment, counterparts, followed, frontier, offered: 0, turn, joined: 0 }
    }

    fn corresponds(&self, [u, x]: [usize; 2]) -> bool {
        self.counterparts[0][u] == Some(x)
    }

    /// Takes a seed, if it fits, and all that follows from it.
    fn sow(&mut self, seed: Seed, effort: &mut usize) {
        self.take(seed, effort);
        while let Some(Step { edges: [a, b], seed, .. }) = self.frontier.pop() {
            // When vertices are compared, an edge that closes a ring leads to a pair that is already settled.
            let closes = self.task.space.mode() == Mode::Vertices && self.corresponds([seed.0, seed.1]);
            if !self.followed[0][a] && !self.followed[1][b] && (closes || self.take(seed, effort)) {
                (self.followed[0][a], self.followed[1][b]) = (true, true);
                self.joined += 1;
            }
        }
    }

    /// Settles a pair if it agrees with the correspondence and costs nothing extra.
    fn take(&mut self, seed: Seed, effort: &mut usize) -> bool {
        *effort = effort.saturating_sub(1);
        if !self.assignment.is_open(seed.0, seed.1) {
            return false;
        }
        let ends @ [[u, x], [v, y]] = self.task.ends(seed);
        let fits = |[u, x]: [usize; 2]| {
            self.corresponds([u, x]) || self.counterparts[0][u].is_none() && self.counterparts[1][x].is_none()
        };
        let agrees = ends.into_iter().all(fits) && (u == v) == (x == y) && self.task.may_face(seed);
        if !agrees || !self.assignment.settle(&self.task.ties, seed.0, seed.1, effort) {
            return false;
        }
        let new = ends.map(|pair| !self.corresponds(pair));
        for [u, x] in ends {
            (self.counterparts[0][u], self.counterparts[1][x]) = (Some(x), Some(u));
        }
        for (pair, _) in ends.into_iter().zip([new[0], new[1] && u != v]).filter(|(_, is_new)| *is_new) {
            self.offer(pair, effort);
        }
        true
    }

    /// Adds the steps from two vertices that have just come to correspond.
    fn offer(&mut self, [u, x]: [usize; 2], effort: &mut usize) {
        let Task { space, shapes: [first, second], ties } = self.task;
        self.offered += 1;
        for (rank, &(a, v)) in first.around[u].iter().enumerate() {
            for &(b, y) in second.around[x].iter().take(rank + WINDOW).skip(rank.saturating_sub(WINDOW)) {
                *effort = effort.saturating_sub(8);
                let seed = match space.mode() {
                    Mode::Vertices => (v, y, false),
                    _ => (a, b, (first.ends(a, false)[0] == u) != (second.ends(b, false)[0] == x)),
                };
                if ties.allow(seed.0, seed.1) {
                    // Closing a ring comes before any step that could leave it open.
                    let likeness = if self.corresponds([v, y]) { usize::MAX } else { self.task.likeness(v, y) };
                    let (place, turn) = ((a << 16 | b) as u64, self.turn);
                    let lot = if turn == 0 { place } else { mix(turn << 32 | place) };
                    self.frontier.push(Step { likeness, age: Reverse((self.offered, lot)), edges: [a, b], seed });
                }
            }
        }
    }

    fn links(&self, [first, second]: [usize; 2]) -> Vec<Link> {
        let link = |(a, &b): (usize, &usize)| {
            let agreeing = |way| self.task.ends((a, b, way)).into_iter().filter(|&pair| self.corresponds(pair)).count();
            let (a, b) = ((a < first).then_some(a), (b < second).then_some(b));
            Link { a, b, crossed: a.is_some() && b.is_some() && agreeing(true) > agreeing(false) }
        };
        let mut links: Vec<_> = self.assignment.partner.iter().enumerate().map(link).collect();
        links[first..].sort_by_key(|link| link.b);
        links
    }
}
