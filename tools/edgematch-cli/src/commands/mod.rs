//! The commands, one in each module.

mod bench;
mod check;
mod compact;
mod delete;
mod distance;
mod export;
mod info;
mod inspect;
mod load;
mod refit;
mod search;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Load(load::Load),
    Search(search::Search),
    Distance(distance::Distance),
    Info(info::Info),
    Inspect(inspect::Inspect),
    Bench(bench::Bench),
    Delete(delete::Delete),
    Export(export::Export),
    Refit(refit::Refit),
    Check(check::Check),
    Compact(compact::Compact),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Result {
        match self {
            Self::Load(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::Distance(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Inspect(command) => command.run(context),
            Self::Bench(command) => command.run(context),
            Self::Delete(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Refit(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::Compact(command) => command.run(context),
        }
    }
}
