//! How the cost of a fixed matching changes with the schema, which is what learning a schema needs.

use edgematch_graph::Side;

use super::Link;
use crate::space::{Field, GRAINS};
use crate::{Encoded, Space};

/// The derivatives of a matching's cost by the logarithms of a schema's numbers. For a cheapest matching they are those
/// of the distance, wherever that has any.
#[derive(Clone, Debug, PartialEq)]
pub struct Slopes {
    /// By the base.
    pub base: f64,
    /// By the weight and by the scale of each of [`Space::weighed`].
    pub attributes: Vec<[f64; 2]>,
}

impl Space {
    /// The attributes that have a weight, in the order of [`Slopes::attributes`].
    pub fn weighed(&self) -> impl Iterator<Item = (Side, &str)> {
        self.all_fields().map(|(side, field)| (side, field.attribute.name.as_str()))
    }

    fn all_fields(&self) -> impl Iterator<Item = (Side, &Field)> {
        Side::BOTH.into_iter().flat_map(|side| {
            let fields = self.fields(side);
            fields.plain.iter().chain(&fields.rich).map(move |field| (side, field))
        })
    }

    /// The slopes of the cost of these links.
    pub fn slopes(&self, a: &Encoded, b: &Encoded, links: &[Link]) -> Slopes {
        let fields: Vec<_> = self.all_fields().collect();
        let (first_of_edges, grain) = (fields.partition_point(|(side, _)| *side == Side::Vertex), self.unit() / GRAINS);
        let mut attributes = vec![[0.0; 2]; fields.len()];
        for (side, a, b) in links.iter().flat_map(|&link| self.compared(a, b, link).1) {
            let first = if side == Side::Vertex { 0 } else { first_of_edges };
            for (place, (_, grains)) in (first..).zip(self.fields(side).costs(a, b)) {
                let (field, [weight, scale]) = (fields[place].1, &mut attributes[place]);
                *weight += grains * grain;
                // The scale has no say once a difference is saturated, or where a value is missing.
                if field.attribute.scale.is_some() && grains != field.weight && grains != field.weight / 2.0 {
                    *scale -= grains * grain;
                }
            }
        }
        // The toll is a multiple of the largest cost, in which each weight has its share.
        let alone = links.iter().filter(|link| link.a.is_none() || link.b.is_none()).count();
        let toll = alone as f64 * f64::from(self.toll()) * self.unit();
        let times = if self.schema().compare == crate::Compare::Edges { [2.0, 1.0] } else { [1.0, 0.0] };
        for ((side, field), [weight, _]) in fields.iter().zip(&mut attributes) {
            *weight += toll * times[*side as usize] * field.attribute.weight / self.schema().largest_cost();
        }
        Slopes { base: if self.is_centered() { toll } else { 0.0 }, attributes }
    }
}

#[cfg(test)]
mod tests {
    use edgematch_graph::{Graph, Value};

    use crate::{Compare, Link, Matcher, Schema, SchemaOptions, Space, Unmatched};

    fn graph(random: &mut fastrand::Rng) -> Graph {
        let (mut graph, size) = (Graph::new("g"), random.usize(2..7));
        for _ in 0..size {
            let x = if random.u8(..5) == 0 { Value::Null } else { random.f64().into() };
            graph.add_vertex([("x", x), ("label", random.i32(0..3).into())]);
        }
        for _ in 0..random.usize(1..8) {
            let place = Value::List(vec![random.f64().into(), random.f64().into()].into());
            graph.add_edge(random.usize(..size), random.usize(..size), [("place", place)]).expect("the ends exist");
        }
        graph
    }

    #[test]
    fn slopes_equal_differences() {
        let (mut random, step) = (fastrand::Rng::with_seed(1), 2e-4_f64);
        for round in 0..40 {
            let graphs = [(); 2].map(|()| graph(&mut random));
            let options = SchemaOptions::default().scale("x", 0.4).scale("place", 0.7).scale("@degree", 7.3).base(0.1);
            let options = options.derive(["degree"]).compare([Compare::Edges, Compare::Vertices][round % 2]);
            let options = options.unmatched([Unmatched::Center, Unmatched::Max][round / 2 % 2]);
            let space = Space::new(options.fit(&graphs).expect("it fits")).expect("it is complete");
            let encode = |space: &Space| graphs.each_ref().map(|graph| space.encode(graph).expect("it fits"));
            let ([a, b], mut matcher) = (encode(&space), Matcher::default());
            matcher.distance(&space, &a, &b, i64::MAX, &false.into());
            let links = matcher.links(&a, &b);
            let check = |slope: f64, turn: &dyn Fn(&mut Schema, f64)| {
                let [less, more] = [-step, step].map(|step| {
                    let mut schema = space.schema().clone();
                    turn(&mut schema, step.exp());
                    let space = Space::new(schema).expect("it is complete");
                    let [a, b] = encode(&space);
                    let cost = |&link: &Link| space.link_cost(&a, &b, link).units as f64 * space.unit();
                    links.iter().map(cost).sum::<f64>()
                });
                assert!(((more - less) / (2.0 * step) - slope).abs() < 0.02, "round {round}: {less} {more} {slope}");
            };
            let slopes = space.slopes(&a, &b, &links);
            check(slopes.base, &|schema, factor| schema.base *= factor);
            for ((side, name), [weight, scale]) in space.weighed().zip(slopes.attributes) {
                let at = space.schema().attributes(side).iter().position(|own| own.name == name).expect("it is listed");
                check(weight, &|schema, factor| schema.attributes_mut(side)[at].weight *= factor);
                check(scale, &|schema, factor| {
                    schema.attributes_mut(side)[at].scale.iter_mut().for_each(|scale| *scale *= factor);
                });
            }
        }
    }
}
