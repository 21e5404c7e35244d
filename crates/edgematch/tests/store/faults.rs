//! Power losses and failing calls, at every step of every way to write.

use std::ops::Range;

use edgematch::{Control, Disk, Error, Graph, OnConflict, Result, Schema, SchemaOptions, Store};
use fastrand::Rng;

use crate::answers::{Answer, nearest};
use crate::simulated::{Fault, Simulated, path};
use crate::{add, contents, graph, graphs, on_one_thread, scale};

type Work = fn(&Store) -> Result<()>;

fn try_add(store: &Store, seeds: Range<usize>) -> Result<()> {
    let mut batch = store.write()?;
    batch.extend(graphs(seeds))?;
    batch.commit().map(drop)
}

/// A commit of several sectors, with every kind of change.
fn mixed(store: &Store) -> Result<()> {
    let mut batch = store.write()?;
    batch.delete("g1")?;
    batch.replace(graph("g2", 77))?;
    batch.set_properties("g3", [("note", "long ".repeat(300))])?;
    batch.commit().map(drop)
}

/// A segment of six graphs, and two commits in the log.
fn grown(store: &Store) -> Result<()> {
    [0..6, 6..7, 7..8].into_iter().try_for_each(|seeds| try_add(store, seeds))
}

/// Its name, what makes the store that it starts from, and the write itself.
const SCENARIOS: [(&str, Work, Work); 9] = [
    ("create", |_| Ok(()), |store| try_add(store, 0..0)),
    ("first load", |_| Ok(()), |store| try_add(store, 0..15)),
    ("first log entry", |store| try_add(store, 0..6), |store| try_add(store, 6..7)),
    ("log entry", grown, mixed),
    ("segment", |store| try_add(store, 0..14), |store| try_add(store, 14..27)),
    ("merge of a full log", |store| grown(store).and_then(|()| (0..3).try_for_each(|_| pad(store))), pad),
    ("compact", |store| grown(store).and_then(|()| mixed(store)), |store| store.compact(&Control::new())),
    ("provisional fit", grown, |store| try_add(store, 8..13)),
    ("refit", grown, |store| store.refit(SchemaOptions::default().weight("x", 2.0), &Control::new()).map(drop)),
];

/// Takes a quarter of the smallest log.
fn pad(store: &Store) -> Result<()> {
    let (mut batch, mut padded) = (store.write()?, graph("padded", 5));
    let old = store.snapshot()?.get("padded")?.and_then(|old| old.property("turn")?.as_number());
    padded.set_property("turn", old.unwrap_or(0.0) + 1.0);
    padded.set_property("note", "x".repeat(1800));
    batch.replace(padded)?;
    batch.commit().map(drop)
}

fn open(disk: &Simulated) -> Store {
    disk.options().segment_limit(12).open_or_create(path(), SchemaOptions::default()).unwrap()
}

/// All that a user can see of a store; `None` if there is none.
type View = Option<(Vec<Graph>, Schema, Answer)>;

fn view(disk: &Simulated) -> Result<View> {
    let snapshot = match disk.options().open(path()) {
        Err(Error::NoStore { .. }) => return Ok(None),
        store => store?.snapshot()?,
    };
    snapshot.check(&Control::new())?;
    let hits = nearest(&snapshot, &graph("query", 3), Default::default(), 4)?;
    Ok(Some((snapshot.graphs().collect::<Result<_>>()?, snapshot.schema().clone(), hits)))
}

/// A scenario, and how it goes without a fault.
struct Trial {
    context: String,
    start: Simulated,
    work: Work,
    /// Before and after.
    views: [View; 2],
    rng: Rng,
    losses: usize,
}

impl Trial {
    fn new((name, prepare, work): (&str, Work, Work)) -> Self {
        let start = Simulated::default();
        prepare(&open(&start)).unwrap();
        let end = Simulated::new(start.medium());
        work(&open(&end)).unwrap();
        assert_eq!(start.files().keys().eq(end.files().keys()), name.ends_with("log entry"), "{name}");
        let views = [&start, &end].map(|disk| view(disk).unwrap());
        Self { context: name.into(), start, work, views, rng: Rng::with_seed(1), losses: 0 }
    }

    /// Does the work. Returns the disk as it was before each change to it, and at the end.
    fn history(&self, disk: &Simulated) -> Vec<Simulated> {
        disk.machine().history = Some(Vec::new());
        (self.work)(&open(disk)).unwrap();
        let history = disk.machine().history.take().unwrap();
        history.into_iter().chain([disk.medium()]).map(Simulated::new).collect()
    }

    #[track_caller]
    fn expect(&self, disk: &Simulated, allowed: &[View]) -> View {
        let found = view(disk).unwrap_or_else(|error| panic!("{}: {error}", self.context));
        assert!(allowed.contains(&found), "{}: {found:?}", self.context);
        found
    }

    /// Cuts the power in the `turn`-th way: first all that is unsynced is lost, then none, then some.
    fn cut(&mut self, disk: &Simulated, turn: usize) -> Simulated {
        self.losses += 1;
        disk.after_power_loss([0.0, 1.0].get(turn).copied().unwrap_or([0.5, 0.85, 0.25][turn % 3]), &mut self.rng)
    }

    /// The store takes another graph, which then outlasts a power loss together with all that was `found`.
    fn carry_on(&mut self, disk: &Simulated, found: View) {
        let (mut expected, last) = (found.map_or(Vec::new(), |view| view.0), graph("last", 1));
        add(&open(disk), std::slice::from_ref(&last));
        expected.push(last);
        let turn = self.rng.usize(..5);
        let found = view(&self.cut(disk, turn)).unwrap_or_else(|error| panic!("{}: {error}", self.context));
        assert!(found.is_some_and(|view| view.0 == expected), "{}", self.context);
    }
}

#[test]
fn a_power_loss_at_any_step_leaves_the_store_as_before_or_as_after() {
    on_one_thread(|| {
        for scenario in SCENARIOS {
            let mut trial = Trial::new(scenario);
            let history = trial.history(&Simulated::new(trial.start.medium()));
            let (steps, views) = (history.len(), trial.views.clone());
            for (step, disk) in (1..).zip(history) {
                for turn in 0..scale(12, 400) {
                    trial.context = format!("{}, step {step}, loss {turn}", scenario.0);
                    let disk = trial.cut(&disk, turn);
                    let found = trial.expect(&disk, &views[usize::from(step == steps)..]);
                    if turn % 3 == 0 {
                        trial.carry_on(&disk, found);
                    }
                }
            }
            println!("{}: {steps} points, {} power losses", scenario.0, trial.losses);
        }
    });
}

/// This tests the simulation as much as the store: it shows that the test above would notice a missing sync.
#[test]
fn every_sync_is_needed() {
    on_one_thread(|| {
        for scenario in SCENARIOS.into_iter().filter(|(name, ..)| ["first load", "log entry", "compact"].contains(name))
        {
            let mut trial = Trial::new(scenario);
            for omitted in 1.. {
                let disk = Simulated::new(trial.start.medium());
                disk.machine().omitted_sync = Some(omitted);
                let history = trial.history(&disk);
                if disk.machine().syncs < omitted {
                    break;
                }
                let mut is_harmed = |turn, step: usize| {
                    let found = view(&trial.cut(&history[step], turn));
                    !found.is_ok_and(|found| trial.views[usize::from(step + 1 == history.len())..].contains(&found))
                };
                let harmed = (0..12).any(|turn| (0..history.len()).rev().any(|step| is_harmed(turn, step)));
                assert!(harmed, "{}, sync {omitted}", scenario.0);
            }
        }
    });
}

/// Lets the fault strike at each step in turn. Then the power fails, or else the store is opened again and written to.
fn strike_everywhere(fault: Fault) {
    let (mut points, mut losses) = (0, 0);
    for scenario in SCENARIOS {
        let mut trial = Trial::new(scenario);
        let (views, files) = (trial.views.clone(), trial.start.files());
        let mut last = None;
        for step in 1.. {
            trial.context = format!("{}, {fault:?} at step {step}", scenario.0);
            let disk = Simulated::new(trial.start.medium());
            let store = open(&disk);
            let steps = disk.machine().steps;
            disk.machine().fault = Some((fault, steps + step));
            let result = (trial.work)(&store);
            disk.machine().fault = None;
            if !disk.machine().struck {
                result.unwrap();
                assert!(step > 3, "{}", trial.context);
                break;
            }
            // A lasting fault waits for a call of its kind, so that several steps may come to the same.
            let course = (disk.machine().steps, result.as_ref().err().map(|error| error.to_string()));
            if last.replace(course.clone()) == Some(course) && matches!(fault, Fault::Full | Fault::Syncs) {
                continue;
            }
            points += 1;
            let allowed = match result {
                Ok(()) => &views[1..],
                Err(error) => {
                    assert!(matches!(error, Error::File(_)), "{}: {error}", trial.context);
                    let copy = disk.medium();
                    let uncertain = matches!(store.write(), Err(Error::MustReopen { .. }));
                    disk.machine().medium = copy;
                    let cleans_up = !uncertain && matches!(fault, Fault::Once | Fault::Full);
                    assert!(!cleans_up || disk.files() == files, "{}: files were left", trial.context);
                    if uncertain || fault == Fault::Killed { &views[..] } else { &views[..1] }
                }
            };
            for turn in 0..scale(3, 60) {
                let disk = trial.cut(&disk, turn);
                trial.expect(&disk, allowed);
            }
            let found = trial.expect(&disk, allowed);
            trial.carry_on(&disk, found);
        }
        losses += trial.losses;
    }
    println!("{fault:?}: {points} points, followed by {losses} power losses");
}

#[test]
fn any_one_call_may_fail() {
    on_one_thread(|| strike_everywhere(Fault::Once));
}

#[test]
fn the_disk_may_fill_at_any_step() {
    on_one_thread(|| strike_everywhere(Fault::Full));
}

#[test]
fn syncs_may_fail_from_any_step_on() {
    on_one_thread(|| strike_everywhere(Fault::Syncs));
}

#[test]
fn the_writer_may_die_at_any_step_before_the_power_fails() {
    on_one_thread(|| strike_everywhere(Fault::Killed));
}

#[test]
fn a_load_that_skips_a_dead_writers_graph_makes_it_durable() {
    let start = Simulated::default();
    grown(&open(&start)).unwrap();
    for step in 1..20 {
        let disk = Simulated::new(start.medium());
        let store = open(&disk);
        let steps = disk.machine().steps;
        disk.machine().fault = Some((Fault::Killed, steps + step));
        let died = try_add(&store, 8..9).is_err();
        disk.machine().fault = None;
        let mut batch = open(&disk).write().unwrap();
        batch.on_conflict(OnConflict::Skip).extend(graphs(8..9)).unwrap();
        batch.commit().unwrap();
        let disk = disk.after_power_loss(0.0, &mut Rng::with_seed(1));
        assert!(contents(&open(&disk)) == graphs(0..9), "step {step}, died: {died}");
    }
}

#[test]
fn an_insert_syncs_once() {
    let disk = Simulated::default();
    let store = open(&disk);
    add(&store, &graphs(0..20));
    let syncs = disk.machine().syncs;
    add(&store, &graphs(20..21));
    assert_eq!(disk.machine().syncs, syncs + 1);
}

#[test]
fn a_disk_that_refuses_changes_can_be_searched() {
    let disk = Simulated::default();
    grown(&open(&disk)).unwrap();
    disk.remove(&path().join("lock")).unwrap();
    let expected = view(&disk).unwrap();
    disk.machine().fault = Some((Fault::ReadOnly, 0));
    assert!(view(&disk).unwrap() == expected && !disk.machine().struck);
    assert!(open(&disk).write().unwrap_err().to_string().contains("cannot lock the store for writing"));
}
