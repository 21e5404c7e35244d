//! The names in a store's folder.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edgematch_pages::{Disk, IoContext, Reader};

use crate::{Error, Result};

pub(super) const MANIFEST: &str = "manifest";
pub(super) const LOCK: &str = "lock";
/// Present until the first commit. It tells what an interrupted first load left from a store that lost its manifest.
pub(super) const CREATING: &str = "creating";

/// The extensions of the numbered files. No two files of a store, past or present, share a number.
pub(super) const RECORDS: &str = "records";
pub(super) const INDEX: &str = "index";
pub(super) const LOG: &str = "log";

#[derive(Clone)]
pub(super) struct Folder {
    pub disk: Arc<dyn Disk>,
    /// Absolute, so that the host may change its working folder.
    pub path: PathBuf,
}

impl Folder {
    pub fn new(disk: Arc<dyn Disk>, path: &Path) -> Result<Self> {
        Ok(Self { disk, path: std::path::absolute(path).during("open", path)? })
    }

    pub fn file(&self, number: u64, extension: &str) -> PathBuf {
        self.path.join(format!("{number:06}.{extension}"))
    }

    pub fn sync(&self) -> Result<()> {
        Ok(self.disk.sync_folder(&self.path).during("sync", &self.path)?)
    }

    /// Opens the manifest, or says what is here instead.
    pub fn manifest(&self) -> Result<Reader> {
        let open = || Reader::open(&self.disk, self.path.join(MANIFEST));
        match open() {
            Err(error) if matches!(error.io_kind(), Some(ErrorKind::NotFound | ErrorKind::NotADirectory)) => {}
            other => return Ok(other?),
        }
        let path = self.path.clone();
        let names = match self.disk.list(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) if error.kind() == ErrorKind::NotADirectory => return Err(Error::NotAStore { path }),
            other => other.during("list", &path)?,
        };
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        let ours = |name: &OsStr| name == LOCK || name == CREATING || is_data(name);
        if has(MANIFEST) || has(LOCK) && !has(CREATING) && names.iter().any(|name| is_data(name)) {
            // The first commit has just come, or else the manifest is lost, which the error says.
            Ok(open()?)
        } else if names.iter().all(|name| name == LOCK || has(CREATING) && ours(name)) {
            Err(Error::NoStore { path })
        } else {
            Err(Error::NotAStore { path })
        }
    }

    /// Removes every numbered or temporary file but those in `keep`, and last the mark of a first load.
    ///
    /// The lock must be held. What cannot be removed now, as a mapped file on Windows, waits for the next sweep.
    pub fn sweep(&self, keep: &[PathBuf]) {
        let Ok(names) = self.disk.list(&self.path) else { return };
        let paths = names.iter().filter(|name| is_data(name)).map(|name| self.path.join(name));
        let stuck = paths.filter(|path| !keep.contains(path) && self.disk.remove(path).is_err()).count();
        // Without a manifest, files that outlast the mark would pass for a damaged store.
        if names.iter().any(|name| name == CREATING) && (!keep.is_empty() || stuck == 0 && self.sync().is_ok()) {
            let _ = self.disk.remove(&self.path.join(CREATING));
        }
    }
}

/// Whether this is the name of a numbered file, or of a manifest that was never published.
fn is_data(name: &OsStr) -> bool {
    match name.to_str().and_then(|name| name.split_once('.')) {
        Some((MANIFEST, rest)) => rest.ends_with(".tmp"),
        Some((number, RECORDS | INDEX | LOG)) => number.len() >= 6 && number.bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    }
}
