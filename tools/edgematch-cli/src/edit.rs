//! The options of the edit distance, its paths, and what it leaves undecided.

use edgematch::{Bounded, Comparer, DEFAULT_EDIT_BUDGET, Edit, Graph, Part, Value};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::output::{Format, count, object};

/// The fields of one edit.
pub const EDIT_FIELDS: [&str; 5] = ["edit", "part", "a", "b", "cost"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Measure {
    Matching,
    Edit,
}

#[derive(clap::Args)]
pub struct DistanceArgs {
    /// The schema's matching distance, or the exact graph edit distance
    #[arg(long, value_enum, ignore_case = true, default_value = "matching")]
    distance: Measure,
    #[arg(long, value_name = "N", help = budget_help())]
    budget: Option<u64>,
    /// With --distance edit, list the edits too
    #[arg(long)]
    pub path: bool,
}

fn budget_help() -> String {
    format!("With --distance edit, the work that a query may do, in millions of steps [default: {DEFAULT_EDIT_BUDGET}]")
}

impl DistanceArgs {
    /// The budget, if the edit distance is asked for.
    pub fn edit_budget(&self) -> Result<Option<u64>> {
        match self.distance {
            Measure::Edit => Ok(Some(self.budget.unwrap_or(DEFAULT_EDIT_BUDGET))),
            Measure::Matching if self.budget.is_none() && !self.path => Ok(None),
            Measure::Matching => Err(Failure::Usage("--budget and --path need --distance edit".into())),
        }
    }
}

/// A cheapest edit path, as [`EDIT_FIELDS`]. A vertex is given by its id, and an edge by those of its ends.
pub struct Edits(Vec<[Value; 5]>);

impl Edits {
    /// The edit distance, and its edits.
    pub fn between(comparer: &Comparer, a: &Graph, b: &Graph) -> Result<(f64, Self), edgematch::Error> {
        let name = |graph: &Graph, part| match part {
            Some(Part::Vertex(vertex)) => graph.vertex_id(vertex),
            Some(Part::Edge(edge)) => Value::List(graph.ends()[edge].map(|end| graph.vertex_id(end as usize)).into()),
            None => Value::Null,
        };
        let describe = |edit: &Edit| {
            let verb = match (edit.a, edit.b) {
                (None, _) => "insert",
                (_, None) => "delete",
                _ if edit.cost > 0.0 => "substitute",
                _ => "keep",
            };
            let part = if matches!(edit.a.or(edit.b), Some(Part::Edge(_))) { "edge" } else { "vertex" };
            [verb.into(), part.into(), name(a, edit.a), name(b, edit.b), edit.cost.into()]
        };
        let path = comparer.edit_path(a, b)?;
        Ok((path.distance, Self(path.edits.iter().map(describe).collect())))
    }

    /// A row for each edit.
    pub fn rows(self) -> Vec<Vec<Value>> {
        self.0.into_iter().map(Vec::from).collect()
    }

    /// As one value: in JSON every edit, and elsewhere a line of those that change something.
    pub fn value(self, format: Format) -> Value {
        if format == Format::Json {
            return Value::List(self.0.into_iter().map(|edit| object(EDIT_FIELDS.into_iter().zip(edit))).collect());
        }
        let name = |part: &Value| match part.as_list() {
            Some([source, target]) => format!("{source}-{target}"),
            _ => part.to_string(),
        };
        let spell = |[verb, part, a, b, _]: &[Value; 5]| {
            let names: Vec<_> = [a, b].into_iter().filter(|part| !part.is_missing()).map(name).collect();
            format!("{verb} {part} {}", names.join("→"))
        };
        let changes = self.0.iter().filter(|[verb, ..]| verb.as_text() != Some("keep"));
        changes.map(spell).collect::<Vec<_>>().join("; ").into()
    }
}

/// The graphs of a run for which a budget ran out.
#[derive(Default)]
pub struct Doubts {
    pairs: usize,
}

impl Doubts {
    /// Counts one query's undecided graphs. JSON has a place for them; under another format they are listed here.
    pub fn add(&mut self, query: &str, graphs: &[Bounded], format: Format, console: &Console) {
        self.pairs += graphs.len();
        for Bounded { id, lower, upper, .. } in graphs.iter().filter(|_| format != Format::Json) {
            console.note(format_args!("Undecided: `{query}` and `{id}` are from {lower} to {upper} apart"));
        }
    }

    pub fn json(graphs: &[Bounded]) -> Value {
        let describe = |Bounded { id, lower, upper, .. }: &Bounded| {
            object([("id", id.clone().into()), ("lower", (*lower).into()), ("upper", (*upper).into())])
        };
        Value::List(graphs.iter().map(describe).collect())
    }

    /// Fails if anything stayed undecided.
    pub fn finish(self) -> Result {
        if self.pairs == 0 {
            return Ok(());
        }
        let pairs = count(self.pairs, "pair");
        Err(Failure::Other(format!("the budget ran out with {pairs} undecided; raise --budget, or ask for less")))
    }
}
