//! From the text of a cell to its value.

use std::borrow::Cow;

use edgematch_graph::Value;

use crate::error::{Cause, excerpt};

/// What R, pandas, databases and spreadsheets write for a missing number.
const MARKERS: [&str; 9] = ["na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "?"];

pub(crate) fn is_marker(text: &str) -> bool {
    MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

/// The number that a text spells with a decimal point, which may be NaN or infinite.
pub(crate) fn number(text: &str) -> Option<Value> {
    match text.parse::<i64>() {
        Ok(whole) => Some(whole.into()),
        Err(_) => text.parse::<i128>().map(Value::Int).ok().or_else(|| text.parse().map(Value::Float).ok()),
    }
}

/// Refuses infinity in the attribute or property `name`.
pub(crate) fn finite(value: Value, name: &str) -> Result<Value, Cause> {
    if value.as_number().is_some_and(f64::is_infinite) { Err(Cause::Infinite(name.into())) } else { Ok(value) }
}

/// Like [`number`], but a code such as `007` is none, since its zeros would be lost.
pub(crate) fn plain_number(text: &str) -> Option<Value> {
    number(text).filter(|value| !matches!((value, text.as_bytes()), (Value::Int(_), [b'0', _, ..])))
}

/// The number that a text spells with a decimal comma, and perhaps with points between the thousands.
fn comma_number(text: &str) -> Option<Value> {
    let (whole, fraction) = text.split_once(',').unwrap_or((text, ""));
    let is_number = if whole.contains('.') { is_grouped(whole, '.') } else { !fraction.is_empty() };
    is_number.then(|| number(&text.replace('.', "").replace(',', "."))).flatten()
}

/// The number that a text spells with commas between the thousands.
fn grouped_number(text: &str) -> Option<Value> {
    is_grouped(text.split('.').next()?, ',').then(|| number(&text.replace(',', ""))).flatten()
}

fn is_grouped(whole: &str, mark: char) -> bool {
    whole.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.split(mark).all(|group| group.len() == 3)
    })
}

/// A number's text in ASCII, without the blanks or apostrophes between its thousands.
fn narrowed(text: &str) -> Cow<'_, str> {
    if text.starts_with('[') || (text.is_ascii() && !text.contains([' ', '\''])) {
        return text.into();
    }
    let narrow = |character| match character {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(character) - 0xfee0) as u8),
        '\u{2212}' => '-',
        '\u{a0}' | '\u{202f}' | '\'' | '\u{2019}' => ' ',
        other => other,
    };
    let text: String = text.chars().map(narrow).collect();
    let is_spaced = text.split(['.', ',']).next().is_some_and(|whole| is_grouped(whole, ' '));
    if is_spaced { text.replace(' ', "").into() } else { text.into() }
}

fn vector(text: &str) -> Option<Value> {
    let items = text.strip_prefix('[')?.strip_suffix(']')?.split([',', ' ']).filter(|item| !item.is_empty());
    items.map(number).collect::<Option<_>>().map(Value::List)
}

/// The value of a field of a molecule, or of any cell on its own: missing, a finite number with a decimal point, a truth value, or else text.
#[cfg(feature = "molecules")]
pub fn value(text: &str) -> Option<Value> {
    if text.is_empty() || is_marker(text) { None } else { Some(literal(text)) }
}

fn literal(text: &str) -> Value {
    let truth =
        || [false, true].into_iter().find(|&truth| text.eq_ignore_ascii_case(if truth { "true" } else { "false" }));
    let finite = plain_number(text).filter(|number| number.as_number().is_some_and(f64::is_finite));
    finite.or_else(|| truth().map(Value::Bool)).unwrap_or_else(|| text.into())
}

/// How one column spells its values, as all of its cells together show.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    has_words: bool,
    has_numbers: bool,
    has_decimal_point: bool,
    has_decimal_comma: bool,
}

impl Style {
    pub(crate) fn note(&mut self, text: &str) {
        if text.bytes().all(|byte| byte.is_ascii_digit()) || is_marker(text) {
            self.has_numbers |= text.starts_with(|first: char| first.is_ascii_digit());
            return;
        }
        let text = &*narrowed(text);
        let with_point = number(text).or_else(|| grouped_number(text)).is_some();
        let with_comma = comma_number(text).is_some();
        self.has_numbers |= with_point || with_comma;
        self.has_words |= !with_point && !with_comma && !text.starts_with('[');
        self.has_decimal_point |= with_point && !with_comma && text.contains(['.', ',']);
        self.has_decimal_comma |= with_comma && !with_point;
    }

    /// The value of a cell in the column `name` of a table with this separator.
    pub(crate) fn value(self, text: &str, name: &str, separator: u8) -> Result<Option<Value>, Cause> {
        // Among words alone, `NA` and `None` are words too.
        if text.is_empty() || (is_marker(text) && (self.has_numbers || !self.has_words)) {
            return Ok(None);
        }
        if self.has_words {
            // Among words, `2E10` and `1.10` are codes, which a number would not spell again.
            let value = literal(text);
            let is_code = value.as_number().is_some() && value.to_string() != text.strip_suffix(".0").unwrap_or(text);
            return Ok(Some(if is_code { text.into() } else { value }));
        }
        let text = &*narrowed(text);
        let has_mark = text.contains(',') || (self.has_decimal_comma && text.contains('.'));
        let value =
            match (has_mark.then(|| comma_number(text)).flatten(), number(text).or_else(|| grouped_number(text))) {
                (Some(comma), Some(point)) => match (self.has_decimal_comma, self.has_decimal_point) {
                    (true, false) => comma,
                    (false, true) => point,
                    (false, false) if separator == b';' => comma,
                    _ => {
                        let problem = "may hold a decimal mark or a thousands mark; write it without a thousands mark";
                        return Err(Cause::Malformed(format!(
                            "{} in `{name}` {problem}, and with a decimal point",
                            excerpt(text)
                        )));
                    }
                },
                (Some(_), None) | (None, Some(_))
                    if text.len() > 1 && !text.contains(['.', ',']) && text.starts_with('0') =>
                {
                    literal(text)
                }
                (Some(number), None) | (None, Some(number)) => number,
                (None, None) => vector(text).unwrap_or_else(|| text.into()),
            };
        finite(value, name).map(Some)
    }
}
