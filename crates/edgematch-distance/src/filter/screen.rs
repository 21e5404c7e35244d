//! A bound from the whole cost matrix at one byte a cell, many times cheaper than the exact matrix.
//!
//! Every cell is rounded down, and saturates. Numbers `u` for the rows and `v` for the columns with `u + v` at most
//! each cell add up to a bound on any assignment; the screen takes the least of each column, and then of each row.
//! The query's elements are the columns, so all that depends on them is prepared once.

use edgematch_graph::Side;
use fearless_simd::{Level, Simd, dispatch, i16x16, prelude::*, u8x32};

use super::coarse::Coarse;
use super::lanes::Lanes;
use super::{Filter, coarse_step};
use crate::space::Mode;
use crate::{Encoded, Space};

/// The most elements or vertices on either side. Beyond it, building the exact matrix costs little beside solving it.
const MOST: usize = 256;

/// Some rows of a table that [`Filter::coarsen`] has written.
#[derive(Clone, Copy)]
pub struct CoarseRows<'a> {
    table: &'a [i16],
    chosen: Option<&'a [u16]>,
    count: usize,
}

/// Bounds the distance of one query to many graphs.
pub struct Screen {
    mode: Mode,
    count: usize,
    step: f64,
    toll: f64,
    level: Level,
    vertices: Lanes,
    /// The kind of each element. `None` if edges have no cost of their own.
    kinds: Option<Lanes>,
    /// For each block of vertices, for sources and then targets, for 32 columns: which vertex of the block a column
    /// has, and whether it has one.
    picks: Vec<[[u8; 32]; 2]>,
    /// What each column pays, besides the toll, for having no partner.
    alone: Vec<i16>,
    /// All bits set in the lanes past the last column.
    padding: Vec<[u8; 32]>,
    work: Work,
}

struct Work {
    ends: Vec<[u8; 32]>,
    kinds: Vec<[u8; 32]>,
    cells: Vec<[u8; 32]>,
    alone: [[i16; MOST]; 2],
    spare: [i16; MOST],
}

impl<'a> CoarseRows<'a> {
    /// All `count` rows of a table, in order.
    #[inline]
    pub fn all(table: &'a [i16], count: usize) -> Self {
        Self { table, chosen: None, count }
    }

    /// The rows with these numbers.
    #[inline]
    pub fn chosen(table: &'a [i16], numbers: &'a [u16]) -> Self {
        Self { table, chosen: Some(numbers), count: numbers.len() }
    }

    /// The chosen row at this place, where rows have `width` words.
    #[inline(always)]
    pub fn get(&self, row: usize, width: usize) -> &'a [i16] {
        &self.table[self.chosen.map_or(row, |chosen| chosen[row].into()) * width..][..width]
    }
}

impl Screen {
    /// Prepares for a query. `None` if it is empty, or too large to gain from a screen.
    pub fn new(filter: &Filter, space: &Space, query: &Encoded) -> Option<Self> {
        let elements = query.matched();
        if elements.is_empty() || elements.len().max(query.vertices.len()) > MOST {
            return None;
        }
        let chunks = [1, 2, 3, 4, 6, 8].into_iter().find(|chunks| 32 * chunks >= elements.len())?;
        let coarse = Coarse::new(filter, space, query);
        let (mode, blocks) = (space.mode(), query.vertices.len().div_ceil(16));
        let (mut picks, mut padding) = (vec![[[0; 32]; 2]; blocks * 2 * chunks], vec![[u8::MAX; 32]; chunks]);
        let mut alone = vec![0; 32 * chunks];
        for (column, element) in elements.iter().enumerate() {
            let (chunk, lane) = (column / 32, column % 32);
            for (end, vertex) in [element.source, element.target].map(usize::from).into_iter().enumerate() {
                let [index, mask] = &mut picks[(vertex / 16 * 2 + end) * chunks + chunk];
                (index[lane], mask[lane]) = (vertex as u8 % 16, u8::MAX);
            }
            padding[chunk][lane] = 0;
            alone[column] = coarse.alone(element);
        }
        let own = elements.iter().map(|element| coarse.row(Side::Edge, element.kind));
        Some(Self {
            mode,
            count: elements.len(),
            step: coarse_step(space),
            toll: space.toll().into(),
            level: Level::new(),
            vertices: Lanes::new(filter, space, Side::Vertex, coarse.rows[0].chunks_exact(coarse.widths[0]), blocks),
            kinds: (coarse.widths[1] > 2).then(|| Lanes::new(filter, space, Side::Edge, own, 2 * chunks)),
            picks,
            alone,
            padding,
            work: Work { ends: vec![], kinds: vec![], cells: vec![], alone: [[0; MOST]; 2], spare: [0; MOST] },
        })
    }

    /// A lower bound, in units, for the graph with these rows and these elements (source, target, kind).
    ///
    /// `expected` is a rough idea of the distance, by which the bytes are scaled. It affects only how tight the bound is.
    pub fn bound(&mut self, rows: [CoarseRows<'_>; 2], elements: &[[u8; 3]], expected: f64) -> f64 {
        if elements.is_empty() || elements.len() > MOST {
            return 0.0;
        }
        let tolls = elements.len().abs_diff(self.count) as f64 * self.toll;
        let typical = (expected - tolls) / (self.step * elements.len().max(self.count) as f64);
        // The typical cost of a pair becomes 24 to 48 of the 255 that a cell can hold.
        let mut shift = (typical as u32 / 24).max(1).ilog2().min(7);
        loop {
            let steps = dispatch!(self.level, simd => match self.padding.len() {
                1 => self.reduce::<_, 1>(simd, rows, elements, shift),
                2 => self.reduce::<_, 2>(simd, rows, elements, shift),
                3 => self.reduce::<_, 3>(simd, rows, elements, shift),
                4 => self.reduce::<_, 4>(simd, rows, elements, shift),
                6 => self.reduce::<_, 6>(simd, rows, elements, shift),
                _ => self.reduce::<_, 8>(simd, rows, elements, shift),
            });
            // Cells that are mostly full say that far too little was expected, as where a filter vector sees little.
            if shift == 7 || steps < 240 * elements.len().max(self.count) as i32 {
                return tolls + f64::from(steps) * f64::from(1 << shift) * self.step;
            }
            shift += 1;
        }
    }

    /// Fills `ends` with each vertex's costs against the columns' sources and targets, and `kinds` likewise.
    #[inline(always)]
    fn lines<S: Simd, const CHUNKS: usize>(&mut self, simd: S, [vertices, kinds]: [CoarseRows<'_>; 2], shift: u32) {
        let (work, width) = (&mut self.work, self.vertices.width);
        let lines = room::<CHUNKS>(&mut work.ends, 2 * vertices.count).as_chunks_mut::<2>().0;
        for (vertex, (line, alone)) in lines.iter_mut().zip(&mut work.alone[0]).enumerate() {
            let row = vertices.get(vertex, width);
            *alone = row[width - 1];
            for (block, picks) in self.picks.as_chunks::<CHUNKS>().0.as_chunks::<2>().0.iter().enumerate() {
                let costs = (self.vertices.costs(simd, block, row) >> shift).cast_unsigned();
                let costs = simd.saturating_narrow_u16x16(costs, costs);
                for (cells, [index, mask]) in line.as_flattened_mut().iter_mut().zip(picks.as_flattened()) {
                    let picked = costs.swizzle_dyn_within_blocks(load(simd, index));
                    // Lanes that the first block fills wrongly are filled again by their own.
                    let is_own = load(simd, mask);
                    let picked = if block == 0 { picked } else { picked & is_own | load(simd, cells) & !is_own };
                    picked.store_array(cells);
                }
            }
        }
        let lines = room::<CHUNKS>(&mut work.kinds, kinds.count);
        for (kind, (line, alone)) in lines.iter_mut().zip(&mut work.alone[1]).enumerate() {
            // The padding rides along, so that no row takes a lane past the last column for its least.
            line.copy_from_slice(&self.padding[..CHUNKS]);
            let Some(lanes) = &self.kinds else { continue };
            let row = kinds.get(kind, lanes.width);
            *alone = row[row.len() - 1];
            for (chunk, cells) in line.iter_mut().enumerate() {
                let low = (lanes.costs(simd, 2 * chunk, row) >> shift).cast_unsigned();
                let high = (lanes.costs(simd, 2 * chunk + 1, row) >> shift).cast_unsigned();
                (simd.saturating_narrow_u16x16(low, high) | load(simd, cells)).store_array(cells);
            }
        }
    }

    #[inline(always)]
    fn reduce<S: Simd, const CHUNKS: usize>(
        &mut self,
        simd: S,
        rows: [CoarseRows<'_>; 2],
        elements: &[[u8; 3]],
        shift: u32,
    ) -> i32 {
        self.lines::<S, CHUNKS>(simd, rows, shift);
        let Work { ends, kinds, cells, alone, spare } = &mut self.work;
        let (ends, kinds) = (ends.as_chunks::<CHUNKS>().0.as_chunks::<2>().0, kinds.as_chunks::<CHUNKS>().0);
        let cells = room::<CHUNKS>(cells, elements.len());
        let mut least = [u8x32::splat(simd, u8::MAX); CHUNKS];
        for (cells, &[source, target, kind]) in cells.iter_mut().zip(elements) {
            let (source, target, kind) =
                (&ends[usize::from(source)], &ends[usize::from(target)], &kinds[usize::from(kind)]);
            for chunk in 0..CHUNKS {
                let mut cost = load(simd, &source[0][chunk]);
                if self.mode != Mode::Vertices {
                    cost = cost.saturating_add(load(simd, &target[1][chunk]));
                }
                if self.mode == Mode::Undirected {
                    cost = cost.min(load(simd, &source[1][chunk]).saturating_add(load(simd, &target[0][chunk])));
                }
                cost = cost.saturating_add(load(simd, &kind[chunk]));
                cost.store_array(&mut cells[chunk]);
                least[chunk] = least[chunk].min(cost);
            }
        }

        // A column's number is `taken - given`. The padding's is 0, so that its cells stay at 255.
        let (mut taken, mut given) = ([[0; 32]; CHUNKS], [[0; 32]; CHUNKS]);
        let mut total = 0;
        for ((taken, least), padding) in taken.iter_mut().zip(least).zip(&self.padding) {
            let least = least & !load(simd, padding);
            least.store_array(taken);
            total += i32::from(least.pairwise_widening_add().reduce_sum());
        }
        if self.count > elements.len() {
            let columns = taken.as_flattened().iter().zip(&self.alone);
            spare
                .iter_mut()
                .zip(columns)
                .for_each(|(spare, (&least, alone))| *spare = (alone >> shift) - i16::from(least));
            let (level, gain) = leave_out(simd, spare, self.count, self.count - elements.len());
            total += gain;
            // The empty rows cap the columns' numbers, which leaves more for the real rows. The lanes past the last
            // column are not capped, as their spare cost is the greatest possible.
            for ((taken, given), spare) in
                taken.as_flattened_mut().iter_mut().zip(given.as_flattened_mut()).zip(&*spare)
            {
                let number = i16::from(*taken) + spare.saturating_sub(level).min(0);
                (*taken, *given) = (number.max(0) as u8, (-number).clamp(0, 255) as u8);
            }
        }
        for (cells, spare) in cells.iter().zip(spare.iter_mut()) {
            let mut least = u8x32::splat(simd, u8::MAX);
            for chunk in 0..CHUNKS {
                let rest = load(simd, &cells[chunk]).saturating_sub(load(simd, &taken[chunk]));
                least = least.min(rest.saturating_add(load(simd, &given[chunk])));
            }
            *spare = least.to_array().into_iter().fold(u8::MAX, u8::min).into();
            total += i32::from(*spare);
        }
        if elements.len() > self.count {
            let ends = i16::from(self.mode != Mode::Vertices);
            for (spare, element) in spare.iter_mut().zip(elements) {
                let [source, target, kind] = element.map(usize::from);
                *spare = ((alone[0][source] + ends * alone[0][target] + alone[1][kind]) >> shift) - *spare;
            }
            total += leave_out(simd, spare, elements.len(), elements.len() - self.count).1;
        }
        total
    }
}

/// `gap` of the first `count` elements stay unmatched, and each of those then pays its spare cost on top of its number.
///
/// For any level, `gap * level` plus the shortfall of all spare costs below it is at most the sum of the `gap` least of
/// them. Returns a level at which it is about that sum, and what it is there.
#[inline(always)]
fn leave_out<S: Simd>(simd: S, spare: &mut [i16; MOST], count: usize, gap: usize) -> (i16, i32) {
    let lanes: [i16; 16] = std::array::from_fn(|lane| lane as i16);
    let blocks = &mut spare.as_chunks_mut::<16>().0[..count.next_multiple_of(32) / 16];
    for (first, block) in (0i16..).step_by(16).zip(blocks.iter_mut()) {
        let used = (i16x16::load_array_ref(simd, &lanes) + first).simd_lt(count as i16);
        used.select(i16x16::load_array_ref(simd, block), i16x16::splat(simd, i16::MAX)).store_array(block);
    }
    let mut level = i16::MIN;
    if gap <= 3 {
        // Up through the distinct values. Repeated ones carry the level too far, which only costs a little.
        for _ in 0..gap {
            let mut least = i16x16::splat(simd, i16::MAX);
            for block in blocks.iter() {
                let block = i16x16::load_array_ref(simd, block);
                least = block.simd_gt(level).select(least.min(block), least);
            }
            level = Some(least.to_array().into_iter().fold(i16::MAX, i16::min))
                .filter(|&next| next < i16::MAX)
                .unwrap_or(level);
        }
    } else {
        let mut stride = 256;
        level = -256;
        while stride > 1 {
            let mut below = 0;
            for block in blocks.iter() {
                below += i16x16::load_array_ref(simd, block)
                    .to_array()
                    .into_iter()
                    .map(|own| u16::from(own < level + stride))
                    .sum::<u16>();
            }
            let is_short = usize::from(below) < gap;
            level += if is_short { stride } else { 0 };
            stride >>= u32::from(!is_short || stride < 256 || level >= 16_384);
        }
    }
    let shortfall: i32 = blocks.as_flattened().iter().map(|spare| i32::from(spare.saturating_sub(level).min(0))).sum();
    (level, gap as i32 * i32::from(level) + shortfall)
}

#[inline(always)]
fn room<const CHUNKS: usize>(cells: &mut Vec<[u8; 32]>, lines: usize) -> &mut [[[u8; 32]; CHUNKS]] {
    if cells.len() < lines * CHUNKS {
        cells.resize(lines * CHUNKS, [0; 32]);
    }
    &mut cells.as_chunks_mut().0[..lines]
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[u8; 32]) -> u8x32<S> {
    u8x32::load_array_ref(simd, cells)
}
