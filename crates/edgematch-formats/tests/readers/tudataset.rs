use edgematch_formats::Cause;
use tempfile::TempDir;

use crate::{case, folder, graphs, ids, labels, refusal};

/// Graphs 2 and 4 are empty, and the edges are not grouped by graph.
fn set(changes: &[(&'static str, &'static str)]) -> TempDir {
    let mut files = vec![
        ("S/S_A.txt", "4, 3\n1, 2\n3, 4\n2, 1\n"),
        ("S/S_graph_indicator.txt", "1\n1\n3\n3\n\n"),
        ("S/S_graph_labels.txt", "a\nb\nc\nd"),
        ("S/S_graph_attributes.txt", "1\n2\n3\n4.5\n"),
        ("S/S_node_labels.txt", "0, 5\n1, 6\n2, 7\n3, 8\n"),
        ("S/S_edge_attributes.txt", "1.5, nan\n0.0, 2\n-1.5, nan\n-0.0, 2.0\n"),
        ("S/README.txt", "the data"),
    ];
    files.extend(changes);
    folder(&files)
}

#[test]
fn both_directions_are_one_edge() {
    let (read, twins) = (graphs(case("TU_BOTH")), graphs(case("tu.jsonl")));
    assert_eq!(read.len(), 3);
    for ((graph, twin), class) in read.iter().zip(&twins).zip(["1", "-1", "1"]) {
        assert_eq!((graph.ends(), graph.property("class")), (twin.ends(), Some(&class.into())));
        assert_eq!(labels(graph.vertices(), "label"), labels(twin.vertices(), "label"));
        assert_eq!(labels(graph.edges(), "label"), labels(twin.edges(), "label"));
    }
    assert_eq!(graphs(case("TU_BOTH/TU_BOTH_A.txt")), read);
}

#[test]
fn a_short_file_is_refused_with_both_counts() {
    let error = refusal(case("TU_SHORT"), &["node_labels", "6", "7", "graph_indicator"]);
    assert!(!error.is_record() && matches!(error.cause(), Cause::RowCount { found: 6, expected: 7, .. }));
}

#[test]
fn gaps_columns_and_scattered_edges() {
    let folder = set(&[]);
    assert_eq!(ids(&folder), ["S#1", "S#2", "S#3", "S#4"]);
    assert_eq!(ids(folder.path().join("S")), ["1", "2", "3", "4"]);
    let graphs = graphs(&folder);
    let sizes: Vec<_> = graphs.iter().map(|graph| (graph.vertices().len(), graph.edges().len())).collect();
    assert_eq!(sizes, [(2, 1), (0, 0), (2, 2), (0, 0)]);
    assert_eq!(graphs[2].ends(), [[1, 0], [0, 1]]);
    assert_eq!(labels(graphs[2].edges(), "a0"), ["1.5", "-1.5"]);
    assert_eq!(labels(graphs[2].edges(), "a1"), ["", ""]);
    assert_eq!(labels(graphs[2].vertices(), "label1"), ["7", "8"]);
    assert_eq!(graphs[3].properties(), [("class".into(), "d".into()), ("a0".into(), 4.5.into())]);
}

#[test]
fn other_separators_read_alike() {
    for rows in ["4;3\r\n1;2\r\n3;4\r\n2;1", "\u{feff}4\t3\n1\t2\n\n3\t4\n2\t1", " 4  3\n1 2\n3 4\n2 1 "] {
        assert_eq!(graphs(set(&[("S/S_A.txt", rows)])), graphs(set(&[])));
    }
}

#[test]
fn numbers_from_numpy_or_a_spreadsheet_read_alike() {
    let ends = ("S/S_A.txt", "4.000e+00,3.0\n\"1\",\" 2\"\n3,4,\n2,1E+00");
    let labels = ("S/S_node_labels.txt", "0.0 5.000e+00\n1 6\n2 7\n3 8");
    assert_eq!(graphs(set(&[ends, labels])), graphs(set(&[])));
}

#[test]
fn faults_name_their_file_and_line() {
    for (file, content, word) in [
        ("S/S_A.txt", "1, 2\n1, 3\n", "line 2: an edge ends at vertex 3"),
        ("S/S_A.txt", "9, 1\n", "line 1: an edge ends at vertex 9"),
        ("S/S_A.txt", "0, 1\n", "counted from 1"),
        ("S/S_graph_indicator.txt", "1\n3\n1\n3\n", "line 3: graph 1 follows graph 3"),
        ("S/S_graph_labels.txt", "a\nb\n", "2 rows"),
        ("S/S_node_labels.txt", "0, 1\n0\n0, 1\n0, 1\n", "line 2, graph 1: the row has 1 values"),
        ("S/S_node_attributes.txt", "1\n2\n3\ninf\n", "line 4, graph 3: `a0` holds infinity"),
        ("S/S_node_attributes.txt", "1,5;2\n1;2\n1;2\n1;2\n", "\"1,5\""),
    ] {
        refusal(set(&[(file, content)]), &[&file[2..], word]);
    }
    refusal(folder(&[("S_graph_indicator.txt", "1")]), &["S_A.txt"]);
    refusal(folder(&[("S_graph_indicator.txt", "99999999999"), ("S_A.txt", "")]), &["limit"]);
}
