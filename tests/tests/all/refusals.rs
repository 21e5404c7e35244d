//! What is refused, with which message, and what is legal although it looks odd.

use edgematch::{
    Compare, Comparer, Graph, Kind, NO_ATTRIBUTES, Preset, Problem, Schema, SchemaError, SchemaOptions, Store, Table,
    Value,
};
use edgematch_distance::{MAX_ATTRIBUTES, MAX_EDGES, MAX_SEQUENCE, MAX_VERTICES, Survey};

use crate::{add, path};

fn options() -> SchemaOptions {
    SchemaOptions::default()
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, impl ToString + std::fmt::Debug>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// What is wrong with `bad` after `good`. A load and a query must agree on it, and name the place.
fn problem(options: SchemaOptions, good: impl Into<Value>, bad: impl Into<Value>) -> Problem {
    let graphs = [path("good", "x", [good.into()]), path("bad", "x", [Value::Null, bad.into()])];
    let comparer = Comparer::new(options.fit(&graphs[..1]).unwrap()).unwrap();
    assert_says(comparer.distance(&graphs[0], &graphs[1]), &["\"bad\"", "vertex 1", "\"x\""]);
    assert_says(options.fit(&graphs), &["\"bad\"", "vertex 1", "\"x\""]);
    match options.fit(&graphs) {
        Err(SchemaError::Value { problem, .. }) => problem,
        other => panic!("{other:?}"),
    }
}

#[test]
fn bad_values_are_refused_with_their_place() {
    assert_eq!(problem(options(), 1, f64::INFINITY), Problem::Infinite);
    assert_eq!(problem(options(), "a", f64::NEG_INFINITY), Problem::Infinite);
    assert_eq!(problem(options(), vec![1], vec![f64::INFINITY]), Problem::Infinite);
    assert!(matches!(problem(options(), 1, "one"), Problem::WrongKind { .. }));
    assert!(matches!(problem(options(), vec![1], 1), Problem::WrongKind { .. }));
    assert_eq!(problem(options(), vec![1, 2], vec![1, 2, 3]), Problem::WrongLength { expected: 2, found: 3 });
    assert_eq!(problem(options(), vec![1, 2], vec![1.0, f64::NAN]), Problem::Incomplete);
    let deep = (0..65).fold(Value::from("a"), |inner, _| vec![inner].into());
    assert_eq!(problem(options(), "a", deep), Problem::TooDeep);
    let sequence = options().kind("x", Kind::Sequence);
    assert_eq!(problem(sequence, "ß".repeat(MAX_SEQUENCE), "a".repeat(MAX_SEQUENCE + 1)), Problem::TooLong);
}

#[test]
fn a_gaussian_needs_a_positive_definite_covariance_of_its_size() {
    let gaussian = |rows: [[f64; 2]; 2]| Value::gaussian(&[0.0; 2], &rows.map(Vec::from));
    let good = gaussian([[2.0, 1.0], [1.0, 2.0]]);
    for bad in [[[1.0, 2.0], [2.0, 1.0]], [[1.0; 2]; 2], [[-1.0, 0.0], [0.0, -1.0]], [[1.0, 0.5], [0.0, 1.0]]] {
        assert_eq!(problem(options(), good.clone(), gaussian(bad)), Problem::Covariance);
    }
    assert_eq!(problem(options(), good.clone(), Value::gaussian(&[0.0; 2], &[vec![1.0]])), Problem::Covariance);
    let short = Value::gaussian(&[0.0], &[vec![1.0]]);
    assert_eq!(problem(options(), good, short), Problem::WrongLength { expected: 2, found: 1 });
}

#[test]
fn numbers_and_text_mix_only_in_a_label() {
    let mixed = |name| [path("a", name, ["one"]), path("b", name, [1])];
    assert_says(Schema::fit(&mixed("x")), &["\"b\"", "\"x\"", "label"]);
    assert_says(Schema::fit(&[path("a", "x", [1]), path("b", "x", ["2"])]), &["\"b\"", "label"]);
    assert!(options().kind("x", Kind::Label).fit(&mixed("x")).is_ok() && Schema::fit(&mixed("label")).is_ok());
    assert!(options().ignore("x").fit(&mixed("x")).is_ok());
}

#[test]
fn infinity_is_refused_even_where_it_is_not_compared() {
    assert_says(options().ignore("x").fit(&[path("a", "x", [f64::INFINITY])]), &["\"a\"", "infinity"]);
    let mut graph = path("a", "x", [1]);
    graph.set_property("mass", f64::INFINITY);
    assert_says(Schema::fit(&[graph]), &["\"a\"", "\"mass\"", "infinity"]);
}

#[test]
fn a_refused_graph_leaves_no_trace_in_the_schema() {
    let (good, mut survey) = ([path("a", "x", [1, 2])], Survey::new(&options(), None));
    let mut bad = path("b", "x", [100]);
    bad.add_vertex([("y", f64::INFINITY)]);
    bad.directed = Some(true);
    assert!(survey.add(&bad).is_err() && survey.add(&good[0]).is_ok());
    assert_eq!(survey.fit(good.iter().cloned().map(Ok)), Schema::fit(&good));
}

#[test]
fn settings_out_of_range_are_refused_with_or_without_graphs() {
    for graphs in [&[path("a", "x", [1, 2]), path("b", "tag", ["t"])][..], &[]] {
        for name in ["x", "tag"] {
            for weight in [-1.0, f64::NAN, f64::INFINITY] {
                assert_says(options().weight(name, weight).fit(graphs), &[name, "weight"]);
            }
            for scale in [0.0, -1.0, f64::NAN, f64::INFINITY] {
                assert_says(options().scale(name, scale).fit(graphs), &[name, "scale"]);
            }
        }
        for base in [-0.1, 17.0, f64::NAN] {
            assert_says(options().base(base).fit(graphs), &["base"]);
        }
        assert_says(options().derive(["pagerank"]).fit(graphs), &["@pagerank", "@degree"]);
    }
    assert_says(Store::temporary(options().weight("x", f64::NAN)), &["weight"]);
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let graphs = [path("a", "charge", [1, 2])];
    for options in
        [options().weight("chrage", 2.0), options().ignore("edge.charge"), options().kind("Charge", Kind::Label)]
    {
        assert_says(options.fit(&graphs), &["did you mean \"charge\""]);
    }
    assert_says("edge".parse::<Compare>(), &["edges, vertices"]);
    assert_eq!(" Paper ".parse(), Ok(Preset::Paper));
}

#[test]
fn a_bad_schema_file_is_refused_with_its_cause() {
    let attribute = |fields: &str| Schema::from_json(&format!(r#"{{"vertex": [{{{fields}}}]}}"#));
    assert_eq!(attribute(r#""name": "x", "kind": "label""#).unwrap().vertex[0].weight, 1.0);
    assert_says(attribute(r#""name": "x", "kind": "number", "weight": -1"#), &["\"x\"", "weight"]);
    assert_says(attribute(r#""name": "x", "kind": "number", "scale": 0"#), &["\"x\"", "scale"]);
    assert_says(attribute(r#""name": "x", "kind": "number", "center": [1]"#), &["\"x\"", "center"]);
    assert_says(attribute(r#""name": "x", "kind": "float""#), &["float", "number"]);
    assert_says(attribute(r#""name": "x", "kind": "label", "wieght": 1"#), &["wieght"]);
    assert_says(attribute(r#""name": "@neighborhood", "kind": "number""#), &["@neighborhood"]);
    assert_says(attribute(r#""name": "x", "kind": "label"}, {"name": "x", "kind": "label""#), &["twice"]);
    assert_says(Schema::from_json(r#"{"edge": [{"name": "@degree", "kind": "number"}]}"#), &["@degree"]);
    assert_says(Schema::from_json("{\n\"compare\": }"), &["line 2"]);
}

#[test]
fn a_schema_that_compares_nothing_is_refused_with_the_remedy() {
    let points = [path("a", "x", [1]), path("b", "x", [2])];
    assert_says(options().preset(Preset::Paper).fit(&points), &["nothing is compared", "--compare vertices"]);
    assert!(options().preset(Preset::Paper).compare(Compare::Vertices).fit(&points).is_ok());
    assert_says(options().weight("x", 0.0).weight("@degree", 0.0).fit(&points), &["nothing is compared", "weight"]);
    assert_says(options().compare(Compare::Vertices).ignore("x").fit(&points), &["nothing is compared"]);
    assert_says(Store::temporary(Schema::default()), &["nothing is compared"]);
}

#[test]
fn input_must_share_an_attribute_with_the_schema_if_both_have_any() {
    let given = SchemaOptions::from(Schema::fit(&[path("a", "x", [1, 2])]).unwrap());
    assert_says(given.fit(&[path("b", "y", [1])]), &["\"b\"", "vertex.y", "vertex.x"]);
    let mut bare = Graph::new("bare");
    bare.add_vertex(NO_ATTRIBUTES);
    assert!(given.fit(&[bare.clone(), Graph::new("empty")]).is_ok());
    assert!(SchemaOptions::from(Schema::fit(&[bare]).unwrap()).fit(&[path("b", "y", [1])]).is_ok());

    let mut survey = Survey::new(&given, None);
    [path("b", "y", [1]), path("c", "x", [1e300])].iter().for_each(|graph| survey.add(graph).unwrap());
    let schema = survey.fit::<SchemaError>(std::iter::empty()).unwrap();
    assert_eq!(survey.not_compared(&schema), ["vertex.y"]);
}

#[test]
fn the_limits_on_size_are_exact() {
    let graph = |vertices: usize, edges: usize| {
        let ends = (0..edges).map(|edge| [2 * edge, 2 * edge + 1].map(|end| (end % vertices) as u32)).collect();
        [Graph::from_tables("big", Table::with_len(vertices), ends, Table::default()).unwrap()]
    };
    for (vertices, edges) in [(MAX_VERTICES + 1, MAX_EDGES), (2, MAX_EDGES + 1), (MAX_EDGES + 1, 0)] {
        assert_says(Schema::fit(&graph(vertices, edges)), &["\"big\"", "limit"]);
    }
    for (vertices, edges) in [(MAX_VERTICES, MAX_EDGES), (2, MAX_EDGES), (MAX_EDGES, 0)] {
        let (store, big, small) = (Store::temporary(options()).unwrap(), graph(vertices, edges), graph(3, 2));
        add(&store, &big);
        let snapshot = store.snapshot().unwrap();
        let (found, comparer) = (snapshot.search(&small[0]).nearest(1).unwrap(), snapshot.comparer());
        assert_eq!(found[0].distance, comparer.distance(&big[0], &small[0]).unwrap());
        assert!(found[0].distance > MAX_EDGES as f64 / 128.0);
    }
}

#[test]
fn the_limit_on_attributes_is_exact() {
    let mut survey = Survey::new(&options(), None);
    (0..MAX_ATTRIBUTES).for_each(|at| survey.add(&path("g", &format!("a{at}"), [1])).unwrap());
    assert_says(survey.add(&path("last", "another", [1])), &["\"last\"", "limit"]);
}
