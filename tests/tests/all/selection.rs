//! Conditions, closures and sets of ids apply before the best are taken, under every method.

use edgematch::{
    Combine, Entry, Error, Graph, Kind, MatchMethod, Method, Preset, SchemaOptions, Search, Snapshot, Store, Text,
};
use edgematch_tests::{World, for_seeds};

use crate::{add, path};

/// The same selection in each form.
struct Choice {
    condition: &'static str,
    keeps: fn(i64) -> bool,
}

const CHOICES: [Choice; 5] = [
    Choice { condition: "number >= 0", keeps: |_| true },
    Choice { condition: "parity = 'odd'", keeps: |number| number % 2 == 1 },
    Choice {
        condition: "number BETWEEN 100 AND 160 AND NOT parity = 'odd'",
        keeps: |n| n % 2 == 0 && (100..=160).contains(&n),
    },
    Choice { condition: "number IN (3, 350, 699) OR id = '512'", keeps: |n| [3, 350, 512, 699].contains(&n) },
    Choice { condition: "parity IS NULL", keeps: |_| false },
];

fn number(id: &str) -> i64 {
    id.parse().unwrap()
}

impl Choice {
    /// The search, narrowed by the condition, the closure, the ids, and two wider rules together.
    fn forms<'a, Q: Clone, S: Clone>(&self, search: &Search<'a, Q, S>) -> [Search<'a, Q, S>; 4] {
        let keeps = self.keeps;
        let by_property = move |entry: Entry<'_>| keeps(entry.property("number").unwrap().as_number().unwrap() as i64);
        let ids = |also: i64| (0..800).filter(move |&n| keeps(n) || n % 3 == also).map(|n| n.to_string());
        [
            search.clone().filter(self.condition.parse().unwrap()),
            search.clone().filter_with(by_property),
            search.clone().among(ids(-1)),
            search.clone().among(ids(0)).filter_with(move |it| keeps(number(it.id)) || number(it.id) % 3 == 1),
        ]
    }

    fn first(&self, all: &[(Text, f64)], k: usize) -> Vec<(Text, f64)> {
        all.iter().filter(|(id, _)| (self.keeps)(number(id))).take(k).cloned().collect()
    }
}

/// 700 numbered graphs in several segments, some deleted, and a query.
fn numbered(seed: u64) -> (Snapshot, Graph) {
    let mut world = World::with(seed, &[Kind::Number, Kind::Label], [2, 1]);
    let mut stored = world.collection(700);
    for (number, graph) in stored.iter_mut().enumerate() {
        graph.id = number.to_string().into();
        graph.set_property("number", number);
        graph.set_property("parity", ["even", "odd"][number % 2]);
    }
    let schema =
        if seed.is_multiple_of(2) { SchemaOptions::default().preset(Preset::Paper) } else { SchemaOptions::default() };
    let store = Store::options().segment_limit(300).temporary(schema).unwrap();
    add(&store, &stored);
    let mut batch = store.write().unwrap();
    stored.iter().step_by(25).for_each(|graph| batch.delete(&graph.id).unwrap());
    batch.commit().unwrap();
    (store.snapshot().unwrap(), world.sized(4, 5))
}

#[test]
fn a_search_is_narrowed_before_the_nearest_are_taken() {
    for_seeds(2, |seed| {
        let (snapshot, query) = numbered(seed);
        let list = |hits: edgematch::Hits| hits.into_iter().map(|hit| (hit.id, hit.distance)).collect::<Vec<_>>();
        let all = list(snapshot.search(&query).method(Method::Scan).nearest(usize::MAX).unwrap());
        let near = all.partition_point(|hit| hit.1 <= all[200].1);
        for method in Method::ALL.into_iter().filter(|&method| seed % 2 == 0 || method != Method::PaperFilter) {
            for choice in &CHOICES {
                for (form, search) in choice.forms(&snapshot.search(&query).method(method)).iter().enumerate() {
                    let what = format!("{method}, form {form} of {}", choice.condition);
                    for k in [1, 10, 1000] {
                        assert_eq!(list(search.nearest(k).unwrap()), choice.first(&all, k), "{what}");
                    }
                    assert_eq!(list(search.within(all[200].1).unwrap()), choice.first(&all[..near], near), "{what}");
                    let ranked = search.ranking().unwrap().take(5).map(|hit| hit.unwrap().id);
                    assert!(ranked.eq(choice.first(&all, 5).into_iter().map(|hit| hit.0)), "{what}");
                }
            }
        }
    });
}

#[test]
fn best_matches_are_narrowed_before_the_best_are_taken() {
    for_seeds(3, |seed| {
        let (snapshot, query) = numbered(seed);
        let search = snapshot.best_matches(&query).combine(Combine::ALL[seed as usize % 3]);
        let list =
            |hits: edgematch::Hits<edgematch::Match>| Vec::from_iter(hits.into_iter().map(|it| (it.id, it.score)));
        let all = list(search.clone().method(MatchMethod::Scan).top(usize::MAX).unwrap());
        for method in MatchMethod::ALL {
            for choice in &CHOICES {
                for (form, search) in choice.forms(&search.clone().method(method)).iter().enumerate() {
                    for k in [1, 10, 1000] {
                        let found = list(search.top(k).unwrap());
                        assert_eq!(found, choice.first(&all, k), "{method}, form {form} of {}", choice.condition);
                    }
                }
            }
        }
    });
}

#[test]
fn a_misspelled_property_is_refused_with_the_right_one() {
    let (store, mut graph) = (Store::temporary(SchemaOptions::default()).unwrap(), path("a", "x", [1, 2]));
    graph.set_property("class", "A");
    graph.set_property("mass", 12);
    let graphs = [graph];
    add(&store, &graphs);
    let snapshot = store.snapshot().unwrap();
    for (text, wanted) in
        [("clas = 'A'", Some("class")), ("mass > 0 OR NOT Class = 1", Some("class")), ("zzzzz = 1", None)]
    {
        let condition = || text.parse().unwrap();
        for error in [
            snapshot.search(&graphs[0]).filter(condition()).nearest(1).unwrap_err(),
            snapshot.search_batch(&graphs).filter(condition()).within(1.0).unwrap_err(),
            snapshot.best_matches(&graphs[0]).filter(condition()).top(1).unwrap_err(),
        ] {
            assert!(
                matches!(&error, Error::UnknownProperty { closest, .. } if closest.as_deref() == wanted),
                "{error}"
            );
        }
    }
}
