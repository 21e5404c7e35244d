//! `explain`, and the option `-o`.

use serde_json::json;

use crate::{Folder, hits, line, says};

fn read(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn an_explanation_adds_up_to_the_distance_of_the_search() {
    let folder = Folder::with_store();
    folder.graphs("q.json", &[line("q", 8.0, 4.0)]);
    let why = &folder.json("explain s q.json c")[0];
    assert_eq!(hits(&folder.json("search s q.json -k 1")[0]), [("c", 0.125)]);
    assert_eq!([&why["distance"], &why["pairs"][0]["cost"], &why["pairs"][0]["attributes"]["vertex.x"]], [0.125; 3]);
    assert_eq!(why["pairs"][0]["b"], json!({"edge": 0, "source": 0, "target": 1}));
    assert_eq!(folder.ok("explain s q.json c --format csv"), "a,b,cost,vertex.x\n0 – 1,1 – 0,0.125,0.125\n");
    says(&folder.ok("explain s a a"), &["Distance 0: 1 pair alike"]);
}

#[test]
fn every_report_is_written() {
    let folder = Folder::with_store();
    folder.ok("explain s a b -o why.SVG");
    assert!(read(&folder, "why.SVG").starts_with("<svg"));
    folder.write("two.smi", "Oc1ccccc1 phenol\nCCO ethanol\n");
    let commands =
        ["explain two.smi --smiles Nc1ccccc1 phenol", "search s --id a", "match s --id a -k 2", "cluster s --radius 1"];
    for (command, figures) in commands.into_iter().zip([2, 4, 3, 3]) {
        folder.ok(&format!("{command} -o page.html"));
        assert_eq!(read(&folder, "page.html").matches("<figure").count(), figures, "{command}");
    }
}

#[test]
fn what_cannot_be_explained_or_written_is_refused() {
    let folder = Folder::with_store();
    folder.fails("explain s nothing a", &["nothing", "neither"]);
    folder.fails("explain s a nothing", &["nothing"]);
    folder.fails("explain s abc.jsonl a", &["abc.jsonl", "several"]);
    says(&folder.run("explain s a", 2).1, &["two graphs"]);
    says(&folder.run("explain s a b -o why.png", 2).1, &[".html or .svg"]);
    says(&folder.run("search s --id a -o gone/hits.html", 2).1, &["folder does not exist"]);
}
