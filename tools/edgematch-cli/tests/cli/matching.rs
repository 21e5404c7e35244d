//! `match` and `--where`.

use serde_json::{Value, json};

use crate::{Folder, ids, parse, says, texts};

fn scores(answer: &Value) -> Vec<(&str, f64)> {
    let hits = answer["hits"].as_array().unwrap();
    hits.iter().map(|hit| (hit["id"].as_str().unwrap(), hit["score"].as_f64().unwrap())).collect()
}

fn run_where(folder: &Folder, words: &str, condition: &str, code: i32) -> (String, String) {
    texts(folder.command(words).args(["--format", "json", "--where", condition]).output().unwrap(), code)
}

#[test]
fn every_method_of_match_gives_the_scans_list() {
    let folder = Folder::new();
    folder.ok("load s molecules.smi");
    for combine in ["mean", "MIN", "product"] {
        let scan = folder.json(&format!("match s queries.smi -k 4 --combine {combine} --method scan"));
        assert_eq!((scores(&scan[2]).len(), &scan[2]["stats"]["candidates"]), (4, &json!(2000)));
        for (store, method) in [("s", "auto"), ("molecules.smi", "a0ws")] {
            let found = folder.json(&format!("match {store} queries.smi -k 4 --combine {combine} --method {method}"));
            assert!(found.iter().map(scores).eq(scan.iter().map(scores)), "{method} {combine}");
        }
    }
}

#[test]
fn pairs_name_the_components_by_their_ids() {
    let folder = Folder::with_store();
    let nodes = json!([{"id": "far", "x": 8}, {"id": "near", "x": 5}, {"id": "odd", "x": 0}]);
    folder.graphs("q.json", &[json!({"nodes": nodes, "edges": []})]);
    let best = &folder.json("match s q.json -k 1 --pairs")[0]["hits"][0];
    assert!(best["id"] == "c" && (best["score"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-5);
    assert_eq!(best["pairs"][0], json!({"query": "far", "hit": 1, "similarity": 1.0}));
    assert_eq!(best["pairs"][2], json!({"query": "odd", "hit": null, "similarity": 0.0}));
    says(&folder.ok("match s q.json --pairs"), &["score", "far→1 near→0 odd→-"]);
    says(&folder.ok("match s q.json --pairs --format csv"), &["query,rank,id,score,pairs,class", "far→1"]);
}

#[test]
fn a_query_without_components_is_named_with_its_line() {
    let folder = Folder::with_store();
    folder.graphs(
        "q.jsonl",
        &[crate::line("fine", 0.0, 1.0), json!({"graph": {"id": "void"}, "nodes": [], "edges": []})],
    );
    folder.fails("match s q.jsonl", &["q.jsonl", "2", "void", "no components"]);
    folder.fails("match abc.jsonl --id a --ignore x", &["no vertex attribute"]);
    assert!(folder.json("bench s q.jsonl --only match").iter().all(|row| row["queries"] == 1));
    says(&folder.run("bench abc.jsonl --ignore x", 0).1, &["match is left out"]);
}

#[test]
fn where_applies_before_the_best_are_taken() {
    let folder = Folder::with_store();
    let first = |words| parse(&run_where(&folder, words, "class = 'line' AND id NOT IN ('a', 'b')", 0).0).remove(0);
    assert_eq!(ids(&first("search s --id a -k 1")), ["c"]);
    assert_eq!(scores(&first("match s --id a -k 1"))[0].0, "c");
    for command in ["search s --id a", "match s abc.jsonl"] {
        says(&run_where(&folder, command, "clas = 'line'", 1).1, &["`clas`", "did you mean `class`"]);
        says(&run_where(&folder, command, "class = line", 2).1, &["--where", "character 9", "single quotes"]);
    }
}
