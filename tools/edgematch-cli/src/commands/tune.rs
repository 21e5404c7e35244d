use std::path::{Path, PathBuf};

use edgematch::{Snapshot, Tuning};

use super::classify::ClassArgs;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::queries::Chunk;
use crate::question::WhereArgs;

/// Learn a schema under which near graphs share a property; queries are the validation set
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch tune letters.em validation.cxl --by class -o tuned.json
  edgematch refit letters.em --schema tuned.json")]
pub struct Tune {
    #[command(flatten)]
    classes: ClassArgs,
    /// Where the schema goes, in the form that --schema reads
    #[arg(short, long, value_name = "SCHEMA.json")]
    output: PathBuf,
    #[command(flatten)]
    only: WhereArgs,
}

impl Tune {
    pub fn run(self, context: &mut Context) -> Result {
        self.classes.queries.check(&self.classes.source)?;
        let cannot_write = |cause: &dyn std::fmt::Display| {
            Failure::Other(format!("{}: cannot write the schema: {cause}", self.output.display()))
        };
        // A mistyped path must not cost a whole run.
        if self.output.is_dir() || !Path::new(".").join(&self.output).parent().is_some_and(Path::is_dir) {
            return Err(cannot_write(&"this is no file in an existing folder"));
        }
        let snapshot = self.classes.source.open(context, false)?;
        let Tuning { schema, before, after, graphs, .. } = self.learn(&snapshot, context)?;
        let text = serde_json::to_string_pretty(&schema).map_err(|cause| cannot_write(&cause))?;
        edgematch_report::save(&self.output, &(text + "\n")).map_err(|cause| cannot_write(&cause))?;
        if after.loss >= before.loss {
            context.console.note("Nothing better was found, so the schema is the one that the store has");
        } else if schema.compare != snapshot.schema().compare {
            context
                .console
                .note("The new schema compares vertices, which did better; load with --compare edges to keep edges");
        }
        let short = |number: f64| ((number * 1e4).round() / 1e4).into();
        context.out.record(vec![
            ("schema", self.output.display().to_string().into()),
            ("graphs", graphs.into()),
            ("k", after.k.into()),
            ("accuracy", short(after.accuracy)),
            ("loss", short(after.loss)),
            ("k_before", before.k.into()),
            ("accuracy_before", short(before.accuracy)),
            ("loss_before", short(before.loss)),
        ])
    }

    fn learn(&self, snapshot: &Snapshot, context: &Context) -> Result<Tuning> {
        if !self.classes.queries.is_given() {
            return Ok(self.only.narrow(snapshot.mine()).control(context.catch_interrupts()).tune(&self.classes.by)?);
        }
        let (mut queries, mut all) = (self.classes.queries.open(&self.classes.source, snapshot)?, Chunk::default());
        while let Some(chunk) = Some(queries.chunk(usize::MAX)?).filter(|chunk| !chunk.graphs.is_empty()) {
            all.append(chunk);
        }
        queries.describe(&context.console);
        let search = self.only.narrow(snapshot.search_batch(&all.graphs)).control(context.catch_interrupts());
        Ok(search.tune(&self.classes.by).map_err(|error| all.find_blame(snapshot, error))?)
    }
}
