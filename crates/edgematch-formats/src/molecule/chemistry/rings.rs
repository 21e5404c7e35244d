//! Which bonds lie in rings, and the smallest rings through them.

use std::ops::Range;

use super::structure::{Effort, Link, Molecule, NONE, Order, refill};
use crate::Cause;

/// A bond with more smallest rings than this adds none. Only large belts of rings have so many, exponentially many.
const MAX_TIES: usize = 64;

/// A depth-first search for bridges, by Tarjan's low points. Every other bond is in a ring.
#[derive(Default)]
pub(super) struct Bridges {
    depths: Vec<usize>,
    path: Vec<Visit>,
}

struct Visit {
    via: Link,
    next: usize,
    /// The least depth that a bond from this atom's subtree leads to.
    low: usize,
}

impl Bridges {
    pub(super) fn mark_ring_bonds(&mut self, molecule: &mut Molecule) {
        molecule.bonds.iter_mut().for_each(|bond| bond.is_in_ring = bond.order != Order::Dative);
        refill(&mut self.depths, molecule.atoms.len(), NONE);
        for root in 0..molecule.atoms.len() {
            if self.depths[root] == NONE {
                self.enter(Link { atom: root, bond: NONE });
            }
            while let Some(visit) = self.path.last_mut() {
                if let Some(&link) = molecule.links(visit.via.atom).get(visit.next) {
                    visit.next += 1;
                    if link.bond != visit.via.bond && molecule.bonds[link.bond].is_in_ring {
                        match self.depths[link.atom] {
                            NONE => self.enter(link),
                            depth => visit.low = visit.low.min(depth),
                        }
                    }
                } else if let Some(done) = self.path.pop()
                    && let Some(parent) = self.path.last_mut()
                {
                    parent.low = parent.low.min(done.low);
                    molecule.bonds[done.via.bond].is_in_ring = done.low < self.depths[done.via.atom];
                }
            }
        }
    }

    fn enter(&mut self, via: Link) {
        self.depths[via.atom] = self.path.len();
        self.path.push(Visit { via, next: 0, low: self.path.len() });
    }
}

/// The rings that are a smallest ring through one of their bonds. Unlike a smallest set of smallest rings, these do not
/// depend on how the atoms are numbered.
#[derive(Default)]
pub(super) struct Rings {
    /// Each ring's bonds, sorted.
    bonds: Vec<usize>,
    ranges: Vec<Range<usize>>,
    is_seen: Vec<bool>,
    chain: Vec<usize>,
    /// For each atom, its distance from the start of a search and the number of shortest paths over wanted atoms.
    reach: Vec<(usize, usize)>,
    queue: Vec<usize>,
}

fn ring_links(molecule: &Molecule, atom: usize) -> impl Iterator<Item = Link> {
    molecule.links(atom).iter().copied().filter(|link| molecule.bonds[link.bond].is_in_ring)
}

impl Rings {
    pub(super) fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The bonds of one ring, sorted.
    pub(super) fn get(&self, ring: usize) -> &[usize] {
        &self.bonds[self.ranges[ring].clone()]
    }

    /// Keeps the rings whose bonds pass the test.
    pub(super) fn retain(&mut self, keep: impl Fn(&[usize]) -> bool) {
        self.ranges.retain(|range| keep(&self.bonds[range.clone()]));
    }

    /// Finds those of the rings whose atoms are all wanted.
    pub(super) fn find(
        &mut self,
        molecule: &Molecule,
        is_wanted: impl Fn(usize) -> bool,
        effort: &mut Effort,
    ) -> Result<(), Cause> {
        self.bonds.clear();
        self.ranges.clear();
        refill(&mut self.is_seen, molecule.bonds.len(), false);
        refill(&mut self.reach, molecule.atoms.len(), (NONE, 0));
        let all_wanted = |bond: &usize| molecule.bonds[*bond].ends.iter().all(|&end| is_wanted(end));
        for (first, bond) in molecule.bonds.iter().enumerate() {
            if !bond.is_in_ring || self.is_seen[first] || !all_wanted(&first) {
                continue;
            }
            // The bonds from one fork to the next all lie in the same rings.
            self.chain.clear();
            self.chain.push(first);
            self.is_seen[first] = true;
            let [from, to] = bond.ends.map(|atom| self.follow(molecule, Link { atom, bond: first }));
            if !self.chain.iter().all(all_wanted) {
                continue;
            }
            if from.atom == to.atom {
                self.add(molecule, to.atom, 0);
                continue;
            }
            self.search(molecule, from, to.atom, &is_wanted);
            let (length, ties) = self.reach[to.atom];
            let ties = if ties > MAX_TIES { 0 } else { ties };
            effort.spend(self.queue.len() + ties * (length + self.chain.len()))?;
            (0..ties).for_each(|rank| self.add(molecule, to.atom, rank));
            self.queue.iter().for_each(|&atom| self.reach[atom] = (NONE, 0));
        }
        self.ranges.sort_unstable_by_key(|range| &self.bonds[range.clone()]);
        self.ranges.dedup_by_key(|range| &self.bonds[range.clone()]);
        Ok(())
    }

    /// Extends the chain up to a fork, or until it closes, and returns its last step.
    fn follow(&mut self, molecule: &Molecule, mut last: Link) -> Link {
        loop {
            let mut onward = ring_links(molecule, last.atom).filter(|link| link.bond != last.bond);
            match (onward.next(), onward.next()) {
                (Some(link), None) if !self.is_seen[link.bond] => {
                    self.is_seen[link.bond] = true;
                    self.chain.push(link.bond);
                    last = link;
                }
                _ => return last,
            }
        }
    }

    /// Searches breadth first from one end of the chain to the other, the other way round.
    fn search(&mut self, molecule: &Molecule, from: Link, to: usize, is_wanted: impl Fn(usize) -> bool) {
        self.queue.clear();
        self.queue.push(from.atom);
        self.reach[from.atom] = (0, 1);
        let mut done = 0;
        while let Some(&atom) = self.queue.get(done).filter(|&&atom| self.reach[atom].0 < self.reach[to].0) {
            done += 1;
            let (distance, paths) = self.reach[atom];
            for link in ring_links(molecule, atom).filter(|link| link.bond != from.bond) {
                let next = &mut self.reach[link.atom];
                if next.0 == NONE {
                    next.0 = distance + 1;
                    self.queue.push(link.atom);
                }
                if next.0 == distance + 1 && is_wanted(link.atom) {
                    next.1 = next.1.saturating_add(paths);
                }
            }
        }
    }

    /// Adds the ring made of the chain and, if that is open, the shortest path of this rank back from its end.
    fn add(&mut self, molecule: &Molecule, mut atom: usize, mut rank: usize) {
        let start = self.bonds.len();
        self.bonds.extend_from_slice(&self.chain);
        while let distance @ 1..NONE = self.reach[atom].0 {
            for link in ring_links(molecule, atom).filter(|link| self.reach[link.atom].0 == distance - 1) {
                let paths = self.reach[link.atom].1;
                if rank < paths {
                    self.bonds.push(link.bond);
                    atom = link.atom;
                    break;
                }
                rank -= paths;
            }
        }
        self.bonds[start..].sort_unstable();
        self.ranges.push(start..self.bonds.len());
    }
}
