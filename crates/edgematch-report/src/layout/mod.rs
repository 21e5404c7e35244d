//! Places for the vertices of a graph that has no coordinates. The same graph always gets the same ones.

mod stress;
mod targets;

use edgematch::Graph;

pub type Point = [f64; 2];

/// The space between components, where an edge has length 1.
const GAP: f64 = 1.3;

/// Lays out each component, and sets them in rows, the largest first. `straight` is given for a molecule, and has the
/// atoms whose bonds lie in a line.
pub fn arrange(graph: &Graph, straight: Option<&[bool]>) -> Vec<Point> {
    let count = graph.vertices().len();
    let mut neighbors = vec![Vec::new(); count];
    for [u, v] in graph.ends().iter().map(|ends| ends.map(|end| end as usize)).filter(|[u, v]| u != v) {
        neighbors[u].push(v);
        neighbors[v].push(u);
    }
    for list in &mut neighbors {
        list.sort_unstable();
        list.dedup();
    }

    let (mut local, mut pieces) = (vec![usize::MAX; count], Vec::new());
    for start in 0..count {
        if local[start] != usize::MAX {
            continue;
        }
        local[start] = 0;
        let (mut members, mut inner) = (vec![start], Vec::<Vec<usize>>::new());
        while let Some(&vertex) = members.get(inner.len()) {
            for &next in &neighbors[vertex] {
                if local[next] == usize::MAX {
                    local[next] = members.len();
                    members.push(next);
                }
            }
            inner.push(neighbors[vertex].iter().map(|&next| local[next]).collect());
        }
        let straight = straight.map(|all| members.iter().map(|&vertex| all[vertex]).collect::<Vec<_>>());
        let mut points = stress::minimize(members.len(), targets::terms(&inner, straight.as_deref(), count), count);
        level(&mut points);
        let (corner, size) = bounds(&points);
        pieces.push((members, points, corner, size.map(|side| side + GAP)));
    }

    pieces.sort_by(|a, b| b.3[1].total_cmp(&a.3[1]));
    let area: f64 = pieces.iter().map(|(.., [width, height])| width * height).sum();
    let widest = pieces.iter().map(|(.., [width, _])| *width).fold((1.6 * area).sqrt(), f64::max);
    let (mut placed, mut left, mut top, mut bottom) = (vec![[0.0; 2]; count], 0.0, 0.0, 0.0f64);
    for (members, points, corner, [width, height]) in pieces {
        if left + width > widest {
            (left, top) = (0.0, bottom);
        }
        for (vertex, [x, y]) in members.into_iter().zip(points) {
            placed[vertex] = [x - corner[0] + left, y - corner[1] + top];
        }
        (left, bottom) = (left + width, bottom.max(top + height));
    }
    placed
}

/// The least corner and the size of the box around some points.
pub fn bounds(points: &[Point]) -> (Point, Point) {
    let extreme =
        |pick: fn(f64, f64) -> f64| [0, 1].map(|axis| points.iter().map(|p| p[axis]).reduce(pick).unwrap_or(0.0));
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    (low, [high[0] - low[0], high[1] - low[1]])
}

/// Turns points so that they spread the most from left to right.
fn level(points: &mut [Point]) {
    let [xx, xy, _, yy] = covariance(&points.iter().map(|&point| [point; 2]).collect::<Vec<_>>());
    turn(points, -0.5 * (2.0 * xy).atan2(xx - yy));
}

/// Turns, and perhaps mirrors, points so that the first of each pair comes to lie like the second (Procrustes).
pub fn align(points: &mut [Point], pairs: &[[Point; 2]]) {
    let [xx, xy, yx, yy] = covariance(pairs);
    if (xx - yy).hypot(xy + yx) > (xx + yy).hypot(xy - yx) {
        points.iter_mut().for_each(|point| point[1] = -point[1]);
        turn(points, (xy + yx).atan2(xx - yy));
    } else {
        turn(points, (xy - yx).atan2(xx + yy));
    }
}

/// The sums of the products of the first points' centered coordinates with the second points'.
fn covariance(pairs: &[[Point; 2]]) -> [f64; 4] {
    let mean = |side: usize, axis: usize| pairs.iter().map(|pair| pair[side][axis]).sum::<f64>() / pairs.len() as f64;
    [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(own, theirs)| {
        let (a, b) = (mean(0, own), mean(1, theirs));
        pairs.iter().fold(0.0, |sum, [p, q]| sum + (p[own] - a) * (q[theirs] - b))
    })
}

fn turn(points: &mut [Point], angle: f64) {
    let (sin, cos) = angle.sin_cos();
    points.iter_mut().for_each(|p| *p = [p[0] * cos - p[1] * sin, p[0] * sin + p[1] * cos]);
}

pub fn gap(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

#[cfg(test)]
mod tests {
    use edgematch::formats::molecule::from_smiles;

    use super::*;

    #[test]
    fn bonds_are_even_and_atoms_apart() {
        for smiles in ["Cn1cnc2c1c(=O)n(C)c(=O)n2C", "CCOC(=O)C1CCN(C(=O)c2ccccc2Cl)CC1", "CC(=O)[O-].[Na+].O"] {
            let graph = from_smiles(smiles).unwrap();
            let points = arrange(&graph, Some(&vec![false; graph.vertices().len()]));
            assert!(
                graph.ends().iter().all(|&[u, v]| (gap(points[u as usize], points[v as usize]) - 1.0).abs() < 0.15)
            );
            assert!((0..points.len()).all(|u| (0..u).all(|v| gap(points[u], points[v]) > 0.8)), "{smiles}");
        }
    }

    #[test]
    fn aligning_undoes_a_turn_and_a_mirror() {
        let wanted = [[0.0, 0.0], [3.0, 0.0], [1.0, 2.0]];
        for mirror in [1.0, -1.0] {
            let mut points = wanted.map(|[x, y]| [x, y * mirror]);
            turn(&mut points, 2.0);
            let pairs = [0, 1, 2].map(|place| [points[place], wanted[place]]);
            align(&mut points, &pairs);
            assert!(points.iter().zip(wanted).all(|(&found, wanted)| gap(found, wanted) < 1e-9));
        }
    }
}
