//! Random histories against a list of graphs.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use edgematch::{Control, Snapshot};

use crate::answers::assert_agrees;
use crate::child::{self, Child};
use crate::script::{Model, Script, round_of};
use crate::{on_one_thread, options, place, scale};

#[test]
fn random_changes_agree_with_a_list_under_every_method() {
    on_one_thread(|| {
        for script in (0..scale(4, 40) as u64).map(|seed| Script { seed }) {
            let ((_parent, path), mut rng) = (place(), fastrand::Rng::with_seed(script.seed));
            let open = || script.options().open_or_create(&path, script.schema()).unwrap();
            let (mut stores, mut model) = ([open(), open()], Model::new(script));
            for round in 1..=scale(80, 250) {
                assert_eq!(script.play(&stores[rng.usize(..2)], round), model.advance());
                match rng.usize(..15) {
                    0 => stores[0].snapshot().unwrap().check(&Control::new()).unwrap(),
                    1..4 => stores[1] = open(),
                    _ => {}
                }
                let (snapshot, id) = (stores[rng.usize(..2)].snapshot().unwrap(), format!("g{}", rng.usize(..60)));
                assert_agrees(&snapshot, &model.graphs, round);
                assert_eq!(snapshot.len(), model.graphs.len());
                assert_eq!(snapshot.get(&id).unwrap().as_ref(), model.graphs.iter().find(|old| old.id == id));
            }
        }
    });
}

fn rounds() -> usize {
    scale(60, 300)
}

/// Holds each new commit that `look` shows against the model, up to the last. Returns how many it saw.
fn watch(script: Script, stop: &AtomicBool, look: impl Fn() -> Snapshot) -> usize {
    let (mut model, mut seen) = (Model::new(script), 0);
    while model.round < rounds() && !stop.load(Relaxed) {
        let snapshot = look();
        if round_of(&snapshot) == model.round {
            thread::sleep(Duration::from_micros(200));
            continue;
        }
        seen += 1;
        assert_agrees(&snapshot, model.follow(&snapshot), seen);
    }
    seen
}

fn fresh(path: &Path) -> Snapshot {
    options().open(path).unwrap().snapshot().unwrap()
}

#[test]
fn readers_and_backups_see_whole_commits_while_a_writer_works() {
    let stop = AtomicBool::new(false);
    if let Some((path, seed)) = child::role() {
        let lasting = options().open(&path).unwrap();
        child::tell(0);
        return child::tell(watch(Script { seed }, &stop, || lasting.snapshot().unwrap()));
    }
    for script in (1..=scale(2, 12) as u64).map(|seed| Script { seed }) {
        let (_parent, path) = place();
        let store = script.options().create(&path, script.schema()).unwrap();
        let test = "model::readers_and_backups_see_whole_commits_while_a_writer_works";
        let mut child = Child::spawn(test, &path, script.seed);
        child.hear().unwrap();
        let backup = || {
            let (_parent, copy) = place();
            store.snapshot().unwrap().backup(&copy, &Control::new()).unwrap();
            let copy = fresh(&copy);
            copy.check(&Control::new()).map(|()| copy).unwrap()
        };
        let seen = thread::scope(|scope| {
            let readers = [
                scope.spawn(|| watch(script, &stop, || store.snapshot().unwrap())),
                scope.spawn(|| watch(script, &stop, || fresh(&path))),
                scope.spawn(|| watch(script, &stop, backup)),
            ];
            let writer = scope.spawn(|| (1..=rounds()).for_each(|round| drop(script.play(&store, round))));
            writer.join().inspect_err(|_| stop.store(true, Relaxed)).unwrap();
            readers.map(|reader| reader.join().unwrap())
        });
        println!("commits seen by the same handle, new ones, backups: {seen:?}; by another process: {}", child.join());
    }
}
