//! The matching distances as they are defined, in plain `f64`, sharing no arithmetic with the engine.

use std::collections::HashMap;

use edgematch::{Attribute, Center, Compare, Graph, Isolated, Kind, Schema, Side, Unmatched, Value};

/// The value of each of a side's attributes, in the schema's order.
type Row = Vec<Value>;

struct Prepared {
    vertices: Vec<Row>,
    /// What is matched: two ends and the edge's own values.
    elements: Vec<(usize, usize, Row)>,
}

/// The distance of two graphs, and how far the engine's may be from it.
pub fn distance(schema: &Schema, a: &Graph, b: &Graph) -> (f64, f64) {
    let (a, b) = (prepare(schema, a), prepare(schema, b));
    let (a, b) = if a.elements.len() <= b.elements.len() { (a, b) } else { (b, a) };
    let largest = largest_cost(schema);
    let empty = match schema.unmatched {
        Unmatched::Max => vec![largest; b.elements.len()],
        Unmatched::Center => {
            let [vertex, edge] = Side::BOTH.map(|side| schema.attributes(side).iter().map(center).collect());
            let center = Prepared { vertices: vec![vertex], elements: vec![(0, 0, edge)] };
            costs(schema, &center, &b).into_iter().map(|cost| cost + schema.base * largest).collect()
        }
    };
    let size = b.elements.len();
    let mut matrix = costs(schema, &a, &b);
    (a.elements.len()..size).for_each(|_| matrix.extend(&empty));
    let (rows, columns) = lsap::solve(size, size, &matrix, false).unwrap();
    let total = rows.into_iter().zip(columns).map(|(row, column)| matrix[row * size + column]).sum();
    (total, 1e-5 * largest * size as f64)
}

fn largest_cost(schema: &Schema) -> f64 {
    let [vertex, edge] = Side::BOTH.map(|side| schema.attributes(side).iter().map(|a| a.weight).sum::<f64>());
    if schema.compare == Compare::Vertices { vertex } else { 2.0 * vertex + edge }
}

fn center(attribute: &Attribute) -> Value {
    match attribute.center.clone() {
        None => Value::Null,
        Some(Center::Number(number)) => number.into(),
        Some(Center::Vector(vector)) => vector.into(),
        Some(Center::Text(text)) => text.into(),
    }
}

fn prepare(schema: &Schema, graph: &Graph) -> Prepared {
    let value = |side, row, name: &str| graph.table(side).get(row, name).cloned().unwrap_or(Value::Null);
    let labels = |side, row| {
        let labels = schema.attributes(side).iter().filter(|a| a.kind == Kind::Label && !a.name.starts_with('@'));
        labels.map(|a| value(side, row, &a.name).label()).collect::<Vec<_>>()
    };
    let mut around = vec![Vec::new(); graph.vertices().len()];
    let mut elements = Vec::new();
    for (edge, ends) in graph.ends().iter().enumerate() {
        let [source, target] = ends.map(|end| end as usize);
        around[source].push((false, labels(Side::Edge, edge), labels(Side::Vertex, target)));
        around[target].push((schema.directed, labels(Side::Edge, edge), labels(Side::Vertex, source)));
        if schema.compare == Compare::Edges {
            elements.push((source, target, schema.edge.iter().map(|a| value(Side::Edge, edge, &a.name)).collect()));
        }
    }
    let mut vertices = Vec::new();
    for (vertex, around) in around.iter_mut().enumerate() {
        around.sort();
        let own = |attribute: &Attribute| match attribute.name.as_str() {
            "@degree" => around.len().into(),
            "@neighborhood" => format!("{:?} {around:?}", labels(Side::Vertex, vertex)).into(),
            name => value(Side::Vertex, vertex, name),
        };
        vertices.push(schema.vertex.iter().map(own).collect());
        if schema.compare == Compare::Vertices || around.is_empty() && schema.isolated == Isolated::Count {
            elements.push((vertex, vertex, vec![Value::Null; schema.edge.len()]));
        }
    }
    Prepared { vertices, elements }
}

/// The cost of each element of `a` against each of `b`, row by row.
fn costs(schema: &Schema, a: &Prepared, b: &Prepared) -> Vec<f64> {
    let cost = |attributes: &[Attribute], x: &Row, y: &Row| -> f64 {
        attributes.iter().zip(x.iter().zip(y)).map(|(own, (x, y))| own.weight * difference(own, x, y)).sum()
    };
    let mut known = HashMap::new();
    let mut ends = |u: usize, x: usize| {
        *known.entry((u, x)).or_insert_with(|| cost(&schema.vertex, &a.vertices[u], &b.vertices[x]))
    };
    let mut matrix = Vec::new();
    for (u, v, own) in &a.elements {
        for (x, y, theirs) in &b.elements {
            let straight = ends(*u, *x) + ends(*v, *y);
            matrix.push(match schema.compare {
                Compare::Vertices => ends(*u, *x),
                Compare::Edges if schema.directed => straight + cost(&schema.edge, own, theirs),
                Compare::Edges => straight.min(ends(*u, *y) + ends(*v, *x)) + cost(&schema.edge, own, theirs),
            });
        }
    }
    matrix
}

pub(crate) fn difference(attribute: &Attribute, x: &Value, y: &Value) -> f64 {
    if x.is_missing() || y.is_missing() {
        return if x.is_missing() && y.is_missing() { 0.0 } else { 0.5 };
    }
    let gap = match attribute.kind {
        Kind::Label => return f64::from(x.label() != y.label()),
        Kind::Gaussian => return hellinger(x, y),
        Kind::Number => (x.as_number().unwrap() - y.as_number().unwrap()).abs(),
        Kind::Vector => numbers(x).iter().zip(numbers(y)).fold(0.0, |length: f64, (x, y)| length.hypot(x - y)),
        Kind::Sequence => levenshtein(x.as_text().unwrap(), y.as_text().unwrap()) as f64,
    };
    (gap / attribute.scale.unwrap()).min(1.0)
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_list().unwrap().iter().map(|item| item.as_number().unwrap()).collect()
}

fn levenshtein(a: &str, b: &str) -> usize {
    let mut above: Vec<usize> = (0..=b.chars().count()).collect();
    for x in a.chars() {
        let mut row = vec![above[0] + 1];
        for (at, y) in b.chars().enumerate() {
            row.push((above[at] + usize::from(x != y)).min(above[at + 1] + 1).min(row[at] + 1));
        }
        above = row;
    }
    above[above.len() - 1]
}

fn hellinger(x: &Value, y: &Value) -> f64 {
    let [p, q] = [x, y].map(|value| numbers(value.get("mean").unwrap()));
    let [a, b] = [x, y].map(|value| value.get("cov").and_then(Value::as_list).unwrap());
    let [a, b]: [Vec<_>; 2] = [a, b].map(|rows| rows.iter().map(numbers).collect());
    // Means this far apart do not overlap at all, and their squares would overflow.
    let gap: Vec<f64> = p.iter().zip(q).map(|(p, q)| (p - q).clamp(-1e100, 1e100)).collect();
    let both = a.iter().zip(&b).map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a + b) / 2.0).collect()).collect();
    let [(a, _), (b, _), (both, length)] = [a, b, both].map(|matrix| eliminate(matrix, gap.clone()));
    (1.0 - (-(length / 8.0 + both / 2.0 - (a + b) / 4.0)).exp()).max(0.0).sqrt()
}

/// By Gaussian elimination: the log of a positive definite matrix's determinant, and `gap`ᵀ `matrix`⁻¹ `gap`.
fn eliminate(mut matrix: Vec<Vec<f64>>, mut gap: Vec<f64>) -> (f64, f64) {
    let (mut log, mut length) = (0.0, 0.0);
    for at in 0..gap.len() {
        let pivot = matrix[at].clone();
        (log, length) = (log + pivot[at].ln(), length + gap[at] * gap[at] / pivot[at]);
        for below in at + 1..gap.len() {
            let factor = matrix[below][at] / pivot[at];
            matrix[below].iter_mut().zip(&pivot).for_each(|(entry, above)| *entry -= factor * above);
            gap[below] -= factor * gap[at];
        }
    }
    (log, length)
}
