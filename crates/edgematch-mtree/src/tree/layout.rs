//! Bulk loading: leaves by the sketches, and the levels above them from the bottom up.

use std::ops::Range;

use bytemuck::Zeroable;
use edgematch_pages::{Error, Writer};
use rayon::prelude::*;

use super::{Entry, Header, LEAF, Node, page, split::split};
use crate::{Norm, Sketches};

/// The most children of an inner node.
const FANOUT: usize = 12;

/// Which objects share a leaf. The first in each is its routing object.
pub struct Layout {
    sketches: Sketches,
    objects: Vec<u32>,
    leaves: Vec<Range<usize>>,
    /// The depth of the split before each leaf: the lower, the less it has in common with the one before.
    depths: Vec<u32>,
}

impl Layout {
    /// Groups the objects into leaves, in parallel, without computing any distance.
    pub fn new(sketches: Sketches) -> Self {
        let mut objects: Vec<u32> = (0..sketches.sizes.len() as u32).collect();
        let cuts = if objects.is_empty() { Vec::new() } else { split(&sketches, &mut objects, 1) };
        let mut rest = &mut objects[..];
        let members: Vec<_> = cuts.iter().filter_map(|cut| rest.split_off_mut(..cut.0 as usize)).collect();
        members.into_par_iter().for_each(|members| {
            members.sort_unstable();
            let router = central(&sketches, members);
            members[..=router].rotate_right(1);
        });
        let leaves = cuts.iter().scan(0, |end, &(count, _)| {
            *end += count as usize;
            Some(*end - count as usize..*end)
        });
        Self { leaves: leaves.collect(), depths: cuts.iter().map(|cut| cut.1).collect(), sketches, objects }
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.leaves.len()
    }

    /// The objects of a leaf, in the order of their slots.
    pub fn leaf(&self, leaf: usize) -> &[u32] {
        &self.objects[self.leaves[leaf].clone()]
    }

    /// The slot of each object.
    pub fn slots(&self) -> Vec<u32> {
        let mut slots = vec![0; self.objects.len()];
        for leaf in 0..self.leaves() {
            (leaf * LEAF..).zip(self.leaf(leaf)).for_each(|(slot, &object)| slots[object as usize] = slot as u32);
        }
        slots
    }

    /// Writes the tree as sections under `prefix`.
    ///
    /// `to_router` has, leaf by leaf, each object's distance to the first of its leaf. `distance` is asked about one
    /// more pair for each node. Either may give NaN for a distance that is not worth its cost.
    pub fn write<E: From<Error> + Send>(
        &self,
        out: &mut Writer,
        prefix: &str,
        to_router: &[f64],
        distance: impl Fn(u32, u32) -> Result<f64, E> + Sync,
    ) -> Result<(), E> {
        let shape = &self.sketches.shape;
        let mut nodes: Vec<Node> =
            (0..self.leaves()).into_par_iter().map(|leaf| self.leaf_node(leaf, to_router)).collect();
        let around = |leaf| enclose(shape.width, self.leaf(leaf).iter().map(|&at| [self.sketches.get(at); 2]));
        let mut boxes: Vec<Vec<i16>> = (0..self.leaves()).into_par_iter().map(around).collect();
        self.add_levels(&mut nodes, &mut boxes, distance)?;

        let name = |section| format!("{prefix}.{section}");
        let header = Header {
            width: shape.width as u32,
            norm: (shape.norm == Norm::Max).into(),
            step: shape.step,
            slack: shape.slack,
            gap_added: shape.gap_added,
            gap_alone: shape.gap_alone,
        };
        out.section(&name("shape"), &[header])?;
        out.section(&name("nodes"), &nodes)?;
        out.begin(&name("boxes"))?;
        boxes.iter().try_for_each(|bounds| out.write(bounds))?;
        out.begin(&name("pages"))?;
        for start in (0..self.leaves()).step_by(1024) {
            let encode = |leaf: usize| page::encode(&self.sketches, self.leaf(leaf), &boxes[leaf]);
            let pages: Vec<_> = (start..self.leaves().min(start + 1024)).into_par_iter().map(encode).collect();
            pages.iter().try_for_each(|page| out.write(page))?;
        }
        out.begin(&name("slots"))?;
        for range in &self.leaves {
            let mut entries = [Entry::zeroed(); LEAF];
            for (entry, at) in entries.iter_mut().zip(range.clone()) {
                let to_router = Some(to_router[at] as f32).filter(|narrow| narrow.is_finite()).unwrap_or(f32::NAN);
                *entry = Entry { object: self.objects[at], to_router };
            }
            out.write(&entries)?;
        }
        Ok(())
    }

    fn leaf_node(&self, leaf: usize, to_router: &[f64]) -> Node {
        let (members, first) = (self.leaf(leaf), (leaf * LEAF) as u32);
        let sizes = members.iter().map(|&object| [self.sketches.sizes[object as usize]; 2]);
        Node {
            radius: cover(to_router[self.leaves[leaf].clone()].iter().copied()),
            to_parent: f64::NAN,
            router: first,
            first,
            count: members.len() as u32,
            least: members.iter().copied().min().unwrap_or(0),
            sizes: span(sizes),
            level: 0,
            sums: span(members.iter().map(|&object| [self.sketches.sum(object); 2])),
        }
    }

    fn object(&self, slot: u32) -> u32 {
        self.leaf(slot as usize / LEAF)[slot as usize % LEAF]
    }

    /// Adds parents, a whole level at a time, until there is one root. So all leaves are equally deep.
    fn add_levels<E: Send>(
        &self,
        nodes: &mut Vec<Node>,
        boxes: &mut Vec<Vec<i16>>,
        distance: impl Fn(u32, u32) -> Result<f64, E> + Sync,
    ) -> Result<(), E> {
        let (mut start, mut depths) = (0, self.depths.clone());
        let width = self.sketches.shape.width;
        while depths.len() > 1 {
            let groups = group(&depths);
            let mut rest = &mut nodes[start..];
            let families: Vec<_> = groups.iter().filter_map(|group| rest.split_off_mut(..group.len())).collect();
            let parents = families.into_par_iter().zip(&groups).map(|(children, group)| {
                let routers: Vec<u32> = children.iter().map(|child| self.object(child.router)).collect();
                let middle = central(&self.sketches, &routers);
                for (place, child) in children.iter_mut().enumerate() {
                    child.to_parent = if place == middle { 0.0 } else { distance(routers[middle], routers[place])? };
                }
                let parent = Node {
                    radius: cover(children.iter().map(|child| child.to_parent + child.radius)),
                    to_parent: f64::NAN,
                    first: (start + group.start) as u32,
                    count: children.len() as u32,
                    least: children.iter().map(|child| child.least).min().unwrap_or(0),
                    sizes: span(children.iter().map(|child| child.sizes)),
                    level: children[middle].level + 1,
                    sums: span(children.iter().map(|child| child.sums)),
                    router: children[middle].router,
                };
                let sides = boxes[start..][group.clone()].iter().map(|bounds| bounds.split_at(width).into());
                Ok((parent, enclose(width, sides)))
            });
            let (parents, around): (Vec<_>, Vec<_>) = parents.collect::<Result<_, E>>()?;
            (start, depths) = (nodes.len(), groups.iter().map(|group| depths[group.start]).collect());
            nodes.extend(parents);
            boxes.extend(around);
        }
        Ok(())
    }
}

/// Cuts a level into runs of siblings, always where the neighbors have the least in common.
fn group(depths: &[u32]) -> Vec<Range<usize>> {
    let (mut groups, mut todo) = (Vec::new(), Vec::from_iter(Some(0..depths.len())));
    while let Some(range) = todo.pop() {
        match (range.start + 1..range.end).min_by_key(|&at| depths[at]) {
            Some(cut) if range.len() > FANOUT => todo.extend([cut..range.end, range.start..cut]),
            _ => groups.push(range),
        }
    }
    groups
}

/// The place of the object whose sketch is nearest to the mean of them all.
fn central(sketches: &Sketches, objects: &[u32]) -> usize {
    let mut sums = vec![0i32; sketches.shape.width];
    for &object in objects {
        sums.iter_mut().zip(sketches.get(object)).for_each(|(sum, &value)| *sum += i32::from(value));
    }
    let count = objects.len() as i32;
    let mean: Vec<i16> = sums.iter().map(|sum| (sum / count) as i16).collect();
    let size = |object: u32| i32::from(sketches.sizes[object as usize]);
    let mean_size = objects.iter().map(|&object| size(object)).sum::<i32>() / count;
    let away = |object: u32| {
        let steps = sketches.get(object).iter().zip(&mean).map(|(value, mean)| i32::from((value - mean).abs())).sum();
        ordered_float::OrderedFloat(sketches.shape.bound(steps, (size(object) - mean_size).abs()))
    };
    (0..objects.len()).min_by_key(|&place| away(objects[place])).unwrap_or(0)
}

/// The least box around these boxes: its low sides, then its high sides.
pub(super) fn enclose<'a>(width: usize, boxes: impl Iterator<Item = [&'a [i16]; 2]>) -> Vec<i16> {
    let mut bounds = [vec![i16::MAX; width], vec![i16::MIN; width]].concat();
    let (lows, highs) = bounds.split_at_mut(width);
    for [low, high] in boxes {
        lows.iter_mut().zip(low).for_each(|(least, &value)| *least = value.min(*least));
        highs.iter_mut().zip(high).for_each(|(most, &value)| *most = value.max(*most));
    }
    bounds
}

fn span<T: Ord + Copy + Default>(ranges: impl Iterator<Item = [T; 2]>) -> [T; 2] {
    ranges.reduce(|[low, high], [least, most]| [low.min(least), high.max(most)]).unwrap_or_default()
}

/// The radius that covers these distances: infinite if any is unknown.
fn cover(distances: impl Iterator<Item = f64>) -> f64 {
    distances.fold(0.0, |radius, distance| if distance.is_nan() { f64::INFINITY } else { radius.max(distance) })
}
