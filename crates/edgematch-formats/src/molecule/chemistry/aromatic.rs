//! Aromaticity, by the default model that the RDKit Book describes: a ring, or the rim of several fused ones, is aromatic
//! if its atoms give it 4n + 2 electrons.

use super::elements::Element;
use super::rings::Rings;
use super::structure::{Atom, Effort, Molecule, NONE, Order};
use crate::Cause;

/// The most rings that are judged as one.
const MAX_FUSED: usize = 6;
/// Larger rings are only judged alone.
const MAX_FUSED_SIZE: usize = 24;
/// A neutral oxygen or sulfur that is only in larger rings keeps its electrons to itself.
const MAX_ETHER_SIZE: usize = 8;

/// What an atom gives to an aromatic ring.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gift {
    /// It cannot be in one.
    Unfit,
    Electrons(u8),
    /// One electron or two, as needed.
    Either,
}

fn gift(molecule: &Molecule, place: usize) -> Gift {
    let atom = &molecule.atoms[place];
    let (mut degree, mut ring_bonds, mut multiple, mut outside) = (i32::from(atom.hydrogens), 0, 0, None);
    for link in molecule.links(place) {
        let bond = &molecule.bonds[link.bond];
        degree += i32::from(bond.order != Order::Dative || bond.ends[0] != place);
        ring_bonds += usize::from(bond.is_in_ring);
        if bond.order.valence() > 1 {
            multiple += 1;
            outside = if bond.is_in_ring { outside } else { Some(molecule.atoms[link.atom].element) };
        }
    }
    if ring_bonds == 0 || multiple > 1 {
        return Gift::Unfit;
    }
    if atom.element == Element::ANY {
        return if multiple == 1 && outside.is_none() { Gift::Electrons(1) } else { Gift::Either };
    }
    let (free, unsaturation) = (atom.free_valence(), atom.valence - degree);
    let (implied, unpaired) = if atom.is_complete { (0, free) } else { (free, 0) };
    let (degree, unpaired) = (degree + implied, unpaired + i32::from(atom.unpaired));
    if !atom.element.may_be_aromatic()
        || degree > 3
        || atom.valence + implied > atom.element.valence(atom.charge)
        || (unpaired > 0 && !atom.is_neutral(Element::C))
    {
        return Gift::Unfit;
    }
    let usual = atom.element.valence(0);
    let lone = (atom.element.outer_electrons() - usual - i32::from(atom.charge)).max(0);
    let spare = usual - degree + lone - unpaired;
    // Only one of a triple bond's pairs lies in the plane of the ring's electrons.
    let spare = if unsaturation > 1 { spare.min(1) } else { spare };
    let is_drained = outside.is_some_and(|other| other.is_more_electronegative_than(atom.element));
    match spare {
        0 if outside.is_some() => Gift::Electrons(0),
        1 if is_drained => Gift::Electrons(0),
        0 | 1 if multiple == 1 => Gift::Electrons(1),
        1 if atom.charge == 1 => Gift::Electrons(0),
        ..=1 => Gift::Unfit,
        _ => Gift::Electrons(if (spare - i32::from(is_drained)) % 2 == 1 { 1 } else { 2 }),
    }
}

/// Fused rings, sorted and padded with [`NONE`].
type Group = [usize; MAX_FUSED];

fn members(group: &Group) -> impl Iterator<Item = usize> {
    group.iter().copied().take_while(|&ring| ring != NONE)
}

#[derive(Default)]
pub(super) struct Aromaticity {
    gifts: Vec<Gift>,
    rings: Rings,
    groups: Vec<Group>,
    /// Pairs of a bond and a ring through it, sorted.
    owners: Vec<(usize, usize)>,
    /// Pairs of rings that share exactly one bond, sorted.
    fusions: Vec<(usize, usize)>,
    bonds: Vec<usize>,
    atoms: Vec<usize>,
}

impl Aromaticity {
    /// Marks the aromatic bonds of a molecule in Kekulé form.
    pub(super) fn mark(&mut self, molecule: &mut Molecule, effort: &mut Effort) -> Result<(), Cause> {
        self.gifts.clear();
        self.gifts.extend((0..molecule.atoms.len()).map(|atom| gift(molecule, atom)));
        self.rings.find(molecule, |atom| self.gifts[atom] != Gift::Unfit, effort)?;
        self.drop_large_ethers(molecule);
        self.groups.clear();
        for ring in 0..self.rings.len() {
            // Each atom is an end of two of the ring's bonds.
            let ends = self.rings.get(ring).iter().flat_map(|&bond| molecule.bonds[bond].ends);
            if obeys_huckel(ends.map(|atom| self.gifts[atom]), 2) {
                self.rings.get(ring).iter().for_each(|&bond| molecule.bonds[bond].is_aromatic = true);
            } else {
                self.groups.push(std::array::from_fn(|place| if place == 0 { ring } else { NONE }));
            }
        }
        for size in 1..MAX_FUSED {
            // A larger group can only mark a new bond if one of its rings has an unmarked one, and it grows from that.
            let is_open = |ring| self.rings.get(ring).iter().any(|&bond| !molecule.bonds[bond].is_aromatic);
            self.groups.retain(|group| members(group).any(is_open));
            if self.groups.is_empty() {
                break;
            }
            if size == 1 {
                self.find_fusions(effort)?;
            }
            self.grow(size, effort)?;
            for group in 0..self.groups.len() {
                self.judge(self.groups[group], molecule);
                effort.spend(self.atoms.len())?;
            }
        }
        Ok(())
    }

    fn drop_large_ethers(&mut self, molecule: &Molecule) {
        let rings = (0..self.rings.len()).map(|ring| self.rings.get(ring));
        if rings.clone().all(|ring| ring.len() <= MAX_ETHER_SIZE) {
            return;
        }
        let is_ether = |atom: &Atom| atom.is_neutral(Element::O) || atom.is_neutral(Element::S);
        let mut is_barred: Vec<_> = molecule.atoms.iter().map(is_ether).collect();
        let small = rings.filter(|ring| ring.len() <= MAX_ETHER_SIZE).flatten();
        small.flat_map(|&bond| molecule.bonds[bond].ends).for_each(|atom| is_barred[atom] = false);
        self.rings.retain(|ring| !ring.iter().flat_map(|&bond| molecule.bonds[bond].ends).any(|atom| is_barred[atom]));
    }

    fn find_fusions(&mut self, effort: &mut Effort) -> Result<(), Cause> {
        self.owners.clear();
        for ring in (0..self.rings.len()).filter(|&ring| self.rings.get(ring).len() <= MAX_FUSED_SIZE) {
            self.owners.extend(self.rings.get(ring).iter().map(|&bond| (bond, ring)));
        }
        self.owners.sort_unstable();
        let mut pairs = Vec::new();
        for owners in self.owners.chunk_by(|a, b| a.0 == b.0).filter(|owners| owners.len() > 1) {
            effort.spend(owners.len().saturating_mul(owners.len() * MAX_FUSED))?;
            pairs.extend(owners.iter().flat_map(|a| owners.iter().filter(move |b| a != *b).map(move |b| (a.1, b.1))));
        }
        pairs.sort_unstable();
        self.fusions.clear();
        self.fusions.extend(pairs.chunk_by(|a, b| a == b).filter(|shared| shared.len() == 1).map(|shared| shared[0]));
        Ok(())
    }

    /// Replaces the groups, which have `size` rings, by all that have one more.
    fn grow(&mut self, size: usize, effort: &mut Effort) -> Result<(), Cause> {
        let smaller = self.groups.len();
        for place in 0..smaller {
            let group = self.groups[place];
            for ring in members(&group) {
                let fusions = &self.fusions[self.fusions.partition_point(|pair| pair.0 < ring)..];
                for &(_, other) in
                    fusions.iter().take_while(|pair| pair.0 == ring).filter(|pair| !group.contains(&pair.1))
                {
                    effort.spend(MAX_FUSED)?;
                    let mut larger = group;
                    larger[size] = other;
                    larger.sort_unstable();
                    self.groups.push(larger);
                }
            }
        }
        self.groups.drain(..smaller);
        self.groups.sort_unstable();
        self.groups.dedup();
        Ok(())
    }

    /// Marks the rim of a group if it is aromatic. An atom inside, in three of the rings, does not count.
    fn judge(&mut self, group: Group, molecule: &mut Molecule) {
        self.bonds.clear();
        self.bonds.extend(members(&group).flat_map(|ring| self.rings.get(ring)));
        self.atoms.clear();
        self.atoms.extend(self.bonds.iter().flat_map(|&bond| molecule.bonds[bond].ends));
        self.atoms.sort_unstable();
        let rim = self.atoms.chunk_by(|a, b| a == b).filter(|ends| ends.len() <= 4);
        if obeys_huckel(rim.map(|ends| self.gifts[ends[0]]), 1) {
            self.bonds.sort_unstable();
            for once in self.bonds.chunk_by(|a, b| a == b).filter(|same| same.len() == 1) {
                molecule.bonds[once[0]].is_aromatic = true;
            }
        }
    }
}

/// Whether these gifts, each of which is listed `times` times, can come to 4n + 2 electrons.
fn obeys_huckel(gifts: impl Iterator<Item = Gift>, times: usize) -> bool {
    let (fixed, open) = gifts.fold((0, 0), |(fixed, open), gift| match gift {
        Gift::Electrons(count) => (fixed + usize::from(count), open),
        _ => (fixed, open + 1),
    });
    match (fixed / times, open / times) {
        (fixed, 0) => fixed % 4 == 2,
        (fixed, 1) => fixed == 0 || (fixed >= 4 && fixed % 4 < 2),
        _ => false,
    }
}
