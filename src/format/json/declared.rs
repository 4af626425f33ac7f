//! The intents and labels that a LUIS or CLU project, or a Dialogflow intent, lists beside its utterances.

use std::ops::Range;

use super::tree::Node;
use crate::format::marks::{Name, NameKind};

/// Each list, with the keys of its elements' names.
const LISTS: [(&str, &[&str], NameKind); 6] = [
    ("intents", &["name", "category"], NameKind::Intent),
    ("patterns", &["intent"], NameKind::Intent),
    ("entities", &["name", "category"], NameKind::Label),
    ("closedLists", &["name"], NameKind::Label),
    ("composites", &["name"], NameKind::Label),
    ("regex_entities", &["name"], NameKind::Label),
];

pub fn in_project(root: Node) -> Vec<(Name, Range<usize>)> {
    let holder = root.get("assets").unwrap_or(root);
    let in_list = |(list, keys, kind): (&str, &'static [&str], NameKind)| {
        let objects = holder.get(list).into_iter().flat_map(Node::items).flat_map(Node::descendants);
        objects.filter_map(move |object| name(keys.iter().find_map(|key| object.get(key))?, kind))
    };
    LISTS.into_iter().flat_map(in_list).collect()
}

/// Its own name, and those of its parameters, which `$name` refers to.
pub fn in_dialogflow_intent(root: Node) -> Vec<(Name, Range<usize>)> {
    let parameters = root.descendants().filter_map(|node| node.get("parameters")).flat_map(Node::items);
    let labels = parameters.flat_map(|parameter| {
        let [own, value] = ["name", "value"].map(|key| name(parameter.get(key)?, NameKind::Label));
        let reference = value.and_then(|(name, range)| {
            Some((Name::new(NameKind::Label, name.text.strip_prefix('$')?), range.start + 1..range.end))
        });
        own.into_iter().chain(reference)
    });
    root.get("name").and_then(|node| name(node, NameKind::Intent)).into_iter().chain(labels).collect()
}

fn name(node: Node, kind: NameKind) -> Option<(Name, Range<usize>)> {
    Some((Name::new(kind, node.string()?), node.content()))
}
