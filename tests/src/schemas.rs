//! Seeded, awkward schemas.

use edgematch::{Compare, Graph, Isolated, Kind, Preset, Schema, SchemaError, SchemaOptions, Unmatched};

use crate::World;

/// A schema for a world's graphs: fitted to `sample` under random options, and sometimes edited as a user might.
pub fn schema(world: &mut World, sample: &[Graph]) -> Schema {
    loop {
        match options(world, sample).fit(sample) {
            Ok(schema) if world.random.u8(..4) == 0 => return edited(world, schema),
            Ok(schema) => return schema,
            Err(SchemaError::NothingCompared { .. }) => {}
            Err(error) => panic!("{error}"),
        }
    }
}

fn options(world: &mut World, sample: &[Graph]) -> SchemaOptions {
    let random = &mut world.random;
    let mut options = SchemaOptions::default().directed(random.u8(..3) == 0);
    options = match random.u8(..8) {
        0 | 1 => options.preset(Preset::Paper),
        2 => options.unmatched(Unmatched::Max),
        3 => options.isolated(Isolated::Ignore),
        4 | 5 => options.base(random.choice([0.0, 0.0, 0.5, 3.0, 16.0]).unwrap()),
        _ => options,
    };
    if random.u8(..4) == 0 {
        options = options.compare(Compare::Vertices);
    }
    options = match random.u8(..10) {
        0 | 1 => options.derive([""; 0]),
        2 => options.derive(["@degree", "@neighborhood"]),
        3 => options.derive(["@degree"]).kind("@degree", Kind::Label),
        _ => options,
    };
    let weights: &[f64] = match random.u8(..8) {
        0 => &[0.0, 1e-9, 1.0, 1e9],
        1 => &[1e100, 3e99],
        2 => &[1e-200, 7e-201],
        3 | 4 => &[0.0, 0.1, 1.0, 2.5, 7.0],
        _ => &[1.0],
    };
    for source in &world.sources {
        if sample.iter().any(|graph| graph.table(source.side).column(&source.name).is_some()) {
            options = options.kind(&source.name, source.kind).weight(&source.name, *random.choice(weights).unwrap());
        }
    }
    options
}

/// Narrower and wider scales, and no low ends or centers.
fn edited(world: &mut World, mut schema: Schema) -> Schema {
    let random = &mut world.random;
    for attribute in schema.vertex.iter_mut().chain(&mut schema.edge) {
        attribute.scale = attribute.scale.map(|scale| scale * random.choice([0.01, 0.3, 1.0, 10.0]).unwrap());
        attribute.low = attribute.low.filter(|_| random.bool());
        attribute.center = attribute.center.take().filter(|_| random.bool());
    }
    schema
}
