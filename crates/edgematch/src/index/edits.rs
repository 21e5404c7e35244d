//! What the edit distance needs of an index: sketches of its own, in a tree that has boxes but no radii.

use edgematch_distance::{EditFilter, Space};
use edgematch_mtree::{Layout, Tree};
use edgematch_pages::{Reader, Section, Writer};

use super::{Index, read_json, write_json};
use crate::{Control, Error, Result};

pub(super) const FILTER: &str = "edits.filter";
const SLOTS: &str = "edits.slots";
const TREE: &str = "edits.tree";

pub(crate) struct EditIndex {
    pub filter: EditFilter,
    /// Its objects are positions, as the main tree's are.
    pub tree: Tree,
    /// For each position, its slot in the main tree.
    slots: Section,
}

impl EditIndex {
    pub(super) fn write(filter: &EditFilter, own: Layout, main: &Layout, count: usize, out: &mut Writer) -> Result<()> {
        out.section(SLOTS, &main.slots())?;
        write_json(out, FILTER, filter)?;
        own.write(out, TREE, &vec![f64::NAN; count], |_, _| Ok::<_, Error>(f64::NAN))
    }

    pub(super) fn open(file: &Reader) -> Result<Self> {
        Ok(Self { filter: read_json(file, FILTER)?, tree: Tree::open(file, TREE)?, slots: file.section(SLOTS)? })
    }

    pub fn slot(&self, position: u32) -> Result<u32> {
        Ok(self.slots.at(position as usize)?)
    }

    pub(super) fn check(&self, space: &Space, index: &Index, count: usize, control: &Control) -> Result<()> {
        let sketch = |own: u32| {
            control.check()?;
            let position = self.tree.object(own)?;
            if index.tree().object(self.slot(position)?)? != position {
                return Err(self.slots.damaged("a slot holds another graph").into());
            }
            Ok(self.filter.sketch(space, &index.encoded(self.slot(position)?)?))
        };
        self.tree.check(count, 0.0, sketch, |_, _| Ok(f64::NAN))
    }
}
