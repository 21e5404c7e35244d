//! SDF: molfiles, each followed by its data fields and `$$$$`.

use edgematch_graph::Graph;

use crate::error::{Cause, Fault, excerpt};
use crate::format::{Piece, Pieces, pieces};
use crate::limits;
use crate::molecule::chemistry::{Block, read_molfile};
use crate::molecule::is_counts_line;
use crate::source::{Lines, Source, utf8};
use crate::table::cell;

pub(super) const END: &str = "$$$$";

pub(crate) fn cut(source: Source) -> Result<Pieces, Fault> {
    let mut lines = Lines::new(source.text()?);
    let (mut text, mut record) = (Vec::new(), 0);
    Ok(pieces(move || {
        loop {
            text.clear();
            let (mut first, mut start) = (None, 0);
            while let Some(number) = lines.append(&mut text)? {
                first.get_or_insert(number);
                if text[start..].trim_ascii() == END.as_bytes() {
                    break;
                }
                text.push(b'\n');
                start = text.len();
            }
            let Some(first) = first else { return Ok(None) };
            if !text[..start].trim_ascii().is_empty() {
                record += 1;
                let (text, record) = (text[..start].to_vec(), record);
                let parse = move || parse(utf8(&text, first)?, first, record).map(Into::into);
                return Ok(Some(Piece::new(Some(first), start, parse)));
            }
        }
    }))
}

/// Reads the record at this position, which starts on line `first`.
pub(super) fn parse(text: &str, first: u64, record: u64) -> Result<Graph, Fault> {
    let mut block = Block { lines: text.trim_end().lines(), line: first - 1, record };
    let mut graph = read_molfile(&mut block)?;
    let mut fields = fields(&mut block).map_err(|cause| cause.at(block.line))?;
    // A table of hits shows only the first few properties.
    fields.sort_by_key(|(name, _)| !name.to_ascii_lowercase().contains("smiles"));
    for (name, text) in &fields {
        match (*name, text.trim()) {
            (_, "") => {}
            ("id", text) if graph.id.is_empty() || graph.id == text => graph.id = text.into(),
            (name, text) if name.eq_ignore_ascii_case("smiles") => graph.set_property("smiles", text),
            (name, text) => cell::value(text).into_iter().for_each(|value| graph.set_property(name, value)),
        }
    }
    Ok(graph)
}

/// Each field's name and lines. Fields of one name are joined.
fn fields<'a>(block: &mut Block<'a>) -> Result<Vec<(&'a str, String)>, Cause> {
    let (mut fields, mut current, mut after_blank) = (Vec::<(&str, String)>::new(), None, true);
    for line in block {
        if let Some(name) = field_name(line, after_blank) {
            let known = fields.iter().position(|(own, _)| *own == name);
            let place = *current.insert(known.unwrap_or(fields.len()));
            match known {
                Some(_) => fields[place].1 = format!("{}\n", fields[place].1.trim_end()),
                None => fields.push((name, String::new())),
            }
            limits::check_table(1, fields.len())?;
        } else if is_counts_line(line.as_bytes()) && current.is_none_or(|place| !is_molfile_field(fields[place].0)) {
            return Err(Cause::malformed("another molecule starts here, with no `$$$$` line before it"));
        } else if let Some(place) = current {
            fields[place].1.extend([line.trim_end(), "\n"]);
        } else if !line.trim().is_empty() {
            return Err(Cause::Malformed(format!("expected `> <NAME>` or `$$$$`, found {}", excerpt(line))));
        }
        after_blank = line.trim().is_empty();
    }
    Ok(fields)
}

/// Whether a field's name says that its value may be a molfile of its own.
fn is_molfile_field(name: &str) -> bool {
    ["molfile", "molblock", "ctab"].iter().any(|word| name.to_ascii_lowercase().contains(word))
}

/// The name in a field's header: `> <NAME>`, or a field number as in `> DT12`. A value, too, may start with `>`.
fn field_name(line: &str, after_blank: bool) -> Option<&str> {
    let rest = line.strip_prefix('>')?;
    let name = rest.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>'));
    name.map(|(name, _)| name).or(after_blank.then_some(rest)).map(str::trim)
}
