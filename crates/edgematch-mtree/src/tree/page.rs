//! A leaf's page of sketches, and the bounds that pages and boxes give.
//!
//! A page keeps each coordinate in one byte: its height above the low side of the leaf's box, shifted right and
//! rounded. What that rounding loses is known for each object, and is taken off its bound.

use bytemuck::{Pod, Zeroable};
use edgematch_pages::prefetch;
use fearless_simd::{Simd, i16x16, i32x8, prelude::*, u8x32, u16x16};

use super::{LEAF, Node};
use crate::{MAX_WIDTH, Norm, Shape, Sketch, Sketches};

/// What precedes a page's codes. Those follow for two coordinates at a time, as a pair of bytes for each slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// Under a sum: the sum of the object's decoded heights, less its rounding error. Under a maximum: less its error.
    bias: [i32; LEAF],
    sizes: [u16; LEAF],
}

pub(crate) fn size(width: usize) -> usize {
    size_of::<Head>() + width * LEAF
}

/// The least shift under which every height in a box rounds to a byte.
#[inline(always)]
fn shift_for(widest: i16) -> u32 {
    (0..7).find(|shift| i32::from(widest) <= 255 << shift).unwrap_or(7)
}

/// The page of these objects, which lie in this box.
pub(super) fn encode(sketches: &Sketches, objects: &[u32], bounds: &[i16]) -> Vec<u8> {
    let Shape { width, norm, .. } = sketches.shape;
    let (low, high) = bounds.split_at(width);
    let shift = shift_for(low.iter().zip(high).map(|(low, high)| high - low).max().unwrap_or(0));
    let (mut head, mut page) = (Head::zeroed(), vec![0; size(width)]);
    for (slot, &object) in objects.iter().enumerate() {
        head.sizes[slot] = sketches.sizes[object as usize];
        let bias = &mut head.bias[slot];
        for (axis, (value, low)) in sketches.get(object).iter().zip(low).enumerate() {
            let height = i32::from(value - low);
            let code = (height + (1 << shift >> 1)) >> shift;
            page[size_of::<Head>() + axis / 2 * 2 * LEAF + 2 * slot + axis % 2] = code as u8;
            let error = (height - (code << shift)).abs();
            *bias = if norm == Norm::Sum { *bias + (code << shift) - error } else { (*bias).min(-error) };
        }
    }
    page[..size_of::<Head>()].copy_from_slice(bytemuck::bytes_of(&head));
    page
}

/// A lower bound for all objects below a node, which has this box.
///
/// Under a sum, the way to any of them leads through the nearest point of the box. From there it is at least as long as
/// the sums of their coordinates differ: what an object lacks of the query's counts, it has of others.
#[inline(always)]
pub(crate) fn box_bound<S: Simd>(simd: S, shape: &Shape, query: &Sketch, bounds: &[i16], node: &Node) -> f64 {
    let (low, high) = bounds.as_chunks::<16>().0.split_at(shape.width / 16);
    let (mut outside, mut sum, mut most) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0), i16x16::splat(simd, 0));
    for (query, (low, high)) in query.coordinates.as_chunks::<16>().0.iter().zip(low.iter().zip(high)) {
        let nearest = load(simd, query).max(load(simd, low)).min(load(simd, high));
        let away = (load(simd, query) - nearest).abs();
        (outside, sum, most) =
            (outside + away.pairwise_widening_add(), sum + nearest.pairwise_widening_add(), most.max(away));
    }
    let steps = if shape.norm == Norm::Sum {
        let sum = sum.reduce_sum();
        outside.reduce_sum() + (node.sums[0] - sum).max(sum - node.sums[1]).max(0)
    } else {
        most.reduce_max().into()
    };
    let gap = node.sizes[0].saturating_sub(query.size).max(query.size.saturating_sub(node.sizes[1]));
    shape.bound(steps, gap.into())
}

/// A lower bound for each slot of a page. Those of unused slots mean nothing.
#[inline(always)]
pub(crate) fn bounds<S: Simd>(simd: S, shape: &Shape, query: &Sketch, bounds: &[i16], page: &[u8]) -> [f64; LEAF] {
    let (head, codes) = page.split_at(size_of::<Head>());
    prefetch(head);
    let head: &Head = bytemuck::from_bytes(head);
    let (low, high) = bounds.as_chunks::<16>().0.split_at(shape.width / 16);
    let mut widest = i16x16::splat(simd, 0);
    for (low, high) in low.iter().zip(high) {
        widest = widest.max(load(simd, high) - load(simd, low));
    }
    let shift = shift_for(widest.reduce_max());
    let codes = codes.as_chunks::<{ 2 * LEAF }>().0;
    let steps = match shape.norm {
        Norm::Sum => summed(simd, query, [low, high], shift, codes),
        Norm::Max => greatest(query, low.as_flattened(), shift, codes),
    };
    let mut bounds = [0.0; LEAF];
    for slot in 0..LEAF {
        let gap = (i32::from(head.sizes[slot]) - i32::from(query.size)).abs();
        bounds[slot] = shape.bound(steps[slot] + head.bias[slot], gap);
    }
    bounds
}

/// The L1 distances, short of each slot's bias.
///
/// The query's way to the nearest point of the box is common to all slots. From there, |a - b| = a + b - 2 min(a, b),
/// so only the minima are added up slot by slot. Those are 0 where the query is at the box's low side, as it mostly is
/// for counts of labels, and such lines of the page are never read.
#[inline(always)]
fn summed<S: Simd>(
    simd: S,
    query: &Sketch,
    [low, high]: [&[[i16; 16]]; 2],
    shift: u32,
    codes: &[[u8; 2 * LEAF]],
) -> [i32; LEAF] {
    let mut own = [[0u16; 8]; MAX_WIDTH / 16];
    let mut common = i32x8::splat(simd, 0);
    let blocks = query.coordinates.as_chunks::<16>().0.iter().zip(low.iter().zip(high));
    for ((query, (low, high)), own) in blocks.zip(&mut own) {
        let [query, low, high] = [load(simd, query), load(simd, low), load(simd, high)];
        let nearest = query.max(low).min(high);
        let height = nearest - low;
        let code = (height + (1i16 << shift >> 1)) >> shift;
        let decoded = code << shift;
        common += ((query - nearest).abs() + decoded - (height - decoded).abs()).pairwise_widening_add();
        let code = code.cast_unsigned();
        *own = bytemuck::cast(simd.relaxed_narrow_u16x16(code, code).split().0.to_array());
    }
    let mut least = [u16x16::splat(simd, 0); 2];
    for (codes, own) in codes.chunks(64).zip(own.as_flattened().as_chunks::<64>().0) {
        let mut wanted = 0;
        for (quarter, own) in own.as_chunks::<16>().0.iter().enumerate() {
            wanted |= u16x16::load_array_ref(simd, own).simd_gt(0).to_bitmask() << (16 * quarter);
        }
        while wanted != 0 {
            let line = wanted.trailing_zeros() as usize % 64;
            wanted &= wanted - 1;
            let pair = u16x16::splat(simd, own[line]).to_bytes();
            for (least, codes) in least.iter_mut().zip(codes[line].as_chunks::<32>().0) {
                *least += u8x32::load_array_ref(simd, codes).min(pair).pairwise_widening_add();
            }
        }
    }
    let (common, least) = (common.reduce_sum(), [least[0].to_array(), least[1].to_array()]);
    let mut steps = [0; LEAF];
    for (steps, &least) in steps.iter_mut().zip(least.as_flattened()) {
        *steps = common - (i32::from(least) << (shift + 1));
    }
    steps
}

/// The greatest differences, short of each slot's bias.
#[inline(always)]
fn greatest(query: &Sketch, low: &[i16], shift: u32, codes: &[[u8; 2 * LEAF]]) -> [i32; LEAF] {
    let mut most = [[0i16; 2]; LEAF];
    for (codes, (query, low)) in
        codes.iter().zip(query.coordinates.as_chunks::<2>().0.iter().zip(low.as_chunks::<2>().0))
    {
        let heights = [[query[0] - low[0], query[1] - low[1]]; LEAF];
        for ((most, &code), &height) in most.as_flattened_mut().iter_mut().zip(codes).zip(heights.as_flattened()) {
            *most = (*most).max((i16::from(code) << shift).wrapping_sub(height).wrapping_abs());
        }
    }
    most.map(|[even, odd]| even.max(odd).into())
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &[i16; 16]) -> i16x16<S> {
    i16x16::load_array_ref(simd, block)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::MAX_COORDINATE;

    #[test]
    fn bounds_lie_just_below_those_of_the_whole_sketches() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..600 {
            let (width, norm) = (16 * random.usize(1..=16), [Norm::Sum, Norm::Max][round % 2]);
            let shape = Shape { width, norm, step: 0.5, slack: 1.0, gap_added: 2.0, gap_alone: 3.0 };
            let reach = MAX_COORDINATE >> random.u32(..12);
            let mut draw = |reach: i16| Sketch {
                coordinates: (0..width).map(|_| random.i16(-reach..=reach)).collect(),
                size: random.u16(..9),
            };
            let (query, members) = (draw(MAX_COORDINATE >> (round % 7)), [(); LEAF].map(|()| draw(reach)));
            let mut sketches = Sketches::with_capacity(shape, LEAF);
            members.iter().for_each(|member| sketches.push(member));
            let objects: Vec<u32> = (0..LEAF as u32).collect();
            let around = super::super::layout::enclose(width, objects.iter().map(|&at| [sketches.get(at); 2]));
            let page: Vec<u32> = bytemuck::pod_collect_to_vec(&encode(&sketches, &objects, &around));
            let loss = f64::from(if reach < 128 { 0 } else { reach / 32 + 1 }) * [width as f64, 1.0][round % 2];
            let sums = || objects.iter().map(|&object| sketches.sum(object));
            let node = Node { sizes: [0, 8], sums: [sums().min().unwrap(), sums().max().unwrap()], ..Node::zeroed() };
            for level in [Level::new(), Level::baseline()] {
                let found =
                    dispatch!(level, simd => bounds(simd, &shape, &query, &around, bytemuck::cast_slice(&page)));
                let whole = dispatch!(level, simd => box_bound(simd, &shape, &query, &around, &node));
                for (member, found) in members.iter().zip(found) {
                    let exact = shape.between(&query, member);
                    assert!(whole <= exact && (exact - loss..=exact).contains(&found), "{whole} {found} {exact}");
                }
            }
        }
    }
}
