//! Another process: the test binary, running one test again in a second role.

use std::io::{BufRead, BufReader, Lines};
use std::path::{Path, PathBuf};
use std::process::{self, ChildStdout, Command, Stdio};

const STORE: &str = "EDGEMATCH_CHILD_STORE";
const SEED: &str = "EDGEMATCH_CHILD_SEED";

/// In a child, the store and the seed that it was given. It ends if its parent does.
pub fn role() -> Option<(PathBuf, u64)> {
    let role = (std::env::var_os(STORE)?.into(), std::env::var(SEED).ok()?.parse().ok()?);
    std::thread::spawn(|| {
        let _ = std::io::stdin().read_line(&mut String::new());
        process::exit(1)
    });
    Some(role)
}

/// Sends a number to the parent. The mark sets it apart from what the test harness prints.
pub fn tell(number: usize) {
    println!("\n@{number}");
}

/// It is killed when dropped.
pub struct Child {
    process: process::Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Child {
    pub fn spawn(test: &str, store: &Path, seed: u64) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([test, "--exact", "--nocapture"]).env(STORE, store).env(SEED, seed.to_string());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    /// The next number that it tells; `None` once it has ended.
    pub fn hear(&mut self) -> Option<usize> {
        self.lines.find_map(|line| line.unwrap().strip_prefix('@')?.parse().ok())
    }

    /// Sends SIGKILL, or its like, and returns the last number that was still unheard.
    pub fn kill(&mut self) -> Option<usize> {
        assert!(self.process.try_wait().unwrap().is_none(), "the child has ended by itself");
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        std::iter::from_fn(|| self.hear()).last()
    }

    /// Waits for its test to pass, and returns the last number that it told.
    pub fn join(mut self) -> usize {
        let (_lifeline, last) = (self.process.stdin.take(), std::iter::from_fn(|| self.hear()).last());
        assert!(self.process.wait().unwrap().success());
        last.unwrap()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
