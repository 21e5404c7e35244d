//! Holding an index against the records that it was built from.

use edgematch_distance::{MAX_VERTICES, Matcher};
use edgematch_graph::Side;
use edgematch_mtree::LEAF;

use super::{Index, units};
use crate::store::Records;
use crate::{Control, Result};

impl Index {
    /// Encodes every graph again, and checks its packed form, its filter vector and all of the tree.
    pub(crate) fn check(&self, records: &Records, control: &Control) -> Result<()> {
        let sketch = |slot: u32| {
            control.check()?;
            let member = self.tree.leaf(slot / LEAF as u32)?.find(|member| member.0 == slot);
            let (_, position) = member.ok_or_else(|| self.graphs.damaged("a slot is not in its leaf"))?;
            let graph = self.space.encode(&records.graph(position)?)?;
            let mut agrees = self.encoded(slot)? == graph;
            for (side, stored) in Side::BOTH.into_iter().zip(self.coarse_rows(&self.packed(slot)?)?) {
                let (mut coarse, width) = (Vec::new(), self.filter.coarse_width(side));
                graph.rows(side).iter().for_each(|row| self.filter.coarsen(&self.space, side, row, &mut coarse));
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
        self.tree.check(records.len(), self.space.triangle_slack(MAX_VERTICES), sketch, distance)
    }
}
