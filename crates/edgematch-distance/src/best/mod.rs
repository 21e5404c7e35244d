//! Best matches over complex patterns (Bartolini, Ciaccia and Patella): a graph's vertices are its components.
//!
//! Two components are a whole *gap* apart, from 0 when they are equal to [`WHOLE`] when they have no similarity. The
//! gaps of a matching combine into a *loss*, which rises as the score falls.

mod components;
mod pages;

use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_assign::{Bottleneck, Matrix, Outcome, Solver};
use edgematch_graph::Side;

pub use components::Components;
pub use pages::{GROUP, Sieve};

use crate::space::nearest;
use crate::{Columns, Rows, Scope, Space};

/// The gap of two components whose similarity is 0.
pub const WHOLE: i32 = 1 << 26;
/// Under a product, a loss of this much is a factor of 1/e.
const NAT: f64 = (1 << 25) as f64;
/// Under a product, no matched pair is less similar.
const FLOOR: f64 = 1e-3;
/// How far a score may be from its real value.
const PRECISION: f64 = 1e-5;

/// How the similarities of a query's components make a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combine {
    /// Their mean.
    #[default]
    Mean,
    /// The least of them.
    Min,
    /// Their product, reported as the geometric mean.
    Product,
}

impl Combine {
    /// Every way.
    pub const ALL: [Self; 3] = [Self::Mean, Self::Min, Self::Product];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Min => "min",
            Self::Product => "product",
        }
    }

    /// The loss of one matched pair.
    #[inline]
    fn loss(self, gap: i32) -> i32 {
        if self == Self::Product { (-similarity(gap).max(FLOOR).ln() * NAT + 0.5) as i32 } else { gap }
    }

    /// The loss of a matching with these gaps. It never falls when a gap grows.
    pub fn total(self, gaps: impl Iterator<Item = i32>) -> i64 {
        let losses = gaps.map(|gap| i64::from(self.loss(gap)));
        if self == Self::Min { losses.max().unwrap_or(0) } else { losses.sum() }
    }

    /// The loss at which a query of `count` components scores 0.
    pub fn worst(self, count: usize) -> i64 {
        match self {
            Self::Mean => count as i64 * i64::from(WHOLE),
            Self::Min => WHOLE.into(),
            Self::Product => count as i64 * 8 * NAT as i64,
        }
    }

    /// The score of a loss.
    pub fn score(self, loss: f64, count: usize) -> f64 {
        let worst = self.worst(count) as f64;
        if self == Self::Product && loss < worst { (-loss / NAT / count as f64).exp() } else { 1.0 - loss / worst }
    }
}

/// The similarity of two components that are `gap` apart.
pub fn similarity(gap: i32) -> f64 {
    1.0 - f64::from(gap) / f64::from(WHOLE)
}

impl Space {
    /// The gap that one grain stands for. `None` if no vertex attribute but derived ones has a weight.
    fn gap_per_grain(&self) -> Option<f64> {
        Some(f64::from(WHOLE) / self.fields(Side::Vertex).largest(Scope::Stated)).filter(|gap| gap.is_finite())
    }

    /// Whether vertices have attributes by which they can be similar as components.
    pub fn has_components(&self) -> bool {
        self.gap_per_grain().is_some()
    }

    /// Whether scores are within their stated precision. Rows are rounded for the matching distance, which blurs
    /// components whose attributes have almost none of its weight.
    pub fn resolves(&self, combine: Combine) -> bool {
        let stated = self.schema().vertex.iter().filter(|attribute| !attribute.is_derived() && attribute.weight > 0.0);
        // An attribute's weight and its difference are each rounded by up to a grain.
        let error = 2.0 * stated.count() as f64 / self.fields(Side::Vertex).largest(Scope::Stated);
        // A geometric mean magnifies the error of a similarity at the floor, up to 54 times.
        self.has_components() && error * if combine == Combine::Product { 54.0 } else { 1.0 } <= 0.9 * PRECISION
    }

    /// The gap of two vertex rows.
    pub fn gap(&self, a: &[f64], b: &[f64]) -> i32 {
        round_gap(self.fields(Side::Vertex).cost(Scope::Stated, a, b), self.gap_per_grain().unwrap_or(0.0))
    }
}

#[inline(always)]
fn round_gap(grains: f64, gap_per_grain: f64) -> i32 {
    nearest(grains * gap_per_grain) as i32
}

/// Finds the optimal matching of one query's components to those of many graphs.
pub struct Scorer {
    combine: Combine,
    query: Rows,
    columns: Columns,
    /// For each stored component, its gaps to the query's.
    gaps: Vec<i32>,
    matrix: Matrix,
    solver: Solver,
    bottleneck: Bottleneck,
}

impl Scorer {
    /// Prepares for a query with these vertex rows.
    pub fn new(space: &Space, query: Rows, combine: Combine) -> Self {
        let mut columns = Columns::default();
        columns.load(space.fields(Side::Vertex), Scope::Stated, &query, 0..query.len() as u16);
        let (matrix, solver, bottleneck) = Default::default();
        Self { combine, query, columns, gaps: Vec::new(), matrix, solver, bottleneck }
    }

    /// The query's components.
    pub fn query(&self) -> &Rows {
        &self.query
    }

    /// How the similarities combine.
    pub fn combine(&self) -> Combine {
        self.combine
    }

    /// The loss of the optimal matching to these components, or a lower bound above `limit`.
    pub fn loss(&mut self, space: &Space, stored: &Rows, limit: i64, cancel: &AtomicBool) -> Outcome {
        let (count, combine) = (self.query.len(), self.combine);
        if stored.len() < count && combine != Combine::Mean {
            return Outcome::Optimal(combine.worst(count));
        }
        self.assign(space, stored, limit, cancel)
    }

    /// For each of the query's components, the stored one that it takes and their gap. `None` if cancelled.
    pub fn pairs(&mut self, space: &Space, stored: &Rows, cancel: &AtomicBool) -> Option<Vec<Option<(usize, i32)>>> {
        if self.assign(space, stored, i64::MAX, cancel) == Outcome::Cancelled {
            return None;
        }
        let count = self.query.len();
        let columns = if self.combine == Combine::Min { self.bottleneck.columns() } else { self.solver.columns() };
        let mut pairs = vec![None; count];
        for (row, column) in columns.iter().map(|&column| column as usize).enumerate() {
            let (own, theirs) = if stored.len() < count { (column, row) } else { (row, column) };
            pairs[own] = Some((theirs, self.gaps[theirs * count + own]));
        }
        Some(pairs)
    }

    /// Random access, then the optimal assignment, with the smaller set as the rows.
    fn assign(&mut self, space: &Space, stored: &Rows, limit: i64, cancel: &AtomicBool) -> Outcome {
        let (count, combine, scale) = (self.query.len(), self.combine, space.gap_per_grain().unwrap_or(0.0));
        self.gaps.clear();
        for row in stored.iter() {
            if cancel.load(Ordering::Relaxed) {
                return Outcome::Cancelled;
            }
            let costs = self.columns.costs(space.fields(Side::Vertex), &self.query, row);
            self.gaps.extend(costs.iter().map(|&grains| round_gap(grains, scale)));
        }
        let (rows, columns) = (count.min(stored.len()), count.max(stored.len()));
        let (row_step, column_step) = if stored.len() < count { (count, 1) } else { (1, count) };
        self.matrix.reset(rows, columns);
        for row in 0..rows {
            let gaps = self.gaps[row * row_step..].iter().step_by(column_step);
            self.matrix.row_mut(row)[..columns].iter_mut().zip(gaps).for_each(|(cell, &gap)| *cell = combine.loss(gap));
        }
        if combine == Combine::Min {
            return self.bottleneck.solve_within(&self.matrix, limit, cancel);
        }
        let unmatched = (count - rows) as i64 * i64::from(WHOLE);
        match self.solver.solve_within(&mut self.matrix, limit.saturating_sub(unmatched), cancel) {
            Outcome::Optimal(loss) => Outcome::Optimal(loss + unmatched),
            Outcome::Exceeds(loss) => Outcome::Exceeds(loss + unmatched),
            Outcome::Cancelled => Outcome::Cancelled,
        }
    }
}
