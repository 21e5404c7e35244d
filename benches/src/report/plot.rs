//! Bars on a logarithmic scale, in colors that stand out on light and on dark pages.

use quick_xml::escape::escape;

use super::ratio;

const COLORS: [&str; 6] = ["#3987e5", "#e07b27", "#1fa37a", "#b56ad1", "#d65569", "#a39324"];
const INK: &str = "#7d8590";
const WIDTH: f64 = 760.0;
/// The room for the rows' names, and for the value after the longest bar.
const MARGINS: [f64; 2] = [220.0, 60.0];
const TOP: f64 = 56.0;
const BAR: f64 = 12.0;
const GAP: f64 = 8.0;

/// Ratios. Each bar starts at 1, so that a loss points left.
pub struct Bars {
    pub title: &'static str,
    pub series: Vec<&'static str>,
    /// Each group's name, and its value in each series.
    pub rows: Vec<(String, Vec<Option<f64>>)>,
}

impl Bars {
    pub fn new(title: &'static str, series: impl Into<Vec<&'static str>>) -> Self {
        Self { title, series: series.into(), rows: Vec::new() }
    }

    pub fn svg(&self) -> String {
        let drawable = |value: &Option<f64>| value.filter(|value| value.is_normal());
        let powers = || self.rows.iter().flat_map(|(_, values)| values).filter_map(drawable).map(f64::log10);
        let (low, high) = (powers().fold(0.0, f64::min).floor(), powers().fold(1.0, f64::max).ceil());
        let x = |power: f64| MARGINS[0] + (power - low) / (high - low) * (WIDTH - MARGINS[0] - MARGINS[1]);
        let mut parts = vec![text(8.0, 18.0, r#"font-size="14" font-weight="bold""#, self.title)];

        let mut left = 8.0;
        for (name, color) in self.series.iter().zip(COLORS).filter(|_| self.series.len() > 1) {
            parts.extend([bar(left, 31.0, 11.0, color), text(left + 16.0, 41.0, "", name)]);
            left += 34.0 + 6.5 * name.chars().count() as f64;
        }
        let mut top = TOP;
        for (name, values) in &self.rows {
            let start = top;
            for (value, color) in values.iter().zip(COLORS).filter_map(|(own, color)| Some((drawable(own)?, color))) {
                let [from, to] = [value.min(1.0), value.max(1.0)].map(|end| x(end.log10()));
                parts.push(bar(from, top, (to - from).max(1.0), color));
                parts.push(text(to + 4.0, top + 9.0, r#"font-size="10""#, &ratio(value)));
                top += BAR;
            }
            top = top.max(start + BAR);
            parts.push(text(MARGINS[0] - 8.0, (start + top) / 2.0 + 3.0, r#"text-anchor="end""#, name));
            top += GAP;
        }
        for power in low as i32..=high as i32 {
            let (at, opacity) = (x(power.into()), if power == 0 { 1.0 } else { 0.25 });
            parts.push(format!(r#"<path d="M{at:.1} {}V{top}" stroke="{INK}" opacity="{opacity}"/>"#, TOP - 4.0));
            parts.push(text(at, top + 14.0, r#"text-anchor="middle""#, &format!("{}x", 10f64.powi(power))));
        }
        let size = format!(r#"width="{WIDTH}" height="{0}" viewBox="0 0 {WIDTH} {0}""#, top + 22.0);
        let style = format!(r#"font-family="sans-serif" font-size="12" fill="{INK}""#);
        format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {style}>\n{}\n</svg>\n", parts.join("\n"))
    }
}

fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escape(content))
}

fn bar(x: f64, y: f64, width: f64, color: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{}" fill="{color}"/>"#, BAR - 2.0)
}
