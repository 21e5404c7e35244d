//! The commands that change a store.

use serde_json::json;

use crate::{Folder, ids, line, parse, says};

#[test]
fn load_says_what_it_fitted_and_what_it_does_not_compare() {
    let (results, notes) = Folder::new().run("load s queries.smi --ignore order --weight element=2", 0);
    says(&notes, &["Fitted a schema to 3 graphs", "element (label, weight 2)", "not compared: edge.order"]);
    says(&results, &["added"]);
}

#[test]
fn a_taken_id_is_refused_skipped_or_replaced() {
    let folder = Folder::with_store();
    let more = [line("d", 1.0, 1.0), line("a", 7.0, 7.0)];
    folder.graphs("more.jsonl", &more);
    folder.fails("load s more.jsonl", &["more.jsonl, line 2", "`a`", "--on-conflict"]);
    assert_eq!(folder.json("info s")[0]["graphs"], 3);
    assert_eq!(folder.json("load s more.jsonl --on-conflict skip")[0]["skipped"], 1);
    assert_eq!(folder.json("load s more.jsonl --on-conflict replace")[0]["replaced"], 2);
    assert_eq!(parse(&folder.ok("export s"))[2..], more);
}

#[test]
fn skip_invalid_reports_each_record() {
    let folder = Folder::new();
    let mut text = line("text", 0.0, 0.0);
    text["nodes"][1]["x"] = "far".into();
    folder.write("in.jsonl", &format!("{}\n{{oops\n{text}\n{}\n", line("a", 0.0, 1.0), line("b", 1.0, 2.0)));
    let (results, notes) = folder.run("load s in.jsonl --skip-invalid --format json", 0);
    says(&notes, &["skipped: in.jsonl, line 2", "skipped: in.jsonl, line 3"]);
    assert_eq!(["added", "invalid"].map(|name| parse(&results)[0][name].clone()), [2, 2]);
    folder.fails("load t in.jsonl absent.jsonl --skip-invalid", &["error: absent.jsonl"]);
    assert!(!folder.path("t").exists());
}

#[test]
fn an_outgrown_schema_names_refit() {
    let folder = Folder::new();
    folder.graphs("near.jsonl", &(0..1000).map(|n| line(&n.to_string(), 0.0, 1.0)).collect::<Vec<_>>());
    folder.graphs("far.jsonl", &[line("far", 50.0, 100.0)]);
    folder.ok("load s near.jsonl");
    folder.fails("load s far.jsonl --weight x=2", &["refit"]);
    folder.fails("search s far.jsonl --weight x=2", &["refit"]);
    says(&folder.run("load s far.jsonl", 0).1, &["vertex.x", "refit"]);
    folder.ok("refit s --weight x=2");
    let x = &folder.json("info s")[0]["schema"]["vertex"][0];
    assert_eq!((&x["scale"], &x["weight"]), (&json!(100.0), &json!(2.0)));
}

#[test]
fn deletion_is_all_or_nothing() {
    let folder = Folder::with_store();
    folder.fails("delete s a nobody", &["`nobody`"]);
    assert_eq!(folder.json("delete s b b")[0], json!({"deleted": 1, "graphs": 2}));
    assert_eq!(folder.json("compact s")[0]["graphs"], 2);
    assert_eq!(folder.json("check s")[0]["sound"], true);
    assert_eq!(ids(&folder.json("search s --id a")[0]), ["a", "c"]);
}

#[test]
fn check_names_the_damaged_file() {
    let folder = Folder::new();
    folder.ok("load s molecules.smi");
    let files = folder.path("s").read_dir().unwrap().map(Result::unwrap);
    let largest = files.max_by_key(|file| file.metadata().unwrap().len()).unwrap();
    let mut bytes = std::fs::read(largest.path()).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(largest.path(), bytes).unwrap();
    folder.fails("check s", &[largest.file_name().to_str().unwrap()]);
}
