//! Finds the clusterings that are most like a given one, in the pattern model of Bartolini, Ciaccia and Patella.
//!
//! A clustering is a complex pattern: a set of clusters. A cluster is a simple pattern, with a *structure* (its center
//! and radius) and a *measure* (its share of the points). Here each day's customers have been clustered by age and
//! spending, and the question is which earlier days looked like today.

use edgematch::{Combine, Graph, SchemaOptions, Store, Value};

/// Age, spending, radius and share of each cluster.
const WEEKDAY: &[[f64; 4]] = &[[34.0, 25.0, 6.0, 0.55], [68.0, 40.0, 8.0, 0.45]];
const WEEKEND: &[[f64; 4]] = &[[19.0, 15.0, 4.0, 0.3], [38.0, 90.0, 9.0, 0.5], [66.0, 45.0, 7.0, 0.2]];

fn clustering(day: usize, random: &mut fastrand::Rng) -> Graph {
    let is_weekend = day % 7 >= 5;
    let mut clustering = Graph::new(format!("day {day}"));
    clustering.set_property("weekend", is_weekend);
    for typical in if is_weekend { WEEKEND } else { WEEKDAY } {
        let [age, spending, radius, share] = typical.map(|value| value * (0.85 + 0.3 * random.f64()));
        let center = Value::from(vec![age, spending]);
        clustering.add_vertex([("center", center), ("radius", radius.into()), ("share", share.into())]);
    }
    clustering
}

fn main() -> edgematch::Result<()> {
    let mut random = fastrand::Rng::with_seed(7);
    // The structure counts three times as much as the measure.
    let store = Store::temporary(SchemaOptions::default().weight("center", 2.0))?;
    let mut batch = store.write()?;
    batch.extend((0..362).map(|day| clustering(day, &mut random)))?;
    batch.commit()?;

    let today = clustering(362, &mut random);
    for found in store.snapshot()?.best_matches(&today).combine(Combine::Product).top(3)? {
        let is_weekend = found.graph()?.property("weekend") == Some(&true.into());
        assert!(is_weekend, "a weekend has three clusters");
        println!("{}, a weekend, scores {:.3}", found.id, found.score);
        for (own, partner) in found.partners()?.into_iter().enumerate() {
            match partner {
                Some(partner) => {
                    println!("  cluster {own} is its cluster {}: {:.3}", partner.vertex, partner.similarity)
                }
                None => println!("  cluster {own} has no partner"),
            }
        }
    }
    Ok(())
}
