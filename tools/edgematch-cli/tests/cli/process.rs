//! Pipes and signals.

use crate::{Folder, texts};

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new();
    for words in ["export molecules.smi", "search queries.smi molecules.smi", "info queries.smi"] {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(texts(folder.command(words).stdout(closed).output().unwrap(), 0).1, "");
        assert!(!folder.has_temporary_files());
    }
}

#[test]
fn a_closed_standard_error_does_not_stop_a_load() {
    let (folder, (_, closed)) = (Folder::new(), std::io::pipe().unwrap());
    texts(folder.command("load s queries.smi").stderr(closed).output().unwrap(), 0);
    assert_eq!(folder.json("info s")[0]["graphs"], 3);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_last_commit_and_nothing_else() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let folder = Folder::with_store();
    for words in ["load new -", "load s -", "info -"] {
        let mut child = folder.command(words).stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so the program is reading by the time it is written.
        let graphs: String = (0..20_000).map(|n| format!("{}\n", crate::line(&n.to_string(), 0.0, 1.0))).collect();
        child.stdin.as_mut().unwrap().write_all(graphs.as_bytes()).unwrap();
        assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
        assert_eq!(texts(child.wait_with_output().unwrap(), 130).1, "error: cancelled\n");
    }
    assert!(!folder.path("new").exists() && !folder.has_temporary_files());
    assert_eq!(folder.json("check s")[0]["graphs"], 3);
}

#[test]
fn completions_name_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = folder.ok(&format!("completions {shell}"));
        assert!(script.contains("classify") && script.contains("min-points"), "{shell}");
    }
}
