//! GraphML and GXL, and the CXL lists that give GXL files their classes.

mod assemble;
pub(crate) mod cxl;
mod graphml;
mod gxl;
mod split;
mod tree;

use std::io::{BufRead, BufReader, Cursor, Read};
use std::sync::Arc;

use edgematch_graph::Graph;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::Event;

use crate::error::{Cause, Fault, excerpt};
use crate::format::{Format, Piece, Pieces, pieces};
use crate::source::{Omitted, Source, TextStream};
use graphml::GraphMl;
use gxl::Gxl;
use split::{Child, Children};
use tree::{Element, Tree, local};

pub(crate) const GRAPHML: Format = Format {
    name: "graphml",
    extensions: &["graphml", "graphmlz"],
    looks_like: has_root::<GraphMl>,
    cut: cut::<GraphMl>,
};

pub(crate) const GXL: Format =
    Format { name: "gxl", extensions: &["gxl"], looks_like: has_root::<Gxl>, cut: cut::<Gxl> };

/// A document up to this size that holds one graph is not scanned before it is parsed.
const SMALL_BYTES: usize = 1 << 20;

/// A format whose root holds `graph` elements, with what it knows from the root's other children.
trait Dialect: Clone + Default + Send + Sync + 'static {
    const ROOT: &'static str;

    /// Takes note of a child of the root that is no graph.
    fn declare(&mut self, _element: Element<'_>) -> Result<(), Fault> {
        Ok(())
    }

    fn graph(&self, element: Element<'_>, omitted: &Omitted) -> Result<Graph, Fault>;
}

fn check_root<D: Dialect>(name: &str) -> Result<(), Cause> {
    match name {
        _ if name.eq_ignore_ascii_case(D::ROOT) => Ok(()),
        _ if name.eq_ignore_ascii_case("html") => Err(Cause::Html),
        _ => Err(Cause::Malformed(format!("the root element is {}, where \"{}\" is expected", excerpt(name), D::ROOT))),
    }
}

fn has_root<D: Dialect>(head: &[u8]) -> bool {
    let mut reader = quick_xml::Reader::from_reader(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return check_root::<D>(local(tag.name().0)).is_ok(),
            Ok(Event::Text(text)) if !text.trim().is_empty() => return false,
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// The text as UTF-8, from the encoding that it declares. One in UTF-16 has been converted already.
fn decoded(mut text: TextStream) -> Result<Box<dyn BufRead + Send>, Fault> {
    let declared = match quick_xml::Reader::from_reader(text.fill_buf()?).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(|name| Encoding::for_label(name.ok()?.as_bytes()))
        }
        _ => None,
    };
    Ok(match declared.filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8) {
        None => Box::new(text),
        encoding => Box::new(BufReader::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(text))),
    })
}

/// Never less than the number of `graph` elements.
fn most_graphs(text: &[u8]) -> usize {
    let is_tag = |&at: &usize| {
        matches!(text[..at].last(), Some(b'<' | b':'))
            && !text.get(at + "graph".len()).is_some_and(u8::is_ascii_alphabetic)
    };
    memchr::memmem::find_iter(text, "graph").filter(is_tag).count()
}

fn cut<D: Dialect>(source: Source) -> Result<Pieces, Fault> {
    let omitted = source.omitted.clone();
    let (mut text, mut start) = (decoded(source.text()?)?, Vec::new());
    text.by_ref().take(SMALL_BYTES as u64).read_to_end(&mut start)?;
    if start.len() < SMALL_BYTES && most_graphs(&start) == 1 {
        let piece = Piece::new(None, start.len(), move || only_graph::<D>(&start, &omitted).map(Into::into));
        return Ok(Box::new(std::iter::once(Ok(piece))));
    }
    let mut children = Children::new(Box::new(Cursor::new(start).chain(text)), check_root::<D>);
    let mut dialect = Arc::new(D::default());
    Ok(pieces(move || {
        while let Some(Child { is_graph, text, line }) = children.next()? {
            if is_graph {
                let (dialect, omitted) = (dialect.clone(), omitted.clone());
                let weight = text.len();
                let parse = move || dialect.graph(Tree::parse(&text, line)?.root(), &omitted).map(Into::into);
                return Ok(Some(Piece::new(Some(line), weight, parse)));
            }
            Arc::make_mut(&mut dialect).declare(Tree::parse(&text, line)?.root())?;
        }
        Ok(None)
    }))
}

fn only_graph<D: Dialect>(text: &[u8], omitted: &Omitted) -> Result<Graph, Fault> {
    let tree = Tree::parse(text, 1)?;
    let (root, mut dialect) = (tree.root(), D::default());
    check_root::<D>(root.name()).map_err(|cause| root.blame(cause))?;
    root.children().filter(|child| child.name() != "graph").try_for_each(|child| dialect.declare(child))?;
    let graph = root.named("graph").next();
    dialect.graph(graph.ok_or_else(|| root.blame(Cause::malformed("the root element holds no `graph`")))?, omitted)
}
