//! A page of hits or clusters, after figures 3 and 4 of Kriegel and Schönauer.

use edgematch::{Clustering, Graph, Hit, Match, Part, Result, Schema, Snapshot};

use crate::figure::{Mark, Marks, draw, rainbow};
use crate::layout::Point;
use crate::page::{counted, number, page, properties, text};
use crate::scene::Scene;

const CARD: Point = [220.0, 160.0];
/// The most queries or clusters in a page, and the most hits or members of each.
const SECTIONS: usize = 50;
const HITS: usize = 23;
const MEMBERS: usize = 12;
/// No more graphs are added to a page of this many bytes.
const BYTES: usize = 16 << 20;
/// How many of a query's components are picked out by pointing, and how many are numbered.
const LINKED: usize = 100;
const TAGGED: usize = 16;

/// An HTML page with a row of drawings for each query or cluster. However much is added, its size is bounded, and it
/// says what it leaves out.
///
/// ```
/// use edgematch::formats::molecule::from_smiles;
/// use edgematch::{SchemaOptions, Store};
/// use edgematch_report::Gallery;
///
/// let store = Store::temporary(SchemaOptions::default())?;
/// let mut batch = store.write()?;
/// batch.extend([from_smiles("CCO")?, from_smiles("CCCN")?])?;
/// batch.commit()?;
///
/// let (snapshot, query) = (store.snapshot()?, from_smiles("CCCO")?);
/// let mut gallery = Gallery::new("Like propanol", snapshot.schema());
/// gallery.add_hits(&query, &snapshot.search(&query).nearest(2)?)?;
/// assert_eq!(gallery.html().matches("<figure").count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gallery {
    title: String,
    directed: bool,
    body: String,
    sections: usize,
    /// How many queries came after the page was full.
    skipped: usize,
}

impl Gallery {
    /// An empty page for graphs that are compared under this schema.
    pub fn new(title: &str, schema: &Schema) -> Self {
        Self { title: title.into(), directed: schema.directed, body: String::new(), sections: 0, skipped: 0 }
    }

    /// Adds a query and its nearest graphs.
    pub fn add_hits<'a>(&mut self, query: &Graph, hits: impl IntoIterator<Item = &'a Hit>) -> Result<()> {
        let card = |hit: &Hit| Ok((hit.graph()?, hit.distance, Marks::new()));
        self.add_query(query, &Marks::new(), hits.into_iter().collect(), "distance", card)
    }

    /// Adds a query and its best matches, in which each component has the color of its partner in the query.
    pub fn add_matches<'a>(&mut self, query: &Graph, hits: impl IntoIterator<Item = &'a Match>) -> Result<()> {
        let count = query.vertices().len();
        let mark = |own: usize, title: String| Mark {
            color: rainbow(own as f64 / count as f64),
            pair: (own < LINKED).then_some(own),
            is_tagged: count <= TAGGED,
            title,
        };
        let card = |hit: &Match| {
            let (graph, mut marks) = (hit.graph()?, Marks::new());
            for (own, partner) in hit.partners()?.into_iter().enumerate() {
                let Some(partner) = partner else { continue };
                let (a, b) = (query.vertex_id(own), graph.vertex_id(partner.vertex));
                let title = format!("{a} with {b}: similarity {}", number(partner.similarity));
                marks.insert(Part::Vertex(partner.vertex), mark(own, title));
            }
            Ok((graph, hit.score, marks))
        };
        let own = (0..count).map(|own| (Part::Vertex(own), mark(own, query.vertex_id(own).to_string())));
        self.add_query(query, &own.collect(), hits.into_iter().collect(), "score", card)
    }

    /// Adds the largest clusters, each with its representative and members from all over it, and some of the noise.
    pub fn add_clusters(&mut self, snapshot: &Snapshot, clustering: &Clustering) -> Result<()> {
        let (clusters, mut members) = (&clustering.clusters, vec![Vec::new(); clustering.clusters.len() + 1]);
        for graph in &clustering.graphs {
            members[graph.cluster.unwrap_or(clusters.len())].push(graph);
        }
        let (all, found) =
            (counted(clustering.graphs.len(), "graph", "graphs"), counted(clusters.len(), "cluster", "clusters"));
        let (radius, noise) = (number(clustering.radius), members[clusters.len()].len());
        put!(self.body, "<p>{all} at radius {radius}: {found}, and {noise} as noise.</p>");
        let mut left_out = 0;
        for (place, members) in members.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            let lead = clusters.get(place).map(|cluster| &cluster.representative);
            if self.is_full() && lead.is_some() {
                left_out += 1;
                continue;
            }
            let name = if lead.is_some() { format!("Cluster {place}") } else { "Noise".into() };
            self.open(&name, &counted(members.len(), "graph", "graphs"));
            let others: Vec<_> = members.iter().filter(|member| Some(&member.id) != lead).collect();
            let room = others.len().min(MEMBERS - usize::from(lead.is_some()));
            let spread = (0..room).map(|step| others[step * others.len() / room]);
            let roles = spread.map(|member| (&member.id, if member.core || lead.is_none() { "" } else { "border" }));
            let mut shown = 0;
            for (id, role) in lead.map(|id| (id, "representative")).into_iter().chain(roles) {
                if self.body.len() < BYTES {
                    let graph = snapshot.get(id)?.ok_or_else(|| edgematch::Error::UnknownId { id: id.to_string() })?;
                    self.card(&graph, &Marks::new(), role, Some(id) == lead);
                    shown += 1;
                }
            }
            self.close(members.len() - shown);
        }
        if left_out > 0 {
            put!(self.body, "<p>Not shown: {}.</p>", counted(left_out, "smaller cluster", "smaller clusters"));
        }
        Ok(())
    }

    /// The page.
    pub fn html(&self) -> String {
        let mut body = self.body.clone();
        if self.skipped > 0 {
            put!(body, "<p>Not shown: {}.</p>", counted(self.skipped, "more query", "more queries"));
        }
        page(&self.title, LINKED, &body)
    }

    fn is_full(&self) -> bool {
        self.sections >= SECTIONS || self.body.len() >= BYTES
    }

    fn add_query<H>(
        &mut self,
        query: &Graph,
        marks: &Marks,
        hits: Vec<&H>,
        measure: &str,
        card: impl Fn(&H) -> Result<(Graph, f64, Marks)>,
    ) -> Result<()> {
        if self.is_full() {
            self.skipped += 1;
            return Ok(());
        }
        let cards = hits.iter().take(HITS).map(|hit| card(hit)).collect::<Result<Vec<_>>>()?;
        self.open(&query.id, &format!("{}, by {measure}", counted(hits.len(), "hit", "hits")));
        self.card(query, marks, "query", true);
        let mut shown = 0;
        for (graph, value, marks) in cards {
            if self.body.len() < BYTES {
                self.card(&graph, &marks, &number(value), false);
                shown += 1;
            }
        }
        self.close(hits.len() - shown);
        Ok(())
    }

    fn open(&mut self, name: &str, note: &str) {
        self.sections += 1;
        put!(self.body, r#"<section class="scope"><h2>{} <small>{note}</small></h2><div class="cards">"#, text(name));
    }

    fn close(&mut self, left_out: usize) {
        self.body += "</div>";
        if left_out > 0 {
            put!(self.body, "<p>Not shown: {}.</p>", counted(left_out, "more graph", "more graphs"));
        }
        self.body += "</section>\n";
    }

    fn card(&mut self, graph: &Graph, marks: &Marks, note: &str, is_lead: bool) {
        let (class, [width, height]) = (if is_lead { r#" class="lead""# } else { "" }, CARD);
        let (scene, id, none) = (Scene::new(graph), text(&graph.id), Marks::new());
        put!(self.body, "<figure{class}>");
        // Colored regions hide a photo, so it is shown plain above them.
        let is_hidden = scene.picture.is_some() && scene.regions.is_some() && !marks.is_empty();
        for marks in is_hidden.then_some(&none).into_iter().chain([marks]) {
            let drawing = draw(&scene, marks, self.directed, CARD);
            put!(self.body, r#"<svg role="img" viewBox="0 0 {width} {height}">{drawing}</svg>"#);
        }
        self.body += "<figcaption>";
        put!(self.body, r#"<div><b title="{id}">{id}</b><span>{note}</span></div>{}"#, properties(graph, 3));
        self.body += "</figcaption></figure>\n";
    }
}
