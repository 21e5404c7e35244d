//! Opening a file as bytes, as text or as lines.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use parking_lot::Mutex;

use crate::error::{Cause, Fault};
use crate::{ReadOptions, limits};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// How much of a text's start is examined to tell its format.
const HEAD_BYTES: usize = 4096;
const BUFFER_BYTES: usize = 64 << 10;

type Bytes = Box<dyn Read + Send>;
type Peeked = io::Chain<Cursor<Vec<u8>>, Bytes>;
pub(crate) type TextStream = BufReader<Peeked>;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Counts what the inputs hold and the graphs do not, by a description in the plural.
#[derive(Clone, Default)]
pub(crate) struct Omitted(Arc<Mutex<BTreeMap<&'static str, u64>>>);

impl Omitted {
    pub(crate) fn add(&self, what: &'static str, count: u64) {
        if count > 0 {
            *self.0.lock().entry(what).or_default() += count;
        }
    }

    pub(crate) fn counts(&self) -> BTreeMap<&'static str, u64> {
        self.0.lock().clone()
    }
}

/// A file that is not opened until a format asks, which it may do on any thread.
pub(crate) struct Source {
    pub(crate) path: Arc<Path>,
    /// The path below the input, with `/` between its parts.
    pub(crate) name: Arc<str>,
    pub(crate) options: Arc<ReadOptions>,
    /// Counts the bytes read, before unzipping.
    pub(crate) progress: Arc<AtomicU64>,
    pub(crate) omitted: Omitted,
    /// The vertex table that goes with an edge list.
    pub(crate) vertices: Option<Arc<Path>>,
    /// The text, if it had to be opened to tell its format.
    pub(crate) opened: Option<TextStream>,
}

impl Source {
    /// The start of the text.
    pub(crate) fn head(&mut self) -> Result<&[u8], Fault> {
        let text = self.opened.insert(open_text(&self.path, self.progress.clone())?);
        Ok(head(text.get_ref()))
    }

    pub(crate) fn text(self) -> Result<TextStream, Fault> {
        self.opened.map_or_else(|| open_text(&self.path, self.progress), Ok)
    }
}

/// Opens a file, unzipping it if it is gzip.
pub(crate) fn open_bytes(path: &Path, progress: Arc<AtomicU64>) -> io::Result<Bytes> {
    let inner: Bytes = if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let bytes = peek(Box::new(Counted { inner, progress }), GZIP_MAGIC.len())?;
    Ok(if head(&bytes) == GZIP_MAGIC { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) })
}

/// Opens a file as UTF-8 without a byte order mark. The parsers check that it is valid.
pub(crate) fn open_text(path: &Path, progress: Arc<AtomicU64>) -> Result<TextStream, Fault> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open_bytes(path, progress)?);
    let text = peek(Box::new(text), HEAD_BYTES)?;
    let start = head(&text).trim_ascii_start();
    let opens = |tag: &[u8]| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    if opens(b"<!doctype html") || opens(b"<html") {
        return Err(Cause::Html.into());
    }
    Ok(BufReader::with_capacity(BUFFER_BYTES, text))
}

fn peek(mut bytes: Bytes, len: usize) -> io::Result<Peeked> {
    let mut head = Vec::with_capacity(len);
    bytes.by_ref().take(len as u64).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(bytes))
}

fn head(peeked: &Peeked) -> &[u8] {
    peeked.get_ref().0.get_ref()
}

struct Counted {
    inner: Bytes,
    progress: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer)?;
        self.progress.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}

/// The lines of a text, ended by LF, CRLF or CR.
pub(crate) struct Lines {
    text: TextStream,
    number: u64,
    after_return: bool,
}

impl Lines {
    pub(crate) fn new(text: TextStream) -> Self {
        Self { text, number: 0, after_return: false }
    }

    /// Appends the next line that is not blank, without its end, and returns its number. `out` is held to the size of
    /// one record.
    pub(crate) fn append_filled(&mut self, out: &mut Vec<u8>) -> Result<Option<u64>, Fault> {
        let start = out.len();
        while let Some(number) = self.append(out)? {
            if !out[start..].trim_ascii_start().is_empty() {
                return Ok(Some(number));
            }
            out.truncate(start);
        }
        Ok(None)
    }

    /// Like [`Self::append_filled`], but a blank line counts too.
    pub(crate) fn append(&mut self, out: &mut Vec<u8>) -> Result<Option<u64>, Fault> {
        let (start, number) = (out.len(), self.number + 1);
        loop {
            let buffer = self.text.fill_buf().map_err(|error| Cause::Io(error).at(number))?;
            if buffer.is_empty() {
                self.number = number;
                return Ok((out.len() > start).then_some(number));
            }
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let len = end.unwrap_or(buffer.len());
            limits::check_record(out.len() + len).map_err(|cause| cause.at(number))?;
            out.extend_from_slice(&buffer[..len]);
            self.after_return = buffer.get(len) == Some(&b'\r');
            self.text.consume(len + usize::from(end.is_some()));
            if end.is_some() {
                self.number = number;
                return Ok(Some(number));
            }
        }
    }
}

/// The text of lines that start at line `first`.
pub(crate) fn utf8(bytes: &[u8], first: u64) -> Result<&str, Fault> {
    str::from_utf8(bytes).map_err(|error| {
        Cause::malformed("the text is not UTF-8; save it as UTF-8").at(first + line_ends(&bytes[..error.valid_up_to()]))
    })
}

pub(crate) fn line_ends(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
