//! How well the region graphs of images find others of their class, beside a global color histogram.

mod histogram;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use edgematch::formats::{self, ReadOptions, Record, Regions, write_json};
use edgematch::{Compare, Graph, Preset, SchemaOptions, Snapshot, Store, Value};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use tempfile::TempDir;

use crate::figures::{Collection, FilterRow};
use crate::trees::Result;
use histogram::Histogram;

/// Precision is measured among this many hits.
pub const HITS: usize = 10;
/// The quality at which halved copies are saved, which is libjpeg's default.
const QUALITY: u8 = 75;

/// A folder of images whose sub-folders are their classes. Every image is a query.
#[derive(Debug)]
pub struct Pictures {
    files: Vec<PathBuf>,
    classes: Vec<Value>,
    /// Each image again as a JPEG of half its width and height.
    halved: Vec<PathBuf>,
    folder: PathBuf,
    scratch: TempDir,
}

/// The results of one extractor. All are shares from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Scores {
    /// The precision by edge matching.
    pub edges: f64,
    /// The precision by vertex matching.
    pub vertices: f64,
    /// The precision by best matches, under the mean.
    pub best_matches: f64,
    /// How often a halved copy finds its original first, by edge matching.
    pub halved: f64,
}

impl Pictures {
    /// Lists the images and saves their halved copies.
    pub fn open(folder: &Path) -> Result<Self> {
        let (mut files, mut classes, mut halved, scratch) = (Vec::new(), Vec::new(), Vec::new(), tempfile::tempdir()?);
        for record in formats::read(&[folder], &ReadOptions { regions: Regions::Paper, ..ReadOptions::default() }) {
            let Record { graph, origin } = record?;
            classes.push(graph.property("class").ok_or(format!("{origin} is in no sub-folder"))?.clone());
            let image = pixels(&origin.file)?;
            let half =
                imageops::resize(&image, image.width().div_ceil(2), image.height().div_ceil(2), FilterType::Lanczos3);
            let (copy, mut jpeg) = (scratch.path().join(format!("{}.jpg", files.len())), Vec::new());
            JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&half)?;
            std::fs::write(&copy, jpeg)?;
            halved.push(copy);
            files.push(origin.file.to_path_buf());
        }
        Ok(Self { files, classes, halved, folder: folder.into(), scratch })
    }

    /// The number of images.
    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Searches with every image under one extractor and the default preset.
    pub fn scores(&self, regions: Regions) -> Result<Scores> {
        let by_edges = self.load(regions, SchemaOptions::default())?;
        let by_vertices = self.load(regions, SchemaOptions::default().compare(Compare::Vertices))?;
        let graphs = by_edges.graphs().collect::<edgematch::Result<Vec<_>>>()?;
        let places: std::collections::HashMap<_, _> = graphs.iter().map(|graph| graph.id.clone()).zip(0..).collect();
        let nearest = |snapshot: &Snapshot, queries: &[Graph], k| -> Result<Vec<Vec<usize>>> {
            let answers = snapshot.search_batch(queries).nearest(k)?;
            Ok(answers.iter().map(|hits| hits.iter().map(|hit| places[&hit.id]).collect()).collect())
        };
        let matches = by_vertices.best_matches_batch(&graphs).top(HITS + 1)?;
        let matches: Vec<_> = matches.iter().map(|hits| hits.iter().map(|hit| places[&hit.id]).collect()).collect();
        let copies = edgematch::formats::read(&self.halved, &by_edges.read_options())
            .map(|record| Ok(record?.graph))
            .collect::<Result<Vec<_>>>()?;
        Ok(Scores {
            edges: precision(&self.classes, &nearest(&by_edges, &graphs, HITS + 1)?),
            vertices: precision(&self.classes, &nearest(&by_vertices, &graphs, HITS + 1)?),
            best_matches: precision(&self.classes, &matches),
            halved: found_first(&nearest(&by_edges, &copies, 1)?),
        })
    }

    /// The precision of a global HSV histogram, and how often a halved copy finds its original first by it.
    pub fn histogram_scores(&self) -> Result<(f64, f64)> {
        let all =
            |files: &[PathBuf]| files.iter().map(|file| Ok(Histogram::new(&pixels(file)?))).collect::<Result<Vec<_>>>();
        let originals = all(&self.files)?;
        let rank =
            |queries: &[Histogram]| Vec::from_iter(queries.iter().map(|query| query.nearest(&originals, HITS + 1)));
        Ok((precision(&self.classes, &rank(&originals)), found_first(&rank(&all(&self.halved)?))))
    }

    /// Kriegel and Schönauer's figure 5 under their extractor and preset, with every image as a query.
    pub fn filter_rates(&self) -> Result<[FilterRow; 3]> {
        let snapshot = self.load(Regions::Paper, SchemaOptions::default().preset(Preset::Paper))?;
        let path = self.scratch.path().join("graphs.jsonl");
        let mut lines = BufWriter::new(File::create(&path)?);
        for graph in snapshot.graphs() {
            write_json(&graph?, &mut lines)?;
        }
        lines.flush()?;
        Collection::load(&path, None, usize::MAX, snapshot.schema().clone().into())?.filter_rates()
    }

    fn load(&self, regions: Regions, schema: SchemaOptions) -> Result<Snapshot> {
        let store = Store::options().trees(false).temporary(schema)?;
        store.load(&[&self.folder]).regions(regions).run()?;
        Ok(store.snapshot()?)
    }
}

/// The milliseconds from decoded pixels to a graph for each of [`Regions::ALL`], on one thread: the mean over about
/// `sample` images spread evenly over the folder.
pub fn extraction_times(folder: &Path, sample: usize) -> Result<[f64; 3]> {
    let mut files = Vec::new();
    for class in folder.read_dir()? {
        for file in class?.path().read_dir()? {
            files.push(file?.path());
        }
    }
    files.sort();
    let step = files.len().div_ceil(sample.max(1)).max(1);
    let images = files.iter().step_by(step).map(|file| pixels(file)).collect::<Result<Vec<_>>>()?;
    let mut times = [0.0; 3];
    for (time, regions) in times.iter_mut().zip(Regions::ALL) {
        let started = Instant::now();
        for image in &images {
            std::hint::black_box(regions.extract(image.width(), image.height(), image)?);
        }
        *time = started.elapsed().as_secs_f64() * 1e3 / images.len() as f64;
    }
    Ok(times)
}

fn pixels(file: &Path) -> Result<RgbImage> {
    Ok(image::load_from_memory(&std::fs::read(file)?)?.into_rgb8())
}

/// The share of each query's first [`HITS`] hits, itself left out, that are of its class.
fn precision(classes: &[Value], rankings: &[Vec<usize>]) -> f64 {
    let relevant = |(query, hits): (usize, &Vec<usize>)| {
        hits.iter().filter(|&&hit| hit != query).take(HITS).filter(|&&hit| classes[hit] == classes[query]).count()
    };
    rankings.iter().enumerate().map(relevant).sum::<usize>() as f64 / (HITS * rankings.len()) as f64
}

fn found_first(rankings: &[Vec<usize>]) -> f64 {
    rankings.iter().enumerate().filter(|(query, hits)| hits.first() == Some(query)).count() as f64
        / rankings.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_not_its_own_hit() {
        let classes = Vec::from_iter((0..12).map(|place| Value::from(place < 6)));
        // The first query has five others of its class, and the second ranks one of them eleventh.
        let rankings = [Vec::from_iter(0..11), vec![0, 2, 3, 4, 6, 7, 8, 9, 10, 11, 5]];
        assert_eq!(precision(&classes, &rankings), 9.0 / 20.0);
        assert_eq!(found_first(&rankings), 0.5);
    }
}
