use edgematch_formats::molecule::{from_molfile, from_smiles};
use edgematch_formats::{Cause, IdFrom, ReadOptions, limits, read};
use edgematch_graph::{Graph, Value};

use crate::{case, folder, graphs, ids, labels, outcomes, refusal};

/// Each atom's label with those of its bonds and neighbors, in an order that the numbering does not affect.
fn shape(graph: &Graph) -> Vec<(String, Vec<String>)> {
    let (elements, orders) = (labels(graph.vertices(), "element"), labels(graph.edges(), "order"));
    let mut atoms: Vec<_> = elements.iter().map(|element| (element.clone(), Vec::new())).collect();
    for (&[a, b], order) in graph.ends().iter().zip(&orders) {
        for (from, to) in [(a, b), (b, a)] {
            atoms[from as usize].1.push(format!("{order} {}", elements[to as usize]));
        }
    }
    atoms.iter_mut().for_each(|atom| atom.1.sort());
    atoms.sort();
    atoms
}

fn smiles(text: &str) -> Graph {
    from_smiles(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A V2000 molfile, with lines to go before its end.
fn molfile(title: &str, atoms: &[&str], bonds: &[[usize; 3]], lists: &str) -> String {
    let mut text = format!("{title}\n\n\n{:3}{:3}  0  0  0  0  0  0  0  0999 V2000\n", atoms.len(), bonds.len());
    text.extend(atoms.iter().zip(0..).map(|(atom, x)| format!("{x:5}.0000    1.5000    0.0000 {atom}\n")));
    text.extend(bonds.iter().map(|[a, b, order]| format!("{a:3}{b:3}{order:3}\n")));
    text + lists + "M  END\n"
}

#[test]
fn files_as_tools_write_them_equal_their_clean_twins() {
    for (file, twin) in [
        ("three_digit_counts.mol", "macrocycle"),
        ("windows_no_terminator.sdf", "three"),
        ("explicit_h.sdf", "methylpyrrole"),
        ("v3000.mol", "zwitterion"),
        ("kekule.smi", "aromatic"),
        ("salts.smi", "salts"),
    ] {
        let [own, twin] = [file.into(), format!("clean/{twin}.smi")].map(|name| graphs(case("molecules").join(name)));
        assert!(
            own.iter().map(|graph| (&graph.id, shape(graph))).eq(twin.iter().map(|graph| (&graph.id, shape(graph))))
        );
    }
    for (file, other) in [("v3000.mol", "clean/neutral.smi"), ("salts.smi", "clean/salts_other_ions.smi")] {
        let [own, other] = [file, other].map(|name| graphs(case("molecules").join(name)));
        assert!(own.iter().zip(&other).all(|(own, other)| shape(own) != shape(other)));
    }
    let noted = &graphs(case("molecules/windows_no_terminator.sdf"))[0];
    assert_eq!(noted.property("note"), Some(&"5 µM at 20 °C\nsecond line".into()));
    assert!(refusal(case("molecules/cut_off.sdf"), &["line 17", "record 2", "2 of 4 atoms"]).is_record());
}

#[test]
fn every_way_of_writing_gives_one_graph() {
    for forms in [
        "C[N+](=O)[O-] CN(=O)=O O=N(=O)C",
        "CN=[N+]=[N-] CN=N#N",
        "[O-][n+]1ccccc1 O=n1ccccc1 C1=CC=CC=N1=O",
        "OCl(=O)(=O)=O O[Cl+3]([O-])([O-])[O-] O[Cl+++]([O-])([O-])[O-]",
        "c1cc[nH]c1 [H]n1cccc1 N1C=CC=C1 [2H]N1C([H])=CC=C1",
        "c1ccccc1-c1ccccc1 c1ccccc1c1ccccc1 C%10=CC=CC=C%10C%(100):C:C:C:C:C:%(100)",
        "FC=CF F/C=C\\F [F:1]/[13CH]=C/[#9]",
        "NC(C)O N[C@@H](C)O N[C@TH1H](C)O N1.C12O.C2",
        "c1ccc2c(c1)c1ccccc12 C1=CC=C2C(=C1)C1=CC=CC=C12 C1=CC2=C3C=CC=CC3=C2C=C1",
        "c1ccccn1->[Pt] [Pt]<-N1=CC=CC=C1 C1=CC=CC=[N]1[Pt]",
    ] {
        let shapes: Vec<_> = forms.split(' ').map(|form| shape(&smiles(form))).collect();
        assert!(shapes.iter().all(|shape| *shape == shapes[0]), "{forms}");
    }
    assert_eq!(
        labels(smiles("[NH4+].[Fe++].[O-2].*.[H][H]").vertices(), "element"),
        ["N+", "Fe+2", "O-2", "*", "H", "H"]
    );
    assert_eq!(
        labels(smiles("CC=CC#C[W]$[W]").edges(), "order")[1..],
        ["double", "single", "triple", "single", "quadruple"]
    );
}

/// The counts are RDKit's.
#[test]
fn aromatic_bonds_follow_the_model() {
    for (text, aromatic) in [
        ("C1=CC=C1", 0),
        ("c1cc2cc3ccc(cc4ccc(cc5ccc(cc1n2)o5)n4)o3", 22),
        ("O1C=CC=CC=CC=C1", 0),
        ("C1=CC=CC=CC=C1", 0),
        ("C1=CC=CC=CC=CC=C1", 10),
        ("O=C1C=CC(=O)C=C1", 0),
        ("O=C1NC=CC=C1", 6),
        ("C=C1C=CC=CC=C1", 0),
        ("C1=CC=C2C=CC=C2C=C1", 10),
        ("C1=CC=CN2C=CC=C12", 10),
        ("O=S1C=CC=C1", 0),
        ("[Te]1C=CC=C1", 5),
        ("C1=C[CH-]C=C1", 5),
        ("[CH+]1C=C1", 3),
        ("C1=CC=C[N]1", 0),
        ("[C]1=CC=CC=C1", 6),
        ("c1cc*cc1", 6),
    ] {
        let orders = labels(smiles(text).edges(), "order");
        assert_eq!(orders.iter().filter(|order| *order == "aromatic").count(), aromatic, "{text}");
    }
}

#[test]
fn bad_smiles_is_named_by_line_place_and_cause() {
    for (text, cause) in [
        ("CC1CC", "character 3, this ring is never closed"),
        ("CC(C", "character 3, this branch is never closed"),
        ("CC)C", "closes no branch"),
        ("CC=", "found the end"),
        ("C[Xx]", "expected an element"),
        ("C[NH4", "expected `]`"),
        ("Cé", "found 'é'"),
        ("C11", "bonded to itself"),
        ("C1C1", "bonded twice"),
        ("Cc", "in no ring"),
        ("c1ccnc1", "[nH]"),
    ] {
        let files = folder(&[("a.smi", format!("CCO\n\n{text} bad\nCCN\n"))]);
        refusal(files.path(), &["a.smi, line 3", cause]);
        assert_eq!(outcomes(files.path()).iter().flatten().count(), 2);
    }
    assert!(["", "CC O"].iter().all(|text| from_smiles(text).is_err()));
}

#[test]
fn smiles_files_come_with_or_without_a_header() {
    for (name, text) in [
        ("a.smi", "CCO ethyl alcohol\n# a note\n\nCCN\tb\n"),
        ("a.SMILES", "\u{feff}SMILES Name\r\nCCO ethyl alcohol\r\nCCN b"),
        ("a.smi", "My SMILES\n\nid\tsmiles\nethyl alcohol\tCCO\nb\tCCN\n"),
        ("a.smi", "\"CCO\",\"ethyl alcohol\"\n,\nCCN,b\n"),
        ("a.txt", "CCO   ethyl alcohol\nCCN b\n"),
        ("a.csv", "mol_id,canonical_smiles\nethyl alcohol,CCO\nb,CCN\n"),
    ] {
        let files = folder(&[(name, text)]);
        assert_eq!(ids(files.path()), ["ethyl alcohol", "b"], "{text}");
        assert_eq!(graphs(files.path())[1].property("smiles"), Some(&"CCN".into()));
    }
    let files = folder(&[("a.smi", "SMILES;mass;code\nCCO;46,07;007\n"), ("b.smi", "C[C@H](N)O |&1:1| x\t3\nO\n")]);
    let read = graphs(files.path());
    assert_eq!(ids(files.path()), ["a.smi", "x", "b.smi#2"]);
    assert_eq!(read[0].properties()[1..], [("mass".into(), 46.07.into()), ("code".into(), "007".into())]);
    assert_eq!(read[1].property("column3"), Some(&3.into()));
}

#[test]
fn a_molfile_gives_charges_coordinates_and_fields() {
    let by_code = molfile("", &["N   0  3", "CL  0  5"], &[], "");
    let by_list = molfile("", &["N", "Cl", "Na  0  3"], &[], "M  CHG  2   1   1   2  -1\n");
    assert_eq!(labels(from_molfile(&by_code).unwrap().vertices(), "element"), ["N+", "Cl-"]);
    assert_eq!(labels(from_molfile(by_list.trim()).unwrap().vertices(), "element"), ["N+", "Cl-", "Na"]);

    let ring = [[2, 3, 4], [3, 4, 4], [4, 5, 4], [5, 6, 4], [6, 2, 4], [1, 3, 1]];
    let fields = "> 1 <mass> (1)\n67.09\n\n>  <IC50>\n>100\n\n> <SMILES>\nc1cc[nH]c1\n\n> <none>\n\n$$$$\n";
    let pyrrole = from_molfile(&(molfile("p", &["H", "N", "C", "C", "C", "C"], &ring, "") + fields)).unwrap();
    assert_eq!(shape(&pyrrole), shape(&smiles("c1cc[nH]c1")));
    assert_eq!(pyrrole.vertices().row(0).collect::<Vec<_>>()[1..], [("x", &1.0.into()), ("y", &1.5.into())]);
    let properties: [(_, Value); 3] =
        [("smiles", "c1cc[nH]c1".into()), ("mass", 67.09.into()), ("IC50", ">100".into())];
    assert_eq!(pyrrole.properties(), properties.map(|(name, value)| (name.into(), value)));
    let declared = pyrrole.profile.iter().flat_map(|profile| &profile.attributes);
    assert!(declared.filter(|own| own.kind.is_some()).map(|own| &own.name).eq(["element", "order"]));
}

#[test]
fn a_bad_molfile_costs_only_its_record() {
    let good = molfile("good", &["C", "O"], &[[1, 2, 1]], "");
    for (bad, cause) in [
        (molfile("", &["C", "Zz"], &[], ""), "element"),
        (molfile("", &["C", "O"], &[[1, 3, 1]], ""), "from 1 to 2"),
        (molfile("", &["C", "O"], &[[1, 2, 11]], ""), "bond type"),
        (molfile("", &["C", "O"], &[], "  1  2  1\n"), "only the 0 bonds"),
        (good.replace("M  END\n", ""), "without `M  END`"),
        (format!("{good}> <a>\n1\n\n{good}"), "no `$$$$`"),
    ] {
        let files = folder(&[("a.sdf", format!("{good}$$$$\n{bad}$$$$\n{good}$$$$\n\n"))]);
        refusal(files.path(), &["a.sdf, line", "graph 2", cause]);
        assert_eq!(outcomes(files.path()).iter().flatten().count(), 2);
    }
}

#[test]
fn ids_come_from_a_property_or_the_position() {
    let files = folder(&[("a.smi", "smiles title cas\nC same 74-82-8\nO same 7732-18-5\n")]);
    let named = |name| read(&[files.path()], &ReadOptions::default()).id_from(IdFrom::from(name));
    for (name, expected) in [("CAS", ["74-82-8", "7732-18-5"]), ("position", ["a.smi#1", "a.smi#2"])] {
        let graphs: Vec<_> = named(name).map(|record| record.unwrap().graph).collect();
        assert!(graphs.iter().map(|graph| &graph.id).eq(expected));
        assert_eq!(graphs[0].property("title"), Some(&"same".into()));
    }
    assert!(named("mass").all(|record| record.is_err_and(|error| error.to_string().contains("no property \"mass\""))));
}

#[test]
fn large_molecules_are_read_up_to_the_limits() {
    let depth = limits::MAX_ATOMS - 1;
    assert_eq!(smiles(&format!("{}C{}", "C(".repeat(depth), ")".repeat(depth))).edges().len(), depth);
    let acene = format!("c1ccc2c(c1){}cccc2", "cc1c(c2)cc2c(c1)".repeat(1000));
    assert!(labels(smiles(&acene).edges(), "order").iter().all(|order| order == "aromatic"));
    let belt = format!("c9{}c1ccc9cc1", "1ccc(cc1)c".repeat(40).trim_end_matches('c'));
    assert_eq!(labels(smiles(&belt).edges(), "order").iter().filter(|order| *order == "single").count(), 41);
    let too_many = from_smiles(&"C".repeat(limits::MAX_ATOMS + 1)).unwrap_err();
    assert!(matches!(too_many.cause(), Cause::TooLarge { limit: limits::MAX_ATOMS, .. }));
    // A dense net has so many fused rings that their groups are past counting.
    let mut net =
        "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V3000\nM  V30 COUNTS 200 10000\nM  V30 BEGIN ATOM\n".to_owned();
    net.extend((1..=200).map(|atom| format!("M  V30 {atom} * 0 0 0 0\n")));
    net += "M  V30 END ATOM\nM  V30 BEGIN BOND\n";
    let pairs = (1..=200).flat_map(|a| (1..=50).map(move |step| (a, (a + step - 1) % 200 + 1)));
    net.extend(pairs.map(|(a, b)| format!("M  V30 1 1 {a} {b}\n")));
    let too_dense = from_molfile(&(net + "M  END")).unwrap_err();
    assert!(matches!(too_dense.cause(), Cause::TooLarge { limit: limits::MAX_RING_STEPS, .. }));
}

#[test]
fn mutated_text_gives_a_graph_or_an_error() {
    let names = ["explicit_h.sdf", "v3000.mol", "windows_no_terminator.sdf"];
    let molfiles = names.map(|name| std::fs::read_to_string(case("molecules").join(name)).unwrap());
    let molfiles = molfiles.iter().filter_map(|text| text.split("$$$$").next());
    let lines = ["c1cc2cc3ccc(cc4ccc(cc5ccc(cc1n2)[nH]5)n4)[nH]3", "[13C@@H]%10(N(=O)=O)/C=C\\c1*cc[n+]1%10->[Fe+2:1]"];
    let alphabet: Vec<_> = "cccnnosCNOH*[]()=#:+-.%@<>0112239 \nMé".chars().collect();
    let mut random = fastrand::Rng::with_seed(3);
    for seed in molfiles.chain(lines) {
        let mut accepted = 0;
        for _ in 0..10_000 {
            let mut text: Vec<_> = seed.chars().collect();
            for _ in 0..random.usize(1..4) {
                let (at, new) = (random.usize(..text.len() - 1), random.choice(&alphabet).copied());
                text.splice(at..at + random.usize(..2), new.filter(|_| random.u8(..4) > 0));
            }
            let text = String::from_iter(text);
            if let Ok(graph) = if seed.contains('\n') { from_molfile(&text) } else { from_smiles(&text) } {
                assert!(graph.ends().iter().all(|[a, b]| a != b));
                assert!(shape(&graph).iter().all(|(element, _)| !element.is_empty()));
                accepted += 1;
            }
        }
        assert!((100..10_000).contains(&accepted), "{accepted} of {seed}");
    }
}
