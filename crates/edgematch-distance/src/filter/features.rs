//! The long form of a filter vector.
//!
//! Every element has features whose L1 distance is at most the cost of two elements, and which are 0 for the element
//! that an unmatched one is compared with. A graph's vector is the sum over its elements. By the triangle inequality,
//! the L1 distance of two such sums is at most the cost of any matching.
//!
//! - An axis gives an edge two values, the lesser and the greater of its ends' (source and target if directed); pairing
//!   those is never dearer than either orientation. Each is spread over bins, as how much of the bin lies between the
//!   center and the value. The bins' differences add up to the values' difference, but cancel far less in a sum.
//! - A label gives half its weight to its bucket. Two different labels are then at most the weight apart, and a label
//!   and a missing one half of it.

use edgematch_graph::{Kind, Side};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::axes::Axes;
use crate::space::{GRAINS, MISSING, Mode, mix};
use crate::{Encoded, Scope, Space};

/// About how many features the numbers have between them, and how many the labels.
const NUMBER_FEATURES: usize = 224;
const LABEL_FEATURES: usize = 320;
const MAX_BINS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Features {
    pub sides: [SideFeatures; 2],
    pub count: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SideFeatures {
    pub axes: Axes,
    /// The center's coordinates.
    pub center: Vec<f64>,
    /// For each axis, and each of an element's values on it.
    bins: Vec<Bins>,
    pub labels: Vec<Buckets>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bins {
    first: usize,
    /// Where one bin ends and the next begins, in rising order, in units.
    cuts: Vec<i32>,
    /// For each bin, how far above its start its feature is 0. The first bin counts from 0.
    origins: Vec<f64>,
}

/// The features of one label attribute: one for each common label, and some that the others share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Buckets {
    /// The attribute's place among the plain fields.
    pub place: usize,
    first: usize,
    /// The common labels' codes, sorted.
    common: Vec<u32>,
    shared: usize,
}

/// A shorter name for a label. Labels that share one are taken for equal, which only lowers a bound.
#[inline]
pub(crate) fn label_code(word: f64) -> u32 {
    mix(word.to_bits()) as u32
}

/// The codes of these labels, the most frequent first.
pub(crate) fn by_frequency(words: impl Iterator<Item = f64>) -> Vec<u32> {
    let mut codes: Vec<u32> = words.filter(|&word| word != MISSING).map(label_code).collect();
    codes.sort_unstable();
    let mut counted: Vec<_> = codes.chunk_by(u32::eq).map(|run| (std::cmp::Reverse(run.len()), run[0])).collect();
    counted.sort_unstable();
    counted.into_iter().map(|(_, code)| code).collect()
}

/// The sides that count in a space, each with the number of values that an element has on one of its axes.
fn sides(space: &Space) -> &'static [(Side, usize)] {
    if space.mode() == Mode::Vertices { &[(Side::Vertex, 1)] } else { &[(Side::Vertex, 2), (Side::Edge, 1)] }
}

/// The rows that each element of a graph uses on one side; an element with one row names it twice.
fn uses(graph: &Encoded, side: Side) -> impl Iterator<Item = [usize; 2]> {
    let rows = move |element: &crate::Element| match side {
        Side::Vertex => [element.source, element.target].map(usize::from),
        Side::Edge => [element.kind.into(); 2],
    };
    graph.matched().iter().map(rows)
}

#[inline]
fn ordered(space: &Space, [source, target]: [f64; 2]) -> [f64; 2] {
    if space.mode() != Mode::Undirected {
        return [source, target];
    }
    [if source < target { source } else { target }, if source > target { source } else { target }]
}

impl Features {
    pub fn new(space: &Space, sample: &[Encoded]) -> Self {
        let mut features = Self { sides: Default::default(), count: 0 };
        let (mut lines, mut labels) = (0, 0);
        // Rows of the sample, each as often as elements use it, and no more of them than quantiles need.
        let total: usize = sample.iter().map(|graph| graph.matched().len()).sum();
        let mut used: [Vec<&[f64]>; 2] = Default::default();
        for &(side, values) in sides(space) {
            let fields = space.fields(side);
            let rows = sample.iter().flat_map(|g| uses(g, side).map(move |rows| rows.map(|row| g.rows(side).get(row))));
            let wanted = if fields.plain.len() + fields.rich.len() > 16 { 2048 } else { 8192 };
            used[side as usize] = rows.step_by(total.div_ceil(wanted).max(1)).flatten().collect();
            let axes = Axes::new(fields, &used[side as usize]);
            lines += values * axes.count;
            labels += fields.plain.iter().filter(|field| field.attribute.kind == Kind::Label).count();
            features.sides[side as usize].axes = axes;
        }
        let bins = (NUMBER_FEATURES / lines.max(1)).clamp(2, MAX_BINS);
        for &(side, values) in sides(space) {
            features.add_bins(space, side, values, &used[side as usize], bins);
            features.add_buckets(space, side, &used[side as usize], LABEL_FEATURES / labels.clamp(1, 64));
        }
        features
    }

    fn add_bins(&mut self, space: &Space, side: Side, values: usize, used: &[&[f64]], bins: usize) {
        let (fields, own) = (space.fields(side), &mut self.sides[side as usize]);
        let (mut points, mut center, axes) = (Vec::new(), Vec::new(), own.axes.count);
        used.iter().for_each(|row| own.axes.project(fields, row, |value| points.push(value)));
        own.axes.project(fields, &fields.center, |value| center.push(value));
        for (axis, value) in (0..axes).flat_map(|axis| (0..values).map(move |value| (axis, value))) {
            let pairs = points.chunks_exact(2 * axes).map(|pair| ordered(space, [pair[axis], pair[axes + axis]]));
            let mut seen: Vec<i32> = pairs.map(|pair| pair[value].round() as i32).collect();
            seen.sort_unstable();
            let mut cuts: Vec<i32> = (1..bins).filter_map(|cut| seen.get(cut * seen.len() / bins).copied()).collect();
            cuts.dedup();
            cuts.retain(|cut| Some(cut) != seen.first() && Some(cut) != seen.last());
            let first = self.count;
            self.count += cuts.len() + 1;
            let cut = |at: usize| cuts.get(at).map(|&cut| f64::from(cut));
            let origin = |bin: usize| {
                let start = cut(bin.wrapping_sub(1));
                let (low, high) = (start.unwrap_or(f64::MIN), cut(bin).unwrap_or(f64::MAX));
                let origin = match own.axes.reach(fields, axis) {
                    _ if space.is_centered() => center[axis],
                    // Under `max` an unmatched element is allowed for as if it were as far from the origin as any can
                    // be. From halfway through each bin, every element is.
                    Some(reach) => low.max(-reach).midpoint(high.min(reach)),
                    None => 0.0,
                };
                origin.max(low).min(high) - start.unwrap_or(0.0)
            };
            let origins = (0..=cuts.len()).map(origin).collect();
            own.bins.push(Bins { first, cuts, origins });
        }
        own.center = center;
    }

    fn add_buckets(&mut self, space: &Space, side: Side, used: &[&[f64]], budget: usize) {
        let fields = space.fields(side).plain(Scope::All).iter().enumerate();
        for (place, _) in fields.filter(|(_, field)| field.attribute.kind == Kind::Label) {
            let counted = by_frequency(used.iter().map(|row| row[place]));
            let mut common: Vec<u32> = counted.iter().copied().take(budget * 2).collect();
            common.sort_unstable();
            let (first, shared) = (self.count, (counted.len() / 4).clamp(2, budget / 2));
            self.count += common.len() + shared;
            self.sides[side as usize].labels.push(Buckets { place, first, common, shared });
        }
    }

    /// For each feature, whether it counts labels.
    pub fn counts(&self) -> Vec<bool> {
        let mut counts = vec![false; self.count];
        for own in self.sides.iter().flat_map(|side| &side.labels) {
            counts[own.first..][..own.common.len() + own.shared].fill(true);
        }
        counts
    }

    /// The features that are not always whole multiples of `step`.
    pub fn rounded<'a>(&'a self, space: &'a Space, step: f64) -> impl Iterator<Item = usize> {
        Side::BOTH.into_iter().zip(&self.sides).flat_map(move |(side, own)| {
            let half = move |buckets: &Buckets| space.fields(side).plain[buckets.place].weight / 2.0 / GRAINS;
            let labels = own.labels.iter().filter(move |buckets| half(buckets) % step != 0.0);
            let labels = labels.flat_map(|own| own.first..own.first + own.common.len() + own.shared);
            own.bins.iter().flat_map(|bins| bins.first..=bins.first + bins.cuts.len()).chain(labels)
        })
    }

    /// Calls `add` with features of a graph and amounts, whose sums are its vector.
    pub fn each(&self, space: &Space, graph: &Encoded, add: impl FnMut(usize, f64)) {
        dispatch!(Level::new(), _simd => self.visit(space, graph, add));
    }

    #[inline(always)]
    fn visit(&self, space: &Space, graph: &Encoded, mut add: impl FnMut(usize, f64)) {
        let (mut points, mut counts) = (Vec::with_capacity(256), Vec::new());
        let mut lines = vec![0.0; 2 * graph.matched().len()];
        let (lesser, greater) = lines.split_at_mut(graph.matched().len());
        for &(side, values) in sides(space) {
            let (fields, rows, own) = (space.fields(side), graph.rows(side), &self.sides[side as usize]);
            points.clear();
            rows.iter().for_each(|row| own.axes.project(fields, row, |value| points.push(value)));
            for (axis, bins) in own.bins.chunks_exact(values).enumerate() {
                for (ends, (lesser, greater)) in uses(graph, side).zip(lesser.iter_mut().zip(greater.iter_mut())) {
                    [*lesser, *greater] = ordered(space, ends.map(|row| points[row * own.axes.count + axis]));
                }
                for (bins, values) in bins.iter().zip([&*lesser, &*greater]) {
                    match bins.cuts.len() {
                        0..2 => bins.spread::<2>(values, &mut add),
                        2..8 => bins.spread::<8>(values, &mut add),
                        _ => bins.spread::<MAX_BINS>(values, &mut add),
                    }
                }
            }
            if own.labels.is_empty() {
                continue;
            }
            counts.clear();
            counts.resize(rows.len(), 0.0);
            uses(graph, side).for_each(|ends| ends[..values].iter().for_each(|&row| counts[row] += 1.0));
            for buckets in &own.labels {
                let half = fields.plain[buckets.place].weight / 2.0 / GRAINS;
                for (row, count) in rows.iter().zip(&counts).filter(|(row, _)| row[buckets.place] != MISSING) {
                    let code = label_code(row[buckets.place]);
                    let shared = |_| buckets.common.len() + code as usize % buckets.shared;
                    add(buckets.first + buckets.common.binary_search(&code).unwrap_or_else(shared), count * half);
                }
            }
        }
    }
}

impl Bins {
    /// Gives out each bin's feature, summed over these values. There are at most `BINS`.
    ///
    /// How far a value reaches into a bin is the value capped at the bin's end, less the value capped at its start.
    #[inline(always)]
    fn spread<const BINS: usize>(&self, values: &[f64], add: &mut impl FnMut(usize, f64)) {
        let ends: [f64; BINS] = std::array::from_fn(|bin| self.cuts.get(bin).map_or(f64::MAX, |&cut| cut.into()));
        let mut capped = [0.0; BINS];
        for &value in values {
            (0..BINS).for_each(|bin| capped[bin] += if value < ends[bin] { value } else { ends[bin] });
        }
        let mut before = 0.0;
        for (feature, (capped, origin)) in (self.first..).zip(capped.into_iter().zip(&self.origins)) {
            add(feature, capped - before - values.len() as f64 * origin);
            before = capped;
        }
    }
}
