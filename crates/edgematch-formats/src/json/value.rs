//! Single JSON values, and the ways in which parsing fails.

use edgematch_graph::{MAX_NESTING, Text, Value};
use jiter::{Jiter, JiterError, JiterErrorType, Peek};

use crate::error::{Cause, Fault};
use crate::source::{line_ends, utf8};

pub(super) enum Failure {
    Syntax(JiterError),
    /// A cause, and the byte at which it shows.
    At(Cause, usize),
}

impl From<JiterError> for Failure {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl Failure {
    /// Places the failure in a text that starts at line `first`.
    pub(super) fn locate(self, text: &[u8], first: u64) -> Fault {
        let (cause, index) = match self {
            Self::At(cause, index) => (cause, index),
            Self::Syntax(JiterError { error_type, index }) => {
                if let Err(fault) = utf8(text, first) {
                    return fault;
                }
                let rest = text.get(index..).unwrap_or_default();
                let rest = String::from_utf8_lossy(&rest[..rest.len().min(20)]);
                let near = if rest.is_empty() { String::new() } else { format!(" at {rest:?}") };
                let message = match error_type {
                    JiterErrorType::JsonError(error) => format!("invalid JSON: {error}{near}"),
                    other => format!("invalid JSON: {other}{near}"),
                };
                (Cause::Malformed(message), index)
            }
        };
        cause.at(first + line_ends(&text[..index.min(text.len())]))
    }
}

/// Reads the next value, that of the attribute or property `name`.
#[inline]
pub(super) fn value(json: &mut Jiter<'_>, name: &str) -> Result<Value, Failure> {
    let next = json.peek()?;
    nested(json, next, name, MAX_NESTING)
}

fn nested(json: &mut Jiter<'_>, next: Peek, name: &str, levels: usize) -> Result<Value, Failure> {
    Ok(match next {
        Peek::String => json.known_str()?.into(),
        Peek::True | Peek::False => json.known_bool(next)?.into(),
        Peek::Null => json.known_null().map(|()| Value::Null)?,
        Peek::Array | Peek::Object if levels == 0 => {
            let cause = Cause::TooLarge { limit: MAX_NESTING, what: "levels of nesting in one value" };
            return Err(Failure::At(cause, json.current_index()));
        }
        Peek::Array => {
            let (mut items, mut next) = (Vec::new(), json.known_array()?);
            while let Some(item) = next {
                items.push(nested(json, item, name, levels - 1)?);
                next = json.array_step()?;
            }
            Value::List(items.into())
        }
        Peek::Object => {
            let (mut entries, mut key) = (Vec::new(), json.known_object()?.map(Text::from));
            while let Some(inner) = key {
                let next = json.peek()?;
                entries.push((inner, nested(json, next, name, levels - 1)?));
                key = json.next_key()?.map(Text::from);
            }
            Value::Map(entries.into())
        }
        _ => number(json.next_number_bytes()?)
            .ok_or_else(|| Failure::At(Cause::Infinite(name.into()), json.current_index()))?,
    })
}

/// The value of a well-formed number, unless it is infinite.
fn number(digits: &[u8]) -> Option<Value> {
    if digits.len() < 19 && digits.iter().all(u8::is_ascii_digit) {
        return Some(digits.iter().fold(0, |number: u64, digit| number * 10 + u64::from(digit - b'0')).into());
    }
    let text = str::from_utf8(digits).ok()?;
    if !digits.contains(&b'.')
        && let Ok(whole) = text.parse()
    {
        return Some(Value::Int(whole));
    }
    let number: f64 = text.parse().ok()?;
    (!number.is_infinite()).then(|| if number.is_nan() { Value::Null } else { number.into() })
}
