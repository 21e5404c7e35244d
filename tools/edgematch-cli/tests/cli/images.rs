use crate::Folder;

/// A dark bar of this width on a light ground, as a plain PGM.
fn bar(width: usize) -> String {
    format!("P2\n16 16\n255\n{}", format!("{}{}\n", "20 ".repeat(width), "230 ".repeat(16 - width)).repeat(16))
}

#[test]
fn a_store_remembers_its_extractor() {
    let folder = Folder::new();
    folder.write("thin.pgm", &bar(2));
    folder.write("wide.pgm", &bar(9));
    for (regions, other) in [("ward", "paper"), ("paper", "windsurf"), ("windsurf", "ward")] {
        folder.ok(&format!("load {regions} thin.pgm --regions {regions}"));
        let schema = &folder.json(&format!("info {regions}"))[0]["schema"];
        folder.write("schema.json", &schema.to_string());
        let fixed = format!("fixed-{regions}");
        folder.ok(&format!("load {fixed} thin.pgm --regions {regions} --schema schema.json"));
        for store in [regions, &fixed] {
            for command in ["load", "search"] {
                let (_, error) = folder.run(&format!("{command} {store} wide.pgm --regions {other}"), 1);
                assert!(error.contains(&format!("read with `{regions}`")), "{error}");
            }
            folder.ok(&format!("load {store} wide.pgm"));
            assert_eq!(folder.json(&format!("info {store}"))[0]["extractor"], regions);
            let hits = &folder.json(&format!("search {store} thin.pgm"))[0]["hits"];
            assert!(hits[0]["id"] == "thin.pgm" && hits[0]["distance"] == 0.0 && hits[1]["distance"] != 0.0, "{hits}");
        }
    }
}
