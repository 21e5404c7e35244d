//! One form for the groups that are drawn in two ways. The rules are those of the clean-up in the RDKit Book.

use super::elements::Element;
use super::structure::{Link, Molecule, Order};

/// Separates charges in nitro groups, N-oxides, azides, some phosphorus groups and the halogens' oxoacids.
pub(super) fn separate_charges(molecule: &mut Molecule) {
    for place in 0..molecule.atoms.len() {
        let atom = molecule.atoms[place];
        match (atom.element, atom.charge, atom.valence) {
            (Element::N, 0, 5) => {
                let azide = || find(molecule, place, Order::Triple, Element::N);
                if let Some(link) = find(molecule, place, Order::Double, Element::O).or_else(azide) {
                    polarize(molecule, place, link);
                }
            }
            (Element::P, 0, 5) if molecule.links(place).len() == 3 => {
                let ylidene = [Element::C, Element::N].map(|element| find(molecule, place, Order::Double, element));
                if ylidene.iter().flatten().any(|link| molecule.links(link.atom).len() > 1)
                    && let Some(link) = find(molecule, place, Order::Double, Element::O)
                {
                    polarize(molecule, place, link);
                }
            }
            (Element::CL | Element::BR | Element::I, 0, 3 | 5 | 7)
                if molecule.links(place).iter().all(|link| molecule.atoms[link.atom].element == Element::O) =>
            {
                while let Some(link) = find(molecule, place, Order::Double, Element::O) {
                    polarize(molecule, place, link);
                }
            }
            _ => {}
        }
    }
}

/// A bond of this order to a neutral atom of this element.
fn find(molecule: &Molecule, atom: usize, order: Order, element: Element) -> Option<Link> {
    let fits = |link: &Link| molecule.bonds[link.bond].order == order && molecule.atoms[link.atom].is_neutral(element);
    molecule.links(atom).iter().copied().find(fits)
}

/// Moves one of a bond's electron pairs to its far end.
fn polarize(molecule: &mut Molecule, atom: usize, link: Link) {
    let lower = if molecule.bonds[link.bond].order == Order::Triple { Order::Double } else { Order::Single };
    molecule.set_order(link.bond, lower);
    molecule.atoms[atom].charge += 1;
    molecule.atoms[link.atom].charge -= 1;
}

/// Makes a single bond to a metal dative where it takes the other atom past its valence. Returns whether any was.
pub(super) fn mark_dative(molecule: &mut Molecule) -> bool {
    let mut any = false;
    for bond in molecule.bonds.iter_mut().filter(|bond| bond.order == Order::Single) {
        let [donor, metal] = match bond.ends.map(|end| molecule.atoms[end].element.is_metal()) {
            [false, true] => bond.ends,
            [true, false] => [bond.ends[1], bond.ends[0]],
            _ => continue,
        };
        let atom = &mut molecule.atoms[donor];
        if atom.valence == atom.element.valence(atom.charge) + 1 {
            (bond.ends, bond.order, any) = ([donor, metal], Order::Dative, true);
            atom.valence -= 1;
        }
    }
    any
}
