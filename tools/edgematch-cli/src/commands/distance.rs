use std::path::{Path, PathBuf};

use edgematch::formats::{self, ReadOptions, Record};
use edgematch::{Comparer, Error, SchemaError};

use crate::context::Context;
use crate::failure::{Failure, Result};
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
    input: InputArgs,
    #[command(flatten)]
    schema: SchemaArgs,
}

impl Distance {
    pub fn run(self, context: &mut Context) -> Result {
        let options = self.schema.options()?;
        let reading = ReadOptions { format: self.input.input_format, directed: options.is_directed() == Some(true) };
        let (a, b) = (read_one(&self.a, &reading, context)?, read_one(&self.b, &reading, context)?);
        let graphs = [a.graph, b.graph];
        let schema = options.fit(&graphs).map_err(|error| match error {
            SchemaError::Value { .. } | SchemaError::Property { .. } | SchemaError::TooLarge { .. } => {
                // Two files may give their graphs one id. The first graph is at fault if it alone fails in this way.
                let is_first = options.fit(&graphs[..1]).is_err_and(|alone| alone == error);
                Error::from(error).at(if is_first { &a.origin } else { &b.origin })
            }
            error => error.into(),
        })?;
        let distance = Comparer::new(schema)?.distance(&graphs[0], &graphs[1])?;
        let [a, b] = graphs.map(|graph| graph.id.into());
        context.out.record(vec![("a", a), ("b", b), ("distance", distance.into())])
    }
}

fn read_one(path: &Path, options: &ReadOptions, context: &Context) -> Result<Record> {
    let mut reader = formats::read(&[path], options);
    let record = reader.next().ok_or_else(|| Error::NoGraphs { inputs: vec![path.into()] })??;
    if reader.next().transpose()?.is_some() {
        let remedy = "`distance` takes one from each file, and `search` compares many";
        return Err(Failure::Other(format!("{}: there are several graphs here; {remedy}", path.display())));
    }
    describe_reading(&context.console, reader.summary());
    Ok(record)
}
