//! The score of a best match as it is defined, in plain `f64`, by trying every set of partners.

use edgematch::{Combine, Graph, Schema, Value};

use crate::twin::difference;

/// How similar a vertex of one graph is to a vertex of another.
pub fn similarity(schema: &Schema, (a, u): (&Graph, usize), (b, v): (&Graph, usize)) -> f64 {
    let (mut cost, mut weights) = (0.0, 0.0);
    for attribute in schema.vertex.iter().filter(|attribute| !attribute.name.starts_with('@')) {
        let [x, y] = [(a, u), (b, v)].map(|(graph, at)| graph.vertices().get(at, &attribute.name));
        cost += attribute.weight * difference(attribute, x.unwrap_or(&Value::Null), y.unwrap_or(&Value::Null));
        weights += attribute.weight;
    }
    1.0 - cost / weights
}

/// The score of a matching, from each query component's similarity to its partner, if it has one.
pub fn combined(combine: Combine, similarities: &[Option<f64>]) -> f64 {
    let total = similarities.iter().fold(start(combine), |total, &own| join(combine, total, own));
    finish(combine, total, similarities.len())
}

/// The best score of all matchings. The stored graph must be small: the time doubles with each of its vertices.
pub fn score(schema: &Schema, combine: Combine, query: &Graph, stored: &Graph) -> f64 {
    let (count, theirs) = (query.vertices().len(), stored.vertices().len());
    // For each set of stored components, the best total of the query's so far that takes no others.
    let mut best = vec![start(combine); 1 << theirs];
    for own in 0..count {
        let row: Vec<f64> = (0..theirs).map(|other| similarity(schema, (query, own), (stored, other))).collect();
        let extended = |set: usize| {
            let partners = (0..theirs).filter(|other| set >> other & 1 == 1);
            let totals = partners.map(|other| join(combine, best[set ^ 1 << other], Some(row[other])));
            totals.fold(join(combine, best[set], None), f64::max)
        };
        best = (0..best.len()).map(extended).collect();
    }
    finish(combine, best[best.len() - 1], count)
}

fn start(combine: Combine) -> f64 {
    if combine == Combine::Mean { 0.0 } else { 1.0 }
}

fn join(combine: Combine, total: f64, similarity: Option<f64>) -> f64 {
    match combine {
        Combine::Mean => total + similarity.unwrap_or(0.0),
        Combine::Min => total.min(similarity.unwrap_or(0.0)),
        Combine::Product => total * similarity.map_or(0.0, |similarity| similarity.max(1e-3)),
    }
}

fn finish(combine: Combine, total: f64, count: usize) -> f64 {
    match combine {
        Combine::Mean => total / count as f64,
        Combine::Min => total,
        Combine::Product => total.powf(1.0 / count as f64),
    }
}
