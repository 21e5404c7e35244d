use edgematch::formats::write_json;
use edgematch::{Graph, Value};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Format, Output, is_shown, property_columns};
use crate::source::SourceArgs;

/// Write every graph as it was loaded, as one line of node-link JSON (CSV lists only ids, sizes and properties)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  edgematch export molecules.em > molecules.jsonl")]
pub struct Export {
    #[command(flatten)]
    source: SourceArgs,
}

impl Export {
    pub fn run(self, context: &mut Context) -> Result {
        let snapshot = self.source.open(context, false)?;
        let names: Vec<_> = snapshot.property_names().filter(|name| is_shown(name)).collect();
        let header = property_columns(&["id", "vertices", "edges"], &names);
        if context.out.format == Format::Csv {
            context.console.note("CSV lists ids, sizes and properties; leave out --format to export whole graphs");
            context.out.rows(&header, &[])?;
        }
        for (done, graph) in (1..).zip(snapshot.graphs()) {
            match context.out.format {
                Format::Csv => context.out.rows(&header, &[row(&graph?, &names)])?,
                Format::Table | Format::Json => write_native(&mut context.out, &graph?)?,
            }
            context.control.check()?;
            if done % 1024 == 0 {
                context.control.report("exporting", done, snapshot.len() as u64);
            }
        }
        Ok(())
    }
}

fn write_native(out: &mut Output, graph: &Graph) -> Result {
    let mut line = Vec::new();
    write_json(graph, &mut line).map_err(Failure::Output)?;
    out.json_text(str::from_utf8(&line).expect("JSON is UTF-8").trim_ascii_end())
}

fn row(graph: &Graph, names: &[&str]) -> Vec<Value> {
    let own = [graph.id.clone().into(), graph.vertices().len().into(), graph.edges().len().into()];
    own.into_iter().chain(names.iter().map(|name| graph.property(name).cloned().into())).collect()
}
