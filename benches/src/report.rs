//! One section's paragraphs, tables and plots.

mod page;
mod plot;

pub use page::Page;
pub use plot::Bars;

/// The cell of something that was not measured.
pub const NONE: &str = "–";

#[derive(Default)]
pub struct Report {
    blocks: Vec<String>,
    /// Each plot's path from the page, and its SVG.
    plots: Vec<(String, String)>,
}

impl Report {
    pub fn text(&mut self, paragraph: impl Into<String>) {
        self.blocks.push(paragraph.into());
    }

    /// `header` parts its columns by `|`. A column of numbers is set to the right.
    pub fn table(&mut self, header: &str, rows: &[Vec<String>]) {
        let numeric = |cell: &str| cell == NONE || cell.starts_with(|first: char| first.is_ascii_digit());
        let rule = |column: usize| if rows.iter().all(|row| numeric(&row[column])) { "--:|" } else { "---|" };
        let rules: String = (0..header.split('|').count()).map(rule).collect();
        let body: String = rows.iter().map(|row| format!("\n| {} |", row.join(" | "))).collect();
        self.text(format!("| {header} |\n|{rules}{body}"));
    }

    pub fn plot(&mut self, name: &str, bars: &Bars) {
        let path = format!("images/{name}.svg");
        self.text(format!("![{}]({path})", bars.title));
        self.plots.push((path, bars.svg()));
    }

    pub fn markdown(&self) -> String {
        self.blocks.join("\n\n") + "\n"
    }
}

/// A whole number with its thousands parted.
pub fn count(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", count(value / 1000), value % 1000) }
}

/// A number with at least three significant digits.
pub fn number(value: f64) -> String {
    if value >= 99.95 || value == 0.0 {
        return count(value.round() as usize);
    }
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(1.0, 6.0) as usize)
}

pub fn ratio(value: f64) -> String {
    number(value) + "x"
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A name from outside, as Markdown that shows just that text.
pub fn literal(name: &str) -> String {
    let spell = |letter: char| match letter {
        '-' | '.' | ',' => letter.to_string(),
        _ if letter.is_ascii_punctuation() => format!("\\{letter}"),
        _ if letter.is_control() => " ".into(),
        _ => letter.to_string(),
    };
    name.chars().map(spell).collect()
}
