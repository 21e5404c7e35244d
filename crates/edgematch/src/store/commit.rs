//! What a commit decides: whether the schema is fitted again, and whether the log will do.

use std::sync::Arc;

use edgematch_distance::{Schema, SchemaOptions, Space, Survey};
use edgematch_graph::{Graph, Text};

use super::batch::admit;
use super::log::{Entry, MAX_ENTRY};
use super::merge::Merge;
use super::segment::{self, LazyIndex, Segment};
use super::state::{Model, State};
use super::transaction::Transaction;
use crate::{Control, Result};

/// The most graphs that the log holds, since every process that queries them has to index them. Also the most
/// deletions in one entry.
pub(super) const MAX_LOGGED: usize = 512;

/// What a commit did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Commit {
    /// How many graphs were added under a new id.
    pub added: usize,
    /// How many took the place of another.
    pub replaced: usize,
    /// How many were left out because their id was taken.
    pub skipped: usize,
    /// How many were deleted.
    pub deleted: usize,
    /// How many changes of properties were made.
    pub updated: usize,
    /// How many graphs the store holds now.
    pub graphs: usize,
    /// Whether the schema was fitted, so that distances may have changed.
    pub fitted: bool,
    /// The attributes of the new graphs that are stored, but not compared.
    pub not_compared: Vec<String>,
    /// The attributes whose new values lie well past the range of a schema that no longer fits itself.
    /// [`Store::refit`](crate::Store::refit) renews the ranges.
    pub outgrown: Vec<String>,
}

/// The state that a batch is making.
pub(super) struct Draft {
    /// The base's segments, with the batch's deletions, and then the batch's own.
    pub next: State,
    /// Has seen every graph that was added.
    pub survey: Survey,
    /// The ids deleted from the base's segments, until they are more than `MAX_LOGGED`.
    pub deleted: Vec<Text>,
    /// Whether any graph was removed, perhaps one that the survey has seen.
    pub removed_any: bool,
    pub report: Commit,
}

impl Draft {
    pub fn new(next: State) -> Self {
        Self {
            survey: next.model.survey(&next.model.options),
            next,
            deleted: Vec::new(),
            removed_any: false,
            report: Commit::default(),
        }
    }

    /// Commits, unless `accept` refuses the schema that the added graphs will be under.
    pub fn commit(mut self, transaction: Transaction, accept: impl FnOnce(&Schema) -> Result<()>) -> Result<Commit> {
        let base = &transaction.base;
        self.report.graphs = segment::live(&self.next.segments);
        if self.next.next_insertion > base.next_insertion {
            self.update_model(&transaction)?;
            accept(self.next.model.schema())?;
        } else if !self.removed_any && base.log.sealed {
            // Without a seal, the graphs that this batch skipped may be those of a writer that died before its sync.
            return Ok(self.report);
        }
        match self.log_entry(base)? {
            Some(entry) => transaction.append(entry)?,
            None => transaction.checkpoint(self.next, Merge::Tiers)?,
        }
        Ok(self.report)
    }

    /// Takes in what the added graphs showed.
    fn update_model(&mut self, transaction: &Transaction) -> Result<()> {
        let (old, live) = (self.next.model.clone(), self.report.graphs);
        let grown = || live >= 2 * old.fitted_to || self.survey.gained(old.schema());
        if live > 0 && (old.fitted_to == 0 || old.is_provisional() && grown()) {
            let whole;
            let survey = if self.removed_any || !transaction.base.segments.is_empty() {
                if old.fitted_to == 0 {
                    // Only a load's first survey refuses choices that name no attribute.
                    self.survey.fit(segment::graphs(&self.next.segments))?;
                }
                let survey = old.survey(self.survey.options());
                whole = survey_all(survey, &self.next.segments, &transaction.control)?;
                &whole
            } else {
                &self.survey
            };
            fit(&mut self.next, survey, transaction)?;
            self.report.fitted = !old.options.is_fixed();
        } else if *self.survey.options() != old.options {
            self.next.model = Arc::new(Model { options: self.survey.options().clone(), ..Model::clone(&old) });
        }
        let model = &self.next.model;
        self.survey.check_overlap(model.schema())?;
        self.report.not_compared = self.survey.not_compared(model.schema());
        if !self.report.fitted && !model.is_provisional() {
            self.report.outgrown = self.survey.outgrown(model.schema());
        }
        Ok(())
    }

    /// The commit as an entry of the log, if it is small and changes only graphs.
    fn log_entry(&self, base: &State) -> Result<Option<Vec<u8>>> {
        let new = &self.next.segments[base.segments.len()..];
        let in_memory = self.next.segments.iter().filter(|segment| segment.number.is_none());
        let small = new.iter().all(|segment| segment.number.is_none() && segment.records.size() <= MAX_ENTRY)
            && in_memory.map(Segment::live).sum::<usize>() <= MAX_LOGGED
            && self.deleted.len() <= MAX_LOGGED;
        if !small || !Arc::ptr_eq(&self.next.model, &base.model) {
            return Ok(None);
        }
        let record = |(place, at): (usize, u32)| Ok((new[place].records.insertion(at)?, new[place].records.bytes(at)?));
        let records = segment::in_order(new.to_vec()).map(|found| record(found?)).collect::<Result<_>>()?;
        let entry = Entry { next_insertion: self.next.next_insertion, deleted: self.deleted.clone(), records }.encode();
        Ok(base.log.takes(entry.len()).then_some(entry))
    }
}

/// Fits the schema to all the graphs under the old choices and the `later` ones, and commits.
pub(super) fn refit(transaction: Transaction, later: &SchemaOptions) -> Result<Commit> {
    let mut next = State::clone(&transaction.base);
    let options = next.model.options.then(later);
    let survey = survey_all(Survey::new(&options, None), &next.segments, &transaction.control)?;
    fit(&mut next, &survey, &transaction)?;
    let schema = next.model.schema();
    survey.check_overlap(schema)?;
    let report = Commit {
        graphs: next.model.fitted_to,
        fitted: !options.is_fixed(),
        not_compared: survey.not_compared(schema),
        ..Commit::default()
    };
    transaction.checkpoint(next, Merge::Nothing)?;
    Ok(report)
}

/// Gives `next` the schema that a survey of all its graphs calls for, and drops its indexes.
fn fit(next: &mut State, survey: &Survey, transaction: &Transaction) -> Result<()> {
    let space = Arc::new(Space::new(survey.fit(watched("fitting", &next.segments, &transaction.control))?)?);
    for segment in &mut next.segments {
        segment.index = LazyIndex::unbuilt(&space, transaction.options());
    }
    next.model = Arc::new(Model { space, options: survey.options().clone(), fitted_to: segment::live(&next.segments) });
    Ok(())
}

fn survey_all(mut survey: Survey, segments: &[Segment], control: &Control) -> Result<Survey> {
    watched("surveying", segments, control).try_for_each(|graph| admit(&mut survey, &graph?))?;
    Ok(survey)
}

fn watched(stage: &'static str, segments: &[Segment], control: &Control) -> impl Iterator<Item = Result<Graph>> {
    let total = segment::live(segments);
    (1..).zip(segment::graphs(segments)).map(move |(done, graph)| control.step(stage, done, total).and(graph))
}
