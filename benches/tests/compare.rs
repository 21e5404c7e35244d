//! The comparison, on tiny inputs.

use std::fs;
use std::path::Path;

use clap::Parser;
use edgematch_benches::Result;
use edgematch_benches::compare::Plan;

/// Runs the command, and returns the page.
fn compare(page: &Path, arguments: &[&str]) -> Result<String> {
    let fixed = ["compare", "--size", "60", "--seconds", "0.01", "-o", page.to_str().ok_or("the path is not text")?];
    Plan::try_parse_from(fixed.iter().chain(arguments))?.run(&mut std::io::stdout())?;
    Ok(fs::read_to_string(page)?)
}

#[test]
fn every_section_is_written_and_the_prose_stays() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (page, words) = (folder.path().join("page.md"), folder.path().join("words.txt"));
    fs::write(&page, "Before.\n\n<!-- compare:mining -->\nstale\n<!-- /compare -->\n\nAfter.\n")?;
    fs::write(&words, String::from_iter((0..300).map(|word| format!("{:x}\n", word * 7919))))?;
    let text = compare(&page, &["--words", &words.to_string_lossy()])?;

    assert!(text.starts_with("Before.\n\n<!-- compare:mining -->") && text.contains("<!-- /compare -->\n\nAfter.\n"));
    assert!(!["stale", "wrong answer", "NaN"].iter().any(|word| text.contains(word)));
    for section in ["solver", "queries", "trees", "filter", "matches", "writes", "mining", "breadth"] {
        assert_eq!(text.matches(&format!("<!-- compare:{section} -->")).count(), 1, "{section}");
    }
    for plot in ["solver", "queries", "mining", "breadth"].map(|name| format!("images/{name}.svg")) {
        assert!(text.contains(&plot) && fs::read_to_string(folder.path().join(&plot))?.contains("<rect"), "{plot}");
    }
    Ok(())
}

#[test]
fn the_peers_agree_on_a_folder_with_isolated_vertices() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let line = |id: usize| {
        let nodes = Vec::from_iter((0..2 + id % 4).map(|at| format!(r#"{{"id":{at},"x":{}}}"#, id * (at + 1) % 17)));
        let edges = if id % 7 == 3 { String::new() } else { format!(r#"{{"source":0,"target":1,"w":{}}}"#, id % 5) };
        format!("{{\"graph\":{{\"id\":\"{id}\"}},\"nodes\":[{}],\"edges\":[{edges}]}}\n", nodes.join(","))
    };
    fs::write(folder.path().join("a&b.jsonl"), String::from_iter((0..40).map(line)))?;
    fs::write(folder.path().join("a&b.queries.jsonl"), String::from_iter((40..46).map(line)))?;
    fs::write(folder.path().join("alone.jsonl"), "not read")?;
    let text = compare(&folder.path().join("page.md"), &[&folder.path().to_string_lossy(), "--only", "queries"])?;

    assert!(text.contains(r"| a\&b, paper | 40 | 6 |") && !text.contains("wrong answer") && !text.contains("solver"));
    assert!(fs::read_to_string(folder.path().join("images/queries.svg"))?.contains("a&amp;b"));
    Ok(())
}

#[test]
fn a_page_with_an_unclosed_marker_is_left_alone() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let page = folder.path().join("page.md");
    let text = "<!-- compare:solver -->\nProse.\n<!-- compare:trees -->\n<!-- /compare -->\n";
    fs::write(&page, text)?;
    assert!(compare(&page, &[]).is_err_and(|error| error.to_string().contains("compare:solver")));
    assert_eq!(fs::read_to_string(page)?, text);
    Ok(())
}
