//! One encoded graph as it lies in an index file, with what the screen reads first.
//!
//! | part | content |
//! |---|---|
//! | counts | vertices, kinds of edge, edges, elements: `u16` each |
//! | elements | source, target and kind of each: a byte each if both counts are at most 256, else a `u16` |
//! | rows | for vertices, then kinds: each row's number in the shared table, or else its coarse row |
//! | exact rows | from the next multiple of eight bytes: the rows of each side that has no shared table, as `f64` |

use bytemuck::cast_slice;
use edgematch_distance::{Compare, Element, Encoded, Filter, Space};
use edgematch_graph::Side;

use super::shared::Dictionary;

pub(crate) struct Packed<'a> {
    /// The number of vertices, and of kinds of edge.
    pub counts: [usize; 2],
    pub edges: usize,
    elements: Elements<'a>,
    pub rows: [&'a [u16]; 2],
    pub exact: &'a [f64],
}

enum Elements<'a> {
    Narrow(&'a [[u8; 3]]),
    Wide(&'a [[u16; 3]]),
}

fn is_narrow(counts: [usize; 2]) -> bool {
    counts[0].max(counts[1]) <= 256
}

/// Appends a graph to `out`.
pub(super) fn pack(
    space: &Space,
    filter: &Filter,
    shared: [Option<&Dictionary>; 2],
    graph: &Encoded,
    out: &mut Vec<u64>,
) {
    let counts = [graph.vertices.len(), graph.kinds.len()];
    let mut head: Vec<i16> = [counts[0], counts[1], graph.edges, graph.elements.len()].map(|count| count as i16).into();
    let numbers = graph.elements.iter().flat_map(|element| [element.source, element.target, element.kind]);
    if is_narrow(counts) {
        let bytes: Vec<u8> = numbers.map(|number| number as u8).chain([0]).collect();
        head.extend(bytes.as_chunks::<2>().0.iter().map(|pair| i16::from_le_bytes(*pair)));
    } else {
        head.extend(numbers.map(u16::cast_signed));
    }
    for side in Side::BOTH {
        for row in graph.rows(side).iter() {
            match shared[side as usize] {
                Some(dictionary) => head.push(dictionary.number(row).cast_signed()),
                None => filter.coarsen(space, side, row, &mut head),
            }
        }
    }
    head.resize(head.len().next_multiple_of(4), 0);
    out.extend(head.as_chunks::<4>().0.iter().map(|four| bytemuck::cast::<_, u64>(*four)));
    for side in Side::BOTH.into_iter().filter(|&side| shared[side as usize].is_none()) {
        graph.rows(side).iter().for_each(|row| out.extend_from_slice(cast_slice(row)));
    }
}

impl<'a> Packed<'a> {
    /// `row_words` says, for each side, how many words of 16 bits a row takes.
    #[inline(always)]
    pub(super) fn read(words: &'a [u64], row_words: [usize; 2]) -> Option<Self> {
        let (head, mut rest) = cast_slice::<_, u16>(words).split_first_chunk::<4>()?;
        let [vertices, kinds, edges, elements] = head.map(usize::from);
        let elements = if is_narrow([vertices, kinds]) {
            let bytes: &[u8] = cast_slice(rest.split_off(..(3 * elements).div_ceil(2))?);
            Elements::Narrow(bytes.as_chunks().0)
        } else {
            Elements::Wide(rest.split_off(..3 * elements)?.as_chunks().0)
        };
        let rows = [rest.split_off(..vertices * row_words[0])?, rest.split_off(..kinds * row_words[1])?];
        let exact = cast_slice(&words[words.len() - rest.len() / 4..]);
        Some(Self { counts: [vertices, kinds], edges, elements, rows, exact })
    }

    /// The elements that a matching pairs up, if their numbers are bytes.
    #[inline]
    pub fn matched_bytes(&self, space: &Space) -> Option<&'a [[u8; 3]]> {
        match self.elements {
            Elements::Narrow(elements) => elements.get(self.skipped(space)..),
            Elements::Wide(_) => None,
        }
    }

    fn skipped(&self, space: &Space) -> usize {
        if space.schema().compare == Compare::Vertices { self.edges } else { 0 }
    }

    /// Sets everything in `graph` but its rows.
    #[inline]
    pub(super) fn elements_into(&self, space: &Space, graph: &mut Encoded) {
        let element = |[source, target, kind]: [u16; 3]| Element { source, target, kind };
        graph.elements.clear();
        match self.elements {
            Elements::Narrow(elements) => graph.elements.extend(elements.iter().map(|own| element(own.map(u16::from)))),
            Elements::Wide(elements) => graph.elements.extend(elements.iter().copied().map(element)),
        }
        (graph.edges, graph.skipped) = (self.edges, self.skipped(space));
    }
}
