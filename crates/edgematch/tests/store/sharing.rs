use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use edgematch::{Batch, Control, Error, SchemaOptions, Snapshot, Store};

use crate::{add, contents, graphs, loaded, options, place, reopened};

#[test]
fn handles_can_cross_threads() {
    fn shared<T: Clone + Send + Sync + 'static>() {}
    fn sent<T: Send + 'static>() {}
    let _ = (shared::<Store>, shared::<Snapshot>, shared::<Control>, sent::<Batch>, sent::<Error>);
    let (_parent, store) = loaded(1);
    let batch = store.write().unwrap();
    assert_eq!(thread::spawn(|| batch.commit()).join().unwrap().unwrap().graphs, 1);
}

#[test]
fn a_second_writer_is_turned_away_but_readers_are_not() {
    let (_parent, store) = loaded(3);
    let [first, second] = [(); 2].map(|()| options().lock_timeout(Duration::ZERO).open(store.path()).unwrap());
    let mut batch = first.write().unwrap();
    batch.extend(graphs(3..5)).unwrap();
    for store in [&first, &second] {
        assert!(matches!(store.write(), Err(Error::Busy { .. })));
        assert_eq!(contents(store), graphs(0..3));
    }
    batch.commit().unwrap();
    assert_eq!(add(&second, &graphs(5..6)).graphs, 6);
}

#[test]
fn readers_see_whole_commits_while_writers_race() {
    let (_parent, path) = place();
    let options = options().lock_timeout(Duration::MAX);
    let open = || options.open_or_create(&path, SchemaOptions::default()).unwrap();
    let write = |start: usize| {
        let store = open();
        for (round, pair) in graphs(start..start + 200).chunks(2).enumerate() {
            add(&store, pair);
            if round % 10 == 9 {
                store.compact(&Control::new()).unwrap();
            }
        }
    };
    thread::scope(|scope| {
        let writers = [0, 200].map(|start| scope.spawn(move || write(start)));
        let (lasting, mut seen) = (open(), 0);
        while !writers.iter().all(|writer| writer.is_finished()) {
            for store in [&lasting, &open()] {
                let len = contents(store).len();
                assert!(len >= seen && len.is_multiple_of(2));
                seen = len;
            }
        }
    });
    assert_eq!(contents(&open()).len(), 400);
}

#[test]
fn a_long_call_reports_progress_and_can_be_cancelled() {
    let (_parent, store) = loaded(1000);
    add(&store, &graphs(1000..1010));
    let (control, heard) = (Control::new(), Arc::new(Mutex::new(Vec::new())));
    let (canceller, log) = (control.clone(), heard.clone());
    let control = control.on_progress(move |progress| {
        log.lock().unwrap().push((progress.stage, progress.total));
        canceller.cancel();
    });
    assert!(matches!(store.compact(&control), Err(Error::Cancelled)));
    assert_eq!(*heard.lock().unwrap(), [("merging", 1010)]);
    assert!(contents(&reopened(&store)) == graphs(0..1010));
}
