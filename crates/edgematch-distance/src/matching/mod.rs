//! The edge matching distance and the vertex matching distance (Kriegel and Schönauer, definition 1).

mod coherent;
mod costs;
mod slopes;
mod ties;
mod twins;

use std::sync::atomic::AtomicBool;

use edgematch_assign::{Matrix, Outcome, Solver};
use edgematch_graph::Side;
use fearless_simd::{Level, dispatch};

pub use slopes::Slopes;

use crate::space::{GRAINS, Mode, to_units};
use crate::{Element, Encoded, Scope, Space};

/// So few elements are solved quicker than they are searched for twins.
const FEW: usize = 8;

/// Computes matching distances, in a space's units. It allocates nothing once it has seen graphs of a size.
#[derive(Default)]
pub struct Matcher {
    twins: twins::Twins,
    builder: costs::Builder,
    matrix: Matrix,
    solver: Solver,
    /// The elements of each graph that are left for the solver, as places among [`Encoded::matched`].
    rest: [Vec<u16>; 2],
    /// Whether the rows of the last matrix were the second graph's.
    swapped: bool,
}

/// A pair of a matching, or one element that is left without a partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The place among the first graph's [`Encoded::matched`].
    pub a: Option<usize>,
    /// The place among the second graph's.
    pub b: Option<usize>,
    /// Whether a source goes with a target, should both orientations cost the same.
    pub crossed: bool,
}

impl Matcher {
    /// The distance of two graphs, or a lower bound above `limit` as soon as one is proved.
    pub fn distance(&mut self, space: &Space, a: &Encoded, b: &Encoded, limit: i64, cancel: &AtomicBool) -> Outcome {
        self.keep_all(a, b);
        // In a metric, some cheapest matching pairs any two identical elements: trading partners costs no more.
        if space.is_exactly_metric() && a.matched().len().min(b.matched().len()) > FEW {
            self.twins.cancel(space.mode(), [a, b], &mut self.rest);
        }
        self.solve(space, a, b, limit, cancel)
    }

    /// The same by the whole cost matrix, without looking for identical elements.
    pub fn plain_distance(
        &mut self,
        space: &Space,
        a: &Encoded,
        b: &Encoded,
        limit: i64,
        cancel: &AtomicBool,
    ) -> Outcome {
        self.keep_all(a, b);
        self.solve(space, a, b, limit, cancel)
    }

    /// How many pairs of identical elements the last distance spared the solver.
    pub fn twins(&self) -> usize {
        self.twins.pairs.len()
    }

    /// Whether two graphs have the same elements, and so the same distance from any other.
    pub fn are_copies(&mut self, space: &Space, a: &Encoded, b: &Encoded) -> bool {
        if a.matched().len() != b.matched().len() {
            return false;
        }
        self.keep_all(a, b);
        self.twins.cancel(space.mode(), [a, b], &mut self.rest);
        self.rest[0].is_empty()
    }

    /// The matching behind the last distance, which must have been [`Outcome::Optimal`], in the first graph's order.
    pub fn links(&self, a: &Encoded, b: &Encoded) -> Vec<Link> {
        let [rows, columns] = [&self.rest[usize::from(self.swapped)], &self.rest[usize::from(!self.swapped)]];
        let solved = rows.iter().zip(self.solver.columns()).map(|(&row, &column)| [row, columns[column as usize]]);
        let solved = solved.map(|[row, column]| if self.swapped { [column, row] } else { [row, column] });
        let mut links: Vec<_> = (0..a.matched().len()).map(|a| Link { a: Some(a), b: None, crossed: false }).collect();
        let mut taken = vec![false; b.matched().len()];
        for [a, b] in solved.chain(self.twins.pairs.iter().copied()) {
            links[usize::from(a)].b = Some(b.into());
            taken[usize::from(b)] = true;
        }
        links.extend((0..taken.len()).filter(|&b| !taken[b]).map(|b| Link { a: None, b: Some(b), crossed: false }));
        links
    }

    fn keep_all(&mut self, a: &Encoded, b: &Encoded) {
        self.twins.pairs.clear();
        for (rest, graph) in self.rest.iter_mut().zip([a, b]) {
            rest.clear();
            rest.extend(0..graph.matched().len() as u16);
        }
    }

    fn solve(&mut self, space: &Space, a: &Encoded, b: &Encoded, limit: i64, cancel: &AtomicBool) -> Outcome {
        self.swapped = self.rest[0].len() > self.rest[1].len();
        let mut parts = [(a, &self.rest[0][..]), (b, &self.rest[1][..])];
        parts.rotate_left(self.swapped.into());
        let (builder, matrix) = (&mut self.builder, &mut self.matrix);
        let Some(constant) = dispatch!(Level::new(), simd => builder.fill(simd, space, parts, matrix, cancel)) else {
            return Outcome::Cancelled;
        };
        let limit = if limit == i64::MAX { limit } else { limit.saturating_sub(constant) };
        match self.solver.solve_within(&mut self.matrix, limit, cancel) {
            Outcome::Optimal(total) => Outcome::Optimal(total + constant),
            Outcome::Exceeds(bound) => Outcome::Exceeds(bound + constant),
            Outcome::Cancelled => Outcome::Cancelled,
        }
    }
}

/// The cost of one link of a matching, and what it is made of.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkCost<'a> {
    /// The cost in units. Those of a cheapest matching add up to the distance.
    pub units: i64,
    /// Whether the cheaper orientation pairs a source with a target.
    pub crossed: bool,
    /// The part that is paid for having no partner at all, as a distance.
    pub toll: f64,
    /// Each attribute's part, as a distance, with both ends added up.
    pub attributes: Vec<(Side, &'a str, f64)>,
}

impl Space {
    /// Whether a link's cheaper orientation is the crossed one, and the pairs of rows that it compares.
    fn compared<'a>(
        &'a self,
        a: &'a Encoded,
        b: &'a Encoded,
        link: Link,
    ) -> (bool, impl Iterator<Item = (Side, &'a [f64], &'a [f64])>) {
        let [vertex, edge] = Side::BOTH.map(|side| self.fields(side));
        let rows = |graph: &'a Encoded, place: Option<usize>| match place.map(|place| graph.matched()[place]) {
            Some(Element { source, target, kind }) => {
                [graph.vertices.get(source.into()), graph.vertices.get(target.into()), graph.kinds.get(kind.into())]
            }
            None => [&vertex.center[..], &vertex.center, &edge.center],
        };
        let ([u, v, own], [x, y, theirs]) = (rows(a, link.a), rows(b, link.b));
        let units = |a, b| to_units(vertex.cost(Scope::All, a, b));
        let saving = units(u, x) + units(v, y) - units(u, y) - units(v, x);
        let crossed = self.mode() == Mode::Undirected && (saving > 0 || saving == 0 && link.crossed);
        let (x, y) = if crossed { (y, x) } else { (x, y) };
        let alone = link.a.is_none() || link.b.is_none();
        let compared = [(Side::Vertex, u, x), (Side::Vertex, v, y), (Side::Edge, own, theirs)];
        let count = match self.mode() {
            _ if alone && !self.is_centered() => 0,
            Mode::Vertices => 1,
            _ => 3,
        };
        (crossed, compared.into_iter().take(count))
    }

    /// The cost of one link, computed value by value. It is the naive twin of the cost matrix.
    pub fn link_cost<'a>(&'a self, a: &'a Encoded, b: &'a Encoded, link: Link) -> LinkCost<'a> {
        let (crossed, compared) = self.compared(a, b, link);
        let toll = if link.a.is_none() || link.b.is_none() { self.toll() } else { 0 };
        let mut cost =
            LinkCost { units: toll.into(), crossed, toll: f64::from(toll) * self.unit(), attributes: vec![] };
        for (side, a, b) in compared {
            cost.units += i64::from(to_units(self.fields(side).cost(Scope::All, a, b)));
            for (name, grains) in self.fields(side).costs(a, b) {
                let part = grains / GRAINS * self.unit();
                match cost.attributes.iter_mut().find(|known| (known.0, known.1) == (side, name)) {
                    Some(known) => known.2 += part,
                    None => cost.attributes.push((side, name, part)),
                }
            }
        }
        cost
    }
}
