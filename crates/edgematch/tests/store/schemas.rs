use edgematch::{Control, Error, Graph, Kind, Preset, SchemaOptions, Side};

use crate::{add, contents, files_ending, graph, graphs, loaded, options, place, reopened};

fn with(id: &str, name: &str, value: f64) -> Graph {
    let mut graph = graph(id, 0);
    graph.add_vertex([(name, value)]);
    graph
}

#[test]
fn a_provisional_schema_is_fitted_as_the_store_doubles_or_gains_attributes() {
    let (_parent, store) = loaded(0);
    let fitted: Vec<_> = (0..20).filter(|&seed| add(&reopened(&store), &graphs(seed..seed + 1)).fitted).collect();
    assert_eq!(fitted, [0, 1, 3, 7, 15]);
    let commit = add(&store, &[with("new", "y", 1.0)]);
    assert!(commit.fitted && commit.not_compared.is_empty());

    let (_other, path) = place();
    let fresh = options().create(path, SchemaOptions::default()).unwrap();
    add(&fresh, &contents(&store));
    assert_eq!(store.snapshot().unwrap().schema(), fresh.snapshot().unwrap().schema());
}

#[test]
fn a_settled_schema_changes_only_by_refit() {
    let (_parent, store) = loaded(1000);
    let old = store.snapshot().unwrap();
    let mut more = graphs(1000..2100);
    more.extend((0..500).map(|far| with(&format!("far{far}"), "x", 1e6)));
    more.push(with("new", "y", 1.0));
    let commit = add(&store, &more);
    assert!(!commit.fitted && !old.is_provisional());
    assert_eq!((commit.not_compared, commit.outgrown), (vec!["vertex.y".into()], vec!["vertex.x".into()]));
    assert_eq!(store.snapshot().unwrap().schema(), old.schema());

    let (records, indexes) = (files_ending(&store, "records"), files_ending(&store, "index"));
    assert!(store.refit(SchemaOptions::default(), &Control::new()).unwrap().not_compared.is_empty());
    assert_ne!(reopened(&store).snapshot().unwrap().schema(), old.schema());
    assert!(files_ending(&store, "records") == records && files_ending(&store, "index") != indexes);
    store.snapshot().unwrap().check(&Control::new()).unwrap();
}

#[test]
fn a_given_schema_is_fixed() {
    let ((_parent, source), (_other, path)) = (loaded(2), place());
    let schema = source.snapshot().unwrap().schema().clone();
    let store = options().create(&path, schema.clone()).unwrap();
    assert!(!add(&store, &graphs(0..50)).fitted && !add(&store, &graphs(50..200)).fitted);
    assert_eq!(reopened(&store).snapshot().unwrap().schema(), &schema);

    let mut foreign = Graph::new("foreign");
    foreign.add_vertex([("colour", "red")]);
    let mut batch = store.write().unwrap();
    batch.add(foreign).unwrap();
    assert!(matches!(batch.commit(), Err(Error::Schema(_))));

    options().open_or_create(&path, schema).unwrap();
    add(&source, &graphs(2..50));
    let error = options().open_or_create(&path, source.snapshot().unwrap().schema().clone()).unwrap_err();
    assert!(matches!(error, Error::OptionsDiffer { .. }) && error.to_string().contains("refit"));
}

#[test]
fn choices_outlast_refits() {
    let (_parent, path) = place();
    let store = options().create(&path, SchemaOptions::default().preset(Preset::Paper).weight("x", 3.0)).unwrap();
    add(&store, &graphs(0..2));
    assert!(add(&reopened(&store), &graphs(2..9)).fitted);
    store.refit(SchemaOptions::default().weight("kind", 2.0), &Control::new()).unwrap();
    assert_eq!(reopened(&store).snapshot().unwrap().schema().largest_cost(), 2.0 * 3.0 + 2.0);
}

#[test]
fn a_misspelled_choice_fails_the_first_load() {
    for repeats in [1, 2] {
        let (_parent, path) = place();
        let store = options().create_on_commit(&path, SchemaOptions::default().weight("knid", 2.0)).unwrap();
        let mut batch = store.write().unwrap();
        (0..repeats).for_each(|seed| drop(batch.replace(graph("g", seed)).unwrap()));
        assert!(batch.commit().unwrap_err().to_string().contains("knid") && !path.exists());
    }
}

#[test]
fn a_label_that_took_numbers_stays_a_label() {
    let (_parent, store) = loaded(5);
    let mut numbered = graph("numbered", 0);
    numbered.add_edge(0, 2, [("kind", 7)]).unwrap();
    add(&store, &[numbered]);
    let store = reopened(&store);
    store.refit(SchemaOptions::default(), &Control::new()).unwrap();
    assert_eq!(store.snapshot().unwrap().schema().attribute(Side::Edge, "kind").unwrap().kind, Kind::Label);
}
