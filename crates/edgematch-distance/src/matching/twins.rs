//! Pairing off the elements that two graphs have in common, before any cost is computed.

use crate::space::{Mode, mix};
use crate::{Element, Encoded, Rows, Space};

const NONE: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct Twins {
    /// The identical pairs, as places in the first graph and the second.
    pub pairs: Vec<[u16; 2]>,
    vertices: Classes,
    kinds: Classes,
    /// A hash table of the first graph's keys: each with its first unpaired element, whose successors are in `next`.
    table: Vec<(u64, u16)>,
    next: Vec<u16>,
}

/// For each row of two graphs, the first row of the first graph that equals it.
#[derive(Default)]
struct Classes {
    of: [Vec<u16>; 2],
    table: Vec<u16>,
}

impl Classes {
    /// Returns whether the graphs have a row in common.
    #[inline]
    fn load(&mut self, graphs: [&Rows; 2]) -> bool {
        self.table.clear();
        self.table.resize((4 * graphs[0].len()).next_power_of_two(), NONE);
        let mask = self.table.len() - 1;
        for (side, classes) in self.of.iter_mut().enumerate() {
            classes.clear();
            classes.extend(graphs[side].iter().zip(0..).map(|(row, place)| {
                let mut slot = Rows::hash(row) as usize & mask;
                while self.table[slot] != NONE && graphs[0].get(self.table[slot].into()) != row {
                    slot = (slot + 1) & mask;
                }
                if side == 0 && self.table[slot] == NONE {
                    self.table[slot] = place;
                }
                self.table[slot]
            }));
        }
        self.of[1].iter().any(|&class| class != NONE)
    }
}

impl Twins {
    /// Moves identical elements from `rest`, which lists all elements, to `pairs`.
    pub fn cancel(&mut self, mode: Mode, graphs: [&Encoded; 2], rest: &mut [Vec<u16>; 2]) {
        if !self.vertices.load(graphs.map(|graph| &graph.vertices))
            || !self.kinds.load(graphs.map(|graph| &graph.kinds))
        {
            return;
        }
        // Equal for identical elements alone, and never 0.
        let key = |side: usize, element: &Element| {
            let [source, target] = [element.source, element.target].map(|end| self.vertices.of[side][usize::from(end)]);
            let ends = if mode == Mode::Directed { [source, target] } else { [source.min(target), source.max(target)] };
            [ends[0], ends[1], self.kinds.of[side][usize::from(element.kind)]]
                .into_iter()
                .fold(1, |key, class| key << 16 | u64::from(class))
        };
        let [first, second] = graphs.map(Encoded::matched);
        self.table.clear();
        self.table.resize((4 * first.len()).next_power_of_two(), (0, NONE));
        let mask = self.table.len() - 1;
        let find = |table: &[(u64, u16)], key: u64| {
            let mut slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & mask;
            while table[slot].0.min(table[slot].0 ^ key) != 0 {
                slot = (slot + 1) & mask;
            }
            slot
        };
        // One more entry takes the writes for elements without a twin, which spares an unpredictable branch.
        self.next.clear();
        self.next.resize(first.len() + 1, NONE);
        // Backwards, so that a graph is paired with a copy of itself in order.
        for (place, element) in first.iter().enumerate().rev() {
            let key = key(0, element);
            let slot = find(&self.table, key);
            self.next[place] = std::mem::replace(&mut self.table[slot], (key, place as u16)).1;
        }
        self.pairs.resize(second.len(), [0; 2]);
        let [own, theirs] = rest;
        own.push(NONE);
        let (mut paired, mut left) = (0, 0);
        for (place, element) in (0..).zip(second) {
            let slot = find(&self.table, key(1, element));
            let twin = self.table[slot].1;
            let at = usize::from(twin).min(first.len());
            (self.table[slot].1, own[at], self.pairs[paired], theirs[left]) =
                (self.next[at], NONE, [twin, place], place);
            (paired, left) = (paired + usize::from(twin != NONE), left + usize::from(twin == NONE));
        }
        self.pairs.truncate(paired);
        theirs.truncate(left);
        left = 0;
        for at in 0..first.len() {
            own[left] = own[at];
            left += usize::from(own[at] != NONE);
        }
        own.truncate(left);
    }
}

impl Space {
    /// A hash that is the same for graphs whose elements are identical, in whatever order.
    pub fn fingerprint(&self, graph: &Encoded) -> u64 {
        let [vertices, kinds] = [&graph.vertices, &graph.kinds].map(|rows| Vec::from_iter(rows.iter().map(Rows::hash)));
        let hash = |element: &Element| {
            let [source, target] = [element.source, element.target].map(|end| vertices[usize::from(end)]);
            let target = if self.mode() == Mode::Directed { target.rotate_left(1) } else { target };
            mix(source.wrapping_add(target) ^ kinds[usize::from(element.kind)])
        };
        graph.matched().iter().map(hash).fold(0, u64::wrapping_add)
    }
}
