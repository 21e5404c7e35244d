//! Holding an index against the records that it was built from.

use edgematch_distance::{Components, MAX_VERTICES, Matcher};
use edgematch_graph::Side;

use super::components::{Gatherer, LeafComponents};
use super::{Index, units};
use crate::store::Records;
use crate::{Control, Result};

impl Index {
    /// Encodes every graph again, and checks its packed form, its filter vector and all of the tree.
    pub(crate) fn check(&self, records: &Records, control: &Control) -> Result<()> {
        let sketch = |slot: u32| {
            control.check()?;
            let position = self.tree.object(slot)?;
            let graph = self.space.encode(&records.graph(position)?)?;
            let mut agrees = self.encoded(slot)? == graph;
            for (side, stored) in Side::BOTH.into_iter().zip(self.coarse_rows(&self.packed(slot)?)?) {
                let (coarse, width) =
                    (self.filter.coarse_rows(&self.space, side, &graph), self.filter.coarse_width(side));
                agrees = agrees && coarse.chunks(width).enumerate().all(|(at, row)| row == stored.get(at, width));
            }
            if !agrees {
                let cause = format!("the graph `{}` differs from its record", records.id(position)?);
                return Err(self.graphs.damaged(&cause).into());
            }
            Ok(self.filter.sketch(&self.space, &graph))
        };
        let distance = |a, b| {
            let (a, b) = (self.encoded(a)?, self.encoded(b)?);
            units(Matcher::default().distance(&self.space, &a, &b, i64::MAX, control.flag()))
        };
        self.tree.check(records.len(), self.space.triangle_slack(MAX_VERTICES), sketch, distance)?;

        self.edits.check(&self.space, self, records.len(), control)?;

        let mut gathered = self.components.as_ref().map(|stored| (Gatherer::new(stored.tree().is_some()), stored));
        for leaf in 0..self.tree.leaves() {
            control.step("checking", leaf as usize + 1, self.tree.leaves() as usize)?;
            let graphs = self.tree.leaf(leaf)?.map(|(slot, _)| self.encoded(slot)).collect::<Result<Vec<_>>>()?;
            if self.crowd_page(leaf)? != self.filter.crowd_page(&self.space, &graphs) {
                return Err(self.graphs.damaged("a leaf's page differs from its graphs").into());
            }
            if let Some((gatherer, _)) = &mut gathered {
                let components = graphs.iter().map(|graph| Components::new(&self.space, &graph.vertices)).collect();
                gatherer.push(LeafComponents::new(&self.space, &self.filter, components));
            }
        }
        gathered.map_or(Ok(()), |(gatherer, stored)| gatherer.check(&self.space, &self.filter, stored, control))
    }
}
