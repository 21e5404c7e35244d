//! Work that runs ahead on the current rayon pool, and whose results are taken in order.
//!
//! The taker does any task that no worker has started, so it never waits on a pool that is busy, or whose only thread
//! it is.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crossbeam::channel::{Receiver, bounded};
use parking_lot::Mutex;

/// Work that the first thread to claim it does.
struct Claim(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Claim {
    /// Does the work, unless another thread has claimed it.
    fn run(&self) -> bool {
        let work = self.0.lock().take();
        work.map(|work| work()).is_some()
    }
}

struct Task<T> {
    claim: Arc<Claim>,
    result: Receiver<std::thread::Result<T>>,
    weight: usize,
}

pub(crate) struct Pipeline<T> {
    tasks: VecDeque<Task<T>>,
    weight: usize,
}

impl<T: Send + 'static> Pipeline<T> {
    /// How many bytes of input may be under way, unless a single task is larger.
    const MAX_WEIGHT: usize = 64 << 20;

    pub(crate) fn new() -> Self {
        Self { tasks: VecDeque::new(), weight: 0 }
    }

    /// Whether another task would help to keep the pool busy. An empty pipeline answers without starting the pool.
    pub(crate) fn has_room(&self) -> bool {
        self.tasks.is_empty()
            || (self.weight < Self::MAX_WEIGHT && self.tasks.len() <= 4 * (rayon::current_num_threads() - 1))
    }

    pub(crate) fn push(&mut self, weight: usize, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, result) = bounded(1);
        let work = move || _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        let claim = Arc::new(Claim(Mutex::new(Some(Box::new(work)))));
        // The taker is about to ask for the first task, and does that one itself.
        if !self.tasks.is_empty() {
            let claim = claim.clone();
            rayon::spawn(move || _ = claim.run());
        }
        self.weight += weight;
        self.tasks.push_back(Task { claim, result, weight });
    }

    /// The oldest task's result.
    pub(crate) fn pop(&mut self) -> Option<T> {
        let task = self.tasks.pop_front()?;
        self.weight -= task.weight;
        task.claim.run();
        while task.result.is_empty() && self.tasks.iter().any(|later| later.claim.run()) {}
        Some(task.result.recv().ok()?.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// Cancels the tasks that have not started, and waits for those that have.
impl<T> Drop for Pipeline<T> {
    fn drop(&mut self) {
        self.tasks.iter().for_each(|task| *task.claim.0.lock() = None);
        self.tasks.iter().for_each(|task| _ = task.result.recv());
    }
}
