//! What is asked of each query, and what comes back.

use std::fmt;
use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use edgematch::{
    Bounded, Combine, Condition, Control, Error, Graph, Hit, Hits, Match, MatchMethod, Method, Search, Snapshot, Stats,
    Text, Value,
};

use crate::queries::Chunk;

type Result<T> = std::result::Result<T, Error>;

/// Which graphs a search asks for.
#[derive(Clone, Copy, clap::Args)]
pub struct Goal {
    /// Find the N nearest graphs
    #[arg(short, value_name = "N", default_value = "10", conflicts_with = "radius")]
    pub k: NonZeroUsize,
    /// Find every graph at a distance of at most R
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius)]
    pub radius: Option<f64>,
}

#[derive(clap::Args)]
pub struct CombineArgs {
    /// How the similarities of the query's components make a score
    #[arg(long, default_value = "mean", ignore_case = true, value_parser = one_of::<Combine>(Combine::ALL.map(Combine::name)))]
    pub combine: Combine,
}

#[derive(clap::Args)]
pub struct WhereArgs {
    /// Consider only graphs whose properties meet a condition, such as "class = 'A' AND mass < 300"
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    pub condition: Option<Condition>,
}

impl WhereArgs {
    pub fn narrow<'s, Q, Settings>(&self, search: Search<'s, Q, Settings>) -> Search<'s, Q, Settings> {
        narrow(search, self.condition.as_ref())
    }
}

fn narrow<'s, Q, Settings>(search: Search<'s, Q, Settings>, condition: Option<&Condition>) -> Search<'s, Q, Settings> {
    condition.into_iter().cloned().fold(search, Search::filter)
}

pub fn radius(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim().parse().ok().filter(|radius| *radius >= 0.0).ok_or("a number from 0 up is expected")
}

/// An option whose values are these words, which help and completions list.
pub fn one_of<T>(words: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

/// A kind of query, and the method that answers it.
#[derive(Clone, Copy)]
pub enum Plan {
    Search(Goal, Method),
    /// Under the edit distance, with its budget.
    Edit(Goal, Method, u64),
    Match(NonZeroUsize, Combine, MatchMethod),
}

impl Plan {
    pub fn command(self) -> &'static str {
        if matches!(self, Self::Match(..)) { "match" } else { "search" }
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::Search(_, method) | Self::Edit(_, method, _) => method.name(),
            Self::Match(.., method) => method.name(),
        }
    }

    /// What the hits are ordered by.
    pub fn measure(self) -> &'static str {
        if matches!(self, Self::Match(..)) { "score" } else { "distance" }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {}", self.command(), self.method())
    }
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: Plan,
    pub condition: Option<&'a Condition>,
}

impl Question<'_> {
    /// Answers a chunk on all threads. A lone query starts none.
    pub fn all(&self, chunk: &Chunk, control: &Control) -> Result<Vec<Answer>> {
        match self.answer(&chunk.graphs, control) {
            // A batch does not say which query was refused, and asking one by one finds it.
            Err(error) if Chunk::is_to_blame(&error) => {
                (0..chunk.graphs.len()).try_for_each(|place| self.one(chunk, place, control).map(drop)).and(Err(error))
            }
            answers => answers,
        }
    }

    /// Answers one query of a chunk, on this thread.
    pub fn one(&self, chunk: &Chunk, place: usize, control: &Control) -> Result<Answer> {
        let answers = self.answer(&chunk.graphs[place..=place], control);
        Ok(answers.map_err(|error| chunk.blame(place, error))?.remove(0))
    }

    fn answer(&self, queries: &[Graph], control: &Control) -> Result<Vec<Answer>> {
        match self.plan {
            Plan::Search(Goal { k, radius }, method) => {
                let search = self.narrow(self.snapshot.search_batch(queries)).method(method).control(control);
                Ok(answers(
                    radius.map_or_else(|| search.nearest(k.get()), |radius| search.within(radius))?,
                    Found::Near,
                ))
            }
            Plan::Edit(Goal { k, radius }, method, budget) => {
                let search = self.narrow(self.snapshot.search_batch(queries)).method(method).control(control);
                let search = search.edit_distance().budget(budget);
                let all = radius.map_or_else(|| search.nearest(k.get()), |radius| search.within(radius))?;
                all.into_iter().map(Answer::of_edits).collect()
            }
            Plan::Match(k, combine, method) => {
                let search = self.narrow(self.snapshot.best_matches_batch(queries)).method(method).control(control);
                Ok(answers(search.combine(combine).top(k.get())?, Found::Best))
            }
        }
    }

    fn narrow<'s, Q, Settings>(&self, search: Search<'s, Q, Settings>) -> Search<'s, Q, Settings> {
        narrow(search, self.condition)
    }
}

/// One query's hits, the best first.
pub struct Answer {
    pub hits: Vec<Found>,
    pub stats: Stats,
    /// The graphs for which the edit distance's budget ran out.
    pub undecided: Vec<Bounded>,
}

impl Answer {
    fn new<H>(hits: Hits<H>, wrap: fn(H) -> Found) -> Self {
        Self { stats: hits.stats, hits: hits.into_iter().map(wrap).collect(), undecided: Vec::new() }
    }

    fn of_edits(found: Result<Hits>) -> Result<Self> {
        match found {
            Err(Error::Undecided(left)) => Ok(Self { undecided: left.graphs, ..Self::new(left.hits, Found::Near) }),
            found => Ok(Self::new(found?, Found::Near)),
        }
    }
}

fn answers<H>(all: Vec<Hits<H>>, wrap: fn(H) -> Found) -> Vec<Answer> {
    all.into_iter().map(|hits| Answer::new(hits, wrap)).collect()
}

pub enum Found {
    Near(Hit),
    Best(Match),
}

impl Found {
    /// Its id, and its distance or score.
    pub fn entry(&self) -> (Text, f64) {
        match self {
            Self::Near(hit) => (hit.id.clone(), hit.distance),
            Self::Best(hit) => (hit.id.clone(), hit.score),
        }
    }

    pub fn properties(&self) -> Result<Vec<(Text, Value)>> {
        match self {
            Self::Near(hit) => hit.properties(),
            Self::Best(hit) => hit.properties(),
        }
    }
}
