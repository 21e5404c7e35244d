use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Arguments;
use crate::failure::{Failure, Result};

/// Write a script that completes this program's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch completions bash > ~/.local/share/bash-completion/completions/edgematch
  edgematch completions fish > ~/.config/fish/completions/edgematch.fish")]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        // The generator panics if its output fails, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "edgematch", &mut script);
        std::io::stdout().write_all(&script).map_err(Failure::Output)
    }
}
