use std::num::NonZeroUsize;

use edgematch::{Clustering, Membership};

use crate::context::Context;
use crate::failure::Result;
use crate::output::{Format, Output, count};
use crate::question::{WhereArgs, radius};
use crate::report::GalleryArgs;
use crate::source::SourceArgs;

/// Find clusters by density (DBSCAN); a table lists the clusters, JSON and CSV list every graph
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch cluster molecules.em
  edgematch cluster molecules.em --radius 6 --min-points 10 --format csv")]
pub struct Cluster {
    #[command(flatten)]
    source: SourceArgs,
    /// Graphs at a distance of at most R are neighbors [default: chosen from the data]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = radius, help_heading = None::<&str>)]
    radius: Option<f64>,
    /// A graph with M neighbors, itself included, is a core graph
    #[arg(long, value_name = "M", default_value = "5", help_heading = None::<&str>)]
    min_points: NonZeroUsize,
    #[command(flatten, next_help_heading = None)]
    only: WhereArgs,
    #[command(flatten)]
    gallery: GalleryArgs,
}

impl Cluster {
    pub fn run(self, context: &mut Context) -> Result {
        let snapshot = self.source.open(context, false)?;
        let graphs = self.only.narrow(snapshot.mine()).control(&context.control);
        let clustering = graphs.cluster(self.radius, self.min_points.get())?;
        if self.radius.is_none() {
            context.console.note(format_args!("Chose the radius {}; --radius sets another", clustering.radius));
        }
        if let Some(mut report) = self.gallery.start("Clusters", self.source.path(), &snapshot) {
            report.gallery.add_clusters(&snapshot, &clustering)?;
            report.finish(&context.console)?;
        }
        match context.out.format {
            Format::Table => list_clusters(&mut context.out, &clustering),
            Format::Json | Format::Csv => list_graphs(&mut context.out, &clustering),
        }
    }
}

fn list_clusters(out: &mut Output, Clustering { clusters, graphs, .. }: &Clustering) -> Result {
    let rows = clusters.iter().enumerate();
    let rows = rows.map(|(number, own)| vec![number.into(), own.size.into(), own.representative.clone().into()]);
    if !clusters.is_empty() {
        out.rows(&["cluster", "size", "representative"], &rows.collect::<Vec<_>>())?;
    }
    let noise = graphs.iter().filter(|graph| graph.cluster.is_none()).count();
    out.caption(&format!(
        "{}, and {noise} of {} as noise",
        count(clusters.len(), "cluster"),
        count(graphs.len(), "graph")
    ))
}

fn list_graphs(out: &mut Output, Clustering { clusters, graphs, .. }: &Clustering) -> Result {
    let header = ["id", "cluster", "core", "size", "representative"];
    let row = |Membership { id, cluster, core, .. }: &Membership| {
        let (size, representative) = cluster.map(|at| (clusters[at].size, clusters[at].representative.clone())).unzip();
        vec![id.clone().into(), (*cluster).into(), (*core).into(), size.into(), representative.into()]
    };
    out.rows(&header, &[])?;
    graphs.chunks(4096).try_for_each(|chunk| out.rows(&header, &chunk.iter().map(row).collect::<Vec<_>>()))
}
