//! Users' values as text that stays text, on a terminal and in a spreadsheet.

use std::borrow::Cow;

use edgematch::Value;
use serde::{Serialize, Serializer};

/// Whether a terminal would obey this character, or reorder a line because of it.
fn is_command(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, needs: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&needs) {
        return text.into();
    }
    text.chars().map(|letter| if needs(letter) { spell(letter) } else { letter.into() }).collect()
}

/// Text with its control characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_command, |letter| letter.escape_default().collect())
}

/// The same JSON, with escapes also for the control characters that JSON allows in a string.
pub(super) fn printable_json(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains('\x7f') {
        return text.into();
    }
    escape(text, |letter| letter > ' ' && is_command(letter), |letter| format!("\\u{:04x}", u32::from(letter)))
}

/// A CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub(super) fn csv(value: &Value, on_terminal: bool) -> String {
    let text = match value {
        _ if value.is_missing() => return String::new(),
        Value::Text(text) => text.to_string(),
        Value::List(_) | Value::Map(_) => serde_json::to_string(&Json(value)).expect("every value has a JSON form"),
        _ => return value.to_string(),
    };
    let starts_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let is_formula = starts_formula && !text.parse().is_ok_and(f64::is_finite);
    let text = if on_terminal { printable(&text).into_owned() } else { text };
    if is_formula { format!("'{text}") } else { text }
}

/// Whether a property is for people to read. A name that begins with `@` marks a reader's own data.
pub fn is_shown(property: &str) -> bool {
    !property.starts_with('@')
}

/// `1 graph`, `2 graphs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Named values, in order.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// A value as JSON, floats in full.
pub struct Json<'a>(pub &'a Value);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Map(fields) => out.collect_map(fields.iter().map(|(name, value)| (name.as_str(), Json(value)))),
            Value::List(items) => out.collect_seq(items.iter().map(Json)),
            Value::Text(text) => text.as_str().serialize(out),
            Value::Float(number) => number.serialize(out),
            Value::Int(number) => number.serialize(out),
            Value::Bool(truth) => truth.serialize(out),
            Value::Null => out.serialize_unit(),
        }
    }
}

/// A header of fixed columns and then properties. A property with a fixed column's name is called `property.NAME`.
pub fn property_columns(fixed: &[&str], properties: &[&str]) -> Vec<String> {
    let distinct = |name: &&str| if fixed.contains(name) { format!("property.{name}") } else { name.to_string() };
    fixed.iter().map(ToString::to_string).chain(properties.iter().map(distinct)).collect()
}
