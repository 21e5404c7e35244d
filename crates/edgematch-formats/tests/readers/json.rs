use edgematch_formats::limits::{MAX_NAMES, MAX_NESTING};
use edgematch_formats::{Cause, write_json};
use edgematch_graph::{Graph, Value};

use crate::{case, folder, graphs, ids, outcomes, refusal};

#[test]
fn links_are_edges_and_nan_is_missing() {
    let links = &graphs(case("links_key.json"))[0];
    assert_eq!((links.id.as_str(), links.id_is_generated), ("links_key.json", true));
    assert_eq!((links.vertices().len(), links.edges().len(), links.directed), (4, 4, Some(false)));

    let sizes = |name| {
        let graph = &graphs(case(name))[0];
        (0..4).map(|row| graph.vertices().get(row, "size").and_then(Value::as_number)).collect::<Vec<_>>()
    };
    assert_eq!(sizes("nan_value.json"), sizes("missing.json"));
    assert!(sizes("nan_value.json").contains(&None));
}

#[test]
fn a_dangling_edge_is_named_with_its_line() {
    let error = refusal(case("dangling_edge.json"), &["dangling_edge.json, line 38", "gone"]);
    assert!(error.is_record() && matches!(error.cause(), Cause::UnknownVertex(_)));
}

#[test]
fn the_native_form_comes_back_byte_for_byte() {
    let text = concat!(
        r#"{"directed":true,"multigraph":true,"graph":{"id":"a\n\"é","big":-170141183460469231731687303715884105728},"#,
        r#""id":7,"nodes":[{"id":1,"x":1.0},{"id":"1","x":1,"y":null},{"id":[0,1],"y":{"mean":[0.1,-0.0]}}],"#,
        r#""edges":[{"source":[0,1],"target":"1","key":0},{"source":1,"target":1,"id":"e","w":1e-300}]}"#,
        "\n",
        r#"{"graph":{"id":"empty"},"nodes":[],"edges":[]}"#,
        "\n"
    );
    for name in ["g.jsonl", "g.json"] {
        let mut written = Vec::new();
        graphs(folder(&[(name, text)])).iter().for_each(|graph| write_json(graph, &mut written).unwrap());
        assert_eq!(String::from_utf8(written).unwrap(), text);
    }
}

#[test]
fn the_writer_refuses_what_it_would_lose() {
    let mut graph = Graph::new("far");
    graph.add_vertex([("x", f64::INFINITY)]);
    let mut written = Vec::new();
    assert!(write_json(&graph, &mut written).unwrap_err().to_string().contains("infinite"));
    assert!(written.is_empty());
}

#[test]
fn ids_are_given_or_generated() {
    let text =
        r#"[{"graph":{"id":12},"nodes":[]}, {"graph":{"id":" ","t":"}\"{"},"nodes":[]}, {"id":"top","nodes":[]}]"#;
    assert_eq!(ids(folder(&[("sub/g.json", text)])), ["12", "sub/g.json#2", "top"]);
    assert_eq!(ids(folder(&[("g.jsonl", text)])), ["12", "g.jsonl#2", "top"]);
}

#[test]
fn an_edge_column_named_source_is_written_beside_the_ends() {
    let (mut graph, mut written) = (edgematch_graph::Graph::new("cited"), Vec::new());
    graph.add_vertex([("x", 1)]);
    graph.add_edge(0, 0, [("source", "a journal")]).unwrap();
    write_json(&graph, &mut written).unwrap();
    assert!(String::from_utf8(written).unwrap().contains(r#"{"source":0,"target":0,"@source":"a journal"}"#));
}

#[test]
fn vertex_ids_are_kept_unless_they_are_positions() {
    let text = r#"{"links":[{"source":1.0,"target":0}],"nodes":[{"id":0},{}]}
                  {"links":[{"source":1,"target":0}],"nodes":[{"id":0},{"id":2},{"id":1}]}"#;
    let graphs = graphs(folder(&[("g.jsonl", text)]));
    assert_eq!((graphs[0].ends(), graphs[0].vertices().columns().len()), (&[[1, 0]][..], 0));
    assert_eq!((graphs[1].ends(), graphs[1].vertex_id(1)), (&[[2, 0]][..], 2.into()));
}

#[test]
fn a_bad_record_costs_only_itself() {
    let nested = |levels| format!(r#"{{"nodes":[{{"x":{}{}}}]}}"#, "[".repeat(levels), "]".repeat(levels));
    let names: Vec<_> = (0..=MAX_NAMES).map(|name| format!(r#""{name}":0"#)).collect();
    let wide = format!(r#"{{"nodes":[{{{}}}]}}"#, names.join(","));
    for (bad, word) in [
        (r#"{"nodes":[{"x":Infinity}]}"#, "`x` holds infinity"),
        (r#"{"nodes":[{"x":[-Infinity]}]}"#, "`x` holds infinity"),
        (r#"{"nodes":[{"x":1e999}]}"#, "`x` holds infinity"),
        (r#"{"nodes":[{"id":"a"},{"id":"a"}]}"#, r#""a" is repeated"#),
        (r#"{"nodes":[{"id":0},{"id":0}]}"#, "0 is repeated"),
        (r#"{"nodes":[{}],"edges":[{"source":0,"target":-1}]}"#, "vertex -1"),
        (r#"{"nodes":[{}],"edges":[{"source":0}]}"#, "`target`"),
        (r#"{"nodes":[{}],"adjacency":[[{"id":0}]]}"#, "adjacency"),
        (r#"{"nodes":[],"edges":[],"links":[]}"#, "second list"),
        (r#"{"nodes":[],"directed":"no"}"#, "true or false"),
        (r#"{"nodes":[1]}"#, "a node must be"),
        (r#"{"vertex":[]}"#, "no `nodes`"),
        (r#"{"nodes":[{"x":"#, "invalid JSON"),
        (&nested(MAX_NESTING + 1), "nesting"),
        (&nested(100_000), "nesting"),
        (&wide, "names"),
    ] {
        let folder = folder(&[("g.jsonl", format!("{0}\n\n{bad}\n{0}", nested(MAX_NESTING)))]);
        assert!(refusal(&folder, &["g.jsonl, line 3, graph 2", word]).is_record());
        assert_eq!(outcomes(&folder).iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true]);
    }
}

#[test]
fn a_file_that_is_cut_short_or_no_json_is_refused() {
    assert!(!refusal(folder(&[("g.json", r#"[{"nodes":[]},"#)]), &["ends inside"]).is_record());
    refusal(folder(&[("g.json", "title\n{}")]), &["line 1", "title"]);
    refusal(folder(&[("g.json", b"{\"nodes\":\n[{\"x\":\"\xe9\"}]}")]), &["line 2", "UTF-8"]);
    assert!(matches!(refusal(folder(&[("g.jsonl", "\n<!DOCTYPE HTML><p>")]), &["HTML"]).cause(), Cause::Html));
}
