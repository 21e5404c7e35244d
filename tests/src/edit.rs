//! The edit distance by trying every way to map some vertices of one graph to the other's.

use edgematch::{Graph, Schema, Side, Value};

use crate::twin::difference;

/// The cost of substituting one vertex or edge by another.
pub fn substitution(schema: &Schema, side: Side, (a, own): (&Graph, usize), (b, theirs): (&Graph, usize)) -> f64 {
    let (mut cost, mut total) = (0.0, 0.0);
    for attribute in schema.attributes(side).iter().filter(|attribute| !attribute.is_derived()) {
        let value = |graph: &Graph, row| graph.table(side).get(row, &attribute.name).cloned().unwrap_or(Value::Null);
        cost += attribute.weight * difference(attribute, &value(a, own), &value(b, theirs));
        total += attribute.weight;
    }
    if total > 0.0 { cost / total } else { 0.0 }
}

/// The edit distance of two graphs of a few vertices.
pub fn distance(schema: &Schema, a: &Graph, b: &Graph) -> f64 {
    let [vertex, edge] = Side::BOTH.map(|side| {
        let row =
            |own| (0..b.table(side).len()).map(|theirs| substitution(schema, side, (a, own), (b, theirs))).collect();
        (0..a.table(side).len()).map(row).collect::<Vec<Vec<f64>>>()
    });
    cheapest(&vertex, b.vertices().len(), &mut Vec::new(), &|_, _| true, &|mapping| {
        let fits = |own: usize, theirs: usize| {
            let [u, v] = a.ends()[own].map(|end| mapping[end as usize]);
            let [x, y] = b.ends()[theirs].map(|end| Some(end as usize));
            [u, v] == [x, y] || !schema.directed && [u, v] == [y, x]
        };
        cheapest(&edge, b.edges().len(), &mut Vec::new(), &fits, &|_| 0.0)
    })
}

/// The least cost of deleting or substituting each row and inserting the columns that are left, plus what follows.
fn cheapest(
    costs: &[Vec<f64>],
    columns: usize,
    mapping: &mut Vec<Option<usize>>,
    fits: &dyn Fn(usize, usize) -> bool,
    follows: &dyn Fn(&[Option<usize>]) -> f64,
) -> f64 {
    let row = mapping.len();
    if row == costs.len() {
        return (columns - mapping.iter().flatten().count()) as f64 + follows(mapping);
    }
    let mut best = f64::INFINITY;
    for choice in (0..columns).filter(|&column| fits(row, column)).map(Some).chain([None]) {
        if choice.is_none() || !mapping.contains(&choice) {
            mapping.push(choice);
            best = best.min(
                choice.map_or(1.0, |column| costs[row][column]) + cheapest(costs, columns, mapping, fits, follows),
            );
            mapping.pop();
        }
    }
    best
}
