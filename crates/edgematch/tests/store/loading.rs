use std::fs;

use edgematch::{Error, SchemaError};

use crate::loaded;

#[test]
fn each_file_must_share_an_attribute_with_a_settled_schema() {
    let (parent, store) = loaded(1000);
    let file = |name: &str, vertices: &[&str]| {
        let path = parent.path().join(name);
        let lines = vertices.iter().map(|vertex| format!("{{\"nodes\":[{{\"id\":0{vertex}}}],\"edges\":[]}}\n"));
        fs::write(&path, lines.collect::<String>()).map(|()| path).unwrap()
    };
    let (mixed, bare) = (file("mixed.jsonl", &[r#","hue":1"#, r#","x":1"#]), file("bare.jsonl", &[""]));
    let foreign = file("foreign.jsonl", &["", r#","hue":2"#]);
    for inputs in [[&mixed, &foreign], [&foreign, &mixed], [&bare, &foreign]] {
        let Err(Error::Record { origin, cause }) = store.load(&inputs).run() else { panic!("{inputs:?}") };
        assert_eq!((&*origin.file, origin.line), (&*foreign, Some(2)));
        assert!(matches!(*cause, Error::Schema(SchemaError::NoOverlap { .. })));
    }
    assert_eq!(store.load(&[&mixed, &bare]).run().unwrap().commit.graphs, 1003);

    let (_parent, provisional) = loaded(5);
    assert!(provisional.load(&[&mixed, &foreign]).run().unwrap().commit.fitted);
}
