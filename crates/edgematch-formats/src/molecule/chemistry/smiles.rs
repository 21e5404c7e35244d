//! The SMILES grammar of OpenSMILES, with RDKit's dative bonds (`->`, `<-`) and long ring numbers (`%(123)`).

use foldhash::HashMap;

use super::elements::Element;
use super::structure::{Atom, Molecule, Order};
use crate::error::{Cause, excerpt};

/// A bond symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symbol {
    /// `/` or `\`, which leave the order to the atoms, as no symbol does.
    Slash,
    Forward(Order),
    /// `<-`.
    Backward,
}

impl Symbol {
    fn reversed(self) -> Self {
        match self {
            Self::Forward(Order::Dative) => Self::Backward,
            Self::Backward => Self::Forward(Order::Dative),
            other => other,
        }
    }
}

/// An atom that waits for the end of its branch or ring, and the place in the text that says so.
#[derive(Clone, Copy)]
struct Open {
    atom: usize,
    symbol: Option<Symbol>,
    at: usize,
}

/// The parser's memory, which is kept from one text to the next.
#[derive(Default)]
pub(super) struct Smiles {
    branches: Vec<Open>,
    rings: HashMap<u32, Open>,
}

impl Smiles {
    pub(super) fn parse(&mut self, text: &str, molecule: &mut Molecule) -> Result<(), Cause> {
        self.branches.clear();
        self.rings.clear();
        let mut cursor = Cursor { text, at: 0 };
        let (mut last, mut symbol) = (None, None);
        while let Some(byte) = cursor.peek() {
            let at = cursor.at;
            match (byte, last) {
                (b'-' | b'=' | b'#' | b'$' | b':' | b'/' | b'\\' | b'<' | b'~', Some(_)) if symbol.is_none() => {
                    symbol = Some(cursor.bond()?);
                }
                (b'0'..=b'9' | b'%', Some(atom)) => {
                    let (number, symbol) = (cursor.ring_number()?, symbol.take());
                    let Some(open) = self.rings.remove(&number) else {
                        self.rings.insert(number, Open { atom, symbol, at });
                        continue;
                    };
                    // Where the two ends disagree, toolkits go by the first.
                    let symbol = open.symbol.filter(|first| *first != Symbol::Slash).or(symbol.map(Symbol::reversed));
                    join(molecule, [open.atom, atom], symbol)?;
                }
                (b'(', Some(atom)) if symbol.is_none() && !cursor.follows(b"(") => {
                    self.branches.push(Open { atom, symbol, at });
                    cursor.at += 1;
                }
                (b')', Some(_)) if symbol.is_none() && !cursor.follows(b"(") => {
                    last = Some(self.branches.pop().ok_or_else(|| cursor.fault(at, "this `)` closes no branch"))?.atom);
                    cursor.at += 1;
                }
                (b'.', Some(_)) if symbol.is_none() => {
                    last = None;
                    cursor.at += 1;
                }
                _ => {
                    let atom = molecule.add_atom(cursor.atom()?)?;
                    if let Some(last) = last.replace(atom) {
                        join(molecule, [last, atom], symbol.take())?;
                    }
                }
            }
        }
        if let Some(open) = self.branches.last() {
            return Err(cursor.fault(open.at, "this branch is never closed"));
        }
        if let Some(at) = self.rings.values().map(|open| open.at).min() {
            return Err(cursor.fault(at, "this ring is never closed"));
        }
        if last.is_none() || symbol.is_some() { Err(cursor.expected("an atom")) } else { Ok(()) }
    }
}

fn join(molecule: &mut Molecule, [a, b]: [usize; 2], symbol: Option<Symbol>) -> Result<(), Cause> {
    match symbol {
        Some(Symbol::Forward(order)) => molecule.add_bond([a, b], order),
        Some(Symbol::Backward) => molecule.add_bond([b, a], Order::Dative),
        Some(Symbol::Slash) | None => {
            let fits =
                |own: &Atom, other: &Atom| own.is_lowercase || (own.element == Element::ANY && other.is_lowercase);
            let (first, second) = (&molecule.atoms[a], &molecule.atoms[b]);
            let order = if fits(first, second) && fits(second, first) { Order::Aromatic } else { Order::Single };
            molecule.add_bond([a, b], order)
        }
    }
}

/// A place in the text, before which all is ASCII.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl Cursor<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn follows(&self, before: &[u8]) -> bool {
        self.text.as_bytes()[..self.at].ends_with(before)
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// A number of one to `most` digits.
    fn number(&mut self, most: usize) -> Option<u32> {
        let len = self.rest().iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        let number = self.rest()[..len].iter().fold(0, |number, digit| 10 * number + u32::from(digit - b'0'));
        self.at += len;
        (len > 0).then_some(number)
    }

    #[cold]
    fn fault(&self, at: usize, what: &str) -> Cause {
        Cause::Malformed(format!("{} is not SMILES: at character {}, {what}", excerpt(self.text), at + 1))
    }

    #[cold]
    fn expected(&self, what: &str) -> Cause {
        let found = self.text[self.at..].chars().next().map_or("the end".into(), |found| format!("{found:?}"));
        self.fault(self.at, &format!("expected {what}, found {found}"))
    }

    fn bond(&mut self) -> Result<Symbol, Cause> {
        let (symbol, len) = match self.rest() {
            [b'-', b'>', ..] => (Symbol::Forward(Order::Dative), 2),
            [b'<', b'-', ..] => (Symbol::Backward, 2),
            [b'-', ..] => (Symbol::Forward(Order::Single), 1),
            [b'=', ..] => (Symbol::Forward(Order::Double), 1),
            [b'#', ..] => (Symbol::Forward(Order::Triple), 1),
            [b'$', ..] => (Symbol::Forward(Order::Quadruple), 1),
            [b':', ..] => (Symbol::Forward(Order::Aromatic), 1),
            [b'~', ..] => (Symbol::Forward(Order::Any), 1),
            // Exports often leave a backslash escaped.
            [b'\\', b'\\', ..] => (Symbol::Slash, 2),
            [b'/' | b'\\', ..] => (Symbol::Slash, 1),
            _ => return Err(self.expected("a bond")),
        };
        self.at += len;
        Ok(symbol)
    }

    fn ring_number(&mut self) -> Result<u32, Cause> {
        let number = if !self.take(b'%') {
            self.number(1)
        } else if self.take(b'(') {
            self.number(5).filter(|_| self.take(b')'))
        } else {
            let start = self.at;
            self.number(2).filter(|_| self.at == start + 2)
        };
        number.ok_or_else(|| self.expected("a ring number such as %12 or %(123)"))
    }

    fn atom(&mut self) -> Result<Atom, Cause> {
        let (element, len) = match self.rest() {
            [b'C', b'l', ..] => (Element::CL, 2),
            [b'B', b'r', ..] => (Element::BR, 2),
            [b'C' | b'c', ..] => (Element::C, 1),
            [b'N' | b'n', ..] => (Element::N, 1),
            [b'O' | b'o', ..] => (Element::O, 1),
            [b'S' | b's', ..] => (Element::S, 1),
            [b'P' | b'p', ..] => (Element::P, 1),
            [b'B' | b'b', ..] => (Element::B, 1),
            [b'F', ..] => (Element::F, 1),
            [b'I', ..] => (Element::I, 1),
            [b'*', ..] => (Element::ANY, 1),
            [b'[', ..] => return self.bracket_atom(),
            _ => return Err(self.expected("an atom")),
        };
        let is_lowercase = self.rest()[0].is_ascii_lowercase();
        self.at += len;
        Ok(Atom { element, is_lowercase, ..Atom::default() })
    }

    /// `[`, isotope, element, chirality, hydrogens, charge, class, `]`.
    fn bracket_atom(&mut self) -> Result<Atom, Cause> {
        self.at += 1;
        self.number(5);
        let is_lowercase = self.peek().is_some_and(|byte| byte.is_ascii_lowercase());
        let element = self.element(is_lowercase).ok_or_else(|| self.expected("an element"))?;
        if self.take(b'@') && !self.take(b'@') {
            let shapes = [b"TH", b"AL", b"SP", b"TB", b"OH"];
            if shapes.iter().any(|shape| self.rest().starts_with(*shape)) {
                self.at += 2;
                self.number(2);
            }
        }
        let hydrogens = if self.take(b'H') { self.number(2).unwrap_or(1) as u8 } else { 0 };
        let mut charge = 0;
        if let Some(sign @ (b'+' | b'-')) = self.peek() {
            let signs = self.rest().iter().take(15).take_while(|&&byte| byte == sign).count();
            self.at += signs;
            let size = if signs == 1 { self.number(2).unwrap_or(1) as i8 } else { signs as i8 };
            charge = if sign == b'+' { size } else { -size };
        }
        if self.take(b':') {
            self.number(9).ok_or_else(|| self.expected("an atom class"))?;
        }
        if !self.take(b']') {
            return Err(self.expected("`]`"));
        }
        Ok(Atom { element, charge, hydrogens, is_lowercase, is_complete: true, ..Atom::default() })
    }

    fn element(&mut self, is_lowercase: bool) -> Option<Element> {
        if self.take(b'#') {
            return Element::numbered(self.number(3)?);
        }
        let len = 1 + usize::from(self.rest().get(1).is_some_and(u8::is_ascii_lowercase));
        let element =
            Element::named(self.rest().get(..len)?).filter(|own| !is_lowercase || own.has_aromatic_symbol())?;
        self.at += len;
        Some(element)
    }
}
