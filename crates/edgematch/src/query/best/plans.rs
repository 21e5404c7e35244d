//! Scoring stored graphs for one query: all of them, or the best bound first.

use edgematch_distance::{Encoded, GROUP, Outcome, Scorer, Sieve};
use edgematch_mtree::{Candidate, Goal, LEAF, Queue};

use super::a0ws;
use crate::query::scope::Scope;
use crate::{Error, Result, Stats};

/// About how many graphs are sifted in the time that sorted access takes to return one.
const SIFTED_PER_ACCESS: usize = 200;

/// What waits in the queue.
#[derive(Clone, Copy)]
pub(super) enum Item {
    /// A leaf of a segment's tree, with the place of its graphs' bounds.
    Leaf {
        tree: u32,
        leaf: u32,
        bounds: u32,
    },
    Graph(Candidate),
}

pub(super) struct Matcher<'a> {
    pub scope: &'a Scope<'a>,
    pub scorer: Scorer,
    pub k: usize,
    /// Ordered by loss.
    pub queue: Queue<Item, Candidate>,
    pub stats: Stats,
    bounds: Vec<[f64; LEAF]>,
    stored: Encoded,
}

impl<'a> Matcher<'a> {
    pub fn new(scope: &'a Scope<'a>, scorer: Scorer, k: usize) -> Self {
        let queue = Queue::new(Goal::nearest(k));
        Self { scope, scorer, k, queue, stats: Stats::default(), bounds: Vec::new(), stored: Encoded::default() }
    }

    /// Random access and the optimal assignment for one graph. Nothing with a loss above `limit` is wanted.
    pub fn score(&mut self, candidate: Candidate, limit: f64) -> Result<()> {
        self.scope.control.check()?;
        let segment = self.scope.segment(candidate);
        segment.index()?.unpack(candidate.slot, &mut self.stored)?;
        (self.stats.candidates, self.stats.refined) = (self.stats.candidates + 1, self.stats.refined + 1);
        match self.scorer.loss(
            self.scope.snapshot.space(),
            &self.stored.vertices,
            limit as i64,
            self.scope.control.flag(),
        ) {
            Outcome::Optimal(loss) => self.queue.settle(loss as f64, self.scope.order(candidate)?, candidate),
            Outcome::Exceeds(_) => {}
            Outcome::Cancelled => return Err(Error::Cancelled),
        }
        Ok(())
    }

    /// The sequential algorithm, ERASE.
    pub fn erase(&mut self) -> Result<()> {
        self.scope.for_each(|candidate| self.score(candidate, f64::INFINITY))
    }

    /// The fastest plan. For a lone component sorted access is exact and sublinear, unless many graphs share the best.
    pub fn auto(&mut self) -> Result<()> {
        let affordable = self.scope.snapshot.len() / SIFTED_PER_ACCESS;
        if self.scorer.query().len() == 1 && self.k <= affordable {
            self.a0ws(4 * affordable + 64)
        } else {
            self.sift(true)
        }
    }

    /// Sorted access, for up to `budget` postings. What it cannot reach, for want of that or of a tree, is sifted.
    pub fn a0ws(&mut self, budget: usize) -> Result<()> {
        let gave_up = !a0ws::run(self, budget)?;
        if gave_up {
            self.queue = Queue::new(Goal::nearest(self.k));
        }
        self.sift(gave_up)
    }

    /// Bounds graphs from the pages of components, and queues the leaves: of `all` segments, or of those without a tree.
    fn sift(&mut self, all: bool) -> Result<()> {
        let (space, few) = (self.scope.snapshot.space(), if all { self.scope.few(self.k)? } else { None });
        for (tree, segment) in (0..).zip(self.scope.snapshot.segments()) {
            let (index, first_order) = (segment.index()?, segment.first_order()?);
            let Some(components) = index.components().filter(|own| all || own.tree().is_none()) else { continue };
            let sieve = Sieve::new(index.filter(), space, self.scorer.query(), self.scorer.combine());
            let own = |few: &[Candidate]| {
                few.iter().filter(|kept| kept.tree == tree).map(|kept| kept.slot / LEAF as u32).collect()
            };
            let mut leaves: Vec<u32> = few.map_or_else(|| (0..index.tree().leaves()).collect(), own);
            leaves.dedup();
            self.bounds.reserve(leaves.len());
            for leaf in leaves {
                self.scope.control.check()?;
                let ((count, least), mut bounds) = (index.tree().census(leaf)?, [f64::INFINITY; LEAF]);
                for (group, bounds) in bounds[..count].chunks_mut(GROUP).enumerate() {
                    let found = sieve.bounds(components.page(leaf as usize * (LEAF / GROUP) + group)?);
                    bounds.copy_from_slice(&found[..bounds.len()]);
                }
                // Bounds are never negative, so their bits sort as they do.
                let lowest = f64::from_bits(bounds.iter().map(|bound| bound.to_bits()).min().unwrap_or(0));
                let item = Item::Leaf { tree, leaf, bounds: self.bounds.len() as u32 };
                self.queue.push(lowest, first_order + u64::from(least), item);
                self.bounds.push(bounds);
                self.stats.filtered += count as u64;
            }
        }
        Ok(())
    }

    /// Works on the head of the queue.
    pub fn tighten(&mut self, bound: f64, item: Item) -> Result<()> {
        match item {
            Item::Leaf { tree, leaf, bounds } => {
                let segment = &self.scope.snapshot.segments()[tree as usize];
                let first_order = segment.first_order()?;
                for ((slot, object), &bound) in segment.index()?.tree().leaf(leaf)?.zip(&self.bounds[bounds as usize]) {
                    self.queue.push(
                        bound,
                        first_order + u64::from(object),
                        Item::Graph(Candidate { tree, slot, object }),
                    );
                }
            }
            Item::Graph(candidate) => {
                if self.scope.admits(candidate)? && self.queue.admits(bound, self.scope.order(candidate)?) {
                    self.score(candidate, self.queue.cutoff())?;
                }
            }
        }
        Ok(())
    }
}
