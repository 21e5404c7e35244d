//! Aligned text for people.

use edgematch::Value;
use unicode_width::UnicodeWidthStr;

use super::printable;

/// The significant digits of the largest fraction in a column.
const DIGITS: i32 = 5;

/// Rows under a header. Numbers stand at the right, and a column's fractions have the same decimals.
pub(super) fn grid(header: &[&str], rows: &[Vec<Value>]) -> String {
    let mut lines = vec![String::new(); rows.len() + 1];
    for (place, name) in header.iter().enumerate() {
        let values = || rows.iter().map(|row| &row[place]);
        let is_numeric = values().all(|value| value.is_missing() || value.as_number().is_some());
        let decimals = decimals(values());
        let cells: Vec<_> = [printable(name).into()].into_iter().chain(values().map(|v| cell(v, decimals))).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(&cells) {
            let padding = " ".repeat(width - cell.width());
            line.extend(if is_numeric { [&padding, cell] } else { [cell, &padding] }.map(String::as_str));
            line.push_str("  ");
        }
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// A name and a value on each line. Empty lists are left out.
pub(super) fn list(fields: &[(&str, Value)]) -> String {
    let fields = || fields.iter().filter(|(_, value)| value.as_list().is_none_or(|items| !items.is_empty()));
    let width = fields().map(|(name, _)| name.len()).max().unwrap_or(0);
    fields().map(|(name, value)| format!("{:width$}  {}\n", name.replace('_', " "), cell(value, None))).collect()
}

/// `None` where fixed decimals would hide a number or bury it in digits.
fn decimals<'a>(values: impl Iterator<Item = &'a Value>) -> Option<usize> {
    let (mut smallest, mut largest, mut whole) = (f64::INFINITY, 0_f64, true);
    for number in values.filter_map(Value::as_number).map(f64::abs).filter(|number| *number > 0.0) {
        (smallest, largest, whole) = (smallest.min(number), largest.max(number), whole && number.fract() == 0.0);
    }
    let magnitude = |number: f64| number.log10().floor() as i32;
    let decimals = || (DIGITS - 1 - magnitude(largest)).max(1 - magnitude(smallest)).max(0) as usize;
    (smallest >= 1e-9 && largest < 1e15).then(|| if whole { 0 } else { decimals() })
}

fn cell(value: &Value, decimals: Option<usize>) -> String {
    match (value, decimals) {
        _ if value.is_missing() => "-".into(),
        (Value::Float(number), Some(decimals)) => format!("{number:.decimals$}"),
        (Value::Float(number), None) => format!("{number:?}"),
        (Value::List(items), _) => items.iter().map(|item| cell(item, None)).collect::<Vec<_>>().join(", "),
        _ => printable(&value.to_string()).into(),
    }
}
