//! A record gives back exactly the graph that went in, and damage to it never causes a panic.

use edgematch_graph::{Graph, MAX_NESTING, NO_ATTRIBUTES, Value, record};
use fastrand::Rng;

fn encoded(graph: &Graph) -> Vec<u8> {
    let mut bytes = Vec::new();
    record::encode(graph, &mut bytes);
    bytes
}

fn value(rng: &mut Rng, levels: usize) -> Value {
    let odd = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::MIN_POSITIVE, f64::MAX, 1e-9, -9_007_199.254_740_992];
    match rng.usize(..if levels == 0 { 9 } else { 11 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => (rng.i128(..) >> rng.u32(..128)).into(),
        3 => rng.i32(-2..130).into(),
        4 => f64::from_bits(rng.u64(..)).into(),
        5 => f32::from_bits(rng.u32(..)).into(),
        6 => ((rng.i64(..) >> rng.u32(..64)) as f64 / 10f64.powi(rng.i32(0..12))).into(),
        7 => odd[rng.usize(..odd.len())].into(),
        8 => (0..rng.usize(..40)).map(|_| rng.char(..)).collect::<String>().into(),
        9 => Value::List((0..rng.usize(..4)).map(|_| value(rng, levels - 1)).collect()),
        _ => Value::Map((0..rng.usize(..4)).map(|key| (key.to_string().into(), value(rng, levels - 1))).collect()),
    }
}

fn graph(rng: &mut Rng) -> Graph {
    let mut graph = Graph::new(value(rng, 0).to_string());
    let flags = [None, Some(false), Some(true)];
    (graph.directed, graph.multigraph) = (flags[rng.usize(..3)], flags[rng.usize(..3)]);
    for name in 0..rng.usize(..4) {
        graph.set_property(&name.to_string(), value(rng, 2));
    }
    let pools = ["id", "a", "é"].map(|name| (name, (0..1 << rng.u32(..7)).map(|_| value(rng, 1)).collect::<Vec<_>>()));
    let row = |rng: &mut Rng| -> Vec<_> {
        pools
            .iter()
            .filter_map(|(name, pool)| Some((*name, pool.get(rng.usize(..=pool.len() * 4 / 3))?.clone())))
            .collect()
    };
    let vertices = rng.usize(..70);
    for _ in 0..vertices {
        graph.add_vertex(row(rng));
    }
    for _ in 0..rng.usize(..=vertices) {
        assert!(graph.add_edge(rng.usize(..vertices), rng.usize(..vertices), row(rng)).is_ok());
    }
    graph
}

#[test]
fn every_graph_comes_back_as_it_was() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let graph = graph(&mut rng);
        let bytes = encoded(&graph);
        // The debug form shows the order of columns and the sign of zero, and equates NaN with NaN.
        assert_eq!(format!("{:?}", record::decode(&bytes).unwrap()), format!("{graph:?}"));
        assert_eq!(record::id(&bytes).unwrap(), graph.id);
        assert_eq!(format!("{:?}", record::properties(&bytes).unwrap()), format!("{:?}", graph.properties()));
        for name in ["0", "2", "none"] {
            assert_eq!(format!("{:?}", record::property(&bytes, name).unwrap()), format!("{:?}", graph.property(name)));
        }
    }
}

#[test]
fn damage_is_refused_or_gives_a_sound_graph() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let whole = encoded(&graph(&mut rng));
        assert!(record::decode(&[&whole[..], &[0]].concat()).is_err());
        for _ in 0..50 {
            assert!(record::decode(&whole[..rng.usize(..whole.len())]).is_err());
            let mut bytes = whole.clone();
            let place = rng.usize(..bytes.len());
            bytes.splice(place..=place, (0..rng.usize(1..4)).map(|_| rng.u8(..)));
            let found = record::property(&bytes, "1");
            if let Ok(graph) = record::decode(&bytes) {
                assert!(found.is_ok());
                assert!(graph.ends().as_flattened().iter().all(|&end| (end as usize) < graph.vertices().len()));
            }
        }
    }
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    for (levels, legal) in [(MAX_NESTING, true), (MAX_NESTING + 1, false)] {
        let mut graph = Graph::new("deep");
        graph.add_vertex([("v", (0..levels).fold(Value::Null, |inner, _| vec![inner].into()))]);
        assert_eq!(graph.is_too_deep(), !legal);
        assert_eq!(record::decode(&encoded(&graph)).is_ok(), legal);
    }
}

#[test]
fn ends_of_any_width_come_back() {
    for vertices in [1, 2, 256, 257, 70_000] {
        let mut graph = Graph::new("wide");
        (0..vertices).for_each(|_| _ = graph.add_vertex(NO_ATTRIBUTES));
        (0..9).for_each(|edge| _ = graph.add_edge(vertices - 1, edge % vertices, NO_ATTRIBUTES).unwrap());
        assert_eq!(record::decode(&encoded(&graph)).unwrap(), graph);
    }
}

#[test]
fn a_molecule_is_small() {
    let mut graph = Graph::new("train#1234567");
    graph.set_property("smiles", "C".repeat(36));
    for atom in 0..21 {
        graph.add_vertex([("element", ["C", "N", "O", "S", "Cl"][atom % 5])]);
    }
    for bond in 0..23 {
        graph.add_edge(bond % 21, (bond + 1) % 21, [("order", ["1", "2", "aromatic"][bond % 3])]).unwrap();
    }
    assert!(encoded(&graph).len() <= 150, "{} bytes", encoded(&graph).len());
}
