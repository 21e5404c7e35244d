//! Classification by a vote of the nearest graphs.

use std::sync::atomic::{AtomicUsize, Ordering};

use edgematch_graph::{Graph, Text, Value};
use edgematch_mtree::{Candidate, Goal};
use rayon::prelude::*;

use super::Collection;
use crate::query::Stored;
use crate::{Error, Result, Search};

/// The class that a vote gave one graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The graph's id.
    pub query: Text,
    /// The value with the most votes; of several, that of the nearest graph. `None` if no graph could vote.
    pub predicted: Option<Value>,
    /// How many votes it had.
    pub votes: usize,
    /// The graph's own value, if it has one.
    pub actual: Option<Value>,
}

impl Prediction {
    /// Counts the classes of a graph's neighbors, which are given nearest first.
    pub(crate) fn vote(query: Text, actual: Option<Value>, classes: impl IntoIterator<Item = Value>) -> Self {
        let (mut tally, mut places) = (Vec::<(Value, usize)>::new(), foldhash::HashMap::default());
        for class in classes {
            let place = *places.entry(class.label()).or_insert(tally.len());
            match tally.get_mut(place) {
                Some((_, votes)) => *votes += 1,
                None => tally.push((class, 1)),
            }
        }
        let (predicted, votes) = tally.into_iter().rev().max_by_key(|(_, votes)| *votes).unzip();
        Self { query, predicted, votes: votes.unwrap_or(0), actual: actual.filter(|value| !value.is_missing()) }
    }

    /// Whether the prediction equals the graph's own value, as labels. `None` if it has none.
    pub fn is_correct(&self) -> Option<bool> {
        Some(self.actual.as_ref()?.label() == self.predicted.as_ref().and_then(Value::label))
    }

    /// The share of correct predictions among those that can be judged.
    pub fn accuracy(predictions: &[Self]) -> Option<f64> {
        let judged = predictions.iter().filter_map(Self::is_correct);
        let (right, all) = judged.fold((0.0, 0.0), |(right, all), correct| (right + f64::from(correct), all + 1.0));
        (all > 0.0).then(|| right / all)
    }
}

impl<Q: Clone> Search<'_, Q> {
    /// This search among the graphs that have a class.
    pub(super) fn voters(&self, property: &str, k: usize) -> Result<Self> {
        if k == 0 {
            return Err(Error::argument("k", "a vote needs at least one neighbor"));
        }
        self.scope.snapshot.check_property(property)?;
        let name = property.to_owned();
        Ok(self.clone().filter_with(move |entry| entry.property(&name).is_some_and(|value| !value.is_missing())))
    }
}

impl Search<'_, &[Graph]> {
    /// Predicts a property of each query from the `k` nearest graphs that have it.
    pub fn classify(&self, property: &str, k: usize) -> Result<Vec<Prediction>> {
        let answers = self.voters(property, k)?.nearest(k)?;
        let predictions = self.query.iter().zip(answers).map(|(query, hits)| {
            let classes =
                hits.iter().filter_map(|hit| hit.property(property).transpose()).collect::<Result<Vec<_>>>()?;
            Ok(Prediction::vote(query.id.clone(), query.property(property).cloned(), classes))
        });
        predictions.collect()
    }
}

impl Search<'_, Collection> {
    /// Leaves one out: predicts a property of each stored graph, in insertion order, from the `k` nearest others.
    pub fn classify(&self, property: &str, k: usize) -> Result<Vec<Prediction>> {
        let (scope, voters, members) = (&self.scope, self.voters(property, k)?.scope, self.scope.members_in_order()?);
        voters.prepare()?;
        let (class, done) = (|graph| Stored::new(&scope.snapshot, graph).property(property), AtomicUsize::new(0));
        let predict = |&member: &Candidate| {
            let nearest = voters.neighbors(member, Goal::nearest(k.saturating_add(1)), false)?;
            let others = nearest.into_iter().filter(|(other, _)| *other != member).take(k);
            let classes = others.filter_map(|(other, _)| class(other).transpose()).collect::<Result<Vec<_>>>()?;
            scope.control.report("classifying", done.fetch_add(1, Ordering::Relaxed) as u64 + 1, members.len() as u64);
            Ok(Prediction::vote(scope.id(member)?, class(member)?, classes))
        };
        scope.snapshot.install(|| members.par_iter().with_max_len(16).map(predict).collect())
    }
}
