//! The cost matrix, laid out for vector loads.

use crate::buffer::{Buffer, LANES};

/// The largest magnitude of a cost. It leaves the potentials and path lengths room in 32 bits.
pub const MAX_COST: i32 = 1 << 28;

/// A reusable matrix of costs, each within ±[`MAX_COST`].
///
/// Rows start on a 64-byte boundary and are padded to a multiple of 16 cells, so that whole vectors can be written
/// into them. The solver ignores what the padding holds.
#[derive(Clone, Debug, Default)]
pub struct Matrix {
    cells: Buffer,
    rows: usize,
    cols: usize,
}

impl Matrix {
    /// Builds a matrix from the cost of each `(row, column)`.
    pub fn from_fn(rows: usize, cols: usize, mut cost: impl FnMut(usize, usize) -> i32) -> Self {
        let mut matrix = Self::default();
        matrix.reset(rows, cols);
        for row in 0..rows {
            for (col, cell) in matrix.row_mut(row)[..cols].iter_mut().enumerate() {
                *cell = cost(row, col);
            }
        }
        matrix
    }

    /// Changes the shape and leaves the contents unspecified. Allocates only to grow past every earlier size.
    #[inline]
    pub fn reset(&mut self, rows: usize, cols: usize) {
        (self.rows, self.cols) = (rows, cols);
        self.cells.grow(self.working_len());
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns, without the padding.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The length of a padded row.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.cols.next_multiple_of(LANES)
    }

    /// The costs of a row, without the padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[i32] {
        &self.cells()[row * self.stride()..][..self.cols]
    }

    /// A whole padded row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [i32] {
        let stride = self.stride();
        &mut self.cells_mut()[row * stride..][..stride]
    }

    /// All padded rows, one after another.
    #[inline]
    pub(crate) fn cells(&self) -> &[i32] {
        &self.cells.as_slice()[..self.rows * self.stride()]
    }

    /// All padded rows, one after another.
    #[inline]
    pub fn cells_mut(&mut self) -> &mut [i32] {
        let len = self.rows * self.stride();
        &mut self.cells.as_mut_slice()[..len]
    }

    /// The padded rows, then a row of zeros if columns will be left over, then room for a load that overruns a row.
    #[inline]
    pub(crate) fn working_cells(&mut self) -> &[i32] {
        let (end, stride, len) = (self.rows * self.stride(), self.stride(), self.working_len());
        let cells = &mut self.cells.as_mut_slice()[..len];
        if self.rows < self.cols {
            cells[end..][..stride].fill(0);
        }
        cells
    }

    #[inline]
    fn working_len(&self) -> usize {
        (self.rows + 1) * self.stride() + LANES
    }
}
