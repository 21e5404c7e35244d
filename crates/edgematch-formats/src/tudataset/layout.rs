//! Which rows of a TUDataset belong to which graph.

use std::path::Path;

use super::part::{cells, each_row, whole_float};
use crate::error::{Cause, Fault, excerpt};
use crate::limits;

/// A graph that has vertices.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The graph's number. Graphs and vertices are both counted from 1.
    pub(super) graph: u64,
    first_vertex: u64,
    pub(super) vertices: u64,
    pub(super) edges: u64,
}

impl Block {
    /// The position in this graph of the vertex with this number in the whole set.
    pub(super) fn position(&self, vertex: u64) -> Result<u32, Cause> {
        let position = vertex.checked_sub(self.first_vertex).filter(|&position| position < self.vertices);
        position.map(|position| position as u32).ok_or_else(|| Cause::UnknownVertex(vertex.to_string()))
    }
}

pub(super) struct Layout {
    pub(super) blocks: Vec<Block>,
    pub(super) vertices: u64,
    /// Whether the edges come graph after graph, so that they can be streamed.
    pub(super) edges_are_grouped: bool,
}

impl Layout {
    pub(super) fn scan(indicator: &Path, adjacency: &Path) -> Result<Self, Fault> {
        let mut layout = Self { blocks: Vec::new(), vertices: 0, edges_are_grouped: true };
        each_row(indicator, |row| layout.add_vertex(row))?;
        let mut latest = 0;
        each_row(adjacency, |row| {
            let owner = layout.owner(row, latest)?;
            layout.edges_are_grouped &= owner >= latest;
            layout.blocks[owner].edges += 1;
            latest = owner;
            limits::check_table(layout.blocks[owner].edges as usize, 1)
        })?;
        Ok(layout)
    }

    /// The block of each row of the adjacency file.
    pub(super) fn owners(&self, adjacency: &Path) -> Result<Vec<usize>, Fault> {
        let mut owners = Vec::new();
        each_row(adjacency, |row| self.owner(row, 0).map(|owner| owners.push(owner)))?;
        Ok(owners)
    }

    fn add_vertex(&mut self, row: &str) -> Result<(), Cause> {
        let [graph] = whole_numbers(row, "the number of a graph")?;
        self.vertices += 1;
        match self.blocks.last_mut() {
            Some(block) if block.graph == graph => {
                block.vertices += 1;
                limits::check_table(block.vertices as usize, 1)
            }
            Some(block) if block.graph > graph => {
                Err(Cause::Malformed(format!("graph {graph} follows graph {}, but they must be in order", block.graph)))
            }
            _ => {
                self.blocks.push(Block { graph, first_vertex: self.vertices, vertices: 1, edges: 0 });
                Ok(())
            }
        }
    }

    /// The block that holds both ends of an edge, which is most often `likely`.
    fn owner(&self, row: &str, likely: usize) -> Result<usize, Cause> {
        let [source, target] = ends(row)?;
        if source > self.vertices {
            return Err(Cause::UnknownVertex(source.to_string()));
        }
        let block = &self.blocks[likely];
        let is_likely = (block.first_vertex..block.first_vertex + block.vertices).contains(&source);
        let owner =
            if is_likely { likely } else { self.blocks.partition_point(|block| block.first_vertex <= source) - 1 };
        self.blocks[owner].position(target).map(|_| owner)
    }
}

pub(super) fn ends(row: &str) -> Result<[u64; 2], Cause> {
    whole_numbers(row, "the numbers of two vertices")
}

fn whole_number(cell: &str) -> Option<u64> {
    cell.parse().ok().or_else(|| whole_float(cell)?.try_into().ok())
}

/// A row of exactly `N` numbers above 0.
fn whole_numbers<const N: usize>(row: &str, what: &str) -> Result<[u64; N], Cause> {
    let mut cells = cells(row);
    let numbers: [u64; N] = std::array::from_fn(|_| cells.next().and_then(whole_number).unwrap_or(0));
    if numbers.contains(&0) || cells.any(|cell| !cell.is_empty()) {
        return Err(Cause::Malformed(format!("expected {what}, counted from 1, found {}", excerpt(row))));
    }
    Ok(numbers)
}
