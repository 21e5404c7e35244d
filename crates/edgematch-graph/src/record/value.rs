//! Single values.

use super::Damaged;
use super::bytes::{Input, put_count, put_signed, put_text};
use crate::{MAX_NESTING, Text, Value};

const ABSENT: u8 = 0;
const NULL: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const INT: u8 = 4;
const F64: u8 = 5;
const F32: u8 = 6;
const LIST: u8 = 7;
const MAP: u8 = 8;
const TEXT: u8 = 9;
const DECIMAL: u8 = 16;
const LAST_DECIMAL: u8 = DECIMAL + MAX_PLACES;
const SHORT_TEXT: u8 = 32;
const SMALL_INT: u8 = 128;

const MAX_PLACES: u8 = 9;
const POWERS: [f64; MAX_PLACES as usize + 1] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

pub(super) fn put_cell(out: &mut Vec<u8>, cell: Option<&Value>) {
    match cell {
        Some(value) => put_value(out, value),
        None => out.push(ABSENT),
    }
}

pub(super) fn put_entries(out: &mut Vec<u8>, entries: &[(Text, Value)]) {
    put_count(out, entries.len());
    for (name, value) in entries {
        put_text(out, name);
        put_value(out, value);
    }
}

fn put_value(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Null => out.push(NULL),
        Value::Bool(truth) => out.push(if *truth { TRUE } else { FALSE }),
        Value::Int(small @ 0..128) => out.push(SMALL_INT + *small as u8),
        Value::Int(number) => {
            out.push(INT);
            put_signed(out, *number);
        }
        Value::Float(number) => put_float(out, *number),
        Value::Text(text) if text.len() < usize::from(SMALL_INT - SHORT_TEXT) => {
            out.push(SHORT_TEXT + text.len() as u8);
            out.extend_from_slice(text.as_bytes());
        }
        Value::Text(text) => {
            out.push(TEXT);
            put_text(out, text);
        }
        Value::List(items) => {
            out.push(LIST);
            put_count(out, items.len());
            items.iter().for_each(|item| put_value(out, item));
        }
        Value::Map(entries) => {
            out.push(MAP);
            put_entries(out, entries);
        }
    }
}

fn put_float(out: &mut Vec<u8>, number: f64) {
    // Arithmetic on NaN does not keep its bits on every platform.
    let is_single = !number.is_nan() && f64::from(number as f32) == number;
    match decimal(number) {
        Some((digits, places)) if !is_single || digits.abs() < 1 << 20 => {
            out.push(DECIMAL + places);
            put_signed(out, digits.into());
        }
        _ if is_single => {
            out.push(F32);
            out.extend_from_slice(&(number as f32).to_le_bytes());
        }
        _ => {
            out.push(F64);
            out.extend_from_slice(&number.to_le_bytes());
        }
    }
}

/// The digits and decimal places that give exactly this float, if there are few.
fn decimal(number: f64) -> Option<(i64, u8)> {
    let mut places = MAX_PLACES;
    let power = POWERS[usize::from(places)];
    let mut digits = (number * power + 0.5f64.copysign(number)) as i64;
    if digits.unsigned_abs() >= 1 << 53 || (digits as f64 / power).to_bits() != number.to_bits() {
        return None;
    }
    // Both operands stay exact and their real quotient stays the same, so the rounded quotient does too.
    while places > 0 && digits % 10 == 0 {
        digits /= 10;
        places -= 1;
    }
    Some((digits, places))
}

pub(super) fn cell(input: &mut Input<'_>) -> Result<Option<Value>, Damaged> {
    match input.byte()? {
        ABSENT => Ok(None),
        tag => tagged(tag, input, MAX_NESTING).map(Some),
    }
}

/// Reads a value in which lists and maps are nested at most `levels` deep.
pub(super) fn value(input: &mut Input<'_>, levels: usize) -> Result<Value, Damaged> {
    tagged(input.byte()?, input, levels)
}

pub(super) fn entries(input: &mut Input<'_>, levels: usize) -> Result<Vec<(Text, Value)>, Damaged> {
    let count = input.count()?;
    input.repeat(count, |input| Ok((input.text()?.into(), value(input, levels)?)))
}

/// Steps over a value, building no text.
pub(super) fn skip(input: &mut Input<'_>) -> Result<(), Damaged> {
    match input.byte()? {
        TEXT => input.blob().map(drop),
        tag @ SHORT_TEXT..SMALL_INT => input.take(usize::from(tag - SHORT_TEXT)).map(drop),
        tag => tagged(tag, input, MAX_NESTING).map(drop),
    }
}

fn tagged(tag: u8, input: &mut Input<'_>, levels: usize) -> Result<Value, Damaged> {
    Ok(match tag {
        NULL => Value::Null,
        FALSE | TRUE => Value::Bool(tag == TRUE),
        INT => Value::Int(input.signed()?),
        F64 => f64::from_le_bytes(input.array()?).into(),
        F32 => f32::from_le_bytes(input.array()?).into(),
        LIST | MAP if levels == 0 => return Err(Damaged("a value is nested too deeply")),
        LIST => {
            let count = input.count()?;
            Value::List(input.repeat(count, |input| value(input, levels - 1))?.into())
        }
        MAP => Value::Map(entries(input, levels - 1)?.into()),
        TEXT => input.text()?.into(),
        DECIMAL..=LAST_DECIMAL => Value::Float(input.signed()? as i64 as f64 / POWERS[usize::from(tag - DECIMAL)]),
        SHORT_TEXT..SMALL_INT => input.text_of(usize::from(tag - SHORT_TEXT))?.into(),
        SMALL_INT.. => (tag - SMALL_INT).into(),
        _ => return Err(Damaged("a value is of no known type")),
    })
}
