//! From a molecule as it is written to the one graph that all its forms share.
//!
//! Hydrogen atoms become counts, aromatic input becomes a Kekulé form, groups with two drawings take one of them, and
//! aromaticity is then found afresh.

mod aromatic;
mod cleanup;
mod elements;
mod kekule;
mod matching;
mod molfile;
mod rings;
mod smiles;
mod structure;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use edgematch_graph::Graph;

use crate::error::{Cause, Fault};
use aromatic::Aromaticity;
use matching::Matching;
pub(super) use molfile::Block;
use rings::Bridges;
use smiles::Smiles;
use structure::{Effort, Molecule, Order};

pub(super) fn read_smiles(text: &str) -> Result<Graph, Cause> {
    Workspace::with(|space| {
        space.smiles.parse(text, &mut space.molecule)?;
        space.graph()
    })
}

/// Reads up to `M  END`. The title becomes the id.
pub(super) fn read_molfile(block: &mut Block) -> Result<Graph, Fault> {
    Workspace::with(|space| {
        let title = molfile::parse(block, &mut space.molecule)?;
        let mut graph = space.graph()?;
        graph.id = title.into();
        Ok(graph)
    })
}

/// All working memory. Each thread keeps one, so that a molecule allocates little but its graph.
#[derive(Default)]
struct Workspace {
    molecule: Molecule,
    smiles: Smiles,
    bridges: Bridges,
    matching: Matching,
    aromaticity: Aromaticity,
}

/// After a molecule of more atoms or bonds than this, a thread gives its working memory back.
const KEPT_SIZE: usize = 1000;

impl Workspace {
    /// Lends this thread's workspace, with an empty molecule.
    fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());
        WORKSPACE.with_borrow_mut(|space| {
            space.molecule.clear();
            let result = work(space);
            if space.molecule.atoms.len().max(space.molecule.bonds.len()) > KEPT_SIZE {
                *space = Self::default();
            }
            result
        })
    }

    fn graph(&mut self) -> Result<Graph, Cause> {
        let (molecule, effort) = (&mut self.molecule, &mut Effort::default());
        molecule.connect()?;
        molecule.fold_hydrogens()?;
        molecule.count_valences();
        self.bridges.mark_ring_bonds(molecule);
        if molecule.atoms.iter().any(|atom| atom.is_lowercase)
            || molecule.bonds.iter().any(|bond| bond.order == Order::Aromatic)
        {
            kekule::kekulize(molecule, &mut self.matching, effort)?;
        }
        cleanup::separate_charges(molecule);
        if molecule.atoms.iter().any(|atom| atom.element.is_metal()) && cleanup::mark_dative(molecule) {
            self.bridges.mark_ring_bonds(molecule);
        }
        self.aromaticity.mark(molecule, effort)?;
        kekule::settle(molecule, &mut self.matching, effort)?;
        molecule.graph()
    }
}
