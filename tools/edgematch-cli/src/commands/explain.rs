use std::path::{Path, PathBuf};

use edgematch::{Error, Graph, Pair, Part, Snapshot, Value};
use edgematch_report::Explanation;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Format, Json, object};
use crate::queries::Queries;
use crate::report::{destination, has_extension, save};
use crate::source::{SourceArgs, is_stdin};

/// Show which parts of two graphs are matched, and what each pair costs
#[derive(clap::Args)]
#[command(
    override_usage = "edgematch explain [OPTIONS] <STORE> <ID|FILE|--smiles TEXT> <ID>",
    after_help = "Example:
  edgematch explain molecules.em m17 m42 -o why.html
  edgematch explain sample:molecules --smiles 'CC(=O)Nc1ccc(O)cc1' m42 --format json"
)]
pub struct Explain {
    #[command(flatten)]
    source: SourceArgs,
    /// The first graph, as a stored one's id or else a file that holds one; then the id of the second
    #[arg(value_name = "ID", required = true, num_args = 1..=2, help_heading = None::<&str>)]
    graphs: Vec<String>,
    /// Use the molecule with this SMILES text as the first graph
    #[arg(long, value_name = "TEXT", help_heading = None::<&str>)]
    smiles: Option<String>,
    /// Also draw the two graphs, with the matching in color
    #[arg(short, long, value_name = "FILE.html|FILE.svg", value_parser = destination(true), help_heading = None::<&str>)]
    output: Option<PathBuf>,
}

impl Explain {
    pub fn run(self, context: &mut Context) -> Result {
        let (([first, second], None) | ([second], Some(first))) = (&self.graphs[..], &self.smiles) else {
            return Err(Failure::Usage("two graphs are needed: an id, a file or --smiles, and then an id".into()));
        };
        if is_stdin(self.source.path()) && is_stdin(Path::new(first)) {
            return Err(Failure::Usage("standard input cannot hold both the data and the first graph".into()));
        }
        let snapshot = self.source.open(context, false)?;
        let b = &snapshot.get(second)?.ok_or_else(|| Error::UnknownId { id: second.clone() })?;
        let mut queries = self.open(first, &snapshot)?;
        let chunk = queries.chunk(1)?;
        if !queries.chunk(1)?.graphs.is_empty() {
            return Err(Failure::Other(format!("{first}: there are several graphs here; `explain` takes one")));
        }
        queries.describe(&context.console);
        let (a, comparer) = (&chunk.graphs[0], snapshot.comparer().control(&context.control));
        let matching = comparer.matching(a, b).map_err(|error| chunk.blame(0, error))?;

        let explanation = Explanation::new(snapshot.schema(), [a, b], &matching);
        if let Some(path) = &self.output {
            let drawing = if has_extension(path, "svg") { explanation.svg() } else { explanation.html() };
            save(path, &drawing, &context.console)?;
        }
        if context.out.format == Format::Json {
            return context.out.json(&Json(&object([
                ("a", a.id.clone().into()),
                ("b", b.id.clone().into()),
                ("distance", matching.distance.into()),
                ("pairs", Value::List(matching.pairs.iter().map(|pair| describe(pair, a, b)).collect())),
            ])));
        }
        context.out.caption(&format!("{} and {}. {}", a.id, b.id, explanation.summary()))?;
        let (header, rows) = explanation.table();
        context.out.rows(&header, &rows)
    }

    fn open(&self, first: &str, snapshot: &Snapshot) -> Result<Queries> {
        let path = Path::new(first);
        if self.smiles.is_some() {
            Ok(Queries::Smiles(vec![first.to_string()].into_iter()))
        } else if snapshot.contains(first)? {
            Ok(Queries::stored(snapshot, vec![first.into()]))
        } else if is_stdin(path) || path.exists() {
            Queries::read(path, &self.source, snapshot)
        } else {
            Err(Failure::Other(format!("{first:?} is neither the id of a stored graph nor a file")))
        }
    }
}

fn describe(pair: &Pair, a: &Graph, b: &Graph) -> Value {
    let part = |graph: &Graph, part| match part {
        None => Value::Null,
        Some(Part::Vertex(vertex)) => object([("vertex", graph.vertex_id(vertex))]),
        Some(Part::Edge(edge)) => {
            let [source, target] = graph.ends()[edge].map(|end| graph.vertex_id(end as usize));
            object([("edge", edge.into()), ("source", source), ("target", target)])
        }
    };
    let costs = pair.attributes.iter().map(|own| (own.side.qualify(&own.name).into(), own.cost.into()));
    object([
        ("a", part(a, pair.a)),
        ("b", part(b, pair.b)),
        ("cost", pair.cost.into()),
        ("crossed", pair.crossed.into()),
        ("toll", pair.toll.into()),
        ("attributes", Value::Map(costs.collect())),
    ])
}
