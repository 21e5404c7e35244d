//! CXL lists, which name GXL files and give each a class.

use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edgematch_graph::{Text, Value};
use foldhash::{HashMap, HashSet};

use super::tree::Tree;
use crate::error::{Cause, Error, Fault, excerpt};
use crate::source::{Omitted, open_text};
use crate::walk::{Input, unzipped};
use crate::{Format, limits};

/// A list is replaced by its files before anything is cut.
pub(crate) const FORMAT: Format =
    Format { name: "cxl", extensions: &["cxl"], looks_like: |_| false, cut: |_| Ok(Box::new(std::iter::empty())) };

struct Listed {
    file: Text,
    class: Option<Text>,
}

fn read(path: &Path) -> Result<Vec<Listed>, Fault> {
    let mut text = Vec::new();
    super::decoded(open_text(path, Arc::default())?)?
        .take(limits::MAX_RECORD_BYTES as u64 + 1)
        .read_to_end(&mut text)?;
    limits::check(text.len(), limits::MAX_RECORD_BYTES, "bytes for one list")?;
    let (tree, mut entries) = (Tree::parse(&text, 1)?, Vec::new());
    for element in tree.root().descendants() {
        if let [Some(file), class] = element.attributes(["file", "class"])? {
            entries.push(Listed { file: file.trim().into(), class: class.map(|class| class.trim().into()) });
        }
    }
    if entries.is_empty() {
        Err(Cause::malformed("no element has a `file`, so this is no CXL list").into())
    } else {
        Ok(entries)
    }
}

fn listed_path(list: &Input, entry: &Listed) -> PathBuf {
    list.path.with_file_name(entry.file.replace('\\', "/"))
}

fn key(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// What the lists say of one file.
struct Known {
    class: Option<Text>,
    /// The length and the name of the shortest list that has it, since a test list may take in the other splits.
    split: (usize, Text),
}

fn learn(known: &mut HashMap<PathBuf, Known>, list: &Input) -> Result<Vec<Listed>, Fault> {
    let entries = read(&list.path)?;
    let split = (entries.len(), Text::from(unzipped(&list.path).file_stem().unwrap_or_default().to_string_lossy()));
    for entry in &entries {
        match known.entry(key(&listed_path(list, entry))) {
            Entry::Vacant(place) => _ = place.insert(Known { class: entry.class.clone(), split: split.clone() }),
            Entry::Occupied(place) => {
                let known = place.into_mut();
                if entry.class.as_ref().is_some_and(|class| class != known.class.get_or_insert_with(|| class.clone())) {
                    let problem = "is listed with two classes; give only the lists that agree";
                    return Err(Cause::Malformed(format!("{} {problem}", excerpt(&entry.file))).into());
                }
                known.split = known.split.clone().min(split.clone());
            }
        }
    }
    Ok(entries)
}

/// Replaces each list by those of its files that are no inputs already, and gives all of them `class` and `split`.
pub(crate) fn expand(inputs: Vec<Result<Input, Error>>, omitted: &Omitted) -> Vec<Result<Input, Error>> {
    let is_list = |input: &Input| input.format == Some(FORMAT);
    if !inputs.iter().flatten().any(is_list) {
        return inputs;
    }
    let given: HashSet<_> = inputs.iter().flatten().map(|input| key(&input.path)).collect();
    let (mut known, mut seen, mut expanded) = (HashMap::default(), HashSet::default(), Vec::new());
    for input in inputs {
        let list = match input {
            Ok(list) if is_list(&list) => list,
            other => {
                expanded.push(other);
                continue;
            }
        };
        let entries = learn(&mut known, &list).map_err(|fault| expanded.push(Err(list.blame(fault))));
        for entry in entries.unwrap_or_default() {
            let path = listed_path(&list, &entry);
            if !seen.insert(key(&path)) {
                omitted.add("list entries that repeat another", 1);
            } else if !given.contains(&key(&path)) {
                let input = path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| {
                    Input::new(path.as_path().into(), entry.file.as_str().into(), Some(super::GXL), metadata.len())
                });
                let absent = || Cause::Malformed(format!("it lists {}, which is no file here", excerpt(&entry.file)));
                expanded.push(input.ok_or_else(|| Error { is_record: true, ..list.blame(absent().into()) }));
            }
        }
    }
    for input in expanded.iter_mut().flatten() {
        if let Some(Known { class, split }) = known.get(&key(&input.path)) {
            input.properties.extend(class.clone().map(|class| ("class", Value::Text(class))));
            input.properties.push(("split", split.1.clone().into()));
        }
    }
    expanded
}
