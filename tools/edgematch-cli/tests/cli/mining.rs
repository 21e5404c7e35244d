//! `join`, `cluster`, `matrix`, `classify` and `tune`.

use serde_json::{Value, json};

use crate::{Folder, parse, says};

fn point(id: &str, class: &str, x: f64, noise: f64) -> Value {
    json!({"graph": {"id": id, "class": class}, "nodes": [{"id": 0, "x": x, "noise": noise}], "edges": []})
}

/// The store `s` of points on an axis of length 64, named by their places, in which the distance is the gap over 64.
fn axis(places: &[u32]) -> Folder {
    let (folder, class) = (Folder::new(), |x: u32| if x < 30 { "left" } else { "right" });
    let points: Vec<_> = places.iter().map(|&x| point(&format!("p{x}"), class(x), x.into(), 0.0)).collect();
    folder.graphs("points.jsonl", &points);
    folder.ok("load s points.jsonl --compare vertices");
    folder
}

/// Two classes that `x` tells apart by a little, beside a `noise` that spans its range.
fn noisy(count: usize, seed: u64) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut x = |n: usize| if n == 0 { -500.0 } else { (n % 2) as f64 + 0.2 * random.f64() };
    let points: Vec<_> = (0..count).map(&mut x).collect();
    let named = |(n, x): (usize, f64)| point(&format!("g{seed}.{n}"), ["even", "odd"][n % 2], x, random.f64());
    points.into_iter().enumerate().map(named).collect()
}

#[test]
fn join_lists_each_near_pair_once() {
    let folder = axis(&[0, 1, 2, 40, 41, 64]);
    let pairs = |options: &str| {
        let found = folder.json(&format!("join s --radius 0.015625 {options}"));
        assert!(found.iter().all(|pair| pair["distance"] == 0.015625));
        let mut pairs: Vec<_> =
            found.iter().map(|pair| format!("{}{}", pair["a"], pair["b"]).replace('"', "")).collect();
        pairs.sort();
        pairs
    };
    assert_eq!(pairs(""), ["p0p1", "p1p2", "p40p41"]);
    assert_eq!(pairs("--where class='right'"), ["p40p41"]);
    assert_eq!(folder.ok("join s --radius 0 --format csv"), "a,b,distance\n");
    folder.run("join s", 2);
}

#[test]
fn cluster_gives_sizes_representatives_and_noise() {
    let folder = axis(&[0, 1, 2, 3, 40, 41, 42, 64]);
    let graphs = folder.json("cluster s --radius 0.015625 --min-points 3");
    assert_eq!(graphs[0], json!({"id": "p0", "cluster": 0, "core": false, "size": 4, "representative": "p1"}));
    assert_eq!(graphs[5], json!({"id": "p41", "cluster": 1, "core": true, "size": 3, "representative": "p41"}));
    assert_eq!(graphs[7]["cluster"], Value::Null);
    let (table, notes) = folder.run("cluster s --min-points 3", 0);
    says(&notes, &["Chose the radius 0.03125"]);
    says(&table, &["2 clusters, and 1 of 8 graphs as noise"]);
}

#[test]
fn the_chosen_radius_parts_groups_that_touch() {
    // Four dense groups, which sparser points bridge, and far outliers that push the knee past those.
    let dense = (0..4).flat_map(|group| (0..20).map(move |n| f64::from(100 * group + n)));
    let bridges = (0..3).flat_map(|group| (3..10).map(move |n| f64::from(100 * group + 10 * n)));
    let places = dense.chain(bridges).chain([5e3, 1e4, 2e4]);
    let folder = Folder::new();
    folder.graphs("p.jsonl", &places.map(|x| point(&format!("p{x}"), "", x, 0.0)).collect::<Vec<_>>());
    let graphs = folder.json("cluster p.jsonl");
    let clusters: std::collections::HashSet<_> =
        (0..4).map(|group| graphs[20 * group + 10]["cluster"].as_u64().unwrap()).collect();
    assert_eq!(clusters.len(), 4);
}

#[test]
fn matrix_writes_float64_with_its_ids() {
    let folder = axis(&[64, 0, 16]);
    assert_eq!(folder.json("matrix s -o d.npy"), [json!({"matrix": "d.npy", "ids": "d.ids.json"})]);
    let bytes = std::fs::read(folder.path("d.npy")).unwrap();
    let values: Vec<_> = bytes[128..].as_chunks().0.iter().map(|&value| f64::from_le_bytes(value)).collect();
    assert_eq!(values, [0.0, 1.0, 0.75, 1.0, 0.0, 0.25, 0.75, 0.25, 0.0]);
    let ids: Value = serde_json::from_slice(&std::fs::read(folder.path("d.ids.json")).unwrap()).unwrap();
    assert_eq!(ids, json!(["p64", "p0", "p16"]));
    folder.fails("matrix s -o nowhere/d.npy", &["nowhere"]);
}

#[test]
fn classify_votes_and_scores() {
    let folder = axis(&[0, 1, 29, 31, 63, 64]);
    says(&folder.ok("classify s --by class"), &["Accuracy: 66.7% (4 of 6)"]);
    let mut unknown = point("unknown", "", 60.0, 0.0);
    unknown["graph"]["class"] = Value::Null;
    folder.graphs("q.jsonl", &[point("known", "left", 2.0, 0.0), unknown]);
    let (lines, notes) = folder.run("classify s q.jsonl --by class -k 3 --format json", 0);
    assert_eq!(parse(&lines)[1], json!({"query": "unknown", "predicted": "right", "actual": null, "votes": 3}));
    says(&notes, &["100.0% (1 of 1)"]);
    folder.fails("classify s --by clas", &["clas", "class"]);
    folder.write("bad.jsonl", r#"{"nodes":[{"id":0,"x":"text"}],"edges":[]}"#);
    folder.fails("classify s bad.jsonl --by class", &["bad.jsonl"]);
}

#[test]
fn tune_learns_a_schema_that_refit_and_load_take() {
    let folder = Folder::new();
    folder.graphs("train.jsonl", &noisy(60, 1));
    folder.graphs("valid.jsonl", &noisy(20, 2));
    folder.graphs("test.jsonl", &noisy(40, 3));
    folder.ok("load s train.jsonl");
    let right = |store: &str| {
        let votes = folder.json(&format!("classify {store} test.jsonl --by class"));
        votes.iter().filter(|vote| vote["predicted"] == vote["actual"]).count()
    };
    assert!(right("s") < 34);
    let report = &folder.json("tune s valid.jsonl --by class -o one.json --threads 1")[0];
    assert!(report["loss"].as_f64() < report["loss_before"].as_f64() && report["graphs"] == 80, "{report}");
    folder.ok("tune s valid.jsonl --by class -o three.json --threads 3");
    assert_eq!(std::fs::read(folder.path("one.json")).unwrap(), std::fs::read(folder.path("three.json")).unwrap());
    folder.ok("refit s --schema one.json");
    folder.ok("load t train.jsonl --schema one.json");
    assert_eq!([right("s"), right("t")], [40, 40]);
    assert!(!folder.has_temporary_files());
}

#[test]
fn tune_keeps_a_chosen_comparison_and_never_does_worse() {
    let folder = Folder::new();
    let alike = (0..12).map(|n| point(&format!("g{n}"), ["a", "b"][n % 2], 1.0, 1.0));
    folder.graphs("alike.jsonl", &alike.collect::<Vec<_>>());
    let (_, notes) = folder.run("tune alike.jsonl --by class -o same.json", 0);
    says(&notes, &["Nothing better was found"]);
    let read = |name| serde_json::from_slice::<Value>(&std::fs::read(folder.path(name)).unwrap()).unwrap();
    assert_eq!(read("same.json"), folder.json("info alike.jsonl")[0]["schema"]);
    folder.graphs("train.jsonl", &noisy(30, 1));
    folder.ok("tune train.jsonl --compare edges --by class -o edges.json");
    assert_eq!(read("edges.json")["compare"], "edges");
}

#[test]
fn tune_refuses_what_teaches_nothing() {
    let folder = axis(&[0, 1, 64]);
    folder.fails("tune s --by class --where class='left' -o t.json", &["fewer than two values"]);
    folder.fails("tune s --by class -o nowhere/t.json", &["nowhere"]);
    folder.write("bare.jsonl", r#"{"nodes":[{"id":0,"x":1}],"edges":[]}"#);
    folder.fails("tune s bare.jsonl --by class -o t.json", &["validation set", "class"]);
    assert!(!folder.path("t.json").exists());
}
