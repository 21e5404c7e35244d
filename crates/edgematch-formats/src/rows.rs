//! Graphs from formats that list edges as rows, and do not say whether they are directed.

use std::cmp::Ordering;

use edgematch_graph::{Graph, Table, Text, Value};

use crate::Cause;
use crate::format::Parsed;

/// Named columns with a scalar, or nothing, for every row.
pub(crate) type Columns = Vec<(Text, Vec<Option<Value>>)>;

/// A table of `len` rows with those columns that hold a value.
pub(crate) fn table(len: usize, columns: Columns) -> Table {
    let mut table = Table::with_len(len);
    for (name, cells) in columns.into_iter().filter(|(_, cells)| cells.iter().any(Option::is_some)) {
        table.set_column(&name, cells);
    }
    table
}

/// Unless `directed`, rows that repeat or mirror each other with equal values become one edge: the first of them.
pub(crate) fn graph(
    id: Text,
    vertices: Table,
    mut ends: Vec<[u32; 2]>,
    mut columns: Columns,
    directed: bool,
) -> Result<Parsed, Cause> {
    let repeats = if directed { Vec::new() } else { repeats(&ends, &columns) };
    if !repeats.is_empty() {
        remove(&mut ends, &repeats);
        columns.iter_mut().for_each(|(_, cells)| remove(cells, &repeats));
    }
    let edges = table(ends.len(), columns);
    let mut graph = Graph::from_tables(id, vertices, ends, edges)?;
    graph.directed = directed.then_some(true);
    Ok(Parsed { graph, rows_merged: repeats.len() })
}

/// The rows that equal an earlier one, in order.
fn repeats(ends: &[[u32; 2]], columns: &Columns) -> Vec<usize> {
    let by_values = |a: usize, b: usize| {
        let mut orders = columns.iter().map(|(_, cells)| compare(cells[a].as_ref(), cells[b].as_ref()));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let pairs = ends.iter().map(|&[a, b]| u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
    let mut rows: Vec<(u64, usize)> = pairs.zip(0..).collect();
    rows.sort_unstable();
    let mut repeats = Vec::new();
    for parallel in rows.chunk_by_mut(|a, b| a.0 == b.0).filter(|parallel| parallel.len() > 1) {
        parallel.sort_by(|a, b| by_values(a.1, b.1));
        repeats.extend(parallel.windows(2).filter(|two| by_values(two[0].1, two[1].1).is_eq()).map(|two| two[1].1));
    }
    repeats.sort_unstable();
    repeats
}

/// Some total order on scalars, under which 0 equals -0.
fn compare(a: Option<&Value>, b: Option<&Value>) -> Ordering {
    fn key(cell: Option<&Value>) -> (Option<&str>, Option<u64>, Option<Text>) {
        match cell {
            Some(Value::Text(text)) => (Some(text), None, None),
            Some(Value::Float(number)) => (None, Some((number + 0.0).to_bits()), None),
            other => (None, None, other.and_then(Value::label)),
        }
    }
    key(a).cmp(&key(b))
}

fn remove<T>(items: &mut Vec<T>, sorted_rows: &[usize]) {
    let (mut rows, mut removed) = (0.., sorted_rows.iter().copied().peekable());
    items.retain(|_| rows.next().and_then(|row| removed.next_if_eq(&row)).is_none());
}
