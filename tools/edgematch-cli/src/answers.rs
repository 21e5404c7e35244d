//! Answering a stream of queries, and writing their hits.

use edgematch::{Control, Graph, Match, Text, Value};

use crate::context::Context;
use crate::edit::{Doubts, Edits};
use crate::failure::Result;
use crate::output::{Format, Json, Output, count, is_shown, object, property_columns};
use crate::queries::Queries;
use crate::question::{Answer, Found, Plan, Question};
use crate::report::{Report, outlast};

/// The fewest and the most queries that are answered together.
const CHUNK_QUERIES: (usize, usize) = (64, 4096);
/// A chunk is sized to give about this many hits, at the rate of the one before.
const CHUNK_HITS: usize = 1 << 20;
/// How many properties a table shows, and how many characters of each.
const TABLE_PROPERTIES: (usize, usize) = (4, 60);

/// The answers to one question, as they are written.
pub struct Listing<'a> {
    pub question: Question<'a>,
    /// Whether a best match says which component matched which, and a hit by edit distance lists its edits.
    pub pairs: bool,
    /// Stops the search for those edits.
    pub control: Control,
}

impl Listing<'_> {
    pub fn write(&self, mut queries: Queries, mut report: Option<Report>, context: &mut Context) -> Result {
        let (mut most, mut done, mut doubts) = (CHUNK_QUERIES.0, 0, Doubts::default());
        loop {
            let chunk = queries.chunk(most)?;
            if chunk.graphs.is_empty() {
                queries.describe(&context.console);
                report.map_or(Ok(()), |report| report.finish(&context.console))?;
                return doubts.finish();
            }
            let answers = self.question.all(&chunk, &counting_from(done, &context.control))?;
            for (query, answer) in chunk.graphs.iter().zip(&answers) {
                let written = match context.out.format {
                    Format::Table => self.table(&mut context.out, query, answer, done == 0),
                    Format::Json => self.json(&mut context.out, query, answer),
                    Format::Csv => self.csv(&mut context.out, query, answer),
                };
                outlast(report.as_ref(), written)?;
                report.as_mut().map_or(Ok(()), |report| report.add(query, &answer.hits))?;
                doubts.add(&query.id, &answer.undecided, context.out.format, &context.console);
                done += 1;
            }
            outlast(report.as_ref(), context.out.flush())?;
            let longest = answers.iter().map(|answer| answer.hits.len()).fold(1, usize::max);
            most = (CHUNK_HITS / longest).min(2 * most).clamp(CHUNK_QUERIES.0, CHUNK_QUERIES.1);
        }
    }

    fn json(&self, out: &mut Output, query: &Graph, Answer { hits, stats, undecided }: &Answer) -> Result {
        let describe = |hit: &Found| {
            let ((id, measure), properties) = (hit.entry(), Value::Map(properties(hit)?.into()));
            let fields =
                [("id", id.into()), (self.question.plan.measure(), measure.into()), ("properties", properties)];
            let pair = |pair: [Value; 3]| object(["query", "hit", "similarity"].into_iter().zip(pair));
            let pairs = self.pairs(query, hit)?.map(|all| ("pairs", Value::List(all.into_iter().map(pair).collect())));
            let path = self.edits(query, hit)?.map(|edits| ("path", edits.value(Format::Json)));
            Ok(object(fields.into_iter().chain(pairs).chain(path)))
        };
        let stats = object([
            ("filtered", stats.filtered.into()),
            ("candidates", stats.candidates.into()),
            ("refined", stats.refined.into()),
            ("seconds", stats.elapsed.as_secs_f64().into()),
        ]);
        let hits = Value::List(hits.iter().map(describe).collect::<Result<_>>()?);
        let fields = [("query", query.id.clone().into()), ("hits", hits), ("stats", stats)];
        let undecided = self.edit_budget().map(|_| ("undecided", Doubts::json(undecided)));
        out.json(&Json(&object(fields.into_iter().chain(undecided))))
    }

    fn csv(&self, out: &mut Output, query: &Graph, answer: &Answer) -> Result {
        let names: Vec<_> = self.question.snapshot.property_names().filter(|name| is_shown(name)).collect();
        let line = |(rank, hit)| {
            Ok([vec![query.id.clone().into()], self.row(query, rank, hit, &properties(hit)?, &names)?].concat())
        };
        let rows = (1..).zip(&answer.hits).map(line).collect::<Result<Vec<_>>>()?;
        out.rows(&property_columns(&[vec!["query"], self.columns()].concat(), &names), &rows)
    }

    fn table(&self, out: &mut Output, query: &Graph, Answer { hits, stats, .. }: &Answer, is_first: bool) -> Result {
        if !is_first {
            out.caption("")?;
        }
        let milliseconds = stats.elapsed.as_secs_f64() * 1e3;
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
        let rows = (1..).zip(hits).zip(&properties).map(|((rank, hit), own)| self.row(query, rank, hit, own, &names));
        out.rows(&property_columns(&self.columns(), &names), &rows.collect::<Result<Vec<_>>>()?)
    }

    fn columns(&self) -> Vec<&'static str> {
        let detail = self.pairs.then_some(if self.edit_budget().is_some() { "path" } else { "pairs" });
        ["rank", "id", self.question.plan.measure()].into_iter().chain(detail).collect()
    }

    /// A hit's [columns](Self::columns), and its value of each of `names`.
    fn row(
        &self,
        query: &Graph,
        rank: usize,
        hit: &Found,
        own: &[(Text, Value)],
        names: &[&str],
    ) -> Result<Vec<Value>> {
        let value = |name: &&str| own.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone()).into();
        let spell = |[own, theirs, _]: &[Value; 3]| match theirs {
            Value::Null => format!("{own}→-"),
            _ => format!("{own}→{theirs}"),
        };
        let pairs = self.pairs(query, hit)?.map(|all| all.iter().map(spell).collect::<Vec<_>>().join(" ").into());
        let pairs = pairs.or(self.edits(query, hit)?.map(|edits| edits.value(Format::Table)));
        let (id, measure) = hit.entry();
        Ok([rank.into(), id.into(), measure.into()].into_iter().chain(pairs).chain(names.iter().map(value)).collect())
    }

    fn edit_budget(&self) -> Option<u64> {
        if let Plan::Edit(.., budget) = self.question.plan { Some(budget) } else { None }
    }

    fn edits(&self, query: &Graph, hit: &Found) -> Result<Option<Edits>> {
        let (Found::Near(hit), Some(budget), true) = (hit, self.edit_budget(), self.pairs) else { return Ok(None) };
        Ok(Some(
            Edits::between(
                &self.question.snapshot.comparer().budget(budget).control(&self.control),
                query,
                &hit.graph()?,
            )?
            .1,
        ))
    }

    fn pairs(&self, query: &Graph, hit: &Found) -> Result<Option<Vec<[Value; 3]>>> {
        match hit {
            Found::Best(hit) if self.pairs => pairs(query, hit).map(Some),
            _ => Ok(None),
        }
    }
}

/// For each vertex of the query: its id, the id of its partner if it has one, and their similarity.
fn pairs(query: &Graph, hit: &Match) -> Result<Vec<[Value; 3]>> {
    let (graph, partners) = (hit.graph()?, hit.partners()?);
    let pair = |own: usize| {
        let partner = partners[own].map(|partner| (graph.vertex_id(partner.vertex), partner.similarity));
        let (theirs, similarity) = partner.unwrap_or((Value::Null, 0.0));
        [query.vertex_id(own), theirs, similarity.into()]
    };
    Ok((0..partners.len()).map(pair).collect())
}

/// Turns a chunk's progress into that of the whole stream, whose length is not known.
fn counting_from(done: u64, control: &Control) -> Control {
    let whole = control.clone();
    control.clone().on_progress(move |at| whole.report(at.stage, done + at.done, 0))
}

fn properties(hit: &Found) -> Result<Vec<(Text, Value)>> {
    let mut properties = hit.properties()?;
    properties.retain(|(name, _)| is_shown(name));
    Ok(properties)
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
