//! Attributes as words, and the cost of two rows of them.
//!
//! A row holds one word for each *plain* attribute (numbers and labels), and then each *rich* one as its length in
//! words followed by those words. A number is its place on its scale, in grains. A label is a huge number made from
//! its hash, and a missing value is [`MISSING`], so that `min(|a - b|, weight)` compares them all.

use edgematch_graph::{Kind, Value};
use fearless_simd::{Simd, f64x8, prelude::*};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Attribute, Center, datum::Datum, gaussian};

/// The word of a missing plain value. A missing rich value has the length 0.
pub(crate) const MISSING: f64 = f64::MAX;

/// Which attributes a cost counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// All of them.
    #[default]
    All,
    /// All but the derived ones.
    Stated,
}

/// One attribute with a weight above 0.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub attribute: Attribute,
    /// In grains, and even, so that half of it is whole.
    pub weight: f64,
    low: f64,
    scale: f64,
    /// The length of a vector, if it is known and the scale is so moderate that no square of note leaves `f64`.
    pub length: Option<usize>,
}

/// The compared attributes of vertices, or of edges.
#[derive(Debug)]
pub struct Fields {
    /// Numbers and labels, the derived ones last.
    pub(crate) plain: Vec<Field>,
    pub(crate) rich: Vec<Field>,
    /// The row of the centers.
    pub(crate) center: Vec<f64>,
    stated: usize,
    /// Those of the plain fields, side by side.
    weights: Vec<f64>,
    /// The sum of the weights in each scope.
    largest: [f64; 2],
}

impl Fields {
    pub(super) fn new(attributes: &[Attribute], grain: f64) -> Self {
        let fields = attributes.iter().map(|attribute| Field::new(attribute, grain)).filter(|field| field.weight > 0.0);
        let (mut plain, rich): (Vec<_>, Vec<_>) =
            fields.partition(|field| matches!(field.attribute.kind, Kind::Number | Kind::Label));
        plain.sort_by_key(|field| field.attribute.is_derived());
        let mut center: Vec<_> = plain.iter().map(|field| field.word(&field.center())).collect();
        rich.iter().for_each(|field| field.append(&field.center(), &mut center));
        let stated = plain.iter().filter(|field| !field.attribute.is_derived()).count();
        let largest = [plain.len(), stated]
            .map(|count| plain[..count].iter().chain(&rich).fold(0.0, |sum, field| sum + field.weight));
        Self { weights: plain.iter().map(|field| field.weight).collect(), largest, plain, rich, center, stated }
    }

    pub(crate) fn plain(&self, scope: Scope) -> &[Field] {
        if scope == Scope::All { &self.plain } else { &self.plain[..self.stated] }
    }

    /// The length of the row with which `words` begin.
    #[inline]
    pub(crate) fn row_length(&self, words: &[f64]) -> usize {
        self.rich.iter().fold(self.plain.len(), |length, _| length + 1 + words[length] as usize)
    }

    /// The largest cost of two rows, in grains.
    #[inline]
    pub fn largest(&self, scope: Scope) -> f64 {
        self.largest[scope as usize]
    }

    /// The cost of two rows, in grains.
    #[inline(always)]
    pub fn cost(&self, scope: Scope, a: &[f64], b: &[f64]) -> f64 {
        let count = self.plain(scope).len();
        let [(weights, last_weights), (own, last_own), (theirs, last_theirs)] =
            [&self.weights[..count], &a[..count], &b[..count]].map(|words| words.as_chunks::<8>());
        // Whole numbers add up alike in any order.
        let mut sums = [0.0; 8];
        for (weights, (own, theirs)) in weights.iter().zip(own.iter().zip(theirs)) {
            (0..8).for_each(|lane| sums[lane] += plain_cost(weights[lane], own[lane], theirs[lane]));
        }
        let mut sum = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
        for (weight, (own, theirs)) in last_weights.iter().zip(last_own.iter().zip(last_theirs)) {
            sum += plain_cost(*weight, *own, *theirs);
        }
        sum + self.rich_cost(a, b)
    }

    /// The same for rows of at least eight plain words, quicker unless a value is missing.
    #[inline(always)]
    pub(super) fn long_cost<S: Simd>(&self, simd: S, scope: Scope, a: &[f64], b: &[f64]) -> f64 {
        let count = self.plain(scope).len();
        let [(weights, last_weights), (own, last_own), (theirs, last_theirs)] =
            [&self.weights[..count], &a[..count], &b[..count]].map(|words| words.as_chunks::<8>());
        let (mut sums, mut widest) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for (weights, (own, theirs)) in weights.iter().zip(own.iter().zip(theirs)) {
            let gaps = (f64x8::load_array_ref(simd, own) - f64x8::load_array_ref(simd, theirs)).abs();
            (sums, widest) = (sums + gaps.min(f64x8::load_array_ref(simd, weights)), widest.max(gaps));
        }
        // Only a missing value is this far from another.
        if widest.simd_gt(MISSING / 2.0).any_true() {
            return self.cost(scope, a, b);
        }
        let mut sum = sums.reduce_sum();
        for (weight, (own, theirs)) in last_weights.iter().zip(last_own.iter().zip(last_theirs)) {
            sum += plain_cost(*weight, *own, *theirs);
        }
        sum + self.rich_cost(a, b)
    }

    /// The cost of two rows in grains, for each attribute.
    pub fn costs<'a>(&'a self, a: &'a [f64], b: &'a [f64]) -> impl Iterator<Item = (&'a str, f64)> {
        let plain =
            self.plain.iter().zip(a.iter().zip(b)).map(|(field, (&a, &b))| (field, plain_cost(field.weight, a, b)));
        let rich = self.rich_values(a).zip(self.rich_values(b)).map(|((field, a), (_, b))| (field, field.cost(a, b)));
        plain.chain(rich).map(|(field, cost)| (field.attribute.name.as_str(), cost))
    }

    #[inline(always)]
    pub(crate) fn rich_cost(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut sum = 0.0;
        for ((field, a), (_, b)) in self.rich_values(a).zip(self.rich_values(b)) {
            sum += field.cost(a, b);
        }
        sum
    }

    /// The words of each rich attribute in a row.
    #[inline(always)]
    pub(crate) fn rich_values<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = (&'a Field, &'a [f64])> {
        let mut rest = &row[self.plain.len()..];
        self.rich.iter().map(move |field| {
            let value;
            (value, rest) = rest[1..].split_at(rest[0] as usize);
            (field, value)
        })
    }
}

impl Field {
    fn new(attribute: &Attribute, grain: f64) -> Self {
        let scale = attribute.scale.unwrap_or(1.0);
        // Numbers are counted from `low`, which is precise up to 10¹⁰ scales away, so it is kept near the center.
        let low = match (attribute.low, &attribute.center) {
            (Some(low), Some(Center::Number(center))) if (center - low).abs() <= 1e3 * scale => low,
            (_, Some(Center::Number(center))) => (center - scale / 2.0).max(f64::MIN),
            (low, _) => low.unwrap_or(0.0),
        };
        let length = attribute.length().filter(|_| attribute.kind == Kind::Vector && (1e-100..1e100).contains(&scale));
        Self {
            attribute: attribute.clone(),
            weight: (attribute.weight / grain / 2.0).round() * 2.0,
            low,
            scale,
            length,
        }
    }

    /// The length of a vector that is too short to fill lanes by itself, so that many are compared side by side.
    #[inline]
    pub fn short(&self) -> Option<usize> {
        self.length.filter(|&length| length < 16)
    }

    fn center(&self) -> Datum<'static> {
        match &self.attribute.center {
            None => Datum::Missing,
            Some(Center::Number(number)) => Datum::Number(*number),
            Some(Center::Vector(vector)) => Datum::Vector(vector.clone()),
            Some(Center::Text(text)) => Datum::Sequence(text.into()),
        }
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The word of a plain value.
    #[inline(always)]
    pub fn word(&self, datum: &Datum<'_>) -> f64 {
        match datum {
            Datum::Label(value) => hashed_word(hash_label(value)),
            Datum::Number(number) => {
                // Halves, as the gap between two finite numbers can overflow.
                let place = (number / 2.0 - self.low / 2.0) / self.scale * 2.0;
                // So far out, different numbers differ by more than the scale, as labels do.
                if place.abs() < 1e20 { whole(place * self.weight) } else { hashed_word(mix((number + 0.0).to_bits())) }
            }
            _ => MISSING,
        }
    }

    /// Appends a rich value to a row.
    pub fn append(&self, datum: &Datum<'_>, row: &mut Vec<f64>) {
        let start = row.len();
        row.push(0.0);
        match datum {
            Datum::Vector(words) | Datum::Gaussian(words) => row.extend(words.iter().map(|word| word + 0.0)),
            // The first word keeps the empty text apart from a missing one.
            Datum::Sequence(text) => row.extend([0].into_iter().chain(text.chars().map(u32::from)).map(f64::from)),
            _ => {}
        }
        row[start] = (row.len() - start - 1) as f64;
    }

    /// The most that this plain value can cost against any other.
    #[inline(always)]
    pub fn cap(&self, word: f64) -> f64 {
        if word == MISSING { self.weight / 2.0 } else { self.weight }
    }

    /// The cost of two rich values, in grains.
    #[inline(always)]
    pub fn cost(&self, a: &[f64], b: &[f64]) -> f64 {
        let difference = match self.attribute.kind {
            _ if a.is_empty() || b.is_empty() => 0.5 * f64::from(a.is_empty() != b.is_empty()),
            Kind::Sequence => crate::sequence::levenshtein(a, b) as f64 / self.scale,
            _ if a.len() != b.len() => 1.0,
            Kind::Gaussian => gaussian::hellinger(a, b),
            _ if self.length.is_some() => {
                return (euclidean(a, b) * (self.weight / self.scale)).min(self.weight).ceil();
            }
            _ => euclidean(a, b) / self.scale,
        };
        (difference.min(1.0) * self.weight).ceil()
    }
}

#[inline(always)]
fn plain_cost(weight: f64, a: f64, b: f64) -> f64 {
    let (gap, cap) = ((a - b).abs(), if (if a > b { a } else { b }) == MISSING { weight * 0.5 } else { weight });
    if gap < cap { gap } else { cap }
}

/// The nearest whole number, and never -0. Unlike `round`, it calls no library where the CPU lacks an instruction.
#[inline(always)]
fn whole(number: f64) -> f64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    if number.abs() < SHIFT { (number + SHIFT.copysign(number)) - SHIFT.copysign(number) + 0.0 } else { number }
}

/// The Euclidean distance. The order of its additions is fixed, so every vector width gives the same bits.
#[inline(always)]
pub(crate) fn euclidean(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sum = 0.0;
    if !a_blocks.is_empty() {
        let mut sums = [0.0; 16];
        for (a, b) in a_blocks.iter().zip(b_blocks) {
            for lane in 0..16 {
                sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
            }
        }
        let quarters: [f64; 4] = std::array::from_fn(|i| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]));
        sum = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sum += (a - b) * (a - b);
    }
    if (1e-280..f64::INFINITY).contains(&sum) { sum.sqrt() } else { euclidean_extreme(a, b) }
}

/// The same where squares overflow or vanish.
#[cold]
fn euclidean_extreme(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a != b).fold(0.0, |length, (a, b)| length.hypot(a - b))
}

#[inline]
pub(super) fn hash_label(value: &Value) -> u64 {
    match value {
        Value::Text(text) => xxh3_64(text.as_bytes()),
        other => xxh3_64(other.label().unwrap_or_default().as_bytes()),
    }
}

/// A bijection on 64 bits in which every bit of the result depends on all others.
#[inline(always)]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 32)).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits ^ (bits >> 32)
}

/// Keeps 62 bits of a hash as a finite number above 2²⁵⁶ in size, where neighbors are further apart than any weight.
#[inline(always)]
pub(super) fn hashed_word(hash: u64) -> f64 {
    f64::from_bits((hash & 0x9fff_ffff_ffff_ffff) + 0x5000_0000_0000_0000)
}
