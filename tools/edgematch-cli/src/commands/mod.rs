//! The commands, one in each module.

mod bench;
mod best;
mod check;
mod classify;
mod cluster;
mod compact;
mod completions;
mod delete;
mod distance;
mod explain;
mod export;
mod info;
mod inspect;
mod join;
mod load;
mod matrix;
mod refit;
mod search;
mod tune;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Load(load::Load),
    Search(search::Search),
    Match(best::Match),
    Distance(distance::Distance),
    Explain(explain::Explain),
    Join(join::Join),
    Cluster(cluster::Cluster),
    Matrix(matrix::Matrix),
    Classify(classify::Classify),
    Tune(tune::Tune),
    Info(info::Info),
    Inspect(inspect::Inspect),
    Bench(bench::Bench),
    Delete(delete::Delete),
    Export(export::Export),
    Refit(refit::Refit),
    Check(check::Check),
    Compact(compact::Compact),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Result {
        match self {
            Self::Load(command) => command.run(context),
            Self::Search(command) => command.run(context),
            Self::Match(command) => command.run(context),
            Self::Distance(command) => command.run(context),
            Self::Explain(command) => command.run(context),
            Self::Join(command) => command.run(context),
            Self::Cluster(command) => command.run(context),
            Self::Matrix(command) => command.run(context),
            Self::Classify(command) => command.run(context),
            Self::Tune(command) => command.run(context),
            Self::Info(command) => command.run(context),
            Self::Inspect(command) => command.run(context),
            Self::Bench(command) => command.run(context),
            Self::Delete(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Refit(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::Compact(command) => command.run(context),
            Self::Completions(command) => command.run(),
        }
    }
}
