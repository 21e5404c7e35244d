//! The validator: everything that a search relies on, computed again.

use std::sync::atomic::{AtomicBool, Ordering};

use edgematch_pages::Error;
use rayon::prelude::*;

use super::layout::enclose;
use super::{LEAF, Node, Tree, page};
use crate::browse::TOLERANCE;
use crate::{Sketch, Sketches};

impl Tree {
    /// Checks, in parallel, that the tree is balanced and holds each of `count` objects once, and that every page, box,
    /// distance to a parent and covering radius is right.
    ///
    /// `sketch` computes an object's sketch and `distance` that of two; both are given slots. Rounding in `distance`
    /// may break the triangle inequality by `slack`.
    pub fn check<E: From<Error> + Send>(
        &self,
        count: usize,
        slack: f64,
        sketch: impl Fn(u32) -> Result<Sketch, E> + Sync,
        distance: impl Fn(u32, u32) -> Result<f64, E> + Sync,
    ) -> Result<(), E> {
        let nodes: &[Node] = self.nodes.all()?;
        let require = |holds: bool, node: usize, cause: &str| match holds {
            true => Ok(()),
            false => Err(self.nodes.damaged(&format!("node {node}: {cause}"))),
        };
        let agrees = |stored: f64, actual: f64| (stored - actual).abs() <= actual * 1e-6 + f64::from(f32::MIN_POSITIVE);
        let seen: Vec<AtomicBool> = (0..count).map(|_| false.into()).collect();
        let width = self.shape.width;

        let check_leaf = |number: usize, node: &Node, bounds: &[i16]| -> Result<(), E> {
            let placed = node.first as usize == number * LEAF && node.router == node.first;
            require(placed && (1..=LEAF).contains(&(node.count as usize)), number, "its slots are out of place")?;
            let mut sketches = Sketches::with_capacity(self.shape, LEAF);
            for (slot, entry) in (node.first..).zip(self.entries(node)?) {
                let is_new = seen.get(entry.object as usize).is_some_and(|seen| !seen.swap(true, Ordering::Relaxed));
                require(is_new && entry.object >= node.least, number, "an object is unknown or listed twice")?;
                let own = sketch(slot)?;
                require((node.sizes[0]..=node.sizes[1]).contains(&own.size), number, "a size is out of its range")?;
                sketches.push(&own);
                let sum = sketches.sum(slot - node.first);
                require((node.sums[0]..=node.sums[1]).contains(&sum), number, "a sum is out of its range")?;
                if slot != node.router && (node.radius.is_finite() || !entry.to_router.is_nan()) {
                    let actual = distance(node.router, slot)?;
                    let stored = f64::from(entry.to_router);
                    require(stored.is_nan() || agrees(stored, actual), number, "a distance to its router is wrong")?;
                    require(actual <= node.radius * (1.0 + TOLERANCE), number, "its radius does not cover an object")?;
                }
            }
            let members: Vec<u32> = (0..node.count).collect();
            let around = enclose(width, members.iter().map(|&member| [sketches.get(member); 2]));
            require(around == bounds, number, "its box is wrong")?;
            Ok(require(
                page::encode(&sketches, &members, bounds) == self.page(number as u32)?,
                number,
                "its page is wrong",
            )?)
        };
        // By the triangle inequality, a radius that covers the children's balls covers their objects.
        let check_inner = |number: usize, node: &Node, bounds: &[i16]| -> Result<(), E> {
            let (children, boxes) = self.nodes(node.first, node.count)?;
            let around = enclose(width, boxes.chunks_exact(2 * width).map(|bounds| bounds.split_at(width).into()));
            require(around == bounds, number, "its box is wrong")?;
            require(children.iter().any(|child| child.router == node.router), number, "its router is not below it")?;
            for child in children {
                require(child.level + 1 == node.level, number, "the tree is not balanced")?;
                let inside = node.sizes[0] <= child.sizes[0] && child.sizes[1] <= node.sizes[1];
                let inside = inside && node.sums[0] <= child.sums[0] && child.sums[1] <= node.sums[1];
                require(inside && node.least <= child.least, number, "a child is out of its range")?;
                if node.radius.is_finite() || !child.to_parent.is_nan() {
                    let actual = if child.router == node.router { 0.0 } else { distance(node.router, child.router)? };
                    require(agrees(child.to_parent, actual), number, "a child's distance to it is wrong")?;
                    let covered = actual + child.radius <= node.radius * (1.0 + TOLERANCE) + slack;
                    require(covered, number, "its radius does not cover a child")?;
                }
            }
            Ok(())
        };
        nodes.par_iter().enumerate().try_for_each(|(number, node)| {
            let bounds = self.nodes(number as u32, 1)?.1;
            require((node.level == 0) == (number < self.leaves() as usize), number, "it is on the wrong level")?;
            if node.level == 0 { check_leaf(number, node, bounds) } else { check_inner(number, node, bounds) }
        })?;

        let mut next_child = 0;
        for (number, node) in nodes.iter().enumerate().skip(self.leaves() as usize) {
            require(node.first == next_child, number, "its children do not follow its neighbor's")?;
            next_child += node.count;
        }
        let whole = next_child == self.root().unwrap_or(0) && seen.iter().all(|seen| seen.load(Ordering::Relaxed));
        Ok(require(whole, next_child as usize, "it, or an object, cannot be reached from the root")?)
    }
}
