use std::fs;

use edgematch::{Control, Error, SchemaOptions, Store};

use crate::answers::assert_agrees;
use crate::{add, contents, files, graphs, loaded, options, place};

fn fitted() -> SchemaOptions {
    SchemaOptions::default()
}

#[test]
fn what_is_no_store_is_told_apart_and_left_alone() {
    let (parent, path) = place();
    assert!(matches!(Store::open(&path), Err(Error::NoStore { .. })));
    fs::write(&path, "notes").unwrap();
    for other in [&path, parent.path()] {
        assert!(matches!(Store::open(other), Err(Error::NotAStore { .. })));
        assert!(matches!(Store::open_or_create(other, fitted()), Err(Error::NotAStore { .. })));
    }
    assert_eq!(files(parent.path()), [path]);
    let (_parent, store) = loaded(1);
    assert!(matches!(Store::create(store.path(), fitted()), Err(Error::StoreExists { .. })));
}

#[test]
fn an_empty_store_is_legal() {
    let (_parent, path) = place();
    Store::create(&path, fitted()).unwrap().compact(&Control::new()).unwrap();
    let snapshot = Store::open(&path).unwrap().snapshot().unwrap();
    assert!(snapshot.is_empty() && snapshot.graphs().next().is_none());
    snapshot.check(&Control::new()).unwrap();
}

#[test]
fn a_first_load_that_does_not_commit_leaves_nothing() {
    let (parent, path) = place();
    for (folder, cancel) in [(&*path, false), (&*path, true), (parent.path(), true)] {
        let store = options().segment_limit(10).create_on_commit(folder, fitted()).unwrap();
        let control = Control::new();
        let mut batch = store.write_with(&control).unwrap();
        batch.extend(graphs(0..35)).unwrap();
        assert!(matches!(Store::open(folder), Err(Error::NoStore { .. })));
        if cancel {
            control.cancel();
            assert!(matches!(batch.commit(), Err(Error::Cancelled)));
        } else {
            drop(batch);
        }
        assert!(files(parent.path()).is_empty());
    }
}

#[test]
fn a_first_load_that_was_killed_can_be_run_again() {
    let ((_parent, path), (_other, remains)) = (place(), place());
    let store = options().segment_limit(10).create_on_commit(&path, fitted()).unwrap();
    let mut batch = store.write().unwrap();
    batch.extend(graphs(0..95)).unwrap();
    fs::create_dir(&remains).unwrap();
    for file in files(&path) {
        let bytes = if file.ends_with("lock") { Vec::new() } else { fs::read(&file).unwrap() };
        fs::write(remains.join(file.file_name().unwrap()), bytes).unwrap();
    }

    let store = options().open_or_create(&remains, fitted()).unwrap();
    add(&store, &graphs(0..3));
    assert_eq!((contents(&store), files(&remains).len()), (graphs(0..3), 5));
}

#[test]
fn a_store_that_lost_its_manifest_is_never_overwritten() {
    let (_parent, store) = loaded(5);
    fs::remove_file(store.path().join("manifest")).unwrap();
    let error = Store::open_or_create(store.path(), fitted()).unwrap_err();
    assert!(matches!(&error, Error::File(error) if error.path().ends_with("manifest")), "{error}");
}

#[test]
fn a_temporary_store_lasts_as_long_as_its_snapshots() {
    let store = Store::temporary(fitted()).unwrap();
    add(&store, &graphs(0..20));
    let (path, snapshot) = (store.path().to_owned(), store.snapshot().unwrap());
    drop(store);
    snapshot.check(&Control::new()).unwrap();
    assert_eq!(snapshot.len(), 20);
    drop(snapshot);
    assert!(!path.exists());
}

#[test]
fn a_backup_is_the_snapshot_whatever_happened_since() {
    let ((_parent, store), (_other, path)) = (loaded(50), place());
    let mut batch = store.write().unwrap();
    batch.delete("g0").unwrap();
    batch.extend(graphs(50..55)).unwrap();
    batch.commit().unwrap();
    let snapshot = store.snapshot().unwrap();
    add(&store, &graphs(55..500));
    snapshot.backup(&path, &Control::new()).unwrap();

    let copy = options().open(&path).unwrap();
    assert_eq!((contents(&copy), copy.snapshot().unwrap().schema()), (graphs(1..55), snapshot.schema()));
    add(&copy, &graphs(55..56));
    copy.snapshot().unwrap().check(&Control::new()).unwrap();
    assert!(matches!(snapshot.backup(&path, &Control::new()), Err(Error::StoreExists { .. })));
}

#[test]
fn a_read_only_folder_can_be_searched() {
    let (_parent, store) = loaded(20);
    add(&store, &graphs(20..21));
    let before = files(store.path());
    let protect = |path: std::path::PathBuf| {
        let old = path.metadata().unwrap().permissions();
        let mut new = old.clone();
        new.set_readonly(true);
        fs::set_permissions(&path, new).map(|()| (path, old)).unwrap()
    };
    let protected: Vec<_> = before.iter().cloned().chain([store.path().into()]).map(protect).collect();
    let snapshot = Store::open(store.path()).unwrap().snapshot().unwrap();
    assert_agrees(&snapshot, &graphs(0..21), 1);
    snapshot.check(&Control::new()).unwrap();
    assert_eq!(files(store.path()), before);
    protected.into_iter().for_each(|(path, old)| fs::set_permissions(path, old).unwrap());
}
