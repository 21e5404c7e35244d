//! Pairing off the elements that two graphs have in common, before any cost is computed.

use crate::space::{Mode, mix};
use crate::{Element, Encoded, Rows, Space};

const FREE: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct Twins {
    /// The identical pairs, as places in the first graph and the second.
    pub pairs: Vec<[u16; 2]>,
    vertex_hashes: [Vec<u64>; 2],
    kind_hashes: [Vec<u64>; 2],
    /// A hash table of the first graph's unpaired elements: the head of each bucket, and each element's successor.
    heads: Vec<u16>,
    chain: Vec<(u64, u16)>,
    paired: Vec<bool>,
}

impl Twins {
    /// Moves identical elements from `rest`, which lists all elements, to `pairs`.
    pub fn cancel(&mut self, mode: Mode, graphs: [&Encoded; 2], rest: &mut [Vec<u16>; 2]) {
        let mut present = [0u64; 8];
        let mut shared = false;
        for (side, graph) in graphs.into_iter().enumerate() {
            let hashes = &mut self.vertex_hashes[side];
            hashes.clear();
            hashes.extend(graph.vertices.iter().map(Rows::hash));
            for &hash in hashes.iter() {
                let (word, bit) = (&mut present[(hash >> 61) as usize], 1 << (hash & 63) | 1 << (hash >> 6 & 63));
                if side == 0 { *word |= bit } else { shared |= *word & bit == bit }
            }
        }
        if !shared {
            return;
        }
        for (hashes, graph) in self.kind_hashes.iter_mut().zip(graphs) {
            hashes.clear();
            hashes.extend(graph.kinds.iter().map(Rows::hash));
        }
        let hash =
            |side: usize, element: &Element| hash(mode, &self.vertex_hashes[side], &self.kind_hashes[side], element);

        let [first, second] = graphs.map(Encoded::matched);
        self.heads.clear();
        self.heads.resize((2 * first.len()).next_power_of_two(), FREE);
        let mask = self.heads.len() - 1;
        let bucket = |hash: u64| (hash >> 32) as usize & mask;
        self.chain.clear();
        self.chain.resize(first.len(), (0, FREE));
        // Backwards, so that a graph is paired with a copy of itself in order.
        for (place, element) in first.iter().enumerate().rev() {
            let hash = hash(0, element);
            self.chain[place] = (hash, std::mem::replace(&mut self.heads[bucket(hash)], place as u16));
        }
        self.paired.clear();
        self.paired.resize(first.len(), false);
        rest[1].retain(|&place| {
            let element = &second[usize::from(place)];
            let wanted = hash(1, element);
            let (mut before, mut at) = (FREE, self.heads[bucket(wanted)]);
            while let Some(&(hash, next)) = self.chain.get(usize::from(at)) {
                if hash == wanted && identical(mode, graphs, [&first[usize::from(at)], element]) {
                    match self.chain.get_mut(usize::from(before)) {
                        Some(link) => link.1 = next,
                        None => self.heads[bucket(wanted)] = next,
                    }
                    self.paired[usize::from(at)] = true;
                    self.pairs.push([at, place]);
                    return false;
                }
                (before, at) = (at, next);
            }
            true
        });
        rest[0].retain(|&place| !self.paired[usize::from(place)]);
    }
}

/// A hash of an element, from those of its graph's rows. Identical elements have the same.
#[inline]
fn hash(mode: Mode, vertices: &[u64], kinds: &[u64], element: &Element) -> u64 {
    let [source, target] = [element.source, element.target].map(|end| vertices[usize::from(end)]);
    let target = if mode == Mode::Directed { target.rotate_left(1) } else { target };
    source.wrapping_add(target) ^ kinds[usize::from(element.kind)]
}

impl Space {
    /// A hash that is the same for graphs whose elements are identical, in whatever order.
    pub fn fingerprint(&self, graph: &Encoded) -> u64 {
        let [vertices, kinds] = [&graph.vertices, &graph.kinds].map(|rows| Vec::from_iter(rows.iter().map(Rows::hash)));
        graph
            .matched()
            .iter()
            .map(|element| mix(hash(self.mode(), &vertices, &kinds, element)))
            .fold(0, u64::wrapping_add)
    }
}

fn identical(mode: Mode, [a, b]: [&Encoded; 2], [one, other]: [&Element; 2]) -> bool {
    let same = |u: u16, x: u16| a.vertices.get(u.into()) == b.vertices.get(x.into());
    let straight = same(one.source, other.source) && same(one.target, other.target);
    (straight || mode == Mode::Undirected && same(one.source, other.target) && same(one.target, other.source))
        && a.kinds.get(one.kind.into()) == b.kinds.get(other.kind.into())
}
