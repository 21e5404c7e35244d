use edgematch_formats::{Cause, ReadOptions, read};
use edgematch_graph::Value;

use crate::{case, folder, graphs, ids, labels, outcomes, property, refusal, shapes};

fn graphml(inside: &str) -> tempfile::TempDir {
    folder(&[("g.graphml", format!("<graphml>{inside}</graphml>"))])
}

#[test]
fn each_case_equals_its_clean_twin() {
    for (file, twin) in [
        ("key_defaults.graphml", "base.graphml"),
        ("no_namespace.graphml", "base.graphml"),
        ("doctype_padded.gxl", "base.graphml"),
        ("attr_missing.graphml", "../missing.json"),
        ("two_graphs.graphml", "two.jsonl"),
    ] {
        assert_eq!(shapes(case("xml").join(file)), shapes(case("xml").join(twin)), "{file}");
    }
    assert!(matches!(refusal(case("xml/saved_web_page.graphml"), &["HTML"]).cause(), Cause::Html));
}

#[test]
fn data_named_like_structure_is_kept_unless_it_repeats_it() {
    let graph = &graphs(graphml(
        r#"<key id="a" for="node" attr.name="id"/><key id="b" for="edge" attr.name="source"/><graph>
        <node id="0"><data key="a">P53</data></node><node id="1"><data key="a">P53</data></node>
        <node id="2"><data key="a">2</data></node>
        <edge source="0" target="1"><data key="b">pubmed</data></edge>
        <edge source="1" target="2"><data key="b">1</data></edge></graph>"#,
    ))[0];
    assert_eq!(
        (labels(graph.vertices(), "@id"), graph.vertex_id(1)),
        (vec!["P53".into(), "P53".into(), String::new()], 1.into())
    );
    assert_eq!(labels(graph.edges(), "@source"), ["pubmed", ""]);
    edgematch_formats::write_json(graph, Vec::new()).unwrap();
}

#[test]
fn graphs_are_named_by_path_and_keep_their_own_ids() {
    let read = graphs(case("xml/two_graphs.graphml"));
    assert_eq!((read[1].id.as_str(), property(&read[1], "name")), ("two_graphs.graphml#2", "second".into()));
    assert_eq!(ids(case("xml/doctype_padded.gxl")), ["doctype_padded.gxl"]);
}

#[test]
fn yed_gives_labels_and_layout_but_no_group_boxes() {
    let mut reader = read(&[case("xml/yed_group.graphml")], &ReadOptions::default());
    let graph = reader.next().unwrap().unwrap().graph;
    assert_eq!(labels(graph.vertices(), "label"), labels(graphs(case("xml/yed.graphml"))[0].vertices(), "label"));
    assert_eq!(labels(graph.vertices(), "x"), ["0", "60", "120"]);
    assert_eq!(graph.ends(), [[0, 1], [1, 2]]);
    assert_eq!(graph.profile.unwrap().attributes.iter().filter(|declared| declared.kind.is_none()).count(), 4);
    assert_eq!(reader.summary().omitted.values().sum::<u64>(), 1);

    let touched =
        graphml(r#"<graph><node id="a"><graph><node id="b"/></graph></node><edge source="a" target="b"/></graph>"#);
    assert_eq!(graphs(touched)[0].vertices().len(), 2);
}

#[test]
fn keys_may_share_a_name_and_spell_truth_in_any_way() {
    let graph = &graphs(graphml(
        r#"<key id="i" attr.name="w" attr.type="long"/><key id="d" attr.name="w" attr.type="double"/>
        <key id="b" for="node" attr.name="on" attr.type="boolean"><default>False</default></key><key id="t"/>
        <graph edgedefault="directed"><data key="t">a &amp; <![CDATA[<b>]]>&#33;</data>
        <node id="a"><data key="i">2</data><data key="b">TRUE</data></node>
        <node id="b"><data key="d">2.5</data><data key="b">1</data></node><node id="c"/></graph>"#,
    ))[0];
    assert_eq!(labels(graph.vertices(), "w"), ["2", "2.5", ""]);
    assert_eq!(labels(graph.vertices(), "on"), ["true", "true", "false"]);
    assert_eq!((property(graph, "t"), graph.directed), ("a & <b>!".into(), Some(true)));
}

#[test]
fn a_fault_names_its_line_and_costs_one_graph() {
    let file = graphml("\n<graph><node id='a'/>\n<edge source='a' target='gone'/></graph>\n<graph\n/>");
    assert!(refusal(&file, &["line 3", "graph 1", "gone"]).is_record());
    assert!(outcomes(&file)[1].is_ok());
    refusal(
        graphml("<key id='n' attr.type='int'/><graph><node id='a'><data key='n'>x</data></node></graph>"),
        &["`n`"],
    );
    refusal(graphml("<key id='n' attr.type='double'/><graph><data key='n'>INF</data></graph>"), &["infinity"]);
    refusal(graphml("<graph><hyperedge/></graph>"), &["hyperedges"]);
    refusal(folder(&[("g.graphml", "<graphml><graph><node id='a'/>")]), &["cut off"]);
    refusal(folder(&[("g.graphml", "<graphml><graph/><graph/>")]), &["cut off"]);
    refusal(folder(&[("g.graphml", "<gexf><graph/></gexf>")]), &["gexf"]);
}

#[test]
fn entities_are_never_expanded_and_nesting_is_limited() {
    let text = r#"<!DOCTYPE graphml [<!ENTITY e SYSTEM "near.dat">]><graphml><key id="k"/><graph><data key="k">&e;</data></graph></graphml>"#;
    refusal(folder(&[("g.graphml", text), ("near.dat", "words")]), &["entity"]);
    for graphs in ["<graph>", "<graph/><graph>"] {
        refusal(graphml(&[graphs, &"<a>".repeat(300)].concat()), &["limit of 256"]);
    }
}

#[test]
fn a_large_document_gives_what_a_small_one_does() {
    let text = std::fs::read_to_string(case("xml/key_defaults.graphml")).unwrap();
    let padded = text.replace("<edge ", &format!("<!--{}--><edge ", "x".repeat(300_000)));
    assert_eq!(shapes(folder(&[("g.xml", padded)])), shapes(case("xml/base.graphml")));
}

#[test]
fn gxl_values_follow_their_content_where_iam_bends_the_tags() {
    let attributes = [
        "<String>-.5</String>",
        "<String>\u{fffd}</String>",
        "<int>NAN</int>",
        "<Integer> 7 </Integer>",
        "<string>7</string>",
        "<tup><int>1</int><float>2</float></tup>",
    ];
    let node = |(id, value)| format!("<node id='{id}'><attr name='v'>{value}</attr></node>");
    let nodes: String = attributes.into_iter().enumerate().map(node).collect();
    let graph = &graphs(folder(&[("g.gxl", format!("<gxl><graph>{nodes}</graph></gxl>"))]))[0];
    let values: Vec<_> = (0..6).map(|row| Value::from(graph.vertices().get(row, "v").cloned())).collect();
    let pair = vec![Value::Int(1), 2.0.into()].into();
    assert_eq!(values, [(-0.5).into(), Value::Null, "NAN".into(), 7.into(), "7".into(), pair]);
    assert_eq!(graph.directed, Some(true));

    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><gxl><graph id='caf\xe9'/></gxl>";
    assert_eq!(property(&graphs(folder(&[("g.gxl", latin)]))[0], "name"), "café");
}

#[test]
fn lists_give_classes_and_no_graph_is_read_twice() {
    let empty = "<gxl><graph/></gxl>";
    let folder = folder(&[
        ("data/a.gxl", empty),
        ("data/b.gxl", empty),
        ("data/c.gxl", empty),
        ("data/test.cxl", "<c><l count='9'><print file='b.gxl' class='2'/><print file='a.gxl' class='1'/></l></c>"),
        ("data/train.cxl", "<c><print file='a.gxl' class='1'/></c>"),
    ]);
    let facts = |graph: &_| [property(graph, "class"), property(graph, "split")].join(" ");
    assert_eq!(ids(&folder), ["data/a.gxl", "data/b.gxl", "data/c.gxl"]);
    assert_eq!(graphs(&folder).iter().map(facts).collect::<Vec<_>>(), ["1 train", "2 test", " "]);

    let lists = ["data/test.cxl", "data/train.cxl"].map(|list| folder.path().join(list));
    assert_eq!(ids(&lists[0]), ["b.gxl", "a.gxl"]);
    assert_eq!(read(&lists, &ReadOptions::default()).flatten().count(), 2);
    std::fs::remove_file(folder.path().join("data/a.gxl")).unwrap();
    refusal(&lists[1], &["train.cxl", "a.gxl"]);
}
