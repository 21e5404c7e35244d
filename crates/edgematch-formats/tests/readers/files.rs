use std::io::Write;

use edgematch_formats::limits::MAX_RECORD_BYTES;
use edgematch_formats::{Cause, Format, ReadOptions, Reason, read};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{case, folder, graphs, ids, outcomes, refusal};

const EMPTY: &str = r#"{"nodes":[]}"#;

#[expect(clippy::unwrap_used, reason = "writes to memory")]
fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn folders_are_walked_in_natural_order() {
    let names = ["a/z.json", "B.JSON", "g2.json", "g010.json", "g10.json", "g11.ndjson"];
    let others = [(".git/x.json", EMPTY), ("empty.jsonl", ""), ("notes.txt", "t is for text"), ("x.pdf", "")];
    let folder = folder(&[&names.map(|name| (name, EMPTY))[..], &others].concat());
    assert_eq!(ids(&folder), names);

    let mut reader = read(&[&folder], &ReadOptions::default());
    assert_eq!(reader.by_ref().count(), 6);
    let summary = reader.summary();
    let reasons: Vec<_> = summary.left_out.iter().map(|file| file.reason).collect();
    assert_eq!(reasons, [Reason::Hidden, Reason::UnknownFormat, Reason::NoGraphs, Reason::UnknownFormat]);
    assert_eq!((summary.files_read, summary.bytes_read, summary.total_bytes), (6, 85, Some(85)));
}

#[test]
fn what_the_user_names_is_never_left_out() {
    let folder = folder(&[("notes.txt", "hello"), ("data.bin", "title\nt # 1\n"), ("sub/x.pdf", "")]);
    assert!(matches!(refusal(folder.path().join("notes.txt"), &["gspan"]).cause(), Cause::UnknownFormat));
    assert!(matches!(refusal(folder.path().join("sub"), &["sub"]).cause(), Cause::NoFiles));
    assert!(matches!(refusal(folder.path().join("absent.json"), &["absent.json"]).cause(), Cause::Io(_)));

    let options = ReadOptions { format: Some("gSpan".parse().unwrap()), ..ReadOptions::default() };
    let read: Vec<_> = read(&[folder.path().join("data.bin")], &options).map(|record| record.is_ok()).collect();
    assert_eq!(read, [false, true]);
    assert!("xls".parse::<Format>().unwrap_err().to_string().contains("jsonl"));
}

#[test]
fn gzip_and_byte_order_marks_are_transparent() {
    let utf16: Vec<u8> = format!("\u{feff}{EMPTY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let members = [gzip(format!("\u{feff}{EMPTY}\n")), gzip(EMPTY)].concat();
    let files = [("a.json", utf16), ("b.jsonl.GZ", members), ("c.txt.gz", gzip("t # c"))];
    assert_eq!(ids(folder(&files)), ["a.json", "b.jsonl.GZ#1", "b.jsonl.GZ#2", "c"]);

    let zipped = tempfile::tempdir().unwrap();
    for file in case("TU_BOTH").read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{}.gz", file.file_name().display());
        std::fs::write(zipped.path().join(name), gzip(std::fs::read(file.path()).unwrap())).unwrap();
    }
    assert_eq!(graphs(zipped), graphs(case("TU_BOTH")));
}

#[test]
fn a_broken_file_ends_and_the_next_is_read() {
    let zipped = gzip(format!("{EMPTY}\n").repeat(5000));
    let huge = [gzip(r#"{"nodes":""#), gzip([b'x'; 1 << 20]).repeat(MAX_RECORD_BYTES >> 20)].concat();
    let cut = &zipped[..zipped.len() - 9];
    for (name, content) in [("a.jsonl.gz", cut), ("a.jsonl.gz", &huge), ("a.json.gz", &huge)] {
        let outcomes = outcomes(folder(&[(name, content), ("b.json", EMPTY.as_bytes())]));
        let [.., Err(error), Ok(last)] = &outcomes[..] else { panic!("{name} gave no error") };
        assert!(!error.is_record() && last.id == "b.json");
        assert_eq!(matches!(error.cause(), Cause::TooLarge { .. }), content == huge);
    }
}

#[test]
fn order_holds_in_any_pool_and_a_reader_can_be_dropped_early() {
    let text: String = (0..20_000).map(|id| format!("t # {id}\nv 0 x\n")).collect();
    let folder = folder(&[("g.txt", text)]);
    for threads in [1, 2, 5] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert!(ids(&folder).into_iter().eq((0..20_000).map(|id| id.to_string())));
        });
    }
    let mut reader = read(&[&folder], &ReadOptions::default());
    let origin = std::thread::spawn(move || reader.nth(700).unwrap().unwrap().origin).join().unwrap();
    assert_eq!((origin.line, origin.record), (Some(1401), Some(701)));
}

#[test]
fn mangled_input_gives_sound_graphs_or_errors() {
    let mut rng = fastrand::Rng::with_seed(3);
    let json = r#"[{"graph":{"id":1},"nodes":[{"id":"a\"","x":[NaN,1e3]},{}],"links":[{"source":1,"target":1}]}]"#;
    let clean = [
        ("g.json", json),
        ("g.jsonl", &json[1..json.len() - 1]),
        ("g.gspan", "t # 1\nv 0 a\nv 1 b\ne 0 1 c\nt # -1\n"),
        ("S_A.txt", "1, 2\n3, 3\n2, 1\n"),
        ("S_graph_indicator.txt", "1\n1\n3\n"),
        ("S_edge_attributes.txt", "1, 2\n3, 4\n1, 2\n"),
    ];
    let (folder, alphabet) = (folder(&clean), b"{}[]\",:\\ \n\r-0129etv#\xff");
    for _ in 0..600 {
        let (name, text) = clean[rng.usize(..clean.len())];
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.usize(1..4) {
            let place = rng.usize(..bytes.len());
            bytes.splice(place..=place, (0..rng.usize(..3)).map(|_| alphabet[rng.usize(..alphabet.len())]));
        }
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        for graph in outcomes(&path).into_iter().flatten() {
            assert!(!graph.id.is_empty() && graph.edges().len() == graph.ends().len());
        }
        std::fs::write(&path, text).unwrap();
    }
}
