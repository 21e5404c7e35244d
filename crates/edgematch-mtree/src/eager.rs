//! The objects of a search that wants most of what it meets, on their way past the queue.

use std::collections::VecDeque;

use crate::{Candidate, Objects};

/// An object that a screen rules out pays for about so many screens.
const EARNED: u32 = 8;
const MOST_CREDIT: u32 = 64;
/// Without credit, one object in so many is still screened, to notice when that pays again.
const PROBE: u32 = 16;

pub(crate) struct Eager {
    /// The objects that are to be measured next, with their bounds.
    pub due: VecDeque<(Candidate, f64)>,
    credit: u32,
    met: u32,
}

impl Default for Eager {
    fn default() -> Self {
        Self { due: VecDeque::new(), credit: MOST_CREDIT, met: 0 }
    }
}

impl Eager {
    /// Makes an object due, unless its screen puts it past the cutoff. Screens go on only for as long as they pay.
    pub fn take<O: Objects>(
        &mut self,
        objects: &mut O,
        candidate: Candidate,
        mut bound: f64,
        cutoff: f64,
        is_screened: bool,
    ) -> Result<(), O::Error> {
        self.met = self.met.wrapping_add(1);
        if !is_screened && (self.credit > 0 || self.met.is_multiple_of(PROBE)) {
            bound = objects.screen(candidate, bound)?;
            self.credit =
                if bound > cutoff { MOST_CREDIT.min(self.credit + EARNED) } else { self.credit.saturating_sub(1) };
        }
        if bound <= cutoff {
            self.due.push_back((candidate, bound));
        }
        Ok(())
    }
}
