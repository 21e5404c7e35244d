//! What all reports share: safe text, the frame of a page, and saving.

use std::fmt::{self, Display, Formatter, Write as _};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use edgematch::{Graph, Value};

/// The most characters of one id or value that a report shows.
const LONGEST_TEXT: usize = 300;
/// A second line of defense: even markup that got into a page could run nothing and fetch nothing.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Text as it may stand in an element or a quoted attribute, of HTML or XML, cut off after so many characters.
pub struct Escaped<'a>(pub &'a str, pub usize);

pub fn text(text: &str) -> Escaped<'_> {
    Escaped(text, LONGEST_TEXT)
}

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut letters = self.0.chars();
        for letter in letters.by_ref().take(self.1) {
            match letter {
                '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(letter))?,
                // XML forbids some of these, and the others would hide, or reorder the text around them.
                '\0'..' '
                | '\x7f'..='\u{9f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{fffe}'
                | '\u{ffff}' => {
                    letter.escape_default().fmt(out)?;
                }
                _ => out.write_char(letter)?,
            }
        }
        out.write_str(if letters.next().is_some() { "…" } else { "" })
    }
}

/// A number with three decimals at most, or three digits if it is tiny.
pub fn number(value: f64) -> String {
    if value != 0.0 && !(1e-3..1e9).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').into()
}

/// `1 hit`, `2 hits`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A list of the first few properties that are for people to read.
pub fn properties(graph: &Graph, most: usize) -> String {
    let is_shown = |name: &str, value: &Value| !name.starts_with('@') && !value.is_missing();
    let mut list = String::from("<ul>");
    for (name, value) in graph.properties().iter().filter(|(name, value)| is_shown(name, value)).take(most) {
        let value = value.to_string();
        put!(list, r#"<li title="{0}"><i>{1}</i> {0}</li>"#, text(&value), text(name));
    }
    list + "</ul>"
}

/// The style of the drawings, in which pointing at a part of one of the first `pairs` pairs fades all others.
pub fn drawing_style(pairs: usize) -> String {
    let mut style = String::from(include_str!("drawing.css"));
    (0..pairs).for_each(|pair| put!(style, ".scope:has(.p{pair}:hover) .p{pair}{{opacity:1}}"));
    style
}

pub fn page(title: &str, pairs: usize, body: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{}{}</style></head>
<body><h1>{title}</h1>
{body}
</body></html>
"#,
        include_str!("page.css"),
        drawing_style(pairs),
        title = text(title),
    )
}

/// Writes a report to a file, which appears whole or not at all.
pub fn save(path: impl AsRef<Path>, report: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    // Unlike a plain temporary file, this one gets the permissions of any new file.
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    file.write_all(report.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
