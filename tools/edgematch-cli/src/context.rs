//! What every command is given: where to write, and how it is cancelled.

use std::sync::Once;
use std::sync::atomic::Ordering;

use edgematch::Control;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

use crate::console::Console;
use crate::failure::INTERRUPTED;
use crate::output::{Format, Output};

pub struct Context {
    pub out: Output,
    pub console: Console,
    /// Shows progress on the console.
    pub control: Control,
    catching: Once,
}

impl Context {
    pub fn new(format: Format) -> Self {
        let console = Console::new();
        Self { out: Output::new(format, &console), control: console.control(), console, catching: Once::new() }
    }

    /// The control for work that leaves files to clean up. From now on Ctrl-C cancels it, and a second one ends the
    /// program at once, which even a read from a silent pipe cannot hold up.
    pub fn catch_interrupts(&self) -> &Control {
        self.catching.call_once(|| {
            for signal in [SIGINT, SIGTERM] {
                // The flag is set in the handler itself. Ctrl-C also ends whatever feeds our standard input, and a
                // thread that relayed the signal could be too late to keep the cut-off input from being committed.
                let control = self.control.clone();
                let cancel = move || {
                    if control.flag().swap(true, Ordering::Relaxed) {
                        low_level::exit(INTERRUPTED.into());
                    }
                };
                #[allow(unsafe_code, reason = "a signal handler")]
                // SAFETY: the handler only swaps an atomic and calls `_exit`, which are both async-signal-safe.
                let registered = unsafe { low_level::register(signal, cancel) };
                // Without the handler a signal is a crash, which a store survives too.
                drop(registered);
            }
        });
        &self.control
    }
}
