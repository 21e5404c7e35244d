//! Building an index, in two passes over the records: one to sketch the graphs, and one to write them in leaf order.
//! Only the sketches are held in between, unless the records are few.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use edgematch_distance::{Components, EditFilter, Encoded, Filter, Matcher, Outcome, Space};
use edgematch_graph::Side;
use edgematch_mtree::{LEAF, Layout, Sketches};
use edgematch_pages::Writer;
use rayon::prelude::*;

use super::components::{Gatherer, LeafComponents};
use super::edits::EditIndex;
use super::shared::Dictionary;
use super::{FILTER, GRAPHS, Index, STARTS, TREE, packed, write_json};
use crate::store::Records;
use crate::{Control, Error, Result};

/// Graphs with more elements stay out of the radii: a distance would cost more than it could ever save.
const MOST_MEASURED: usize = 400;
/// The filter is fitted to no more bytes of records than this.
const SAMPLE_BYTES: usize = 8 << 20;
/// About how many bytes of records are worked on between two writes.
const ROUND_BYTES: usize = 4 << 20;

struct Builder<'a> {
    space: &'a Space,
    records: &'a Records,
    control: &'a Control,
    /// All the graphs if they are few, so that they are read only once.
    held: Vec<Encoded>,
}

/// The graphs of one leaf.
#[derive(Default)]
struct PackedLeaf {
    words: Vec<u64>,
    /// Where each graph starts. The crowd page comes before them.
    starts: Vec<usize>,
    to_router: Vec<f64>,
    components: LeafComponents,
}

impl Index {
    /// Writes the index of these records, with the filters of `lender` or else with its own.
    ///
    /// With a lender, or without `trees`, the radii stay unknown and the components get no tree.
    pub(crate) fn write(
        space: &Arc<Space>,
        records: &Records,
        lender: Option<&Self>,
        trees: bool,
        out: &mut Writer,
        control: &Control,
    ) -> Result<()> {
        let (builder, trees) = (Builder::new(space, records, control)?, trees && lender.is_none());
        let (filter, edit_filter) = match lender {
            Some(lender) => (lender.filter.clone(), lender.edits.filter.clone()),
            None => builder.fit_filters()?,
        };
        let ([sketches, edit_sketches], shared) = builder.sketch(&filter, &edit_filter)?;
        let (layout, edit_layout) = rayon::join(|| Layout::new(sketches), || Layout::new(edit_sketches));
        EditIndex::write(&edit_filter, edit_layout, &layout, records.len(), out)?;

        write_json(out, FILTER, &filter)?;
        let shared = shared.each_ref().map(|dictionary| dictionary.as_ref().filter(|dictionary| dictionary.pays()));
        for (side, dictionary) in Side::BOTH.into_iter().zip(shared) {
            dictionary.map(|dictionary| dictionary.write(space, &filter, side, out)).transpose()?;
        }

        let (mut starts, mut to_router) = (vec![0u64], Vec::with_capacity(records.len()));
        let mut components = Gatherer::new(trees);
        out.begin(GRAPHS)?;
        for leaves in rounds(layout.leaves(), builder.round() / LEAF) {
            let pack =
                |matcher: &mut _, leaf| builder.pack(&filter, shared, layout.leaf(leaf), trees.then_some(matcher));
            for leaf in leaves.into_par_iter().map_init(Matcher::default, pack).collect::<Result<Vec<_>>>()? {
                let first = starts[starts.len() - 1];
                starts
                    .extend((0..=LEAF).map(|part| first + *leaf.starts.get(part).unwrap_or(&leaf.words.len()) as u64));
                to_router.extend(leaf.to_router);
                components.push(leaf.components);
                out.write(&leaf.words)?;
            }
            control.report("indexing", to_router.len() as u64, records.len() as u64);
        }
        out.section(STARTS, &starts)?;
        layout.write(out, TREE, &to_router, |a, b| match trees {
            true => builder.measure(&mut Matcher::default(), &*builder.encode(a)?, &*builder.encode(b)?),
            false => Ok(f64::NAN),
        })?;
        drop((layout, starts, to_router));
        if space.has_components() { components.write(space, &filter, out, control) } else { Ok(()) }
    }
}

pub(super) fn rounds(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

impl<'a> Builder<'a> {
    fn new(space: &'a Space, records: &'a Records, control: &'a Control) -> Result<Self> {
        let builder = Self { space, records, control, held: Vec::new() };
        if records.size() > ROUND_BYTES {
            return Ok(builder);
        }
        let held = (0..records.len() as u32).into_par_iter().map(|at| Ok(builder.encode(at)?.into_owned()));
        Ok(Self { held: held.collect::<Result<_>>()?, ..builder })
    }

    fn encode(&self, position: u32) -> Result<Cow<'_, Encoded>> {
        self.control.check()?;
        Ok(match self.held.get(position as usize) {
            Some(graph) => Cow::Borrowed(graph),
            None => Cow::Owned(self.space.encode(&self.records.graph(position)?)?),
        })
    }

    fn mean_size(&self) -> usize {
        self.records.size() / self.records.len().max(1) + 1
    }

    /// How many graphs make one round.
    fn round(&self) -> usize {
        (ROUND_BYTES / self.mean_size()).max(LEAF * rayon::current_num_threads())
    }

    fn fit_filters(&self) -> Result<(Filter, EditFilter)> {
        let count = self.records.len().min(Filter::SAMPLE).min(SAMPLE_BYTES / self.mean_size() + 8);
        let sample = (0..count)
            .into_par_iter()
            .map(|at| self.encode((at * self.records.len() / count) as u32).map(Cow::into_owned));
        let sample = sample.collect::<Result<Vec<_>>>()?;
        Ok((Filter::fit(self.space, &sample), EditFilter::fit(self.space, &sample)))
    }

    /// Every graph's sketches, for the matching and the edit distance, and for each side its distinct rows if they are few.
    fn sketch(&self, filter: &Filter, edits: &EditFilter) -> Result<([Sketches; 2], [Option<Dictionary>; 2])> {
        let shapes = [filter.shape(self.space), edits.shape(self.space)];
        let mut sketches = shapes.map(|shape| Sketches::with_capacity(shape, self.records.len()));
        let mut shared = [(); 2].map(|()| Some(Dictionary::default()));
        let round = self.round();
        for positions in rounds(self.records.len(), round) {
            let done = positions.end as u64;
            let parts =
                positions.into_par_iter().chunks((round.min(self.records.len()) / 32).clamp(1, 256)).map(|positions| {
                    let mut own = shared.each_ref().map(|wanted| wanted.as_ref().map(|_| Dictionary::default()));
                    let mut sketches = Vec::with_capacity(positions.len());
                    for position in positions {
                        let graph = self.encode(position as u32)?;
                        sketches.push([filter.sketch(self.space, &graph), edits.sketch(self.space, &graph)]);
                        for (side, own) in Side::BOTH.into_iter().zip(&mut own) {
                            *own = own.take().and_then(|own| own.add(graph.rows(side)));
                        }
                    }
                    Ok((sketches, own))
                });
            for (part, own) in parts.collect::<Result<Vec<_>>>()? {
                part.iter().for_each(|both| sketches.iter_mut().zip(both).for_each(|(all, own)| all.push(own)));
                for (shared, own) in shared.iter_mut().zip(own) {
                    *shared = shared.take().zip(own).and_then(|(shared, own)| shared.merge(&own));
                }
            }
            self.control.report("sketching", done, self.records.len() as u64);
        }
        Ok((sketches, shared))
    }

    fn pack(
        &self,
        filter: &Filter,
        shared: [Option<&Dictionary>; 2],
        positions: &[u32],
        mut matcher: Option<&mut Matcher>,
    ) -> Result<PackedLeaf> {
        let (mut leaf, mut router) = (PackedLeaf::default(), None);
        let mut components = Vec::new();
        let graphs = positions.iter().map(|&position| self.encode(position)).collect::<Result<Vec<_>>>()?;
        leaf.words = bytemuck::pod_collect_to_vec(&filter.crowd_page(self.space, &graphs));
        for graph in graphs {
            leaf.starts.push(leaf.words.len());
            packed::pack(self.space, filter, shared, &graph, &mut leaf.words);
            components.extend(self.space.has_components().then(|| Components::new(self.space, &graph.vertices)));
            let Some(matcher) = &mut matcher else {
                leaf.to_router.push(if leaf.starts.len() == 1 { 0.0 } else { f64::NAN });
                continue;
            };
            let graph = graph.into_owned().merged();
            leaf.to_router.push(router.as_ref().map_or(Ok(0.0), |router| self.measure(matcher, router, &graph))?);
            router.get_or_insert(graph);
        }
        // The next leaf's page starts a cache line.
        leaf.words.resize(leaf.words.len().next_multiple_of(8), 0);
        Ok(PackedLeaf { components: LeafComponents::new(self.space, filter, components), ..leaf })
    }

    fn measure(&self, matcher: &mut Matcher, a: &Encoded, b: &Encoded) -> Result<f64> {
        if a.matched().len().max(b.matched().len()) > MOST_MEASURED {
            return Ok(f64::NAN);
        }
        units(matcher.distance(self.space, a, b, i64::MAX, self.control.flag()))
    }
}

/// The distance that a solve has found, or its bound past the limit.
pub(crate) fn units(outcome: Outcome) -> Result<f64> {
    match outcome {
        Outcome::Optimal(units) | Outcome::Exceeds(units) => Ok(units as f64),
        Outcome::Cancelled => Err(Error::Cancelled),
    }
}
