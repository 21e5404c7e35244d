use std::num::NonZeroUsize;

use edgematch::MatchMethod;

use crate::answers::Listing;
use crate::context::Context;
use crate::failure::Result;
use crate::queries::QueryArgs;
use crate::question::{CombineArgs, Plan, Question, WhereArgs};
use crate::report::GalleryArgs;
use crate::source::SourceArgs;

/// Find the stored graphs whose components (vertices) best match each query's, one to one
#[derive(clap::Args)]
#[command(
    mut_group("queries", |group| group.required(true)),
    override_usage = "edgematch match [OPTIONS] <STORE> <QUERY|--id ID|--smiles TEXT>",
    after_help = "Example:
  edgematch match photos.em regions.json -k 5 --pairs
  edgematch match photos.em --id p17 --combine min --where \"class IN ('cat', 'tiger')\""
)]
pub struct Match {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten, next_help_heading = None)]
    queries: QueryArgs,
    /// Find the N graphs with the highest scores
    #[arg(short, value_name = "N", default_value = "10")]
    k: NonZeroUsize,
    #[command(flatten)]
    score: CombineArgs,
    /// How the hits are found; every method gives the same list
    #[arg(long, value_name = "auto|scan|a0ws", default_value_t)]
    method: MatchMethod,
    #[command(flatten)]
    only: WhereArgs,
    /// Show which component of each hit matches which of the query's
    #[arg(long)]
    pairs: bool,
    #[command(flatten)]
    gallery: GalleryArgs,
}

impl Match {
    pub fn run(self, context: &mut Context) -> Result {
        self.queries.check(&self.source)?;
        let snapshot = &self.source.open(context, self.method == MatchMethod::A0ws)?;
        let plan = Plan::Match(self.k, self.score.combine, self.method);
        let question = Question { snapshot, plan, condition: self.only.condition.as_ref() };
        let report = self.gallery.start("Best matches", self.source.path(), snapshot);
        Listing { question, pairs: self.pairs, control: context.control.clone() }.write(
            self.queries.open(&self.source, snapshot)?,
            report,
            context,
        )
    }
}
