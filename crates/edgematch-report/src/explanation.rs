//! Two graphs side by side, with their matching in color.

use std::collections::HashMap;

use edgematch::{Graph, Matching, Pair, Part, Schema, Side, Value};

use crate::figure::{Mark, Marks, UNMATCHED, draw, rainbow};
use crate::layout::{Point, align};
use crate::page::{Escaped, counted, drawing_style, number, page, properties, text};
use crate::scene::{Scene, is_molecule};

const PANEL: Point = [570.0, 340.0];
/// How many of the costliest pairs are listed in a page, and how many are numbered in a drawing.
const LISTED: usize = 500;
const TAGGED: usize = 16;
/// How many of the costliest attributes get a column in a page.
const COLUMNS: usize = 12;

/// Why two graphs are as far apart as they are: their matching as a table, a drawing or a page.
#[derive(Clone, Debug)]
pub struct Explanation<'a> {
    graphs: [&'a Graph; 2],
    matching: &'a Matching,
    directed: bool,
    /// The pairs, the costliest first.
    ranked: Vec<&'a Pair>,
    /// The parts of the cost that are not 0 throughout, with their totals, the largest first. `None` is the toll.
    causes: Vec<(Cause<'a>, f64)>,
}

type Cause<'a> = Option<(Side, &'a str)>;

fn shares(pair: &Pair) -> impl Iterator<Item = (Cause<'_>, f64)> {
    let attributes = pair.attributes.iter().map(|part| (Some((part.side, part.name.as_str())), part.cost));
    attributes.chain([(None, pair.toll)]).filter(|(_, cost)| *cost > 0.0)
}

fn heading(cause: Cause<'_>) -> String {
    cause.map_or("toll".into(), |(side, name)| side.qualify(name))
}

impl<'a> Explanation<'a> {
    /// Explains what [`Comparer::matching`](edgematch::Comparer::matching) gave for these graphs under this schema.
    /// The other methods may panic if the matching is of other graphs.
    pub fn new(schema: &Schema, graphs: [&'a Graph; 2], matching: &'a Matching) -> Self {
        let mut ranked: Vec<_> = matching.pairs.iter().collect();
        ranked.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let mut totals = HashMap::new();
        matching.pairs.iter().flat_map(shares).for_each(|(cause, cost)| *totals.entry(cause).or_insert(0.0) += cost);
        let mut causes: Vec<(Cause<'_>, f64)> = totals.into_iter().collect();
        causes.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        Self { graphs, matching, directed: schema.directed, ranked, causes }
    }

    /// A header, and a row for each pair, the costliest first: `a`, `b`, `cost`, and each part of the cost that is not
    /// 0 throughout. The ends of two edges are named in corresponding order.
    pub fn table(&self) -> (Vec<String>, Vec<Vec<Value>>) {
        let header = ["a", "b", "cost"].map(String::from).into_iter().chain(self.causes.iter().map(|c| heading(c.0)));
        let row = |pair: &&'a Pair| {
            let costs = [pair.cost].into_iter().chain(self.costs(pair)).map(Value::from);
            self.names(pair).map(Value::from).into_iter().chain(costs).collect()
        };
        (header.collect(), self.ranked.iter().map(row).collect())
    }

    /// The drawing, as an SVG document.
    pub fn svg(&self) -> String {
        let [width, height] = [2.0 * PANEL[0], PANEL[1] + 70.0];
        let mut out = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#);
        put!(out, r#"viewBox="0 0 {width} {height}" class="scope"><title>{}</title>"#, text(&self.title()));
        put!(out, r##"<style>{}</style><rect width="100%" height="100%" fill="#fff"/>"##, drawing_style(self.listed()));
        for (side, panel) in self.panels().0.iter().enumerate() {
            let (left, id) = (side as f64 * PANEL[0], Escaped(&self.graphs[side].id, 56));
            put!(out, r#"<text x="{}" y="20" font-size="15" font-weight="600">{id}</text>"#, left + PANEL[0] / 2.0);
            put!(out, r#"<g transform="translate({left} 36)">{panel}</g>"#);
        }
        put!(
            out,
            r#"<text class="note" x="{}" y="{}" font-size="13">{}</text>"#,
            PANEL[0],
            height - 18.0,
            self.summary()
        );
        out + "</svg>\n"
    }

    /// The drawing and the costs, as an HTML page.
    pub fn html(&self) -> String {
        let (panels, colors) = self.panels();
        let mut out = format!("<p>{} Partners share a color, a part without one is gray, and ", self.summary());
        out +=
            r#"the costliest pairs are numbered. Point at one to pick it out.</p><div class="scope"><div class="two">"#;
        for (graph, panel) in self.graphs.iter().zip(panels) {
            put!(out, r#"<figure><svg role="img" viewBox="0 0 {} {}">{panel}</svg>"#, PANEL[0], PANEL[1]);
            put!(
                out,
                "<figcaption><div><b>{}</b></div>{}</figcaption></figure>",
                text(&graph.id),
                properties(graph, 3)
            );
        }
        let ([a, b], causes) = (self.graphs.map(|graph| Escaped(&graph.id, 30)), self.causes.iter().take(COLUMNS));
        put!(out, r#"</div><div class="wide"><table><tr><th>pair</th><th>{a}</th><th>{b}</th><th>cost</th>"#);
        causes.clone().for_each(|(cause, _)| put!(out, "<th>{}</th>", text(&heading(*cause))));
        put!(out, "</tr><tr><th>all</th><th></th><th></th><th>{}</th>", number(self.matching.distance));
        causes.for_each(|(_, total)| put!(out, "<th>{}</th>", number(*total)));
        for (rank, (pair, color)) in self.ranked.iter().zip(colors).take(LISTED).enumerate() {
            put!(out, "</tr>\n<tr class=\"p p{rank}\"><td><span style=\"color:{color}\"></span>{}</td>", rank + 1);
            self.names(pair).iter().for_each(|name| put!(out, "<td>{}</td>", text(name.as_deref().unwrap_or("none"))));
            put!(out, "<td>{}</td>", number(pair.cost));
            for cost in self.costs(pair).take(COLUMNS) {
                put!(out, "<td>{}</td>", if cost > 0.0 { number(cost) } else { String::new() });
            }
        }
        out += "</tr></table></div></div>";
        if self.ranked.len() > LISTED {
            put!(out, "<p>Not listed: {}.</p>", counted(self.ranked.len() - LISTED, "cheaper pair", "cheaper pairs"));
        }
        if self.causes.len() > COLUMNS {
            put!(
                out,
                "<p>Not listed: {}.</p>",
                counted(self.causes.len() - COLUMNS, "cheaper column", "cheaper columns")
            );
        }
        page(&self.title(), self.listed(), &out)
    }

    /// The distance, and how many pairs are alike, differ, or lack a partner.
    pub fn summary(&self) -> String {
        let alone = self.ranked.iter().filter(|pair| pair.a.is_none() || pair.b.is_none()).count();
        let alike = self.ranked.iter().filter(|pair| pair.a.and(pair.b).is_some() && pair.cost == 0.0).count();
        let (distance, differing) = (number(self.matching.distance), self.ranked.len() - alone - alike);
        format!(
            "Distance {distance}: {} alike, {differing} differing, {alone} unmatched.",
            counted(alike, "pair", "pairs")
        )
    }

    fn title(&self) -> String {
        format!("{} and {}", self.graphs[0].id, self.graphs[1].id)
    }

    fn listed(&self) -> usize {
        self.ranked.len().min(LISTED)
    }

    fn costs(&self, pair: &'a Pair) -> impl Iterator<Item = f64> {
        let own: HashMap<_, _> = shares(pair).collect();
        self.causes.iter().map(move |(cause, _)| own.get(cause).copied().unwrap_or(0.0))
    }

    /// The ends of each of a pair's parts, in corresponding order.
    fn ends(&self, pair: &Pair) -> [Option<[usize; 2]>; 2] {
        [(0, pair.a, false), (1, pair.b, pair.crossed)].map(|(side, part, crossed)| match part? {
            Part::Vertex(vertex) => Some([vertex; 2]),
            Part::Edge(edge) => {
                Some([crossed, !crossed].map(|end| self.graphs[side].ends()[edge][usize::from(end)] as usize))
            }
        })
    }

    fn names(&self, pair: &Pair) -> [Option<String>; 2] {
        [0, 1].map(|side| {
            let graph = self.graphs[side];
            let [u, v] = self.ends(pair)[side]?.map(|vertex| match graph.vertices().get(vertex, "element") {
                Some(element) if is_molecule(graph) => format!("{element}:{}", graph.vertex_id(vertex)),
                _ => graph.vertex_id(vertex).to_string(),
            });
            let joint = if self.directed { '→' } else { '–' };
            Some(if matches!([pair.a, pair.b][side], Some(Part::Edge(_))) { format!("{u} {joint} {v}") } else { u })
        })
    }

    /// The drawing of each graph, and the color of each pair.
    fn panels(&self) -> ([String; 2], Vec<String>) {
        let [first, mut second] = self.graphs.map(Scene::new);
        let matched = |(rank, pair): (usize, &&Pair)| {
            let [own, theirs] = self.ends(pair);
            Some((rank, own?.map(|end| first.points[end]), theirs?.map(|end| second.points[end])))
        };
        let mut matched: Vec<_> = self.ranked.iter().enumerate().filter_map(matched).collect();
        if second.is_free {
            let pairs = matched.iter().flat_map(|(_, own, theirs)| [0, 1].map(|end| [theirs[end], own[end]]));
            align(&mut second.points, &pairs.collect::<Vec<_>>());
        }
        // Colors run across the first graph, so a piece that stays together shows as the same run in the second.
        matched.sort_by(|(_, a, _), (_, b, _)| (a[0][0] + a[1][0]).total_cmp(&(b[0][0] + b[1][0])));
        let mut colors = vec![UNMATCHED.to_string(); self.ranked.len()];
        for (place, &(rank, ..)) in matched.iter().enumerate() {
            colors[rank] = rainbow(place as f64 / matched.len() as f64);
        }
        let mut marks = [Marks::new(), Marks::new()];
        for (rank, pair) in self.ranked.iter().enumerate() {
            let [a, b] = self.names(pair).map(|name| name.unwrap_or("none".into()));
            let mark = Mark {
                color: colors[rank].clone(),
                pair: (rank < LISTED).then_some(rank),
                is_tagged: rank < TAGGED && pair.cost > 0.0,
                title: format!("{a} with {b}: {}", number(pair.cost)),
            };
            for (marks, part) in marks.iter_mut().zip([pair.a, pair.b]) {
                marks.extend(part.map(|part| (part, mark.clone())));
            }
        }
        (
            [(&first, &marks[0]), (&second, &marks[1])].map(|(scene, marks)| draw(scene, marks, self.directed, PANEL)),
            colors,
        )
    }
}
