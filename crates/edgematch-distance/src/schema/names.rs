//! The words for a schema's settings, as users type them.

use std::{fmt, str::FromStr};

use edgematch_graph::Kind;

use super::{Compare, Isolated, Preset, Unmatched};
use crate::{Combine, Error};

fn parse<T: Copy>(setting: &str, word: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        Error::schema(setting, format!("{word:?} is none of {}", names.join(", ")))
    })
}

/// The kind of this name.
pub fn parse_kind(word: &str) -> Result<Kind, Error> {
    parse("kind", word, &Kind::ALL.map(|kind| (kind.name(), kind)))
}

impl FromStr for Combine {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        parse("combine", word, &Self::ALL.map(|way| (way.name(), way)))
    }
}

macro_rules! words {
    ($type:ident $setting:literal: $($word:literal => $variant:ident),*) => {
        impl FromStr for $type {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self, Error> {
                parse($setting, word, &[$(($word, Self::$variant)),*])
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(match self { $(Self::$variant => $word),* })
            }
        }
    };
}
words!(Compare "compare": "edges" => Edges, "vertices" => Vertices);
words!(Unmatched "unmatched": "center" => Center, "max" => Max);
words!(Isolated "isolated": "count" => Count, "ignore" => Ignore);
words!(Preset "preset": "default" => Default, "paper" => Paper);

/// A [`Kind`] as its name.
pub(super) mod kind {
    use edgematch_graph::Kind;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(kind: &Kind, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(kind.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Kind, D::Error> {
        let word = String::deserialize(input)?;
        let names = Kind::ALL.map(Kind::name).join(", ");
        super::parse_kind(&word).map_err(|_| D::Error::custom(format!("the kind {word:?} is none of {names}")))
    }
}
