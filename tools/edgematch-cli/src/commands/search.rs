use edgematch::{Control, Graph, Hit, Hits, Method, Snapshot, Text, Value};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Format, Json, Output, count, is_shown, object, property_columns};
use crate::queries::{Goal, QueryArgs};
use crate::source::SourceArgs;

/// The fewest and the most queries that are answered together.
const CHUNK_QUERIES: (usize, usize) = (64, 4096);
/// A chunk is sized to give about this many hits, at the rate of the one before.
const CHUNK_HITS: usize = 1 << 20;
/// How many properties a table shows, and how many characters of each.
const TABLE_PROPERTIES: (usize, usize) = (4, 60);

/// Find the stored graphs nearest to each query
#[derive(clap::Args)]
#[command(
    mut_group("queries", |group| group.required(true)),
    override_usage = "edgematch search [OPTIONS] <STORE> <QUERY|--id ID>",
    after_help = "Example:
  edgematch search molecules.em queries.jsonl -k 5
  edgematch search molecules.jsonl.gz --id m17 --radius 12.5 --format json"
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
}

impl Search {
    pub fn run(self, context: &mut Context) -> Result {
        self.queries.check(&self.source)?;
        let snapshot = self.source.open(context, self.method == Method::Mtree)?;
        let mut queries = self.queries.open(&self.source, &snapshot);
        let (mut most, mut done) = (CHUNK_QUERIES.0, 0);
        loop {
            let chunk = queries.chunk(most)?;
            if chunk.graphs.is_empty() {
                queries.describe(&context.console);
                return Ok(());
            }
            let answers = self.goal.all(&snapshot, &chunk, self.method, &counting_from(done, &context.control))?;
            for (query, hits) in chunk.graphs.iter().zip(&answers) {
                match context.out.format {
                    Format::Table => write_table(&mut context.out, query, hits, done == 0)?,
                    Format::Json => write_json(&mut context.out, query, hits)?,
                    Format::Csv => write_csv(&mut context.out, query, hits, &snapshot)?,
                }
                done += 1;
            }
            context.out.flush()?;
            let longest = answers.iter().map(|hits| hits.len()).fold(1, usize::max);
            most = (CHUNK_HITS / longest).min(2 * most).clamp(CHUNK_QUERIES.0, CHUNK_QUERIES.1);
        }
    }
}

/// Turns a chunk's progress into that of the whole stream, whose length is not known.
fn counting_from(done: u64, control: &Control) -> Control {
    let whole = control.clone();
    control.clone().on_progress(move |at| whole.report(at.stage, done + at.done, 0))
}

fn properties(hit: &Hit) -> Result<Vec<(Text, Value)>> {
    let mut properties = hit.properties()?;
    properties.retain(|(name, _)| is_shown(name));
    Ok(properties)
}

fn write_json(out: &mut Output, query: &Graph, hits: &Hits) -> Result {
    let describe = |hit: &Hit| {
        let properties = Value::Map(properties(hit)?.into());
        Ok(object([("id", hit.id.clone().into()), ("distance", hit.distance.into()), ("properties", properties)]))
    };
    let stats = object([
        ("filtered", hits.stats.filtered.into()),
        ("candidates", hits.stats.candidates.into()),
        ("refined", hits.stats.refined.into()),
        ("seconds", hits.stats.elapsed.as_secs_f64().into()),
    ]);
    let hits = Value::List(hits.iter().map(describe).collect::<Result<_>>()?);
    out.json(&Json(&object([("query", query.id.clone().into()), ("hits", hits), ("stats", stats)])))
}

/// A hit's rank, id and distance, and its value of each of `names`.
fn row(rank: usize, hit: &Hit, properties: &[(Text, Value)], names: &[&str]) -> Vec<Value> {
    let value = |name: &&str| properties.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone()).into();
    [rank.into(), hit.id.clone().into(), hit.distance.into()].into_iter().chain(names.iter().map(value)).collect()
}

fn write_csv(out: &mut Output, query: &Graph, hits: &Hits, snapshot: &Snapshot) -> Result {
    let names: Vec<_> = snapshot.property_names().filter(|name| is_shown(name)).collect();
    let line = |(rank, hit)| Ok([vec![query.id.clone().into()], row(rank, hit, &properties(hit)?, &names)].concat());
    let rows = (1..).zip(hits).map(line).collect::<Result<Vec<_>>>()?;
    out.rows(&property_columns(&["query", "rank", "id", "distance"], &names), &rows)
}

fn write_table(out: &mut Output, query: &Graph, hits: &Hits, is_first: bool) -> Result {
    if !is_first {
        out.caption("")?;
    }
    let milliseconds = hits.stats.elapsed.as_secs_f64() * 1e3;
    out.caption(&format!("{}: {} in {milliseconds:.2} ms", query.id, count(hits.len(), "hit")))?;
    if hits.is_empty() {
        return Ok(());
    }
    let brief = |hit| Ok(properties(hit)?.into_iter().filter_map(shorten).collect());
    let properties: Vec<Vec<_>> = hits.iter().map(brief).collect::<Result<_>>()?;
    let mut names = Vec::new();
    for (name, _) in properties.iter().flatten() {
        if names.len() < TABLE_PROPERTIES.0 && !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let rows: Vec<_> = (1..).zip(hits).zip(&properties).map(|((rank, hit), own)| row(rank, hit, own, &names)).collect();
    out.rows(&property_columns(&["rank", "id", "distance"], &names), &rows)
}

/// A property as it fits in a table's cell, if it does.
fn shorten((name, value): (Text, Value)) -> Option<(Text, Value)> {
    match &value {
        Value::List(_) | Value::Map(_) => None,
        Value::Text(text) => match text.char_indices().nth(TABLE_PROPERTIES.1) {
            Some((end, _)) => Some((name, format!("{}…", &text[..end]).into())),
            None => Some((name, value)),
        },
        _ => Some((name, value)),
    }
}
