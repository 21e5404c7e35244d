//! Writes the sample that ships with the project: made-up graphs that look like small molecules.
//!
//! `cargo run --example make_sample -- tools/edgematch-cli/sample`

use std::error::Error;
use std::fs::File;
use std::path::PathBuf;

use edgematch::Graph;
use edgematch::formats::write_json;
use fastrand::Rng;
use flate2::{Compression, write::GzEncoder};

const SERIES: usize = 125;
const MEMBERS: usize = 16;
const QUERIES: usize = 3;

/// An element's symbol, valence and mass.
type Element = (&'static str, usize, usize);

const C: Element = ("C", 4, 12);
const N: Element = ("N", 3, 14);
const O: Element = ("O", 2, 16);
const ELEMENTS: [Element; 12] = [C, C, C, C, C, C, N, N, O, O, ("S", 2, 32), ("Cl", 1, 35)];

#[derive(Clone, Default)]
struct Molecule {
    /// Each atom, with the valence that its bonds leave.
    atoms: Vec<(Element, usize)>,
    bonds: Vec<(usize, usize, usize)>,
}

impl Molecule {
    /// Rings and chains, which a series of molecules has in common.
    fn scaffold(random: &mut Rng) -> Self {
        let mut molecule = Self::default();
        for _ in 0..random.usize(1..=3) {
            molecule.add_ring(random);
            molecule = molecule.with_substituents(0, random);
        }
        molecule
    }

    fn with_substituents(&self, fewest: usize, random: &mut Rng) -> Self {
        let mut molecule = self.clone();
        for _ in 0..random.usize(fewest..=fewest + 2) {
            let Some(site) = molecule.free_site(random) else { break };
            let element = ELEMENTS[random.usize(..ELEMENTS.len())];
            let order = if element == O && molecule.atoms[site].1 >= 2 { 2 } else { 1 };
            molecule.atoms.push((element, element.1));
            molecule.bond(site, molecule.atoms.len() - 1, order);
        }
        molecule
    }

    fn add_ring(&mut self, random: &mut Rng) {
        let (site, first, size) = (self.free_site(random), self.atoms.len(), random.usize(5..=6));
        let is_aromatic = size == 6 && random.bool();
        for place in 0..size {
            let element = if place > 0 && random.u8(..6) == 0 { N } else { C };
            self.atoms.push((element, element.1));
        }
        for place in 0..size {
            self.bond(first + place, first + (place + 1) % size, if is_aromatic { 1 + place % 2 } else { 1 });
        }
        if let Some(site) = site {
            self.bond(site, first, 1);
        }
    }

    fn free_site(&self, random: &mut Rng) -> Option<usize> {
        random.choice((0..self.atoms.len()).filter(|&atom| self.atoms[atom].1 > 0).collect::<Vec<_>>())
    }

    fn bond(&mut self, a: usize, b: usize, order: usize) {
        self.atoms[a].1 -= order;
        self.atoms[b].1 -= order;
        self.bonds.push((a, b, order));
    }

    fn graph(&self, id: String, series: usize) -> Result<Graph, edgematch::UnknownVertex> {
        let mut graph = Graph::new(id);
        graph.set_property("series", format!("s{series}"));
        // A hydrogen takes each valence that is left.
        graph.set_property("mass", self.atoms.iter().map(|((_, _, mass), free)| mass + free).sum::<usize>());
        for ((symbol, ..), _) in &self.atoms {
            graph.add_vertex([("element", *symbol)]);
        }
        for &(a, b, order) in &self.bonds {
            graph.add_edge(a, b, [("bond", if order == 1 { "single" } else { "double" })])?;
        }
        Ok(graph)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: make_sample FOLDER")?);
    let mut random = Rng::with_seed(2003);
    let mut molecules = GzEncoder::new(File::create(folder.join("molecules.jsonl.gz"))?, Compression::best());
    let mut queries = File::create(folder.join("queries.jsonl"))?;
    for series in 1..=SERIES {
        let scaffold = Molecule::scaffold(&mut random);
        for member in 1..=MEMBERS {
            let id = format!("m{}", (series - 1) * MEMBERS + member);
            write_json(&scaffold.with_substituents(2, &mut random).graph(id, series)?, &mut molecules)?;
        }
        if series <= QUERIES {
            write_json(&scaffold.with_substituents(2, &mut random).graph(format!("q{series}"), series)?, &mut queries)?;
        }
    }
    molecules.finish()?;
    Ok(())
}
