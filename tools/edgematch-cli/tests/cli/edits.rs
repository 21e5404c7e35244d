//! `--distance edit`.

use serde_json::{Value, json};

use crate::{Folder, hits, parse, says};

fn graph(id: &str, size: usize, edges: impl Iterator<Item = (usize, usize)>) -> Value {
    let nodes: Vec<_> = (0..size).map(|id| json!({"id": id, "label": "C"})).collect();
    let edges: Vec<_> = edges.map(|(source, target)| json!({"source": source, "target": target})).collect();
    json!({"graph": {"id": id}, "nodes": nodes, "edges": edges})
}

fn ring(id: &str, size: usize) -> Value {
    graph(id, size, (0..size).map(|at| (at, (at + 1) % size)))
}

#[test]
fn it_tells_apart_what_matching_cannot() {
    let folder = Folder::new();
    let triangles = graph("triangles", 6, (0..6).map(|at| (at, at / 3 * 3 + (at + 1) % 3)));
    folder.graphs("all.jsonl", &[ring("six", 6), triangles, ring("copy", 6), ring("five", 5)]);
    assert_eq!(folder.json("join all.jsonl --radius 0").len(), 3);
    assert_eq!(
        folder.json("join all.jsonl --radius 0 --distance edit"),
        [json!({"a": "six", "b": "copy", "distance": 0.0})]
    );
    let answer = &folder.json("search all.jsonl --id six --distance edit --path")[0];
    assert_eq!(hits(answer), [("six", 0.0), ("copy", 0.0), ("triangles", 4.0), ("five", 4.0)]);
    assert_eq!(answer["undecided"], json!([]));
    let costs = answer["hits"][3]["path"].as_array().unwrap().iter().map(|edit| edit["cost"].as_f64().unwrap());
    assert_eq!(costs.sum::<f64>(), 4.0);
    folder.run("search all.jsonl --id six --budget 5", 2);
}

#[test]
fn distance_lists_its_edits() {
    let folder = Folder::new();
    folder.graphs("a.json", &[ring("ring", 3)]);
    folder.graphs("b.json", &[graph("path", 3, [(0, 1), (1, 2)].into_iter())]);
    assert_eq!(folder.json("distance a.json b.json --distance edit")[0]["distance"], 1.0);
    says(&folder.ok("distance a.json b.json --distance edit --path"), &["keep", "delete  edge"]);
    says(&folder.ok("distance b.json a.json --distance edit --path --format csv"), &["insert edge"]);
}

#[test]
fn a_spent_budget_lists_the_undecided_and_goes_on() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let mut hard = |id| graph(id, 24, (0..24).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|_| random.bool()));
    let (one, two) = (hard("one"), hard("two"));
    folder.graphs("all.jsonl", &[one.clone(), two.clone(), ring("small", 3)]);
    let options = "--distance edit --budget 1 --radius 60";
    let (lines, notes) = folder.run(&format!("search all.jsonl --id one --id small {options} --format json"), 1);
    let answers = parse(&lines);
    let left = &answers[0]["undecided"][0];
    assert!(left["id"] == "two" && left["lower"].as_f64() < left["upper"].as_f64(), "{left}");
    assert_eq!([hits(&answers[0]), hits(&answers[1])], [[("one", 0.0)], [("small", 0.0)]]);
    says(&notes, &["1 pair undecided", "--budget"]);
    says(&folder.run(&format!("join all.jsonl {options}"), 1).1, &["Undecided", "`one`", "`two`"]);
    folder.graphs("a.json", &[one]);
    folder.graphs("b.json", &[two]);
    let (line, _) = folder.run("distance a.json b.json --distance edit --budget 1 --format json", 1);
    assert_eq!(parse(&line)[0]["undecided"][0]["id"], "two");
}
