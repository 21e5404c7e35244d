//! Images, each read as the graph of its regions.
//!
//! The format and the names of the extractors exist in every build, so that one without the feature `images` can say
//! what it lacks.

#[cfg(feature = "images")]
mod decode;
#[cfg(feature = "images")]
mod extract;

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

#[cfg(feature = "images")]
use decode::cut;

use crate::Format;

pub(crate) const FORMAT: Format = Format {
    name: "image",
    extensions: &[
        "png", "jpg", "jpeg", "jpe", "jfif", "gif", "bmp", "tif", "tiff", "webp", "pbm", "pgm", "ppm", "pnm", "pam",
    ],
    looks_like,
    cut,
};

/// BMP and PNM start with two plain letters, as a text may, so more than those is asked of them.
fn looks_like(head: &[u8]) -> bool {
    let marks: [&[u8]; 6] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"];
    marks.iter().any(|mark| head.starts_with(mark))
        || (head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"))
        || matches!(head, [b'B', b'M', _, _, _, _, 0, 0, ..] | [b'P', b'1'..=b'7', b'\n' | b'\r', ..])
}

#[cfg(not(feature = "images"))]
fn cut(_: crate::source::Source) -> Result<crate::format::Pieces, crate::error::Fault> {
    Err(crate::Cause::NeedsFeature("images").into())
}

/// A way to turn an image into a graph. Graphs made in different ways cannot be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Regions {
    /// A fixed number of compact regions, merged by Ward's criterion, with their color, texture, place and extent.
    #[default]
    Ward,
    /// Kriegel and Schönauer's: grown regions, with their relative size, height and width, and their color.
    Paper,
    /// After Bartolini, Ciaccia and Patella: fuzzy clusters of wavelet coefficients, each a Gaussian with its relative
    /// size. There are no edges.
    Windsurf,
}

impl Regions {
    /// Every extractor.
    pub const ALL: [Self; 3] = [Self::Ward, Self::Paper, Self::Windsurf];

    /// The name by which a store remembers it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ward => "ward",
            Self::Paper => "paper",
            Self::Windsurf => "windsurf",
        }
    }
}

impl Display for Regions {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// No extractor has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a way to find regions; choose one of {list}", list = Regions::ALL.map(Regions::name).join(", "))]
pub struct UnknownRegions(String);

impl FromStr for Regions {
    type Err = UnknownRegions;

    fn from_str(name: &str) -> Result<Self, UnknownRegions> {
        let named = Self::ALL.into_iter().find(|regions| regions.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| UnknownRegions(name.into()))
    }
}
