//! Molecules, and the built-in sample.

use crate::{Folder, hits, ids, says};

#[test]
fn the_readmes_first_command_prints_what_it_shows() {
    let readme = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../README.md")).unwrap();
    let blocks: Vec<_> = readme.split("```").skip(1).step_by(2).collect();
    let (_, words) = blocks[0].split_once("cargo run --release -- ").unwrap();
    let folder = Folder::new();
    let printed = folder.ok(&words.replace('\'', ""));
    // Above the table stands a line with the time taken.
    assert_eq!(printed.lines().skip(1).collect::<Vec<_>>(), blocks[1].lines().skip(2).collect::<Vec<_>>());
    assert!(!folder.has_temporary_files());
}

#[test]
fn the_sample_stands_for_any_input() {
    let folder = Folder::new();
    assert_eq!(folder.json("inspect sample:molecules")[0]["graphs"], 4000);
    assert_eq!(folder.json("load s sample:molecules")[0]["added"], 4000);
    let answers = folder.json("search s --smiles BrC1=CC=CC=C1C(=O)N1CCC(CC1)C(=O)OCC --smiles O -k 2");
    assert_eq!((answers.len(), hits(&answers[0])[0]), (2, ("m2", 0.0)));
    assert_eq!(answers[0]["hits"][0]["properties"]["smiles"], "CCOC(=O)C1CCN(C(=O)c2ccccc2Br)CC1");
    assert_eq!(answers[1]["query"], "O");
    folder.fails("search s --smiles c1ccccc", &["c1ccccc", "character 2", "never closed"]);
    assert!(!folder.has_temporary_files());
}

#[test]
fn repeated_titles_point_to_another_source_of_ids() {
    let folder = Folder::new();
    folder.write("a.smi", "smiles title code\nCCO same A1\nCCN same B2\n");
    says(&folder.run("load s a.smi", 1).1, &["line 3", "same", "--id-from"]);
    folder.ok("load s a.smi --id-from code");
    assert_eq!(ids(&folder.json("search s --smiles NCC")[0]), ["B2", "A1"]);
    assert_eq!(ids(&folder.json("search a.smi --id-from position --smiles NCC")[0]), ["a.smi#2", "a.smi#1"]);
}
