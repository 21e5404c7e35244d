//! From the paths that a user gives to the files to read, in order.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edgematch_graph::Value;
use walkdir::WalkDir;

use crate::error::{Cause, Error, Fault};
use crate::source::{Omitted, is_stdin};
use crate::{Format, ReadOptions, Reason, Summary, table, tudataset, xml};

/// A file, or a TUDataset, that is to be read.
pub(crate) struct Input {
    pub(crate) path: Arc<Path>,
    /// The path below the input, with `/` between its parts.
    pub(crate) name: Arc<str>,
    /// `None` if the content must tell.
    pub(crate) format: Option<Format>,
    /// Whether the user named it, so that it may not be left out.
    pub(crate) is_named: bool,
    pub(crate) bytes: u64,
    /// What a list says of its graphs.
    pub(crate) properties: Vec<(&'static str, Value)>,
    /// The vertex table that goes with an edge list.
    pub(crate) vertices: Option<Arc<Path>>,
}

impl Input {
    /// An input that may not be left out.
    pub(crate) fn new(path: Arc<Path>, name: Arc<str>, format: Option<Format>, bytes: u64) -> Self {
        Self { path, name, format, is_named: true, bytes, properties: Vec::new(), vertices: None }
    }

    /// The error that ends this file.
    pub(crate) fn blame(&self, fault: Fault) -> Error {
        Error::of_file(self.path.clone(), fault)
    }
}

/// Lists the inputs, and notes their size and the files left out in `summary`.
pub(crate) fn list(
    paths: &[&Path],
    options: &ReadOptions,
    summary: &mut Summary,
    omitted: &Omitted,
) -> Vec<Result<Input, Error>> {
    summary.total_bytes = Some(0);
    let mut walk = Walk { format: options.format, summary, inputs: Vec::new(), sets: HashSet::new() };
    for &path in paths {
        if path.is_dir() && !is_stdin(path) {
            walk.folder(path);
        } else {
            walk.file(path, Path::new(path.file_name().unwrap_or_default()), true);
        }
    }
    let mut inputs = xml::cxl::expand(walk.inputs, omitted);
    table::pair(&mut inputs, options);
    summary.total_bytes = summary.total_bytes.map(|_| inputs.iter().flatten().map(|input| input.bytes).sum());
    inputs
}

struct Walk<'a> {
    format: Option<Format>,
    summary: &'a mut Summary,
    inputs: Vec<Result<Input, Error>>,
    /// The TUDatasets listed so far: any of a set's files stands for all of them.
    sets: HashSet<PathBuf>,
}

impl Walk<'_> {
    fn folder(&mut self, root: &Path) {
        let before = self.inputs.len();
        self.sets.clear();
        let tree = WalkDir::new(root).min_depth(1).follow_links(true);
        let mut entries = tree.sort_by(|a, b| natural_order(a.file_name(), b.file_name())).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if is_hidden(entry.path()) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    self.summary.leave_out(entry.path(), Reason::Hidden);
                }
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if !entry.file_type().is_file() => {
                    self.summary.leave_out(entry.path(), Reason::UnknownFormat)
                }
                Ok(entry) => self.file(entry.path(), entry.path().strip_prefix(root).unwrap_or(entry.path()), false),
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if path != root && is_hidden(&path) {
                        self.summary.leave_out(&path, Reason::Hidden);
                    } else {
                        let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("the link makes a loop"));
                        self.fail(&path, cause.into());
                    }
                }
            }
        }
        if self.inputs.len() == before {
            self.fail(root, Cause::NoFiles);
        }
    }

    fn file(&mut self, path: &Path, below: &Path, is_named: bool) {
        let bytes = match (!is_stdin(path)).then(|| path.metadata()).transpose() {
            Ok(metadata) => metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()),
            Err(error) => return self.fail(path, error.into()),
        };
        let wants_sets = self.format.is_none_or(|format| format == tudataset::FORMAT);
        if let Some(set) = wants_sets.then(|| tudataset::set_of(path)).flatten() {
            return self.set(set, below);
        }
        let extension = extension(path);
        let format = self.format.or_else(|| Format::of_extension(extension));
        let is_candidate = match format {
            Some(format) => format != tudataset::FORMAT,
            None => extension.eq_ignore_ascii_case("txt") || extension.eq_ignore_ascii_case("xml"),
        };
        if is_named || is_candidate {
            let name = if is_stdin(path) { "stdin".into() } else { portable(below) };
            self.inputs.push(Ok(Input { is_named, ..Input::new(path.into(), name, format, bytes.unwrap_or(0)) }));
            self.summary.total_bytes = bytes.and(self.summary.total_bytes);
        } else {
            self.summary.leave_out(path, Reason::UnknownFormat);
        }
    }

    fn set(&mut self, set: PathBuf, below: &Path) {
        if self.sets.insert(set.clone()) {
            let bytes = tudataset::files(&set).filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
            let name = portable(below.parent().unwrap_or(below));
            self.inputs.push(Ok(Input::new(set.into(), name, Some(tudataset::FORMAT), bytes)));
        }
    }

    fn fail(&mut self, path: &Path, cause: Cause) {
        self.inputs.push(Err(Error::of_file(path.into(), cause.into())));
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

fn portable(path: &Path) -> Arc<str> {
    path.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/").into()
}

/// The file name without a final `.gz`.
pub(crate) fn unzipped(path: &Path) -> &Path {
    let is_zipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    Path::new(if is_zipped { path.file_stem() } else { path.file_name() }.unwrap_or_default())
}

fn extension(path: &Path) -> &str {
    unzipped(path).extension().and_then(OsStr::to_str).unwrap_or_default()
}

/// Orders names without regard to ASCII letter case and with runs of digits as numbers, then by their bytes.
fn natural_order(a: &OsStr, b: &OsStr) -> Ordering {
    fn tokens(name: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
            if !run[0].is_ascii_digit() {
                return (run[0].to_ascii_lowercase(), 0, &run[..0]);
            }
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            (b'0', digits.len(), digits)
        })
    }
    let (a, b) = (a.as_encoded_bytes(), b.as_encoded_bytes());
    tokens(a).cmp(tokens(b)).then_with(|| a.cmp(b))
}
