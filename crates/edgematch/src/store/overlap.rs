//! Refusing a file that has attributes, but none that the schema states.

use std::collections::{BTreeMap, BTreeSet};

use edgematch_formats::Origin;

use crate::{Batch, Commit, Error, Graph, Result, Schema, SchemaError, Side, Text};

/// The attributes of a file's vertices, and of its edges.
type Names = [BTreeSet<Text>; 2];

/// The attributes of each file of a load. They are judged at the commit, since only then is the schema known.
#[derive(Default)]
pub(crate) struct Overlap {
    /// The file that is being read, from its first graph with attributes on.
    open: Option<(Names, First)>,
    /// Files with the same attributes share an entry, so that a million small files take no room.
    closed: BTreeMap<Names, First>,
}

/// A file's first graph with attributes.
struct First {
    /// Orders the files as they were read.
    rank: usize,
    id: Text,
    origin: Origin,
}

impl Overlap {
    /// Takes in a graph that was added.
    pub fn note(&mut self, graph: &Graph, origin: &Origin) {
        if self.open.as_ref().is_some_and(|(_, first)| first.origin.file.as_os_str() != origin.file.as_os_str()) {
            self.close();
        }
        for side in Side::BOTH {
            for column in graph.attributes(side) {
                let first = || First { rank: self.closed.len(), id: graph.id.clone(), origin: origin.clone() };
                let names = &mut self.open.get_or_insert_with(|| (Names::default(), first())).0[side as usize];
                if !names.contains(column.name()) {
                    names.insert(column.name().into());
                }
            }
        }
    }

    fn close(&mut self) {
        if let Some((names, first)) = self.open.take() {
            self.closed.entry(names).or_insert(first);
        }
    }

    /// Commits the batch that the graphs were added to, unless a file is refused.
    pub fn commit(mut self, batch: Batch) -> Result<Commit> {
        self.close();
        let first = self.closed.values().min_by_key(|first| first.rank);
        batch.commit_if(|schema| self.check(schema)).map_err(|error| match (error, first) {
            // The batch has refused all of the files together.
            (error @ Error::Schema(SchemaError::NoOverlap { .. }), Some(first)) => error.at(&first.origin),
            (error, _) => error,
        })
    }

    fn check(&self, schema: &Schema) -> Result<()> {
        let stated = Side::BOTH.map(|side| {
            let stated = schema.attributes(side).iter().filter(|attribute| !attribute.is_derived());
            stated.map(|attribute| Text::from(attribute.name.as_str())).collect::<BTreeSet<_>>()
        });
        let is_foreign = |names: &Names| names.iter().zip(&stated).all(|(own, stated)| own.is_disjoint(stated));
        match self.closed.iter().filter(|(names, _)| is_foreign(names)).min_by_key(|(_, first)| first.rank) {
            Some((names, First { id, origin, .. })) if stated != Names::default() => {
                let cause = SchemaError::NoOverlap { graph: id.clone(), found: some(names), stated: some(&stated) };
                Err(Error::from(cause).at(origin))
            }
            _ => Ok(()),
        }
    }
}

/// As many full names as a message has room for.
fn some(names: &Names) -> Vec<String> {
    let full = |side: Side| names[side as usize].iter().map(move |name| side.qualify(name));
    Side::BOTH.into_iter().flat_map(full).take(12).collect()
}
