//! The distances of all pairs, in memory or as a NumPy file.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use edgematch_distance::{Encoded, Matcher};
use edgematch_graph::Text;
use edgematch_mtree::Candidate;
use edgematch_pages::IoContext;
use rayon::prelude::*;

use super::Collection;
use crate::index::units;
use crate::{Error, Result, Search};

/// The distance of every pair of graphs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DistanceMatrix {
    /// The graphs of the rows and of the columns, in insertion order.
    pub ids: Vec<Text>,
    /// The distances, row by row.
    pub values: Vec<f64>,
}

impl DistanceMatrix {
    /// The distances of the graph at this place in [`ids`](Self::ids).
    pub fn row(&self, place: usize) -> &[f64] {
        &self.values[place * self.ids.len()..][..self.ids.len()]
    }

    fn write_npy(&self, out: &mut impl Write) -> io::Result<()> {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({0}, {0}), }}", self.ids.len());
        // With the ten bytes before it and the line end, the header fills 128 bytes, which aligns the data.
        out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(out, "{header:117}")?;
        self.values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes()))
    }
}

impl Search<'_, Collection> {
    /// Computes each pair once. A matrix that cannot fit in memory is refused at once.
    pub fn matrix(&self) -> Result<DistanceMatrix> {
        self.tabulate(&self.scope.members_in_order()?)
    }

    /// Writes the matrix as a NumPy file of float64, and its ids as a JSON list in a file beside it, whose path it
    /// returns: `distances.ids.json` for `distances.npy`. A matrix that cannot fit is refused at once.
    pub fn write_matrix(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let (path, members) = (path.as_ref(), self.scope.members_in_order()?);
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        if bytes(members.len()) > u128::from(fs4::available_space(folder).during("write", path)?) {
            return Err(too_large(members.len(), "on the disk"));
        }
        // Unlike a plain temporary file, this one gets the permissions of any new file.
        let new =
            || tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path)).during("write", path);
        let (values, ids) = (new()?, new()?);
        let (matrix, ids_path) = (self.tabulate(&members)?, path.with_extension("ids.json"));

        let mut out = BufWriter::with_capacity(1 << 20, values.as_file());
        matrix.write_npy(&mut out).and_then(|()| out.flush()).during("write", path)?;
        drop(out);
        let names: Vec<&str> = matrix.ids.iter().map(Text::as_str).collect();
        let text = serde_json::to_string_pretty(&names).map_err(io::Error::from);
        text.and_then(|text| writeln!(ids.as_file(), "{text}")).during("write", &ids_path)?;
        values.persist(path).map_err(io::Error::from).during("write", path)?;
        ids.persist(&ids_path).map_err(io::Error::from).during("write", &ids_path)?;
        Ok(ids_path)
    }

    fn tabulate(&self, members: &[Candidate]) -> Result<DistanceMatrix> {
        let (scope, count, mut values) = (&self.scope, members.len(), Vec::<f64>::new());
        values.try_reserve_exact(count.saturating_mul(count)).map_err(|_| too_large(count, "in memory"))?;
        values.resize(count * count, 0.0);
        let (space, done, total) =
            (scope.snapshot.space(), AtomicU64::new(0), (count * count.saturating_sub(1) / 2) as u64);
        scope.snapshot.install(|| {
            let graphs = members
                .par_iter()
                .map(|&member| Ok(scope.encoded(member)?.merged()))
                .collect::<Result<Vec<Encoded>>>()?;
            let rows = values.par_chunks_mut(count.max(1)).enumerate().with_max_len(1);
            rows.try_for_each_init(Matcher::default, |matcher, (row, cells)| {
                for (cell, other) in cells.iter_mut().zip(&graphs).skip(row + 1) {
                    scope.control.check()?;
                    *cell = units(matcher.distance(space, &graphs[row], other, i64::MAX, scope.control.flag()))?
                        * space.unit();
                }
                let pairs = (count - row - 1) as u64;
                scope.control.report("comparing", done.fetch_add(pairs, Ordering::Relaxed) + pairs, total);
                Result::<()>::Ok(())
            })
        })?;
        // In bands, so that the columns that are read stay in the cache.
        for band in (0..count).step_by(32) {
            for column in 0..count.min(band + 32) {
                (band.max(column)..count.min(band + 32))
                    .for_each(|row| values[row * count + column] = values[column * count + row]);
            }
        }
        Ok(DistanceMatrix { ids: members.iter().map(|&member| scope.id(member)).collect::<Result<_>>()?, values })
    }
}

fn bytes(graphs: usize) -> u128 {
    8 * (graphs as u128).pow(2)
}

fn too_large(graphs: usize, place: &'static str) -> Error {
    Error::MatrixTooLarge { graphs, gigabytes: bytes(graphs) as f64 / 1e9, place }
}
