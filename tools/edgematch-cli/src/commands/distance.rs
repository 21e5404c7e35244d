use std::path::{Path, PathBuf};

use edgematch::formats::{self, ReadOptions, Record};
use edgematch::{Comparer, Error, Graph, SchemaError};

use crate::context::Context;
use crate::edit::{DistanceArgs, Doubts, EDIT_FIELDS, Edits};
use crate::failure::{Failure, Result};
use crate::output::Format;
use crate::schema::SchemaArgs;
use crate::source::{InputArgs, describe_reading};

/// Compute the distance between two graphs, under a schema fitted to both
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch distance first.json second.json --compare vertices")]
pub struct Distance {
    /// A file that holds one graph
    a: PathBuf,
    /// Another
    b: PathBuf,
    #[command(flatten)]
    measure: DistanceArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    schema: SchemaArgs,
}

impl Distance {
    pub fn run(self, context: &mut Context) -> Result {
        let (budget, options) = (self.measure.edit_budget()?, self.schema.options()?);
        let reading =
            self.input.over(ReadOptions { directed: options.is_directed() == Some(true), ..ReadOptions::default() });
        let (a, b) =
            (read_one(&self.a, &self.input, &reading, context)?, read_one(&self.b, &self.input, &reading, context)?);
        let graphs = [a.graph, b.graph];
        let schema = options.fit(&graphs).map_err(|error| match error {
            SchemaError::Value { .. } | SchemaError::Property { .. } | SchemaError::TooLarge { .. } => {
                // Two files may give their graphs one id. The first graph is at fault if it alone fails in this way.
                let is_first = options.fit(&graphs[..1]).is_err_and(|alone| alone == error);
                Error::from(error).at(if is_first { &a.origin } else { &b.origin })
            }
            error => error.into(),
        })?;
        let comparer = Comparer::new(schema)?;
        if let Some(budget) = budget {
            return write_edits(&comparer.budget(budget), &graphs, self.measure.path, context);
        }
        let distance = comparer.distance(&graphs[0], &graphs[1])?;
        let [a, b] = graphs.map(|graph| graph.id.into());
        context.out.record(vec![("a", a), ("b", b), ("distance", distance.into())])
    }
}

fn write_edits(comparer: &Comparer, [a, b]: &[Graph; 2], with_path: bool, context: &mut Context) -> Result {
    let (format, mut fields) = (context.out.format, vec![("a", a.id.clone().into()), ("b", b.id.clone().into())]);
    let (distance, edits) = match Edits::between(comparer, a, b) {
        Err(Error::Undecided(left)) => {
            let mut doubts = Doubts::default();
            doubts.add(&left.query, &left.graphs, format, &context.console);
            if format == Format::Json {
                fields.push(("undecided", Doubts::json(&left.graphs)));
                context.out.record(fields)?;
            }
            return doubts.finish();
        }
        found => found?,
    };
    fields.push(("distance", distance.into()));
    if with_path && format == Format::Table {
        context.out.record(fields)?;
        context.out.caption("")?;
        return context.out.rows(&EDIT_FIELDS, &edits.rows());
    }
    fields.extend(with_path.then(|| ("path", edits.value(format))));
    context.out.record(fields)
}

fn read_one(path: &Path, input: &InputArgs, options: &ReadOptions, context: &Context) -> Result<Record> {
    let mut reader = formats::read(&[input.sample.resolve(path)?], options).id_from(input.id_from.clone());
    let record = reader.next().ok_or_else(|| Error::NoGraphs { inputs: vec![path.into()] })??;
    if reader.next().transpose()?.is_some() {
        let remedy = "`distance` takes one from each file, and `search` compares many";
        return Err(Failure::Other(format!("{}: there are several graphs here; {remedy}", path.display())));
    }
    describe_reading(&context.console, reader.summary());
    Ok(record)
}
