//! The tree as it lies in a file.
//!
//! A tree is five sections that share a prefix:
//!
//! | section | content |
//! |---|---|
//! | `shape` | a [`Header`] |
//! | `nodes` | a [`Node`] each: the leaves, then level by level up to the root |
//! | `boxes` | for each node the least, then the greatest, of each coordinate below it, as `i16` |
//! | `pages` | a [`page`] for each leaf |
//! | `slots` | an [`Entry`] for each of a leaf's [`LEAF`] slots, used or not |

mod check;
mod layout;
pub(crate) mod page;
mod split;

use bytemuck::{Pod, Zeroable};
use edgematch_pages::{Reader, Result, Section, prefetch};

pub use layout::Layout;

use crate::{MAX_WIDTH, Norm, Shape};

/// The most objects in a leaf. The object at place `i` of leaf `l` is in slot `l * LEAF + i`.
pub const LEAF: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    width: u32,
    /// 0 for a sum, 1 for a maximum.
    norm: u32,
    step: f64,
    slack: f64,
    gap_added: f64,
    gap_alone: f64,
}

/// A leaf or an inner node.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// The covering radius: nothing below is further from the routing object. Infinite if unknown.
    pub radius: f64,
    /// From the routing object to the parent's. NaN if unknown.
    pub to_parent: f64,
    /// The slot of the routing object. A leaf's is its first.
    pub router: u32,
    /// The first child; the others follow it. In a leaf, the first slot.
    pub first: u32,
    /// How many children or objects there are.
    pub count: u32,
    /// The least object number below.
    pub least: u32,
    /// The least and the greatest size below.
    pub sizes: [u16; 2],
    /// 0 in a leaf, and one more than the children's in an inner node.
    pub level: u32,
    /// The least and the greatest sum of a sketch's coordinates below.
    pub sums: [i32; 2],
}

/// An object in a leaf.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub object: u32,
    /// To the leaf's routing object. NaN if unknown.
    pub to_router: f32,
}

/// An M-tree in a file. Opening it reads only its header.
#[derive(Clone)]
pub struct Tree {
    shape: Shape,
    nodes: Section,
    boxes: Section,
    pages: Section,
    slots: Section,
}

impl Tree {
    /// Opens the tree that [`Layout::write`] wrote under this prefix.
    pub fn open(file: &Reader, prefix: &str) -> Result<Self> {
        let section = |name| file.section(&format!("{prefix}.{name}"));
        let header = section("shape")?;
        let Header { width, norm, step, slack, gap_added, gap_alone } = header.at(0)?;
        let width = width as usize;
        if !width.is_multiple_of(16) || !(16..=MAX_WIDTH).contains(&width) {
            return Err(header.damaged("the sketches' width is out of range"));
        }
        let norm = if norm == 0 { Norm::Sum } else { Norm::Max };
        Ok(Self {
            shape: Shape { width, norm, step, slack, gap_added, gap_alone },
            nodes: section("nodes")?,
            boxes: section("boxes")?,
            pages: section("pages")?,
            slots: section("slots")?,
        })
    }

    /// What the sketches mean.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The number of leaves.
    pub fn leaves(&self) -> u32 {
        (self.slots.len::<Entry>() / LEAF) as u32
    }

    /// The slot and the number of each object in a leaf.
    pub fn leaf(&self, leaf: u32) -> Result<impl ExactSizeIterator<Item = (u32, u32)> + '_> {
        let node = self.node(leaf)?;
        Ok(self.entries(&node)?.iter().enumerate().map(move |(place, entry)| (node.first + place as u32, entry.object)))
    }

    /// How many objects a leaf has, and the least of their numbers.
    #[inline]
    pub fn census(&self, leaf: u32) -> Result<(usize, u32)> {
        self.node(leaf).map(|node| ((node.count as usize).min(LEAF), node.least))
    }

    /// The number of the object in a slot.
    #[inline]
    pub fn object(&self, slot: u32) -> Result<u32> {
        Ok(self.entry(slot)?.object)
    }

    pub(crate) fn root(&self) -> Option<u32> {
        (self.nodes.len::<Node>() as u32).checked_sub(1)
    }

    #[inline]
    pub(crate) fn node(&self, node: u32) -> Result<Node> {
        self.nodes.at(node as usize)
    }

    /// Starts fetching a node that is about to be opened. Any damage is left for that to find.
    #[inline]
    pub(crate) fn expect(&self, node: u32) {
        if let Ok((node, around)) = self.nodes(node, 1) {
            prefetch(node);
            prefetch(around);
        }
    }

    /// `count` nodes from `first` on, and their boxes.
    #[inline]
    pub(crate) fn nodes(&self, first: u32, count: u32) -> Result<(&[Node], &[i16])> {
        let (range, size) = (first as usize..first as usize + count as usize, 2 * self.shape.width);
        Ok((self.nodes.get(range.clone())?, self.boxes.get(range.start * size..range.end * size)?))
    }

    #[inline]
    pub(crate) fn page(&self, leaf: u32) -> Result<&[u8]> {
        let size = page::size(self.shape.width);
        self.pages.get(leaf as usize * size..(leaf as usize + 1) * size)
    }

    #[inline]
    pub(crate) fn entries(&self, leaf: &Node) -> Result<&[Entry]> {
        self.slots.get(leaf.first as usize..leaf.first as usize + (leaf.count as usize).min(LEAF))
    }

    #[inline]
    pub(crate) fn entry(&self, slot: u32) -> Result<Entry> {
        self.slots.at(slot as usize)
    }
}
