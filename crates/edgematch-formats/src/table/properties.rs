//! A table of properties, joined onto graphs by id.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_graph::{Graph, Text};
use foldhash::HashMap;

use super::cell::Style;
use super::graphs::GRAPH;
use super::sheet::{Header, Row};
use crate::error::{Cause, Fault, excerpt};

fn id_column(header: &Header) -> Option<usize> {
    header.find(&["id"]).or(header.find(GRAPH)).or(header.find(&["file", "filename", "name", "title"]))
}

pub(crate) struct Properties {
    separator: u8,
    columns: Vec<(usize, Text, Style)>,
    /// Each id's row, and whether a graph has taken it.
    rows: HashMap<Text, (Row, AtomicBool)>,
}

impl Properties {
    pub(crate) fn read(path: &Path) -> Result<Self, Fault> {
        let mut sheet = super::side_table(path, &[|header| id_column(header).is_some()], "an `id` column")?;
        let (header, mut rows) = (sheet.header.clone(), HashMap::default());
        let key = id_column(&header).unwrap_or(0);
        let others = header.named().filter(|(column, _)| *column != key);
        let mut columns: Vec<_> = others.map(|(column, name)| (column, name.clone(), Style::default())).collect();
        while let Some(row) = sheet.next_row()? {
            header.check(&row)?;
            columns.iter_mut().for_each(|(column, _, style)| style.note(row.get(*column)));
            let (id, line) = (Text::from(row.get(key)), row.line);
            if rows.insert(id.clone(), (row, AtomicBool::new(false))).is_some() {
                return Err(Cause::Malformed(format!("the id {} has two rows", excerpt(&id))).at(line));
            }
        }
        Ok(Self { separator: header.separator, columns, rows })
    }

    /// Sets the properties of the graph's row, and tells whether it has one. A path matches without its folders and its
    /// extension too.
    pub(crate) fn join(&self, graph: &mut Graph) -> Result<bool, Fault> {
        let id = graph.id.as_str();
        let is_path = graph.id_is_generated && !id.contains('#');
        let paths = [id, id.rsplit('/').next().unwrap_or(id)].into_iter().filter(|_| is_path);
        let shorter = paths.flat_map(|path| [path, path.rsplit_once('.').map_or(path, |(stem, _)| stem)]);
        let Some((row, is_taken)) = [id].into_iter().chain(shorter).find_map(|id| self.rows.get(id)) else {
            return Ok(false);
        };
        is_taken.store(true, Ordering::Relaxed);
        for (column, name, style) in &self.columns {
            if let Some(value) =
                style.value(row.get(*column), name, self.separator).map_err(|cause| cause.at(row.line))?
            {
                graph.set_property(name, value);
            }
        }
        Ok(true)
    }

    /// How many rows no graph has taken.
    pub(crate) fn unused(&self) -> u64 {
        self.rows.values().filter(|(_, is_taken)| !is_taken.load(Ordering::Relaxed)).count() as u64
    }
}
