use edgematch::{Control, Error, Graph, OnConflict, Outcome, SchemaOptions, Snapshot, Value};

use crate::{add, contents, files, files_ending, graph, graphs, loaded, options, place, reopened};

#[test]
fn a_bulk_load_finds_repeated_ids_in_all_its_segments() {
    let (_parent, path) = place();
    let store = options().segment_limit(2500).create_on_commit(path, SchemaOptions::default()).unwrap();
    let mut all = graphs(0..6000);
    all.iter_mut().for_each(|graph| graph.set_property("note", "long enough to spill ".repeat(80)));
    let mut batch = store.write().unwrap();
    batch.extend(&all).unwrap();
    for graph in all.iter().step_by(97) {
        assert!(matches!(batch.add(graph), Err(Error::DuplicateId { id }) if id == graph.id));
    }
    assert_eq!(batch.commit().unwrap().added, 6000);

    assert_eq!(files_ending(&store, "records").len(), 3);
    let store = reopened(&store);
    assert!(contents(&store) == all);
    let snapshot = store.snapshot().unwrap();
    assert!(all.iter().all(|graph| snapshot.get(&graph.id).unwrap().as_ref() == Some(graph)));
    assert_eq!(snapshot.get("absent").unwrap(), None);
    assert_eq!(snapshot.property_names().collect::<Vec<_>>(), ["note", "seed"]);
    assert_eq!(snapshot.size_on_disk(), files(store.path()).iter().map(|f| f.metadata().unwrap().len()).sum::<u64>());
}

#[test]
fn conflicts_follow_the_policy() {
    let (_parent, store) = loaded(3);
    let mut batch = store.write().unwrap();
    assert!(batch.add(graph("g0", 50)).unwrap_err().is_refusal());
    assert_eq!(batch.on_conflict(OnConflict::Skip).add(graph("g0", 51)).unwrap(), Outcome::Skipped);
    assert_eq!(batch.on_conflict(OnConflict::Replace).add(graph("g1", 52)).unwrap(), Outcome::Replaced);
    let commit = batch.commit().unwrap();
    assert_eq!((commit.added, commit.skipped, commit.replaced, commit.graphs), (0, 1, 1, 3));
    assert_eq!(contents(&store), [graph("g0", 0), graph("g2", 2), graph("g1", 52)]);
}

#[test]
fn a_generated_id_never_displaces_a_different_graph() {
    let (_parent, store) = loaded(0);
    let mut namesakes = [1, 2, 3].map(|seed| graph("file#0", seed));
    namesakes.iter_mut().for_each(|graph| graph.id_is_generated = true);
    for (policy, expected) in
        [(OnConflict::Replace, (3, 0, 0)), (OnConflict::Skip, (0, 3, 0)), (OnConflict::Replace, (0, 0, 3))]
    {
        let mut batch = store.write().unwrap();
        batch.on_conflict(policy).extend(&namesakes).unwrap();
        let commit = batch.commit().unwrap();
        assert_eq!((commit.added, commit.skipped, commit.replaced), expected);
    }
    assert!(contents(&store).iter().map(Graph::properties).eq(namesakes.iter().map(Graph::properties)));
    assert_eq!(store.write().unwrap().add(graph(" ", 1)).unwrap(), Outcome::AddedAs("#6".into()));
}

#[test]
fn a_refused_change_leaves_the_batch_as_it_was() {
    let (_parent, store) = loaded(2);
    let mut infinite = graph("g0", 9);
    infinite.add_vertex([("x", f64::INFINITY)]);
    let deep = (0..100).fold(Value::from(1), |value, _| Value::from(vec![value]));
    let mut batch = store.write().unwrap();
    let error = batch.replace(infinite).unwrap_err();
    assert!(error.is_refusal() && error.to_string().contains("g0"), "{error}");
    let (mut in_vertex, mut in_property) = (graph("g7", 7), graph("g1", 1));
    in_vertex.add_vertex([("deep", deep.clone())]);
    in_property.set_property("deep", deep.clone());
    for graph in [in_vertex, in_property] {
        let error = batch.on_conflict(OnConflict::Skip).add(graph).unwrap_err();
        assert!(error.is_refusal() && error.to_string().contains("\"deep\" is nested more than"), "{error}");
    }
    assert!(batch.set_properties("g1", [("deep", deep)]).unwrap_err().is_refusal());
    assert!(matches!(batch.delete("absent"), Err(Error::UnknownId { .. })));
    batch.add(graph("g2", 2)).unwrap();
    batch.commit().unwrap();
    assert_eq!(contents(&store), graphs(0..3));
}

#[test]
fn single_inserts_use_the_log_and_merge_in_tiers() {
    let (_parent, store) = loaded(1000);
    let before = files(store.path());
    graphs(1000..1100).chunks(1).for_each(|one| drop(add(&store, one)));
    assert_eq!(files(store.path()), before);
    assert!(contents(&reopened(&store)) == graphs(0..1100));

    graphs(1100..4000).chunks(1).for_each(|one| drop(add(&store, one)));
    // The log has filled five times. Three of those segments have become one, beside the first and the last two.
    assert_eq!(files_ending(&store, "records").len(), 4);
    assert!(contents(&reopened(&store)) == graphs(0..4000));
}

#[test]
fn compacting_frees_space_and_spares_old_snapshots() {
    let (_parent, store) = loaded(1000);
    let old = store.snapshot().unwrap();
    let mut batch = store.write().unwrap();
    graphs(0..300).iter().for_each(|graph| batch.delete(&graph.id).unwrap());
    batch.commit().unwrap();
    store.compact(&Control::new()).unwrap();
    assert!(store.snapshot().unwrap().size_on_disk() < old.size_on_disk());
    assert_eq!(files_ending(&store, "records").len(), 1);
    assert!(contents(&store) == graphs(300..1000));
    assert!(old.graphs().map(Result::unwrap).eq(graphs(0..1000)));
    old.check(&Control::new()).unwrap();
}

#[test]
fn property_names_are_bounded() {
    let (_parent, store) = loaded(1);
    let refuses_unknown = |snapshot: &Snapshot| snapshot.mine().filter("unknown = 1".parse().unwrap()).ids().is_err();
    assert!(refuses_unknown(&store.snapshot().unwrap()));
    let mut many = graphs(1..4200);
    many.iter_mut().for_each(|graph| graph.set_property(&graph.id.clone(), true));
    add(&store, &many);
    let snapshot = reopened(&store).snapshot().unwrap();
    assert_eq!((snapshot.property_names().count(), refuses_unknown(&snapshot)), (4096, false));
}
