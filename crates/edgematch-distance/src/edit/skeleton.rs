//! A graph as a simple one: all the edges between two vertices are one *link*, and a vertex's loops are part of it.

use crate::Encoded;

/// A link as one of its ends sees it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub to: u32,
    /// Which [`Bundle`] of edges it is.
    pub bundle: u32,
}

/// The kinds of a link's edges: those that leave (all of them, if undirected), and those that arrive.
pub(super) type Bundle<'a> = [&'a [u16]; 2];

#[derive(Default)]
pub(super) struct Skeleton {
    pub directed: bool,
    /// How many kinds the graph's own edges have. They come first among its rows.
    pub kinds: usize,
    /// Each kind's own number, so that a lone edge can be a slice. Lone edges are the first bundles, by kind and direction.
    numbers: Vec<u16>,
    parallel: Vec<[Vec<u16>; 2]>,
    starts: Vec<u32>,
    links: Vec<Link>,
    /// The vertices that have loops, and the kinds of those.
    pub loops: Vec<(usize, Vec<u16>)>,
}

impl Skeleton {
    pub fn load(&mut self, graph: &Encoded, directed: bool) {
        let edges = &graph.elements[..graph.edges];
        self.directed = directed;
        self.kinds = edges.iter().map(|edge| usize::from(edge.kind) + 1).max().unwrap_or(0);
        self.numbers.extend(self.numbers.len() as u16..self.kinds as u16);
        self.parallel.clear();
        self.loops.clear();
        self.starts.clear();
        self.starts.resize(graph.vertices.len() + 1, 0);
        let ends = || {
            edges
                .iter()
                .flat_map(|edge| [(edge.source, edge.target, edge.kind, 0), (edge.target, edge.source, edge.kind, 1)])
        };
        ends().for_each(|(from, ..)| self.starts[usize::from(from)] += 1);
        (1..self.starts.len()).for_each(|vertex| self.starts[vertex] += self.starts[vertex - 1]);
        self.links.resize(2 * edges.len(), Link::default());
        for (from, to, kind, arrives) in ends() {
            let (start, kind) = (&mut self.starts[usize::from(from)], u32::from(kind));
            *start -= 1;
            self.links[*start as usize] =
                Link { to: to.into(), bundle: if directed { 2 * kind + arrives } else { kind } };
        }
        // A loop shows as a repeated neighbor too.
        let repeats = |links: &[Link]| {
            links.len() > 8 || (1..links.len()).any(|at| links[..at].iter().any(|link| link.to == links[at].to))
        };
        if (0..graph.vertices.len()).any(|vertex| repeats(self.links(vertex))) {
            self.bundle_up();
        }
    }

    /// Takes out the loops, and joins parallel edges.
    fn bundle_up(&mut self) {
        let (mut all, starts) = (std::mem::take(&mut self.links), std::mem::replace(&mut self.starts, vec![0]));
        for (vertex, range) in starts.windows(2).enumerate() {
            let own = &mut all[range[0] as usize..range[1] as usize];
            own.sort_unstable_by_key(|link| (link.to, link.bundle));
            for run in own.chunk_by(|a, b| a.to == b.to) {
                let kinds =
                    |way: usize| run.iter().flat_map(|link| self.bundle(link.bundle as usize)[way]).copied().collect();
                if run[0].to as usize == vertex {
                    let leaving: Vec<u16> = kinds(0);
                    self.loops.push((vertex, leaving.into_iter().step_by(if self.directed { 1 } else { 2 }).collect()));
                } else if run.len() == 1 {
                    self.links.push(run[0]);
                } else {
                    let bundle = [kinds(0), kinds(1)];
                    self.links.push(Link { to: run[0].to, bundle: self.types() as u32 });
                    self.parallel.push(bundle);
                }
            }
            self.starts.push(self.links.len() as u32);
        }
    }

    pub fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn links(&self, vertex: usize) -> &[Link] {
        &self.links[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    /// How many bundles there are.
    pub fn types(&self) -> usize {
        (self.kinds << usize::from(self.directed)) + self.parallel.len()
    }

    pub fn bundle(&self, bundle: usize) -> Bundle<'_> {
        let shift = usize::from(self.directed);
        match bundle.checked_sub(self.kinds << shift) {
            Some(parallel) => self.parallel[parallel].each_ref().map(Vec::as_slice),
            None if bundle & shift == 0 => [&self.numbers[bundle >> shift..][..1], &[]],
            None => [&[], &self.numbers[bundle >> shift..][..1]],
        }
    }
}
