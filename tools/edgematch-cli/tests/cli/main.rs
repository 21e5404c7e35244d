//! The built binary, run as users run it.

#![allow(clippy::unwrap_used, reason = "these are tests")]

mod edits;
mod images;
mod matching;
mod mining;
mod molecules;
mod output;
mod process;
mod reading;
mod refusals;
mod reports;
mod writing;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

/// A scratch folder in which the binary runs, with the sample's first 2,000 molecules as `molecules.smi` and three others
/// as `queries.smi`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path("tmp")).unwrap();
        let sample = include_str!("../../sample/molecules.smi").split_inclusive('\n');
        folder.write("molecules.smi", &sample.filter(|line| !line.starts_with('#')).take(2000).collect::<String>());
        folder.write(
            "queries.smi",
            "CC(=O)Nc1ccc(O)cc1 q1\nCn1cnc2c1c(=O)n(C)c(=O)n2C q2\nCCOC(=O)C1CCN(C(=O)c2ccccc2Cl)CC1 q3\n",
        );
        folder
    }

    /// With the store `s`, of the lines `a`, `b` and `c`.
    fn with_store() -> Self {
        let folder = Self::new();
        folder.graphs("abc.jsonl", &[line("a", 0.0, 1.0), line("b", 0.0, 2.0), line("c", 5.0, 8.0)]);
        folder.ok("load s abc.jsonl");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn graphs(&self, name: &str, graphs: &[Value]) {
        self.write(name, &graphs.iter().map(|graph| format!("{graph}\n")).collect::<String>());
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_edgematch"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.path("tmp"))));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The standard output and standard error of a run that must exit with `code`.
    #[track_caller]
    fn run(&self, words: &str, code: i32) -> (String, String) {
        texts(self.command(words).output().unwrap(), code)
    }

    #[track_caller]
    fn ok(&self, words: &str) -> String {
        self.run(words, 0).0
    }

    #[track_caller]
    fn json(&self, words: &str) -> Vec<Value> {
        parse(&self.ok(&format!("{words} --format json")))
    }

    /// The run must exit 1, print no result, and say all of `causes`.
    #[track_caller]
    fn fails(&self, words: &str, causes: &[&str]) {
        let (results, notes) = self.run(words, 1);
        assert_eq!(results, "");
        says(&notes, causes);
    }

    fn has_temporary_files(&self) -> bool {
        self.path("tmp").read_dir().unwrap().next().is_some()
    }
}

#[track_caller]
fn texts(output: Output, code: i32) -> (String, String) {
    let [results, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{notes}");
    (results, notes)
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn parse(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One edge between two points on an axis.
fn line(id: &str, from: f64, to: f64) -> Value {
    json!({
        "graph": {"id": id, "class": "line"},
        "nodes": [{"id": 0, "x": from}, {"id": 1, "x": to}],
        "edges": [{"source": 0, "target": 1}],
    })
}

fn hits(answer: &Value) -> Vec<(&str, f64)> {
    let hits = answer["hits"].as_array().unwrap();
    hits.iter().map(|hit| (hit["id"].as_str().unwrap(), hit["distance"].as_f64().unwrap())).collect()
}

fn ids(answer: &Value) -> Vec<&str> {
    hits(answer).into_iter().map(|(id, _)| id).collect()
}
