//! The graphs that a schema is learned from, which are few enough for the work to be bounded.

use edgematch_graph::{Graph, Text, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::query::{Scope, Stored};
use crate::{Control, Error, Result, Schema, Store};

/// The most stored graphs that vote, the most graphs that are classified, and how many of those make one step.
const MOST: [usize; 3] = [4000, 2000, 64];
/// The fewest of each, however large the graphs are.
const FEWEST: [usize; 3] = [40, 20, 2];
/// Fewer graphs are taken once a typical cost matrix has more cells than this.
const USUAL_CELLS: f64 = 6400.0;
/// The size of the graphs is judged by so many.
const PROBED: usize = 64;
/// How many of its nearest voters a case is compared with.
pub(super) const NEIGHBORS: usize = 20;

/// A voter's place among the graphs, and its distance.
pub(super) type Near = (usize, f64);

pub(super) struct Sample {
    /// The voters in insertion order, then the queries. Each has its place as its id.
    pub graphs: Vec<Graph>,
    pub classes: Vec<Text>,
    pub voters: usize,
    /// The places of the graphs that are classified, shuffled.
    pub cases: Vec<usize>,
    /// How many cases make one step.
    pub batch: usize,
    pub control: Control,
}

impl Sample {
    /// Draws from a scope in which every graph has the property.
    pub fn draw(scope: &Scope<'_>, property: &str, queries: Option<&[Graph]>) -> Result<Self> {
        let members = scope.members_in_order()?;
        let read = |most: usize| -> Result<Vec<Graph>> {
            let read =
                |place| scope.control.check().and_then(|()| Stored::new(&scope.snapshot, members[place]).graph());
            pick(members.len(), most).into_iter().map(read).collect()
        };
        let probed = read(PROBED)?;
        let cells = probed.iter().map(|graph| (graph.vertices().len().max(graph.edges().len()) as f64).powi(2));
        let share = (USUAL_CELLS * probed.len() as f64 / cells.sum::<f64>()).min(1.0);
        let [voters, cases, batch] = [(0, share.sqrt()), (1, share.sqrt()), (2, share)]
            .map(|(at, share)| ((MOST[at] as f64 * share) as usize).max(FEWEST[at]));

        let class = |graph: &Graph| graph.property(property).and_then(Value::label);
        let labelled: Vec<_> = queries.into_iter().flatten().filter(|query| class(query).is_some()).collect();
        if queries.is_some() && labelled.is_empty() {
            return Err(Error::argument("validation set", format!("none of its graphs has the property `{property}`")));
        }
        let mut graphs = read(voters)?;
        let voters = graphs.len();
        for place in pick(labelled.len(), cases - voters.min(cases / 2)) {
            scope.snapshot.space().encode_query(labelled[place])?;
            graphs.push(labelled[place].clone());
        }
        let classes: Vec<_> = graphs.iter().map(|graph| class(graph).unwrap_or_default()).collect();
        check_classes(&classes, voters, property)?;
        for (place, graph) in graphs.iter_mut().enumerate() {
            (graph.id, graph.id_is_generated) = (place.to_string().into(), false);
        }
        let mut cases = pick(voters, cases - (graphs.len() - voters));
        cases.extend(voters..graphs.len());
        cases.sort_by_key(|&place| scramble(!place));
        Ok(Self { graphs, classes, voters, batch: batch.min(cases.len()), cases, control: scope.control.clone() })
    }

    /// Each case's nearest other voters under a schema, exactly as a store of the voters finds them.
    pub fn neighbors(&self, schema: &Schema) -> Result<Vec<Vec<Near>>> {
        let quiet = self.control.clone().on_progress(|_| {});
        let store = Store::options().trees(false).temporary(schema.clone())?;
        let mut batch = store.write_with(&quiet)?;
        batch.extend(&self.graphs[..self.voters])?;
        batch.commit()?;
        let queries: Vec<_> = self.cases.iter().map(|&case| self.graphs[case].clone()).collect();
        let answers = store.snapshot()?.search_batch(&queries).control(&quiet).nearest(NEIGHBORS + 1)?;
        let others = answers.iter().zip(&self.cases).map(|(hits, &case)| {
            let near = hits.iter().map(|hit| (hit.id.parse().expect("an id is a place"), hit.distance));
            near.filter(|&(place, _)| place != case).take(NEIGHBORS).collect()
        });
        Ok(others.collect())
    }
}

fn check_classes(classes: &[Text], voters: usize, property: &str) -> Result<()> {
    let known: foldhash::HashSet<_> = classes[..voters].iter().collect();
    let cause = if known.len() < 2 {
        format!("the graphs have fewer than two values of `{property}`, so there is nothing to tell apart")
    } else if known.len() == voters && !classes[voters..].iter().any(|class| known.contains(class)) {
        format!("no two graphs share a value of `{property}`, so it names no classes")
    } else {
        return Ok(());
    };
    Err(Error::argument("property", cause))
}

fn scramble(place: usize) -> u64 {
    xxh3_64(&(place as u64).to_le_bytes())
}

/// At most `most` of the places below `count`, in order. They follow no pattern that the classes could share.
fn pick(count: usize, most: usize) -> Vec<usize> {
    let mut places: Vec<_> = (0..count).collect();
    if count > most {
        places.select_nth_unstable_by_key(most, |&place| (scramble(place ^ count), place));
        places.truncate(most);
        places.sort_unstable();
    }
    places
}
