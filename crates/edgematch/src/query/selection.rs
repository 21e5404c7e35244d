//! Narrowing a search to some graphs: by a condition, a closure or a set of ids. Each graph is judged at most once.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use edgematch_graph::{Text, Value, record};
use edgematch_mtree::Candidate;

use crate::{Condition, Result, Search, Snapshot};

/// A stored graph as a closure sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its id.
    pub id: &'a str,
    /// Its properties.
    pub properties: &'a [(Text, Value)],
}

impl Entry<'_> {
    /// The property of this name.
    pub fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

#[derive(Clone)]
enum Rule {
    Condition(Condition),
    Closure(Arc<dyn Fn(Entry<'_>) -> bool + Send + Sync>),
    /// The ids, and the segment and position of each that is there.
    Ids(Vec<Text>, OnceLock<foldhash::HashSet<(usize, u32)>>),
}

const UNJUDGED: u8 = 0;
const KEPT: u8 = 1;
const LEFT_OUT: u8 = 2;

/// The rules of one search or batch, and what they have said so far.
pub(crate) struct Selection {
    rules: Vec<Rule>,
    verdicts: Vec<Vec<AtomicU8>>,
    /// All the graphs that are kept, once they have been listed.
    pub kept: OnceLock<Vec<Candidate>>,
}

impl Selection {
    fn new(snapshot: &Snapshot, rules: Vec<Rule>, verdict: u8) -> Self {
        let all = |count| (0..count).map(|_| AtomicU8::new(verdict)).collect();
        let verdicts = snapshot.segments().iter().map(|segment| all(segment.records().len())).collect();
        Self { rules, verdicts, kept: OnceLock::new() }
    }

    /// Exactly these graphs.
    pub fn of(snapshot: &Snapshot, kept: &[Candidate]) -> Self {
        let selection = Self::new(snapshot, Vec::new(), LEFT_OUT);
        kept.iter()
            .for_each(|own| selection.verdicts[own.tree as usize][own.object as usize].store(KEPT, Ordering::Relaxed));
        selection
    }

    /// Checks the rules against the snapshot. It must be called before any graph is judged.
    pub fn prepare(&self, snapshot: &Snapshot) -> Result<()> {
        for rule in &self.rules {
            match rule {
                Rule::Condition(condition) => condition.check_names(snapshot)?,
                Rule::Ids(ids, places) if places.get().is_none() => {
                    let found = ids.iter().filter_map(|id| snapshot.locate(id).transpose()).collect::<Result<_>>()?;
                    places.get_or_init(|| found);
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub fn keeps(&self, snapshot: &Snapshot, segment: usize, position: u32) -> Result<bool> {
        let verdict = &self.verdicts[segment][position as usize];
        if verdict.load(Ordering::Relaxed) == UNJUDGED {
            verdict.store(if self.judge(snapshot, segment, position)? { KEPT } else { LEFT_OUT }, Ordering::Relaxed);
        }
        Ok(verdict.load(Ordering::Relaxed) == KEPT)
    }

    fn judge(&self, snapshot: &Snapshot, segment: usize, position: u32) -> Result<bool> {
        let records = snapshot.segments()[segment].records();
        let property = |name: &str| match records.read(position, |bytes| record::property(bytes, name))? {
            None if name == "id" => Ok(Some(records.id(position)?.into())),
            value => Ok(value),
        };
        for rule in &self.rules {
            let kept = match rule {
                Rule::Condition(condition) => condition.holds(&property)?,
                Rule::Ids(_, places) => places.get().is_some_and(|places| places.contains(&(segment, position))),
                Rule::Closure(keep) => {
                    keep(Entry { id: records.id(position)?, properties: &records.read(position, record::properties)? })
                }
            };
            if !kept {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl std::fmt::Debug for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Selection").field("rules", &self.rules.len()).finish_non_exhaustive()
    }
}

/// Each of these narrows the search further, before the best are taken.
impl<Q, Settings> Search<'_, Q, Settings> {
    /// Keeps only graphs for which the condition holds. A property that no graph has is an error.
    pub fn filter(self, condition: Condition) -> Self {
        self.narrow(Rule::Condition(condition))
    }

    /// Keeps only graphs that `keep` accepts. It may be asked about any graph, once, and in no fixed order.
    pub fn filter_with(self, keep: impl Fn(Entry<'_>) -> bool + Send + Sync + 'static) -> Self {
        self.narrow(Rule::Closure(Arc::new(keep)))
    }

    /// Keeps only the graphs with these ids. Ids that the store does not have are passed over.
    pub fn among(self, ids: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.narrow(Rule::Ids(ids.into_iter().map(|id| id.as_ref().into()).collect(), OnceLock::new()))
    }

    fn narrow(mut self, rule: Rule) -> Self {
        let earlier = self.scope.selection.iter().flat_map(|selection| selection.rules.iter().cloned());
        let selection = Selection::new(&self.scope.snapshot, earlier.chain([rule]).collect(), UNJUDGED);
        self.scope.selection = Some(Arc::new(selection));
        self
    }
}
