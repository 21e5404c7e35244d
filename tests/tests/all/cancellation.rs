//! Cancelling ends a search, even within one long solve.

use std::thread;
use std::time::Duration;

use edgematch::{Comparer, Control, Error, Graph, Method, Preset, Schema, SchemaOptions, Store};

use crate::{add, path};

/// Two clouds of points that lie side by side, which makes for long augmenting paths.
fn clouds(count: usize) -> [Graph; 2] {
    let mut random = fastrand::Rng::with_seed(1);
    [0.0, 2.0].map(|offset| {
        let mut cloud = Graph::new(format!("cloud {offset}"));
        for _ in 0..count {
            cloud.add_vertex([("place", vec![offset + random.f64(), random.f64()])]);
        }
        cloud
    })
}

/// Cancels work that is under way, on ever larger graphs until one is large enough to be caught at it.
fn assert_interrupted(work: impl Fn(&[Graph; 2], &Control, &dyn Fn()) -> Result<(), Error> + Sync) {
    let interrupted = [2500, 5000, 10_000].into_iter().any(|count| {
        let (graphs, control, (started, start)) = (clouds(count), Control::new(), std::sync::mpsc::channel());
        thread::scope(|scope| {
            let (graphs, control, work) = (&graphs, &control, &work);
            let worker = scope.spawn(move || work(graphs, control, &|| started.send(()).unwrap()));
            start.recv().unwrap();
            thread::sleep(Duration::from_millis(500));
            control.cancel();
            matches!(worker.join().unwrap(), Err(Error::Cancelled))
        })
    });
    assert!(interrupted);
}

#[test]
fn a_running_comparison_is_cancelled() {
    assert_interrupted(|graphs, control, started| {
        let comparer = Comparer::new(Schema::fit(graphs)?)?.control(control);
        started();
        comparer.distance(&graphs[0], &graphs[1]).map(drop)
    });
}

#[test]
fn a_search_is_cancelled_within_its_only_solve() {
    assert_interrupted(|graphs, control, started| {
        let store = Store::temporary(Schema::fit(graphs)?)?;
        add(&store, &graphs[..1]);
        started();
        store.snapshot()?.search(&graphs[1]).control(control).nearest(1).map(drop)
    });
}

#[test]
fn every_method_heeds_a_cancelled_control_and_a_ranking_ends_there() {
    let stored: Vec<_> = (0..200).map(|at| path(&format!("p{at}"), "x", [at, at + 1])).collect();
    let store = Store::temporary(SchemaOptions::default().preset(Preset::Paper)).unwrap();
    add(&store, &stored);
    let (snapshot, control) = (store.snapshot().unwrap(), Control::new());
    let mut ranking = snapshot.search(&stored[0]).control(&control).ranking().unwrap();
    assert_eq!(ranking.next().unwrap().unwrap().id, "p0");
    control.cancel();
    assert!(matches!(ranking.last(), Some(Err(Error::Cancelled))));
    for method in Method::ALL {
        let one = snapshot.search(&stored[0]).method(method).control(&control).nearest(3);
        let batch = snapshot.search_batch(&stored).method(method).control(&control).within(1.0);
        assert!(matches!((one, batch), (Err(Error::Cancelled), Err(Error::Cancelled))), "{method}");
    }
    assert!(matches!(snapshot.check(&control), Err(Error::Cancelled)));
}
