//! Moving from one cheapest matching to another.

use std::collections::HashSet;

use super::{Link, Matcher};
use crate::space::{Mode, distinct};
use crate::{Element, Encoded};

/// The pairs that a cheapest matching may use. Any one-to-one matching of such pairs is a cheapest one.
///
/// The smaller set is padded: a place past its end is the empty edge.
pub(super) enum Ties<'a> {
    /// The cells that are tight under the potentials of a matcher that has solved the whole matrix.
    Tight(&'a Matcher),
    /// The pairs of one cheapest matching, up to identical elements. They need no matrix.
    Twins { classes: [Vec<u64>; 2], used: HashSet<[u64; 2]> },
}

impl Ties<'_> {
    pub fn twins(mode: Mode, graphs: [&Encoded; 2], found: &Assignment) -> Self {
        let classes = graphs.map(|graph| {
            let (_, rows) = distinct(&graph.vertices);
            let class = |element: &Element| {
                let mut ends = [element.source, element.target].map(|end| u64::from(rows[usize::from(end)]));
                if mode == Mode::Undirected {
                    ends.sort_unstable();
                }
                ends[0] << 32 | ends[1] << 16 | u64::from(element.kind)
            };
            let mut classes: Vec<_> = graph.matched().iter().map(class).collect();
            classes.resize(found.partner.len(), u64::MAX);
            classes
        });
        let used = found.partner.iter().enumerate().map(|(a, &b)| [classes[0][a], classes[1][b]]).collect();
        Self::Twins { classes, used }
    }

    pub fn allow(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Twins { classes, used } => used.contains(&[classes[0][a], classes[1][b]]),
            Self::Tight(Matcher { solver, matrix, swapped, .. }) => {
                let ((row, column), (rows, columns)) = (if *swapped { (b, a) } else { (a, b) }, solver.duals());
                let cell = |&potential| i64::from(matrix.row(row)[column]) - i64::from(potential);
                rows.get(row).map_or(0, cell) == i64::from(columns[column])
            }
        }
    }
}

/// A cheapest matching of the padded sets, some of whose pairs are settled.
#[derive(Clone)]
pub(super) struct Assignment {
    /// For each place in the first set, its partner in the second; and the reverse.
    pub partner: Vec<usize>,
    holder: Vec<usize>,
    /// By place in the first set.
    settled: Vec<bool>,
}

impl Assignment {
    /// From [`Matcher::links`], where the second graph's unmatched elements take the places of the padding.
    pub fn new(links: &[Link], second: usize) -> Self {
        let mut padding = second..;
        let partner: Vec<_> = links.iter().filter_map(|link| link.b.or_else(|| padding.next())).collect();
        let mut holder = vec![0; partner.len()];
        partner.iter().enumerate().for_each(|(a, &b)| holder[b] = a);
        Self { settled: vec![false; partner.len()], partner, holder }
    }

    pub fn is_open(&self, a: usize, b: usize) -> bool {
        !self.settled[a] && !self.settled[self.holder[b]]
    }

    /// Settles a pair, if an alternating cycle of ties through it leaves the settled pairs alone. The search for a cycle
    /// longer than a plain swap is paid from `effort`.
    pub fn settle(&mut self, ties: &Ties<'_>, a: usize, b: usize, effort: &mut usize) -> bool {
        if !self.is_open(a, b) || !ties.allow(a, b) {
            return false;
        }
        let freed = self.partner[a];
        // Each displaced element, with the entry of the one that takes its partner.
        let (mut displaced, mut seen, mut next) = (vec![(self.holder[b], 0)], Vec::new(), 0);
        let mut last = ties.allow(self.holder[b], freed).then_some(0);
        while last.is_none() && next < displaced.len() && *effort >= self.partner.len() {
            *effort -= self.partner.len();
            if seen.is_empty() {
                seen.clone_from(&self.settled);
                (seen[a], seen[self.holder[b]]) = (true, true);
            }
            for (other, &theirs) in self.partner.iter().enumerate() {
                if !seen[other] && ties.allow(displaced[next].0, theirs) {
                    seen[other] = true;
                    displaced.push((other, next));
                    if ties.allow(other, freed) {
                        last = Some(displaced.len() - 1);
                        break;
                    }
                }
            }
            next += 1;
        }
        let Some(mut entry) = last else { return false };
        let mut handed = freed;
        loop {
            let (element, taker) = displaced[entry];
            self.holder[handed] = element;
            handed = std::mem::replace(&mut self.partner[element], handed);
            if entry == 0 {
                break;
            }
            entry = taker;
        }
        (self.partner[a], self.holder[b], self.settled[a]) = (b, a, true);
        true
    }
}
