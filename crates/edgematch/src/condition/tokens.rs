//! Cutting a condition into tokens.

use edgematch_graph::{Text, Value};

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// A keyword, or a name without quotes.
    Word(Text),
    /// What stood in double quotes or backticks: a name, or text where only a value can stand.
    Quoted(Text),
    Value(Value),
    Sign(&'static str),
}

/// The longer of two signs that begin alike comes first.
const SIGNS: [&str; 13] = ["<=", ">=", "<>", "!=", "==", "&&", "||", "<", ">", "=", "(", ")", ","];

/// The error at this byte of a condition.
pub(super) fn refuse(text: &str, at: usize, cause: impl Into<String>) -> Error {
    let character = (at < text.len()).then(|| text[..at].chars().count() + 1);
    Error::Condition { character, cause: cause.into() }
}

/// Each token, with the byte at which it starts.
pub(super) fn tokens(text: &str) -> Result<Vec<(usize, Token)>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let at = text.len() - rest.len();
        let in_word = |c: char| c.is_alphanumeric() || "_.@-+:".contains(c);
        let (token, length) = if let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
            (Token::Sign(sign), sign.len())
        } else if let Some(close) = closing_quote(first) {
            let (inside, length) = quoted(rest, close).ok_or_else(|| refuse(text, at, "this quote is never closed"))?;
            (if "'’".contains(close) { Token::Value(inside.into()) } else { Token::Quoted(inside) }, length)
        } else if in_word(first) {
            let word = &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())];
            let real = word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
            (
                word.parse().ok().map(Value::Int).or(real).map_or_else(|| Token::Word(word.into()), Token::Value),
                word.len(),
            )
        } else {
            return Err(refuse(text, at, format!("{first:?} has no meaning here")));
        };
        tokens.push((at, token));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Word processors and chat programs curl the quotes of a condition that is pasted through them.
fn closing_quote(open: char) -> Option<char> {
    match open {
        '\'' | '"' | '`' => Some(open),
        '‘' => Some('’'),
        '“' => Some('”'),
        _ => None,
    }
}

/// What stands between the first character and `close`, and the length of it all. A doubled `close` stands for one.
fn quoted(text: &str, close: char) -> Option<(Text, usize)> {
    let (mut inside, mut characters) = (Text::default(), text.char_indices().skip(1).peekable());
    loop {
        let (at, character) = characters.next()?;
        if character == close && characters.next_if(|&(_, next)| next == close).is_none() {
            return Some((inside, at + close.len_utf8()));
        }
        inside.push(character);
    }
}
