//! The comparison with the scan and the peers: its options, and its sections in order.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};

use crate::budget::Budget;
use crate::report::{Page, Report};
use crate::sets::Sets;
use crate::{Result, breadth, figures, mining, queries, solver, trees, writes};

/// Compares edgematch with the scan and with its peers, checks the answers, and writes tables and plots
#[derive(Debug, Parser)]
#[command(name = "compare")]
pub struct Plan {
    /// Holds each set as NAME.jsonl[.gz] with NAME.queries.jsonl[.gz] [default: seeded synthetic sets]
    folder: Option<PathBuf>,
    /// Measure only these sections
    #[arg(long, value_name = "SECTION", value_delimiter = ',')]
    only: Vec<Section>,
    /// Also rewrite the marked parts of this page, and the plots in `images` beside it
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    /// The time for one cell of a table, which takes at least one query
    #[arg(long, value_name = "SECONDS", default_value = "0.5")]
    seconds: Budget,
    /// In `trees` and `mining`, use every graph however long that takes
    #[arg(long)]
    whole: bool,
    /// A list of words, for `trees`
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// The graphs in a synthetic set; the other synthetic inputs grow with it
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(50..=1_000_000))]
    size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Section {
    /// The assignment solver
    Solver,
    /// Nearest neighbors
    Queries,
    /// Metric trees
    Trees,
    /// Filter rates
    Filter,
    /// Best matches
    Matches,
    /// Single inserts
    Writes,
    /// Mining and threads
    Mining,
    /// Other kinds of work
    Breadth,
}

impl Plan {
    /// Measures each section and writes it at once. One that fails leaves its part of the page, and the others go on.
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let page = self.output.as_deref().map(Page::open).transpose()?;
        let words = self.words.as_deref().map(trees::read_words).transpose()?;
        let sets = self.folder.as_deref().map_or_else(|| Sets::synthetic(self.size), Sets::read)?;
        let mut failed = Vec::new();
        for &section in Section::value_variants().iter().filter(|own| self.only.is_empty() || self.only.contains(own)) {
            let Some(value) = section.to_possible_value() else { continue };
            let (name, title) = (value.get_name(), value.get_help().map(ToString::to_string).unwrap_or_default());
            let (started, mut report) = (Instant::now(), Report::default());
            if let Err(error) = self.measure(section, &sets, words.as_deref(), &mut report) {
                eprintln!("{name} failed: {error}");
                failed.push(format!("{name}: {error}"));
                continue;
            }
            report.text(hardware());
            writeln!(out, "## {title}\n\n{}", report.markdown())?;
            page.iter().try_for_each(|page| page.write(name, &title, &report))?;
            eprintln!("{name} took {:.0} s", started.elapsed().as_secs_f64());
        }
        if failed.is_empty() { Ok(()) } else { Err(failed.join("\n").into()) }
    }

    fn measure(&self, section: Section, sets: &Sets, words: Option<&[String]>, report: &mut Report) -> Result<()> {
        let (budget, photos) = (self.seconds, sets.preferring("photos"));
        let allowance = if self.whole { f64::INFINITY } else { budget.times(20.0).seconds() };
        match section {
            Section::Solver => solver::report(self.size, budget, report),
            Section::Queries => queries::report(sets, budget, report),
            Section::Trees => trees::report(sets.preferring("coil-del"), words, budget, allowance, report),
            Section::Filter => figures::report_filter(photos, budget, report),
            Section::Matches => figures::report_matches(photos, budget, report),
            Section::Writes => writes::report(photos, budget, report),
            Section::Mining => mining::report(photos, sets.preferring("coil-del"), budget, allowance, report),
            Section::Breadth => breadth::report(photos, self.size, budget, report),
        }
    }
}

fn hardware() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let listed = info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().into()));
    let model = listed.or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok()).unwrap_or(std::env::consts::ARCH.into());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let level = edgematch_assign::levels()[0].0;
    let build = if cfg!(debug_assertions) { " This is a debug build, so its times mean little." } else { "" };
    format!("Hardware: {model}, {cores} cores, {level}.{build}")
}
