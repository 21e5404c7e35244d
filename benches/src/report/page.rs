//! A Markdown page of which only the parts between markers are ours.

use std::io::ErrorKind;
use std::path::Path;
use std::{fs, io};

use super::Report;
use crate::Result;

const OPENING: &str = "<!-- compare:";
const CLOSING: &str = "<!-- /compare -->";

pub struct Page<'a>(&'a Path);

impl<'a> Page<'a> {
    /// Refuses a page with an unclosed marker, before any time is spent.
    pub fn open(path: &'a Path) -> Result<Self> {
        Self(path).read().map(|_| Self(path))
    }

    fn read(&self) -> Result<String> {
        let text = match fs::read_to_string(self.0) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => "# Performance\n".into(),
            read => read.map_err(|cause| format!("{}: {cause}", self.0.display()))?,
        };
        if let Some(part) = text.split(OPENING).skip(1).find(|part| !part.contains(CLOSING)) {
            let marker = part.lines().next().unwrap_or_default();
            return Err(format!("{}: `{OPENING}{marker}` lacks its `{CLOSING}`", self.0.display()).into());
        }
        Ok(text)
    }

    /// Replaces a section, or appends it under a heading. The page is read anew, as it may have been edited meanwhile.
    pub fn write(&self, name: &str, title: &str, report: &Report) -> Result<()> {
        let (text, opening) = (self.read()?, format!("{OPENING}{name} -->"));
        let section = format!("{opening}\n\n{}\n{CLOSING}", report.markdown());
        let around = text.split_once(&opening).and_then(|(before, rest)| Some((before, rest.split_once(CLOSING)?.1)));
        let text = match around {
            Some((before, after)) => format!("{before}{section}{after}"),
            None => format!("{}\n\n## {title}\n\n{section}\n", text.trim_end()),
        };
        report.plots.iter().try_for_each(|(path, svg)| save(&self.0.with_file_name(path), svg))?;
        save(self.0, &text)
    }
}

/// The file is replaced whole or not at all.
fn save(path: &Path, text: &str) -> Result<()> {
    let replace = || -> io::Result<()> {
        let draft = path.with_extension(format!("{}.draft", std::process::id()));
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&draft, text)?;
        fs::rename(draft, path)
    };
    Ok(replace().map_err(|cause| format!("{}: {cause}", path.display()))?)
}
