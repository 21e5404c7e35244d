//! A0^WS (Bartolini, Ciaccia and Patella, figure 2).
//!
//! A graph that no list has returned has only components at or past each list's threshold, so its loss is at least that
//! of the thresholds. A graph with a complete assignment *within the lists* has at most that loss. Once there are `k` of
//! those, only the graphs seen so far can be better.
//!
//! Beyond the figure: each query component must be assigned within its own list, not their union; the lists go on while
//! an unseen graph could tie; they end when they run dry; and graphs without components are remembered.

use edgematch_mtree::{Candidate, Probe};

use super::plans::Matcher;
use super::sorted::SortedAccess;
use crate::Result;
use crate::index::ComponentIndex;

/// A stored graph that some list has returned.
#[derive(Default)]
struct Seen {
    /// Its components that have been returned.
    components: Vec<Returned>,
    /// How many of the query's components have a partner.
    assigned: usize,
    /// Whether nothing more is to be learned of it.
    closed: bool,
}

struct Returned {
    number: u32,
    /// How many vertices are this component.
    copies: usize,
    /// The query components whose lists have returned it, and those that have taken it.
    lists: Vec<u16>,
    takers: Vec<u16>,
}

impl Seen {
    /// Notes that a list has returned a component, and enlarges the assignment as far as that allows.
    fn add(&mut self, list: u16, number: u32, copies: usize, lists: usize) {
        match self.components.iter_mut().find(|known| known.number == number) {
            Some(known) => known.lists.push(list),
            None => self.components.push(Returned { number, copies, lists: vec![list], takers: Vec::new() }),
        }
        if self.components.iter().map(|component| component.lists.len()).sum::<usize>() >= lists {
            while self.assigned < lists && self.augment(lists) {
                self.assigned += 1;
            }
        }
    }

    /// Finds a partner for one more query component, by a search that may move others.
    fn augment(&mut self, lists: usize) -> bool {
        let mut holds = vec![None; lists];
        for (place, component) in self.components.iter().enumerate() {
            component.takers.iter().for_each(|&taker| holds[usize::from(taker)] = Some(place));
        }
        let mut waiting: Vec<u16> = (0..lists as u16).filter(|&list| holds[usize::from(list)].is_none()).collect();
        let mut wanted_by = vec![None; self.components.len()];
        while let Some(list) = waiting.pop() {
            for (place, component) in self.components.iter().enumerate() {
                if wanted_by[place].is_some() || !component.lists.contains(&list) {
                    continue;
                }
                wanted_by[place] = Some(list);
                if component.takers.len() == component.copies {
                    waiting.extend(&component.takers);
                    continue;
                }
                let mut free = Some(place);
                while let Some((place, taker)) = free.and_then(|place| Some((place, wanted_by[place]?))) {
                    self.components[place].takers.push(taker);
                    free = holds[usize::from(taker)];
                    free.into_iter().for_each(|left| self.components[left].takers.retain(|&other| other != taker));
                }
                return true;
            }
        }
        false
    }
}

/// Leaves the results among the segments with a tree in the matcher's queue. It gives up, with `false`, rather
/// than read more than `budget` postings.
pub(super) fn run(matcher: &mut Matcher<'_>, mut budget: usize) -> Result<bool> {
    let (scope, query, combine) = (matcher.scope, matcher.scorer.query().clone(), matcher.scorer.combine());
    let (space, mut trees, mut indexes) = (scope.snapshot.space(), Vec::new(), Vec::new());
    let mut probes = vec![Vec::new(); query.len()];
    for (place, segment) in (0..).zip(scope.snapshot.segments()) {
        let index = segment.index()?;
        indexes.push(index);
        let Some(lists) = index.components().and_then(ComponentIndex::tree) else { continue };
        for (probes, sketch) in probes.iter_mut().zip(query.iter().map(index.filter().component_sketcher(space))) {
            probes.push(Probe { tree: lists.tree.clone(), sketch, first_order: 0 });
        }
        trees.push((place, lists));
    }
    let candidate = |tree: u32, slot| -> Result<_> {
        Ok(Candidate { tree, slot, object: indexes[tree as usize].tree().object(slot)? })
    };
    let lists = probes.into_iter().zip(query.iter()).map(|(probes, row)| SortedAccess::new(scope, &trees, probes, row));
    let mut lists = lists.collect::<Result<Vec<_>>>()?;

    let mut seen = foldhash::HashMap::<(u32, u32), Seen>::default();
    let (mut candidates, mut complete, mut ran_dry) = (Vec::new(), 0, false);
    while !ran_dry {
        for (number, list) in (0..).zip(&mut lists) {
            // One list that has run dry has returned every graph that has a component.
            let Some(accessed) = list.next()? else {
                ran_dry = true;
                break;
            };
            let Some(left) = budget.checked_sub(accessed.postings.len()) else { return Ok(false) };
            budget = left;
            for posting in accessed.postings {
                let graph = seen.entry((accessed.segment, posting.slot)).or_default();
                if graph.components.is_empty() && !graph.closed {
                    let candidate = candidate(accessed.segment, posting.slot)?;
                    graph.closed = !scope.admits(candidate)?;
                    candidates.extend((!graph.closed).then_some(candidate));
                }
                if !graph.closed {
                    graph.add(number, accessed.component, posting.count.into(), query.len());
                    graph.closed = graph.assigned == query.len();
                    complete += usize::from(graph.closed);
                }
            }
        }
        if complete >= matcher.k || ran_dry {
            candidates.drain(..).try_for_each(|candidate| matcher.score(candidate, matcher.queue.cutoff()))?;
            if !matcher.queue.admits(combine.total(lists.iter().map(|list| list.threshold)) as f64, 0) {
                return Ok(true);
            }
        }
    }
    for &(tree, lists) in &trees {
        for &slot in lists.without()? {
            let candidate = candidate(tree, slot)?;
            if scope.admits(candidate)?
                && matcher.queue.admits(combine.worst(query.len()) as f64, scope.order(candidate)?)
            {
                matcher.score(candidate, f64::INFINITY)?;
            }
        }
    }
    Ok(true)
}
