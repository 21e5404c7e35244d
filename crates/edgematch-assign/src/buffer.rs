//! Aligned storage that only grows.

use bytemuck::{Pod, Zeroable};

/// The lanes of the widest vector.
pub(crate) const LANES: usize = 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([i32; LANES]);

#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer(Vec<Block>);

impl Buffer {
    /// Makes room for `len` values. The contents are unspecified afterwards.
    #[inline]
    pub(crate) fn grow(&mut self, len: usize) {
        let blocks = len.div_ceil(LANES);
        if self.0.len() < blocks {
            self.replace(blocks);
        }
    }

    /// Frees before it allocates: the largest matrices take a gigabyte.
    #[cold]
    fn replace(&mut self, blocks: usize) {
        self.0 = Vec::new();
        self.0 = vec![Block::zeroed(); blocks];
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[i32] {
        bytemuck::must_cast_slice(&self.0)
    }

    #[inline]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [i32] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}
