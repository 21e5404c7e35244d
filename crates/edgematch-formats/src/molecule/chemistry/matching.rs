//! Pairs of neighboring atoms, by Edmonds's blossom algorithm: rings of odd size rule out a bipartite one.

use super::structure::{Bond, Effort, Molecule, NONE, refill};
use crate::Cause;

/// Whether an atom is to have a partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Never,
    /// Only if another atom needs it to.
    Reluctant,
    /// Unless another atom needs it not to.
    Willing,
    Always,
}

/// An atom's place in the tree of alternating paths from the root.
#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    /// The base of the blossom that holds it.
    base: usize,
    /// Whether an alternating path of even length reaches it.
    is_even: bool,
    mark: usize,
}

impl Node {
    fn new(atom: usize) -> Self {
        Self { parent: NONE, base: atom, is_even: false, mark: 0 }
    }
}

#[derive(Default)]
pub(super) struct Matching {
    pub(super) needs: Vec<Need>,
    mates: Vec<usize>,
    nodes: Vec<Node>,
    tree: Vec<usize>,
    queue: Vec<usize>,
    /// Differs from every node's mark whenever marking starts.
    mark: usize,
}

impl Matching {
    pub(super) fn has(&self, bond: &Bond) -> bool {
        self.mates[bond.ends[0]] == bond.ends[1]
    }

    /// Pairs atoms along usable bonds as `needs` asks. Returns an atom that is left in need, if no pairing avoids that.
    pub(super) fn solve(
        &mut self,
        molecule: &Molecule,
        is_usable: impl Fn(&Bond) -> bool,
        effort: &mut Effort,
    ) -> Result<Option<usize>, Cause> {
        let len = molecule.atoms.len();
        refill(&mut self.mates, len, NONE);
        self.nodes.clear();
        for bond in molecule.bonds.iter().filter(|bond| is_usable(bond)) {
            if bond.ends.iter().all(|&end| self.needs[end] >= Need::Willing && self.mates[end] == NONE) {
                let [a, b] = bond.ends;
                (self.mates[a], self.mates[b]) = (b, a);
            }
        }
        for (roots, partners) in [(Need::Willing, Need::Willing), (Need::Always, Need::Reluctant)] {
            for root in 0..len {
                if self.needs[root] < roots || self.mates[root] != NONE {
                    continue;
                }
                self.nodes.extend((self.nodes.len()..len).map(Node::new));
                self.augment(root, molecule, &is_usable, partners, effort)?;
                effort.spend(self.tree.len())?;
                self.tree.iter().for_each(|&atom| self.nodes[atom] = Node::new(atom));
                if roots == Need::Always && self.mates[root] == NONE {
                    return Ok(Some(root));
                }
            }
        }
        Ok(None)
    }

    /// Finds the root a partner if it can, among the atoms whose need is at least `least`. Where reluctant atoms take
    /// part, an atom that can do without may also lose its partner.
    fn augment(
        &mut self,
        root: usize,
        molecule: &Molecule,
        is_usable: impl Fn(&Bond) -> bool,
        least: Need,
        effort: &mut Effort,
    ) -> Result<(), Cause> {
        refill(&mut self.tree, 1, root);
        refill(&mut self.queue, 1, root);
        self.nodes[root].is_even = true;
        let mut done = 0;
        while let Some(&atom) = self.queue.get(done) {
            done += 1;
            if least == Need::Reluctant && self.needs[atom] != Need::Always {
                let mate = std::mem::replace(&mut self.mates[atom], NONE);
                self.flip(mate);
                return Ok(());
            }
            effort.spend(molecule.links(atom).len())?;
            for link in molecule.links(atom).iter().filter(|link| is_usable(&molecule.bonds[link.bond])) {
                let (next, mate) = (link.atom, self.mates[link.atom]);
                if self.needs[next] < least || mate == atom || self.nodes[next].base == self.nodes[atom].base {
                    continue;
                }
                if self.nodes[next].is_even {
                    effort.spend(self.tree.len())?;
                    self.contract(atom, next);
                } else if self.nodes[next].parent == NONE {
                    self.nodes[next].parent = atom;
                    self.tree.push(next);
                    if mate == NONE {
                        self.flip(next);
                        return Ok(());
                    }
                    self.nodes[mate].is_even = true;
                    self.tree.push(mate);
                    self.queue.push(mate);
                }
            }
        }
        Ok(())
    }

    /// Swaps paired and unpaired bonds on the path from `atom` to the root.
    fn flip(&mut self, mut atom: usize) {
        while atom != NONE {
            let parent = self.nodes[atom].parent;
            self.mates[atom] = parent;
            atom = std::mem::replace(&mut self.mates[parent], atom);
        }
    }

    /// The base of the next blossom on the way from a base to the root.
    fn above(&self, base: usize) -> Option<usize> {
        let mate = self.nodes.get(self.mates[base])?;
        Some(self.nodes[mate.parent].base)
    }

    /// Shrinks the odd cycle that the bond between two even atoms closes.
    fn contract(&mut self, a: usize, b: usize) {
        self.mark += 1;
        let mut on_path = Some(self.nodes[a].base);
        while let Some(base) = on_path {
            self.nodes[base].mark = self.mark;
            on_path = self.above(base);
        }
        let mut base = self.nodes[b].base;
        while let Some(next) = self.above(base).filter(|_| self.nodes[base].mark != self.mark) {
            base = next;
        }
        self.mark += 1;
        for (mut atom, mut across) in [(a, b), (b, a)] {
            while self.nodes[atom].base != base {
                let mate = self.mates[atom];
                for inner in [self.nodes[atom].base, self.nodes[mate].base] {
                    self.nodes[inner].mark = self.mark;
                }
                self.nodes[atom].parent = across;
                (atom, across) = (self.nodes[mate].parent, mate);
            }
        }
        for &atom in &self.tree {
            if self.nodes[self.nodes[atom].base].mark == self.mark {
                self.nodes[atom].base = base;
                if !std::mem::replace(&mut self.nodes[atom].is_even, true) {
                    self.queue.push(atom);
                }
            }
        }
    }
}
