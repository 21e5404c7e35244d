//! Standard error: notes, and a progress bar if it is a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use edgematch::{Control, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::printable;

/// Work that ends sooner than this gets no bar.
const QUIET_START: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Console {
    /// The bar on the screen, with its stage.
    bar: Arc<Mutex<Option<(&'static str, ProgressBar)>>>,
    started: Instant,
}

impl Console {
    pub fn new() -> Self {
        Self { bar: Arc::default(), started: Instant::now() }
    }

    /// A control whose progress is shown here.
    pub fn control(&self) -> Control {
        let console = self.clone();
        if io::stderr().is_terminal() { Control::new().on_progress(move |at| console.show(at)) } else { Control::new() }
    }

    /// Writes one line. Nobody is left to tell if that fails.
    pub fn note(&self, line: impl Display) {
        self.clear();
        let line = format!("{}\n", printable(&line.to_string()));
        _ = io::stderr().write_all(line.as_bytes());
    }

    /// Takes the bar off the screen until there is more progress.
    pub fn clear(&self) {
        if let Some((_, bar)) = self.bar().take() {
            bar.finish_and_clear();
        }
    }

    fn bar(&self) -> MutexGuard<'_, Option<(&'static str, ProgressBar)>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn show(&self, at: Progress) {
        if self.started.elapsed() < QUIET_START {
            return;
        }
        let mut slot = self.bar();
        if let Some((_, bar)) = slot.take_if(|(stage, _)| *stage != at.stage) {
            bar.finish_and_clear();
        }
        let (_, bar) = slot.get_or_insert_with(|| (at.stage, new_bar(at)));
        if bar.length() != Some(at.total) {
            bar.set_length(at.total);
        }
        bar.set_position(at.done);
    }
}

fn new_bar(at: Progress) -> ProgressBar {
    let template = match (at.stage, at.total) {
        ("reading", 0) => "{msg:>10} {bytes}",
        (_, 0) => "{msg:>10} {human_pos}",
        _ => "{msg:>10} {bar:40} {percent:>3}%",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    ProgressBar::new(at.total).with_style(style).with_message(at.stage)
}
