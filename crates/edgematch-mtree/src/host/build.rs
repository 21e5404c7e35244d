//! Writing an index.

use edgematch_pages::Writer;
use rayon::prelude::*;

use super::measure::Collection;
use super::pivots::Pivots;
use super::{Metric, Result, section};
use crate::{LEAF, Layout, Sketches};

/// How many leaves are encoded between two writes.
const ROUND: usize = 64;

pub(super) fn write<M: Metric>(all: &Collection<M>, most_pivots: usize, out: &mut Writer) -> Result<()> {
    let Pivots { rounding, positions, columns } = Pivots::choose(all, most_pivots)?;
    let mut sketches = Sketches::with_capacity(rounding.shape(positions.len()), all.objects.len());
    for object in 0..all.objects.len() {
        sketches.push(&rounding.sketch(columns.iter().map(|column| column[object]).collect()));
    }
    drop(columns);
    let layout = Layout::new(sketches);

    out.section(section::METRIC, all.metric.name().as_bytes())?;
    out.section(section::ROUNDING, &[rounding])?;
    out.section(section::PIVOTS, &positions)?;
    write_objects(all, &layout, out)?;

    let distance = |a: u32, b: u32| all.distance(a as usize, b as usize);
    let leaves = (0..layout.leaves()).into_par_iter().map(|leaf| layout.leaf(leaf));
    let to_router = leaves.flat_map_iter(|members| {
        members.iter().map(|&member| if member == members[0] { Ok(0.0) } else { distance(members[0], member) })
    });
    layout.write(out, section::TREE, &to_router.collect::<Result<Vec<_>>>()?, distance)?;
    all.proceed()
}

fn write_objects<M: Metric>(all: &Collection<M>, layout: &Layout, out: &mut Writer) -> Result<()> {
    let encode = |leaf: usize| {
        let mut bytes: [Vec<u8>; LEAF] = Default::default();
        for (bytes, &member) in bytes.iter_mut().zip(layout.leaf(leaf)) {
            all.metric.encode(&all.objects[member as usize], bytes);
        }
        bytes
    };
    let (mut starts, mut end) = (vec![0u64], 0);
    out.begin(section::OBJECTS)?;
    for first in (0..layout.leaves()).step_by(ROUND) {
        all.proceed()?;
        let leaves: Vec<_> = (first..layout.leaves().min(first + ROUND)).into_par_iter().map(encode).collect();
        for bytes in leaves.as_flattened() {
            out.write(bytes)?;
            end += bytes.len() as u64;
            starts.push(end);
        }
    }
    out.section(section::STARTS, &starts)?;

    Ok(out.section(section::SLOTS, &layout.slots())?)
}
