//! What fitting needs to know about one attribute's values, in bounded memory.

use edgematch_graph::Value;

use crate::datum::Datum;

/// The median is that of a seeded sample of this many values.
const SAMPLE: usize = 1 << 15;
/// Whether text is a name is judged by this many first values.
const TEXTS: usize = 1 << 17;

pub(super) struct Tally {
    pub count: usize,
    pub min: f64,
    pub max: f64,
    /// The mean of the vectors.
    pub mean: Vec<f64>,
    /// The values that lie outside the current schema's range by more than a quarter of it.
    pub far: usize,
    sample: Vec<f64>,
    random: fastrand::Rng,
    texts: usize,
    distinct: foldhash::HashSet<u64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            count: 0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            mean: Vec::new(),
            far: 0,
            sample: Vec::new(),
            random: fastrand::Rng::with_seed(1),
            texts: 0,
            distinct: Default::default(),
        }
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, datum: &Datum<'_>) {
        self.count += usize::from(!matches!(datum, Datum::Missing));
        match datum {
            Datum::Number(number) => self.add_number(*number),
            Datum::Sequence(text) => self.max = self.max.max(text.chars().count() as f64),
            Datum::Label(Value::Text(text)) if self.texts < TEXTS => {
                self.texts += 1;
                self.distinct.insert(xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
            }
            Datum::Vector(vector) => {
                self.mean.resize(vector.len(), 0.0);
                let count = self.count as f64;
                self.mean.iter_mut().zip(vector).for_each(|(mean, entry)| *mean += entry / count - *mean / count);
            }
            _ => {}
        }
    }

    fn add_number(&mut self, number: f64) {
        (self.min, self.max) = (self.min.min(number), self.max.max(number));
        if self.sample.len() < SAMPLE {
            self.sample.push(number);
        } else if let Some(kept) = self.sample.get_mut(self.random.u64(..self.count as u64) as usize) {
            *kept = number;
        }
    }

    pub fn median(&self) -> Option<f64> {
        let mut sorted = self.sample.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
    }

    /// Whether the values are text that is over 90% distinct among at least 1,000.
    pub fn is_name(&self) -> bool {
        self.texts >= 1000 && self.distinct.len() * 10 > self.texts * 9
    }
}
