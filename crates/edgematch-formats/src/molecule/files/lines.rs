//! One SMILES a line: SMILES files, with or without a header, and tables with a SMILES column.

use std::io::BufRead;
use std::sync::Arc;

use edgematch_graph::{Graph, Text};

use crate::error::{Cause, Fault, excerpt};
use crate::format::{Piece, Pieces, pieces};
use crate::limits;
use crate::molecule::chemistry::read_smiles;
use crate::source::{Lines, Source, utf8};
use crate::table::cell::{self, Style};
use crate::table::lists_molecules;
use crate::table::sheet::{Found, Header, Sheet};

/// What may follow a SMILES text, none of which can be part of one.
const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// The graph of a SMILES text, after which only a CXSMILES extension may stand.
pub(super) fn molecule(text: &str) -> Result<Graph, Cause> {
    let extended = text.strip_suffix('|').and_then(|text| text.split_once(" |"));
    let mut graph = read_smiles(extended.map_or(text, |(smiles, _)| smiles.trim_end()))?;
    graph.set_property("smiles", text);
    Ok(graph)
}

/// A line's SMILES text with its extension, and the rest from the separator on.
fn split(line: &str) -> (&str, &str) {
    let end = line.bytes().position(|byte| SEPARATORS.contains(&byte.into())).unwrap_or(line.len());
    let extension = line[end..].strip_prefix(" |").and_then(|rest| rest.find('|')).map_or(0, |len| len + 3);
    let (smiles, rest) = line.split_at(end + extension);
    (unquoted(smiles), rest)
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// No SMILES text starts with `#`, so such a line is a comment. A spreadsheet writes an empty row as separators.
fn is_content(line: &[u8]) -> bool {
    line.iter().find(|&&byte| !SEPARATORS.contains(&byte.into())).is_some_and(|&first| first != b'#')
}

fn top_lines(head: &str) -> impl Iterator<Item = &str> {
    head.split(['\n', '\r']).map(str::trim).filter(|line| is_content(line.as_bytes()))
}

/// The line that names a SMILES column, if one comes before the first molecule.
fn header_line(head: &str) -> Option<&str> {
    let above = top_lines(head).take_while(|line| molecule(split(line).0).is_err());
    above.filter(|line| line.to_ascii_lowercase().contains("smiles")).last()
}

/// Prose can pass for SMILES (`I`, `CO`), so several lines must, and one of them with at least three atoms.
pub(crate) fn looks_like(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let is_header = |line: &&str| split(line).0.eq_ignore_ascii_case("smiles");
    let lines = top_lines(&head).skip_while(is_header).take(3);
    let sizes: Option<Vec<_>> = lines.map(|line| Some(molecule(split(line).0).ok()?.vertices().len())).collect();
    sizes.is_some_and(|sizes| sizes.iter().any(|&atoms| atoms >= 3))
}

pub(crate) fn cut(source: Source) -> Result<Pieces, Fault> {
    let mut text = source.text()?;
    let header = header_line(&String::from_utf8_lossy(text.fill_buf()?)).map(String::from);
    let Some(header) = header else { return Ok(cut_lines(Lines::new(text), |line| Ok(titled(line)?))) };
    if header.contains(&SEPARATORS[1..]) {
        return match Sheet::open(text, &[lists_molecules])? {
            Found::Sheet(sheet) => from_sheet(*sheet),
            _ => Err(no_column().into()),
        };
    }
    let (mut lines, mut line) = (Lines::new(text), Vec::new());
    while lines.append_filled(&mut line)?.is_some() && line.trim_ascii() != header.as_bytes() {
        line.clear();
    }
    let names = header.split_whitespace().map(|name| unquoted(name).into()).collect();
    let columns = Arc::new(Columns::new(Header { names, separator: b' ' })?);
    Ok(cut_lines(lines, move |line| {
        let (mut cells, mut rest) = (Vec::new(), line);
        // The last column takes the rest of the line, as a name with blanks needs.
        while cells.len() + 1 < columns.header.names.len() && !rest.is_empty() {
            let (cell, after) = match cells.len() == columns.smiles {
                true => split(rest),
                false => rest.split_once([' ', '\t']).unwrap_or((rest, "")),
            };
            cells.push(cell);
            rest = after.trim_start();
        }
        cells.push(rest);
        Ok(columns.graph(|column| cells.get(column).map_or("", |cell| unquoted(cell)))?)
    }))
}

fn cut_lines(mut lines: Lines, parse: impl Fn(&str) -> Result<Graph, Fault> + Clone + Send + 'static) -> Pieces {
    pieces(move || {
        let mut line = Vec::new();
        while let Some(number) = lines.append(&mut line)? {
            if is_content(&line) {
                let (weight, parse) = (line.len(), parse.clone());
                let parse = move || parse(utf8(&line, number)?.trim()).map(Into::into);
                return Ok(Some(Piece::new(Some(number), weight, parse)));
            }
            line.clear();
        }
        Ok(None)
    })
}

/// A line under no header: the SMILES text and a title. After tabs, commas or semicolons more columns may follow.
fn titled(line: &str) -> Result<Graph, Cause> {
    let (smiles, rest) = split(line);
    let mut graph = molecule(smiles)?;
    let rest = rest.trim_start_matches(' ');
    let (separator, rest) = match rest.chars().next() {
        Some(first) if SEPARATORS.contains(&first) => (first, &rest[1..]),
        _ => ('\t', rest),
    };
    let mut is_quoted = false;
    let cells = rest.split(|next| {
        is_quoted ^= next == '"' && separator != '\t';
        next == separator && !is_quoted
    });
    for (text, column) in cells.map(|text| unquoted(text.trim())).zip(2..) {
        limits::check_table(1, column)?;
        if column == 2 {
            graph.id = text.into();
        } else if let Some(value) = cell::value(text) {
            graph.set_property(&format!("column{column}"), value);
        }
    }
    Ok(graph)
}

pub(crate) fn from_sheet(mut sheet: Sheet) -> Result<Pieces, Fault> {
    let columns = Arc::new(Columns::new(sheet.header.clone())?);
    Ok(pieces(move || {
        let (Some(row), columns) = (sheet.next_row()?, columns.clone()) else { return Ok(None) };
        Ok(Some(Piece::new(Some(row.line), row.weight(), move || {
            columns.header.check(&row)?;
            Ok(From::from(columns.graph(|column| row.get(column))?))
        })))
    }))
}

fn no_column() -> Cause {
    Cause::malformed("the header has no column named SMILES")
}

/// What a header says of each column.
struct Columns {
    header: Header,
    smiles: usize,
    id: Option<usize>,
}

impl Columns {
    fn new(header: Header) -> Result<Self, Cause> {
        limits::check_table(1, header.names.len())?;
        let first =
            |test: fn(&str) -> bool| header.names.iter().position(|name: &Text| test(&name.to_ascii_lowercase()));
        let smiles =
            header.find(&["smiles"]).or_else(|| first(|name| name.contains("smiles"))).ok_or_else(no_column)?;
        let id = header.find(&["id"]).or_else(|| first(|name| name.ends_with("_id") || name.ends_with(" id")));
        let id = id.or_else(|| header.find(&["cid", "idnumber", "title", "name"])).filter(|&id| id != smiles);
        Ok(Self { header, smiles, id })
    }

    fn graph<'a>(&self, cell: impl Fn(usize) -> &'a str) -> Result<Graph, Cause> {
        if cell(self.smiles).is_empty() {
            return Err(Cause::Malformed(format!("the column {} is empty", excerpt(&self.header.names[self.smiles]))));
        }
        let mut graph = molecule(cell(self.smiles))?;
        for (column, name) in self.header.named().filter(|(column, _)| *column != self.smiles) {
            let text = cell(column);
            if Some(column) == self.id {
                graph.id = text.into();
                if !text.is_empty() && !["id", "title"].iter().any(|own| name.eq_ignore_ascii_case(own)) {
                    graph.set_property(name, text);
                }
            } else if self.header.separator != b',' && text.contains(',') {
                // Rows stream, so a cell alone must tell whether its comma is a decimal mark.
                let mut style = Style::default();
                style.note(text);
                graph.set_property(name, style.value(text, name, self.header.separator)?);
            } else if let Some(value) = cell::value(text) {
                graph.set_property(name, value);
            }
        }
        Ok(graph)
    }
}
