//! The picture and the regions that an image's graph carries. Anyone may have written them, so nothing is trusted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use edgematch::{Graph, Value};

use crate::layout::Point;

const LONGEST_URI: usize = 2 << 20;
const MOST_PIXELS: usize = 1 << 18;
/// Raster formats, by how their files begin.
const RASTERS: [(&str, &[u8]); 4] =
    [("jpeg", b"\xff\xd8\xff"), ("png", b"\x89PNG"), ("gif", b"GIF8"), ("webp", b"RIFF")];

/// The property `@picture`, if it is a raster image as a base64 `data:` URI. Such text needs no escaping.
pub fn picture(graph: &Graph) -> Option<&str> {
    let uri = graph.property("@picture")?.as_text().filter(|uri| uri.len() <= LONGEST_URI)?;
    let (format, data) = uri.strip_prefix("data:image/")?.split_once(";base64,")?;
    let (_, mark) = RASTERS.iter().find(|(name, _)| *name == format)?;
    STANDARD.decode(data).ok()?.starts_with(mark).then_some(uri)
}

/// The vertex that each pixel belongs to.
pub struct Regions {
    pub width: usize,
    pub height: usize,
    owners: Vec<usize>,
}

impl Regions {
    /// The property `@regions`, if its runs cover the picture exactly, with vertices that the graph has.
    pub fn of(graph: &Graph) -> Option<Self> {
        let whole = |value: &Value| value.as_number().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as usize);
        let map = graph.property("@regions")?;
        let (width, height) = (whole(map.get("width")?)?, whole(map.get("height")?)?);
        let pixels = width.checked_mul(height).filter(|pixels| (1..=MOST_PIXELS).contains(pixels))?;
        let mut owners = Vec::with_capacity(pixels);
        for run in map.get("runs")?.as_list()?.chunks(2) {
            let vertex = whole(&run[0]).filter(|&vertex| vertex < graph.vertices().len())?;
            let length = whole(run.get(1)?).filter(|&length| length <= pixels - owners.len())?;
            owners.resize(owners.len() + length, vertex);
        }
        (owners.len() == pixels).then_some(Self { width, height, owners })
    }

    /// For each vertex, its pixel nearest to the mean of them all; the picture's middle if it has none.
    pub fn centers(&self, vertices: usize) -> Vec<Point> {
        let place = |pixel: usize| [(pixel % self.width) as f64 + 0.5, (pixel / self.width) as f64 + 0.5];
        let mut sums = vec![[0.0; 3]; vertices];
        for (pixel, &owner) in self.owners.iter().enumerate() {
            let ([x, y], [xs, ys, count]) = (place(pixel), sums[owner]);
            sums[owner] = [xs + x, ys + y, count + 1.0];
        }
        let mut nearest = vec![(f64::INFINITY, [self.width as f64 / 2.0, self.height as f64 / 2.0]); vertices];
        for (pixel, &owner) in self.owners.iter().enumerate() {
            let ([x, y], [xs, ys, count]) = (place(pixel), sums[owner]);
            let gap = (x - xs / count).hypot(y - ys / count);
            if gap < nearest[owner].0 {
                nearest[owner] = (gap, [x, y]);
            }
        }
        nearest.into_iter().map(|(_, point)| point).collect()
    }

    /// For each vertex, an SVG path that covers its pixels.
    pub fn areas(&self, vertices: usize) -> Vec<String> {
        let mut paths = vec![String::new(); vertices];
        for (y, row) in self.owners.chunks(self.width).enumerate() {
            for (x, length, owner) in runs(row.iter().copied()) {
                put!(paths[owner], "M{x} {y}h{length}v1H{x}z");
            }
        }
        paths
    }

    /// An SVG path along every border between two regions.
    pub fn borders(&self) -> String {
        let (owner, mut path) = (|x: usize, y: usize| self.owners[y * self.width + x], String::new());
        for y in 1..self.height {
            let stretches = runs((0..self.width).map(|x| owner(x, y) != owner(x, y - 1)));
            stretches.iter().filter(|run| run.2).for_each(|(x, length, _)| put!(path, "M{x} {y}h{length}"));
        }
        for x in 1..self.width {
            let stretches = runs((0..self.height).map(|y| owner(x, y) != owner(x - 1, y)));
            stretches.iter().filter(|run| run.2).for_each(|(y, length, _)| put!(path, "M{x} {y}v{length}"));
        }
        path
    }
}

/// The start, length and value of each run of equal values.
fn runs<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<(usize, usize, T)> {
    let mut runs = Vec::<(usize, usize, T)>::new();
    for (place, value) in values.enumerate() {
        match runs.last_mut() {
            Some((_, length, last)) if *last == value => *length += 1,
            _ => runs.push((place, 1, value)),
        }
    }
    runs
}
