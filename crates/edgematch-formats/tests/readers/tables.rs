use edgematch_formats::{ReadOptions, Reason, read};

use crate::{case, folder, graphs, ids, labels, property, refusal, shapes};

fn csv(text: &str) -> tempfile::TempDir {
    folder(&[("t.csv", text)])
}

#[test]
fn each_case_equals_its_clean_twin() {
    for file in ["tables/excel_bom.csv", "tables/both_directions.csv"] {
        assert_eq!(shapes(case(file)), shapes(case("tables/edges.csv")), "{file}");
    }
    let options = ReadOptions { directed: true, ..ReadOptions::default() };
    assert_eq!(read(&[case("tables/both_directions.csv")], &options).next().unwrap().unwrap().graph.ends().len(), 8);
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = shapes(csv("source,target,weight\na,b,1.5\nb,c,1200\n"));
    for text in [
        "SOURCE;Target ;Weight\r\na;b;1,5\r\n;;\r\nb;c;1.200",
        "My edges, 2024\n\nid,7\nsource\ttarget\tweight\t\ra\tb\t0.15e1\t\r \rb\tc\t1,200\t\r",
        "sep=,\n\"weight\", \"from\", \"to\"\n\"1,5\", \"a\", \"b,\nb\"\n1200, \"b,\nb\", c\n",
        "source;target;weight\n0;1.0;１,５\n1;2.0;1\u{a0}200\n",
        "Unnamed: 0,source,target,weight\n0,a,b,1.5\n1,b,c,1200\n",
        "# source target weight\na  b 1.5\nb c 1200\n",
        "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,1200\n",
    ] {
        assert_eq!(shapes(csv(text)), clean, "{text:?}");
    }
}

#[test]
fn no_row_of_data_is_taken_for_the_header() {
    let graph = &graphs(csv(",source,target,w\n0,go,to,1\n1,come,from,2\n2,from,to,3\n3,a,b,4\n"))[0];
    assert_eq!(labels(graph.edges(), "w"), ["1", "2", "3", "4"]);
    let words = graphs(csv("graph,word\ng1,cat\ng1,smiles\ng2,dog\n"));
    assert_eq!((words.len(), labels(words[0].vertices(), "word")), (2, vec!["cat".into(), "smiles".into()]));
}

#[test]
fn a_column_named_source_and_codes_among_words_are_kept() {
    let graph = &graphs(csv("from,to,source\na,b,2E10\nb,c,1.10\nc,d,pubmed\nd,e,7\n"))[0];
    assert_eq!(labels(graph.edges(), "@source"), ["2E10", "1.10", "pubmed", "7"]);
}

#[test]
fn a_marker_is_missing_only_among_numbers() {
    let graph = &graphs(csv("id,element,mass,code,at\n1,NA,NA,007,\"[1, 2]\"\n2,C,12,8,\n"))[0];
    assert_eq!(labels(graph.vertices(), "element"), ["NA", "C"]);
    assert_eq!(labels(graph.vertices(), "mass"), ["", "12"]);
    assert_eq!(labels(graph.vertices(), "code"), ["007", "8"]);
    assert_eq!(graph.vertices().get(0, "at"), Some(&vec![1, 2].into()));
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (rows, words) in [
        ("a,b,\"1,234\"", "thousands"),
        ("a,b,1,5", "no name"),
        ("a,b", "2 of the header's 3"),
        ("Total,,4", "\"target\" is empty"),
        ("a,b,inf", "infinity"),
        ("a,\"b,1\nc,d,2", "never closed"),
    ] {
        refusal(csv(&format!("source,target,weight\n{rows}\n")), &["t.csv", "line 2", words]);
    }
    let headless = csv("a,b,1\n");
    refusal(headless.path().join("t.csv"), &["`source` and `target`", "a,b,1"]);
    let mut reader = read(&[&headless], &ReadOptions::default());
    assert_eq!((reader.by_ref().count(), reader.summary().left_out[0].reason), (0, Reason::NoHeader));
}

#[test]
fn the_rows_of_a_graph_may_lie_anywhere() {
    let edges = csv("graph,source,target\ng,a,b\nh,a,a\ng,b,c\ng,alone,\n");
    let sizes: Vec<_> = graphs(&edges).iter().map(|graph| (graph.vertices().len(), graph.ends().len())).collect();
    assert_eq!((ids(&edges), sizes), (vec!["g".into(), "h".into()], vec![(4, 2), (1, 1)]));
    let regions = graphs(csv("graph,size\ng,1\nh,2\ng,3\n"));
    assert_eq!(labels(regions[0].vertices(), "size"), ["1", "3"]);
}

#[test]
fn a_vertex_table_is_named_or_lies_beside_its_edges() {
    let edges = ("edges.csv", "graph,source,target\ng,2,1\n");
    let both = folder(&[edges, ("Nodes.csv", "graph,id,x\ng,1,5\nh,1,6\ng,2,7\ng,3,8\n")]);
    let paired = graphs(&both);
    assert_eq!((ids(&both), paired[0].ends()), (vec!["g".into(), "h".into()], &[[1, 0]][..]));
    assert_eq!(labels(paired[0].vertices(), "x"), ["5", "7", "8"]);

    let shared = folder(&[edges, ("all.tsv", "id\tx\n1\t5\n3\t6\n2\t7\n")]);
    let options = ReadOptions { vertices: Some(shared.path().join("all.tsv")), ..ReadOptions::default() };
    let records: Vec<_> = read(&[&shared], &options).map(Result::unwrap).collect();
    assert_eq!((records.len(), labels(records[0].graph.vertices(), "x")), (1, vec!["5".into(), "7".into()]));
    assert!(read(&[case("tu.jsonl")], &options).next().unwrap().unwrap_err().to_string().contains("one edge list"));

    refusal(folder(&[edges, ("nodes.csv", "graph,id\ng,1\n")]), &["edges.csv", "line 2", "vertex 2"]);
    refusal(folder(&[edges, ("nodes.csv", "graph,id\ng,1\ng,1\n")]), &["nodes.csv", "line 3", "repeated"]);
}

#[test]
fn properties_are_joined_by_id() {
    let table = "ID;Mass\na;1,5\nb;2\nnobody;3\n";
    let folder = folder(&[("a.gxl", "<gxl><graph/></gxl>"), ("more.gspan", "t # b\nt # c\n"), ("labels.csv", table)]);
    let options = ReadOptions { properties: Some(folder.path().join("labels.csv")), ..ReadOptions::default() };
    let mut reader = read(&[&folder], &options);
    let masses: Vec<_> = reader.by_ref().map(|record| property(&record.unwrap().graph, "Mass")).collect();
    assert_eq!(masses, ["1.5", "2", ""]);
    assert_eq!(reader.summary().omitted.values().collect::<Vec<_>>(), [&1, &1]);
}
