//! Best matches: the graphs whose components best match the query's, one to one (Bartolini, Ciaccia and Patella).

mod a0ws;
mod plans;
mod sorted;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Instant;

use edgematch_distance::{Combine, Rows, Scorer, similarity};
use edgematch_graph::{Graph, Text, Value};
use edgematch_mtree::Next;

use super::hit::Stored;
use super::search::answer_all;
use crate::{Error, Hits, Result, Search, Snapshot, Stats};
use plans::Matcher;

/// How a search for best matches finds its hits. Every method returns the same list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchMethod {
    /// The fastest: a bound for every graph from each query component's best partner, then the best bound first.
    /// A lone component goes to the tree of components.
    #[default]
    Auto,
    /// ERASE: the optimal assignment for every graph.
    Scan,
    /// A0^WS: a sorted access on the tree of components for each query component, then random access.
    A0ws,
}

impl MatchMethod {
    /// Every method.
    pub const ALL: [Self; 3] = [Self::Auto, Self::Scan, Self::A0ws];

    /// The method's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Scan => "scan",
            Self::A0ws => "a0ws",
        }
    }
}

impl fmt::Display for MatchMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for MatchMethod {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Error::choose("method", name, Self::ALL, Self::name)
    }
}

/// The settings of a [`Search`] for best matches.
#[derive(Clone, Copy, Debug, Default)]
pub struct BestMatches {
    method: MatchMethod,
    combine: Combine,
}

impl Snapshot {
    /// Searches for the graphs whose vertices best match those of `query`, each taking a different one.
    ///
    /// ```
    /// use edgematch::{Combine, Graph, SchemaOptions, Store};
    ///
    /// let picture = |id, regions: &[&str]| {
    ///     let mut graph = Graph::new(id);
    ///     regions.iter().for_each(|&region| _ = graph.add_vertex([("label", region)]));
    ///     graph
    /// };
    /// let store = Store::temporary(SchemaOptions::default())?;
    /// let mut batch = store.write()?;
    /// batch.extend([picture("one", &["tiger", "grass"]), picture("two", &["tiger", "sky", "tiger"])])?;
    /// batch.commit()?;
    ///
    /// let query = picture("query", &["tiger", "tiger"]);
    /// let best = store.snapshot()?.best_matches(&query).combine(Combine::Mean).top(2)?;
    /// // One tiger cannot stand for both of the query's.
    /// assert_eq!([(best[0].id.as_str(), best[0].score), (best[1].id.as_str(), best[1].score)], [("two", 1.0), ("one", 0.5)]);
    /// # Ok::<(), edgematch::Error>(())
    /// ```
    pub fn best_matches<'a>(&'a self, query: &'a Graph) -> Search<'a, &'a Graph, BestMatches> {
        Search::new(self, query)
    }

    /// The same for each of many queries, on all threads of the pool. The answers are in the queries' order.
    pub fn best_matches_batch<'a>(&'a self, queries: &'a [Graph]) -> Search<'a, &'a [Graph], BestMatches> {
        Search::new(self, queries)
    }
}

impl<Q> Search<'_, Q, BestMatches> {
    /// Chooses the method. It changes the time that a search takes, and never its hits.
    pub fn method(mut self, method: MatchMethod) -> Self {
        self.settings.method = method;
        self
    }

    /// Chooses how the components' similarities make a score.
    pub fn combine(mut self, combine: Combine) -> Self {
        self.settings.combine = combine;
        self
    }

    fn answer(&self, query: &Graph, k: usize) -> Result<Hits<Match>> {
        let (started, space, combine) = (Instant::now(), self.scope.snapshot.space(), self.settings.combine);
        if query.vertices().is_empty() {
            return Err(Error::argument(
                "query",
                format!("graph {:?} has no components: it has no vertices", query.id),
            ));
        }
        if !space.resolves(combine) && !self.scope.snapshot.is_empty() {
            let cause = if space.has_components() {
                "its vertex attributes weigh too little beside the others for a precise score; refit it with more weight on them"
            } else {
                "its schema compares no vertex attribute, so components have no similarity"
            };
            return Err(Error::argument("store", cause));
        }
        self.scope.prepare()?;
        let rows = space.encode_query(query)?.vertices;
        let mut matcher = Matcher::new(&self.scope, Scorer::new(space, rows.clone(), combine), k);
        match self.settings.method {
            _ if k == 0 || !space.has_components() => {}
            MatchMethod::Auto => matcher.auto()?,
            MatchMethod::Scan => matcher.erase()?,
            MatchMethod::A0ws => matcher.a0ws(usize::MAX)?,
        }
        let (count, query, mut hits) = (rows.len(), Arc::new((rows, combine)), Vec::new());
        while let Some(next) = matcher.queue.pop() {
            match next {
                Next::Open(bound, item) => matcher.tighten(bound, item)?,
                Next::Result(loss, candidate) => {
                    let stored = Stored::new(&self.scope.snapshot, candidate);
                    hits.push(Match {
                        id: stored.id()?,
                        score: combine.score(loss, count),
                        stored,
                        query: query.clone(),
                    });
                }
            }
        }
        Ok(Hits { hits, stats: Stats { elapsed: started.elapsed(), ..matcher.stats } })
    }
}

impl Search<'_, &Graph, BestMatches> {
    /// The `k` graphs with the highest scores, or all if there are fewer.
    pub fn top(&self, k: usize) -> Result<Hits<Match>> {
        self.answer(self.query, k)
    }
}

impl Search<'_, &[Graph], BestMatches> {
    /// The `k` graphs with the highest scores for each query.
    pub fn top(&self, k: usize) -> Result<Vec<Hits<Match>>> {
        answer_all(&self.scope, self.query, |query| self.answer(query, k))
    }
}

/// A stored graph and how well it matches the query. It keeps its snapshot alive.
#[derive(Clone)]
pub struct Match {
    /// The graph's id.
    pub id: Text,
    /// From 0 to 1, which is a perfect partner for every component of the query.
    pub score: f64,
    stored: Stored,
    query: Arc<(Rows, Combine)>,
}

/// The stored component that one of the query's takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Partner {
    /// Its position among the stored graph's vertices.
    pub vertex: usize,
    /// From 0 to 1.
    pub similarity: f64,
}

impl Match {
    /// Reads the graph, as it was loaded.
    pub fn graph(&self) -> Result<Graph> {
        self.stored.graph()
    }

    /// Reads the graph's properties, which is quicker than reading all of it.
    pub fn properties(&self) -> Result<Vec<(Text, Value)>> {
        self.stored.properties()
    }

    /// For each vertex of the query, its partner in the optimal matching; `None` if the graph has too few.
    pub fn partners(&self) -> Result<Vec<Option<Partner>>> {
        let (space, (query, combine)) = (self.stored.snapshot.space(), &*self.query);
        let stored = space.encode(&self.graph()?)?.vertices;
        let pairs = Scorer::new(space, query.clone(), *combine).pairs(space, &stored, &false.into());
        let partner = |(vertex, gap)| Partner { vertex, similarity: similarity(gap) };
        Ok(pairs.ok_or(Error::Cancelled)?.into_iter().map(|pair| pair.map(partner)).collect())
    }
}

impl fmt::Debug for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Match").field("id", &self.id).field("score", &self.score).finish()
    }
}

/// Matches are equal if their ids and scores are.
impl PartialEq for Match {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.score == other.score
    }
}
