//! Standard output, in the format that was asked for.

mod cells;
mod table;

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use edgematch::Value;
use serde::Serialize;

pub use self::cells::{Json, count, is_shown, object, printable, property_columns};
use crate::console::Console;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

/// The values of one line, by name.
pub type Fields<'a> = Vec<(&'a str, Value)>;

pub struct Output {
    pub format: Format,
    out: BufWriter<Stdout>,
    is_terminal: bool,
    console: Console,
    /// CSV has one header, however many calls write its rows.
    has_header: bool,
}

impl Output {
    pub fn new(format: Format, console: &Console) -> Self {
        let (out, is_terminal) = (BufWriter::with_capacity(64 << 10, io::stdout()), io::stdout().is_terminal());
        Self { format, out, is_terminal, console: console.clone(), has_header: false }
    }

    /// One result. A table lists its fields downwards.
    pub fn record(&mut self, fields: Fields<'_>) -> Result {
        if self.format == Format::Table {
            return self.write(table::list(&fields).as_bytes());
        }
        let (header, row): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        self.rows(&header, &[row])
    }

    /// Rows under a header: an aligned table, an object for each, or more of the CSV.
    pub fn rows(&mut self, header: &[impl AsRef<str>], rows: &[Vec<Value>]) -> Result {
        let header: Vec<&str> = header.iter().map(AsRef::as_ref).collect();
        match self.format {
            Format::Table => self.write(table::grid(&header, rows).as_bytes()),
            Format::Json => {
                rows.iter().try_for_each(|row| self.json(&Json(&object(header.iter().copied().zip(row.clone())))))
            }
            Format::Csv => self.csv(&header, rows),
        }
    }

    /// A line of prose, which only a table has.
    pub fn caption(&mut self, line: &str) -> Result {
        if self.format == Format::Table { self.write(format!("{}\n", printable(line)).as_bytes()) } else { Ok(()) }
    }

    /// One line of JSON, whatever the format.
    pub fn json(&mut self, value: &impl Serialize) -> Result {
        let line = serde_json::to_string(value).map_err(|error| Failure::Output(error.into()))?;
        self.json_text(&line)
    }

    /// Text that is JSON already, and a line end.
    pub fn json_text(&mut self, text: &str) -> Result {
        self.write(cells::printable_json(text).as_bytes())?;
        self.write(b"\n")
    }

    pub fn flush(&mut self) -> Result {
        self.out.flush().map_err(Failure::Output)
    }

    fn csv(&mut self, header: &[&str], rows: &[Vec<Value>]) -> Result {
        let header = (!std::mem::replace(&mut self.has_header, true))
            .then(|| header.iter().map(|&name| Value::from(name)).collect::<Vec<_>>());
        let mut text = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
        for row in header.iter().chain(rows) {
            let row = row.iter().map(|value| cells::csv(value, self.is_terminal));
            text.write_record(row).map_err(|error| Failure::Output(error.into()))?;
        }
        self.write(&text.into_inner().map_err(|error| Failure::Output(error.into_error()))?)
    }

    fn write(&mut self, bytes: &[u8]) -> Result {
        if !self.is_terminal {
            return self.out.write_all(bytes).map_err(Failure::Output);
        }
        // The bar and the notes share the screen, so nothing may wait in the buffer.
        self.console.clear();
        self.out.get_mut().write_all(bytes).map_err(Failure::Output)
    }
}
