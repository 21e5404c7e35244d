//! A grid parted into regions, and what all extractors measure of them.

use std::array::from_fn;

use edgematch_graph::{Graph, NO_ATTRIBUTES, Value};

use super::grid::Grid;

pub(super) struct Segments {
    grid: Grid,
    /// Each cell's region. Regions are numbered in the order of their first cells.
    labels: Vec<usize>,
    /// Each region's cells, in order. None is empty.
    cells: Vec<Vec<usize>>,
}

/// The cells of one region.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    grid: Grid,
    cells: &'a [usize],
}

impl Segments {
    /// Cells with equal labels make a region.
    pub(super) fn new(grid: Grid, mut labels: Vec<usize>) -> Self {
        let mut numbers = vec![None; labels.iter().max().map_or(0, |most| most + 1)];
        let mut cells: Vec<Vec<usize>> = Vec::new();
        for (cell, label) in labels.iter_mut().enumerate() {
            *label = *numbers[*label].get_or_insert_with(|| {
                cells.push(Vec::new());
                cells.len() - 1
            });
            cells[*label].push(cell);
        }
        Self { grid, labels, cells }
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = Region<'_>> {
        self.cells.iter().map(|cells| Region { grid: self.grid, cells })
    }

    /// Adds an edge between any two regions that share a side of a cell. The graph has a vertex for each region.
    pub(super) fn connect(&self, graph: &mut Graph) {
        for (source, cells) in self.cells.iter().enumerate() {
            let mut touches = vec![false; self.cells.len()];
            cells.iter().flat_map(|&cell| self.grid.neighbors(cell)).for_each(|next| touches[self.labels[next]] = true);
            for target in (source + 1..touches.len()).filter(|&target| touches[target]) {
                graph.add_edge(source, target, NO_ATTRIBUTES).expect("each region has a vertex");
            }
        }
    }

    /// What a report needs to draw the regions: the grid's size, and the runs of cells that belong to one vertex.
    pub(super) fn outline(&self) -> Value {
        let runs: Vec<usize> = self.labels.chunk_by(|a, b| a == b).flat_map(|run| [run[0], run.len()]).collect();
        let Grid { width, height } = self.grid;
        Value::Map(
            [("width".into(), width.into()), ("height".into(), height.into()), ("runs".into(), runs.into())].into(),
        )
    }
}

impl Region<'_> {
    /// Its share of the cells.
    pub(super) fn size(self) -> f64 {
        self.cells.len() as f64 / self.grid.len() as f64
    }

    /// The width and height of its bounding box, relative to the image's.
    pub(super) fn extent(self) -> [f64; 2] {
        from_fn(|axis| {
            let places = self.cells.iter().map(|&cell| self.grid.place(cell)[axis]);
            let (low, high) = places.fold((usize::MAX, 0), |(low, high), place| (low.min(place), high.max(place)));
            (high - low + 1) as f64 / self.lengths()[axis]
        })
    }

    /// Its center of mass, from (0, 0) at the top left to (1, 1).
    pub(super) fn centroid(self) -> [f64; 2] {
        let center = self.mean(|cell| self.grid.place(cell).map(|place| place as f64 + 0.5));
        from_fn(|axis| center[axis] / self.lengths()[axis])
    }

    /// The mean over its cells.
    pub(super) fn mean<T: Into<f64>, const N: usize>(self, of: impl Fn(usize) -> [T; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        for &cell in self.cells {
            sums.iter_mut().zip(of(cell)).for_each(|(sum, value)| *sum += value.into());
        }
        sums.map(|sum| sum / self.cells.len() as f64)
    }

    /// The mean and the covariance matrix of the values at its cells.
    pub(super) fn moments<const N: usize>(self, values: &[[f32; N]]) -> ([f64; N], [[f64; N]; N]) {
        let mean = self.mean(|cell| values[cell]);
        let offset = |cell: usize, axis: usize| f64::from(values[cell][axis]) - mean[axis];
        (mean, from_fn(|row| self.mean(|cell| from_fn(|column| offset(cell, row) * offset(cell, column)))))
    }

    fn lengths(self) -> [f64; 2] {
        [self.grid.width as f64, self.grid.height as f64]
    }
}
