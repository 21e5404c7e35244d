//! Node-link JSON, as networkx writes it.

mod parse;
mod split;
mod value;
mod write;

pub use write::write_json;

use std::io::BufRead;

use crate::error::Fault;
use crate::format::{Format, Parsed, Piece, Pieces, pieces};
use crate::source::{Lines, Source, TextStream};

/// Graphs, or arrays of graphs, one after another and laid out in any way.
pub(crate) const JSON: Format = Format { name: "json", extensions: &["json"], looks_like, cut: cut_values };

/// One graph a line, so that even a line with unbalanced brackets costs only itself.
pub(crate) const JSONL: Format =
    Format { name: "jsonl", extensions: &["jsonl", "ndjson"], looks_like: |_| false, cut: cut_lines };

fn looks_like(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let object = head.strip_prefix(b"[").unwrap_or(head).trim_ascii_start().strip_prefix(b"{");
    object.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\""))
}

fn piece(text: Vec<u8>, line: u64) -> Piece {
    Piece::new(Some(line), text.len(), move || parse::graph(&text, line).map(Parsed::from))
}

fn cut_values(source: Source) -> Result<Pieces, Fault> {
    source.text().map(values)
}

fn values(text: TextStream) -> Pieces {
    let mut objects = split::Objects::new(text);
    pieces(move || Ok(objects.next()?.map(|(text, line)| piece(text, line))))
}

fn cut_lines(source: Source) -> Result<Pieces, Fault> {
    let mut text = source.text()?;
    if text.fill_buf()?.trim_ascii_start().starts_with(b"[") {
        return Ok(values(text));
    }
    let mut lines = Lines::new(text);
    Ok(pieces(move || {
        let mut text = Vec::new();
        Ok(lines.append_filled(&mut text)?.map(|line| piece(text, line)))
    }))
}
