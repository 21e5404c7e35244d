//! One file of a TUDataset, and one graph's rows of it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use edgematch_graph::{Text, Value};

use super::layout::{self, Block};
use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::rows::Columns;
use crate::source::{Lines, open_text, utf8};

/// The cells of a row. A comma yields to a semicolon or a tab, so that a decimal comma is refused and not split.
pub(super) fn cells(row: &str) -> impl Iterator<Item = &str> {
    let row = row.trim_ascii();
    let has = |byte| row.bytes().any(|own| own == byte);
    let tabs_part_cells = || has(b'\t') && !row.contains(",\t");
    let separator = if has(b';') {
        ';'
    } else if tabs_part_cells() {
        '\t'
    } else if has(b',') {
        ','
    } else {
        ' '
    };
    let cells = row.split([separator]).filter(move |cell| separator != ' ' || !cell.is_empty()).map(str::trim_ascii);
    cells.map(|cell| cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim_ascii))
}

/// A whole number that is written as a float, as NumPy writes every number unless told otherwise.
pub(super) fn whole_float(cell: &str) -> Option<i64> {
    let number: f64 = cell.parse().ok()?;
    (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
}

/// Visits every row of a file, without counting its bytes as progress.
pub(super) fn each_row(path: &Path, mut visit: impl FnMut(&str) -> Result<(), Cause>) -> Result<(), Fault> {
    let mut scan = || {
        let (mut lines, mut row) = (Lines::new(open_text(path, Arc::default())?), Vec::new());
        while let Some(line) = lines.append_filled(&mut row)? {
            visit(utf8(&row, line)?).map_err(|cause| cause.at(line))?;
            row.clear();
        }
        Ok(())
    };
    scan().map_err(|fault: Fault| fault.in_file(&path.into()))
}

pub(super) struct Part {
    pub(super) path: Arc<Path>,
    pub(super) rows: u64,
    /// The number of cells in the first row, and so in every row.
    width: usize,
    lines: Lines,
    /// The rows with their line numbers, if they had to be sorted.
    sorted: Option<std::vec::IntoIter<(Vec<u8>, u64)>>,
}

impl Part {
    pub(super) fn open(path: &Path, progress: &Arc<AtomicU64>) -> Result<Self, Fault> {
        let (path, mut rows, mut width) = (Arc::<Path>::from(path), 0, 0);
        each_row(&path, |row| {
            if rows == 0 {
                width = cells(row).count();
            }
            rows += 1;
            limits::check_table(1, width)
        })?;
        let text = open_text(&path, progress.clone()).map_err(|fault| fault.in_file(&path))?;
        Ok(Self { path, rows, width, lines: Lines::new(text), sorted: None })
    }

    pub(super) fn expect_rows(&self, expected: u64, other: &Path) -> Result<(), Fault> {
        if self.rows == expected {
            return Ok(());
        }
        let other = other.file_name().unwrap_or_default().display().to_string();
        Err(Fault::from(Cause::RowCount { found: self.rows, expected, other }).in_file(&self.path))
    }

    /// Reads the file into memory and orders its rows by these keys, keeping the order of equals.
    pub(super) fn sort_by(&mut self, keys: &[usize]) -> Result<(), Fault> {
        let mut rows = Vec::with_capacity(keys.len());
        for key in keys {
            let mut row = Vec::new();
            let line = self.append(&mut row)?;
            rows.push((key, (row, line)));
        }
        rows.sort_by_key(|&(key, _)| key);
        self.sorted = Some(rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>().into_iter());
        Ok(())
    }

    /// The next `rows` rows.
    pub(super) fn take(&mut self, rows: u64) -> Result<Chunk, Fault> {
        limits::check_table(rows as usize, self.width).map_err(|cause| Fault::from(cause).in_file(&self.path))?;
        let (mut text, mut places) = (Vec::new(), Vec::with_capacity(rows as usize));
        for _ in 0..rows {
            let (start, line) = (text.len(), self.append(&mut text)?);
            places.push((start..text.len(), line));
        }
        Ok(Chunk { path: self.path.clone(), width: self.width, text, places })
    }

    fn append(&mut self, out: &mut Vec<u8>) -> Result<u64, Fault> {
        let line = match &mut self.sorted {
            Some(rows) => Ok(rows.next().map(|(row, line)| {
                out.extend(row);
                line
            })),
            None => self.lines.append_filled(out),
        };
        let changed = || Cause::malformed("the file changed while it was read").into();
        line.and_then(|line| line.ok_or_else(changed)).map_err(|fault| fault.in_file(&self.path))
    }
}

/// Rows of one file.
pub(super) struct Chunk {
    path: Arc<Path>,
    width: usize,
    text: Vec<u8>,
    /// Each row's bytes and line number.
    places: Vec<(std::ops::Range<usize>, u64)>,
}

impl Chunk {
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + self.places.len()
    }

    pub(super) fn ends(&self, block: &Block) -> Result<Vec<[u32; 2]>, Fault> {
        let mut ends = Vec::with_capacity(self.places.len());
        self.each_row(|row| {
            let [source, target] = layout::ends(row)?;
            ends.push([block.position(source)?, block.position(target)?]);
            Ok(())
        })?;
        Ok(ends)
    }

    /// Columns of text, named `name`, `name1`, `name2` and so on.
    pub(super) fn labels(&self, name: &str) -> Result<Columns, Fault> {
        let name = |place| if place == 0 { name.into() } else { format!("{name}{place}").into() };
        self.columns(name, |cell, _| {
            let whole = cell.contains('.').then(|| whole_float(cell)).flatten();
            Ok(whole.map_or_else(|| cell.into(), |whole| whole.to_string().into()))
        })
    }

    /// Columns of numbers, named `a0`, `a1` and so on.
    pub(super) fn numbers(&self) -> Result<Columns, Fault> {
        let number = |cell: &str, name: &str| match cell.parse::<f64>() {
            Ok(number) if number.is_infinite() => Err(Cause::Infinite(name.into())),
            Ok(number) => Ok((!number.is_nan()).then_some(number).into()),
            Err(_) => Err(Cause::Malformed(format!("expected a number for `{name}`, found {}", excerpt(cell)))),
        };
        self.columns(|place| format!("a{place}").into(), number)
    }

    fn columns(
        &self,
        name: impl Fn(usize) -> Text,
        parse: impl Fn(&str, &str) -> Result<Value, Cause>,
    ) -> Result<Columns, Fault> {
        let mut columns: Columns =
            (0..self.width).map(|place| (name(place), Vec::with_capacity(self.places.len()))).collect();
        self.each_row(|row| {
            let mut count = 0;
            for cell in cells(row) {
                if let Some((name, values)) = columns.get_mut(count) {
                    values.push((!cell.is_empty()).then(|| parse(cell, name)).transpose()?);
                }
                count += 1;
            }
            if count != self.width {
                return Err(Cause::Malformed(format!("the row has {count} values, but the first has {}", self.width)));
            }
            Ok(())
        })?;
        Ok(columns)
    }

    fn each_row(&self, mut visit: impl FnMut(&str) -> Result<(), Cause>) -> Result<(), Fault> {
        let visited = self.places.iter().try_for_each(|(bytes, line)| {
            visit(utf8(&self.text[bytes.clone()], *line)?).map_err(|cause| cause.at(*line))
        });
        visited.map_err(|fault| fault.in_file(&self.path))
    }
}
