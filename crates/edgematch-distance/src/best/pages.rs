//! Pages of components, and the bound on a loss that they give for sixteen graphs at a time.
//!
//! No component of the query can do better than the one that is most similar to it in a graph, whether or not another
//! takes that too. Copies of a query component beyond the graph's perfect partners take at best the nearest other one.
//!
//! A page has a line for each distinct component of the graph that has the most. A line has a block of sixteen words,
//! one for each graph, for each word of the coarse row, and one more for how many vertices have that row.

use fearless_simd::{Level, Simd, dispatch, i16x16, prelude::*};

use super::{Combine, Components, NAT, WHOLE};
use crate::filter::label_cap;
use crate::{Filter, Rows, Space};

/// How many graphs share a page.
pub const GROUP: usize = 16;
/// At least the largest coarse cost. As a negative rounding error, it keeps an unused place from being anyone's best.
const FAR: i16 = 16_384;

type Block = [i16; GROUP];

impl Filter {
    /// Appends the page of up to [`GROUP`] graphs.
    pub fn component_page(&self, space: &Space, graphs: &[Components], out: &mut Vec<Block>) {
        let (axes, labels) = self.stated_form(space);
        let mut unused = vec![[0; GROUP]; axes + labels.len() + 2];
        unused[axes + labels.len()] = [-FAR; GROUP];
        let (start, mut words) = (out.len(), Vec::new());
        (0..graphs.iter().map(|graph| graph.rows.len()).max().unwrap_or(0)).for_each(|_| out.extend(&unused));
        for (lane, graph) in graphs.iter().enumerate() {
            words.clear();
            for (row, [_, count]) in graph.rows.iter().zip(&graph.uses) {
                self.coarsen_stated(space, row, &mut words);
                words.push((*count).min(i16::MAX as u16) as i16);
            }
            out[start..].iter_mut().zip(&words).for_each(|(block, &word)| block[lane] = word);
        }
    }
}

/// Bounds one query's loss from pages of components.
pub struct Sieve {
    combine: Combine,
    axes: usize,
    weights: Vec<i16>,
    /// The query's distinct coarse rows, each word in all lanes, and how many components have each.
    rows: Vec<Block>,
    copies: Vec<u16>,
    count: usize,
    /// The share of the largest gap that one step stands for.
    step: f32,
    level: Level,
}

impl Sieve {
    /// Prepares for a query with these vertex rows.
    pub fn new(filter: &Filter, space: &Space, query: &Rows, combine: Combine) -> Self {
        let ((axes, weights), components) = (filter.stated_form(space), Components::new(space, query));
        let mut words = Vec::new();
        components.rows.iter().for_each(|row| filter.coarsen_stated(space, row, &mut words));
        Self {
            combine,
            axes,
            weights,
            rows: words.into_iter().map(|word| [word; GROUP]).collect(),
            copies: components.uses.iter().map(|[_, count]| *count).collect(),
            count: query.len(),
            step: (Filter::gap_per_step(space) / f64::from(WHOLE)) as f32,
            level: Level::new(),
        }
    }

    /// A lower bound on the loss of each graph of a page.
    pub fn bounds(&self, page: &[Block]) -> [f64; GROUP] {
        dispatch!(self.level, simd => self.sift(simd, page))
    }

    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, page: &[Block]) -> [f64; GROUP] {
        let width = self.axes + self.weights.len() + 1;
        let (zero, far) = (i16x16::splat(simd, 0), i16x16::splat(simd, FAR));
        let mut totals = [0f32; GROUP];
        for (row, &copies) in self.rows.chunks_exact(width).zip(&self.copies) {
            let (mut least, mut perfect) = (far, zero);
            for line in page.chunks_exact(width + 1) {
                let cost = self.costs(simd, row, line);
                if copies == 1 {
                    least = least.min(cost);
                } else {
                    let is_perfect = cost.simd_le(0);
                    perfect = perfect.saturating_add(is_perfect.select(load(simd, &line[width]), zero));
                    least = least.min(is_perfect.select(far, cost));
                }
            }
            let others = (i16x16::splat(simd, copies.min(i16::MAX as u16) as i16) - perfect).max(0);
            let (least, others) = (least.max(0).to_array(), others.to_array());
            for lane in 0..GROUP {
                let (gap, others) = (f32::from(least[lane]) * self.step, f32::from(others[lane]));
                let gap = if gap < 1.0 { gap } else { 1.0 };
                totals[lane] = match self.combine {
                    Combine::Mean => totals[lane] + others * gap,
                    Combine::Min if others > 0.0 && gap > totals[lane] => gap,
                    Combine::Min => totals[lane],
                    // The start of the series of -ln(1 - gap), whose terms are all positive.
                    Combine::Product => totals[lane] + others * gap * (1.0 + gap * (0.5 + gap * 0.333)),
                };
            }
        }
        let mut sizes = zero;
        for line in page.chunks_exact(width + 1) {
            sizes = sizes.saturating_add(load(simd, &line[width]));
        }
        let (count, sizes) = (self.count.min(i16::MAX as usize) as i16, sizes.to_array());
        let unit = if self.combine == Combine::Product { NAT } else { WHOLE.into() };
        // Single precision, and the rounding of each gap and loss, are allowed for.
        let (scale, rounding) = (unit * (1.0 - 2e-7 * (self.copies.len() + 8) as f64), 2.0 * self.count as f64);
        let lacking = if self.combine == Combine::Mean { WHOLE.into() } else { self.combine.worst(self.count) as f64 };
        let most_lacking = if self.combine == Combine::Mean { i16::MAX } else { 1 };
        let mut bounds = [0.0; GROUP];
        for lane in 0..GROUP {
            let matched = f64::from(totals[lane]) * scale - rounding;
            let unmatched = f64::from((count - sizes[lane]).clamp(0, most_lacking)) * lacking;
            bounds[lane] = if matched > unmatched { matched } else { unmatched };
        }
        bounds
    }

    /// A lower bound on the cost of one of the query's rows against each row of a line. It may be negative.
    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, row: &[Block], line: &[Block]) -> i16x16<S> {
        let error = self.axes + self.weights.len();
        let mut sum = -(load(simd, &row[error]) + load(simd, &line[error]));
        for (own, theirs) in row[..self.axes].iter().zip(line) {
            sum += (load(simd, own) - load(simd, theirs)).abs();
        }
        for ((own, theirs), &weight) in row[self.axes..].iter().zip(&line[self.axes..]).zip(&self.weights) {
            let (codes, cap) = (load(simd, theirs), i16x16::splat(simd, label_cap(own[0], weight)));
            let cap = codes.simd_eq(0).select(i16x16::splat(simd, label_cap(0, weight)), cap);
            sum += codes.simd_eq(load(simd, own)).select(i16x16::splat(simd, 0), cap);
        }
        sum
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> i16x16<S> {
    i16x16::load_array_ref(simd, block)
}
