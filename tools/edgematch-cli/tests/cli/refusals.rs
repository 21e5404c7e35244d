//! Bad input exits 1 and names its cause; wrong usage exits 2.

use serde_json::json;

use crate::{Folder, line};

/// A first load of a good record and then `record` must fail, and leave nothing.
#[track_caller]
fn refuses(record: &str, options: &str, causes: &[&str]) {
    let folder = Folder::new();
    folder.write("in.jsonl", &format!("{}\n{record}\n", line("good", 0.0, 1.0)));
    folder.fails(&format!("load s in.jsonl {options}"), causes);
    assert!(!folder.path("s").exists());
    folder.fails(&format!("search in.jsonl queries.smi {options}"), causes);
    assert!(!folder.has_temporary_files());
}

#[test]
fn a_bad_record_is_named_by_file_and_line() {
    for (record, cause) in [
        (r#"{"nodes":[{"id":0}"#, "EOF"),
        (r#"{"nodes":[{"id":0}],"edges":[{"source":0,"target":7}]}"#, "vertex 7"),
        (r#"{"nodes":[{"id":0,"x":Infinity}],"edges":[]}"#, "infinity"),
        (r#"{"nodes":[{"id":0,"x":1e999}],"edges":[]}"#, "infinity"),
        (r#"{"graph":{"id":"good"},"nodes":[],"edges":[]}"#, "repeated"),
        (r#"{"nodes":[{"id":0,"x":"left"}],"edges":[]}"#, "number"),
        (r#"{"directed":true,"nodes":[],"edges":[]}"#, "--directed"),
    ] {
        refuses(record, "", &["in.jsonl, line 2", cause]);
    }
}

#[test]
fn the_limit_on_edges_is_stated() {
    let with_edges = |edges| json!({"nodes": [{"id": 0}], "edges": vec![json!({"source": 0, "target": 0}); edges]});
    refuses(&with_edges(25_001).to_string(), "", &["in.jsonl, line 2", "limit is 25000"]);
    let folder = Folder::new();
    folder.graphs("large.jsonl", &[with_edges(16_000)]);
    assert_eq!(folder.json("load s large.jsonl")[0]["added"], 1);
}

#[test]
fn a_bad_schema_is_refused() {
    refuses("", "--weight x=-1", &["\"x\"", "negative"]);
    refuses("", "--weight x=0 --derive none", &["nothing is compared"]);
    refuses("", "--weight xx=2", &["did you mean \"x\""]);
    refuses("", "--schema absent.json", &["absent.json"]);
    let folder = Folder::new();
    folder.write("other.json", r#"{"vertex": [{"name": "color", "kind": "label"}]}"#);
    folder.fails("load s queries.smi --schema other.json", &["queries.smi, line 1", "vertex.color"]);
}

#[test]
fn an_empty_first_load_leaves_nothing() {
    let folder = Folder::new();
    folder.write("empty.jsonl", "\n");
    folder.write("bad.jsonl", "{oops\n");
    folder.fails("load s empty.jsonl", &["empty.jsonl", "no graph"]);
    folder.fails("load s bad.jsonl --skip-invalid", &["bad.jsonl", "no graph"]);
    assert!(!folder.path("s").exists());
}

#[test]
fn a_folder_that_is_not_a_store_is_left_alone() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("letters")).unwrap();
    folder.write("letters/dear.doc", "Dear reader");
    for words in ["load letters queries.smi", "search letters queries.smi", "check letters", "delete letters a"] {
        folder.fails(words, &["letters", "not an edgematch store"]);
    }
    assert_eq!(folder.path("letters").read_dir().unwrap().count(), 1);
    folder.fails("info absent", &["absent", "no store"]);
}

#[test]
fn a_bad_query_is_named() {
    let folder = Folder::with_store();
    let mut text = line("text", 0.0, 0.0);
    text["nodes"][0]["x"] = "left".into();
    folder.graphs("q.jsonl", &[line("fine", 0.0, 1.0), text]);
    folder.write("empty.jsonl", "");
    folder.fails("search s q.jsonl", &["q.jsonl, line 2", "\"x\""]);
    folder.fails("search s empty.jsonl", &["empty.jsonl", "no graph"]);
    folder.fails("search s --id nobody", &["`nobody`"]);
}

#[test]
fn wrong_usage_exits_2() {
    let folder = Folder::new();
    for words in [
        "",
        "load s",
        "search s",
        "search - -",
        "search s q --id a",
        "search s q -k 0",
        "search s q -k 3 --radius 1",
        "search s q --radius -1",
        "search s q --radius NaN",
        "search s q --method guess",
        "load s in --weight x",
        "load s in --kind x=color",
        "load s in --directed --undirected",
        "info s --format xml",
        "info s --threads 0",
        "bench s --time-limit 0",
    ] {
        let (results, notes) = folder.run(words, 2);
        assert!(results.is_empty() && !notes.is_empty(), "{words}");
    }
}
