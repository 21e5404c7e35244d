//! The three formats, and users' text in them.

use crate::{Folder, hits, line, says};

const NASTY: &str = "=1+1,\"\u{1b}[2J\u{9b}\u{7f}\n";

fn nasty_store() -> Folder {
    let (folder, mut graph) = (Folder::new(), line(NASTY, 0.0, 1.0));
    graph["graph"]["charge"] = (-1.5).into();
    graph["graph"]["rank"] = "@SUM(A1)".into();
    graph["graph"]["@picture"] = "pixels".into();
    folder.graphs("in.jsonl", &[graph, line("plain", 0.3, 7.0)]);
    folder.ok("load s in.jsonl");
    folder
}

#[test]
fn control_characters_are_escaped() {
    let folder = nasty_store();
    let refusal = folder.run("load s in.jsonl", 1).1;
    let results = ["search s in.jsonl", "search s in.jsonl --format json", "export s"].map(|words| folder.ok(words));
    for text in results.iter().chain([&refusal]) {
        assert!(
            text.contains("=1+1") && !text.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{text}"
        );
    }
    assert_eq!(folder.json("search s in.jsonl")[0]["query"], NASTY);
}

#[test]
fn properties_are_shown_unless_marked() {
    let folder = nasty_store();
    for format in ["table", "json", "csv"] {
        let text = folder.ok(&format!("search s --id plain --format {format}"));
        says(&text, &["distance", "charge", "-1.5"]);
        assert!(!text.contains("pixels"));
    }
    says(&folder.ok("export s"), &["pixels"]);
}

#[test]
fn csv_has_full_distances_and_no_formulas() {
    let folder = nasty_store();
    let text = folder.ok("search s in.jsonl --format csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(reader.headers().unwrap(), vec!["query", "rank", "id", "distance", "charge", "class", "property.rank"]);
    let (rows, id): (Vec<_>, _) = (reader.records().map(Result::unwrap).collect(), format!("'{NASTY}"));
    assert_eq!(rows.len(), 4);
    assert_eq!(rows[0], vec![&id, "1", &id, "0", "-1.5", "line", "'@SUM(A1)"]);
    assert_eq!(rows[1][3].parse(), Ok(hits(&folder.json("search s in.jsonl")[0])[1].1));
}

#[test]
fn every_command_writes_csv() {
    let folder = Folder::with_store();
    folder.graphs("d.json", &[line("d", 1.0, 2.0)]);
    let reads = ["distance d.json d.json", "info s", "inspect d.json", "bench s", "export s", "check s"];
    for words in reads.into_iter().chain(["load s d.json", "delete s a", "refit s", "compact s"]) {
        let text = folder.ok(&format!("{words} --format csv"));
        let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
        assert!(rows[0].len() > 1, "{words}");
    }
}

#[test]
fn every_command_has_an_example() {
    let folder = Folder::new();
    let help = folder.ok("--help");
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line[2..].split(' ').next()).filter(|c| !c.is_empty()).collect();
    assert!(commands.contains(&"search"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        says(&folder.ok(&format!("{command} --help")), &[&format!("Example:\n  edgematch {command} ")]);
    }
}
