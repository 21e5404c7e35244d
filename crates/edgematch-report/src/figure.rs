//! One graph as SVG.

use std::collections::HashMap;

use edgematch::Part;

use crate::layout::{Point, bounds, gap};
use crate::page::{Escaped, text};
use crate::scene::{Scene, bond_order};

/// The longest that a typical edge of a layout or a molecule is drawn, in pixels.
const LONGEST_EDGE: f64 = 52.0;
/// The color of a part that has no partner.
pub const UNMATCHED: &str = "#b4b9c2";

/// How one part of a matching is shown.
#[derive(Clone)]
pub struct Mark {
    pub color: String,
    /// The pair's number, if pointing at it picks it out.
    pub pair: Option<usize>,
    /// Whether the number is written beside it, counted from 1.
    pub is_tagged: bool,
    /// What a tooltip says.
    pub title: String,
}

pub type Marks = HashMap<Part, Mark>;

/// The color at this share of the way along a rainbow.
pub fn rainbow(share: f64) -> String {
    let channel = |phase: f64| (168.0 + 84.0 * (5.3 * share - phase).cos()) as u8;
    format!("#{:02x}{:02x}{:02x}", channel(0.2), channel(2.1), channel(4.1))
}

/// A scene fitted into a box.
struct Figure<'a> {
    scene: &'a Scene<'a>,
    marks: &'a Marks,
    points: Vec<Point>,
    /// The length of a typical edge, by which lines and letters are sized.
    unit: f64,
    /// How far from each vertex its edges stop.
    radii: Vec<f64>,
    out: String,
    /// What is drawn over everything else.
    tags: String,
}

/// The contents of an `<svg>` of this size.
pub fn draw(scene: &Scene<'_>, marks: &Marks, directed: bool, size: Point) -> String {
    let mut out = String::new();
    // A picture without regions says nothing of where the vertices lie on it, so it gets the left half.
    let inset = scene.picture.filter(|_| scene.regions.is_none());
    let left = if inset.is_some() { size[0] / 2.0 } else { 0.0 };
    inset.inspect(|uri| put!(out, r#"<image href="{uri}" width="{left}" height="{}"/>"#, size[1]));

    let (corner, extent, margin) = match &scene.regions {
        Some(regions) => ([0.0; 2], [regions.width as f64, regions.height as f64], 6.0),
        None => {
            let (corner, extent) = bounds(&scene.points);
            (corner, extent, 0.09 * size[1])
        }
    };
    let room = [size[0] - left, size[1]];
    let ends = scene.graph.ends().iter().map(|&[u, v]| gap(scene.points[u as usize], scene.points[v as usize]));
    let mut lengths: Vec<_> = ends.filter(|length| *length > 0.0).collect();
    lengths.sort_by(f64::total_cmp);
    let spacing = extent[0].max(extent[1]).max(1e-12) / (scene.points.len().max(1) as f64).sqrt();
    let typical = lengths.get(lengths.len() / 2).copied().unwrap_or(if scene.is_free { 1.0 } else { spacing });
    let longest = LONGEST_EDGE * (size[1] / 380.0).sqrt();
    let longest = longest * if scene.is_molecule || scene.regions.is_some() { 1.0 } else { 1.3 };
    let cap = if scene.regions.is_none() && (scene.is_free || scene.is_molecule) {
        longest / typical * if scene.is_molecule { 1.0 } else { 1.7 }
    } else {
        1e18
    };
    let scale = [0, 1].map(|axis| (room[axis] - 2.0 * margin) / extent[axis]).into_iter().fold(cap, f64::min);
    let origin = [0, 1].map(|axis| [left, 0.0][axis] + (room[axis] - extent[axis] * scale) / 2.0);
    let points = scene.points.iter().map(|p| [0, 1].map(|axis| origin[axis] + (p[axis] - corner[axis]) * scale));
    let crowded = 1.2 * size[1] / (scene.points.len().max(1) as f64).sqrt();
    let unit = (typical * scale).min(longest).min(crowded).max(3.0);

    let mut figure = Figure { scene, marks, points: points.collect(), unit, radii: vec![], out, tags: String::new() };
    let mut is_bonded = vec![false; scene.points.len()];
    scene.graph.ends().iter().flatten().for_each(|&end| is_bonded[end as usize] = true);
    figure.radii = (0..scene.points.len()).map(|vertex| figure.radius(vertex, is_bonded[vertex])).collect();
    figure.regions(origin, scale);
    // A small photo is better seen without its graph.
    if scene.regions.is_none() || !marks.is_empty() {
        put!(figure.out, r#"<g stroke-width="{:.2}">"#, (unit * 0.036).max(if unit > 8.0 { 1.0 } else { 0.4 }));
        figure.spots();
        if scene.regions.is_none() || marks.keys().any(|part| matches!(part, Part::Edge(_))) {
            figure.edges(directed);
            figure.vertices();
        }
        figure.out += "</g>";
    }
    if scene.points.is_empty() {
        put!(figure.out, r#"<text class="note" x="{}" y="{}">no vertices</text>"#, left + room[0] / 2.0, size[1] / 2.0);
    }
    figure.out + &figure.tags
}

/// Opens the group of a marked part.
fn open(out: &mut String, mark: &Mark) {
    put!(out, r#"<g color="{}""#, mark.color);
    mark.pair.inspect(|pair| put!(out, r#" class="p p{pair}""#));
    put!(out, "><title>{}</title>", text(&mark.title));
}

/// The point so far from `from` toward `to`, and so far to the side of that line.
fn toward(from: Point, to: Point, ahead: f64, aside: f64) -> Point {
    let length = gap(from, to).max(1e-9);
    let [x, y] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
    [from[0] + ahead * x - aside * y, from[1] + ahead * y + aside * x]
}

fn xy([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

impl Figure<'_> {
    /// A molecule's carbons are only corners, unless they have no bond.
    fn radius(&self, vertex: usize, is_bonded: bool) -> f64 {
        let is_corner = self.scene.label(vertex).is_some_and(|label| label == "C") && is_bonded;
        match self.scene.is_molecule {
            true if is_corner => 0.0,
            true => 0.27 * self.unit,
            false if self.scene.regions.is_some() => 0.09 * self.unit,
            false => 0.2 * self.unit,
        }
    }

    fn regions(&mut self, [x, y]: Point, scale: f64) {
        let Some(regions) = &self.scene.regions else { return };
        put!(self.out, r#"<g transform="translate({x:.1} {y:.1}) scale({scale:.4})">"#);
        let size = format!(r#"width="{}" height="{}""#, regions.width, regions.height);
        match self.scene.picture {
            Some(uri) => put!(self.out, r#"<image href="{uri}" {size} preserveAspectRatio="none"/>"#),
            None => put!(self.out, r#"<rect {size} fill="{UNMATCHED}"/>"#),
        }
        for (vertex, area) in regions.areas(self.points.len()).iter().enumerate() {
            if let Some(mark) = self.marks.get(&Part::Vertex(vertex)) {
                open(&mut self.out, mark);
                put!(self.out, r#"<path class="region" d="{area}"/></g>"#);
            }
        }
        let width = if self.marks.is_empty() { 0.5 } else { 1.0 };
        put!(self.out, r#"<path class="border" stroke-width="{width}" d="{}"/></g>"#, regions.borders());
    }

    /// The marks of vertices.
    fn spots(&mut self) {
        for vertex in 0..self.points.len() {
            let Some(mark) = self.marks.get(&Part::Vertex(vertex)) else { continue };
            let ([x, y], radius) = (self.points[vertex], 0.36 * self.unit);
            if self.scene.regions.is_some() {
                self.tag(mark, [x, y]);
                continue;
            }
            open(&mut self.out, mark);
            put!(self.out, r#"<circle class="spot" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/></g>"#);
            self.tag(mark, [x + radius + 3.0, y - radius - 3.0]);
        }
    }

    fn edges(&mut self, directed: bool) {
        let (graph, unit) = (self.scene.graph, self.unit);
        let key = |&[u, v]: &[u32; 2]| [u.min(v), u.max(v)];
        let (mut bundles, mut around) = (HashMap::<_, [f64; 2]>::new(), vec![Vec::new(); self.points.len()]);
        for (edge, ends) in graph.ends().iter().enumerate() {
            bundles.entry(key(ends)).or_default()[0] += 1.0;
            if self.scene.is_molecule {
                let pull = if bond_order(graph, edge) == 1.5 { 1.0 } else { 0.1 };
                (0..2).for_each(|end| around[ends[end] as usize].push((ends[1 - end] as usize, pull)));
            }
        }
        let (corner, extent) = bounds(&self.points);
        let hub = [corner[0] + extent[0] / 2.0, corner[1] + extent[1] / 2.0 + 1.0];
        // Lines go over all bands, so that no band hides its neighbor's line.
        let (mut lines, mut tips) = ([String::new(), String::new()], String::new());
        for (edge, ends) in graph.ends().iter().enumerate() {
            let [count, drawn] = bundles.entry(key(ends)).or_default();
            let ([u, v], rank) = (ends.map(|end| end as usize), *drawn);
            *drawn += 1.0;
            let (p, q) = (self.points[u], self.points[v]);
            let (path, middle, before_end, is_straight) = if gap(p, q) < 0.01 {
                let reach = unit * (0.9 + 0.3 * rank.min(8.0));
                // A loop points away from the middle of the graph, where it is least in the way.
                let away = |ahead: f64, aside: f64| toward(p, hub, -ahead * reach, aside * reach);
                let [left, right] = [-0.7, 0.7].map(|side| away(1.0, side));
                (format!("M{0}C{1} {2} {0}", xy(p), xy(left), xy(right)), away(0.75, 0.0), right, false)
            } else if *count > 1.0 {
                let bend =
                    (rank - (*count - 1.0) / 2.0) * unit * (3.0 / *count).min(0.7) * if u < v { 1.0 } else { -1.0 };
                let [middle, control] = [bend / 2.0, bend].map(|aside| toward(p, q, gap(p, q) / 2.0, aside));
                (format!("M{}Q{} {}", xy(p), xy(control), xy(q)), middle, control, false)
            } else {
                (format!("M{}L{}", xy(p), xy(q)), toward(p, q, gap(p, q) / 2.0, 0.0), p, true)
            };
            if let Some(mark) = self.marks.get(&Part::Edge(edge)) {
                open(&mut self.out, mark);
                let width = unit * if self.scene.is_molecule { 0.4 } else { 0.17 };
                put!(self.out, r#"<path class="band" stroke-width="{width:.1}" d="{path}"/></g>"#);
                let aside = if self.scene.is_molecule { 0.2 * unit + 5.0 } else { 0.0 };
                self.tag(mark, toward(middle, q, 0.0, -aside * self.inner_side(&around, u, v)));
            }
            if self.scene.is_molecule && is_straight {
                self.bond(&mut lines, [u, v], bond_order(graph, edge), self.inner_side(&around, u, v));
            } else if self.scene.regions.is_none() {
                lines[0] += &path;
            }
            if directed {
                let corner =
                    |back: f64, aside: f64| xy(toward(q, before_end, self.radii[v] + back * unit, aside * unit));
                put!(tips, "M{}L{} {}z", corner(0.0, 0.0), corner(0.24, 0.09), corner(0.24, -0.09));
            }
        }
        let ([solid, dashed], dash) = (lines, 0.09 * unit);
        put!(self.out, r#"<g pointer-events="none"><path class="ink" d="{solid}"/><path class="tip" d="{tips}"/>"#);
        put!(self.out, r#"<path class="ink" stroke-dasharray="{dash:.1}" d="{dashed}"/></g>"#);
    }

    /// The side of a bond, 1 or -1, on which its ring or most of its neighbors lie.
    fn inner_side(&self, around: &[Vec<(usize, f64)>], u: usize, v: usize) -> f64 {
        let (p, q) = (self.points[u], self.points[v]);
        let side = |&(other, pull): &(usize, f64)| {
            let r = self.points[other];
            pull * ((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]))
        };
        around[u].iter().take(8).chain(around[v].iter().take(8)).map(side).sum::<f64>().signum()
    }

    /// Adds a bond's lines to the solid and the dashed ones.
    fn bond(&self, lines: &mut [String; 2], [u, v]: [usize; 2], order: f64, inner: f64) {
        let (p, q, step) = (self.points[u], self.points[v], 0.14 * self.unit);
        let mut line = |kind: usize, aside: f64, inset: f64| {
            let [start, end] = [self.radii[u].max(inset), gap(p, q) - self.radii[v].max(inset)];
            put!(lines[kind], "M{}L{}", xy(toward(p, q, start, aside)), xy(toward(p, q, end, aside)));
        };
        if order == 1.5 || order == 2.0 && self.radii[u] + self.radii[v] == 0.0 {
            line(0, 0.0, 0.0);
            line(usize::from(order == 1.5), inner * step, step);
        } else {
            (0..order as u8).for_each(|place| line(0, (f64::from(place) - (order - 1.0) / 2.0) * step, 0.0));
        }
    }

    fn vertices(&mut self) {
        let is_molecule = self.scene.is_molecule;
        for (vertex, (&[x, y], &radius)) in
            self.points.iter().zip(&self.radii).enumerate().filter(|(_, at)| *at.1 > 0.0)
        {
            let label = self.scene.label(vertex).unwrap_or_default();
            let (class, letters) = if is_molecule { ("atom", 5) } else { ("name", 3) };
            let size =
                radius * if is_molecule { 1.5 } else { [1.2, 1.2, 1.1, 0.85, 0.65][label.chars().count().min(4)] };
            if !is_molecule {
                put!(self.out, r#"<circle class="dot" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
            }
            if size >= 4.0 && self.scene.regions.is_none() || is_molecule {
                put!(self.out, r#"<text class="{class}" x="{x:.1}" y="{y:.1}" font-size="{size:.1}""#);
                // On a colored band, dark letters read better.
                if is_molecule && self.marks.is_empty() {
                    put!(self.out, r#" style="fill:{}""#, element_color(&label));
                }
                put!(self.out, ">{}</text>", Escaped(&label, letters));
            }
        }
    }

    fn tag(&mut self, mark: &Mark, [x, y]: Point) {
        let Some(pair) = mark.pair.filter(|_| mark.is_tagged) else { return };
        let radius = (0.17 * self.unit).clamp(6.5, 8.5);
        open(&mut self.tags, mark);
        put!(self.tags, r#"<circle class="tag" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
        put!(self.tags, r#"<text x="{x:.1}" y="{y:.1}" font-size="{:.1}">{}</text></g>"#, 1.15 * radius, pair + 1);
    }
}

fn element_color(label: &str) -> &'static str {
    match label.split(['+', '-']).next() {
        Some("N") => "#2456d6",
        Some("O") => "#d92b2b",
        Some("S" | "P") => "#b07d00",
        Some("F" | "Cl") => "#18934a",
        Some("Br" | "I") => "#8e3b8e",
        _ => "#1f2733",
    }
}
