//! Seeded sets. Like real collections, most are families of similar graphs.

use std::ops::Range;

use edgematch::{Graph, NO_ATTRIBUTES};
use fastrand::Rng;

use crate::Result;
use crate::sets::Set;

/// The mean number of graphs in a family.
const FAMILY: usize = 25;
const DIMENSIONS: usize = 384;

/// `fill` gets two generators: one that repeats for every graph of a family, and one that never does.
fn set(name: &str, size: usize, fill: impl Fn(&mut Graph, &mut Rng, &mut Rng) -> Result<()>) -> Result<Set> {
    let mut own = Rng::with_seed(1);
    let mut draw = |id: usize| {
        let (mut graph, family) = (Graph::new(id.to_string()), own.usize(..size.div_ceil(FAMILY)));
        fill(&mut graph, &mut Rng::with_seed(family as u64).fork(), &mut own).map(|()| graph)
    };
    let graphs = (0..size).map(&mut draw).collect::<Result<_>>()?;
    let queries = (size..size + (size / 10).clamp(3, 100)).map(draw).collect::<Result<_>>()?;
    Ok(Set { name: format!("synthetic {name}"), graphs, queries })
}

/// Labelled chains with branches and a few rings.
pub fn molecules(size: usize) -> Result<Set> {
    set("molecules", size, |graph, family, own| {
        for atom in 0..family.usize(10..32) + own.usize(..5) {
            let mut changed = own.fork();
            let mut shared = family.fork();
            let random = if own.usize(..8) == 0 { &mut changed } else { &mut shared };
            graph.add_vertex([("element", ["C", "C", "C", "C", "C", "C", "N", "O", "O", "S"][random.usize(..10)])]);
            if atom > 0 {
                let bond = ["single", "single", "single", "double"][random.usize(..4)];
                graph.add_edge(atom.saturating_sub(1 + random.usize(..4) / 2), atom, [("bond", bond)])?;
            }
            if atom >= 5 && random.usize(..8) == 0 {
                graph.add_edge(atom - 5, atom, [("bond", "single")])?;
            }
        }
        Ok(())
    })
}

/// Regions with a color and a shape. Each but the first two borders on two earlier ones.
pub fn regions(size: usize, vertices: Range<usize>) -> Result<Set> {
    set("regions", size, |graph, family, own| {
        let tone = family.f64();
        for region in 0..family.usize(vertices.clone()) + own.usize(..3) {
            let color = ["red", "green", "blue"].map(|name| (name, tone + 0.5 * family.f64() + 0.2 * own.f64()));
            let shape = ["area", "height", "width"].map(|name| (name, family.f64().powi(2) + 0.2 * own.f64()));
            graph.add_vertex(color.into_iter().chain(shape));
            if region > 0 {
                graph.add_edge(region - 1, region, NO_ATTRIBUTES)?;
            }
            if region > 1 {
                graph.add_edge(family.usize(..region - 1), region, NO_ATTRIBUTES)?;
            }
        }
        Ok(())
    })
}

/// Sets of five long vectors: near those of their family, or else uniformly random.
pub fn embeddings(size: usize, clustered: bool) -> Result<Set> {
    let (shared, noise) = if clustered { (1.0, 0.25) } else { (0.0, 1.0) };
    set("vectors", size, |graph, family, own| {
        for _ in 0..5 {
            let vector = Vec::from_iter((0..DIMENSIONS).map(|_| shared * family.f64() + noise * own.f64()));
            graph.add_vertex([("embedding", vector)]);
        }
        Ok(())
    })
}
