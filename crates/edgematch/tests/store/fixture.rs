//! A store of the present format that is kept in the repository. `EDGEMATCH_WRITE_FIXTURE=1` writes it anew.

use std::fs;
use std::path::Path;

use edgematch::{Control, Graph, SchemaOptions, Store, Value};

use crate::answers::{Answer, assert_agrees, by_every_method};
use crate::{add, graph, options, place};

/// A graph with a number, a label, a vector and a missing value.
fn varied(seed: usize) -> Graph {
    let mut graph = graph(&format!("g{seed}"), seed);
    let position = Value::from(vec![Value::from(seed as f64 / 8.0), Value::from(seed % 5)]);
    graph.add_vertex([("at", position), ("label", ["C", "N", "O"][seed % 3].into())]);
    graph.add_edge(seed % 4, 3, [("kind", "tie")]).unwrap();
    graph
}

fn expected() -> Vec<Graph> {
    let mut graphs: Vec<_> = (0..62).filter(|seed| ![3, 7].contains(seed)).map(varied).collect();
    graphs[0].set_property("mark", "changed");
    graphs
}

fn answers(folder: &Path) -> Vec<Answer> {
    let snapshot = Store::open(folder.join("store")).unwrap().snapshot().unwrap();
    snapshot.check(&Control::new()).unwrap();
    assert_agrees(&snapshot, &expected(), 5);
    [2, 70].iter().flat_map(|&seed| by_every_method(&snapshot, &varied(seed), 5)).map(Result::unwrap).collect()
}

/// Two segments, a deletion in the manifest, and every kind of change in the log.
fn write(folder: &Path) {
    fs::create_dir(folder).unwrap();
    let store = options().segment_limit(40).create_on_commit(folder.join("store"), SchemaOptions::default()).unwrap();
    let mut batch = store.write().unwrap();
    batch.extend((0..60).map(varied)).unwrap();
    batch.delete("g3").unwrap();
    batch.commit().unwrap();
    add(&store, &[varied(60)]);
    let mut batch = store.write().unwrap();
    batch.add(varied(61)).unwrap();
    batch.delete("g7").unwrap();
    batch.set_properties("g0", [("mark", "changed")]).unwrap();
    batch.commit().unwrap();
    fs::write(folder.join("answers.json"), serde_json::to_string(&answers(folder)).unwrap() + "\n").unwrap();
    fs::write(folder.join(".gitattributes"), "store/* binary\n").unwrap();
}

fn verify(folder: &Path) {
    let stored: Vec<Answer> = serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap()).unwrap();
    assert_eq!(answers(folder), stored);
}

#[test]
fn the_fixture_has_its_graphs_and_answers() {
    let ((_parent, new), kept) = (place(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixture"));
    write(&new);
    verify(&new);
    if std::env::var_os("EDGEMATCH_WRITE_FIXTURE").is_some_and(|value| value == "1") {
        kept.exists().then(|| fs::remove_dir_all(&kept).unwrap());
        write(&kept);
    }
    verify(&kept);
}
