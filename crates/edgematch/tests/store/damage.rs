use std::fs;
use std::path::Path;

use edgematch::{Control, Graph, Result, SchemaOptions};

use crate::{add, contents, files, files_ending, graphs, loaded, options};

const HALF: usize = 256 << 10;

fn read(path: &Path) -> Result<Vec<Graph>> {
    options().open(path)?.snapshot()?.graphs().collect()
}

fn check(path: &Path) -> Result<()> {
    options().open(path)?.snapshot()?.check(&Control::new())
}

/// A closed store of 22 graphs, the last two in its log, at bytes 0 and 512.
fn closed() -> (tempfile::TempDir, std::path::PathBuf, std::path::PathBuf) {
    let (parent, store) = loaded(20);
    graphs(20..22).chunks(1).for_each(|one| drop(add(&store, one)));
    (parent, store.path().to_owned(), files_ending(&store, "log").remove(0))
}

#[test]
fn damage_gives_the_right_graphs_or_names_the_file() {
    let ((_parent, path, log), mut rng) = (closed(), fastrand::Rng::with_seed(1));
    for file in files(&path).iter().filter(|file| !file.ends_with("lock")) {
        let (good, name) = (fs::read(file).unwrap(), file.file_name().unwrap().to_str().unwrap());
        for trial in 0..40 {
            let mut bad = good.clone();
            let in_use = rng.usize(..2) * HALF + rng.usize(..2) * 512 + rng.usize(..50);
            match trial % 4 {
                0 => bad.truncate(rng.usize(..good.len())),
                _ => bad[if *file == log { in_use } else { rng.usize(..good.len()) }] ^= 1 << rng.usize(..8),
            }
            if trial == 0 { fs::remove_file(file) } else { fs::write(file, bad) }.unwrap();
            match read(&path) {
                Ok(found) => assert_eq!(found, graphs(0..22)),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
            assert!(check(&path).unwrap_err().to_string().contains(name));
        }
        fs::write(file, good).unwrap();
    }
}

#[test]
fn a_torn_log_tail_is_told_from_a_lost_commit() {
    let (_parent, path, log) = closed();
    let good = fs::read(&log).unwrap();
    let spoil = |places: &[usize]| {
        let mut bytes = good.clone();
        places.iter().for_each(|&place| bytes[place..place + 20].fill(0));
        fs::write(&log, bytes).unwrap();
    };
    for lost in [0, 512] {
        spoil(&[lost, HALF + lost]);
        assert!(read(&path).unwrap_err().to_string().contains("lost"));
    }
    // Without its seal, at 1024, the last commit may have been cut off before its sync.
    spoil(&[512, HALF + 512, 1024]);
    assert_eq!(read(&path).unwrap(), graphs(0..21));
    spoil(&[512, 1024]);
    assert_eq!(read(&path).unwrap(), graphs(0..22));
    check(&path).unwrap();

    add(&options().open(&path).unwrap(), &graphs(22..23));
    assert_eq!((read(&path).unwrap(), log.exists()), (graphs(0..23), false));
}

#[test]
fn refit_restores_a_lost_index() {
    let (_parent, path, _) = closed();
    let index = files_ending(&options().open(&path).unwrap(), "index").remove(0);
    fs::remove_file(index).unwrap();
    let store = options().open(&path).unwrap();
    store.refit(SchemaOptions::default(), &Control::new()).unwrap();
    check(&path).unwrap();
    assert_eq!(contents(&store), graphs(0..22));
}
