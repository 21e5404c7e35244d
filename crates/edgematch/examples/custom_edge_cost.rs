//! The edge matching distance under a cost that no schema states: polygons, compared by the length and the direction of
//! their sides, wherever they lie.
//!
//! `cargo run -p edgematch --example custom_edge_cost`

use std::f64::consts::TAU;

use edgematch::custom::{Edge, EdgeMatching, MetricIndex, check_axioms};
use edgematch::{Graph, NO_ATTRIBUTES, UnknownVertex};

/// No side is longer than 20, so no two differ by more than this.
const LARGEST_COST: f64 = 40.0;

fn polygon(sides: usize, radius: f64, degrees: f64, center: f64) -> Result<Graph, UnknownVertex> {
    let mut graph = Graph::new(format!("{sides} sides, radius {radius}, turned by {degrees} degrees"));
    for corner in 0..sides {
        let (sin, cos) = (TAU * corner as f64 / sides as f64 + degrees.to_radians()).sin_cos();
        graph.add_vertex([("x", center + radius * cos), ("y", center + radius * sin)]);
    }
    for corner in 0..sides {
        graph.add_edge(corner, (corner + 1) % sides, NO_ATTRIBUTES)?;
    }
    Ok(graph)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A side is the vector between its ends. A missing coordinate makes the cost NaN, which is reported.
    let side = |edge: Edge| {
        ["x", "y"].map(|axis| edge.target.number(axis).zip(edge.source.number(axis)).map_or(f64::NAN, |(a, b)| a - b))
    };
    // An unmatched side pays as if matched with one of no length, which keeps the distance a metric.
    let cost = |a: &[f64; 2], b: &[f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let metric = EdgeMatching::new("sides-1", LARGEST_COST, side, cost, |alone| cost(alone, &[0.0; 2]));

    let mut shapes = Vec::new();
    for sides in 3..=9 {
        for radius in 1..=10 {
            for degrees in (0..40).step_by(4) {
                shapes.push(metric.prepare(polygon(sides, radius.into(), degrees.into(), 0.0)?));
            }
        }
    }
    check_axioms(&metric, &shapes, 5)?;
    let folder = tempfile::tempdir()?;
    let index = MetricIndex::build(folder.path().join("shapes.emi"), metric, &shapes)?;

    let query = index.metric().prepare(polygon(5, 6.2, 13.0, 100.0)?);
    let found = index.nearest(&query, 5)?;
    println!("{} ({} distances for {} shapes)", query.graph().id, found.computed, index.len());
    for hit in found.hits {
        println!("  {:.3} {}", hit.distance, index.get(hit.position)?.ok_or("a hit is always stored")?.graph().id);
    }
    Ok(())
}
