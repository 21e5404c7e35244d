//! How well lists of neighbors classify.
//!
//! A case picks a neighbor at distance `d` with odds `(d + floor)^-sharpness`. Only ratios of distances count, so small
//! and large graphs have an equal say, and no common factor of the weights changes the loss.

use super::Fitness;
use super::sample::{Near, Sample};
use crate::{Prediction, Result, Schema};

/// This share of the classes is taken to be wrong, which keeps a hopeless case from pulling hardest.
const DOUBT: f64 = 0.02;
/// What is added to every distance, as a share of the largest cost of a pair.
const FLOOR: f64 = 1e-3;
/// The numbers of voters that are tried.
const VOTERS: [usize; 8] = [1, 3, 5, 7, 9, 11, 13, 15];

/// The loss as a function of distances.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    pub sharpness: f64,
    floor: f64,
}

/// The loss of one case, with its derivatives.
pub(super) struct Surprise {
    pub loss: f64,
    /// By each neighbor's distance.
    pub by_distance: Vec<f64>,
    /// By the logarithm of the sharpness.
    pub by_sharpness: f64,
}

impl Odds {
    pub fn new(schema: &Schema, sharpness: f64) -> Self {
        Self { sharpness, floor: FLOOR * schema.largest_cost() }
    }

    /// Each neighbor is given as whether it has the case's class, and its distance.
    pub fn surprise(self, neighbors: &[(bool, f64)]) -> Surprise {
        let nearest = neighbors.iter().map(|(_, distance)| distance + self.floor).fold(f64::INFINITY, f64::min);
        let logs: Vec<_> = neighbors.iter().map(|(_, distance)| ((distance + self.floor) / nearest).ln()).collect();
        let odds: Vec<_> = logs.iter().map(|log| (-self.sharpness * log).exp()).collect();
        let total: f64 = odds.iter().sum();
        let right = neighbors.iter().zip(&odds).map(|(&(same, _), odds)| f64::from(same) * odds / total).sum::<f64>();
        let likelihood = DOUBT + (1.0 - DOUBT) * right;
        let mut surprise = Surprise { loss: -likelihood.ln(), by_distance: Vec::new(), by_sharpness: 0.0 };
        for ((&(same, distance), odds), log) in neighbors.iter().zip(odds).zip(logs) {
            let by_log = (1.0 - DOUBT) / likelihood * self.sharpness * odds / total * (f64::from(same) - right);
            surprise.by_distance.push(by_log / (distance + self.floor));
            surprise.by_sharpness += by_log * log;
        }
        surprise
    }
}

/// A schema, judged by every case's true neighbors.
#[derive(Clone)]
pub(super) struct Verdict {
    pub schema: Schema,
    pub fitness: Fitness,
    /// The sharpness with the lowest loss.
    pub sharpness: f64,
    /// For each case.
    pub neighbors: Vec<Vec<Near>>,
}

impl Verdict {
    pub fn of(sample: &Sample, schema: Schema, penalty: f64) -> Result<Self> {
        let neighbors = sample.neighbors(&schema)?;
        let lists = || sample.cases.iter().copied().zip(&neighbors);
        let marked: Vec<Vec<_>> = lists()
            .map(|(case, near)| {
                near.iter().map(|&(at, far)| (sample.classes[at] == sample.classes[case], far)).collect()
            })
            .collect();
        let loss = |odds: Odds| marked.iter().map(|near| odds.surprise(near).loss).sum::<f64>() + penalty;
        let trials = (0..=24).map(|third| (f64::from(third) / 3.0).exp2());
        let trials = trials.map(|sharpness| (sharpness, loss(Odds::new(&schema, sharpness)) / marked.len() as f64));
        let (sharpness, loss) = trials.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are trials");

        let accuracy = |k: usize, from: usize| {
            let class = |place: usize| sample.classes[place].clone().into();
            let vote = |(case, near): (usize, &Vec<Near>)| {
                Prediction::vote("".into(), Some(class(case)), near.iter().take(k).map(|&(place, _)| class(place)))
            };
            let votes: Vec<_> = lists().filter(|(case, _)| *case >= from).map(vote).collect();
            Prediction::accuracy(&votes).unwrap_or(0.0)
        };
        let votes = VOTERS.into_iter().map(|k| (k, accuracy(k, 0)));
        let (k, _) = votes.rev().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are numbers to try");
        let accuracy = accuracy(k, if sample.graphs.len() > sample.voters { sample.voters } else { 0 });
        Ok(Self { schema, fitness: Fitness { k, accuracy, loss }, sharpness, neighbors })
    }
}

#[cfg(test)]
mod tests {
    use super::Odds;

    #[test]
    fn derivatives_equal_differences() {
        let (mut random, step) = (fastrand::Rng::with_seed(1), 1e-7);
        for _ in 0..100 {
            let odds = Odds { sharpness: 1.0 + 9.0 * random.f64(), floor: 0.01 };
            let near: Vec<_> = (0..6).map(|_| (random.bool(), 1.0 + random.f64())).collect();
            let here = odds.surprise(&near);
            let sharper = Odds { sharpness: odds.sharpness * f64::exp(step), ..odds }.surprise(&near);
            assert!(((sharper.loss - here.loss) / step - here.by_sharpness).abs() < 1e-4);
            for (place, slope) in here.by_distance.iter().enumerate() {
                let mut moved = near.clone();
                moved[place].1 += step;
                assert!(((odds.surprise(&moved).loss - here.loss) / step - slope).abs() < 1e-4);
            }
        }
    }
}
