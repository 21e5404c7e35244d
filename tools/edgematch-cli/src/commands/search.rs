use edgematch::Method;

use crate::answers::Listing;
use crate::context::Context;
use crate::edit::DistanceArgs;
use crate::failure::Result;
use crate::queries::QueryArgs;
use crate::question::{Goal, Plan, Question, WhereArgs};
use crate::report::GalleryArgs;
use crate::source::SourceArgs;

/// Find the stored graphs nearest to each query
#[derive(clap::Args)]
#[command(
    mut_group("queries", |group| group.required(true)),
    override_usage = "edgematch search [OPTIONS] <STORE> <QUERY|--id ID|--smiles TEXT>",
    after_help = "Example:
  edgematch search molecules.em --smiles 'CC(=O)Nc1ccc(O)cc1' -k 5 --where \"mass < 300\"
  edgematch search sample:molecules --id m17 --radius 12.5 --format json"
)]
pub struct Search {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten, next_help_heading = None)]
    queries: QueryArgs,
    #[command(flatten)]
    goal: Goal,
    /// How the hits are found; every method gives the same list
    #[arg(long, value_name = "auto|scan|multistep|mtree", default_value_t)]
    method: Method,
    #[command(flatten)]
    measure: DistanceArgs,
    #[command(flatten)]
    only: WhereArgs,
    #[command(flatten)]
    gallery: GalleryArgs,
}

impl Search {
    pub fn run(self, context: &mut Context) -> Result {
        self.queries.check(&self.source)?;
        let plan = match self.measure.edit_budget()? {
            Some(budget) => Plan::Edit(self.goal, self.method, budget),
            None => Plan::Search(self.goal, self.method),
        };
        let snapshot = &self.source.open(context, self.method == Method::Mtree)?;
        let question = Question { snapshot, plan, condition: self.only.condition.as_ref() };
        let report = self.gallery.start("Nearest graphs", self.source.path(), snapshot);
        Listing { question, pairs: self.measure.path, control: context.control.clone() }.write(
            self.queries.open(&self.source, snapshot)?,
            report,
            context,
        )
    }
}
