//! Closed stores whose files have changed.

use edgematch::{Control, Disk, Error, Graph, Result, SchemaOptions, Snapshot, Unmatched};
use edgematch_pages::FORMAT_VERSION;

use crate::answers::{Answer, assert_agrees, by_every_method};
use crate::simulated::{Simulated, path};
use crate::{add, contents, graph, graphs, on_one_thread, scale};

const SECTOR: usize = 512;
/// How far the second copy of a commit lies from the first.
const COPY: usize = 4096;

fn open(disk: &Simulated) -> Result<Snapshot> {
    disk.options().open(path())?.snapshot()
}

fn read(disk: &Simulated) -> Result<Vec<Graph>> {
    open(disk)?.graphs().collect()
}

/// A store with a deletion in its manifest, and two commits in its log, at bytes 0 and 512.
struct Closed {
    disk: Simulated,
    graphs: Vec<Graph>,
    answers: Vec<Answer>,
    log: String,
}

impl Closed {
    fn new(len: usize) -> Self {
        let (disk, schema) = (Simulated::default(), SchemaOptions::default().unmatched(Unmatched::Max));
        let (store, mut graphs) = (disk.options().create_on_commit(path(), schema).unwrap(), graphs(0..len + 2));
        // The records span several blocks, so that opening does not check them all.
        graphs[len / 2].set_property("note", "x".repeat(4200));
        let mut batch = store.write().unwrap();
        batch.extend(&graphs[..len]).unwrap();
        batch.delete(&graphs.remove(1).id).unwrap();
        batch.commit().unwrap();
        graphs[len - 1..].chunks(1).for_each(|one| drop(add(&store, one)));

        let snapshot = open(&disk).unwrap();
        assert_agrees(&snapshot, &graphs, 3);
        let answers = by_every_method(&snapshot, &graph("query", 3), 4).into_iter().map(Result::unwrap).collect();
        let log = disk.files().into_keys().find(|name| name.ends_with(".log")).unwrap();
        Self { disk, graphs, answers, log }
    }

    fn spoiled(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) -> Simulated {
        let mut medium = self.disk.medium();
        medium.spoil(&path().join(name), change);
        Simulated::new(medium)
    }

    /// Every call gives the right answer or names the file. Returns how many queries were answered.
    fn examine(&self, disk: &Simulated, name: &str, in_use: bool, what: &str) -> usize {
        let names_it = |error: Error| {
            assert!(
                matches!(&error, Error::File(error) if error.path() == path().join(name)),
                "{name}, {what}: {error}"
            )
        };
        let Ok(snapshot) = open(disk).map_err(names_it) else { return 0 };
        let mut answered = 0;
        for (found, expected) in by_every_method(&snapshot, &graph("query", 3), 4).into_iter().zip(&self.answers) {
            answered +=
                found.map(|found| assert_eq!(found, *expected, "{name}, {what}")).map_err(names_it).iter().len();
        }
        let graphs = snapshot.graphs().collect::<Result<Vec<_>>>();
        graphs.map_or_else(names_it, |found| assert!(found == self.graphs, "{name}, {what}"));
        snapshot.check(&Control::new()).map_or_else(names_it, |()| assert!(!in_use, "{name}, {what}: not found"));
        answered
    }
}

/// Whether this byte of the log belongs to a copy of one of its two commits.
fn is_logged(log: &[u8], at: usize) -> bool {
    let start = at - at % SECTOR;
    let len = u32::from_le_bytes(log[start + 8..start + 12].try_into().unwrap()) as usize;
    at < 2 * COPY && at % COPY < 2 * SECTOR && at < start + 12 + len
}

/// Changes every `stride`-th byte that is in use, and a sample of the others, one at a time.
fn change_bytes(closed: &Closed, stride: usize) {
    let mut rng = fastrand::Rng::with_seed(1);
    for (name, good) in closed.disk.files() {
        let (mut changed, mut answered) = (0, 0);
        for at in (0..good.len()).step_by(stride) {
            let in_use = name != closed.log || is_logged(&good, at);
            let in_seal = (2 * SECTOR..2 * SECTOR + 12).contains(&at);
            if in_use || in_seal || rng.usize(..good.len()) < scale(200, 5000) {
                let mask = if rng.bool() { 1 << rng.usize(..8) } else { rng.u8(1..) };
                let disk = closed.spoiled(&name, |bytes| bytes[at] ^= mask);
                answered += closed.examine(&disk, &name, in_use, &format!("byte {at} ^ {mask}"));
                changed += 1;
            }
        }
        println!("{name}: {changed} of {} bytes changed, {answered} queries still answered", good.len());
    }
}

#[test]
fn any_changed_byte_gives_the_right_answer_or_names_the_file() {
    on_one_thread(|| change_bytes(&Closed::new(scale(10, 50)), 1));
}

/// Here a query reads only some of the blocks, and each on its own path.
#[test]
fn so_does_a_changed_byte_in_any_block_of_a_larger_store() {
    on_one_thread(|| change_bytes(&Closed::new(600), scale(1021, 101)));
}

#[test]
fn a_file_that_is_cut_short_or_missing_is_named() {
    on_one_thread(|| {
        let (closed, mut cuts) = (Closed::new(10), 0);
        for (name, good) in closed.disk.files().into_iter().filter(|(name, _)| name != "lock") {
            let near_an_end = |len: usize| len < 64 || len + 64 > good.len();
            for len in (0..good.len()).filter(|&len| near_an_end(len) || len.is_multiple_of(scale(32, 1))) {
                closed.examine(
                    &closed.spoiled(&name, |bytes| bytes.truncate(len)),
                    &name,
                    true,
                    &format!("{len} long"),
                );
                cuts += 1;
            }
            let disk = Simulated::new(closed.disk.medium());
            disk.remove(&path().join(&name)).unwrap();
            closed.examine(&disk, &name, true, "missing");
        }
        println!("{cuts} files cut short");
    });
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let (closed, newer) = (Closed::new(10), FORMAT_VERSION + 1);
    for name in closed.disk.files().into_keys().filter(|name| name != "lock" && *name != closed.log) {
        let disk = closed.spoiled(&name, |bytes| {
            bytes[8..12].copy_from_slice(&newer.to_le_bytes());
            let checksum = crc32fast::hash(&bytes[..12]);
            bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        });
        let error = open(&disk).and_then(|snapshot| snapshot.search(&graph("query", 0)).nearest(1)).unwrap_err();
        assert!(error.to_string().contains(&format!("{name}: has format version {newer}")), "{error}");
    }
}

#[test]
fn a_torn_log_tail_is_told_from_a_lost_commit() {
    let closed = Closed::new(10);
    let (all, log) = (&closed.graphs, &closed.log);
    let spoiled = |places: &[usize]| closed.spoiled(log, |log| places.iter().for_each(|&at| log[at..at + 20].fill(0)));
    for lost in [0, 512] {
        assert!(read(&spoiled(&[lost, COPY + lost])).unwrap_err().to_string().contains("lost"));
    }
    // Without its seal, at 1024, the last commit may have been cut off before its sync.
    assert!(read(&spoiled(&[512, COPY + 512, 1024])).unwrap() == all[..all.len() - 1]);
    let disk = spoiled(&[512, 1024]);
    assert!(read(&disk).unwrap() == *all);
    open(&disk).unwrap().check(&Control::new()).unwrap();

    add(&disk.options().open(path()).unwrap(), &graphs(22..23));
    assert!(read(&disk).unwrap() == [all.clone(), graphs(22..23)].concat() && !disk.files().contains_key(log));
}

#[test]
fn commits_that_span_blocks_outlast_the_loss_of_any_one() {
    let disk = Simulated::default();
    let (store, mut all) = (disk.options().create_on_commit(path(), SchemaOptions::default()).unwrap(), graphs(0..68));
    add(&store, &all[..64]);
    for (graph, size) in all[64..].iter_mut().zip([3000, 9000, 10, 4000]) {
        graph.set_property("note", "x".repeat(size));
        add(&store, std::slice::from_ref(graph));
    }
    let (log, bytes) = disk.files().into_iter().find(|(name, _)| name.ends_with(".log")).unwrap();
    assert!(bytes.iter().filter(|&&byte| byte == b'x').count() >= 2 * 16_010);
    for start in (0..bytes.len()).step_by(COPY) {
        let mut medium = disk.medium();
        medium.spoil(&path().join(&log), |bytes| bytes[start..][..COPY].fill(0));
        assert!(read(&Simulated::new(medium)).unwrap() == all, "block at {start}");
    }
}

#[test]
fn refit_restores_a_lost_index_and_compact_a_lost_copy() {
    let closed = Closed::new(10);
    let index = closed.disk.files().into_keys().find(|name| name.ends_with(".index")).unwrap();
    for name in [&index, &closed.log] {
        let (disk, control) = (closed.spoiled(name, |bytes| bytes[..20].fill(0)), Control::new());
        let store = disk.options().open(path()).unwrap();
        match *name == index {
            true => drop(store.refit(SchemaOptions::default(), &control).unwrap()),
            false => store.compact(&control).unwrap(),
        }
        open(&disk).unwrap().check(&control).unwrap();
        assert!(contents(&store) == closed.graphs);
    }
}
