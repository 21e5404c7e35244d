//! Cuts a document of any size into the children of its root.

use std::io::{self, BufRead, Read};

use quick_xml::Reader;
use quick_xml::events::Event;

use super::tree::{check_depth, cut_off, ill_formed, local};
use crate::error::{Cause, Fault};
use crate::limits;
use crate::source::line_ends;

/// Keeps the bytes that pass through it, and ends early once they are too many for one record.
struct Recorder {
    inner: Box<dyn BufRead + Send>,
    kept: Vec<u8>,
    /// The line on which `kept` starts.
    line: u64,
}

impl Recorder {
    fn current_line(&self) -> u64 {
        self.line + line_ends(&self.kept)
    }

    fn forget(&mut self) {
        self.line = self.current_line();
        self.kept.clear();
    }
}

impl Read for Recorder {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(out)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Recorder {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.kept.len() > limits::MAX_RECORD_BYTES { Ok(&[]) } else { self.inner.fill_buf() }
    }

    fn consume(&mut self, len: usize) {
        // What is consumed is in the buffer already, so asking for it again reads nothing.
        if len > 0
            && let Ok(buffer) = self.inner.fill_buf()
        {
            self.kept.extend_from_slice(&buffer[..len]);
        }
        self.inner.consume(len);
    }
}

/// A child of the root, as text.
pub(super) struct Child {
    pub(super) is_graph: bool,
    pub(super) text: Vec<u8>,
    pub(super) line: u64,
}

pub(super) struct Children {
    reader: Reader<Recorder>,
    buffer: Vec<u8>,
    depth: usize,
    check_root: fn(&str) -> Result<(), Cause>,
    root: Option<String>,
}

impl Children {
    pub(super) fn new(inner: Box<dyn BufRead + Send>, check_root: fn(&str) -> Result<(), Cause>) -> Self {
        let reader = Reader::from_reader(Recorder { inner, kept: Vec::new(), line: 1 });
        Self { reader, buffer: Vec::new(), depth: 0, check_root, root: None }
    }

    pub(super) fn next(&mut self) -> Result<Option<Child>, Fault> {
        self.scan().map_err(|cause| cause.at(self.reader.get_ref().current_line()))
    }

    fn scan(&mut self) -> Result<Option<Child>, Cause> {
        let mut child: Option<Child> = None;
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer);
            let recorder = self.reader.get_mut();
            limits::check_record(recorder.kept.len())?;
            let event = event.map_err(|error| match error {
                quick_xml::Error::Io(error) => io::Error::new(error.kind(), error).into(),
                error => ill_formed(error),
            })?;
            match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let (name, is_open) = (local(tag.name().0), matches!(event, Event::Start(_)));
                    if self.depth == 0 {
                        (self.check_root)(name)?;
                        self.root = Some(name.into());
                    } else if self.depth == 1 {
                        recorder.forget();
                        let text = ["<", tag, if is_open { ">" } else { "/>" }].concat().into_bytes();
                        child = Some(Child { is_graph: name == "graph", line: recorder.line - line_ends(&text), text });
                    }
                    self.depth += usize::from(is_open);
                    check_depth(self.depth)?;
                }
                Event::End(_) => self.depth = self.depth.saturating_sub(1),
                Event::Text(text) if self.depth == 0 && !text.trim().is_empty() => {
                    return Err(ill_formed("there is text outside the root element"));
                }
                Event::Eof => {
                    return self.root.as_ref().filter(|_| self.depth > 0).map_or(Ok(None), |root| Err(cut_off(root)));
                }
                _ => {}
            }
            if self.depth <= 1 {
                child.iter_mut().for_each(|child| child.text.extend_from_slice(&recorder.kept));
                recorder.forget();
                if child.is_some() {
                    return Ok(child);
                }
            }
        }
    }
}
