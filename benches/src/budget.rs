//! Timing within a budget.

use std::fmt::Display;
use std::hint::black_box;
use std::str::FromStr;
use std::time::Instant;

use crate::Result;
use crate::report::number;

/// While time is left the queries are answered again, up to so many times in all, and each keeps its best time.
pub const PASSES: usize = 5;

/// The seconds after which a measurement starts no further query.
#[derive(Clone, Copy, Debug)]
pub struct Budget(f64);

/// The answers to the first queries of a list, at least one, and the seconds of each.
pub struct Timed<A> {
    pub answers: Vec<A>,
    seconds: Vec<f64>,
    asked: usize,
}

impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
        seconds.map(Self).ok_or("it must be a number from 0 to 3600")
    }
}

impl Budget {
    pub const UNLIMITED: Self = Self(f64::INFINITY);

    pub fn times(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }

    pub fn seconds(self) -> f64 {
        self.0
    }

    /// Answers as many queries as fit, once each.
    pub fn once<'q, Q, A>(self, queries: &'q [Q], mut answer: impl FnMut(&'q Q) -> Result<A>) -> Result<Timed<A>> {
        let started = Instant::now();
        let mut timed = Timed { answers: Vec::new(), seconds: Vec::new(), asked: queries.len() };
        for query in queries {
            let (found, seconds) = clock(|| answer(black_box(query)));
            timed.answers.push(found?);
            timed.seconds.push(seconds);
            if started.elapsed().as_secs_f64() >= self.0 {
                break;
            }
        }
        if queries.is_empty() { Err("there must be at least one query".into()) } else { Ok(timed) }
    }

    /// Answers as many queries as fit, in up to [`PASSES`] passes.
    pub fn time<'q, Q, A>(self, queries: &'q [Q], mut answer: impl FnMut(&'q Q) -> Result<A>) -> Result<Timed<A>> {
        let started = Instant::now();
        let mut timed = self.once(queries, &mut answer)?;
        for _ in 1..PASSES {
            if started.elapsed().as_secs_f64() + timed.seconds.iter().sum::<f64>() > self.0 {
                break;
            }
            let again = Self::UNLIMITED.once(&queries[..timed.len()], &mut answer)?;
            timed.seconds.iter_mut().zip(again.seconds).for_each(|(best, seconds)| *best = best.min(seconds));
        }
        Ok(timed)
    }

    /// The result of one job, and its best time.
    pub fn job<A>(self, mut job: impl FnMut() -> Result<A>) -> Result<(A, f64)> {
        let mut timed = self.time(&[()], |()| job())?;
        Ok((timed.answers.remove(0), timed.seconds[0]))
    }
}

/// The result of one call, and its seconds.
pub fn clock<A>(call: impl FnOnce() -> A) -> (A, f64) {
    let started = Instant::now();
    (black_box(call()), started.elapsed().as_secs_f64())
}

impl<A> Timed<A> {
    pub fn len(&self) -> usize {
        self.answers.len()
    }

    pub fn seconds(&self) -> &[f64] {
        &self.seconds
    }

    /// The mean seconds of a query.
    pub fn mean(&self) -> f64 {
        self.seconds.iter().sum::<f64>() / self.len() as f64
    }

    /// The mean of some count in the answers.
    pub fn mean_of(&self, count: impl Fn(&A) -> u64) -> f64 {
        self.answers.iter().map(count).sum::<u64>() as f64 / self.len() as f64
    }

    /// How many times as long as `other` this takes, on the queries that both answered.
    pub fn over<B>(&self, other: &Timed<B>) -> f64 {
        let common = self.len().min(other.len());
        self.seconds[..common].iter().sum::<f64>() / other.seconds[..common].iter().sum::<f64>()
    }

    /// The mean milliseconds, and in square brackets the number of queries if that is not all.
    pub fn cell(&self) -> String {
        let count = if self.len() < self.asked { format!(" \\[{}\\]", self.len()) } else { String::new() };
        number(1e3 * self.mean()) + &count
    }

    /// Fails if an answer is not the expected one.
    pub fn check<B>(&self, name: impl Display, expected: &[B], same: impl Fn(&A, &B) -> bool) -> Result<()> {
        match self.answers.iter().zip(expected).position(|(found, expected)| !same(found, expected)) {
            Some(at) => Err(format!("{name} gives a wrong answer to query {}", at + 1).into()),
            None => Ok(()),
        }
    }
}

/// Whether two lists of hits are the same.
pub fn same_hits<H: PartialEq>(a: &edgematch::Hits<H>, b: &edgematch::Hits<H>) -> bool {
    **a == **b
}

/// Whether two lists of numbers are the same but for `error`.
pub fn close(a: &[f64], b: &[f64], error: f64) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a - b).abs() <= error)
}
