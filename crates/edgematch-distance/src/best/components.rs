//! A graph's distinct components, and their sketches for the component tree.

use edgematch_graph::Side;
use edgematch_mtree::{MAX_WIDTH, Norm, Shape, Sketch};

use crate::filter::coarse_step;
use crate::space::{GRAINS, distinct};
use crate::{Filter, Rows, Scope, Space};

/// How many coordinates stand for one label.
const BUCKETS: usize = 8;

/// The vertices of one graph without their derived attributes, equal ones taken together.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// The distinct rows.
    pub rows: Rows,
    /// For each, the first vertex that has it, and how many do.
    pub uses: Vec<[u16; 2]>,
}

impl Components {
    /// The components of a graph with these vertex rows.
    pub fn new(space: &Space, vertices: &Rows) -> Self {
        let fields = space.fields(Side::Vertex);
        let derived = fields.plain(Scope::Stated).len()..fields.plain(Scope::All).len();
        let (mut stated, mut words) = (Rows::default(), Vec::new());
        for row in vertices.iter() {
            row.clone_into(&mut words);
            words[derived.clone()].fill(0.0);
            stated.push(&words);
        }
        let (rows, places) = distinct(&stated);
        let mut uses = vec![[0; 2]; rows.len()];
        for (vertex, &place) in places.iter().enumerate().rev() {
            uses[usize::from(place)] = [vertex as u16, uses[usize::from(place)][1] + 1];
        }
        Self { rows, uses }
    }
}

impl Filter {
    /// The gap that one step of a coarse row stands for.
    pub(super) fn gap_per_step(space: &Space) -> f64 {
        space.gap_per_grain().unwrap_or(0.0) * GRAINS * coarse_step(space)
    }

    /// What two components' sketches say of their gap.
    pub fn component_shape(&self, space: &Space) -> Shape {
        let (axes, labels) = self.stated_form(space);
        let (width, step) =
            ((axes + BUCKETS * labels.len()).next_multiple_of(16).clamp(16, MAX_WIDTH), Self::gap_per_step(space));
        // Half a step for each rounded coordinate of each sketch, and a little for the rounding of the gap.
        let slack = (axes.min(width) + 1) as f64 * step + 1.0;
        Shape { width, norm: Norm::Sum, step, slack, gap_added: 0.0, gap_alone: 0.0 }
    }

    /// Makes the sketch of a component: its coarse coordinates, then half of each label's weight in one of its buckets.
    /// What does not fit is left out, which only lowers the bound.
    pub fn component_sketcher<'a>(&'a self, space: &'a Space) -> impl Fn(&[f64]) -> Sketch + Sync {
        let ((axes, weights), width) = (self.stated_form(space), self.component_shape(space).width);
        move |row| {
            let mut coordinates = Vec::with_capacity(width);
            self.coarsen_stated(space, row, &mut coordinates);
            let codes = coordinates.split_off(axes);
            for (code, weight) in codes.into_iter().zip(&weights) {
                let bucket = code.cast_unsigned() as usize % BUCKETS;
                coordinates.extend((0..BUCKETS).map(|at| if at == bucket && code != 0 { weight / 2 } else { 0 }));
            }
            coordinates.resize(width, 0);
            Sketch { coordinates, size: 0 }
        }
    }
}
