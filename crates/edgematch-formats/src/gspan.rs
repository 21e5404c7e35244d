//! gSpan text: `t # ID`, then `v ID LABEL` and `e SOURCE TARGET LABEL` lines.

use edgematch_graph::Value;

use crate::error::{Cause, Fault, excerpt};
use crate::format::{Format, Parsed, Piece, Pieces, pieces};
use crate::source::{Lines, Source, utf8};
use crate::vertex_ids::VertexIds;
use crate::{limits, rows};

pub(crate) const FORMAT: Format = Format { name: "gspan", extensions: &["gspan", "lg"], looks_like, cut };

/// The header with which gSpan's own files end.
const END: [&str; 3] = ["t", "#", "-1"];

fn is_content(line: &[u8]) -> bool {
    !matches!(line.trim_ascii_start(), [] | [b'#' | b'%', ..])
}

fn is_header(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b't' | b'T'] | [b't' | b'T', b' ' | b'\t' | b'#', ..])
}

fn looks_like(head: &[u8]) -> bool {
    let mut lines = head.split(|byte| b"\r\n".contains(byte)).filter(|line| is_content(line));
    lines.next().is_some_and(|line| {
        is_header(line) && matches!(line.trim_ascii()[1..].trim_ascii_start(), [] | [b'#' | b'0'..=b'9', ..])
    })
}

fn cut(source: Source) -> Result<Pieces, Fault> {
    let directed = source.options.directed;
    let mut lines = Lines::new(source.text()?);
    // The graph being gathered, and its first line once it has one.
    let (mut text, mut first) = (Vec::new(), None);
    Ok(pieces(move || {
        loop {
            let start = text.len();
            let number = lines.append(&mut text)?;
            let ends_graph = number.is_none() || is_header(&text[start..]);
            text.push(b'\n');
            match first {
                None if number.is_none() => return Ok(None),
                None if is_content(&text) => first = number,
                None => text.clear(),
                Some(line) if ends_graph => {
                    let graph = text[..start].to_vec();
                    text.drain(..start);
                    first = number;
                    if !is_end(&graph) {
                        return Ok(Some(Piece::new(Some(line), start, move || parse(&graph, line, directed))));
                    }
                }
                Some(_) => {}
            }
        }
    }))
}

fn is_end(graph: &[u8]) -> bool {
    let lines = graph.split(|&byte| byte == b'\n').filter(|line| is_content(line));
    let mut words = lines.flat_map(|line| line.split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty());
    END.iter().all(|end| words.next().is_some_and(|word| word.eq_ignore_ascii_case(end.as_bytes())))
        && words.next().is_none()
}

fn vertex_id(word: &str) -> Value {
    word.parse::<i64>().map_or_else(|_| word.into(), Value::from)
}

fn parse(text: &[u8], first: u64, directed: bool) -> Result<Parsed, Fault> {
    let mut lines = utf8(text, first)?.lines().zip(first..);
    let header = lines.next().map_or("", |(header, _)| header.trim_ascii());
    if !is_header(header.as_bytes()) {
        return Err(Cause::Malformed(format!("a graph must start with `t # ID`, not {}", excerpt(header))).into());
    }
    let title = header[1..].trim_ascii_start();
    let title = title.strip_prefix('#').unwrap_or(title).trim_ascii_start();
    let (id, note) = title.split_once([' ', '\t']).unwrap_or((title, ""));

    let mut ids = VertexIds::default();
    let (mut vertex_labels, mut edge_labels, mut named_ends) = (Vec::new(), Vec::new(), Vec::new());
    for (line, number) in lines.filter(|(line, _)| is_content(line.as_bytes())) {
        let mut words = line.split_ascii_whitespace();
        match std::array::from_fn(|_| words.next()) {
            [Some("v" | "V"), Some(id), label, None, _] => {
                ids.push(Some(vertex_id(id))).map_err(|cause| cause.at(number))?;
                vertex_labels.push(label.map(Value::from));
            }
            [Some("e" | "E"), Some(source), Some(target), label, None] => {
                named_ends.push((source, target, number));
                edge_labels.push(label.map(Value::from));
            }
            _ => {
                let message = format!("expected `v ID LABEL` or `e SOURCE TARGET LABEL`, found {}", excerpt(line));
                return Err(Cause::Malformed(message).at(number));
            }
        }
    }
    limits::check_table(vertex_labels.len().max(edge_labels.len()), 1)?;
    let mut ends = Vec::with_capacity(named_ends.len());
    for (source, target, number) in named_ends {
        let position = |word| ids.position(&vertex_id(word)).map_err(|cause| cause.at(number));
        ends.push([position(source)?, position(target)?]);
    }
    let mut vertices = rows::table(vertex_labels.len(), vec![("label".into(), vertex_labels)]);
    ids.store(&mut vertices);
    let mut parsed = rows::graph(id.into(), vertices, ends, vec![("label".into(), edge_labels)], directed)?;
    if !note.is_empty() {
        parsed.graph.set_property("note", note.trim_ascii_start());
    }
    Ok(parsed)
}
