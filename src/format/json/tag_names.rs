//! The names of integer tags, from a file beside the data.

use rustc_hash::FxHashMap;

use super::parse;
use super::tree::{Kind, Node};
use crate::format::SourceFile;
use crate::format::layout::Companions;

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

/// For `wine_train.json`, tries `wine_label.json` and so on before `label.json`.
pub fn find(data: &SourceFile, tag_key: &str, companion: Companions) -> Option<TagNames> {
    let name = data.path.file_name()?.to_str()?;
    let prefixes = name.rmatch_indices(['_', '-', '.']).map(|(at, _)| &name[..=at]).chain([""]);
    let paths = prefixes.flat_map(|prefix| FILE_NAMES.map(|name| data.path.with_file_name(format!("{prefix}{name}"))));
    // Names for another task, such as the classes of whole texts, have no `O`.
    let has_outside = |names: &TagNames| names.values().any(|name| name == "O");
    paths.filter_map(|path| read(&companion(&path)?, tag_key)).find(has_outside)
}

fn read(file: &SourceFile, tag_key: &str) -> Option<TagNames> {
    if file.path.extension().is_some_and(|extension| extension == "txt") {
        return Some((0..).zip(file.text[file.body()].lines().map(|line| line.trim().to_owned())).collect());
    }
    let tree = parse::value(&file.text, file.body())?;
    let features = tree.root().descendants().filter_map(|node| node.get(tag_key)).flat_map(Node::descendants);
    let wrapped = features.filter_map(|node| node.get("names")).next();
    let names =
        wrapped.or_else(|| ["id2label", "label2id"].iter().find_map(|key| tree.root().get(key))).unwrap_or(tree.root());
    if names.kind() == Kind::List {
        return (0..).zip(names.items()).map(|(number, name)| Some((number, name.string()?.into()))).collect();
    }
    let pair = |(key, value): (Node, Node)| match value.kind() {
        Kind::Number => Some((value.integer()?, key.string()?.into())),
        _ => Some((key.integer()?, value.string()?.into())),
    };
    itertools::Itertools::tuples(names.children()).map(pair).collect()
}
