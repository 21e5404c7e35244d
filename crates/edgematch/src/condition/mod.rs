//! Conditions on properties, in a small part of SQL.

mod parser;
mod tokens;

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use edgematch_graph::{Text, Value};

use crate::{Error, Result, Snapshot};

/// A condition on a graph's properties, such as `class = 'A' AND mass < 300`.
///
/// It has `=`, `!=`, `<`, `<=`, `>`, `>=`, `IN`, `BETWEEN`, `LIKE`, `IS NULL`, `AND`, `OR`, `NOT` and brackets, in any
/// letter case. Text goes in single quotes, and a name with blanks in double quotes. `id` is the graph's id.
///
/// Values are equal if they are as labels, so `1`, `1.0` and `'1'` are. A number is compared with numbers, and with text
/// that is one. As in SQL, a comparison with a missing value is unknown, so neither it nor its `NOT` holds.
///
/// ```
/// use edgematch::{Condition, Graph};
///
/// let mut graph = Graph::new("aspirin");
/// graph.set_property("mass", 180.16);
/// let condition: Condition = "mass < 300 AND (class IS NULL OR class IN ('A', 'B'))".parse()?;
/// assert!(condition.holds_for(&graph));
/// # Ok::<(), edgematch::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    root: Node,
}

#[derive(Clone, Debug)]
enum Node {
    All(Vec<Node>),
    Any(Vec<Node>),
    Not(Box<Node>),
    Property(Text, Test),
}

#[derive(Clone, Debug)]
enum Test {
    IsNull,
    /// The label is one of these.
    In(foldhash::HashSet<Text>),
    /// The value stands to this one in the given order, or is equal if that is allowed.
    Beyond(Value, Ordering, bool),
    Like(Vec<char>),
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { root: parser::parse(text)?, text: text.into() })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Condition {
    /// Whether the condition holds for a graph.
    pub fn holds_for(&self, graph: &edgematch_graph::Graph) -> bool {
        let read =
            |name: &str| Ok(graph.property(name).cloned().or_else(|| (name == "id").then(|| graph.id.clone().into())));
        self.holds(&read).is_ok_and(|holds| holds)
    }

    /// The same for properties that are read as they are needed.
    pub(crate) fn holds(&self, read: &dyn Fn(&str) -> Result<Option<Value>>) -> Result<bool> {
        Ok(self.root.truth(read)? == Some(true))
    }

    /// Refuses a name that no graph of the snapshot has ever had, as it is most likely misspelled.
    pub(crate) fn check_names(&self, snapshot: &Snapshot) -> Result<()> {
        let mut todo = vec![&self.root];
        while let Some(node) = todo.pop() {
            match node {
                Node::All(nodes) | Node::Any(nodes) => todo.extend(nodes.iter().rev()),
                Node::Not(node) => todo.push(node),
                Node::Property(name, _) if name == "id" => {}
                Node::Property(name, _) => snapshot.check_property(name)?,
            }
        }
        Ok(())
    }
}

impl Snapshot {
    /// Refuses a property that no graph has ever had, and suggests one that is like it.
    pub(crate) fn check_property(&self, name: &str) -> Result<()> {
        if self.is_empty() || !self.knows_all_property_names() || self.property_names().any(|known| known == name) {
            return Ok(());
        }
        let closest = edgematch_distance::closest(name, self.property_names()).map(Into::into);
        Err(Error::UnknownProperty { name: name.into(), closest })
    }
}

impl Node {
    /// `None` is unknown.
    fn truth(&self, read: &dyn Fn(&str) -> Result<Option<Value>>) -> Result<Option<bool>> {
        match self {
            Self::Not(node) => Ok(node.truth(read)?.map(|truth| !truth)),
            Self::Property(name, test) => Ok(test.truth(read(name)?.filter(|value| !value.is_missing()))),
            Self::All(nodes) | Self::Any(nodes) => {
                let decisive = matches!(self, Self::Any(_));
                let mut truth = Some(!decisive);
                for node in nodes {
                    match node.truth(read)? {
                        Some(own) if own == decisive => return Ok(Some(decisive)),
                        Some(_) => {}
                        None => truth = None,
                    }
                }
                Ok(truth)
            }
        }
    }
}

impl Test {
    fn truth(&self, value: Option<Value>) -> Option<bool> {
        match self {
            Self::IsNull => Some(value.is_none()),
            Self::In(labels) => Some(labels.contains(&value?.label()?)),
            Self::Beyond(limit, wanted, or_equal) => {
                order(&value?, limit).map(|order| order == *wanted || *or_equal && order.is_eq())
            }
            Self::Like(pattern) => Some(is_like(&value?.label()?.chars().collect::<Vec<_>>(), pattern)),
        }
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    let number = |value: &Value| value.as_number().or_else(|| value.as_text()?.trim().parse().ok());
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        _ => number(a)?.partial_cmp(&number(b)?),
    }
}

/// `%` stands for any run of characters and `_` for one. Only the last `%` is ever tried again, so this is quadratic.
fn is_like(text: &[char], pattern: &[char]) -> bool {
    let (mut at, mut next, mut retry) = (0, 0, None);
    while at < text.len() {
        match (pattern.get(next), retry) {
            (Some('%'), _) => (next, retry) = (next + 1, Some((at, next + 1))),
            (Some(&wanted), _) if wanted == '_' || wanted == text[at] => (at, next) = (at + 1, next + 1),
            (_, Some((from, after))) => (at, next, retry) = (from + 1, after, Some((from + 1, after))),
            (_, None) => return false,
        }
    }
    pattern[next..].iter().all(|&rest| rest == '%')
}

#[cfg(test)]
mod tests {
    use edgematch_graph::Graph;

    use super::*;

    fn holds(text: &str) -> bool {
        let mut graph = Graph::new("g'1");
        graph.set_property("class", 1.0);
        graph.set_property("mass", 180.5);
        graph.set_property("log p", "2.5");
        graph.set_property("active", true);
        graph.set_property("name", "Aspirin");
        graph.set_property("blank", f64::NAN);
        text.parse::<Condition>().unwrap().holds_for(&graph)
    }

    #[test]
    fn conditions_that_hold() {
        for text in [
            "class = 1 and class == '1' AND class = 1.0 And class <> 2",
            "mass<300 AND mass>=180.5 AND 100 < mass AND mass > -1e3",
            "\"log p\" > 2 AND `log p` = 2.5 AND name = \"Aspirin\" AND name = ‘Aspirin’",
            "active = TRUE AND active != false AND active = 'true'",
            "blank IS NULL AND absent is null AND mass IS NOT NULL",
            "class IN (3, 1) AND name NOT IN ('a') AND id = 'g''1'",
            "mass BETWEEN 180.5 AND 181 AND mass NOT BETWEEN 1 AND 2",
            "name LIKE 'A%i_' AND name NOT LIKE 'a%' AND name > 'A'",
            "class = 1 OR class = 2 AND mass < 0",
            "absent = 1 OR NOT NOT (class = 1)",
        ] {
            assert!(holds(text), "{text}");
        }
    }

    #[test]
    fn unknown_is_neither_true_nor_false() {
        for text in ["absent = 1", "absent != 1", "NOT absent < 1", "NOT (name < 3 OR class = 2)", "blank NOT IN (1)"] {
            assert!(!holds(text), "{text}");
        }
        assert!(holds("NOT (absent = 1 AND class = 2)"));
    }

    #[test]
    fn errors_name_the_place_and_the_cause() {
        for (text, wanted) in [
            ("", "at its end"),
            ("class = A", "character 9: a value is expected; text goes in single quotes, as in 'A'"),
            ("class = 'A", "character 9: this quote is never closed"),
            ("class = NULL", "IS NULL"),
            ("(mass < 3", "`)` is expected"),
            ("mass < 3 mass", "character 10"),
            ("mass ~ 3", "character 6"),
            (&"(".repeat(100_000), "nested more than 64"),
            (&"NOT ".repeat(100_000), "nested more than 64"),
        ] {
            let error = text.parse::<Condition>().unwrap_err().to_string();
            assert!(error.contains(wanted), "{error}");
        }
    }

    #[test]
    fn no_run_of_tokens_panics() {
        let words =
            ["a", "'x'", "1", "-", "(", ")", ",", "NOT", "IN", "IS", "NULL", "AND", "OR", "=", "<", "'", "é", " "];
        let mut random = fastrand::Rng::with_seed(1);
        let text =
            |_| (0..random.usize(1..7)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        assert!((0..20_000).map(text).filter(|text| text.parse::<Condition>().is_ok()).count() > 0);
    }
}
