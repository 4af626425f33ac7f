//! The names of integer tags, from a file beside the data.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::parse;
use super::tree::{Kind, Node};
use crate::format::layout::Companions;
use crate::format::{SourceFile, text};

const FILE_NAMES: [&str; 10] = [
    "label.json",
    "labels.json",
    "label2id.json",
    "id2label.json",
    "tags.json",
    "dataset_info.json",
    "dataset_infos.json",
    "labels.txt",
    "label.txt",
    "tags.txt",
];

pub type TagNames = FxHashMap<i64, String>;

/// A tag's number and name, and where the name stands.
type Entry = (i64, String, Range<usize>);

/// The names and their file. For `wine_train.json`, tries `wine_label.json` and so on before `label.json`.
pub fn find(data: &SourceFile, tag_key: &str, companion: Companions) -> Option<(TagNames, PathBuf)> {
    let name = data.path.file_name()?.to_str()?;
    let prefixes = name.rmatch_indices(['_', '-', '.']).map(|(at, _)| &name[..=at]).chain([""]);
    let mut paths =
        prefixes.flat_map(|prefix| FILE_NAMES.map(|name| data.path.with_file_name(format!("{prefix}{name}"))));
    paths.find_map(|path| {
        let entries = read(&companion(&path)?, tag_key)?;
        // Names for another task, such as the classes of whole texts, have no `O`.
        let has_outside = entries.iter().any(|(_, name, _)| name == "O");
        has_outside.then(|| (entries.into_iter().map(|(number, name, _)| (number, name)).collect(), path))
    })
}

pub fn read(file: &SourceFile, tag_key: &str) -> Option<Vec<Entry>> {
    if file.path.extension().is_some_and(|extension| extension == "txt") {
        let names = (0..).zip(file.text[file.body()].lines().map(str::trim));
        return Some(names.map(|(number, name)| (number, name.into(), text::range_of(&file.text, name))).collect());
    }
    let tree = parse::value(&file.text, file.body())?;
    let features = tree.root().descendants().filter_map(|node| node.get(tag_key)).flat_map(Node::descendants);
    let wrapped = features.filter_map(|node| node.get("names")).next();
    let names =
        wrapped.or_else(|| ["id2label", "label2id"].iter().find_map(|key| tree.root().get(key))).unwrap_or(tree.root());
    let entry = |number: i64, name: Node| Some((number, name.string()?.into(), name.content()));
    if names.kind() == Kind::List {
        return (0..).zip(names.items()).map(|(number, name)| entry(number, name)).collect();
    }
    let pair = |(key, value): (Node, Node)| match value.kind() {
        Kind::Number => entry(value.integer()?, key),
        _ => entry(key.integer()?, value),
    };
    itertools::Itertools::tuples(names.children()).map(pair).collect()
}
