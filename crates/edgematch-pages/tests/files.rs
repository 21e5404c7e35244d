//! Files are read back as written, and damage is reported by name.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::sync::Arc;

use edgematch_pages::{Disk, Error, ErrorKind, OsDisk, Reader, Writer, publish};

fn disk() -> Arc<dyn Disk> {
    Arc::new(OsDisk::unsynced())
}

#[test]
fn sections_round_trip_on_disk_and_in_memory() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let arrays = [0, 1, 1023, 700_000, 0, 5].map(|len| (0..len).map(|_| rng.u32(..)).collect::<Vec<_>>());
    for mut writer in [Writer::in_memory(), Writer::create(&disk(), folder.path().join("a")).unwrap()] {
        for (name, array) in arrays.iter().enumerate() {
            writer.begin(&name.to_string()).unwrap();
            array.chunks(rng.usize(1..9000)).for_each(|piece| writer.write(piece).unwrap());
            let bytes: &[u8] = bytemuck::cast_slice(array);
            for start in [0, bytes.len() / 3, bytes.len()] {
                let len = rng.usize(0..=bytes.len() - start);
                assert!(writer.read_back(start as u64, len).unwrap() == bytes[start..][..len]);
            }
        }
        let reader = writer.finish().unwrap();
        for (name, array) in arrays.iter().enumerate() {
            let section = reader.section(&name.to_string()).unwrap();
            assert!(section.all::<u32>().unwrap() == array);
            assert_eq!(section.all::<u8>().unwrap().as_ptr() as usize % 64, 0);
            assert!(section.get::<u32>(0..array.len() + 1).is_err() && section.at::<u32>(usize::MAX).is_err());
        }
        assert!(reader.has("0") && !reader.has("other") && reader.section("other").is_err());
        reader.verify().unwrap();
    }
}

#[test]
fn every_changed_byte_and_every_cut_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let (path, values) = (folder.path().join("victim"), (0..1100).collect::<Vec<u32>>());
    publish(&disk(), &path, |writer| writer.section("values", &values)).unwrap();
    let good = fs::read(&path).unwrap();
    for place in 0..good.len() {
        let mut changed = good.clone();
        changed[place] ^= 1 << (place % 8);
        for bytes in [&changed, &good[..place]] {
            disk().create(&path).unwrap().write_at(0, bytes).unwrap();
            let read = || Ok::<_, Error>(Reader::open(&disk(), &path)?.section("values")?.all::<u32>()? == values);
            assert!(read().unwrap_or(true));
            let error = Reader::open(&disk(), &path).and_then(|reader| reader.verify()).unwrap_err();
            assert!(error.to_string().contains("victim"), "{error}");
        }
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let mut bytes = [b"edgmatch".as_slice(), &7u32.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes.resize(100, 0);
    fs::write(&path, bytes).unwrap();
    assert!(matches!(Reader::open(&disk(), &path).unwrap_err().kind(), ErrorKind::Newer { found: 7, .. }));
}

#[test]
fn a_failed_publication_leaves_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    publish(&disk(), &path, |writer| writer.section("n", &[1u8])).unwrap();
    publish(&disk(), &path, |_| Err(Error::damaged(&path, "stop"))).unwrap_err();
    assert_eq!(disk().list(folder.path()).unwrap(), ["a"]);
    assert_eq!(Reader::open(&disk(), &path).unwrap().section("n").unwrap().at::<u8>(0).unwrap(), 1);
}

#[test]
fn a_lock_has_one_holder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lock");
    let held = disk().try_lock(&path).unwrap();
    assert!(held.is_some() && disk().try_lock(&path).unwrap().is_none());
    drop(held);
    assert!(disk().try_lock(&path).unwrap().is_some());
}
