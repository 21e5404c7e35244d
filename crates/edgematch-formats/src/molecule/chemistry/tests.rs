//! The searches against naive twins, on random graphs.

use std::collections::BTreeSet;

use super::matching::{Matching, Need};
use super::rings::{Bridges, Rings};
use super::structure::{Atom, Effort, Molecule, Order};

fn random_molecule(random: &mut fastrand::Rng) -> Molecule {
    let (mut molecule, len) = (Molecule::default(), random.usize(2..12));
    molecule.atoms = vec![Atom::default(); len];
    let mut pairs: Vec<_> = (0..len).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    random.shuffle(&mut pairs);
    for &ends in pairs.iter().take(random.usize(len - 1..len + 5)) {
        molecule.add_bond(ends, Order::Single).unwrap();
    }
    molecule.connect().unwrap();
    molecule
}

fn can_pair(molecule: &Molecule, needs: &[Need]) -> bool {
    let Some(atom) = needs.iter().position(|&need| need == Need::Always) else { return true };
    molecule.links(atom).iter().filter(|link| needs[link.atom] != Need::Never).any(|link| {
        let mut rest = needs.to_vec();
        (rest[atom], rest[link.atom]) = (Need::Never, Need::Never);
        can_pair(molecule, &rest)
    })
}

#[test]
fn a_pairing_is_found_whenever_there_is_one() {
    let (mut random, mut matching, mut found) = (fastrand::Rng::with_seed(1), Matching::default(), 0);
    for _ in 0..20_000 {
        let molecule = random_molecule(&mut random);
        let others = [Need::Never, Need::Reluctant, Need::Willing];
        let needs: Vec<_> =
            molecule.atoms.iter().map(|_| *others.get(random.usize(..20)).unwrap_or(&Need::Always)).collect();
        matching.needs.clone_from(&needs);
        let is_solved = matching.solve(&molecule, |_| true, &mut Effort::default()).unwrap().is_none();
        assert_eq!(is_solved, can_pair(&molecule, &needs));
        for (atom, need) in needs.iter().enumerate().filter(|_| is_solved) {
            let pairs = molecule.links(atom).iter().filter(|link| matching.has(&molecule.bonds[link.bond])).count();
            assert!((usize::from(*need == Need::Always)..=usize::from(*need != Need::Never)).contains(&pairs));
        }
        found += usize::from(is_solved);
    }
    assert!((2000..18_000).contains(&found));
}

/// Every ring that goes on from a path of bonds, whose atoms are `atoms`.
fn close(molecule: &Molecule, atoms: &[usize], bonds: &[usize], rings: &mut Vec<Vec<usize>>) {
    for link in molecule.links(atoms[atoms.len() - 1]).iter().filter(|link| !bonds.contains(&link.bond)) {
        let mut longer = [bonds, &[link.bond]].concat();
        if link.atom == atoms[0] {
            longer.sort_unstable();
            rings.push(longer);
        } else if !atoms.contains(&link.atom) {
            close(molecule, &[atoms, &[link.atom]].concat(), &longer, rings);
        }
    }
}

#[test]
fn rings_are_the_smallest_through_each_bond() {
    let (mut random, mut rings) = (fastrand::Rng::with_seed(2), Rings::default());
    for _ in 0..3000 {
        let (mut molecule, unwanted) = (random_molecule(&mut random), random.usize(..16));
        Bridges::default().mark_ring_bonds(&mut molecule);
        let mut expected = BTreeSet::new();
        for (place, bond) in molecule.bonds.iter().enumerate() {
            let mut all = Vec::new();
            close(&molecule, &bond.ends, &[place], &mut all);
            assert_eq!(bond.is_in_ring, !all.is_empty());
            let least = all.iter().map(Vec::len).min();
            expected.extend(all.into_iter().filter(|ring| Some(ring.len()) == least));
        }
        expected.retain(|ring| ring.iter().all(|&bond| !molecule.bonds[bond].ends.contains(&unwanted)));
        rings.find(&molecule, |atom| atom != unwanted, &mut Effort::default()).unwrap();
        assert!((0..rings.len()).map(|ring| rings.get(ring)).eq(expected.iter().map(Vec::as_slice)));
    }
}
