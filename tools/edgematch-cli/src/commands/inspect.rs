use std::collections::BTreeSet;
use std::path::PathBuf;

use edgematch::formats::{self, ReadOptions};
use edgematch::{Graph, Side, Text, Value};

use crate::context::Context;
use crate::failure::Result;
use crate::source::{InputArgs, describe_reading};

/// The most names that are kept of each sort, which bounds memory whatever the input.
const MAX_NAMES: usize = 1000;

/// Say what input files hold, without loading them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch inspect Mutagenicity/")]
pub struct Inspect {
    /// Files and folders of graphs, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Read edges as directed where the format does not say, and so merge no rows
    #[arg(long)]
    directed: bool,
    /// Report each malformed record, and count the others
    #[arg(long)]
    skip_invalid: bool,
    #[command(flatten)]
    input: InputArgs,
}

/// The vertices or the edges of all graphs.
#[derive(Default)]
struct Parts {
    total: usize,
    most: usize,
    attributes: Names,
}

#[derive(Default)]
struct Names(BTreeSet<Text>);

impl Inspect {
    pub fn run(self, context: &mut Context) -> Result {
        let options = self.input.over(ReadOptions { directed: self.directed, ..ReadOptions::default() });
        let mut reader =
            formats::read(&self.input.resolve(&self.inputs)?, &options).id_from(self.input.id_from.clone());
        let (mut vertices, mut edges, mut properties) = (Parts::default(), Parts::default(), Names::default());
        let (mut graphs, mut directed, mut invalid) = (0_usize, 0_usize, 0_usize);
        while let Some(record) = reader.next() {
            let graph = match record {
                Err(error) if self.skip_invalid && error.is_record() => {
                    context.console.note(format_args!("skipped: {error}"));
                    invalid += 1;
                    continue;
                }
                record => record?.graph,
            };
            graphs += 1;
            directed += usize::from(graph.directed.unwrap_or(self.directed));
            vertices.add(&graph, Side::Vertex);
            edges.add(&graph, Side::Edge);
            graph.properties().iter().for_each(|(name, _)| properties.add(name));
            context.control.report("reading", reader.summary().bytes_read, reader.summary().total_bytes.unwrap_or(0));
        }
        let read = reader.summary();
        describe_reading(&context.console, read);
        context.out.record(vec![
            ("graphs", graphs.into()),
            ("vertices", vertices.total.into()),
            ("edges", edges.total.into()),
            ("most_vertices", vertices.most.into()),
            ("most_edges", edges.most.into()),
            ("directed_graphs", directed.into()),
            ("vertex_attributes", vertices.attributes.list()),
            ("edge_attributes", edges.attributes.list()),
            ("properties", properties.list()),
            ("files", read.files_read.into()),
            ("files_left_out", read.left_out.len().into()),
            ("rows_merged", read.rows_merged.into()),
            ("omitted", Value::Map(read.omitted.iter().map(|(&what, &count)| (what.into(), count.into())).collect())),
            ("invalid", invalid.into()),
        ])
    }
}

impl Parts {
    fn add(&mut self, graph: &Graph, side: Side) {
        self.total += graph.table(side).len();
        self.most = self.most.max(graph.table(side).len());
        graph.attributes(side).for_each(|column| self.attributes.add(column.name()));
    }
}

impl Names {
    fn add(&mut self, name: &str) {
        if self.0.len() < MAX_NAMES && !self.0.contains(name) {
            self.0.insert(name.into());
        }
    }

    fn list(self) -> Value {
        Vec::from_iter(self.0).into()
    }
}
