//! Writers in other processes, and what a store does to the process that hosts it.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use edgematch::{Control, Error, OsDisk, SchemaOptions};
use parking_lot::Mutex;
use rayon::ThreadPoolBuilder;

use crate::answers::{assert_agrees, by_every_method};
use crate::child::{self, Child};
use crate::script::{Model, Script, round_of};
use crate::{add, contents, graph, graphs, loaded, options, place, scale};

#[test]
fn a_killed_writer_loses_no_commit_that_it_reported() {
    if let Some((path, seed)) = child::role() {
        // Syncs make no difference to a kill, but for the moments at which it comes.
        let (script, disk) = (Script { seed }, if seed % 8 < 4 { OsDisk::unsynced() } else { OsDisk::new() });
        let store = script.options().disk(Arc::new(disk)).open_or_create(path, script.schema()).unwrap();
        for round in round_of(&store.snapshot().unwrap()).. {
            child::tell(round);
            script.play(&store, round + 1);
        }
    }
    let (mut rng, mut kills, mut unreported) = (fastrand::Rng::with_seed(1), 0, 0);
    for script in (0..scale(8, 80) as u64).map(|seed| Script { seed }) {
        let ((_parent, path), mut model) = (place(), Model::new(script));
        for turn in 0..scale(6, 15) {
            let mut child =
                Child::spawn("processes::a_killed_writer_loses_no_commit_that_it_reported", &path, script.seed);
            let heard = (0..=rng.usize(..=turn)).fold(0, |_, _| child.hear().unwrap());
            thread::sleep(Duration::from_micros(rng.u64(..4000)));
            let reported = child.kill().unwrap_or(heard);
            kills += 1;
            let snapshot = match options().open(&path) {
                Err(Error::NoStore { .. }) if reported == 0 => continue,
                store => store.unwrap().snapshot().unwrap(),
            };
            assert_agrees(&snapshot, model.follow(&snapshot), turn);
            assert!((reported..=reported + 1).contains(&model.round), "round {} after {reported}", model.round);
            unreported += model.round - reported;
            snapshot.check(&Control::new()).unwrap();
        }
    }
    println!("{kills} kills, {unreported} of them between a commit and its report");
}

#[test]
fn a_second_process_waits_for_the_writer_and_then_gives_up() {
    if let Some((path, _)) = child::role() {
        let mut batch = options().open(path).unwrap().write().unwrap();
        batch.extend(graphs(50..60)).unwrap();
        child::tell(0);
        loop {
            thread::park();
        }
    }
    let (_parent, store) = loaded(3);
    let test = "processes::a_second_process_waits_for_the_writer_and_then_gives_up";
    let mut child = Child::spawn(test, store.path(), 0);
    child.hear().unwrap();
    let error = options().lock_timeout(Duration::from_millis(50)).open(store.path()).unwrap().write().unwrap_err();
    assert!(matches!(error, Error::Busy { .. }));
    assert_eq!(
        error.to_string(),
        format!("{}: another writer still holds the store after 50ms", store.path().display())
    );
    assert_agrees(&store.snapshot().unwrap(), &graphs(0..3), 0);

    let patient = options().lock_timeout(Duration::MAX).open(store.path()).unwrap();
    let waiting = thread::spawn(move || add(&patient, &graphs(3..4)));
    child.kill();
    waiting.join().unwrap();
    assert_eq!(contents(&store), graphs(0..4));
}

/// How many threads the process has, where the system tells.
fn threads() -> Option<usize> {
    std::fs::read_dir("/proc/self/task").ok().map(Iterator::count)
}

#[test]
fn a_store_with_a_pool_uses_it_and_starts_no_thread() {
    let Some((path, _)) = child::role() else {
        let (_parent, path) = place();
        let reports = Child::spawn("processes::a_store_with_a_pool_uses_it_and_starts_no_thread", &path, 0).join();
        return assert!(reports > 0);
    };
    let pool = ThreadPoolBuilder::new().num_threads(2).thread_name(|_| "host".into()).build().unwrap();
    let (before, names) = (threads(), Arc::new(Mutex::new(Vec::new())));
    let heard = names.clone();
    let control = Control::new().on_progress(move |progress| {
        if ["sketching", "indexing", "searching"].contains(&progress.stage) {
            heard.lock().push(thread::current().name().map(String::from));
        }
    });
    let store = options().thread_pool(Arc::new(pool)).create(&path, SchemaOptions::default()).unwrap();
    add(&store, &graphs(0..200));
    // The graphs in the log are indexed by the first query that needs them.
    add(&store, &graphs(200..240));
    let snapshot = store.snapshot().unwrap();
    assert!(by_every_method(&snapshot, &graph("query", 1), 3).iter().all(Result::is_ok));
    snapshot.search_batch(&graphs(0..9)).control(&control).nearest(3).unwrap();
    snapshot.best_matches_batch(&graphs(0..9)).control(&control).top(3).unwrap();
    snapshot.check(&control).unwrap();
    snapshot.backup(path.with_extension("copy"), &control).unwrap();
    store.compact(&control).unwrap();
    store.refit(SchemaOptions::default(), &control).unwrap();

    assert!(names.lock().iter().all(|name| name.as_deref() == Some("host")));
    assert_eq!(threads(), before);
    ThreadPoolBuilder::new().build_global().expect("the global pool was started");
    child::tell(names.lock().len());
}
