//! The sample that is built into the program, so that an installed one has it too.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::failure::{Failure, Result};

const NAME: &str = "sample:molecules";
const FILE: &str = "molecules.smi";
const MOLECULES: &str = include_str!("../sample/molecules.smi");

/// A temporary copy of the sample, made when an input first names it.
#[derive(Default)]
pub struct Sample(OnceLock<TempDir>);

impl Sample {
    /// The path to read for an input: the input itself, unless it names the sample.
    pub fn resolve(&self, input: &Path) -> Result<PathBuf> {
        if input.as_os_str() != NAME {
            return Ok(input.into());
        }
        self.file().map_err(|cause| Failure::Other(format!("cannot copy {NAME} to the temporary folder: {cause}")))
    }

    fn file(&self) -> io::Result<PathBuf> {
        if let Some(folder) = self.0.get() {
            return Ok(folder.path().join(FILE));
        }
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join(FILE), MOLECULES)?;
        Ok(self.0.get_or_init(|| folder).path().join(FILE))
    }
}
