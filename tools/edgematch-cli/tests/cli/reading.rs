//! The commands that only read.

use std::fs::File;

use crate::{Folder, hits, ids, line, parse, says, texts};

#[test]
fn a_file_is_searched_without_a_store() {
    let folder = Folder::new();
    let answers = folder.json("search molecules.smi queries.smi -k 3");
    assert_eq!(answers.len(), 3);
    assert_eq!(answers[2]["hits"][0]["properties"]["smiles"], "CCOC(=O)C1CCN(C(=O)c2ccccc2Br)CC1");
    for answer in &answers {
        assert_eq!(ids(answer).len(), 3);
        assert!((3..2000).contains(&answer["stats"]["refined"].as_u64().unwrap()));
    }
    assert!(!folder.has_temporary_files());
}

#[test]
fn every_method_gives_the_scans_list() {
    let folder = Folder::new();
    folder.ok("load s molecules.smi");
    let scan = folder.json("search s queries.smi --method scan --threads 1");
    let radius = hits(&scan[0])[9].1;
    let within = folder.json(&format!("search s queries.smi --method scan --radius {radius}"));
    assert_eq!(hits(&within[0])[..10], hits(&scan[0]));
    for (store, method) in [("s", "auto"), ("s", "multistep"), ("s", "MTree"), ("molecules.smi", "mtree")] {
        for (goal, expected) in [("-k 10".into(), &scan), (format!("--radius {radius}"), &within)] {
            let found = folder.json(&format!("search {store} queries.smi --method {method} {goal} --threads 3"));
            assert!(found.iter().map(hits).eq(expected.iter().map(hits)), "{method} {goal}");
        }
    }
}

#[test]
fn queries_come_from_ids_folders_and_standard_input() {
    let folder = Folder::with_store();
    assert_eq!(ids(&folder.json("search s --id b")[0]), ["b", "a", "c"]);

    std::fs::create_dir(folder.path("many")).unwrap();
    let queries: Vec<_> = (0..500).map(|n| line(&format!("q{n}"), 5.0 * f64::from(n % 2), 8.0)).collect();
    folder.graphs("many/1.jsonl", &queries[..100]);
    folder.graphs("many/2.jsonl", &queries[100..]);
    let answers = folder.json("search s many -k 1");
    assert!(answers.iter().map(|answer| &answer["query"]).eq(queries.iter().map(|query| &query["graph"]["id"])));
    assert_eq!(hits(&answers[499]), [("c", 0.0)]);

    let input = File::open(folder.path("abc.jsonl")).unwrap();
    let piped = folder.command("search s - --radius 0 --format json").stdin(input).output().unwrap();
    assert_eq!(parse(&texts(piped, 0).0).iter().map(ids).collect::<Vec<_>>(), [["a"], ["b"], ["c"]]);
}

#[test]
fn a_directed_store_reads_queries_and_later_loads_as_directed() {
    let folder = Folder::new();
    let one_way = "t # one\nv 0 A\nv 1 B\ne 0 1 x\n";
    folder.write("one.gspan", one_way);
    folder.write("both.gspan", &format!("{}e 1 0 x\n", one_way.replace("one", "both")));
    folder.ok("load s one.gspan --directed");
    folder.ok("load s both.gspan");
    assert_eq!(ids(&folder.json("search s both.gspan --radius 0")[0]), ["both"]);
    assert_eq!(ids(&folder.json("search s one.gspan --radius 0")[0]), ["one"]);
}

#[test]
fn distance_fits_its_schema_to_both() {
    let folder = Folder::new();
    folder.graphs("a.json", &[line("a", 0.0, 4.0)]);
    folder.graphs("b.json", &[line("b", 3.0, 0.0)]);
    let distance = |options| folder.json(&format!("distance a.json b.json {options}"))[0]["distance"].as_f64().unwrap();
    assert!((distance("") - 0.25).abs() < 1e-4);
    assert!((distance("--weight vertex.x=2 --preset paper") - 0.5).abs() < 1e-4);
    assert!((distance("--directed --derive none") - 1.75).abs() < 1e-4);
    assert!((distance("--kind x=label --compare vertices") - 1.0).abs() < 1e-4);
    assert!(distance("--ignore x") == 0.0);
    folder.fails("distance a.json queries.smi", &["queries.smi", "several graphs"]);
}

#[test]
fn the_schema_that_info_prints_can_be_given() {
    let folder = Folder::with_store();
    let info = &folder.json("info s")[0];
    assert_eq!((&info["graphs"], &info["schema"]["vertex"][0]["name"]), (&3.into(), &"x".into()));
    says(&folder.ok("info s"), &["graphs", "vertex.x", "vertex.@degree"]);
    folder.write("schema.json", &folder.ok("info s --print-schema"));
    folder.graphs("far.jsonl", &[line("far", 100.0, 200.0)]);
    assert_eq!(folder.json("info far.jsonl --schema schema.json")[0]["schema"], info["schema"]);
}

#[test]
fn inspect_counts_and_says_what_it_left_out() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/pair.gspan", "t # pair\nv 0 A\nv 1 B\nv 2 B\ne 0 1 x\ne 1 0 x\n");
    folder.write("in/notes.doc", "notes");
    let (results, notes) = folder.run("inspect in --format json", 0);
    assert_eq!(["graphs", "vertices", "edges"].map(|name| parse(&results)[0][name].clone()), [1, 3, 1]);
    says(&notes, &["Merged 1 row", "notes.doc"]);
}

#[test]
fn bench_holds_every_method_against_the_scan() {
    let folder = Folder::new();
    let rows = folder.json("bench molecules.smi --preset paper --sample 3 --time-limit 600");
    assert!(rows.iter().map(|row| &row["method"]).eq([
        "scan",
        "auto",
        "multistep",
        "mtree",
        "paper-filter",
        "scan",
        "auto",
        "a0ws"
    ]));
    assert!(rows.iter().map(|row| &row["command"]).eq(["search"; 5].into_iter().chain(["match"; 3])));
    assert!(rows.iter().all(|row| row["agrees"] == true && row["queries"] == 3));
    assert_eq!(rows[0]["refined"], 2000.0);
    assert!(rows[1]["refined"].as_f64() < rows[4]["refined"].as_f64());
    assert_eq!(folder.json("bench queries.smi queries.smi --radius 1").len(), 4);
}

#[test]
fn bench_out_of_time_claims_no_agreement() {
    let (results, notes) = Folder::new().run("bench molecules.smi --time-limit 1e-9 --format json", 0);
    assert!(parse(&results).iter().all(|row| row["queries"] == 0 && row["agrees"].is_null()));
    says(&notes, &["scan finished no query"]);
}
