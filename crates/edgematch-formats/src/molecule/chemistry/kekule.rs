//! From bonds that are written as aromatic to single and double ones, so that one model judges every input.

use super::elements::Element;
use super::matching::{Matching, Need};
use super::structure::{Bond, Effort, Molecule, Order, refill};
use crate::Cause;

fn is_open(bond: &Bond) -> bool {
    bond.order == Order::Aromatic && bond.is_in_ring
}

pub(super) fn kekulize(molecule: &mut Molecule, matching: &mut Matching, effort: &mut Effort) -> Result<(), Cause> {
    refill(&mut matching.needs, molecule.atoms.len(), Need::Never);
    for (place, atom) in molecule.atoms.iter().enumerate() {
        let bonds = || molecule.links(place).iter().map(|link| &molecule.bonds[link.bond]);
        if atom.is_lowercase && !bonds().any(|bond| bond.is_in_ring) {
            return Err(Cause::Malformed(format!(
                "{} is written as aromatic, but is in no ring",
                name(molecule, place)
            )));
        }
        if atom.element == Element::ANY {
            matching.needs[place] = Need::Reluctant;
        } else if (atom.is_lowercase || bonds().any(is_open)) && atom.free_valence() > 0 {
            // Only SMILES has a rule that tells pyrrole's nitrogen from pyridine's without a hydrogen atom.
            let is_ambiguous = atom.is_neutral(Element::N) || (atom.element == Element::C && atom.charge != 0);
            let may_hold_hydrogen = is_ambiguous && !atom.is_lowercase && !atom.is_complete;
            let is_unsaturated = atom.element == Element::C && bonds().any(|bond| bond.order == Order::Double);
            matching.needs[place] = match (is_unsaturated, may_hold_hydrogen) {
                (true, _) => Need::Never,
                (_, true) => Need::Willing,
                _ => Need::Always,
            };
        }
    }
    if let Some(atom) = matching.solve(molecule, is_open, effort)? {
        return Err(Cause::Malformed(format!(
            "no choice of single and double bonds fits the aromatic ring at {}; a hydrogen, as in [nH], or a charge may \
             be missing",
            name(molecule, atom)
        )));
    }
    for place in 0..molecule.bonds.len() {
        let bond = &molecule.bonds[place];
        if is_open(bond) {
            molecule.set_order(place, if matching.has(bond) { Order::Double } else { Order::Single });
        } else if bond.order == Order::Aromatic && bond.ends.iter().any(|&end| molecule.atoms[end].is_lowercase) {
            molecule.set_order(place, Order::Single);
        }
    }
    Ok(())
}

fn name(molecule: &Molecule, atom: usize) -> String {
    format!("heavy atom {} ({})", atom + 1, molecule.atoms[atom].element.symbol())
}

/// Where double bonds between aromatic rings can all move into those rings, as in biphenylene, moves them. They would
/// otherwise tell Kekulé forms of one molecule apart.
pub(super) fn settle(molecule: &mut Molecule, matching: &mut Matching, effort: &mut Effort) -> Result<(), Cause> {
    let is_aromatic = |&atom: &usize| molecule.links(atom).iter().any(|link| molecule.bonds[link.bond].is_aromatic);
    let is_double = |bond: &Bond| bond.order == Order::Double && bond.is_in_ring;
    let is_stray = |bond: &Bond| is_double(bond) && !bond.is_aromatic && bond.ends.iter().all(is_aromatic);
    let strays: Vec<_> = (0..molecule.bonds.len()).filter(|&bond| is_stray(&molecule.bonds[bond])).collect();
    if strays.is_empty() {
        return Ok(());
    }
    refill(&mut matching.needs, molecule.atoms.len(), Need::Never);
    let movable = molecule.bonds.iter().filter(|bond| (is_double(bond) && bond.is_aromatic) || is_stray(bond));
    movable.flat_map(|bond| bond.ends).for_each(|atom| matching.needs[atom] = Need::Always);
    if matching.solve(molecule, |bond| bond.is_aromatic, effort)?.is_none() {
        strays.into_iter().for_each(|bond| molecule.set_order(bond, Order::Single));
    }
    Ok(())
}
