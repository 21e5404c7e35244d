//! What a fitted schema says, and how options shape it.

use std::sync::Arc;

use edgematch::{
    Attribute, Center, Compare, Control, Declaration, Graph, Isolated, Kind, Preset, Profile, Schema, SchemaOptions,
    Side, Store, Unmatched, Value,
};
use edgematch_tests::for_seeds;

use crate::{Case, add, path};

fn options() -> SchemaOptions {
    SchemaOptions::default()
}

fn fitted(options: SchemaOptions, values: impl IntoIterator<Item: Into<Value>>) -> Attribute {
    options.fit(&[path("g", "x", values)]).unwrap().vertex.remove(0)
}

fn names(schema: &Schema) -> Vec<String> {
    schema.all().map(|(side, attribute)| format!("{}.{}", side.name(), attribute.name)).collect()
}

/// One edge; `w` is on both sides.
fn bond() -> [Graph; 1] {
    let mut graph = Graph::new("bond");
    for (element, w) in [("C", 1), ("O", 3)] {
        graph.add_vertex([("element", Value::from(element)), ("w", w.into())]);
    }
    graph.add_edge(0, 1, [("w", 2)]).unwrap();
    [graph]
}

#[test]
fn a_number_has_its_range_and_its_median() {
    let figures = |a: Attribute| (a.kind, a.low.unwrap(), a.scale.unwrap(), a.center.unwrap());
    let odd = fitted(options(), [Some(9.0), None, Some(f64::NAN), Some(-1.0), Some(2.0)]);
    assert_eq!(figures(odd), (Kind::Number, -1.0, 10.0, Center::Number(2.0)));
    assert_eq!(figures(fitted(options(), [4, 1, 2, 9])), (Kind::Number, 1.0, 8.0, Center::Number(3.0)));
    assert_eq!(figures(fitted(options(), [5, 5])), (Kind::Number, 5.0, 1.0, Center::Number(5.0)));
    assert_eq!(fitted(options(), [f64::MIN, f64::MAX]).scale, Some(f64::MAX));
}

#[test]
fn the_median_of_many_values_is_a_fair_samples() {
    let graphs: Vec<_> = (0..100).map(|at| path("g", "x", at * 1000..(at + 1) * 1000)).collect();
    let schema = Schema::fit(&graphs).unwrap();
    assert!(matches!(schema.vertex[0].center, Some(Center::Number(49_000.0..51_000.0))), "{schema:?}");
    assert_eq!((schema.vertex[0].scale, &schema), (Some(99_999.0), &Schema::fit(&graphs).unwrap()));
}

#[test]
fn other_kinds_have_their_scales_and_centers() {
    let figures = |a: Attribute| (a.kind, a.scale, a.center);
    let vector = |scale, center: &[f64]| (Kind::Vector, Some(scale), Some(Center::Vector(center.into())));
    assert_eq!(figures(fitted(options(), [Some(vec![0, 0]), None, Some(vec![6, 8])])), vector(10.0, &[3.0, 4.0]));
    assert_eq!(figures(fitted(options(), vec![vec![0.1, 0.7]; 7])), vector(1.0, &[0.1, 0.7]));
    assert_eq!(figures(fitted(options(), [Value::gaussian(&[0.0], &[vec![1.0]])])), (Kind::Gaussian, None, None));
    assert_eq!(figures(fitted(options(), ["ACGT", "ß"])), (Kind::Label, None, None));
    assert_eq!(figures(fitted(options(), [true, false])), (Kind::Label, None, None));
    let sequence = fitted(options().kind("x", Kind::Sequence), ["ßßß", "AC"]);
    assert_eq!(figures(sequence), (Kind::Sequence, Some(3.0), Some(Center::Text(String::new()))));
    assert_eq!(Schema::fit(&[path("g", "label", [1, 2])]).unwrap().vertex[0].kind, Kind::Label);
}

#[test]
fn an_empty_list_is_a_missing_value_of_any_inferred_kind() {
    for value in [Value::from(3), vec![1, 2].into(), Value::gaussian(&[0.0], &[vec![1.0]])] {
        let graphs = [path("a", "x", [Vec::<f64>::new()]), path("b", "x", [value]), path("c", "x", [Value::Null])];
        let store = Store::temporary(options()).unwrap();
        add(&store, &graphs);
        assert_eq!(store.snapshot().unwrap().comparer().distance(&graphs[0], &graphs[2]).unwrap(), 0.0);
    }
}

#[test]
fn presets_choose_the_costs_and_what_is_derived() {
    let fit = |options: SchemaOptions| options.fit(&bond()).unwrap();
    let (default, paper) = (fit(options()), fit(options().preset(Preset::Paper)));
    assert_eq!((default.unmatched, default.isolated, default.base), (Unmatched::Center, Isolated::Count, 1.0 / 128.0));
    assert_eq!(names(&default), ["vertex.element", "vertex.w", "vertex.@degree", "vertex.@neighborhood", "edge.w"]);
    assert_eq!((paper.unmatched, paper.isolated), (Unmatched::Max, Isolated::Ignore));
    assert_eq!(names(&paper), ["vertex.element", "vertex.w", "edge.w"]);
    assert_eq!((default.largest_cost(), paper.largest_cost()), (9.0, 5.0));
    assert_eq!(names(&fit(options().compare(Compare::Vertices))), ["vertex.element", "vertex.w"]);
    assert_eq!(names(&fit(options().ignore("element"))), ["vertex.w", "vertex.@degree", "edge.w"]);
    assert_eq!(names(&fit(options().derive([""; 0]))), names(&paper));
    assert_eq!(fit(options().preset(Preset::Paper).derive(["Degree"])).vertex[2].name, "@degree");
    assert_eq!(fit(options().unmatched(Unmatched::Center).preset(Preset::Paper)).unmatched, Unmatched::Center);
}

#[test]
fn a_loop_counts_twice_and_an_isolated_vertex_not_at_all() {
    let mut graph = path("g", "x", [1, 2]);
    graph.add_edge(0, 0, edgematch::NO_ATTRIBUTES).unwrap();
    graph.add_vertex([("x", 3)]);
    let degree = Schema::fit(&[graph]).unwrap().vertex.remove(1);
    assert_eq!((degree.low, degree.scale, degree.center), (Some(0.0), Some(3.0), Some(Center::Number(1.0))));
}

#[test]
fn a_name_means_one_side_or_both_and_the_last_choice_wins() {
    let weights = |options: SchemaOptions| {
        let schema = options.fit(&bond()).unwrap();
        Side::BOTH.map(|side| schema.attribute(side, "w").map(|attribute| attribute.weight))
    };
    assert_eq!(weights(options().weight("w", 2.0)), [Some(2.0); 2]);
    assert_eq!(weights(options().weight("w", 2.0).weight("edge.w", 0.0)), [Some(2.0), Some(0.0)]);
    assert_eq!(weights(options().ignore("vertex.w")), [None, Some(1.0)]);
    assert_eq!(weights(options().ignore("w").kind("vertex.w", Kind::Label)), [Some(1.0), None]);
    assert_eq!(fitted(options().scale("x", 2.0), [0, 100]).scale, Some(2.0));
}

#[test]
fn ids_keys_and_properties_are_no_attributes() {
    let mut graph = path("g", "id", [7, 8]);
    graph.set_property("mass", 3);
    graph.add_edge(0, 1, [("id", 1), ("source", 7), ("target", 8), ("key", 0)]).unwrap();
    assert_eq!(names(&Schema::fit(std::slice::from_ref(&graph)).unwrap()), ["vertex.@degree", "edge.key"]);
    graph.multigraph = Some(true);
    assert_eq!(names(&Schema::fit(&[graph]).unwrap()), ["vertex.@degree"]);
}

#[test]
fn text_that_is_a_name_is_compared_only_on_request() {
    let compared = |options: SchemaOptions, name, count, distinct| {
        let graph = path("g", name, (0..count).map(|at: usize| format!("n{}", at % distinct)));
        options.fit(&[graph]).unwrap().attribute(Side::Vertex, name).is_some()
    };
    assert!(!compared(options(), "x", 1000, 901));
    assert!(compared(options(), "x", 1000, 900) && compared(options(), "x", 999, 999));
    assert!(compared(options().kind("x", Kind::Label), "x", 1000, 1000) && compared(options(), "label", 1000, 1000));
}

#[test]
fn a_readers_declarations_hold_unless_the_user_overrides_them() {
    let [mut graph] = bond();
    let declared =
        Declaration { weight: 3.0, scale: Some(50.0), ..Declaration::compared(Side::Edge, "w", Kind::Number) };
    let attributes = vec![declared, Declaration::display_only(Side::Vertex, "w")];
    graph.profile = Some(Arc::new(Profile { extractor: None, attributes }));
    let figures = |options: SchemaOptions| {
        let schema = options.fit(std::slice::from_ref(&graph)).unwrap();
        (schema.attribute(Side::Vertex, "w").is_some(), schema.edge[0].weight, schema.edge[0].scale)
    };
    assert_eq!(figures(options()), (false, 3.0, Some(50.0)));
    assert_eq!(figures(options().kind("vertex.w", Kind::Number).weight("edge.w", 2.0)), (true, 2.0, Some(50.0)));
}

#[test]
fn a_schema_is_directed_if_every_graph_says_so() {
    let directed = |options: SchemaOptions, says: [Option<bool>; 2]| {
        let graphs = says.map(|says| {
            let [mut graph] = bond();
            graph.directed = says;
            graph
        });
        options.fit(&graphs).map(|schema| schema.directed).map_err(|error| error.to_string())
    };
    assert_eq!(directed(options(), [Some(true); 2]), Ok(true));
    assert_eq!(directed(options(), [Some(false), None]), Ok(false));
    for mixed in [[Some(true), Some(false)], [None, Some(true)]] {
        assert!(directed(options(), mixed).unwrap_err().contains("--directed"));
        assert_eq!([true, false].map(|flag| directed(options().directed(flag), mixed)), [Ok(true), Ok(false)]);
    }
}

#[test]
fn a_complete_schema_survives_json_and_is_never_fitted() {
    for_seeds(60, |seed| {
        let mut case = Case::new(seed, 8);
        let read = Schema::from_json(&format!("\u{feff}{}", serde_json::to_string(&case.schema).unwrap())).unwrap();
        assert_eq!(read, case.schema);
        let given = SchemaOptions::from(read);
        assert!(given.is_fixed());
        let mut kept = given.fit(&case.world.collection(5)).unwrap();
        // A number with neither a low end nor a center takes a low end from the graphs, which is no part of a distance.
        for (kept, (_, given)) in kept.vertex.iter_mut().chain(&mut kept.edge).zip(case.schema.all()) {
            kept.low = kept.low.filter(|_| given.low.is_some() || given.center.is_some());
        }
        assert_eq!(kept, case.schema);
    });
}

#[test]
fn fitting_again_keeps_choices_renews_ranges_and_adds_attributes() {
    let store = Store::temporary(options().weight("x", 3.0).unmatched(Unmatched::Max)).unwrap();
    add(&store, &[path("a", "x", [0, 1])]);
    let mut later = path("b", "x", [0, 50]);
    later.add_vertex([("y", "new")]);
    add(&store, &[later]);
    store.refit(options().weight("y", 2.0), &Control::new()).unwrap();
    let schema = store.snapshot().unwrap().schema().clone();
    assert_eq!(names(&schema), ["vertex.x", "vertex.y", "vertex.@degree", "vertex.@neighborhood"]);
    assert_eq!((schema.vertex[0].weight, schema.vertex[0].scale, schema.vertex[1].weight), (3.0, Some(50.0), 2.0));
    assert_eq!(schema.unmatched, Unmatched::Max);
}

#[test]
fn a_label_that_has_taken_a_number_stays_a_label() {
    let store = Store::temporary(options()).unwrap();
    add(&store, &[path("a", "x", ["one", "two"])]);
    add(&store, &[path("b", "x", [1, 2]), path("c", "x", [3])]);
    store.refit(options(), &Control::new()).unwrap();
    assert_eq!(store.snapshot().unwrap().schema().vertex[0].kind, Kind::Label);
}

#[test]
fn a_label_that_turns_out_to_be_a_name_is_dropped_by_fitting_again() {
    let store = Store::temporary(options()).unwrap();
    add(&store, &[path("a", "x", ["one", "two"])]);
    add(&store, &[path("b", "x", (0..1000).map(|at| format!("n{at}")))]);
    store.refit(options(), &Control::new()).unwrap();
    assert_eq!(names(store.snapshot().unwrap().schema()), ["vertex.@degree"]);
}

#[test]
fn later_options_agree_only_if_they_change_nothing() {
    let stored = options().unmatched(Unmatched::Max).weight("w", 2.0);
    let schema = stored.fit(&bond()).unwrap();
    for same in [options(), stored.clone(), options().weight("edge.w", 2.0).directed(false), schema.clone().into()] {
        assert!(same.agrees_with(&stored, &schema), "{same:?}");
    }
    let settings = [options().preset(Preset::Paper), options().directed(true), options().derive([""; 0])];
    let choices = [options().weight("w", 1.0), options().ignore("w"), options().kind("w", Kind::Label)];
    for other in settings.into_iter().chain(choices).chain([options().compare(Compare::Vertices)]) {
        assert!(!other.agrees_with(&stored, &schema), "{other:?}");
    }
}
