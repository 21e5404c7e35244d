//! Finds where each graph of a JSON text ends, by its quotes and braces alone.

use std::io::BufRead;

use crate::error::{Cause, Fault, excerpt};
use crate::limits;
use crate::source::{TextStream, line_ends};

/// The objects of a text that stand at the top level, or in an array that does.
pub(super) struct Objects {
    text: TextStream,
    line: u64,
    in_array: bool,
}

impl Objects {
    pub(super) fn new(text: TextStream) -> Self {
        Self { text, line: 1, in_array: false }
    }

    /// The next object and its first line. One that the end of the text cuts short is left for the parser to refuse.
    pub(super) fn next(&mut self) -> Result<Option<(Vec<u8>, u64)>, Fault> {
        let found = self.seek().and_then(|found| found.then(|| self.object()).transpose());
        Ok(found.map_err(|cause| cause.at(self.line))?.map(|object| {
            let first = self.line;
            self.line += line_ends(&object);
            (object, first)
        }))
    }

    /// Moves to the next object, if there is one.
    fn seek(&mut self) -> Result<bool, Cause> {
        loop {
            match self.text.fill_buf()? {
                [] if self.in_array => return Err(Cause::malformed("the file ends inside the array of graphs")),
                [] => return Ok(false),
                [b'{', ..] => return Ok(true),
                [b'\n', ..] => self.line += 1,
                [b' ' | b'\t' | b'\r', ..] => {}
                [b',', ..] if self.in_array => {}
                [b'[', ..] if !self.in_array => self.in_array = true,
                [b']', ..] if self.in_array => self.in_array = false,
                other => {
                    let found = excerpt(String::from_utf8_lossy(other).lines().next().unwrap_or_default());
                    return Err(Cause::Malformed(format!("expected a graph as a JSON object, found {found}")));
                }
            }
            self.text.consume(1);
        }
    }

    fn object(&mut self) -> Result<Vec<u8>, Cause> {
        let (mut object, mut scan) = (Vec::new(), Scan::default());
        loop {
            let buffer = self.text.fill_buf()?;
            let end = buffer.iter().position(|&byte| scan.closes(byte));
            let len = end.map_or(buffer.len(), |end| end + 1);
            limits::check_record(object.len() + len)?;
            object.extend_from_slice(&buffer[..len]);
            self.text.consume(len);
            if end.is_some() || len == 0 {
                return Ok(object);
            }
        }
    }
}

#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scan {
    /// Takes the next byte of an object, and tells whether it is the last.
    fn closes(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            b'\\' => self.escaped = self.in_string,
            b'{' if !self.in_string => self.depth += 1,
            b'}' if !self.in_string => self.depth -= 1,
            _ => {}
        }
        self.depth == 0
    }
}
