use edgematch::{Error, NearPair, Snapshot, Value};

use crate::context::Context;
use crate::edit::{DistanceArgs, Doubts, Edits};
use crate::failure::Result;
use crate::output::{Format, Json, count, object};
use crate::question::{WhereArgs, radius};
use crate::source::SourceArgs;

/// So many pairs are written at once, and so share a table's header and column widths.
const CHUNK: usize = 4096;

/// List every pair of graphs within a radius, once
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch join molecules.em --radius 2.5
  edgematch join molecules.em --radius 0 --distance edit")]
pub struct Join {
    #[command(flatten)]
    source: SourceArgs,
    /// The largest distance of a pair
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius, help_heading = None::<&str>)]
    radius: f64,
    #[command(flatten, next_help_heading = None)]
    measure: DistanceArgs,
    #[command(flatten)]
    only: WhereArgs,
}

impl Join {
    pub fn run(self, context: &mut Context) -> Result {
        let budget = self.measure.edit_budget()?;
        let snapshot = self.source.open(context, false)?;
        let graphs = self.only.narrow(snapshot.mine()).control(&context.control);
        let pairs = match budget {
            Some(budget) => graphs.edit_distance().budget(budget).join(self.radius)?,
            None => graphs.join(self.radius)?,
        };
        let header = &["a", "b", "distance", "path"][..3 + usize::from(self.measure.path)];
        let (mut rows, mut found, mut doubts) = (Vec::new(), 0, Doubts::default());
        for pair in pairs {
            match pair {
                Ok(pair) => {
                    rows.push(row(&snapshot, pair, budget.filter(|_| self.measure.path), context)?);
                    found += 1;
                }
                Err(Error::Undecided(left)) => {
                    doubts.add(&left.query, &left.graphs, context.out.format, &context.console);
                    if context.out.format == Format::Json {
                        let line = object([("a", left.query.into()), ("undecided", Doubts::json(&left.graphs))]);
                        context.out.rows(header, &std::mem::take(&mut rows))?;
                        context.out.json(&Json(&line))?;
                    }
                }
                Err(error) => return Err(error.into()),
            }
            if rows.len() == CHUNK {
                context.out.rows(header, &std::mem::take(&mut rows))?;
            }
        }
        if !rows.is_empty() || context.out.format == Format::Csv {
            context.out.rows(header, &rows)?;
        }
        context.out.caption(&format!("{} within {}", count(found, "pair"), self.radius))?;
        doubts.finish()
    }
}

/// A pair's cells, with its edit path if there is a budget for one.
fn row(snapshot: &Snapshot, pair: NearPair, path_budget: Option<u64>, context: &Context) -> Result<Vec<Value>> {
    let graph = |id: &str| snapshot.get(id)?.ok_or_else(|| Error::UnknownId { id: id.into() });
    let path = path_budget.map(|budget| {
        let comparer = snapshot.comparer().budget(budget).control(&context.control);
        Edits::between(&comparer, &graph(&pair.a)?, &graph(&pair.b)?)
    });
    let path = path.transpose()?.map(|(_, edits)| edits.value(context.out.format));
    Ok([pair.a.into(), pair.b.into(), pair.distance.into()].into_iter().chain(path).collect())
}
