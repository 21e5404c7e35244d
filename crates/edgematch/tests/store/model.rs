use edgematch::{Batch, Control, Graph, SchemaOptions};

use crate::{contents, graph, options, place};

/// Makes one random change to both the batch and a list in insertion order.
fn change(batch: &mut Batch, model: &mut Vec<Graph>, rng: &mut fastrand::Rng, ids: usize) {
    let new = graph(&format!("g{}", rng.usize(..ids)), rng.usize(..1000));
    let old = model.iter().position(|graph| graph.id == new.id);
    match rng.usize(..6) {
        0 | 1 => {
            assert_eq!(batch.add(&new).is_ok(), old.is_none());
            model.extend(old.is_none().then_some(new));
        }
        2 => {
            batch.replace(&new).unwrap();
            model.retain(|graph| graph.id != new.id);
            model.push(new);
        }
        3 => {
            assert_eq!(batch.delete(&new.id).is_ok(), old.is_some());
            model.retain(|graph| graph.id != new.id);
        }
        4 => {
            let mark = rng.usize(..9);
            assert_eq!(batch.set_properties(&new.id, [("mark", mark)]).is_ok(), old.is_some());
            old.into_iter().for_each(|old| model[old].set_property("mark", mark));
        }
        _ => {
            assert_eq!(batch.remove_properties(&new.id, ["seed"]).is_ok(), old.is_some());
            old.into_iter().for_each(|old| drop(model[old].remove_property("seed")));
        }
    }
}

#[test]
fn random_changes_agree_with_a_list() {
    for (seed, ids, segment_limit) in [(1, 8, 1000), (2, 60, 7), (3, 400, 1000), (4, 1500, 200)] {
        let ((_parent, path), control) = (place(), Control::new());
        let (mut rng, options) = (fastrand::Rng::with_seed(seed), options().segment_limit(segment_limit));
        let mut stores = [(); 2].map(|()| options.open_or_create(&path, SchemaOptions::default()).unwrap());
        let mut model = Vec::new();
        stores[0].write().unwrap().commit().unwrap();
        for round in 0..150 {
            let (mut batch, mut changed) = (stores[rng.usize(..2)].write().unwrap(), model.clone());
            for _ in 0..[1, 1, 2, 5, 20, ids][rng.usize(..6)] {
                change(&mut batch, &mut changed, &mut rng, ids);
            }
            if rng.usize(..8) == 0 {
                drop(batch);
            } else {
                assert_eq!(batch.commit().unwrap().graphs, changed.len());
                model = changed;
            }
            match rng.usize(..25) {
                0 => stores[0].compact(&control).unwrap(),
                1 => drop(stores[1].refit(SchemaOptions::default(), &control).unwrap()),
                2 | 3 => stores[0].snapshot().unwrap().check(&control).unwrap(),
                4..9 => stores[1] = options.open(&path).unwrap(),
                _ => {}
            }
            let store = &stores[rng.usize(..2)];
            assert!(contents(store) == model, "seed {seed}, round {round}");
            let id = format!("g{}", rng.usize(..ids));
            assert_eq!(store.snapshot().unwrap().get(&id).unwrap().as_ref(), model.iter().find(|old| old.id == id));
        }
    }
}
