//! Atoms and bonds, as the parsers leave them and the later steps change them.

use std::sync::{Arc, LazyLock};

use edgematch_graph::{Declaration, Graph, Kind, Profile, Side, Table, Text, Value};

use super::elements::Element;
use crate::{Cause, limits};

/// No atom, or no bond.
pub(super) const NONE: usize = usize::MAX;

const AXES: [&str; 3] = ["x", "y", "z"];

static PROFILE: LazyLock<Arc<Profile>> = LazyLock::new(|| {
    let mut attributes = vec![
        Declaration::compared(Side::Vertex, "element", Kind::Label),
        Declaration::compared(Side::Edge, "order", Kind::Label),
    ];
    attributes.extend(AXES.map(|axis| Declaration::display_only(Side::Vertex, axis)));
    Arc::new(Profile { attributes, ..Profile::default() })
});

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Atom {
    pub(super) element: Element,
    pub(super) charge: i8,
    /// The hydrogens that the input states.
    pub(super) hydrogens: u8,
    /// Whether there are no others, so that a valence left open is an unpaired electron.
    pub(super) is_complete: bool,
    /// The unpaired electrons that the input states.
    pub(super) unpaired: u8,
    /// Whether the input calls it aromatic.
    pub(super) is_lowercase: bool,
    /// The sum of its bonds' orders and its stated hydrogens. A bond that is not yet single or double counts 1.
    pub(super) valence: i32,
}

impl Atom {
    pub(super) fn is_neutral(&self, element: Element) -> bool {
        self.element == element && self.charge == 0
    }

    pub(super) fn free_valence(&self) -> i32 {
        self.element.free_valence(self.charge, self.valence + i32::from(self.unpaired))
    }

    fn label(&self) -> Text {
        let (symbol, sign) = (self.element.symbol(), if self.charge > 0 { '+' } else { '-' });
        match self.charge.unsigned_abs() {
            0 => Text::const_new(symbol),
            1 => symbol.chars().chain([sign]).collect(),
            size => format!("{symbol}{sign}{size}").into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Single,
    Double,
    Triple,
    Quadruple,
    /// Written as aromatic, and not yet resolved into single or double.
    Aromatic,
    /// From the first end, which gives both electrons, to the second. It closes no ring.
    Dative,
    /// Left open by a query.
    Any,
}

impl Order {
    pub(super) fn valence(self) -> i32 {
        match self {
            Self::Double => 2,
            Self::Triple => 3,
            Self::Quadruple => 4,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bond {
    pub(super) ends: [usize; 2],
    pub(super) order: Order,
    pub(super) is_in_ring: bool,
    /// Whether it was found to be aromatic. Its `order` stays that of one Kekulé form.
    pub(super) is_aromatic: bool,
}

impl Bond {
    fn label(&self) -> Text {
        Text::const_new(match self.order {
            Order::Single | Order::Double if self.is_aromatic => "aromatic",
            Order::Aromatic => "aromatic",
            // Most formats cannot tell a dative bond from a single one.
            Order::Single | Order::Dative => "single",
            Order::Double => "double",
            Order::Triple => "triple",
            Order::Quadruple => "quadruple",
            Order::Any => "any",
        })
    }
}

/// A bond as seen from one end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub(super) atom: usize,
    pub(super) bond: usize,
}

#[derive(Default)]
pub(super) struct Molecule {
    pub(super) atoms: Vec<Atom>,
    pub(super) bonds: Vec<Bond>,
    /// One for each atom, or none.
    pub(super) points: Vec<[f64; 3]>,
    /// Where each atom's links start, and where the last one's end.
    starts: Vec<usize>,
    links: Vec<Link>,
    scratch: Vec<usize>,
}

impl Molecule {
    pub(super) fn clear(&mut self) {
        self.atoms.clear();
        self.bonds.clear();
        self.points.clear();
    }

    pub(super) fn add_atom(&mut self, atom: Atom) -> Result<usize, Cause> {
        limits::check(self.atoms.len() + 1, limits::MAX_ATOMS, "atoms in one molecule")?;
        self.atoms.push(atom);
        Ok(self.atoms.len() - 1)
    }

    pub(super) fn add_bond(&mut self, ends: [usize; 2], order: Order) -> Result<(), Cause> {
        limits::check(self.bonds.len() + 1, limits::MAX_ATOMS, "bonds in one molecule")?;
        self.bonds.push(Bond { ends, order, is_in_ring: false, is_aromatic: false });
        Ok(())
    }

    /// The bonds of an atom, as of the last [`Self::connect`].
    pub(super) fn links(&self, atom: usize) -> &[Link] {
        &self.links[self.starts[atom]..self.starts[atom + 1]]
    }

    /// Lists each atom's bonds, and refuses loops and parallel bonds.
    pub(super) fn connect(&mut self) -> Result<(), Cause> {
        refill(&mut self.starts, self.atoms.len() + 1, 0);
        self.bonds.iter().flat_map(|bond| bond.ends).for_each(|end| self.starts[end] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.links.resize(total, Link::default());
        for (bond, &Bond { ends: [a, b], .. }) in self.bonds.iter().enumerate().rev() {
            for (from, atom) in [(a, b), (b, a)] {
                self.starts[from] -= 1;
                self.links[self.starts[from]] = Link { atom, bond };
            }
        }
        refill(&mut self.scratch, self.atoms.len(), NONE);
        for (from, range) in self.starts.windows(2).enumerate() {
            for link in &self.links[range[0]..range[1]] {
                if std::mem::replace(&mut self.scratch[link.atom], from) == from {
                    return Err(Cause::Malformed(match (from + 1, link.atom + 1) {
                        (a, b) if a == b => format!("atom {a} is bonded to itself"),
                        (a, b) => format!("atoms {a} and {b} are bonded twice"),
                    }));
                }
            }
        }
        Ok(())
    }

    /// Turns each hydrogen atom that has just a single bond, to another element, into a count on that neighbor.
    pub(super) fn fold_hydrogens(&mut self) -> Result<(), Cause> {
        if self.atoms.iter().all(|atom| atom.element != Element::H) {
            return Ok(());
        }
        let mut kept = 0;
        for atom in 0..self.atoms.len() {
            if let [link] = *self.links(atom)
                && self.atoms[atom].is_neutral(Element::H)
                && self.atoms[link.atom].element != Element::H
                && self.bonds[link.bond].order == Order::Single
            {
                self.atoms[link.atom].hydrogens = self.atoms[link.atom].hydrogens.saturating_add(1);
                self.scratch[atom] = NONE;
            } else {
                self.scratch[atom] = kept;
                kept += 1;
            }
        }
        keep_placed(&mut self.atoms, &self.scratch);
        keep_placed(&mut self.points, &self.scratch);
        self.bonds.retain_mut(|bond| {
            bond.ends = bond.ends.map(|end| self.scratch[end]);
            !bond.ends.contains(&NONE)
        });
        self.connect()
    }

    pub(super) fn count_valences(&mut self) {
        self.atoms.iter_mut().for_each(|atom| atom.valence = atom.hydrogens.into());
        for &Bond { ends: [a, b], order, .. } in &self.bonds {
            self.atoms[a].valence += if order == Order::Dative { 0 } else { order.valence() };
            self.atoms[b].valence += order.valence();
        }
    }

    /// Changes a bond between single, double and triple, and its ends' valences with it.
    pub(super) fn set_order(&mut self, bond: usize, order: Order) {
        let bond = &mut self.bonds[bond];
        let change = order.valence() - std::mem::replace(&mut bond.order, order).valence();
        bond.ends.iter().for_each(|&end| self.atoms[end].valence += change);
    }

    pub(super) fn graph(&self) -> Result<Graph, Cause> {
        let (mut vertices, mut edges) = (Table::default(), Table::default());
        vertices.set_column("element", self.atoms.iter().map(|atom| Some(Value::Text(atom.label()))).collect());
        let is_used = |axis: &usize| self.points.iter().any(|point| point[*axis] != 0.0);
        let axes = (0..AXES.len()).rfind(is_used).map_or(0, |last| last.max(1) + 1);
        for (axis, name) in AXES[..axes].iter().enumerate() {
            vertices.set_column(name, self.points.iter().map(|point| Some(point[axis].into())).collect());
        }
        if !self.bonds.is_empty() {
            edges.set_column("order", self.bonds.iter().map(|bond| Some(Value::Text(bond.label()))).collect());
        }
        let ends = self.bonds.iter().map(|bond| bond.ends.map(|end| end as u32)).collect();
        let mut graph = Graph::from_tables("", vertices, ends, edges)?;
        graph.directed = Some(false);
        graph.profile = Some(PROFILE.clone());
        Ok(graph)
    }
}

fn keep_placed<T>(items: &mut Vec<T>, places: &[usize]) {
    let mut places = places.iter();
    items.retain(|_| places.next() != Some(&NONE));
}

/// Makes `items` hold `len` copies of a value, in the memory that it has.
pub(super) fn refill<T: Clone>(items: &mut Vec<T>, len: usize, value: T) {
    items.clear();
    items.resize(len, value);
}

/// Counts the steps of those searches in one molecule that can take more than linear time.
#[derive(Default)]
pub(super) struct Effort(usize);

impl Effort {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Cause> {
        self.0 += steps;
        limits::check(self.0, limits::MAX_RING_STEPS, "steps to resolve the rings of one molecule")
    }
}
