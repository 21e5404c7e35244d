//! A batch of changes, applied in order and committed as one.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use edgematch_distance::{Schema, Survey};
use edgematch_graph::{Graph, Text, Value, record};

use super::commit::{Commit, Draft, MAX_LOGGED};
use super::loose::Loose;
use super::manifest::PropertyNames;
use super::records::MAX_RECORD;
use super::segment;
use super::spool::Spool;
use super::state::State;
use super::transaction::Transaction;
use crate::{Error, Result};

/// Graphs with changed properties go to disk once they are this many, or this large.
const MAX_AMENDED: (usize, usize) = (1 << 18, 64 << 20);

/// What adding a graph does if its id is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Refuse it with [`Error::DuplicateId`].
    #[default]
    Error,
    /// Keep the graph that is there.
    Skip,
    /// Delete the graph that is there. The new one counts as newly inserted.
    Replace,
}

impl OnConflict {
    /// Every policy.
    pub const ALL: [Self; 3] = [Self::Error, Self::Skip, Self::Replace];

    /// The policy's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Skip => "skip",
            Self::Replace => "replace",
        }
    }
}

impl FromStr for OnConflict {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Error::choose("policy for conflicts", name, Self::ALL, Self::name)
    }
}

/// What became of a graph given to a [`Batch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was added.
    Added,
    /// It was added under this id, since it had none, or a generated one that a different graph has.
    AddedAs(Text),
    /// It took the place of a graph with its id.
    Replaced,
    /// It was left out, since its id is taken.
    Skipped,
}

/// Changes that take effect together, at [`commit`](Self::commit), or not at all.
///
/// Each change sees the ones before it. After a [refusal](Error::is_refusal) the batch is as it was, and can go on.
/// Graphs stream to disk, so a batch may be far larger than memory. Other writers wait until it ends.
#[must_use = "a batch that is dropped changes nothing"]
pub struct Batch {
    /// The added graphs.
    spool: Spool,
    /// The graphs with changed properties, which keep their insertion numbers.
    amended: Loose,
    draft: Draft,
    on_conflict: OnConflict,
    /// Validates graphs that are no news to the batch's own survey.
    validator: Option<Survey>,
    buffer: Vec<u8>,
    failed: bool,
    /// Last, so that the files above are closed when it cleans up.
    transaction: Transaction,
}

/// Where a live graph is.
#[derive(Clone, Copy)]
enum Place {
    Draft(usize, u32),
    Spooled(usize, u32),
    Open(u32),
    Amended,
}

impl Batch {
    pub(super) fn new(transaction: Transaction) -> Self {
        Self {
            spool: transaction.spool(),
            amended: Loose::default(),
            draft: Draft::new(State::clone(&transaction.base)),
            on_conflict: OnConflict::default(),
            validator: None,
            buffer: Vec::new(),
            failed: false,
            transaction,
        }
    }

    /// Sets what [`add`](Self::add) and [`extend`](Self::extend) do from now on with an id that is taken.
    pub fn on_conflict(&mut self, policy: OnConflict) -> &mut Self {
        self.on_conflict = policy;
        self
    }

    /// Adds a graph.
    ///
    /// A [generated id](Graph::id_is_generated) conflicts only with the very same graph; otherwise it takes a suffix.
    /// A graph whose id is blank is named `#` and its insertion number.
    pub fn add(&mut self, graph: impl Borrow<Graph>) -> Result<Outcome> {
        self.guarded(|batch| batch.insert(graph.borrow(), batch.on_conflict))
    }

    /// Adds graphs until one is refused. Those before it stay in the batch.
    pub fn extend(&mut self, graphs: impl IntoIterator<Item: Borrow<Graph>>) -> Result<()> {
        graphs.into_iter().try_for_each(|graph| self.add(graph).map(drop))
    }

    /// Adds a graph in place of any that has its id.
    pub fn replace(&mut self, graph: impl Borrow<Graph>) -> Result<Outcome> {
        self.guarded(|batch| batch.insert(graph.borrow(), OnConflict::Replace))
    }

    /// Deletes a graph. An id that no graph has is refused.
    pub fn delete(&mut self, id: &str) -> Result<()> {
        self.guarded(|batch| {
            let place = batch.find(id)?.ok_or_else(|| Error::UnknownId { id: id.into() })?;
            batch.remove(id, place);
            batch.draft.report.deleted += 1;
            Ok(())
        })
    }

    /// Sets these properties of a graph and keeps its others. Its place in the insertion order stays.
    pub fn set_properties<N: AsRef<str>, V: Into<Value>>(
        &mut self,
        id: &str,
        properties: impl IntoIterator<Item = (N, V)>,
    ) -> Result<()> {
        self.amend(id, |graph| {
            properties.into_iter().for_each(|(name, value)| graph.set_property(name.as_ref(), value))
        })
    }

    /// Removes those of these properties that a graph has. Its place in the insertion order stays.
    pub fn remove_properties(&mut self, id: &str, names: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        self.amend(id, |graph| names.into_iter().for_each(|name| drop(graph.remove_property(name.as_ref()))))
    }

    /// Makes the changes durable and visible. It also fits a provisional schema and merges segments, when due.
    ///
    /// After an error the store is as before. Only if the disk failed in the very last step may it be as after, and
    /// then writing gives [`Error::MustReopen`].
    pub fn commit(self) -> Result<Commit> {
        self.commit_if(|_| Ok(()))
    }

    /// Commits, unless `accept` refuses the schema that the added graphs will be under.
    pub(crate) fn commit_if(mut self, accept: impl FnOnce(&Schema) -> Result<()>) -> Result<Commit> {
        self.guarded(Self::flush_amended)?;
        self.draft.next.segments.extend(self.spool.finish()?);
        self.draft.commit(self.transaction, accept)
    }

    /// Any error but a refusal may have left a change half made.
    fn guarded<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.transaction.control.check()?;
        if std::mem::replace(&mut self.failed, true) {
            return Err(Error::BatchFailed);
        }
        let result = change(self);
        self.failed = result.as_ref().is_err_and(|error| !error.is_refusal());
        result
    }

    fn insert(&mut self, given: &Graph, policy: OnConflict) -> Result<Outcome> {
        if given.is_too_deep() {
            // Copying and encoding recurse, so this refusal cannot wait for the survey below.
            self.validate(given)?;
        }
        let insertion = self.draft.next.next_insertion;
        let rename = |id: String| {
            let mut graph = given.clone();
            (graph.id, graph.id_is_generated) = (id.into(), true);
            graph
        };
        let mut renamed = given.id.trim().is_empty().then(|| rename(format!("#{insertion}")));
        let (graph, old) = loop {
            let graph = renamed.as_ref().unwrap_or(given);
            self.encode(graph)?;
            match self.find(&graph.id)? {
                Some(old) if graph.id_is_generated && self.read(&graph.id, old)?.1 != self.buffer => {
                    // A suffix from the contents is found in one step, and again when the same file is loaded twice.
                    let suffix = xxhash_rust::xxh3::xxh3_64(&self.buffer) as u32;
                    renamed = Some(rename(format!("{}~{suffix:08x}", graph.id)));
                }
                old => break (graph, old),
            }
        };
        match (old, policy) {
            (Some(_), OnConflict::Error) => return Err(Error::DuplicateId { id: graph.id.to_string() }),
            (Some(_), OnConflict::Skip) => {
                self.draft.report.skipped += 1;
                return Ok(Outcome::Skipped);
            }
            _ => admit(&mut self.draft.survey, graph)?,
        }
        if let Some(old) = old {
            self.remove(&graph.id, old);
        }
        self.spool.push(&graph.id, insertion, &self.buffer, Some(&mut self.transaction.files))?;
        PropertyNames::note(&mut self.draft.next.properties, graph.properties());
        self.draft.next.next_insertion += 1;
        if old.is_some() {
            self.draft.report.replaced += 1;
            return Ok(Outcome::Replaced);
        }
        self.draft.report.added += 1;
        Ok(renamed.map_or(Outcome::Added, |graph| Outcome::AddedAs(graph.id)))
    }

    fn amend(&mut self, id: &str, change: impl FnOnce(&mut Graph)) -> Result<()> {
        self.guarded(|batch| {
            let place = batch.find(id)?.ok_or_else(|| Error::UnknownId { id: id.into() })?;
            let (insertion, bytes) = batch.read(id, place)?;
            let damaged = |cause| edgematch_pages::Error::damaged(&batch.transaction.files.folder.path, cause);
            let mut graph = record::decode(&bytes).map_err(|cause| damaged(format!("graph `{id}`: {cause}")))?;
            change(&mut graph);
            batch.validate(&graph)?;
            batch.encode(&graph)?;
            batch.remove(id, place);
            batch.amended.insert(id, insertion, batch.buffer.clone());
            PropertyNames::note(&mut batch.draft.next.properties, graph.properties());
            batch.draft.report.updated += 1;
            let full = batch.amended.len() >= MAX_AMENDED.0 || batch.amended.size() >= MAX_AMENDED.1;
            if full { batch.flush_amended() } else { Ok(()) }
        })
    }

    fn validate(&mut self, graph: &Graph) -> Result<()> {
        let survey = || self.draft.next.model.survey(self.draft.survey.options());
        admit(self.validator.get_or_insert_with(survey), graph)
    }

    fn flush_amended(&mut self) -> Result<()> {
        let mut spool = self.transaction.spool();
        std::mem::take(&mut self.amended).write(&mut spool, Some(&mut self.transaction.files))?;
        self.draft.next.segments.extend(spool.finish()?);
        Ok(())
    }

    fn encode(&mut self, graph: &Graph) -> Result<()> {
        self.buffer.clear();
        record::encode(graph, &mut self.buffer);
        if self.buffer.len() > MAX_RECORD {
            return Err(Error::RecordTooLarge {
                id: graph.id.to_string(),
                bytes: self.buffer.len(),
                limit: MAX_RECORD,
            });
        }
        Ok(())
    }

    fn find(&mut self, id: &str) -> Result<Option<Place>> {
        if self.amended.get(id).is_some() {
            return Ok(Some(Place::Amended));
        }
        if let Some(position) = self.spool.open.as_mut().map(|open| open.find(id)).transpose()?.flatten() {
            return Ok(Some(Place::Open(position)));
        }
        if let Some((segment, position)) = segment::locate(&self.spool.done, id)? {
            return Ok(Some(Place::Spooled(segment, position)));
        }
        Ok(segment::locate(&self.draft.next.segments, id)?.map(|(segment, position)| Place::Draft(segment, position)))
    }

    /// The insertion number and the record at a place that [`find`](Self::find) has just given.
    fn read(&mut self, id: &str, place: Place) -> Result<(u64, Vec<u8>)> {
        let (records, position) = match place {
            Place::Draft(segment, position) => (&self.draft.next.segments[segment].records, position),
            Place::Spooled(segment, position) => (&self.spool.done[segment].records, position),
            Place::Open(position) => return self.spool.open.as_mut().expect("it was found here").read_back(position),
            Place::Amended => return Ok(self.amended.get(id).expect("it was found here").clone()),
        };
        Ok((records.insertion(position)?, records.bytes(position)?.to_vec()))
    }

    fn remove(&mut self, id: &str, place: Place) {
        self.draft.removed_any = true;
        match place {
            Place::Draft(segment, position) => {
                self.draft.next.segments[segment].deleted.insert(position);
                if segment < self.transaction.base.segments.len() && self.draft.deleted.len() <= MAX_LOGGED {
                    self.draft.deleted.push(id.into());
                }
            }
            Place::Spooled(segment, position) => self.spool.done[segment].deleted.insert(position),
            Place::Open(position) => self.spool.open.as_mut().expect("it was found here").deleted.insert(position),
            Place::Amended => drop(self.amended.remove(id)),
        }
    }
}

/// Shows a graph to a survey, whose error is a refusal.
pub(super) fn admit(survey: &mut Survey, graph: &Graph) -> Result<()> {
    survey.add(graph).map_err(|cause| Error::InvalidGraph { id: graph.id.to_string(), cause: Box::new(cause) })
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("so_far", &self.draft.report).finish_non_exhaustive()
    }
}
