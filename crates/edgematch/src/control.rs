use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What it is doing, such as `merging`.
    pub stage: &'static str,
    /// How much of this stage is done.
    pub done: u64,
    /// How much there is to do in this stage.
    pub total: u64,
}

/// Cancels a long call and hears of its progress. Clones share one cancellation flag.
///
/// ```
/// let control = edgematch::Control::new().on_progress(|at| eprintln!("{}: {}/{}", at.stage, at.done, at.total));
/// control.clone().cancel();
/// assert!(control.check().is_err());
/// ```
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Control {
    /// A control that is not cancelled, and to which nobody listens.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the listener. Several threads may call it at once.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Makes every call under this control end soon with [`Error::Cancelled`]. It cannot be undone.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// The flag that [`cancel`](Self::cancel) sets.
    #[inline]
    pub fn flag(&self) -> &AtomicBool {
        &self.cancelled
    }

    /// Fails if the control is cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Tells the listener, if there is one.
    pub fn report(&self, stage: &'static str, done: u64, total: u64) {
        if let Some(listener) = &self.listener {
            listener(Progress { stage, done, total });
        }
    }

    /// For each turn of a quick loop: reports now and then, and checks. `done` counts this turn.
    pub(crate) fn step(&self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        if done % 1024 == 1 || done == total {
            self.report(stage, done as u64, total as u64);
        }
        self.check()
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
