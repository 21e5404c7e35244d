//! Stochastic gradient descent with Adam's step sizes (Kingma and Ba, 2015), over fixed lists of neighbors.

use edgematch_distance::{Encoded, Matcher, Space};
use rayon::prelude::*;

use super::knobs::{Knobs, REACH};
use super::objective::{Odds, Verdict};
use super::sample::{Near, Sample};
use crate::index::units;
use crate::{Result, Schema};

/// The steps of one round.
const STEPS: usize = 48;
/// How much of the running means of the gradient and of its square each step keeps.
const MEMORY: [f64; 2] = [0.8, 0.97];
/// A neighbor whose distance, doubled, would change a case's loss by less than this is left out of the gradient.
const NEGLIGIBLE: f64 = 1e-3;

pub(super) struct Descent {
    knobs: Knobs,
    /// The running means for each knob, and last for the sharpness.
    moments: Vec<[f64; 2]>,
    steps: usize,
}

impl Descent {
    pub fn new(start: Schema) -> Self {
        let knobs = Knobs::new(start);
        Self { moments: vec![[0.0; 2]; knobs.logs.len() + 1], knobs, steps: 0 }
    }

    /// Descends over the neighbors that `last` found, and judges where that ends. `rounds` counts those done and all.
    pub fn round(&mut self, sample: &Sample, last: &Verdict, rate: f64, rounds: (usize, usize)) -> Result<Verdict> {
        let (mut sharpness, count) = (last.sharpness, sample.cases.len());
        for step in 0..STEPS {
            sample.control.report("tuning", (rounds.0 * STEPS + step) as u64, (rounds.1 * STEPS) as u64);
            let batch = (0..sample.batch).map(|at| (self.steps * sample.batch + at) % count);
            let batch: Vec<_> = batch.map(|at| (sample.cases[at], &last.neighbors[at][..])).collect();
            let gradient = self.gradient(sample, &batch, sharpness)?;
            // The steps shrink toward the end, so that it is not the last batches that decide.
            let moves = self.moves(&gradient, rate * (2.0 * (1.0 - step as f64 / STEPS as f64)).min(1.0));
            self.knobs.logs.iter_mut().zip(&moves).for_each(|(log, by)| *log = (*log + by).clamp(-REACH, REACH));
            sharpness = (sharpness * moves[moves.len() - 1].exp()).clamp(1.0, 256.0);
        }
        Verdict::of(sample, self.knobs.schema(), self.knobs.penalty())
    }

    /// The mean gradient of a batch. It is summed in the batch's order, whichever threads computed it.
    fn gradient(&self, sample: &Sample, batch: &[(usize, &[Near])], sharpness: f64) -> Result<Vec<f64>> {
        let space = Space::new(self.knobs.schema())?;
        let (odds, places, size) =
            (Odds::new(space.schema(), sharpness), self.knobs.places(&space), self.moments.len());
        let mut needed = vec![false; sample.graphs.len()];
        for &(case, near) in batch {
            near.iter().map(|&(place, _)| place).chain([case]).for_each(|place| needed[place] = true);
        }
        let encode = |(graph, needed)| if needed { space.encode(graph) } else { Ok(Encoded::default()) };
        let graphs = sample.graphs.par_iter().zip(needed).map(encode).collect::<Result<Vec<_>, _>>()?;

        let of_case = |matcher: &mut Matcher, &(case, near): &(usize, &[Near])| {
            let (own, mut marked, mut links) = (&graphs[case], Vec::new(), Vec::new());
            for &(other, _) in near {
                sample.control.check()?;
                let distance = units(matcher.distance(&space, own, &graphs[other], i64::MAX, sample.control.flag()))?;
                marked.push((sample.classes[other] == sample.classes[case], distance * space.unit()));
                links.push(matcher.links(own, &graphs[other]));
            }
            let (surprise, mut gradient) = (odds.surprise(&marked), vec![0.0; size]);
            for (at, &slope) in surprise.by_distance.iter().enumerate() {
                if (slope * marked[at].1).abs() >= NEGLIGIBLE {
                    Knobs::add(&mut gradient, &places, &space.slopes(own, &graphs[near[at].0], &links[at]), slope);
                }
            }
            gradient[size - 1] = surprise.by_sharpness;
            Ok(gradient)
        };
        let mut sum: Vec<_> = self.knobs.penalty_slopes().map(|slope| slope / sample.cases.len() as f64).collect();
        sum.push(0.0);
        for gradient in batch.par_iter().map_init(Matcher::default, of_case).collect::<Result<Vec<_>>>()? {
            sum.iter_mut().zip(gradient).for_each(|(sum, own)| *sum += own / batch.len() as f64);
        }
        Ok(sum)
    }

    fn moves(&mut self, gradient: &[f64], rate: f64) -> Vec<f64> {
        self.steps += 1;
        let filled = MEMORY.map(|memory| 1.0 - memory.powi(self.steps as i32));
        let step = |([mean, square], slope): (&mut [f64; 2], &f64)| {
            *mean += (1.0 - MEMORY[0]) * (slope - *mean);
            *square += (1.0 - MEMORY[1]) * (slope * slope - *square);
            -rate * (*mean / filled[0]) / ((*square / filled[1]).sqrt() + 1e-5)
        };
        self.moments.iter_mut().zip(gradient).map(step).collect()
    }
}
