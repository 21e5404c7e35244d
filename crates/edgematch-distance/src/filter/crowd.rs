//! The screen for small graphs: a whole leaf of them at once, each in a lane of its own.
//!
//! The cost matrix of a small graph leaves most of a vector empty. Here one vector holds the same cell of all the
//! leaf's matrices, and the bound is the [`Screen`](super::Screen)'s: the least of each column, then of each row.
//!
//! A page is made of blocks, with a word for each graph. The first has their sizes, and the second the errors of their
//! rounding. Then comes a line for each element of the largest: the coordinates and label codes of its source, its
//! target and its kind, and what it pays for having no partner.

use edgematch_graph::{Kind, Side};
use edgematch_mtree::LEAF;
use fearless_simd::{Level, Simd, dispatch, i16x32, i32x16, prelude::*};

use super::coarse::{Coarse, ends};
use super::{Filter, coarse_step, label_cap};
use crate::space::Mode;
use crate::{Element, Encoded, Scope, Space};

/// The most elements of a graph in a page or of a query, and the most vertices of a query.
const MOST: usize = 24;
/// The most blocks in the lines of a page. Beyond it, screening the few graphs that their filter vectors leave is quicker.
const MOST_BLOCKS: usize = 160;

/// One word of each graph of a leaf.
pub type Block = [i16; LEAF];

/// What the coarse rows of one side have.
struct Form {
    axes: usize,
    weights: Vec<i16>,
}

impl Form {
    fn new(filter: &Filter, space: &Space, side: Side) -> Self {
        let weights = Vec::from_iter(filter.label_weights(space, side, Scope::All));
        Self { axes: filter.coarse_width(side) - weights.len() - 2, weights }
    }

    #[inline(always)]
    fn words(&self) -> usize {
        self.axes + self.weights.len()
    }

    /// The costs of some rows of the query, which start `width` words apart, against one row of each graph.
    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, rows: &[i16], width: usize, blocks: &[Block], costs: &mut [Aligned]) {
        let (fours, rest) = blocks[..self.axes].as_chunks::<4>();
        let last = &rows[rows.len().min(4 * fours.len())..];
        match rest {
            [] => gaps::<S, 0, false>(simd, last, width, [], costs),
            [a] => gaps::<S, 1, false>(simd, last, width, [a], costs),
            [a, b] => gaps::<S, 2, false>(simd, last, width, [a, b], costs),
            [a, b, c, ..] => gaps::<S, 3, false>(simd, last, width, [a, b, c], costs),
        }
        for (first, four) in (0..).step_by(4).zip(fours) {
            gaps::<S, 4, true>(simd, &rows[first..], width, four.each_ref(), costs);
        }
        for (place, &weight) in (self.axes..).zip(&self.weights) {
            let codes = load(simd, &blocks[place]);
            let caps = codes.simd_eq(0).select(i16x32::splat(simd, label_cap(0, weight)), i16x32::splat(simd, weight));
            for (cost, &code) in costs.iter_mut().zip(rows[place..].iter().step_by(width)) {
                let own = codes.simd_eq(code).select(i16x32::splat(simd, 0), caps.min(label_cap(code, weight)));
                (load(simd, &cost.0) + own).store_array(&mut cost.0);
            }
        }
    }
}

/// Sets each cost to the L1 distance over `N` axes, or adds that to it.
#[inline(always)]
fn gaps<S: Simd, const N: usize, const ADD: bool>(
    simd: S,
    rows: &[i16],
    width: usize,
    blocks: [&Block; N],
    costs: &mut [Aligned],
) {
    for (row, cost) in costs.iter_mut().enumerate() {
        let mut sum = if ADD { load(simd, &cost.0) } else { i16x32::splat(simd, 0) };
        for (block, &own) in blocks.iter().zip(&rows[row * width..][..N]) {
            sum += (load(simd, block) - own).abs();
        }
        sum.store_array(&mut cost.0);
    }
}

impl Filter {
    /// The blocks in a line. `None` where pages do not pay: without stated numbers the filter vectors leave little to
    /// screen, and rich attributes have no place in a line.
    fn line(&self, space: &Space) -> Option<usize> {
        let sides = Side::BOTH.map(|side| space.fields(side));
        let mut stated = sides.iter().flat_map(|fields| fields.plain(Scope::Stated));
        let pays =
            stated.any(|field| field.attribute.kind == Kind::Number) && sides.iter().all(|own| own.rich.is_empty());
        let line = ends(space) * (self.coarse_width(Side::Vertex) - 2) + self.coarse_width(Side::Edge) - 1;
        (pays && line <= MOST_BLOCKS / 4).then_some(line)
    }

    /// The page of up to [`LEAF`] graphs for a [`Crowd`]. It is empty unless they are all small.
    pub fn crowd_page(&self, space: &Space, graphs: &[impl std::borrow::Borrow<Encoded>]) -> Vec<Block> {
        let most = graphs.iter().map(|graph| graph.borrow().matched().len()).max().unwrap_or(0);
        let Some(line) = self.line(space).filter(|line| most <= MOST && most * line <= MOST_BLOCKS) else {
            return Vec::new();
        };
        let mut page = vec![[0; LEAF]; 2 + most * line];
        for (lane, graph) in graphs.iter().map(|graph| graph.borrow()).enumerate() {
            let coarse = Coarse::new(self, space, graph);
            let lines = graph.matched().iter().flat_map(|element| {
                coarse.parts(element).flat_map(|row| &row[..row.len() - 2]).copied().chain([coarse.alone(element)])
            });
            let words = [graph.matched().len() as i16, coarse.error(graph)].into_iter().chain(lines);
            page.iter_mut().zip(words).for_each(|(block, word)| block[lane] = word);
        }
        page
    }
}

/// Bounds the distance of one query to all the graphs of a page.
pub struct Crowd {
    mode: Mode,
    forms: [Form; 2],
    line: usize,
    query: Coarse,
    /// How many rows it has on each side.
    counts: [u16; 2],
    elements: Vec<Element>,
    alone: Vec<i16>,
    error: i16,
    step: f64,
    toll: f64,
    level: Level,
    /// The costs of the query's rows against one line, and then the cells, column by column.
    work: Vec<Aligned>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Block);

impl Crowd {
    /// Prepares for a query. `None` if it is empty or not small, or if the filter makes no pages.
    pub fn new(filter: &Filter, space: &Space, query: &Encoded) -> Option<Self> {
        let (elements, counts) = (query.matched(), Side::BOTH.map(|side| query.rows(side).len()));
        let counts = [counts[0], if filter.coarse_width(Side::Edge) > 2 { counts[1] } else { 0 }];
        let line =
            filter.line(space).filter(|_| (1..=MOST).contains(&elements.len()) && counts[0].max(counts[1]) <= MOST)?;
        let coarse = Coarse::new(filter, space, query);
        Some(Self {
            mode: space.mode(),
            forms: Side::BOTH.map(|side| Form::new(filter, space, side)),
            line,
            counts: counts.map(|count| count as u16),
            elements: elements.into(),
            alone: elements.iter().map(|element| coarse.alone(element)).collect(),
            error: coarse.error(query),
            query: coarse,
            step: coarse_step(space),
            toll: space.toll().into(),
            level: Level::new(),
            work: Vec::new(),
        })
    }

    /// Raises each graph's bound, in units, to what a page says of it. An empty page says nothing.
    pub fn raise(&mut self, page: &[Block], bounds: &mut [f64; LEAF]) {
        let Some(([sizes, errors], lines)) = page.split_first_chunk() else { return };
        let (columns, count) = ((lines.len() / self.line).min(MOST), self.elements.len());
        let room = 2 * usize::from(self.counts[0]) + usize::from(self.counts[1]) + (columns + 1) * (count + 1);
        if self.work.len() < room {
            self.work.resize(2 * room, Aligned([0; LEAF]));
        }
        dispatch!(self.level, simd => {
            let steps = self.reduce(simd, sizes, &lines[..columns * self.line]);
            for lane in 0..LEAF {
                let steps = (steps[lane] - i32::from(errors[lane]) - i32::from(self.error)).max(0);
                let gap = (i32::from(sizes[lane]) - count as i32).abs();
                let bound = f64::from(steps) * self.step + f64::from(gap) * self.toll;
                bounds[lane] = if bound > bounds[lane] { bound } else { bounds[lane] };
            }
        });
    }

    /// The stored elements are the columns, and the query's the rows.
    #[inline(always)]
    fn reduce<S: Simd>(&mut self, simd: S, sizes: &Block, lines: &[Block]) -> [i32; LEAF] {
        let (count, columns, sizes) = (self.elements.len(), lines.len() / self.line, load(simd, sizes));
        let (far, zero) = (i16x32::splat(simd, i16::MAX), i16x32::splat(simd, 0));
        let (sources, rest) = self.work.split_at_mut(self.counts[0].into());
        let (targets, rest) = rest.split_at_mut(sources.len());
        let (kinds, rest) = rest.split_at_mut(self.counts[1].into());
        let (numbers, rest) = rest.split_at_mut(columns);
        let (least, cells) = rest.split_at_mut(count);
        let (lines, [vertex, edge], Coarse { rows, widths, .. }) =
            (lines.chunks_exact(self.line), &self.forms, &self.query);

        for ((line, cells), number) in lines.clone().zip(cells.chunks_exact_mut(count)).zip(&mut *numbers) {
            vertex.costs(simd, &rows[0], widths[0], line, sources);
            if self.mode != Mode::Vertices {
                vertex.costs(simd, &rows[0], widths[0], &line[vertex.words()..], targets);
            }
            if !kinds.is_empty() {
                edge.costs(simd, &rows[1], widths[1], &line[2 * vertex.words()..], kinds);
            }
            let mut least = far;
            for (cell, element) in cells.iter_mut().zip(&self.elements) {
                let (source, target) = (usize::from(element.source), usize::from(element.target));
                let mut cost = load(simd, &sources[source].0);
                if self.mode != Mode::Vertices {
                    cost += load(simd, &targets[target].0);
                }
                if self.mode == Mode::Undirected {
                    cost = cost.min(load(simd, &targets[source].0) + load(simd, &sources[target].0));
                }
                if let Some(kind) = kinds.get(usize::from(element.kind)) {
                    cost += load(simd, &kind.0);
                }
                cost.store_array(&mut cell.0);
                least = least.min(cost);
            }
            least.store_array(&mut number.0);
        }

        let mut total = [i32x16::splat(simd, 0); 2];
        // A column that a graph lacks pays more than any other for having no partner, so it never sets the level.
        let alone = (0..).zip(lines).map(
            #[inline(always)]
            |(column, line)| sizes.simd_gt(column).select(load(simd, &line[line.len() - 1]), far),
        );
        leave_out(simd, numbers, alone, (sizes - count as i16).max(0), &mut total);
        least.fill(Aligned([i16::MAX; LEAF]));
        for ((column, number), cells) in (0..).zip(&*numbers).zip(cells.chunks_exact(count)) {
            let (is_there, number) = (sizes.simd_gt(column), load(simd, &number.0));
            add(&mut total, is_there.select(number, zero));
            let number = is_there.select(number, i16x32::splat(simd, i16::MIN));
            for (least, cell) in least.iter_mut().zip(cells) {
                load(simd, &cell.0).saturating_sub(number).min(load(simd, &least.0)).store_array(&mut least.0);
            }
        }
        let alone = self.alone.iter().map(
            #[inline(always)]
            |&alone| i16x32::splat(simd, alone),
        );
        let gap = sizes.simd_gt(0).select((i16x32::splat(simd, count as i16) - sizes).max(0), zero);
        leave_out(simd, least, alone, gap, &mut total);
        for least in &*least {
            add(&mut total, sizes.simd_gt(0).select(load(simd, &least.0), zero));
        }
        bytemuck::cast([total[0].to_array(), total[1].to_array()])
    }
}

/// In each lane, `gap` elements are paired with empty ones. Those all get one number, the *level*, which is added to
/// `total`; the elements' own numbers are capped so that each, with the level, is at most what it pays `alone`.
///
/// Any level gives a bound, and the best is the `gap`-th least of what the elements have to spare.
#[inline(always)]
fn leave_out<S: Simd>(
    simd: S,
    numbers: &mut [Aligned],
    alone: impl Iterator<Item = i16x32<S>> + Clone,
    gap: i16x32<S>,
    total: &mut [i32x16<S>; 2],
) {
    let (far, mut level) = (i16x32::splat(simd, i16::MAX), i16x32::splat(simd, i16::MIN));
    let turns = gap.reduce_max().min(MOST as i16);
    if turns == 0 {
        return;
    }
    for turn in 0..turns {
        let mut next = far;
        for (number, alone) in numbers.iter().zip(alone.clone()) {
            let spare = alone.saturating_sub(load(simd, &number.0));
            next = next.min((spare.simd_gt(level) & alone.simd_lt(far)).select(spare, far));
        }
        level = (gap.simd_gt(turn) & next.simd_lt(far)).select(next, level);
    }
    for (number, alone) in numbers.iter_mut().zip(alone) {
        load(simd, &number.0).min(alone.saturating_sub(level)).store_array(&mut number.0);
    }
    let (low, high) = gap.widening_mul(level);
    *total = [total[0] + low, total[1] + high];
}

#[inline(always)]
fn add<S: Simd>(total: &mut [i32x16<S>; 2], numbers: i16x32<S>) {
    let (low, high) = numbers.widen();
    *total = [total[0] + low, total[1] + high];
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> i16x32<S> {
    i16x32::load_array_ref(simd, block)
}
