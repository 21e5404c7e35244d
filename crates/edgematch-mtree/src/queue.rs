//! The queue of optimal multi-step search (Seidl and Kriegel, 1998).

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;

/// Which results a search wants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// At most this many.
    pub count: usize,
    /// None further away than this.
    pub radius: f64,
}

impl Goal {
    /// All of them, for as long as the caller asks.
    pub const ALL: Self = Self { count: usize::MAX, radius: f64::INFINITY };

    /// The `count` nearest.
    pub fn nearest(count: usize) -> Self {
        Self { count, ..Self::ALL }
    }

    /// All within `radius`, its boundary included.
    pub fn within(radius: f64) -> Self {
        Self { radius, ..Self::ALL }
    }
}

/// A distance, or a bound on one, and a number that breaks ties.
type Key = (OrderedFloat<f64>, u64);

/// What heads a [`Queue`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next<T, R> {
    /// An item with its lower bound. The caller tightens it, and queues what comes of that.
    Open(f64, T),
    /// The next result with its distance: nothing in the queue can come before it.
    Result(f64, R),
}

/// Items ordered by (lower bound, insertion number), and the results found among them.
///
/// Only the head is ever worked on, and an item's bound is at most that of all results within it. So no work is done on
/// anything whose bound exceeds the distance of the last result, which is what makes the search optimal.
#[derive(Debug)]
pub struct Queue<T, R> {
    open: BinaryHeap<Entry<T>>,
    results: BinaryHeap<Entry<R>>,
    /// The keys of the best results so far, when their number is limited.
    best: BinaryHeap<Key>,
    count: usize,
    returned: usize,
    cutoff: (f64, u64),
}

#[derive(Debug)]
struct Entry<T> {
    /// The bound's bits, made to sort as it does, above the insertion number.
    key: u128,
    item: T,
}

impl<T> Entry<T> {
    #[inline]
    fn new(bound: f64, order: u64, item: T) -> Self {
        let bits = (bound + 0.0).to_bits();
        let sortable = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
        Self { key: u128::from(sortable) << 64 | u128::from(order), item }
    }

    #[inline]
    fn bound(&self) -> f64 {
        let sortable = (self.key >> 64) as u64;
        f64::from_bits(sortable ^ ((!sortable as i64 >> 63) as u64 | 1 << 63))
    }
}

impl<T> Ord for Entry<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl<T> PartialOrd for Entry<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        other.key <= self.key
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<T> Eq for Entry<T> {}

impl<T, R> Queue<T, R> {
    /// An empty queue.
    pub fn new(goal: Goal) -> Self {
        Self {
            open: BinaryHeap::with_capacity(256),
            results: BinaryHeap::new(),
            best: BinaryHeap::new(),
            count: goal.count,
            returned: 0,
            cutoff: (goal.radius, u64::MAX),
        }
    }

    /// The distance beyond which nothing is wanted any more.
    #[inline]
    pub fn cutoff(&self) -> f64 {
        self.cutoff.0
    }

    /// Whether something with this bound, whose insertion number is at least `order`, can still be a result.
    #[inline]
    pub fn admits(&self, bound: f64, order: u64) -> bool {
        bound < self.cutoff.0 || bound == self.cutoff.0 && order <= self.cutoff.1
    }

    /// The item with the least bound.
    #[inline]
    pub fn head(&self) -> Option<&T> {
        self.open.peek().map(|entry| &entry.item)
    }

    /// Queues an item, unless it is past the cutoff.
    #[inline]
    pub fn push(&mut self, bound: f64, order: u64, item: T) {
        if self.admits(bound, order) {
            self.open.push(Entry::new(bound, order, item));
        }
    }

    /// Records an exact distance, which may tighten the cutoff.
    pub fn settle(&mut self, distance: f64, order: u64, result: R) {
        if !self.admits(distance, order) {
            return;
        }
        self.results.push(Entry::new(distance, order, result));
        if self.count != usize::MAX {
            self.best.push((distance.into(), order));
            if self.best.len() > self.count {
                self.best.pop();
            }
            if let Some(&(distance, order)) = self.best.peek().filter(|_| self.best.len() == self.count) {
                self.cutoff = (distance.into_inner(), order);
            }
        }
    }

    /// Takes the head. `None` once the goal is met or nothing is left.
    #[inline]
    pub fn pop(&mut self) -> Option<Next<T, R>> {
        if self.returned == self.count {
            return None;
        }
        let first_result = self.results.peek().map_or(u128::MAX, |result| result.key);
        if self.open.peek().is_some_and(|open| open.key <= first_result) {
            return self.open.pop().map(|entry| Next::Open(entry.bound(), entry.item));
        }
        let result = self.results.pop()?;
        self.returned += 1;
        Some(Next::Result(result.bound(), result.item))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn returns_the_sorted_head_and_refines_nothing_beyond_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let distances: Vec<f64> = (0..60).map(|_| random.i32(-8..8).into()).collect();
            let goal = Goal { count: random.usize(1..70), radius: random.i32(-9..9).into() };
            let mut queue = Queue::new(goal);
            for (order, distance) in distances.iter().enumerate() {
                queue.push(distance - f64::from(random.u8(..3)), order as u64, order);
            }
            let (mut found, mut highest) = (Vec::new(), f64::MIN);
            while let Some(next) = queue.pop() {
                match next {
                    Next::Open(bound, order) => {
                        highest = highest.max(bound);
                        queue.settle(distances[order], order as u64, order);
                    }
                    Next::Result(distance, order) => found.push((distance, order)),
                }
            }
            let mut expected: Vec<_> = distances.iter().copied().zip(0..).filter(|hit| hit.0 <= goal.radius).collect();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            expected.truncate(goal.count);
            assert_eq!(found, expected);
            assert!(highest <= if found.len() == goal.count { found[goal.count - 1].0 } else { goal.radius });
        }
    }
}
