//! What the fuzz targets share. No input may panic, and every graph that is read must survive being stored.

use edgematch_formats::{ReadOptions, read, write_json};
use edgematch_graph::{Graph, record};

/// The file that is joined as a table of properties.
pub const PROPERTIES: &str = "properties.csv";

/// The files of a TUDataset.
pub const TUDATASET: [&str; 8] = [
    "S_A.txt",
    "S_graph_indicator.txt",
    "S_node_labels.txt",
    "S_edge_labels.txt",
    "S_graph_labels.txt",
    "S_node_attributes.txt",
    "S_edge_attributes.txt",
    "S_graph_attributes.txt",
];

/// Gaps in a TUDataset let a few bytes stand for a million empty graphs.
const MOST_GRAPHS: usize = 1000;

/// Reads a folder of these files, whose contents are the parts of `data` between form feeds.
pub fn together(names: &[&str], data: &[u8]) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, content) in names.iter().zip(data.splitn(names.len(), |&byte| byte == b'\x0c')) {
        std::fs::write(folder.path().join(name), content).expect("a temporary file");
    }
    let properties = Some(folder.path().join(PROPERTIES)).filter(|path| path.exists());
    for outcome in read(&[&folder], &ReadOptions { properties, ..ReadOptions::default() }).take(MOST_GRAPHS) {
        match outcome {
            Ok(record) => check(&record.graph),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
}

/// Reads `data` under each of these names.
pub fn each_of(names: &[&str], data: &[u8]) {
    names.iter().for_each(|name| together(&[name], data));
}

/// Reads `data` as a store's binary record.
pub fn record(data: &[u8]) {
    _ = (record::id(data), record::properties(data), record::property(data, "class"));
    if let Ok(graph) = record::decode(data) {
        check(&graph);
    }
}

fn check(graph: &Graph) {
    // A record states any number of bare vertices in a few bytes, and JSON has to spell out each.
    if graph.vertices().len() <= 1 << 16 {
        _ = write_json(graph, &mut std::io::sink());
    }
    // Bytes are compared, since NaN does not equal itself.
    let (mut first, mut second) = (Vec::new(), Vec::new());
    record::encode(graph, &mut first);
    record::encode(&record::decode(&first).expect("a record that was just written"), &mut second);
    assert_eq!(first, second);
}
