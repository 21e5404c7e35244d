//! The header and connection table of a molfile, V2000 or V3000, as BIOVIA's CTfile Formats describes them.

use std::ops::Range;
use std::str::FromStr;

use foldhash::HashMap;

use super::elements::Element;
use super::structure::{Atom, Molecule, Order};
use crate::error::{Cause, Fault, excerpt};
use crate::molecule::is_counts_line;

/// The lines of one record.
#[derive(Clone)]
pub(crate) struct Block<'a> {
    pub(crate) lines: std::str::Lines<'a>,
    /// The number of the line last taken.
    pub(crate) line: u64,
    /// The record's position in its file.
    pub(crate) record: u64,
}

impl<'a> Iterator for Block<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.lines.next().inspect(|_| self.line += 1)
    }
}

impl Block<'_> {
    fn ends(&self, place: &str) -> Cause {
        Cause::Malformed(format!("record {} ends {place}", self.record))
    }
}

/// Reads up to `M  END`, and returns the title.
pub(super) fn parse<'a>(block: &mut Block<'a>, molecule: &mut Molecule) -> Result<&'a str, Fault> {
    // Editors and copying add or drop blank lines before the counts line, which should be the fourth.
    let above =
        block.clone().take_while(|line| !line.starts_with("M  ")).position(|line| is_counts_line(line.as_bytes()));
    let header: Vec<_> = block.take(above.unwrap_or(3)).collect();
    let title = header.len().checked_sub(3).map_or("", |title| header[title].trim());
    let mut table = Table { block, molecule, valences: Vec::new() };
    table.read().map_err(|cause| cause.at(table.block.line))?;
    table.apply_valences();
    Ok(title)
}

struct Table<'a, 'b> {
    block: &'b mut Block<'a>,
    molecule: &'b mut Molecule,
    /// The atoms whose whole valence is stated.
    valences: Vec<(usize, i32)>,
}

impl Table<'_, '_> {
    fn read(&mut self) -> Result<(), Cause> {
        let counts = self.block.next().ok_or_else(|| self.block.ends("before its counts line"))?;
        if counts.trim_end().ends_with("3000") { self.read_v3000() } else { self.read_v2000(counts) }
    }

    fn read_v2000(&mut self, counts: &str) -> Result<(), Cause> {
        let count = |columns| number::<usize>(field(counts, columns), "");
        let (Ok(atoms), Ok(bonds)) = (count(0..3), count(3..6)) else {
            return Err(expected("a counts line, with the numbers of atoms and bonds", counts));
        };
        for (count, what) in [(atoms, "atom"), (bonds, "bond")] {
            for done in 0..count {
                let line = self.block.next().filter(|line| !line.starts_with("M  "));
                let place = || format!("inside its {what} block, after {done} of {count} {what}s");
                let line = line.ok_or_else(|| self.block.ends(&place()))?;
                if what == "atom" { self.atom_v2000(line)? } else { self.bond_v2000(line)? }
            }
        }
        let mut has_lists = false;
        loop {
            let line = self.block.next().ok_or_else(|| self.block.ends("without `M  END`"))?;
            match field(line, 0..6) {
                _ if is_end(line) => return Ok(()),
                kind @ ("M  CHG" | "M  RAD") => {
                    // These lines overrule all charges and radicals of the atom block.
                    if !std::mem::replace(&mut has_lists, true) {
                        self.molecule.atoms.iter_mut().for_each(|atom| (atom.charge, atom.unpaired) = (0, 0));
                    }
                    let mut words = line[6..].split_ascii_whitespace().skip(1);
                    while let Some(atom) = words.next() {
                        let atom = self.position(atom)?;
                        self.set(atom, &kind[3..], words.next().unwrap_or_default())?;
                    }
                }
                // An alias or a group's abbreviation has its text on a line of its own.
                _ if line.starts_with("A  ") || line.starts_with("G  ") => _ = self.block.next(),
                _ if line.starts_with('>') => return Err(expected("`M  END` before the data fields", line)),
                _ if !line.trim().is_empty() && line.bytes().all(|byte| byte == b' ' || byte.is_ascii_digit()) => {
                    return Err(expected(&format!("only the {bonds} bonds that the counts line states"), line));
                }
                _ => {}
            }
        }
    }

    fn atom_v2000(&mut self, line: &str) -> Result<(), Cause> {
        let point = [0..10, 10..20, 20..30].map(|columns| field(line, columns));
        let atom = self.add_atom(field(line, 31..34), point)?;
        match field(line, 36..39) {
            "" | "0" => {}
            "4" => self.molecule.atoms[atom].unpaired = 1,
            code @ ("1" | "2" | "3" | "5" | "6" | "7") => {
                self.molecule.atoms[atom].charge = 4 - number::<i8>(code, "")?
            }
            other => return Err(expected("a charge code from 0 to 7", other)),
        }
        match field(line, 48..51) {
            "" => Ok(()),
            valence => self.set(atom, "VAL", if valence == "15" { "-1" } else { valence }),
        }
    }

    fn bond_v2000(&mut self, line: &str) -> Result<(), Cause> {
        let ends = [self.position(field(line, 0..3))?, self.position(field(line, 3..6))?];
        self.add_bond(ends, field(line, 6..9))
    }

    fn position(&self, atom: &str) -> Result<usize, Cause> {
        let atoms = self.molecule.atoms.len();
        let position = atom.parse::<usize>().ok().filter(|atom| (1..=atoms).contains(atom));
        position.map(|atom| atom - 1).ok_or_else(|| expected(&format!("an atom number from 1 to {atoms}"), atom))
    }

    fn read_v3000(&mut self) -> Result<(), Cause> {
        let (mut entry, mut positions) = (String::new(), HashMap::default());
        // Tables after the first belong to R-groups and templates.
        let (mut section, mut counts, mut bonds, mut is_done) = ("", None, 0, false);
        while self.entry(&mut entry)? {
            let words: Vec<_> = entry.split_ascii_whitespace().collect();
            match (section, &words[..]) {
                _ if is_done => {}
                (_, ["END", "CTAB"]) => is_done = true,
                (_, ["END", ..]) => section = "",
                (_, ["BEGIN", "ATOM"]) => section = "atom",
                (_, ["BEGIN", "BOND"]) => section = "bond",
                ("", ["COUNTS", atoms, bonds, ..]) => {
                    counts = Some((number(atoms, "a count")?, number(bonds, "a count")?))
                }
                ("atom", [id, "NOT", _, x, y, z, options @ ..] | [id, _, x, y, z, options @ ..]) => {
                    let atom = self.add_atom(words[1], [x, y, z])?;
                    if positions.insert(number::<u64>(id, "an atom number")?, atom).is_some() {
                        return Err(Cause::Malformed(format!("the atom number {id} is repeated")));
                    }
                    let mut options = options.iter().filter_map(|option| option.split_once('='));
                    options.try_for_each(|(key, value)| self.set(atom, key, value))?;
                }
                ("bond", [_, kind, a, b, ..]) => {
                    let position = |id: &str| {
                        let position = id.parse().ok().and_then(|id: u64| positions.get(&id).copied());
                        position.ok_or_else(|| expected("the number of an atom", id))
                    };
                    self.add_bond([position(a)?, position(b)?], kind)?;
                    bonds += 1;
                }
                ("atom" | "bond", _) => return Err(expected(&format!("a line of the {section} block"), &entry)),
                _ => {}
            }
        }
        match (counts, self.molecule.atoms.len()) {
            (None, _) => Err(self.block.ends("without `M  V30 COUNTS`")),
            (Some(stated), atoms) if stated == (atoms, bonds) => Ok(()),
            (Some((a, b)), atoms) => {
                Err(self.block.ends(&format!("with {atoms} of {a} atoms and {bonds} of {b} bonds")))
            }
        }
    }

    /// Gathers the next V3000 entry, which a final `-` continues on the next line. Returns false at `M  END`.
    fn entry(&mut self, entry: &mut String) -> Result<bool, Cause> {
        entry.clear();
        loop {
            let place = || format!("without `M  END`, after {} atoms", self.molecule.atoms.len());
            let line = self.block.next().ok_or_else(|| self.block.ends(&place()))?;
            if is_end(line) {
                return Ok(false);
            }
            if let Some(text) = line.trim_end().strip_prefix("M  V30 ") {
                entry.push_str(text.strip_suffix('-').unwrap_or(text));
                if !text.ends_with('-') {
                    return Ok(true);
                }
            }
        }
    }

    fn add_atom(&mut self, symbol: &str, point: [&str; 3]) -> Result<usize, Cause> {
        let [x, y, z] = point.map(|text| {
            text.parse()
                .ok()
                .filter(|value: &f64| value.is_finite())
                .ok_or_else(|| expected("an atom's coordinate", text))
        });
        self.molecule.points.push([x?, y?, z?]);
        let is_group = symbol.strip_prefix('R').is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
        let element = match symbol {
            "D" | "T" => Element::H,
            "A" | "AH" | "Q" | "QH" | "X" | "XH" | "M" | "MH" | "L" | "LP" | "R#" | "Pol" | "Mod" | "NOT" => {
                Element::ANY
            }
            _ if is_group || symbol.starts_with(['[', '"']) => Element::ANY,
            _ => Element::named(symbol.as_bytes()).ok_or_else(|| expected("an atom's element", symbol))?,
        };
        self.molecule.add_atom(Atom { element, ..Atom::default() })
    }

    fn add_bond(&mut self, ends: [usize; 2], kind: &str) -> Result<(), Cause> {
        let order = match kind.parse() {
            Ok(1) => Order::Single,
            Ok(2) => Order::Double,
            Ok(3) => Order::Triple,
            Ok(4) => Order::Aromatic,
            Ok(0 | 5..=8) => Order::Any,
            Ok(9) => Order::Dative,
            // A hydrogen bond is no part of the constitution.
            Ok(10_u8) => return Ok(()),
            _ => return Err(expected("a bond type from 1 to 10", kind)),
        };
        self.molecule.add_bond(ends, order)
    }

    fn set(&mut self, atom: usize, key: &str, value: &str) -> Result<(), Cause> {
        match (key, value) {
            ("CHG", _) => self.molecule.atoms[atom].charge = number(value, "a charge")?,
            ("RAD" | "VAL", "0") => {}
            ("RAD", "2") => self.molecule.atoms[atom].unpaired = 1,
            ("RAD", "1" | "3") => self.molecule.atoms[atom].unpaired = 2,
            ("RAD", _) => return Err(expected("a radical code from 0 to 3", value)),
            ("VAL", _) => self.valences.push((atom, number::<i8>(value, "a valence")?.into())),
            _ => {}
        }
        Ok(())
    }

    /// Hydrogens make up what the bonds leave of a stated valence.
    fn apply_valences(&mut self) {
        if self.valences.is_empty() {
            return;
        }
        self.molecule.count_valences();
        let mut halves = vec![0; self.molecule.atoms.len()];
        let aromatic = self.molecule.bonds.iter().filter(|bond| bond.order == Order::Aromatic);
        aromatic.flat_map(|bond| bond.ends).for_each(|end| halves[end] += 1);
        for &(place, valence) in &self.valences {
            let atom = &mut self.molecule.atoms[place];
            (atom.hydrogens, atom.is_complete) = ((valence - atom.valence - halves[place] / 2).max(0) as u8, true);
        }
    }
}

fn is_end(line: &str) -> bool {
    line.split_ascii_whitespace().eq(["M", "END"])
}

/// The text in these columns, of which a line may have only some.
fn field(line: &str, columns: Range<usize>) -> &str {
    line.get(columns.start..columns.end.min(line.len())).unwrap_or_default().trim_ascii()
}

fn number<T: FromStr>(text: &str, what: &str) -> Result<T, Cause> {
    text.parse().map_err(|_| expected(what, text))
}

fn expected(what: &str, found: &str) -> Cause {
    Cause::Malformed(format!("expected {what}, found {}", excerpt(found)))
}
