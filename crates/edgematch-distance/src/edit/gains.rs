//! What keeping each pair of vertices, and each pair of links, gains.

use edgematch_assign::{Matrix, Solver};
use edgematch_graph::Side;

use super::ONE;
use super::skeleton::Skeleton;
use crate::space::nearest;
use crate::{Columns, Encoded, Scope, Space};

/// Edges are counted in this many classes of equal kinds.
const CLASSES: usize = 4;
/// The edges in each class, and then all of them.
pub(super) type Census = [i32; CLASSES + 1];

/// A table with a row for each thing of the smaller graph.
#[derive(Default)]
pub(super) struct Table<T> {
    pub columns: usize,
    pub cells: Vec<T>,
}

impl<T: Copy> Table<T> {
    #[inline]
    pub fn at(&self, row: usize, column: usize) -> T {
        self.cells[row * self.columns + column]
    }
}

#[derive(Default)]
pub(super) struct Gains {
    columns: Columns,
    /// The substitution costs of vertices, and of kinds of edge.
    costs: [Table<i64>; 2],
    /// With those of their loops.
    pub vertices: Table<i64>,
    pub links: Table<i64>,
    /// For each graph, the edges of each bundle.
    pub census: [Vec<Census>; 2],
    /// The least cost of substituting an edge by one of another class.
    pub change: i64,
    /// Every edit's cost is a multiple of this.
    pub grain: i64,
}

impl Gains {
    pub fn load(&mut self, space: &Space, [(a, rows), (b, columns)]: [(&Encoded, &Skeleton); 2]) {
        let counts = [[a.vertices.len(), b.vertices.len()], [rows.kinds, columns.kinds]];
        for ((side, costs), [height, width]) in Side::BOTH.into_iter().zip(&mut self.costs).zip(counts) {
            let fields = space.fields(side);
            let scale =
                Some(ONE as f64 / fields.largest(Scope::Stated)).filter(|scale| scale.is_finite()).unwrap_or(0.0);
            let round = |grains: &f64| nearest(grains * scale);
            self.columns.load(fields, Scope::Stated, b.rows(side), 0..width as u16);
            costs.columns = width;
            costs.cells.clear();
            for row in a.rows(side).iter().take(height) {
                costs.cells.extend(self.columns.costs(fields, b.rows(side), row).iter().map(round));
            }
        }
        let [vertex_costs, edge_costs] = &self.costs;
        let all = |table: &Table<i64>| table.cells.iter().fold(ONE, |bits, cost| bits | cost);
        self.grain = 1 << (all(vertex_costs) | all(edge_costs)).trailing_zeros();

        self.vertices.columns = vertex_costs.columns;
        self.vertices.cells.clear();
        self.vertices.cells.extend(vertex_costs.cells.iter().map(|cost| 2 * ONE - cost));
        for ((u, own), (x, theirs)) in
            rows.loops.iter().flat_map(|own| columns.loops.iter().map(move |theirs| (own, theirs)))
        {
            self.vertices.cells[u * vertex_costs.columns + x] += gain(edge_costs, own, theirs);
        }
        self.links.columns = columns.types();
        self.links.cells.clear();
        for own in (0..rows.types()).map(|bundle| rows.bundle(bundle)) {
            let theirs = (0..columns.types()).map(|bundle| columns.bundle(bundle));
            self.links
                .cells
                .extend(theirs.map(|[out, back]| gain(edge_costs, own[0], out) + gain(edge_costs, own[1], back)));
        }
        self.classify([rows, columns]);
    }

    /// A kind of the rows' graph has a class by its number. One of the other has that of an equal kind, or none.
    fn classify(&mut self, skeletons: [&Skeleton; 2]) {
        let (costs, kinds) = (&self.costs[1], skeletons[0].kinds);
        let class = |side: usize, kind: usize| match side {
            0 => Some(kind % CLASSES),
            _ => (0..kinds).find(|&own| costs.at(own, kind) == 0).map(|own| own % CLASSES),
        };
        self.change = ONE;
        for theirs in 0..skeletons[1].kinds {
            let their_class = class(1, theirs);
            let others = (0..kinds).filter(|&own| class(0, own) != their_class);
            self.change = others.map(|own| costs.at(own, theirs)).fold(self.change, i64::min);
        }
        for (side, (census, skeleton)) in self.census.iter_mut().zip(skeletons).enumerate() {
            census.clear();
            census.extend((0..skeleton.types()).map(|bundle| {
                let mut counts = Census::default();
                for &kind in skeleton.bundle(bundle).into_iter().flatten() {
                    class(side, kind.into()).into_iter().chain([CLASSES]).for_each(|class| counts[class] += 1);
                }
                counts
            }));
        }
    }

    /// The exact gain of a mapping of every row to a column.
    pub fn of(&self, [rows, columns]: [&Skeleton; 2], mapping: &[u32]) -> i64 {
        let mut gain = 0;
        for (u, &x) in mapping.iter().enumerate() {
            gain += self.vertices.at(u, x as usize);
            for link in rows.links(u).iter().filter(|link| link.to as usize > u) {
                let theirs = columns.links(x as usize).iter().find(|theirs| theirs.to == mapping[link.to as usize]);
                gain += theirs.map_or(0, |theirs| self.links.at(link.bundle as usize, theirs.bundle as usize));
            }
        }
        gain
    }

    /// The vertices and the edges that a mapping keeps: the position in each graph, and the substitution's cost.
    pub fn kept(&self, graphs: [&Encoded; 2], directed: bool, mapping: &[u32]) -> [Vec<(usize, usize, i64)>; 2] {
        let mut between = std::collections::BTreeMap::<[u32; 2], [Vec<usize>; 2]>::new();
        for (side, graph) in graphs.into_iter().enumerate() {
            for (place, edge) in graph.elements[..graph.edges].iter().enumerate() {
                let mut ends = [edge.source, edge.target]
                    .map(|end| if side == 0 { mapping[usize::from(end)] } else { end.into() });
                if !directed {
                    ends.sort_unstable();
                }
                between.entry(ends).or_default()[side].push(place);
            }
        }
        let mut edges = Vec::new();
        for places in between.values() {
            let [own, theirs]: [Vec<u16>; 2] =
                [0, 1].map(|side| places[side].iter().map(|&at| graphs[side].elements[at].kind).collect());
            let cost = |i: usize, j: usize| self.costs[1].at(own[i].into(), theirs[j].into());
            edges.extend(
                pair_up(&self.costs[1], &own, &theirs)
                    .into_iter()
                    .map(|(i, j)| (places[0][i], places[1][j], cost(i, j))),
            );
        }
        let vertices = mapping.iter().enumerate().map(|(u, &x)| (u, x as usize, self.costs[0].at(u, x as usize)));
        [vertices.collect(), edges]
    }
}

/// The gain of two sets of parallel edges.
#[inline]
fn gain(costs: &Table<i64>, own: &[u16], theirs: &[u16]) -> i64 {
    let of = |(i, j): (usize, usize)| 2 * ONE - costs.at(own[i].into(), theirs[j].into());
    match own.len() * theirs.len() {
        0 => 0,
        1 => of((0, 0)),
        _ => pair_up(costs, own, theirs).into_iter().map(of).sum(),
    }
}

/// The cheapest pairing of two sets of parallel edges, which leaves out none of the smaller.
fn pair_up(costs: &Table<i64>, own: &[u16], theirs: &[u16]) -> Vec<(usize, usize)> {
    let turn = |row: usize, column: usize| if own.len() > theirs.len() { (column, row) } else { (row, column) };
    let mut matrix = Matrix::from_fn(own.len().min(theirs.len()), own.len().max(theirs.len()), |row, column| {
        let (i, j) = turn(row, column);
        (costs.at(own[i].into(), theirs[j].into()) / (ONE >> 28)) as i32
    });
    let mut solver = Solver::new();
    solver.solve(&mut matrix);
    solver.columns().iter().enumerate().map(|(row, &column)| turn(row, column as usize)).collect()
}
