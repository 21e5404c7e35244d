//! A segment's index file: its graphs as the schema sees them, in the order of the M-tree's leaves, and that tree.
//!
//! An *object* of the tree is a position in the segment's records; a *slot* is a place in the tree's leaves.

mod build;
mod check;
mod components;
mod edits;
mod packed;
mod shared;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use edgematch_distance::{Block, CoarseRows, Encoded, Filter, PaperVector, Space};
use edgematch_graph::Side;
use edgematch_mtree::{LEAF, Step, Tree};
use edgematch_pages::{Reader, Section, Writer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::{Error, Result};
pub(crate) use build::units;
pub(crate) use components::{ComponentIndex, ComponentTree, GAP_SLACK, Posting};
use edits::EditIndex;
pub(crate) use packed::Packed;
use shared::SharedRows;

const FILTER: &str = "filter";
const GRAPHS: &str = "graphs";
const STARTS: &str = "starts";
const TREE: &str = "tree";

pub(crate) struct Index {
    space: Arc<Space>,
    filter: Filter,
    /// A hash of both filters, by which segments that share them are known.
    pub filters_id: u128,
    tree: Tree,
    graphs: Section,
    /// For each leaf, where its crowd page and each of its slots start, in words of eight bytes; then where the last ends.
    starts: Section,
    /// For each side, the table of its distinct rows, unless every graph holds its own.
    shared: [Option<SharedRows>; 2],
    /// For each side, the words that a packed graph has for each row ahead of its exact rows.
    row_words: [usize; 2],
    /// `None` if the schema gives components no similarity.
    components: Option<ComponentIndex>,
    edits: EditIndex,
    paper: OnceLock<Vec<(u32, u32, PaperVector)>>,
}

fn read_json<T: serde::de::DeserializeOwned>(file: &Reader, name: &str) -> Result<T> {
    let section = file.section(name)?;
    Ok(serde_json::from_slice(section.all()?).map_err(|why| section.damaged(&why.to_string()))?)
}

fn write_json(out: &mut Writer, name: &str, value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_vec(value).map_err(|cause| Error::argument("filter", cause.to_string()))?;
    Ok(out.section(name, &json)?)
}

impl Index {
    pub(crate) fn open(space: &Arc<Space>, file: &Reader) -> Result<Self> {
        let filter: Filter = read_json(file, FILTER)?;
        let shared = [SharedRows::open(file, Side::Vertex)?, SharedRows::open(file, Side::Edge)?];
        Ok(Self {
            space: space.clone(),
            row_words: Side::BOTH
                .map(|side| if shared[side as usize].is_some() { 1 } else { filter.coarse_width(side) }),
            filter,
            filters_id: xxh3_128_with_seed(file.section(FILTER)?.all()?, xxh3_64(file.section(edits::FILTER)?.all()?)),
            tree: Tree::open(file, TREE)?,
            graphs: file.section(GRAPHS)?,
            starts: file.section(STARTS)?,
            shared,
            components: ComponentIndex::open(file)?,
            edits: EditIndex::open(file)?,
            paper: OnceLock::new(),
        })
    }

    pub(crate) fn filter(&self) -> &Filter {
        &self.filter
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn edits(&self) -> &EditIndex {
        &self.edits
    }

    pub(crate) fn components(&self) -> Option<&ComponentIndex> {
        self.components.as_ref()
    }

    /// Where the `part`-th page or slot lies in `graphs`.
    #[inline(always)]
    fn extent(&self, part: usize) -> Result<Range<usize>> {
        let range = self.starts.get::<u64>(part..part + 2)?;
        Ok(range[0] as usize..range[1] as usize)
    }

    #[inline(always)]
    fn slot_extent(&self, slot: u32) -> Result<Range<usize>> {
        self.extent(slot as usize + slot as usize / LEAF + 1)
    }

    /// The graphs of a leaf side by side, if they are small.
    #[inline]
    pub(crate) fn crowd_page(&self, leaf: u32) -> Result<&[Block]> {
        let Range { start, end } = self.extent(leaf as usize * (LEAF + 1))?;
        Ok(if start == end { &[] } else { self.graphs.get(start / 8..end / 8)? })
    }

    #[inline(always)]
    pub(crate) fn packed(&self, slot: u32) -> Result<Packed<'_>> {
        let words = self.graphs.get(self.slot_extent(slot)?)?;
        Ok(Packed::read(words, self.row_words).ok_or_else(|| self.graphs.damaged("a graph is cut short"))?)
    }

    /// Starts fetching what a step reads of a graph. Any damage is left for that to find.
    #[inline]
    pub(crate) fn expect(&self, slot: u32, step: Step) {
        if let Ok(Range { start, end }) = self.slot_extent(slot) {
            // Exact rows, where a graph has its own, are about three quarters of it.
            let screened = end.saturating_sub(start) / if self.shared[0].is_some() { 1 } else { 3 } + 1;
            let length = if step == Step::Screen { screened.min(96) } else { 256 };
            self.graphs.expect::<u64>(start..end.min(start + length));
        }
    }

    /// The rows of a graph as the screen reads them.
    #[inline(always)]
    pub(crate) fn coarse_rows<'a>(&'a self, packed: &Packed<'a>) -> Result<[CoarseRows<'a>; 2]> {
        let side = |side: usize| -> Result<_> {
            Ok(match &self.shared[side] {
                Some(shared) => CoarseRows::chosen(shared.coarse()?, packed.rows[side]),
                None => CoarseRows::all(bytemuck::cast_slice(packed.rows[side]), packed.counts[side]),
            })
        };
        Ok([side(0)?, side(1)?])
    }

    /// Copies a graph out, into memory that can be used again.
    pub(crate) fn unpack(&self, slot: u32, graph: &mut Encoded) -> Result<()> {
        let packed = self.packed(slot)?;
        self.copy_out(&packed, packed.rows, graph)
    }

    /// `numbers` are those of the rows to take from each side's shared table.
    #[inline]
    fn copy_out(&self, packed: &Packed<'_>, numbers: [&[u16]; 2], graph: &mut Encoded) -> Result<()> {
        packed.elements_into(&self.space, graph);
        let mut exact = packed.exact;
        for (side, rows) in Side::BOTH.into_iter().zip([&mut graph.vertices, &mut graph.kinds]) {
            match &self.shared[side as usize] {
                Some(shared) => shared.copy(numbers[side as usize], rows)?,
                None => exact = rows.assign(&self.space, side, packed.counts[side as usize], exact),
            }
        }
        Ok(())
    }

    /// The same for a matching distance alone, where vertices that share a row can be one.
    pub(crate) fn unpack_merged(&self, slot: u32, graph: &mut Encoded) -> Result<()> {
        let packed = self.packed(slot)?;
        let Some(numbers) = Some(packed.rows[0]).filter(|numbers| self.shared[0].is_some() && numbers.len() < 256)
        else {
            return self.copy_out(&packed, packed.rows, graph);
        };
        // Rows whose numbers end alike may stay apart, which does no harm.
        let (mut distinct, mut last_place, mut places, mut count) = ([u16::MAX; 256], [u8::MAX; 256], [0u8; 256], 0);
        for (place, &number) in places.iter_mut().zip(numbers) {
            let last = &mut last_place[usize::from(number as u8)];
            let is_new = distinct[usize::from(*last)] != number;
            distinct[usize::from(count)] = number;
            *last = if is_new { count } else { *last };
            (*place, count) = (*last, count + u8::from(is_new));
        }
        self.copy_out(&packed, [&distinct[..count.into()], packed.rows[1]], graph)?;
        for element in &mut graph.elements {
            [element.source, element.target] =
                [element.source, element.target].map(|end| places[usize::from(end as u8)].into());
        }
        Ok(())
    }

    pub(crate) fn encoded(&self, slot: u32) -> Result<Encoded> {
        let mut graph = Encoded::default();
        self.unpack(slot, &mut graph)?;
        Ok(graph)
    }

    /// Each graph's slot, position and vector under the paper's filter, computed on first use.
    pub(crate) fn paper_vectors(&self) -> Result<&[(u32, u32, PaperVector)]> {
        if let Some(vectors) = self.paper.get() {
            return Ok(vectors);
        }
        let mut vectors = Vec::new();
        for leaf in 0..self.tree.leaves() {
            for (slot, position) in self.tree.leaf(leaf)? {
                vectors.extend(PaperVector::new(&self.space, &self.encoded(slot)?).map(|own| (slot, position, own)));
            }
        }
        Ok(self.paper.get_or_init(|| vectors))
    }
}
