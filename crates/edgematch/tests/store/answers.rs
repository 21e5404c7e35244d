//! What a snapshot answers, in a form that can be compared, and what it should answer.

use edgematch::{Comparer, Graph, MatchMethod, Method, Result, Snapshot, Unmatched};

use crate::graph;

/// The ids of the hits, each with its distance or score.
pub type Answer = Vec<(String, f64)>;

pub fn nearest(snapshot: &Snapshot, query: &Graph, method: Method, k: usize) -> Result<Answer> {
    let hits = snapshot.search(query).method(method).nearest(k)?;
    Ok(hits.iter().map(|hit| (hit.id.to_string(), hit.distance)).collect())
}

pub fn best(snapshot: &Snapshot, query: &Graph, method: MatchMethod, k: usize) -> Result<Answer> {
    let hits = snapshot.best_matches(query).method(method).top(k)?;
    Ok(hits.iter().map(|hit| (hit.id.to_string(), hit.score)).collect())
}

/// The methods that the snapshot's schema allows.
pub fn methods(snapshot: &Snapshot) -> impl Iterator<Item = Method> {
    let paper = snapshot.schema().unmatched == Unmatched::Max;
    Method::ALL.into_iter().filter(move |&method| paper || method != Method::PaperFilter)
}

/// The answer of every method of both kinds of search.
pub fn by_every_method(snapshot: &Snapshot, query: &Graph, k: usize) -> Vec<Result<Answer>> {
    let near = methods(snapshot).map(|method| nearest(snapshot, query, method, k));
    near.chain(MatchMethod::ALL.map(|method| best(snapshot, query, method, k))).collect()
}

/// Holds a snapshot against the list of the graphs that it should have.
#[track_caller]
pub fn assert_agrees(snapshot: &Snapshot, model: &[Graph], seed: usize) {
    assert!(snapshot.graphs().map(Result::unwrap).eq(model.iter().cloned()), "the graphs differ, seed {seed}");
    let (query, k) = (graph("query", seed), 1 + seed % 9);
    let comparer = Comparer::new(snapshot.schema().clone()).unwrap();
    let distance = |stored: &Graph| (stored.id.to_string(), comparer.distance(&query, stored).unwrap());
    let mut expected: Answer = model.iter().map(distance).collect();
    expected.sort_by(|a, b| a.1.total_cmp(&b.1));
    expected.truncate(k);
    for method in methods(snapshot) {
        assert_eq!(nearest(snapshot, &query, method, k).unwrap(), expected, "{method}, seed {seed}");
    }

    let all = best(snapshot, &query, MatchMethod::Scan, usize::MAX).unwrap();
    let score = |stored: &Graph| all.iter().find(|(id, _)| *id == stored.id).unwrap().clone();
    let mut expected: Answer = model.iter().map(score).collect();
    expected.sort_by(|a, b| b.1.total_cmp(&a.1));
    assert_eq!(all, expected, "seed {seed}");
    expected.truncate(k);
    for method in MatchMethod::ALL {
        assert_eq!(best(snapshot, &query, method, k).unwrap(), expected, "{method:?}, seed {seed}");
    }
}
