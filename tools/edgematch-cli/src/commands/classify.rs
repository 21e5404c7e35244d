use std::num::NonZeroUsize;

use edgematch::{Graph, Prediction};

use crate::context::Context;
use crate::failure::Result;
use crate::output::Format;
use crate::queries::QueryArgs;
use crate::question::WhereArgs;
use crate::source::SourceArgs;

/// So many queries are classified together.
const CHUNK: usize = 4096;

/// Predict a property by a vote of the nearest graphs; without queries, that of each stored graph from the others
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch classify letters.em test.cxl --by class -k 3
  edgematch classify letters.em --by class")]
pub struct Classify {
    #[command(flatten)]
    classes: ClassArgs,
    /// How many of the nearest graphs vote; a tied vote goes to the nearest
    #[arg(short, value_name = "N", default_value = "1")]
    k: NonZeroUsize,
    #[command(flatten)]
    only: WhereArgs,
}

/// Stored graphs with classes, and perhaps queries.
#[derive(clap::Args)]
pub struct ClassArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten, next_help_heading = None)]
    pub queries: QueryArgs,
    /// The property that holds each graph's class
    #[arg(long, value_name = "PROPERTY")]
    pub by: String,
}

/// How many predictions could be judged, and how many of them were right.
#[derive(Default)]
struct Score {
    judged: usize,
    right: usize,
}

impl Classify {
    pub fn run(self, context: &mut Context) -> Result {
        self.classes.queries.check(&self.classes.source)?;
        let (snapshot, mut score) = (self.classes.source.open(context, false)?, Score::default());
        let (k, control) = (self.k.get(), context.control.clone());
        if self.classes.queries.is_given() {
            let vote = |graphs: &[Graph]| {
                self.only.narrow(snapshot.search_batch(graphs)).control(&control).classify(&self.classes.by, k)
            };
            let mut queries = self.classes.queries.open(&self.classes.source, &snapshot)?;
            while let Some(chunk) = Some(queries.chunk(CHUNK)?).filter(|chunk| !chunk.graphs.is_empty()) {
                score.write(vote(&chunk.graphs).map_err(|error| chunk.find_blame(&snapshot, error))?, context)?;
            }
            queries.describe(&context.console);
        } else {
            score.write(self.only.narrow(snapshot.mine()).control(&control).classify(&self.classes.by, k)?, context)?;
        }
        score.finish(context)
    }
}

impl Score {
    fn write(&mut self, predictions: Vec<Prediction>, context: &mut Context) -> Result {
        for correct in predictions.iter().filter_map(Prediction::is_correct) {
            (self.judged, self.right) = (self.judged + 1, self.right + usize::from(correct));
        }
        let row = |own: Prediction| vec![own.query.into(), own.predicted.into(), own.actual.into(), own.votes.into()];
        let rows: Vec<_> = predictions.into_iter().map(row).collect();
        context.out.rows(&["query", "predicted", "actual", "votes"], &rows)
    }

    fn finish(self, context: &mut Context) -> Result {
        let Self { judged, right } = self;
        if judged == 0 {
            return Ok(());
        }
        let line = format!("Accuracy: {:.1}% ({right} of {judged})", 100.0 * right as f64 / judged as f64);
        if context.out.format != Format::Table {
            context.out.flush()?;
            context.console.note(&line);
        }
        context.out.caption(&line)
    }
}
