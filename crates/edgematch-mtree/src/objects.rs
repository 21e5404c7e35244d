//! What a search asks of the objects behind its trees.

use crate::LEAF;

/// An object in one of the trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The place of its tree among the probes.
    pub tree: u32,
    /// Its slot.
    pub slot: u32,
    /// Its number.
    pub object: u32,
}

/// What is known of a distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// The distance.
    Exact(f64),
    /// A lower bound. The object is queued again unless that is past the cutoff.
    AtLeast(f64),
}

/// What a search does with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// [`Objects::screen`].
    Screen,
    /// [`Objects::measure`].
    Measure,
}

/// The objects behind the trees, measured against one query.
pub trait Objects {
    /// Why measuring can fail.
    type Error: From<edgematch_pages::Error>;

    /// Whether an object may be returned.
    fn admits(&self, _candidate: Candidate) -> Result<bool, Self::Error> {
        Ok(true)
    }

    /// A bound that is at least `bound`, and cheaper than the distance.
    fn screen(&mut self, _candidate: Candidate, bound: f64) -> Result<f64, Self::Error> {
        Ok(bound)
    }

    /// Raises the bounds of all objects of a leaf, if that is quicker than screening some, and says whether it has.
    fn screen_leaf(&mut self, _tree: u32, _leaf: u32, _bounds: &mut [f64; LEAF]) -> Result<bool, Self::Error> {
        Ok(false)
    }

    /// Says what is about to be done with an object, so that its memory can be on its way.
    fn expect(&self, _candidate: Candidate, _step: Step) {}

    /// The distance, or a bound that is higher than `bound`, the best so far. Nothing above `limit` is wanted.
    fn measure(&mut self, candidate: Candidate, bound: f64, limit: f64) -> Result<Measure, Self::Error>;

    /// The insertion number, by which equal distances are ordered.
    fn order(&self, candidate: Candidate) -> Result<u64, Self::Error>;

    /// By how much rounding may break the triangle inequality at an object of up to this size.
    fn slack(&self, _size: u16) -> f64 {
        0.0
    }

    /// The least value from `bound` on that a distance can have.
    fn round_up(&self, bound: f64) -> f64 {
        bound
    }
}
