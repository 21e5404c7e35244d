//! Distance browsing (Hjaltason and Samet, 1999) over any number of trees, with one queue for them all.

use fearless_simd::{Level, Simd, dispatch};

use crate::eager::Eager;
use crate::tree::{Node, page};
use crate::{Candidate, Goal, LEAF, Measure, Next, Objects, Queue, Sketch, Step, Tree};

/// The share of a distance that is put down to rounding wherever the triangle inequality prunes.
pub(crate) const TOLERANCE: f64 = 1e-5;
/// A leaf that heads the queue lets go of its objects up to this many times its bound. More would screen objects that
/// never reach the head; fewer would bring the leaf back too often.
const HORIZON: f64 = 1.12;

/// How a search gets from a tree to its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// It rules out nothing: every object's bound is 0.
    Unfiltered,
    /// It reads every page of sketches.
    Flat,
    /// It descends, and prunes by the boxes.
    Boxes,
    /// It descends, and prunes by the boxes and by the triangle inequality with the routing objects.
    Routers,
}

/// One tree, and the query as that tree sees it.
#[derive(Clone)]
pub struct Probe {
    /// The tree.
    pub tree: Tree,
    /// The query's sketch.
    pub sketch: Sketch,
    /// No object's insertion number is less than this plus its own number.
    pub first_order: u64,
}

/// A result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// The object.
    pub candidate: Candidate,
    /// Its distance from the query.
    pub distance: f64,
}

/// How much work a search has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Objects whose sketch was read.
    pub sketched: u64,
    /// Objects that their sketch could not rule out.
    pub screened: u64,
    /// Calls of [`Objects::measure`].
    pub measured: u64,
}

#[derive(Clone, Copy, Debug)]
enum Item {
    Node {
        tree: u32,
        node: u32,
    },
    /// A leaf whose page has been read, by its place in `Browser::opened`.
    Opened(u32),
    Object(Candidate),
}

/// A leaf with the bounds of the objects that it still holds back. The others' are infinite.
struct Opened {
    tree: u32,
    leaf: u32,
    /// Whether it was screened as a whole. `None` until it first heads the queue.
    screened: Option<bool>,
    bounds: [f64; LEAF],
}

/// Returns the objects of some trees in order of distance, doing no more work than the next one needs.
pub struct Browser {
    probes: Vec<Probe>,
    route: Route,
    /// `Some` if about every object within the cutoff will be asked for, so that none is worth holding back.
    eager: Option<Eager>,
    queue: Queue<Item, Candidate>,
    opened: Vec<Opened>,
    /// The distances of routing objects, by tree and slot. NaN marks a leaf that has had one object measured.
    routers: foldhash::HashMap<(u32, u32), f64>,
    /// The first tree and slot whose object is wanted.
    from: (u32, u32),
    counts: Counts,
    level: Level,
}

impl Browser {
    /// Starts a search.
    pub fn new(probes: Vec<Probe>, route: Route, goal: Goal) -> Result<Self, edgematch_pages::Error> {
        let mut browser = Self::empty(probes, route, goal);
        for tree in 0..browser.probes.len() as u32 {
            let Probe { tree: pages, first_order, .. } = &browser.probes[tree as usize];
            match pages.root() {
                None => {}
                Some(_) if matches!(route, Route::Flat | Route::Unfiltered) => {
                    for leaf in 0..pages.leaves() {
                        dispatch!(browser.level, simd => browser.open(simd, tree, leaf, 0.0, None))?;
                    }
                }
                Some(node) => browser.queue.push(0.0, *first_order, Item::Node { tree, node }),
            }
        }
        Ok(browser)
    }

    /// Starts a search among some objects alone, given by tree and slot, and reads only their pages.
    pub fn among(probes: Vec<Probe>, objects: &[Candidate], goal: Goal) -> Result<Self, edgematch_pages::Error> {
        let mut browser = Self::empty(probes, Route::Flat, goal);
        let leaf = |object: &Candidate| (object.tree, object.slot / LEAF as u32);
        for members in objects.chunk_by(|a, b| leaf(a) == leaf(b)) {
            let ((tree, leaf), opened) = (leaf(&members[0]), browser.opened.len());
            dispatch!(browser.level, simd => browser.open(simd, tree, leaf, 0.0, None))?;
            if let Some(Opened { bounds, .. }) = browser.opened.get_mut(opened) {
                let all = std::mem::replace(bounds, [f64::INFINITY; LEAF]);
                members.iter().map(|member| member.slot as usize % LEAF).for_each(|at| bounds[at] = all[at]);
            }
        }
        Ok(browser)
    }

    fn empty(probes: Vec<Probe>, route: Route, goal: Goal) -> Self {
        Self {
            probes,
            route,
            eager: (goal.count == usize::MAX && goal.radius.is_finite()).then(Eager::default),
            queue: Queue::new(goal),
            opened: Vec::with_capacity(64),
            routers: Default::default(),
            from: (0, 0),
            counts: Counts::default(),
            level: Level::new(),
        }
    }

    /// Makes the search measure each leaf's objects as they lie, rather than by their bounds. That is quicker if most of
    /// them will be asked for, and is what a range search does by itself.
    pub fn expect_most(&mut self) {
        self.eager.get_or_insert_default();
    }

    /// Makes a descent that has not begun pass over all objects up to this one, by tree and slot.
    pub fn skip_through(&mut self, last: Candidate) {
        self.from = (last.tree, last.slot + 1);
    }

    /// The work done so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The next result. `None` once the goal is met or the trees are exhausted.
    pub fn next<O: Objects>(&mut self, objects: &mut O) -> Result<Option<Found>, O::Error> {
        while let Some(next) = self.queue.pop() {
            match next {
                Next::Result(distance, candidate) => return Ok(Some(Found { candidate, distance })),
                Next::Open(bound, Item::Node { tree, node }) => {
                    if let Some(&Item::Node { tree, node }) = self.queue.head() {
                        self.probes[tree as usize].tree.expect(node);
                    }
                    self.descend(objects, tree, node, bound)?;
                }
                Next::Open(bound, Item::Opened(place)) => {
                    dispatch!(self.level, _simd => self.release(objects, place, bound))?
                }
                Next::Open(bound, Item::Object(candidate)) => self.refine(objects, candidate, bound)?,
            }
            while let Some((candidate, bound)) = self.eager.as_mut().and_then(|eager| eager.due.pop_front()) {
                self.refine(objects, candidate, bound)?;
            }
        }
        Ok(None)
    }

    fn descend<O: Objects>(&mut self, objects: &mut O, tree: u32, number: u32, bound: f64) -> Result<(), O::Error> {
        let mut router = None;
        if self.route == Route::Routers {
            let Probe { tree: pages, first_order, .. } = &self.probes[tree as usize];
            let (node, first_order) = (pages.node(number)?, *first_order);
            let slack = objects.slack(node.sizes[1]) * f64::from(node.level + 2);
            // A leaf's routing object is measured only once the leaf has proved to be worth it, in `refine`.
            if node.level > 0 && node.radius.is_finite() && self.router(tree, node.router).is_none() {
                let limit = (self.queue.cutoff() + node.radius + slack) * (1.0 + 4.0 * TOLERANCE);
                if self.measure_router(objects, tree, node.router, limit)?.is_none() {
                    return Ok(());
                }
            }
            router = self.router(tree, node.router).map(|distance| (distance, slack));
            let ball = router.map_or(0.0, |router| objects.round_up(beyond(router, 0.0, node.radius)));
            if ball > bound {
                self.queue.push(ball, first_order + u64::from(node.least), Item::Node { tree, node: number });
                return Ok(());
            }
        }
        Ok(dispatch!(self.level, simd => self.open(simd, tree, number, bound, router))?)
    }

    /// Queues a node's children, or a leaf's objects. `router` is the distance of its routing object, with a slack.
    #[inline(always)]
    fn open<S: Simd>(
        &mut self,
        simd: S,
        tree: u32,
        number: u32,
        bound: f64,
        router: Option<(f64, f64)>,
    ) -> Result<(), edgematch_pages::Error> {
        let Probe { tree: pages, sketch, first_order } = &self.probes[tree as usize];
        let (shape, (nodes, around)) = (pages.shape(), pages.nodes(number, 1)?);
        let Node { first, count, level, least, .. } = nodes[0];
        if level > 0 {
            let (children, boxes) = pages.nodes(first, count)?;
            edgematch_pages::prefetch(children);
            for ((node, child), around) in (first..).zip(children).zip(boxes.chunks_exact(2 * shape.width)) {
                let ball = router.map_or(0.0, |router| beyond(router, child.to_parent, child.radius));
                let bound = page::box_bound(simd, shape, sketch, around, child).max(bound).max(ball);
                self.queue.push(bound, first_order + u64::from(child.least), Item::Node { tree, node });
            }
            return Ok(());
        }
        if (tree, first + count) <= self.from {
            return Ok(());
        }
        let (mut bounds, skipped) =
            ([0.0; LEAF], if tree == self.from.0 { self.from.1.saturating_sub(first) } else { 0 });
        if self.route != Route::Unfiltered {
            self.counts.sketched += u64::from(count);
            bounds = page::bounds(simd, shape, sketch, around, pages.page(number)?);
        }
        for (place, own) in (0..).zip(&mut bounds) {
            *own = if place < skipped || place >= count {
                f64::INFINITY
            } else if *own > bound {
                *own
            } else {
                bound
            };
        }
        let (lowest, order) = (lowest(&bounds), first_order + u64::from(least));
        if self.queue.admits(lowest, order) {
            self.queue.push(lowest, order, Item::Opened(self.opened.len() as u32));
            self.opened.push(Opened { tree, leaf: number, screened: None, bounds });
        }
        Ok(())
    }

    /// Screens and queues the nearest of the objects that a leaf holds back.
    #[inline(always)]
    fn release<O: Objects>(&mut self, objects: &mut O, place: u32, bound: f64) -> Result<(), O::Error> {
        let Opened { tree, leaf, screened, bounds } = &mut self.opened[place as usize];
        let Probe { tree: pages, first_order, .. } = &self.probes[*tree as usize];
        let node = pages.node(*leaf)?;
        let screened = match *screened {
            Some(screened) => screened,
            None => *screened.insert(objects.screen_leaf(*tree, *leaf, bounds)?),
        };
        let horizon =
            self.queue.cutoff().min(if self.eager.is_some() { f64::MAX } else { (bound * HORIZON).min(f64::MAX) });
        let mut due = 0u32;
        for (at, &bound) in bounds.iter().enumerate() {
            due |= u32::from(bound <= horizon) << at;
        }
        let entries = if due == 0 { &[] } else { pages.entries(&node)? };
        let mut coming = if screened { 0 } else { due & due.wrapping_sub(1) };
        while let Some(entry) = entries.get(coming.trailing_zeros() as usize) {
            objects.expect(
                Candidate { tree: *tree, slot: node.first + coming.trailing_zeros(), object: entry.object },
                Step::Screen,
            );
            coming &= coming - 1;
        }
        while let Some(entry) = entries.get(due.trailing_zeros() as usize) {
            let at = due.trailing_zeros();
            due &= due - 1;
            let bound = objects.round_up(std::mem::replace(&mut bounds[at as usize], f64::INFINITY));
            let order = first_order + u64::from(entry.object);
            let candidate = Candidate { tree: *tree, slot: node.first + at, object: entry.object };
            if self.queue.admits(bound, order) && objects.admits(candidate)? {
                self.counts.screened += 1;
                if let Some(eager) = &mut self.eager {
                    eager.take(objects, candidate, bound, horizon, screened)?;
                    continue;
                }
                let bound = if screened { bound } else { objects.screen(candidate, bound)? };
                if bound <= horizon {
                    objects.expect(candidate, Step::Measure);
                }
                self.queue.push(bound, order, Item::Object(candidate));
            }
        }
        let lowest = lowest(bounds);
        if lowest < f64::INFINITY {
            self.queue.push(lowest, first_order + u64::from(node.least), Item::Opened(place));
        }
        Ok(())
    }

    fn refine<O: Objects>(&mut self, objects: &mut O, candidate: Candidate, bound: f64) -> Result<(), O::Error> {
        let order = objects.order(candidate)?;
        let known = match self.route {
            _ if !self.queue.admits(bound, order) => return Ok(()),
            Route::Routers => self.triangulate(objects, candidate, bound)?,
            _ => None,
        };
        let measure = match known {
            Some(measure) => measure,
            None => {
                self.counts.measured += 1;
                objects.measure(candidate, bound, self.queue.cutoff())?
            }
        };
        match measure {
            Measure::Exact(distance) => {
                if self.route == Route::Routers && (candidate.slot as usize).is_multiple_of(LEAF) {
                    self.routers.insert((candidate.tree, candidate.slot), distance);
                }
                self.queue.settle(distance, order, candidate);
            }
            Measure::AtLeast(bound) if bound < f64::INFINITY => self.queue.push(bound, order, Item::Object(candidate)),
            Measure::AtLeast(_) => {}
        }
        Ok(())
    }

    /// What the routing object of its leaf says of an object, if that is more than `bound`.
    fn triangulate<O: Objects>(
        &mut self,
        objects: &mut O,
        Candidate { tree, slot, .. }: Candidate,
        bound: f64,
    ) -> Result<Option<Measure>, O::Error> {
        let pages = &self.probes[tree as usize].tree;
        let (leaf, to_router) = (pages.node(slot / LEAF as u32)?, f64::from(pages.entry(slot)?.to_router));
        let distance = match self.routers.get(&(tree, leaf.router)) {
            Some(distance) if !distance.is_nan() => Some(*distance),
            _ if slot == leaf.router || to_router.is_nan() => None,
            Some(_) => self.measure_router(objects, tree, leaf.router, f64::INFINITY)?,
            None => self.routers.insert((tree, leaf.router), f64::NAN),
        };
        Ok(distance.and_then(|distance| {
            let ring = objects.round_up(beyond((distance, objects.slack(leaf.sizes[1])), to_router, 0.0));
            if slot == leaf.router {
                Some(Measure::Exact(distance))
            } else {
                (ring > bound).then_some(Measure::AtLeast(ring))
            }
        }))
    }

    fn router(&self, tree: u32, slot: u32) -> Option<f64> {
        self.routers.get(&(tree, slot)).copied().filter(|distance| !distance.is_nan())
    }

    /// The distance of a routing object; `None` if it is above `limit`.
    fn measure_router<O: Objects>(
        &mut self,
        objects: &mut O,
        tree: u32,
        slot: u32,
        limit: f64,
    ) -> Result<Option<f64>, O::Error> {
        let candidate = Candidate { tree, slot, object: self.probes[tree as usize].tree.entry(slot)?.object };
        let mut bound = 0.0;
        while bound <= limit {
            self.counts.measured += 1;
            match objects.measure(candidate, bound, limit)? {
                Measure::AtLeast(higher) => bound = higher,
                Measure::Exact(distance) => {
                    self.routers.insert((tree, slot), distance);
                    return Ok(Some(distance));
                }
            }
        }
        Ok(None)
    }
}

/// The triangle inequality: how far the query is at least from a ball whose center is `apart` from a routing object
/// that is `distance` from the query. It is 0 if anything is unknown.
#[inline]
fn beyond((distance, slack): (f64, f64), apart: f64, radius: f64) -> f64 {
    let rounding = TOLERANCE * (distance + apart + radius) + f64::from(f32::MIN_POSITIVE) + slack;
    ((distance - apart).abs() - radius - rounding).max(0.0)
}

#[inline(always)]
fn lowest(bounds: &[f64; LEAF]) -> f64 {
    let mut least = [f64::INFINITY; 4];
    for four in bounds.as_chunks::<4>().0 {
        least = std::array::from_fn(|lane| if four[lane] < least[lane] { four[lane] } else { least[lane] });
    }
    least.into_iter().fold(f64::INFINITY, |a, b| if a < b { a } else { b })
}
