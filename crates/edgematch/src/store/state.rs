//! One commit of a store: its manifest, with the log replayed over it.

use std::sync::Arc;

use edgematch_distance::{Schema, SchemaOptions, Space, Survey};
use edgematch_graph::record;

use super::folder::Folder;
use super::log::{Entry, Log};
use super::loose::Loose;
use super::manifest::{self, PropertyNames};
use super::segment::{self, Segment};
use super::spool::Spool;
use super::{StoreOptions, merge};
use crate::{Control, Error, Result};

/// A fitted schema is provisional until it has been fitted to this many graphs.
const SETTLED: usize = 1000;

/// The schema, and how it came about.
#[derive(Clone)]
pub(super) struct Model {
    pub space: Arc<Space>,
    pub options: SchemaOptions,
    /// How many graphs the schema was fitted to; 0 until the first is added.
    pub fitted_to: usize,
}

impl Model {
    pub fn schema(&self) -> &Schema {
        self.space.schema()
    }

    pub fn is_provisional(&self) -> bool {
        !self.options.is_fixed() && self.fitted_to < SETTLED
    }

    /// A survey for graphs that are to join the store.
    pub fn survey(&self, options: &SchemaOptions) -> Survey {
        Survey::new(options, (self.fitted_to > 0).then(|| self.schema()))
    }
}

#[derive(Clone)]
pub(super) struct State {
    pub model: Arc<Model>,
    /// Those on disk, then those that hold the log's records in memory, oldest first.
    pub segments: Vec<Segment>,
    pub properties: Arc<PropertyNames>,
    pub next_insertion: u64,
    pub next_file: u64,
    pub log: Log,
    pub manifest_size: u64,
}

impl State {
    /// An empty store that is not on disk yet.
    pub fn planned(options: SchemaOptions) -> Result<Self> {
        let schema = Survey::new(&options, None).fit::<Error>(std::iter::empty())?;
        Ok(Self {
            model: Arc::new(Model { space: Arc::new(Space::new(schema)?), options, fitted_to: 0 }),
            segments: Vec::new(),
            properties: Arc::default(),
            next_insertion: 0,
            next_file: 1,
            log: Log::default(),
            manifest_size: 0,
        })
    }

    /// Whether the store has had its first commit.
    pub fn exists(&self) -> bool {
        self.log.number > 0
    }

    /// Reads the newest commit, sharing the open files of `known`.
    pub fn load(folder: &Folder, options: &StoreOptions, known: Option<&Self>) -> Result<Self> {
        let mut file = folder.manifest()?;
        loop {
            let state = manifest::read(&file, folder, known).and_then(|state| {
                let tail = state.log.read(folder)?;
                Ok(Self { log: tail.log, ..state.replay(&tail.entries, folder, options)? })
            });
            if state.as_ref().is_ok_and(|state| state.segments.iter().all(|segment| segment.index.file().is_ok())) {
                return state;
            }
            // A writer may have swept the files away. Only if the manifest still stands is the trouble real.
            let tried = manifest::log(&file)?;
            file = folder.manifest()?;
            if manifest::log(&file)? == tried {
                return state;
            }
        }
    }

    /// The newest commit, unless this is it.
    pub fn refresh(&self, folder: &Folder, options: &StoreOptions) -> Result<Option<Self>> {
        if manifest::stands(folder, &self.log)
            && let Ok(tail) = self.log.read(folder)
        {
            let replay = || Ok(Self { log: tail.log, ..self.replay(&tail.entries, folder, options)? });
            return (tail.log != self.log).then(replay).transpose();
        }
        Self::load(folder, options, Some(self)).map(Some)
    }

    /// This state after these entries of its log.
    pub fn replay(&self, entries: &[Vec<u8>], folder: &Folder, options: &StoreOptions) -> Result<Self> {
        let damaged = || self.log.damaged(folder, "a commit does not fit the store");
        let (mut next, mut added) = (self.clone(), Loose::default());
        for entry in entries {
            let entry = Entry::decode(entry).ok_or_else(damaged)?;
            next.next_insertion = entry.next_insertion;
            for id in entry.deleted.iter().filter(|id| !added.remove(id)) {
                let (place, position) = segment::locate(&next.segments, id)?.ok_or_else(damaged)?;
                next.segments[place].deleted.insert(position);
            }
            for (insertion, bytes) in entry.records {
                PropertyNames::note(&mut next.properties, &record::properties(bytes).map_err(|_| damaged())?);
                added.insert(record::id(bytes).map_err(|_| damaged())?, insertion, bytes.to_vec());
            }
        }
        next.segments.retain(|segment| segment.number.is_some() || segment.live() > 0);
        if added.len() > 0 {
            // Tiers in memory too: a query between inserts then indexes few graphs, and visits few segments.
            let in_memory = next.segments.iter().rev().take_while(|segment| segment.number.is_none());
            let count = merge::tiers(in_memory.map(Segment::live), added.len());
            let mut group = next.segments.split_off(next.segments.len() - count);
            let mut spool = Spool::new(&self.model.space, options);
            added.write(&mut spool, None)?;
            group.extend(spool.finish()?);
            if count > 0 {
                group = merge::merge(&group, Spool::new(&self.model.space, options), None, &Control::new())?;
            }
            next.segments.extend(group);
        }
        Ok(next)
    }
}
