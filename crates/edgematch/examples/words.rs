//! Spelling suggestions: words under the Levenshtein distance.
//!
//! `cargo run -p edgematch --example words [-- LIST WORD...]`, where LIST has one word a line.

use edgematch::custom::{DecodeError, Metric, MetricIndex, check_axioms};

const SAMPLE: &str = "graph grape graft giraffe glyph vertex vortex verdict edge hedge ledge wedge match march patch \
                      marsh metric matrix mantric tree three free query quarry queue radius radish range orange";

struct Levenshtein;

impl Metric for Levenshtein {
    type Object = String;

    fn name(&self) -> &str {
        "levenshtein"
    }

    fn distance(&self, a: &String, b: &String) -> f64 {
        strsim::levenshtein(a, b) as f64
    }

    fn distance_within(&self, a: &String, b: &String, limit: f64) -> Option<f64> {
        // Each edit changes the length by at most one.
        (a.chars().count().abs_diff(b.chars().count()) as f64 <= limit).then(|| self.distance(a, b))
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn encode(&self, word: &String, out: &mut Vec<u8>) {
        out.extend(word.as_bytes());
    }

    fn decode(&self, bytes: &[u8]) -> Result<String, DecodeError> {
        Ok(str::from_utf8(bytes)?.into())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let list = arguments.next().map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    let words: Vec<String> = list.trim_start_matches('\u{feff}').split_whitespace().map(String::from).collect();
    let mut queries: Vec<String> = arguments.collect();
    if queries.is_empty() {
        queries = ["grahp", "vertix", "metrik"].map(String::from).into();
    }

    check_axioms(&Levenshtein, &words, 10)?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("words.emi");
    MetricIndex::build(&path, Levenshtein, &words)?;

    // A later run needs only the file.
    let index = MetricIndex::open(&path, Levenshtein)?;
    for query in queries {
        let found = index.nearest(&query, 3)?;
        println!("{query} ({} distances for {} words)", found.computed, index.len());
        for hit in found.hits {
            println!("  {} {}", hit.distance, index.get(hit.position)?.ok_or("a hit is always stored")?);
        }
    }
    Ok(())
}
