//! The option `-o`, which draws a command's results.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use edgematch::{Graph, Snapshot};
use edgematch_report::Gallery;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::question::Found;

#[derive(clap::Args)]
pub struct GalleryArgs {
    /// Also draw the results in one HTML page
    #[arg(short, long, value_name = "FILE.html", value_parser = destination(false), help_heading = None::<&str>)]
    output: Option<PathBuf>,
}

impl GalleryArgs {
    pub fn start(&self, title: &str, store: &Path, snapshot: &Snapshot) -> Option<Report> {
        // A page is passed on to others, who need not learn the folder.
        let title = format!("{title} in {}", store.file_name().unwrap_or(store.as_os_str()).display());
        self.output.clone().map(|path| Report { gallery: Gallery::new(&title, snapshot.schema()), path })
    }
}

/// A gallery on its way to a file.
pub struct Report {
    pub gallery: Gallery,
    path: PathBuf,
}

impl Report {
    pub fn add(&mut self, query: &Graph, hits: &[Found]) -> Result {
        let (mut near, mut best) = (Vec::new(), Vec::new());
        for hit in hits {
            match hit {
                Found::Near(hit) => near.push(hit),
                Found::Best(hit) => best.push(hit),
            }
        }
        Ok(if best.is_empty() { self.gallery.add_hits(query, near) } else { self.gallery.add_matches(query, best) }?)
    }

    pub fn finish(self, console: &Console) -> Result {
        save(&self.path, &self.gallery.html(), console)
    }
}

/// A reader that leaves early, as `head` does, must not end a command that still has a report to write.
pub fn outlast(report: Option<&Report>, written: Result) -> Result {
    match written {
        Err(Failure::Output(error)) if report.is_some() && error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses a path that cannot work, before any time goes into the results.
pub fn destination(takes_svg: bool) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if !(has_extension(&path, "html") || has_extension(&path, "htm") || takes_svg && has_extension(&path, "svg")) {
            return Err(if takes_svg { "the name must end in .html or .svg" } else { "the name must end in .html" });
        }
        match path.parent() {
            Some(folder) if folder != Path::new("") && !folder.is_dir() => Err("its folder does not exist"),
            _ => Ok(path),
        }
    })
}

pub fn save(path: &Path, report: &str, console: &Console) -> Result {
    let failure = |cause| Failure::Other(format!("cannot write {}: {cause}", path.display()));
    edgematch_report::save(path, report).map_err(failure)?;
    console.note(format_args!("Wrote {}", path.display()));
    Ok(())
}
