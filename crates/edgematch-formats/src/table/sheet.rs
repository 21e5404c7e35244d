//! Delimited text as people save it: any usual separator, and titles above the header.

use std::cmp::Reverse;
use std::collections::VecDeque;

use csv_core::{ReadFieldResult, ReaderBuilder};
use edgematch_graph::Text;

use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::{Lines, TextStream, utf8};

const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// How far down the header may stand.
const TOP_LINES: usize = 40;

/// The names of a table's columns.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    /// Trimmed, and blank for a column without a name, such as the index that pandas writes.
    pub(crate) names: Vec<Text>,
    pub(crate) separator: u8,
}

impl Header {
    fn new(row: &Row, separator: u8) -> Self {
        let name =
            |cell: &str| if cell.starts_with("Unnamed: ") { "" } else { cell.trim_start_matches(['#', ' ']) }.into();
        // Between blanks, the mark that makes the header a comment stands in a cell of its own.
        let marks = usize::from(separator == b' ' && row.get(0) == "#");
        Self { names: row.cells().skip(marks).map(name).collect(), separator }
    }

    /// The column with the first of these names that the header has, in any letter case.
    pub(crate) fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.names.iter().position(|own| own.eq_ignore_ascii_case(name)))
    }

    /// The first column, if it has no name but others do.
    pub(crate) fn index(&self) -> Option<usize> {
        (self.names.first()?.is_empty() && self.named().next().is_some()).then_some(0)
    }

    /// The columns that have a name.
    pub(crate) fn named(&self) -> impl Iterator<Item = (usize, &Text)> {
        self.names.iter().enumerate().filter(|(_, name)| !name.is_empty())
    }

    /// The columns up to the last that has a name.
    fn width(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    /// Refuses a row that stops short, or has a value under no name. The first column may be an unnamed index.
    pub(crate) fn check(&self, row: &Row) -> Result<(), Fault> {
        let width = self.width();
        let is_stray = |(column, cell): &(usize, &str)| {
            !cell.is_empty() && self.names.get(*column).is_none_or(|name| name.is_empty())
        };
        let message = match row.cells().enumerate().skip(1).find(is_stray) {
            Some((column, cell)) => format!(
                "column {} holds {} but has no name; name it, or quote a cell that holds the separator",
                column + 1,
                excerpt(cell)
            ),
            None if row.ends.len() < width => {
                format!("the row {} has {} of the header's {width} cells", excerpt(row.get(0)), row.ends.len())
            }
            None => return Ok(()),
        };
        Err(Cause::Malformed(message).at(row.line))
    }

    fn check_names(&self) -> Result<(), Cause> {
        limits::check_table(1, self.names.len())?;
        let mut seen = foldhash::HashSet::default();
        match self.named().find(|(_, name)| !seen.insert(*name)) {
            Some((_, name)) => Err(Cause::Malformed(format!("two columns are named {}", excerpt(name)))),
            None => Ok(()),
        }
    }
}

/// The cells of one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    pub(crate) line: u64,
    text: Box<str>,
    ends: Box<[u32]>,
}

impl Row {
    /// The trimmed cell, which is empty past the row's end.
    pub(crate) fn get(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.get(start as usize..end as usize).unwrap_or_default().trim()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.get(column))
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The size in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.text.len() + self.ends.len()
    }
}

/// Splits lines into rows. A quoted cell may span lines.
struct Splitter {
    csv: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<u32>,
    in_cell: bool,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        Self {
            csv: ReaderBuilder::new().delimiter(separator).build(),
            text: Vec::new(),
            ends: Vec::new(),
            in_cell: false,
        }
    }

    /// Takes a line with its line feed, and tells whether that completes the row.
    fn feed(&mut self, mut line: &[u8]) -> bool {
        let mut len = self.text.len();
        self.text.resize(len + line.len(), 0);
        while !line.is_empty() {
            // A blank after a separator must not hide the quote that follows it.
            while !self.in_cell && line[0] == b' ' {
                line = &line[1..];
            }
            let (result, read, written) = self.csv.read_field(line, &mut self.text[len..]);
            (line, len) = (&line[read..], len + written);
            self.in_cell = !matches!(result, ReadFieldResult::Field { .. });
            if !self.in_cell {
                self.ends.push(len as u32);
            }
        }
        self.text.truncate(len);
        !self.in_cell
    }

    fn take(&mut self, line: u64) -> Result<Row, Fault> {
        let row = utf8(&self.text, line).map(|text| Row { line, text: text.into(), ends: self.ends[..].into() });
        self.text.clear();
        self.ends.clear();
        row
    }
}

/// A table's header, and the rows below it.
pub(crate) struct Sheet {
    pub(crate) header: Header,
    top: VecDeque<(u64, Vec<u8>)>,
    lines: Lines,
    splitter: Splitter,
    line: Vec<u8>,
}

/// What the top of a text holds.
pub(crate) enum Found {
    Sheet(Box<Sheet>),
    /// No line passes for the header. This is the first one.
    NoHeader(String),
    Nothing,
}

impl Sheet {
    /// Finds the header and the separator: the first of the widest lines near the top that pass a test.
    pub(crate) fn open(text: TextStream, tests: &[fn(&Header) -> bool]) -> Result<Found, Fault> {
        let (mut lines, mut top, mut bytes) = (Lines::new(text), VecDeque::new(), 0);
        while top.len() < TOP_LINES && bytes < limits::MAX_HEADER_BYTES {
            let mut line = Vec::new();
            let Some(number) = lines.append(&mut line)? else { break };
            line.push(b'\n');
            bytes += line.len();
            top.push_back((number, line));
        }
        let filled = || top.iter().enumerate().filter(|(_, (_, line))| !line.trim_ascii().is_empty());
        let Some((_, (number, first))) = filled().next() else { return Ok(Found::Nothing) };
        limits::check(first.len(), limits::MAX_HEADER_BYTES, "bytes for a header")
            .map_err(|cause| cause.at(*number))?;
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let mut splitter = Splitter::new(separator);
            for (place, (number, line)) in filled().filter(|(_, (_, line))| line.len() <= limits::MAX_HEADER_BYTES) {
                // Blanks separate only where nothing else does, and only at the very top, where no title can.
                let is_wordy = || line != first || line.iter().any(|byte| SEPARATORS[..4].contains(byte));
                if separator == b' ' && is_wordy() {
                    continue;
                }
                if splitter.feed(line) {
                    candidates.push((place, Header::new(&splitter.take(*number)?, separator)));
                } else {
                    splitter = Splitter::new(separator);
                }
            }
        }
        let passing = candidates.iter().filter(|(_, header)| tests.iter().any(|test| test(header)));
        let best = passing.min_by_key(|(place, header)| {
            (header.separator == b' ', Reverse(header.width()), *place, header.separator != b',')
        });
        let Some((place, header)) = best.cloned() else {
            return Ok(Found::NoHeader(excerpt(String::from_utf8_lossy(first).trim())));
        };
        header.check_names().map_err(|cause| cause.at(top[place].0))?;
        top.drain(..=place);
        let splitter = Splitter::new(header.separator);
        Ok(Found::Sheet(Box::new(Self { header, top, lines, splitter, line: Vec::new() })))
    }

    /// The next row that holds anything, and does not repeat the header as joined files do.
    pub(crate) fn next_row(&mut self) -> Result<Option<Row>, Fault> {
        let mut start = None;
        while let Some(number) = self.next_line()? {
            if start.is_none() && self.line.trim_ascii().is_empty() {
                continue;
            }
            let first = *start.get_or_insert(number);
            limits::check_record(self.splitter.text.len()).map_err(|cause| cause.at(first))?;
            if self.splitter.feed(&self.line) {
                let row = self.splitter.take(first)?;
                if !row.cells().all(str::is_empty) && !row.cells().eq(self.header.names.iter().map(Text::as_str)) {
                    return Ok(Some(row));
                }
                start = None;
            }
        }
        start.map_or(Ok(None), |line| Err(Cause::malformed("a quote opens here and is never closed").at(line)))
    }

    fn next_line(&mut self) -> Result<Option<u64>, Fault> {
        if let Some((number, line)) = self.top.pop_front() {
            self.line = line;
            return Ok(Some(number));
        }
        self.line.clear();
        let number = self.lines.append(&mut self.line)?;
        self.line.push(b'\n');
        Ok(number)
    }
}
