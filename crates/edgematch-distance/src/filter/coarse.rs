//! A graph as the screens see it.

use edgematch_graph::Side;

use super::Filter;
use crate::space::Mode;
use crate::{Element, Encoded, Space};

/// A graph's coarse rows.
pub(super) struct Coarse {
    pub rows: [Vec<i16>; 2],
    pub widths: [usize; 2],
    ends: usize,
}

impl Coarse {
    pub fn new(filter: &Filter, space: &Space, graph: &Encoded) -> Self {
        let rows = Side::BOTH.map(|side| filter.coarse_rows(space, side, graph));
        Self { rows, widths: Side::BOTH.map(|side| filter.coarse_width(side)), ends: ends(space) }
    }

    #[inline(always)]
    pub fn row(&self, side: Side, row: u16) -> &[i16] {
        let width = self.widths[side as usize];
        &self.rows[side as usize][usize::from(row) * width..][..width]
    }

    /// The rows that make up an element.
    pub fn parts(&self, element: &Element) -> impl Iterator<Item = &[i16]> {
        let ends = [element.source, element.target].into_iter().take(self.ends);
        ends.map(|end| self.row(Side::Vertex, end)).chain([self.row(Side::Edge, element.kind)])
    }

    /// What an element pays, besides the toll, for having no partner.
    pub fn alone(&self, element: &Element) -> i16 {
        self.parts(element).map(|row| row[row.len() - 1]).sum()
    }

    pub fn error(&self, graph: &Encoded) -> i16 {
        graph.matched().iter().flat_map(|element| self.parts(element)).map(|row| row[row.len() - 2]).sum()
    }
}

/// How many vertices an element has.
pub(super) fn ends(space: &Space) -> usize {
    if space.mode() == Mode::Vertices { 1 } else { 2 }
}
