//! A piece of XML as a tree of elements. No DTD is read, and no entity but XML's own is expanded.

use std::borrow::Cow;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::{line_ends, utf8};

struct Node<'a> {
    /// The start tag without its brackets, and where it stands in the text.
    tag: &'a str,
    start: u32,
    name_len: u32,
    /// The place after its last descendant.
    end: u32,
    text: Cow<'a, str>,
}

/// One element and its descendants, in document order.
pub(super) struct Tree<'a> {
    source: &'a str,
    first_line: u64,
    nodes: Vec<Node<'a>>,
}

pub(super) fn ill_formed(error: impl std::fmt::Display) -> Cause {
    let message = error.to_string();
    let message: String = message.trim_start_matches("ill-formed document: ").chars().take(200).collect();
    Cause::Malformed(format!("the XML is not well-formed: {message}"))
}

pub(super) fn cut_off(name: &str) -> Cause {
    Cause::Malformed(format!("the file ends inside the element {}; it may be cut off", excerpt(name)))
}

pub(super) fn check_depth(depth: usize) -> Result<(), Cause> {
    limits::check(depth, limits::MAX_XML_DEPTH, "levels of nested XML elements")
}

fn resolve(reference: &BytesRef<'_>) -> Result<Cow<'static, str>, Cause> {
    match reference.resolve_char_ref().map_err(ill_formed)? {
        Some(character) => Ok(character.to_string().into()),
        None => resolve_xml_entity(reference).map(Cow::from).ok_or_else(|| {
            Cause::Malformed(format!("the entity {} is not XML's own, and no other is expanded", excerpt(reference)))
        }),
    }
}

impl<'a> Tree<'a> {
    /// Parses a text of one element that starts at `first_line`.
    pub(super) fn parse(bytes: &'a [u8], first_line: u64) -> Result<Self, Fault> {
        let mut tree =
            Self { source: utf8(bytes, first_line)?, first_line, nodes: Vec::with_capacity(bytes.len() / 32) };
        // The reader would skip a byte order mark without counting it.
        tree.source = tree.source.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(tree.source);
        match tree.fill(&mut reader) {
            Ok(()) => Ok(tree),
            Err(cause) => Err(cause.at(tree.line(match reader.error_position() {
                0 => reader.buffer_position(),
                position => position,
            }))),
        }
    }

    fn fill(&mut self, reader: &mut Reader<&'a [u8]>) -> Result<(), Cause> {
        let mut open: Vec<usize> = Vec::new();
        loop {
            let event = reader.read_event().map_err(ill_formed)?;
            let text = match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    if open.is_empty() && !self.nodes.is_empty() {
                        return Err(ill_formed("there is a second root element"));
                    }
                    let is_open = matches!(event, Event::Start(_));
                    let end = reader.buffer_position() as usize - if is_open { ">".len() } else { "/>".len() };
                    let (start, place) = (end - tag.len(), self.nodes.len());
                    let (name_len, tag) = (tag.name().0.len() as u32, &self.source[start..end]);
                    self.nodes.push(Node {
                        tag,
                        start: start as u32,
                        name_len,
                        end: place as u32 + 1,
                        text: "".into(),
                    });
                    open.extend(is_open.then_some(place));
                    check_depth(open.len())?;
                    continue;
                }
                Event::End(_) => {
                    if let Some(place) = open.pop() {
                        self.nodes[place].end = self.nodes.len() as u32;
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(reference) => resolve(reference)?,
                Event::Eof => match open.last() {
                    Some(&place) => return Err(cut_off(Element { tree: self, place }.name())),
                    None if self.nodes.is_empty() => return Err(ill_formed("there is no element")),
                    None => return Ok(()),
                },
                _ => continue,
            };
            if let Some(&place) = open.last() {
                let own = &mut self.nodes[place].text;
                if own.trim_ascii_start().is_empty() {
                    *own = if text.trim_ascii_start().is_empty() { "".into() } else { text };
                } else {
                    own.to_mut().push_str(&text);
                }
            }
        }
    }

    fn line(&self, position: u64) -> u64 {
        self.first_line + line_ends(&self.source.as_bytes()[..self.source.len().min(position as usize)])
    }

    pub(super) fn root(&self) -> Element<'_> {
        Element { tree: self, place: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    tree: &'a Tree<'a>,
    place: usize,
}

/// A name without its namespace prefix.
pub(super) fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node<'a> {
        &self.tree.nodes[self.place]
    }

    pub(super) fn name(self) -> &'a str {
        local(&self.node().tag[..self.node().name_len as usize])
    }

    /// Its own text, trimmed.
    pub(super) fn text(self) -> &'a str {
        self.node().text.trim()
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let at = move |place: usize| (place < self.node().end as usize).then_some(Self { place, ..self });
        std::iter::successors(at(self.place + 1), move |child| at(child.node().end as usize))
    }

    pub(super) fn named(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub(super) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.place + 1..self.node().end as usize).map(move |place| Self { place, ..self })
    }

    /// The values of these XML attributes, whose names match in any letter case.
    pub(super) fn attributes<const N: usize>(self, names: [&str; N]) -> Result<[Option<Cow<'a, str>>; N], Fault> {
        let mut values = [const { None }; N];
        for attribute in Attributes::new(self.node().tag, self.node().name_len as usize).with_checks(false) {
            let attribute = attribute.map_err(|error| self.blame(ill_formed(error)))?;
            if let Some(place) = names.iter().position(|name| name.eq_ignore_ascii_case(attribute.key.0)) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                values[place] = Some(value.map_err(|error| self.blame(ill_formed(error)))?);
            }
        }
        Ok(values)
    }

    pub(super) fn required(self, name: &str) -> Result<Cow<'a, str>, Fault> {
        let [value] = self.attributes([name])?;
        value.ok_or_else(|| self.lacks(name))
    }

    pub(super) fn lacks(self, attribute: &str) -> Fault {
        self.blame(Cause::Malformed(format!("the element {} has no `{attribute}`", excerpt(self.name()))))
    }

    /// Places a cause at this element's line.
    pub(super) fn blame(self, cause: Cause) -> Fault {
        cause.at(self.tree.line(self.node().start.into()))
    }
}
