//! From pixels to a graph. Each extractor shrinks the image, parts it into [`Segments`] and describes them.

mod fuzzy;
mod grid;
mod merge;
mod paper;
mod segments;
mod ward;
mod windsurf;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use edgematch_graph::{Declaration, Graph, Kind, Profile, Side, Value};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;

use super::Regions;
use grid::{condense, resize};

/// The longer side of the picture that is kept for reports.
const PICTURE_SIDE: u32 = 96;
const PICTURE_QUALITY: u8 = 55;

pub(super) fn graph(regions: Regions, image: RgbImage, class: Option<&str>) -> Graph {
    let image = condense(image);
    let (mut graph, segments) = match regions {
        Regions::Ward => ward::extract(&image),
        Regions::Paper => paper::extract(&image),
        Regions::Windsurf => windsurf::extract(&image),
    };
    graph.directed = Some(false);
    if let Some(class) = class {
        graph.set_property("class", class);
    }
    graph.set_property("@picture", picture(&image));
    graph.set_property("@regions", segments.outline());
    graph
}

fn picture(image: &RgbImage) -> String {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, PICTURE_QUALITY)
        .encode_image(&resize(image, PICTURE_SIDE))
        .expect("a small RGB image can be encoded into memory");
    format!("data:image/jpeg;base64,{}", STANDARD.encode(jpeg))
}

/// A vertex attribute: its name, kind, fixed scale and weight.
type Feature = (&'static str, Kind, Option<f64>, f64);

/// The extent of a region, as every extractor that has one declares it.
const SIZE: Feature = ("size", Kind::Number, Some(1.0), 1.0);
const HEIGHT: Feature = ("height", Kind::Number, Some(1.0), 1.0);
const WIDTH: Feature = ("width", Kind::Number, Some(1.0), 1.0);

fn profile(regions: Regions, features: &[Feature]) -> Arc<Profile> {
    let declare = |&(name, kind, scale, weight): &Feature| Declaration {
        weight,
        scale,
        ..Declaration::compared(Side::Vertex, name, kind)
    };
    Arc::new(Profile { extractor: Some(regions.name().into()), attributes: features.iter().map(declare).collect() })
}

/// A graph without edges. Each row has one region's values, in the order in which the profile declares them.
fn vertices<const N: usize>(profile: &Arc<Profile>, rows: impl Iterator<Item = [Value; N]>) -> Graph {
    let mut graph = Graph::default();
    graph.profile = Some(profile.clone());
    for row in rows {
        graph.add_vertex(profile.attributes.iter().map(|declared| &declared.name).zip(row));
    }
    graph
}

/// Drops the digits that hold only rounding noise, and would lengthen an export.
fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

fn number(value: f64) -> Value {
    rounded(value).into()
}

fn vector<const N: usize>(values: [f64; N]) -> Value {
    Value::List(values.map(number).into())
}

fn squared_distance<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
