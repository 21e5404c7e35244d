//! The objects of a search that wants most of what it meets, on their way past the queue.

use std::collections::VecDeque;

use crate::{Candidate, Objects, Payoff};

#[derive(Default)]
pub(crate) struct Eager {
    /// The objects that are to be measured next, with their bounds.
    pub due: VecDeque<(Candidate, f64)>,
    screens: Payoff,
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
        if !is_screened && self.screens.tries() {
            bound = objects.screen(candidate, bound)?;
            self.screens.note(bound > cutoff);
        }
        if bound <= cutoff {
            self.due.push_back((candidate, bound));
        }
        Ok(())
    }
}
