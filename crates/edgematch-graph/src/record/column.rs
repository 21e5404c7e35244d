//! Tables, column by column.

use super::Damaged;
use super::bytes::{Input, put_count, put_packed, put_text};
use super::value::{cell, put_cell};
use crate::{Table, Value};

/// A dictionary is searched linearly, so it stays short.
const MAX_ENTRIES: usize = 32;
/// The longest text that a dictionary holds: what [`Text`](crate::Text) keeps inline on 64-bit machines.
const MAX_ENTRY_TEXT: usize = 24;

pub(super) fn put_table(out: &mut Vec<u8>, table: &Table) {
    let mut codes = Vec::new();
    put_count(out, table.columns().len());
    for column in table.columns() {
        let cells = column.cells();
        put_text(out, column.name());
        put_count(out, cells.len());
        let mut entries = [None; MAX_ENTRIES];
        let count = dictionary(cells, &mut entries, &mut codes).unwrap_or(0);
        put_count(out, count);
        if count == 0 {
            cells.iter().for_each(|cell| put_cell(out, cell.as_ref()));
        } else {
            entries[..count].iter().for_each(|&entry| put_cell(out, entry));
            put_packed(out, &codes, count);
        }
    }
}

/// Fills in the distinct cells and each row's place among them, and returns their count, if a dictionary pays.
fn dictionary<'a>(
    cells: &'a [Option<Value>],
    entries: &mut [Option<&'a Value>; MAX_ENTRIES],
    codes: &mut Vec<u32>,
) -> Option<usize> {
    let limit = MAX_ENTRIES.min(cells.len() / 2);
    let mut count = 0;
    codes.clear();
    codes.reserve(cells.len());
    for cell in cells.iter().map(Option::as_ref) {
        let code = entries[..count].iter().position(|&entry| identical(entry, cell)).unwrap_or(count);
        if code == count {
            if count == limit || !is_small(cell) {
                return None;
            }
            entries[count] = cell;
            count += 1;
        }
        codes.push(code as u32);
    }
    Some(count)
}

/// Equality that tells 0 from -0, and finds a NaN equal to itself.
fn identical(a: Option<&Value>, b: Option<&Value>) -> bool {
    match (a, b) {
        // Labels are a few bytes long, for which a loop beats a call to compare memory.
        (Some(Value::Text(a)), Some(Value::Text(b))) => a.len() == b.len() && a.bytes().eq(b.bytes()),
        (Some(Value::Float(a)), Some(Value::Float(b))) => a.to_bits() == b.to_bits(),
        (Some(Value::Int(a)), Some(Value::Int(b))) => a == b,
        _ => a == b,
    }
}

/// Whether a copy of the cell takes a fixed amount of memory.
fn is_small(cell: Option<&Value>) -> bool {
    match cell {
        Some(Value::Text(text)) => text.len() <= MAX_ENTRY_TEXT,
        Some(Value::List(_) | Value::Map(_)) => false,
        _ => true,
    }
}

pub(super) fn table(input: &mut Input<'_>, len: usize) -> Result<Table, Damaged> {
    let mut table = Table::with_len(len);
    for _ in 0..input.count()? {
        let name = input.text()?;
        let rows = input.count()?;
        if rows > len {
            return Err(Damaged("a column is longer than its table"));
        }
        table.append_column(name, cells(input, rows)?);
    }
    Ok(table)
}

fn cells(input: &mut Input<'_>, rows: usize) -> Result<Vec<Option<Value>>, Damaged> {
    let count = input.count()?;
    if count == 0 {
        return input.repeat(rows, cell);
    }
    let entries = input.repeat(count, cell)?;
    if !entries.iter().all(|entry| is_small(entry.as_ref())) {
        return Err(Damaged("a dictionary holds a large value"));
    }
    let mut codes = input.packed(rows, count)?;
    let mut cells = Vec::with_capacity(rows);
    for _ in 0..rows {
        cells.push(entries.get(codes.pop() as usize).ok_or(Damaged("a row names no dictionary entry"))?.clone());
    }
    Ok(cells)
}
