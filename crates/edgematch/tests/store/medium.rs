//! Files and names, each as the cache shows them, as they are durable, and with the changes in between.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

const SECTOR: usize = 512;

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Folder,
    File(usize),
}

type Names = BTreeMap<PathBuf, Node>;
/// Names of one folder that are set or removed in one step.
type Naming = Vec<(PathBuf, Option<Node>)>;

fn apply(names: &mut Names, naming: &Naming) {
    for (path, node) in naming {
        match node {
            Some(node) => names.insert(path.clone(), *node),
            None => names.remove(path),
        };
    }
}

#[derive(Clone, Default)]
struct File {
    cached: Vec<u8>,
    durable: Vec<u8>,
    /// Each write, cut at the ends of sectors.
    unsynced: Vec<(usize, Vec<u8>)>,
}

fn put(file: &mut Vec<u8>, offset: usize, bytes: &[u8]) {
    file.resize(file.len().max(offset + bytes.len()), 0);
    file[offset..][..bytes.len()].copy_from_slice(bytes);
}

impl File {
    /// Ends the unsynced writes. Short of certainty they land in any order, and some leave their sector in part or
    /// all garbled.
    fn settle(&mut self, chance: f64, rng: &mut Rng) {
        let mut writes = std::mem::take(&mut self.unsynced);
        if chance < 1.0 {
            rng.shuffle(&mut writes);
            writes.retain(|_| rng.f64() < chance);
        }
        for (offset, mut bytes) in writes {
            if chance < 1.0 && rng.usize(..6) == 0 {
                bytes.resize(SECTOR - offset % SECTOR, 0);
                let torn = rng.usize(..bytes.len());
                rng.fill(&mut bytes[torn / 8..]);
            }
            put(&mut self.durable, offset, &bytes);
        }
    }
}

/// Clones share what neither changes.
#[derive(Clone, Default)]
pub struct Medium {
    files: Vec<Arc<File>>,
    cached: Names,
    durable: Names,
    unsynced: Vec<Naming>,
}

impl Medium {
    pub fn after_power_loss(&self, chance: f64, rng: &mut Rng) -> Self {
        let (mut names, mut files) = (self.durable.clone(), self.files.clone());
        self.unsynced.iter().filter(|_| rng.f64() < chance).for_each(|naming| apply(&mut names, naming));
        let all = names.clone();
        names.retain(|path, node| *node == Node::Folder || path.parent().is_some_and(|up| all.contains_key(up)));
        for file in files.iter_mut().filter(|file| !file.unsynced.is_empty() || file.cached != file.durable) {
            let file = Arc::make_mut(file);
            file.settle(chance, rng);
            file.cached = file.durable.clone();
        }
        Self { files, cached: names.clone(), durable: names, unsynced: Vec::new() }
    }

    fn name(&mut self, naming: Naming) {
        apply(&mut self.cached, &naming);
        self.unsynced.push(naming);
    }

    pub fn find(&self, path: &Path) -> Result<usize> {
        match self.cached.get(path) {
            Some(Node::File(file)) => Ok(*file),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }

    pub fn list(&self, folder: &Path) -> Result<Vec<OsString>> {
        self.cached.get(folder).ok_or(ErrorKind::NotFound)?;
        let inside = self.cached.keys().filter(|path| path.parent() == Some(folder));
        Ok(inside.map(|path| path.file_name().unwrap().into()).collect())
    }

    pub fn create(&mut self, path: &Path) -> Result<usize> {
        self.cached.get(path.parent().unwrap()).ok_or(ErrorKind::NotFound)?;
        if self.cached.contains_key(path) {
            self.remove(path)?;
        }
        self.name(vec![(path.into(), Some(Node::File(self.files.len())))]);
        self.files.push(Arc::default());
        Ok(self.files.len() - 1)
    }

    pub fn create_folder(&mut self, path: &Path) -> Result<()> {
        if self.cached.contains_key(path) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.name(vec![(path.into(), Some(Node::Folder))]);
        Ok(())
    }

    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.name(vec![(from.into(), None), (to.into(), Some(Node::File(self.find(from)?)))]);
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) -> Result<()> {
        if !self.list(path)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.name(vec![(path.into(), None)]);
        Ok(())
    }

    pub fn sync_folder(&mut self, folder: &Path) {
        let inside = self.unsynced.extract_if(.., |naming| naming[0].0.parent() == Some(folder));
        inside.for_each(|naming| apply(&mut self.durable, &naming));
    }

    pub fn bytes(&self, file: usize) -> &[u8] {
        &self.files[file].cached
    }

    pub fn write(&mut self, file: usize, mut offset: usize, mut bytes: &[u8]) {
        let file = Arc::make_mut(&mut self.files[file]);
        put(&mut file.cached, offset, bytes);
        while !bytes.is_empty() {
            let piece = bytes.split_off(..bytes.len().min(SECTOR - offset % SECTOR)).unwrap();
            file.unsynced.push((offset, piece.into()));
            offset += piece.len();
        }
    }

    pub fn sync(&mut self, file: usize, chance: f64, rng: &mut Rng) {
        Arc::make_mut(&mut self.files[file]).settle(chance, rng);
    }

    /// Changes what a file reads as, in the way of a fault of the hardware.
    pub fn spoil(&mut self, path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
        let file = self.find(path).unwrap();
        change(&mut Arc::make_mut(&mut self.files[file]).cached);
    }
}
