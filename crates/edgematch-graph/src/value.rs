use std::fmt::{self, Display, Formatter};

/// A string that needs no allocation up to 24 bytes.
pub type Text = compact_str::CompactString;

/// How deep lists and maps may be nested inside one value.
pub const MAX_NESTING: usize = 64;

/// The value of an attribute or a property: anything that JSON can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Stated to be missing.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i128),
    /// Any other number. NaN means missing.
    Float(f64),
    /// Text.
    Text(Text),
    /// A list. One of numbers is a vector.
    List(Box<[Value]>),
    /// Named values, in order. One with `mean` and `cov` is a Gaussian.
    Map(Box<[(Text, Value)]>),
}

impl Value {
    /// A Gaussian with this mean and these rows of its covariance matrix.
    pub fn gaussian(mean: &[f64], covariance: &[Vec<f64>]) -> Self {
        Self::Map([("mean".into(), mean.to_vec().into()), ("cov".into(), covariance.to_vec().into())].into())
    }

    /// Whether this is null or NaN.
    pub fn is_missing(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Float(number) => number.is_nan(),
            _ => false,
        }
    }

    /// The number, whole or not.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(i64::try_from(number).map_or_else(|_| number as f64, |small| small as f64)),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// The entry of this name, if this is a map.
    pub fn get(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Map(entries) => entries.iter().find(|(key, _)| key == name).map(|(_, value)| value),
            _ => None,
        }
    }

    /// The text by which this value is compared as a label, so that `1`, `1.0` and `"1"` are equal. `None` if missing.
    pub fn label(&self) -> Option<Text> {
        match self {
            _ if self.is_missing() => None,
            Self::Text(text) => Some(text.clone()),
            _ => Some(compact_str::format_compact!("{self}")),
        }
    }

    /// Whether lists and maps are nested more than `levels` deep.
    pub fn is_deeper_than(&self, levels: usize) -> bool {
        match self {
            Self::List(items) => levels == 0 || items.iter().any(|item| item.is_deeper_than(levels - 1)),
            Self::Map(entries) => levels == 0 || entries.iter().any(|(_, item)| item.is_deeper_than(levels - 1)),
            _ => false,
        }
    }

    /// Writes a value that stands inside a list or a map, where text needs quotes to stay apart from its neighbors.
    fn fmt_nested(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(out, "{text:?}"),
            other => other.fmt(out),
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(truth) => truth.fmt(out),
            Self::Int(number) => number.fmt(out),
            // Adding zero turns -0 into 0, which is the same label.
            Self::Float(number) => (number + 0.0).fmt(out),
            Self::Text(text) => out.write_str(text),
            Self::List(items) => {
                out.write_str("[")?;
                for (place, item) in items.iter().enumerate() {
                    out.write_str(if place == 0 { "" } else { ", " })?;
                    item.fmt_nested(out)?;
                }
                out.write_str("]")
            }
            Self::Map(entries) => {
                out.write_str("{")?;
                for (place, (name, item)) in entries.iter().enumerate() {
                    write!(out, "{}{name:?}: ", if place == 0 { "" } else { ", " })?;
                    item.fmt_nested(out)?;
                }
                out.write_str("}")
            }
        }
    }
}

macro_rules! value_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(Bool: bool);
value_from!(Int: u8, i32, u32, i64, u64, i128);
value_from!(Float: f32, f64);
value_from!(Text: &str, String, Text);

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Int(value as i128)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_are_one_label() {
        assert_eq!(Value::from(1).label(), Value::from(1.0).label());
        assert_eq!(Value::from(1).label(), Value::from("1").label());
        assert_eq!(Value::from(0).label(), Value::from(-0.0).label());
        assert_ne!(Value::from(1).label(), Value::from(true).label());
        assert_eq!(Value::from(f64::NAN).label(), None);
    }

    #[test]
    fn text_in_a_list_keeps_its_bounds() {
        assert_ne!(Value::from(vec!["a, b"]).label(), Value::from(vec!["a", "b"]).label());
    }
}
