//! Reading a value as its attribute's kind, with every check that a graph must pass.

use edgematch_graph::{Graph, Kind, MAX_NESTING, Side, Text, Value};

use crate::{Error, MAX_EDGES, MAX_SEQUENCE, MAX_VERTICES, Problem, gaussian};

/// A value that its kind can compare.
pub(crate) enum Datum<'a> {
    Missing,
    Number(f64),
    Label(&'a Value),
    Vector(Vec<f64>),
    /// In the layout of [`gaussian::pack`].
    Gaussian(Vec<f64>),
    Sequence(Text),
}

impl<'a> Datum<'a> {
    /// Reads `value` as `kind`. A vector or a Gaussian must have `length` dimensions, if that is known.
    #[inline]
    pub fn read(value: &'a Value, kind: Kind, length: Option<usize>) -> Result<Self, Problem> {
        match (kind, value) {
            _ if value.is_missing() => Ok(Self::Missing),
            (Kind::Label, Value::Text(_) | Value::Int(_)) => Ok(Self::Label(value)),
            (Kind::Number, Value::Float(number)) if number.is_finite() => Ok(Self::Number(*number)),
            _ => Self::read_rare(value, kind, length),
        }
    }

    fn read_rare(value: &'a Value, kind: Kind, length: Option<usize>) -> Result<Self, Problem> {
        check_storable(value)?;
        let wrong_kind = || Problem::wrong_kind(kind.name(), value);
        let datum = match kind {
            Kind::Label => Self::Label(value),
            // An empty list suggests no kind, so it may have been let in before the kind was known.
            Kind::Number | Kind::Gaussian if infer_kind(value).is_none() => Self::Missing,
            Kind::Number => {
                let written = || value.as_text()?.trim().parse().ok().filter(|number: &f64| number.is_finite());
                Self::Number(value.as_number().or_else(written).ok_or_else(wrong_kind)?)
            }
            Kind::Vector => match numbers(value).ok_or_else(wrong_kind)? {
                vector if vector.iter().all(|entry| entry.is_nan()) => Self::Missing,
                vector if vector.iter().any(|entry| entry.is_nan()) => return Err(Problem::Incomplete),
                vector => Self::Vector(vector),
            },
            Kind::Gaussian => {
                let mean = value.get("mean").and_then(numbers).ok_or_else(wrong_kind)?;
                let rows = value.get("cov").and_then(Value::as_list).ok_or_else(wrong_kind)?;
                let rows: Option<Vec<_>> = rows.iter().map(numbers).collect();
                if mean.iter().any(|entry| entry.is_nan()) {
                    return Err(Problem::Incomplete);
                }
                Self::Gaussian(rows.and_then(|rows| gaussian::pack(&mean, &rows)).ok_or(Problem::Covariance)?)
            }
            Kind::Sequence => match value.label().unwrap_or_default() {
                text if text.chars().count() > MAX_SEQUENCE => return Err(Problem::TooLong),
                text => Self::Sequence(text),
            },
        };
        match (length, datum.length()) {
            (Some(expected), Some(found)) if expected != found => Err(Problem::WrongLength { expected, found }),
            _ => Ok(datum),
        }
    }

    /// The dimensions of a vector or a Gaussian.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Vector(vector) => Some(vector.len()),
            Self::Gaussian(packed) => Some(gaussian::dimensions(packed)),
            _ => None,
        }
    }
}

/// A list of numbers, with NaN for each missing one.
fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_list()?.iter().map(|item| if item.is_missing() { Some(f64::NAN) } else { item.as_number() }).collect()
}

/// The kind that a value suggests; `None` if it suggests none.
pub(crate) fn infer_kind(value: &Value) -> Option<Kind> {
    match value {
        _ if value.is_missing() => None,
        Value::Int(_) | Value::Float(_) => Some(Kind::Number),
        Value::List(items) if items.iter().all(Value::is_missing) => None,
        Value::List(items) if items.iter().all(|item| item.is_missing() || item.as_number().is_some()) => {
            Some(Kind::Vector)
        }
        Value::Map(_) if value.get("mean").is_some() && value.get("cov").is_some() => Some(Kind::Gaussian),
        _ => Some(Kind::Label),
    }
}

/// Refuses what no attribute or property may hold, compared or not.
#[inline]
pub(crate) fn check_storable(value: &Value) -> Result<(), Problem> {
    fn is_finite(value: &Value) -> bool {
        match value {
            Value::Float(number) => !number.is_infinite(),
            Value::List(items) => items.iter().all(is_finite),
            Value::Map(entries) => entries.iter().all(|(_, item)| is_finite(item)),
            _ => true,
        }
    }
    match value {
        Value::Text(_) | Value::Int(_) => Ok(()),
        _ if value.is_deeper_than(MAX_NESTING) => Err(Problem::TooDeep),
        _ if !is_finite(value) => Err(Problem::Infinite),
        _ => Ok(()),
    }
}

/// The error for a value in this row of a graph.
#[cold]
pub(crate) fn refuse(graph: &Graph, side: Side, row: usize, attribute: &str, problem: Problem) -> Error {
    let place = if side == Side::Vertex { graph.vertex_id(row) } else { row.into() };
    let place = place.to_string().into();
    Error::Value { graph: graph.id.clone(), side, place, attribute: attribute.into(), problem }
}

/// Counts the edge ends at each vertex, and refuses a graph past the limits.
pub(crate) fn count_degrees(graph: &Graph, degrees: &mut Vec<u32>) -> Result<(), Error> {
    let within = |what, found, limit| match found > limit {
        true => Err(Error::TooLarge { graph: graph.id.clone(), what, found, limit }),
        false => Ok(()),
    };
    within("edges", graph.ends().len(), MAX_EDGES)?;
    within("vertices", graph.vertices().len(), MAX_VERTICES)?;
    degrees.clear();
    degrees.resize(graph.vertices().len(), 0);
    graph.ends().iter().flatten().for_each(|&end| degrees[end as usize] += 1);
    let isolated = degrees.iter().filter(|&&degree| degree == 0).count();
    within("edges and isolated vertices", graph.ends().len() + isolated, MAX_EDGES)
}
