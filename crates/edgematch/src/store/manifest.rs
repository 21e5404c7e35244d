//! The manifest: the schema, the list of files, and the deletions.

use std::collections::BTreeSet;
use std::sync::Arc;

use edgematch_distance::{Schema, SchemaOptions, Space};
use edgematch_graph::{Text, Value};
use edgematch_pages::{Reader, Writer};
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use super::folder::{Folder, INDEX, MANIFEST, RECORDS};
use super::log::{HALVES, Log};
use super::records::Records;
use super::segment::{LazyIndex, Segment};
use super::state::{Model, State};
use crate::Result;

/// The names of the properties that any graph has had, as far as there is room.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct PropertyNames {
    pub names: BTreeSet<String>,
    /// Whether a name was left out.
    pub overflowed: bool,
}

impl PropertyNames {
    const MAX_NAMES: usize = 4096;
    const MAX_LEN: usize = 256;

    pub fn note(this: &mut Arc<Self>, properties: &[(Text, Value)]) {
        for (name, _) in properties {
            if this.names.contains(name.as_str()) {
                continue;
            }
            if this.names.len() < Self::MAX_NAMES && name.len() <= Self::MAX_LEN {
                Arc::make_mut(this).names.insert(name.to_string());
            } else if !this.overflowed {
                Arc::make_mut(this).overflowed = true;
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Description {
    schema: Schema,
    options: SchemaOptions,
    fitted_to: usize,
    properties: PropertyNames,
    next_insertion: u64,
    next_file: u64,
    segments: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    records: u64,
    index: u64,
    graphs: usize,
}

/// The manifest's log, unread. Every manifest has a new one, so it also tells manifests apart.
pub(super) fn log(manifest: &Reader) -> Result<Log> {
    let section = manifest.section("log")?;
    let [number, salt, half] = section.at::<[u64; 3]>(0)?;
    let half = usize::try_from(half).ok().filter(|half| HALVES.contains(half) && half.is_power_of_two());
    Ok(Log { number, salt, half: half.ok_or_else(|| section.damaged("no log has this size"))?, ..Log::default() })
}

/// Whether the folder's manifest is still the one that names this log.
pub(super) fn stands(folder: &Folder, log: &Log) -> bool {
    Reader::starts_with(&folder.disk, &folder.path.join(MANIFEST), bytemuck::bytes_of(&[log.number, log.salt]))
}

/// Writes the manifest of a state whose segments all have their files.
pub(super) fn write(state: &State, folder: &Folder, out: &mut Writer) -> Result<()> {
    let list = |segment: &Segment| {
        let (records, index) = segment.number.zip(segment.index.number()).expect("a listed segment is on disk");
        Listed { records, index, graphs: segment.records.len() }
    };
    let description = Description {
        schema: state.model.schema().clone(),
        options: state.model.options.clone(),
        fitted_to: state.model.fitted_to,
        properties: PropertyNames::clone(&state.properties),
        next_insertion: state.next_insertion,
        next_file: state.next_file,
        segments: state.segments.iter().map(list).collect(),
    };
    // A manifest that could not be read back, as with a NaN among the options, must never be published.
    let json = serde_json::to_vec(&description)
        .and_then(|json| serde_json::from_slice::<Description>(&json).map(|_| json))
        .map_err(|cause| edgematch_pages::Error::damaged(&folder.path.join(MANIFEST), cause.to_string()))?;
    // First, where `stands` looks for it.
    out.section("log", &[state.log.number, state.log.salt, state.log.half as u64])?;
    out.section("store", &json)?;
    for (segment, listed) in state.segments.iter().zip(&description.segments) {
        out.section(&format!("deleted/{}", listed.records), segment.deleted.words())?;
    }
    Ok(())
}

/// The state that a manifest describes, before its log. What `known` has open already is shared with it.
pub(super) fn read(manifest: &Reader, folder: &Folder, known: Option<&State>) -> Result<State> {
    let section = manifest.section("store")?;
    let description: Description =
        serde_json::from_slice(section.all()?).map_err(|cause| section.damaged(&cause.to_string()))?;
    let known = known.filter(|known| *known.model.schema() == description.schema);
    let space = match known {
        Some(known) => known.model.space.clone(),
        None => Arc::new(Space::new(description.schema).map_err(|cause| section.damaged(&cause.to_string()))?),
    };
    let open = |listed: &Listed| {
        let records = Records::open(Reader::open(&folder.disk, folder.file(listed.records, RECORDS))?)?;
        if records.len() != listed.graphs {
            let cause = format!("it has {} graphs, but the manifest says {}", records.len(), listed.graphs);
            return Err(edgematch_pages::Error::damaged(records.file().path(), cause).into());
        }
        let bits = manifest.section(&format!("deleted/{}", listed.records))?;
        let deleted = Deleted::from_words(bits.all()?, records.len()).ok_or_else(|| bits.damaged("it is too long"))?;
        // Numbers alone would not do: another store may have been put at this path.
        let same = |old: &&Segment| old.index.number() == Some(listed.index) && old.records.is_same(&records);
        if let Some(old) = known.and_then(|known| known.segments.iter().find(same)) {
            return Ok(Segment { deleted, ..old.clone() });
        }
        let reader = Reader::open(&folder.disk, folder.file(listed.index, INDEX)).ok();
        let index = LazyIndex::in_file(&space, folder, listed.index, reader);
        Ok(Segment { records, number: Some(listed.records), deleted, index })
    };
    Ok(State {
        segments: description.segments.iter().map(open).collect::<Result<_>>()?,
        model: Arc::new(Model { space, options: description.options, fitted_to: description.fitted_to }),
        properties: Arc::new(description.properties),
        next_insertion: description.next_insertion,
        next_file: description.next_file,
        log: log(manifest)?,
        manifest_size: manifest.size(),
    })
}
