//! TUDataset: all graphs of a set `DS` side by side in the files `DS_A.txt`, `DS_graph_indicator.txt` and others.
//!
//! A first pass checks that the files agree and finds how many rows each graph has. A second deals the rows out.

mod layout;
mod part;

use std::path::{Path, PathBuf};

use edgematch_graph::Text;

use crate::error::{Cause, Fault};
use crate::format::{Format, Parsed, Piece, Pieces, pieces};
use crate::source::Source;
use crate::{limits, rows, walk};
use layout::{Block, Layout};
use part::{Chunk, Part};

pub(crate) const FORMAT: Format = Format { name: "tudataset", extensions: &[], looks_like: |_| false, cut };

const INDICATOR: &str = "graph_indicator";
const ADJACENCY: &str = "A";
/// The optional files of labels and of numbers, for graphs, vertices and edges.
const GRAPH_PARTS: [&str; 2] = ["graph_labels", "graph_attributes"];
const VERTEX_PARTS: [&str; 2] = ["node_labels", "node_attributes"];
const EDGE_PARTS: [&str; 2] = ["edge_labels", "edge_attributes"];

fn part_names() -> impl Iterator<Item = &'static str> {
    [[INDICATOR, ADJACENCY], GRAPH_PARTS, VERTEX_PARTS, EDGE_PARTS].into_iter().flatten()
}

/// The file of one part of a set, whose path is `FOLDER/DS`.
fn file(set: &Path, part: &str) -> Option<PathBuf> {
    let spellings = [format!("_{part}"), format!("_{}", part.to_lowercase()), format!("_{}", part.to_uppercase())];
    let endings = [".txt", ".txt.gz", ".TXT", ".TXT.GZ", ".txt.GZ", ".TXT.gz"];
    let names =
        spellings.iter().flat_map(|part| endings.map(|ending| [set.as_os_str(), part.as_ref(), ending.as_ref()]));
    names.map(|name| PathBuf::from(std::ffi::OsString::from_iter(name))).find(|file| file.is_file())
}

/// All files of a set.
pub(crate) fn files(set: &Path) -> impl Iterator<Item = PathBuf> {
    part_names().filter_map(|part| file(set, part))
}

/// The set that a file is a part of.
pub(crate) fn set_of(path: &Path) -> Option<PathBuf> {
    let name = walk::unzipped(path).to_str()?;
    let lowercase = name.to_ascii_lowercase();
    let stem = lowercase.strip_suffix(".txt")?;
    let prefix = part_names().find_map(|part| stem.strip_suffix(&part.to_lowercase())?.strip_suffix('_'))?;
    let set = path.with_file_name(&name[..prefix.len()]);
    // `notes_a.txt` alone makes no set.
    (part_names().filter(|&part| part != ADJACENCY).any(|part| file(&set, part).is_some())).then_some(set)
}

fn cut(source: Source) -> Result<Pieces, Fault> {
    let required = |part| {
        let name = source.path.file_name().unwrap_or_default().display();
        file(&source.path, part)
            .ok_or_else(|| Cause::Malformed(format!("a TUDataset needs the file {name}_{part}.txt")))
    };
    let (indicator, adjacency) = (required(INDICATOR)?, required(ADJACENCY)?);
    let layout = Layout::scan(&indicator, &adjacency)?;
    let open = |parts: [&str; 2]| -> Result<[Option<Part>; 2], Fault> {
        let [labels, numbers] =
            parts.map(|part| file(&source.path, part).map(|file| Part::open(&file, &source.progress)));
        Ok([labels.transpose()?, numbers.transpose()?])
    };
    let (mut graphs, mut vertices, mut edges) = (open(GRAPH_PARTS)?, open(VERTEX_PARTS)?, open(EDGE_PARTS)?);
    let mut ends = Part::open(&adjacency, &source.progress)?;
    source.progress.fetch_add(indicator.metadata()?.len(), std::sync::atomic::Ordering::Relaxed);

    vertices.iter().flatten().try_for_each(|part| part.expect_rows(layout.vertices, &indicator))?;
    edges.iter().flatten().try_for_each(|part| part.expect_rows(ends.rows, &adjacency))?;
    let count = graph_count(&layout, &graphs, &indicator)?;
    if !layout.edges_are_grouped {
        let owners = layout.owners(&adjacency)?;
        edges.iter_mut().flatten().chain([&mut ends]).try_for_each(|part| part.sort_by(&owners))?;
    }

    let (name, directed) = (source.name, source.options.directed);
    let (mut numbers, mut blocks) = (1..=count, layout.blocks.into_iter().peekable());
    Ok(pieces(move || {
        let Some(number) = numbers.next() else { return Ok(None) };
        let block = blocks.next_if(|block| block.graph == number).unwrap_or_default();
        let rows = GraphRows {
            id: if name.is_empty() { number.to_string() } else { format!("{name}#{number}") }.into(),
            graph: take(&mut graphs, 1)?,
            vertices: take(&mut vertices, block.vertices)?,
            edges: take(&mut edges, block.edges)?,
            ends: ends.take(block.edges)?,
            block,
        };
        let chunks = [&rows.graph, &rows.vertices, &rows.edges].into_iter().flatten().flatten().chain([&rows.ends]);
        let weight = chunks.map(Chunk::bytes).sum();
        limits::check_record(weight)?;
        Ok(Some(Piece::new(None, weight, move || rows.parse(directed))))
    }))
}

/// A graph without vertices has no row in the indicator, so only a file with a row for each graph shows the last ones.
fn graph_count(layout: &Layout, parts: &[Option<Part>; 2], indicator: &Path) -> Result<u64, Fault> {
    let last = layout.blocks.last().map_or(0, |block| block.graph);
    let Some(longest) = parts.iter().flatten().max_by_key(|part| part.rows) else {
        let gaps = usize::try_from(last - layout.blocks.len() as u64).unwrap_or(usize::MAX);
        limits::check(gaps, limits::MAX_GAPS, "graph numbers that the indicator skips")?;
        return Ok(last);
    };
    let (count, witness) = if longest.rows > last { (longest.rows, &*longest.path) } else { (last, indicator) };
    parts.iter().flatten().try_for_each(|part| part.expect_rows(count, witness))?;
    Ok(count)
}

fn take([labels, numbers]: &mut [Option<Part>; 2], rows: u64) -> Result<[Option<Chunk>; 2], Fault> {
    let take = |part: &mut Option<Part>| part.as_mut().map(|part| part.take(rows)).transpose();
    Ok([take(labels)?, take(numbers)?])
}

/// One graph's rows from every file.
struct GraphRows {
    id: Text,
    block: Block,
    graph: [Option<Chunk>; 2],
    vertices: [Option<Chunk>; 2],
    edges: [Option<Chunk>; 2],
    ends: Chunk,
}

impl GraphRows {
    fn parse(self, directed: bool) -> Result<Parsed, Fault> {
        let vertices = rows::table(self.block.vertices as usize, columns(&self.vertices, "label")?);
        let ends = self.ends.ends(&self.block)?;
        let mut parsed = rows::graph(self.id, vertices, ends, columns(&self.edges, "label")?, directed)?;
        // Every set numbers its graphs from 1, so the number must not replace a graph of another set.
        parsed.graph.id_is_generated = true;
        for (name, cells) in columns(&self.graph, "class")? {
            cells.into_iter().flatten().for_each(|value| parsed.graph.set_property(&name, value));
        }
        Ok(parsed)
    }
}

fn columns([labels, numbers]: &[Option<Chunk>; 2], label: &str) -> Result<rows::Columns, Fault> {
    let mut columns = labels.as_ref().map_or(Ok(Vec::new()), |chunk| chunk.labels(label))?;
    columns.extend(numbers.as_ref().map_or(Ok(Vec::new()), Chunk::numbers)?);
    Ok(columns)
}
