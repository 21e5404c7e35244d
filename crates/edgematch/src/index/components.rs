//! What best matches need of an index: pages of components, and an M-tree over the distinct ones with posting lists.

use bytemuck::{Pod, Zeroable, cast_slice};
use edgematch_distance::{Components, Filter, GROUP, Rows, Space};
use edgematch_mtree::{LEAF, Layout, Sketches, Tree};
use edgematch_pages::{Reader, Section, Writer};
use rayon::prelude::*;

use super::build::rounds;
use super::shared::may_repeat;
use crate::{Control, Result};

const PAGES: &str = "components.pages";
const PAGE_STARTS: &str = "components.page-starts";
const POSTINGS: &str = "components.postings";
const POSTING_STARTS: &str = "components.posting-starts";
const WITHOUT: &str = "components.without";
const TREE: &str = "components.tree";

/// Only so many distinct components are looked for again in later graphs. The others stand in the tree once a graph.
const REMEMBERED: usize = 1 << 14;

/// A graph that has a component.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Posting {
    pub slot: u32,
    /// The first vertex that is this component.
    pub vertex: u16,
    /// How many vertices are.
    pub count: u16,
}

/// The components of one leaf's graphs, as they are worked out in parallel.
#[derive(Default)]
pub(super) struct LeafComponents {
    pages: Vec<[i16; GROUP]>,
    page_ends: Vec<usize>,
    graphs: Vec<Components>,
}

impl LeafComponents {
    pub fn new(space: &Space, filter: &Filter, graphs: Vec<Components>) -> Self {
        let mut leaf = Self { graphs, ..Self::default() };
        for first in (0..LEAF).step_by(GROUP) {
            let group = leaf.graphs.get(first..leaf.graphs.len().min(first + GROUP)).unwrap_or_default();
            filter.component_page(space, group, &mut leaf.pages);
            leaf.page_ends.push(leaf.pages.len());
        }
        leaf
    }
}

/// Gathers the components of a segment, leaf by leaf.
#[derive(Default)]
pub(super) struct Gatherer {
    /// Whether there will be a tree.
    tree: bool,
    pages: Vec<[i16; GROUP]>,
    page_ends: Vec<u64>,
    numbers: foldhash::HashMap<Box<[u64]>, u32>,
    rows: Rows,
    postings: Vec<(u32, Posting)>,
    without: Vec<u32>,
}

impl Gatherer {
    pub fn new(tree: bool) -> Self {
        Self { tree, ..Self::default() }
    }

    pub fn push(&mut self, leaf: LeafComponents) {
        let first_slot = (self.page_ends.len() * GROUP) as u32;
        self.page_ends.extend(leaf.page_ends.iter().map(|end| (self.pages.len() + end) as u64));
        self.pages.extend(leaf.pages);
        for (slot, graph) in (first_slot..).zip(&leaf.graphs).filter(|_| self.tree) {
            self.without.extend(graph.rows.is_empty().then_some(slot));
            for (row, &[vertex, count]) in graph.rows.iter().zip(&graph.uses) {
                let number = self.numbers.get(cast_slice::<_, u64>(row)).copied().unwrap_or(self.rows.len() as u32);
                if number as usize == self.rows.len() {
                    self.rows.push(row);
                    if self.numbers.len() < REMEMBERED && may_repeat(self.rows.len(), self.postings.len()) {
                        self.numbers.insert(cast_slice(row).into(), number);
                    }
                }
                self.postings.push((number, Posting { slot, vertex, count }));
            }
        }
    }

    pub fn write(mut self, space: &Space, filter: &Filter, out: &mut Writer, control: &Control) -> Result<()> {
        self.page_ends.insert(0, 0);
        out.section(PAGE_STARTS, &self.page_ends)?;
        out.section(PAGES, &std::mem::take(&mut self.pages))?;
        if !self.tree {
            return Ok(());
        }
        let (starts, postings) = self.lists();
        out.section(POSTING_STARTS, &starts)?;
        out.section(POSTINGS, &postings)?;
        out.section(WITHOUT, &self.without)?;
        let mut sketches = Sketches::with_capacity(filter.component_shape(space), self.rows.len());
        let sketch = filter.component_sketcher(space);
        for numbers in rounds(self.rows.len(), 1 << 14) {
            let round: Vec<_> = numbers.into_par_iter().map(|number| sketch(self.rows.get(number))).collect();
            round.iter().for_each(|sketch| sketches.push(sketch));
            control.check()?;
        }
        let layout = Layout::new(sketches);
        let gap = |a: u32, b: u32| f64::from(space.gap(self.rows.get(a as usize), self.rows.get(b as usize)));
        let gaps = |leaf| layout.leaf(leaf).iter().map(|&member| gap(layout.leaf(leaf)[0], member)).collect::<Vec<_>>();
        let to_router: Vec<f64> = (0..layout.leaves()).into_par_iter().flat_map_iter(gaps).collect();
        layout.write(out, TREE, &to_router, |a, b| control.check().map(|()| gap(a, b)))
    }

    /// Where each component's postings start, and the postings.
    fn lists(&mut self) -> (Vec<u32>, Vec<Posting>) {
        let mut starts = vec![0; self.rows.len() + 1];
        self.postings.iter().for_each(|&(number, _)| starts[number as usize] += 1);
        (1..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
        let mut postings = vec![Posting::zeroed(); self.postings.len()];
        for (number, posting) in std::mem::take(&mut self.postings).into_iter().rev() {
            starts[number as usize] -= 1;
            postings[starts[number as usize] as usize] = posting;
        }
        (starts, postings)
    }

    /// Holds a file's components against these, which were gathered from its graphs anew.
    pub fn check(mut self, space: &Space, filter: &Filter, stored: &ComponentIndex, control: &Control) -> Result<()> {
        if stored.pages.all::<[i16; GROUP]>()? != self.pages
            || stored.page_starts.all::<u64>()?.get(1..) != Some(&self.page_ends)
        {
            return Err(stored.pages.damaged("they differ from the graphs' components").into());
        }
        let Some(lists) = &stored.lists else { return Ok(()) };
        let (starts, postings) = self.lists();
        if lists.starts.all::<u32>()? != starts
            || lists.postings.all::<Posting>()? != postings
            || lists.without()? != self.without
        {
            return Err(lists.postings.damaged("they differ from the graphs' components").into());
        }
        let sketch = filter.component_sketcher(space);
        let number = |slot: u32| control.check().and_then(|()| Ok(lists.tree.object(slot)? as usize));
        let gap = |a, b| Ok(f64::from(space.gap(self.rows.get(number(a)?), self.rows.get(number(b)?))));
        lists.tree.check(self.rows.len(), GAP_SLACK, |slot| Ok(sketch(self.rows.get(number(slot)?))), gap)
    }
}

/// By how much rounding can break the triangle inequality among gaps.
pub(crate) const GAP_SLACK: f64 = 16.0;

/// The components of a segment, in its index file.
pub(crate) struct ComponentIndex {
    pages: Section,
    page_starts: Section,
    lists: Option<ComponentTree>,
}

/// The M-tree of components. Its objects are distinct components, each with a list of the graphs that have it.
pub(crate) struct ComponentTree {
    pub tree: Tree,
    starts: Section,
    postings: Section,
    without: Section,
}

impl ComponentIndex {
    pub(super) fn open(file: &Reader) -> Result<Option<Self>> {
        let lists = || -> Result<_> {
            Ok(ComponentTree {
                tree: Tree::open(file, TREE)?,
                starts: file.section(POSTING_STARTS)?,
                postings: file.section(POSTINGS)?,
                without: file.section(WITHOUT)?,
            })
        };
        let lists = file.has(POSTINGS).then(lists).transpose()?;
        let index = || Ok(Self { pages: file.section(PAGES)?, page_starts: file.section(PAGE_STARTS)?, lists });
        file.has(PAGES).then(index).transpose()
    }

    /// The page of the graphs from slot `group * GROUP` on.
    #[inline]
    pub fn page(&self, group: usize) -> Result<&[[i16; GROUP]]> {
        let range = self.page_starts.get::<u64>(group..group + 2)?;
        Ok(self.pages.get(range[0] as usize..range[1] as usize)?)
    }

    pub fn tree(&self) -> Option<&ComponentTree> {
        self.lists.as_ref()
    }
}

impl ComponentTree {
    /// The graphs that have a component; at least one.
    pub fn postings(&self, component: u32) -> Result<&[Posting]> {
        let range = self.starts.get::<u32>(component as usize..component as usize + 2)?;
        Ok(self.postings.get(range[0] as usize..range[1].max(range[0] + 1) as usize)?)
    }

    /// The slots of the graphs without components, which no sorted access returns.
    pub fn without(&self) -> Result<&[u32]> {
        Ok(self.without.all()?)
    }
}
