use std::collections::HashSet;

use edgematch_formats::{ReadOptions, read};

use crate::{folder, graphs, labels, outcomes, refusal};

#[test]
fn graphs_have_ids_and_labels() {
    let text = "# made by hand\nt # 7 * 12\nv 1 C\n\nV 2 O\ne 1 2 d\ne 2 1 d\nt # 8\nt\nv 0\nt # -1\n";
    for end in ["\n", "\r\n", "\r"] {
        let graphs = graphs(folder(&[("g.txt", text.replace('\n', end))]));
        assert_eq!(graphs.iter().map(|graph| graph.id.as_str()).collect::<Vec<_>>(), ["7", "8", "g.txt#3"]);
        assert_eq!(labels(graphs[0].vertices(), "label"), ["C", "O"]);
        assert_eq!(labels(graphs[0].vertices(), "id"), ["1", "2"]);
        assert_eq!((graphs[0].ends(), graphs[0].property("note")), (&[[0, 1]][..], Some(&"* 12".into())));
        assert_eq!((graphs[1].vertices().len(), graphs[2].vertices().len()), (0, 1));
    }
}

#[test]
fn a_bad_line_costs_only_its_graph() {
    for (bad, word) in [("e 0 9 x", "vertex 9"), ("v 0 y", "repeated"), ("v 1 a b", "v 1 a b"), ("e 0", "expected")] {
        let folder = folder(&[("g.txt", format!("t # a\r\nv 0 x\r\n\r\n{bad}\r\nt # b\r\n"))]);
        assert!(refusal(&folder, &["line 4", word]).is_record());
        assert_eq!(outcomes(&folder)[1].as_ref().unwrap().id, "b");
    }
}

#[test]
fn merging_keeps_the_first_of_equal_rows() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let rows: Vec<_> =
            (0..rng.usize(..40)).map(|_| ([rng.u32(..4), rng.u32(..4)], rng.u8(..3).to_string())).collect();
        let lines: Vec<_> =
            rows.iter().map(|([source, target], label)| format!("e {source} {target} {label}")).collect();
        let folder = folder(&[("g.gspan", format!("t # 0\nv 0\nv 1\nv 2\nv 3\n{}", lines.join("\n")))]);
        for directed in [false, true] {
            let mut seen = HashSet::new();
            let kept =
                rows.iter().filter(|([a, b], label)| directed || seen.insert((*a.min(b), *a.max(b), label.clone())));
            let (ends, kept_labels): (Vec<_>, Vec<_>) = kept.cloned().unzip();

            let mut reader = read(&[&folder], &ReadOptions { directed, ..ReadOptions::default() });
            let graph = reader.next().unwrap().unwrap().graph;
            assert_eq!((graph.ends(), labels(graph.edges(), "label")), (&ends[..], kept_labels));
            assert_eq!(reader.summary().rows_merged as usize, rows.len() - ends.len());
            assert_eq!(graph.directed, directed.then_some(true));
        }
    }
}
