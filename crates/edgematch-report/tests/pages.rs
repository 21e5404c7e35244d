//! Reports on awkward graphs, and what a browser makes of them.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::Path;
use std::process::Command;

use edgematch::{Comparer, Graph, NO_ATTRIBUTES, Schema, SchemaOptions, Snapshot, Store, Value};
use edgematch_report::{Explanation, Gallery, save};

const HOSTILE: &str = r#""'></title></style></svg><script>x=1</script><img src=x onerror=x=1>]]>&lt;"#;
const PIXEL: &str = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

/// Reads each framed report, and writes down what its DOM holds.
const PROBE: &str = r#"<pre></pre><script>onload = () => {
  for (const frame of document.querySelectorAll('iframe')) {
    const page = frame.contentDocument, all = [...page.querySelectorAll('*')];
    const attributes = all.flatMap(element => [...element.attributes]);
    const active = page.querySelectorAll('script, img, a, parsererror').length
      + attributes.filter(a => /^(on|src)/.test(a.name) || a.name == 'href' && a.value != PIXEL).length;
    const style = page.querySelector('style'), parts = [...page.querySelectorAll('.p')];
    style.textContent = style.textContent.replaceAll(':hover', '.over');
    parts[0]?.classList.add('over');
    const picks = parts.every(part => part.classList.contains(parts[0].classList[1])
      == (frame.contentWindow.getComputedStyle(part).opacity == '1'));
    const shows = all.some(element => !element.children.length && element.textContent.includes(HOSTILE));
    document.querySelector('pre').append(`${frame.name} ${active} ${shows} ${picks} ${!!page.querySelector('image')};`);
  }
}</script>"#;

fn stored(graphs: &[Graph]) -> Snapshot {
    let store = Store::temporary(SchemaOptions::default()).unwrap();
    let mut batch = store.write().unwrap();
    batch.extend(graphs).unwrap();
    batch.commit().unwrap();
    store.snapshot().unwrap()
}

fn explain(graphs: &[Graph]) -> [String; 2] {
    let schema = Schema::fit(graphs).unwrap();
    let matching = Comparer::new(schema.clone()).unwrap().matching(&graphs[0], &graphs[1]).unwrap();
    let explanation = Explanation::new(&schema, [&graphs[0], &graphs[1]], &matching);
    [explanation.html(), explanation.svg()]
}

fn hostile(number: usize, picture: &str) -> Graph {
    let mut graph = Graph::new(format!("{HOSTILE}{number}"));
    for vertex in 0..3 {
        let own = format!("{HOSTILE}\0\u{ffff}{}", number + vertex);
        graph.add_vertex(["id", "label", HOSTILE].map(|name| (name, own.as_str())));
        graph.add_edge(0, vertex, NO_ATTRIBUTES).unwrap();
    }
    graph.set_property(HOSTILE, HOSTILE);
    graph.set_property("@picture", picture);
    graph
}

/// The DOM of a page once it has loaded, or `None` if there is no browser.
fn browse(page: &Path, profile: &Path) -> Option<String> {
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom";
    // Chromium has no sandbox for root, and will not start unless told so.
    #[cfg(unix)]
    let is_root = std::os::unix::fs::MetadataExt::uid(&page.metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    let is_root = false;
    let output = ["chromium", "google-chrome", "chromium-browser"].into_iter().find_map(|name| {
        let mut browser = Command::new(name);
        browser.args(flags.split_whitespace()).args(is_root.then_some("--no-sandbox"));
        browser.arg(format!("--user-data-dir={}", profile.display())).arg(page).output().ok()
    })?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn hostile_text_stays_text_in_a_browser() {
    let pictures = [PIXEL, &format!("{PIXEL}\" onload=\"x=1"), "data:image/svg+xml;base64,PHN2Zy8+", "other.png"];
    let graphs: Vec<_> = pictures.iter().enumerate().map(|(number, picture)| hostile(number, picture)).collect();
    let (snapshot, query) = (stored(&graphs), &graphs[0]);
    let [mut search, mut best, mut clusters] = [(); 3].map(|()| Gallery::new(HOSTILE, snapshot.schema()));
    search.add_hits(query, &snapshot.search(query).nearest(4).unwrap()).unwrap();
    best.add_matches(query, &snapshot.best_matches(query).top(4).unwrap()).unwrap();
    clusters.add_clusters(&snapshot, &snapshot.mine().cluster(Some(100.0), 2).unwrap()).unwrap();

    let names = ["why.html", "why.svg", "search.html", "match.html", "clusters.html"];
    let (folder, mut frames) = (tempfile::tempdir().unwrap(), String::new());
    for (name, report) in
        names.iter().zip(explain(&graphs).into_iter().chain([search, best, clusters].map(|g| g.html())))
    {
        assert!(name.ends_with("svg") || report.contains("default-src 'none'"));
        save(folder.path().join(name), &report).unwrap();
        frames += &format!("<iframe name={name} src={name}></iframe>");
    }
    let constants = format!("const HOSTILE = {HOSTILE:?}, PIXEL = {PIXEL:?}").replace('<', "\\x3c");
    save(folder.path().join("probe.html"), &format!("<script>{constants}</script>{frames}{PROBE}")).unwrap();
    let Some(dom) = browse(&folder.path().join("probe.html"), &folder.path().join("profile")) else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "chromium is not on the PATH");
        // The test harness would swallow `eprintln!`.
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped the browser test: no chromium on the PATH\n")
            .unwrap();
        return;
    };
    assert!(dom.contains(&names.map(|name| format!("{name} 0 true true true;")).concat()), "{dom}");
}

#[test]
fn any_graph_is_drawn_with_finite_numbers() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let graphs = ["a", "b"].map(|id| {
            let (mut graph, count) = (Graph::new(id), if seed == 0 { 900 } else { random.usize(..9) });
            graph.directed = Some(seed % 2 == 1);
            for vertex in 0..count {
                let names = [["u", "v"], ["x", "y"]][usize::from(seed % 3 == 1)];
                graph.add_vertex(names.map(|name| (name, random.choice([0.0, 1e-300, 1.0, -1e100]).unwrap())));
                for _ in 0..if seed == 0 { 1 } else { random.usize(..3) } {
                    graph.add_edge(random.usize(..vertex.max(1)), vertex, NO_ATTRIBUTES).unwrap();
                }
            }
            let runs: Vec<_> = (0..4).map(|_| random.i32(-1..4)).collect();
            let map = [("width", Value::from(2)), ("height", 2.into()), ("runs", runs.into())];
            graph.set_property("@regions", Value::Map(map.map(|(name, value)| (name.into(), value)).into()));
            graph
        });
        let reports = explain(&graphs);
        assert!(reports.iter().all(|report| !report.contains("NaN") && !report.contains("inf")), "seed {seed}");
        assert!(seed % 10 != 1 || reports == explain(&graphs));
    }
}

#[test]
fn a_gallery_says_what_it_leaves_out() {
    let point = |number: usize| {
        let mut graph = Graph::new(number.to_string());
        graph.add_vertex([("x", number / 14)]);
        graph
    };
    let (snapshot, query) = (stored(&(0..14 * 53).map(point).collect::<Vec<_>>()), point(0));
    let [mut search, mut clusters] = [(); 2].map(|()| Gallery::new("points", snapshot.schema()));
    let hits = snapshot.search(&query).nearest(100).unwrap();
    (0..52).for_each(|_| search.add_hits(&query, &hits).unwrap());
    clusters.add_clusters(&snapshot, &snapshot.mine().cluster(Some(0.0), 2).unwrap()).unwrap();
    for (page, figures, notes) in [
        (search.html(), 50 * 24, ["77 more graphs", "2 more queries"]),
        (clusters.html(), 50 * 12, ["2 more graphs", "3 smaller clusters"]),
    ] {
        assert_eq!(page.matches("<figure").count(), figures);
        assert!(notes.iter().all(|note| page.contains(note)));
    }
}
