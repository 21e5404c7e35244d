//! The periodic table, as far as reading needs it.

/// An atomic number, or 0 for an atom that stands for any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Element(u8);

#[rustfmt::skip]
const SYMBOLS: [&str; 119] = [
    "*", "H", "He", "Li", "Be", "B", "C", "N", "O", "F", "Ne", "Na", "Mg", "Al", "Si", "P", "S", "Cl", "Ar",
    "K", "Ca", "Sc", "Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn", "Ga", "Ge", "As", "Se", "Br", "Kr",
    "Rb", "Sr", "Y", "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I", "Xe",
    "Cs", "Ba", "La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu",
    "Hf", "Ta", "W", "Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn",
    "Fr", "Ra", "Ac", "Th", "Pa", "U", "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr",
    "Rf", "Db", "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn", "Nh", "Fl", "Mc", "Lv", "Ts", "Og",
];

impl Element {
    pub(super) const ANY: Self = Self(0);
    pub(super) const H: Self = Self(1);
    pub(super) const B: Self = Self(5);
    pub(super) const C: Self = Self(6);
    pub(super) const N: Self = Self(7);
    pub(super) const O: Self = Self(8);
    pub(super) const F: Self = Self(9);
    pub(super) const P: Self = Self(15);
    pub(super) const S: Self = Self(16);
    pub(super) const CL: Self = Self(17);
    pub(super) const BR: Self = Self(35);
    pub(super) const I: Self = Self(53);

    /// The element of this symbol, in any letter case.
    pub(super) fn named(symbol: &[u8]) -> Option<Self> {
        SYMBOLS.iter().position(|own| own.as_bytes().eq_ignore_ascii_case(symbol)).map(|number| Self(number as u8))
    }

    pub(super) fn numbered(number: u32) -> Option<Self> {
        (number < SYMBOLS.len() as u32).then_some(Self(number as u8))
    }

    pub(super) fn symbol(self) -> &'static str {
        SYMBOLS[usize::from(self.0)]
    }

    pub(super) fn is_metal(self) -> bool {
        !matches!(self.0, 0..=2 | 5..=10 | 14..=18 | 33..=36 | 52..=54 | 85 | 86)
    }

    /// Whether SMILES may write it in lower case.
    pub(super) fn has_aromatic_symbol(self) -> bool {
        matches!(self.0, 5..=8 | 14..=16 | 33 | 34 | 52)
    }

    pub(super) fn may_be_aromatic(self) -> bool {
        matches!(self.0, 4..=8 | 12..=16 | 34 | 52)
    }

    pub(super) fn outer_electrons(self) -> i32 {
        let number = i32::from(self.0);
        match number {
            0..=2 => number,
            3..=10 => number - 2,
            11..=18 => number - 10,
            19..=29 => number - 18,
            30..=36 => number - 28,
            37..=47 => number - 36,
            48..=54 => number - 46,
            55..=56 => number - 54,
            57..=71 => 3,
            72..=79 => number - 68,
            80..=86 => number - 78,
            _ => 2,
        }
    }

    /// Judged by the place in the table: further right, or else further up.
    pub(super) fn is_more_electronegative_than(self, other: Self) -> bool {
        (self.outer_electrons(), other) > (other.outer_electrons(), self)
    }

    /// The usual valence of a main-group atom with this charge.
    pub(super) fn valence(self, charge: i8) -> i32 {
        let electrons = self.outer_electrons() - i32::from(charge);
        electrons.min(8 - electrons).max(0)
    }

    /// How far `used` is below the next valence that the atom can have. Below the second period, each lone pair can make
    /// two more bonds; so can nitrogen's, in the way in which nitro groups and N-oxides are often drawn.
    pub(super) fn free_valence(self, charge: i8, used: i32) -> i32 {
        let usual = self.valence(charge);
        let expands = self.0 > 10 || (self == Self::N && charge == 0);
        if used <= usual {
            usual - used
        } else if expands && used < self.outer_electrons() - i32::from(charge) {
            (used - usual) % 2
        } else {
            0
        }
    }
}
