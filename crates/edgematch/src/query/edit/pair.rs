//! The edit distance of two graphs, and the edits behind it.

use edgematch_distance::{Editor, Encoded, Step};
use edgematch_graph::Graph;

use super::verify::deepen;
use super::{Bounded, Undecided, check_precision};
use crate::{Comparer, Error, Hits, Part, Result, Stats};

/// A cheapest way to turn one graph into another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EditPath {
    /// The edit distance, which the edits' costs add up to.
    pub distance: f64,
    /// What becomes of every vertex and edge of the first graph, and what is inserted; vertices first.
    pub edits: Vec<Edit>,
}

/// A substitution (free, if the two are equal), a deletion (no `b`) or an insertion (no `a`).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// The first graph's part.
    pub a: Option<Part>,
    /// The second graph's part.
    pub b: Option<Part>,
    /// From 0 to 1.
    pub cost: f64,
}

impl Comparer {
    /// Sets the work that one edit distance may take, as [`Search::budget`](crate::Search::budget) does.
    #[must_use]
    pub fn budget(self, millions: u64) -> Self {
        Self { budget: millions, ..self }
    }

    /// The exact graph edit distance, or [`Error::Undecided`] with its bounds.
    pub fn edit_distance(&self, a: &Graph, b: &Graph) -> Result<f64> {
        Ok(self.edit(a, b)?.0)
    }

    /// The edit distance with its edits.
    pub fn edit_path(&self, a: &Graph, b: &Graph) -> Result<EditPath> {
        let (distance, editor, other) = self.edit(a, b)?;
        let sides = editor.path(&other).into_iter().zip([Part::Vertex, Part::Edge]);
        let edits = sides.flat_map(|(steps, part)| {
            steps.into_iter().map(move |Step { a, b, cost }| Edit { a: a.map(part), b: b.map(part), cost })
        });
        Ok(EditPath { distance, edits: edits.collect() })
    }

    fn edit(&self, a: &Graph, b: &Graph) -> Result<(f64, Editor, Encoded)> {
        check_precision(&self.space)?;
        let (mut editor, other) = (Editor::new(&self.space, self.space.encode_query(a)?), self.space.encode_query(b)?);
        let (mut budget, mut lower, mut upper) = (self.budget.saturating_mul(1_000_000), 0.0, f64::INFINITY);
        loop {
            let limit = deepen(lower);
            let bounds = editor.bounds(&self.space, &other, limit, &mut budget, self.control.flag());
            self.control.check()?;
            (lower, upper) = (bounds.lower.max(lower), bounds.upper.min(upper));
            // The path is that of the last round, so it must be the round that met the bound.
            if lower >= bounds.upper {
                return Ok((bounds.upper, editor, other));
            }
            if bounds.lower <= limit {
                let (hits, graphs) = (
                    Hits { hits: Vec::new(), stats: Stats::default() },
                    vec![Bounded { id: b.id.clone(), lower, upper }],
                );
                return Err(Error::Undecided(Undecided { query: a.id.clone(), hits, graphs }.into()));
            }
        }
    }
}
