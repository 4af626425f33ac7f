//! The fields that records of any shape may have.

use std::borrow::Cow;

use itertools::Itertools;

use super::tree::{Kind, Node};
use crate::format::{INTENT_JOINER, Split};

pub const INTENT_KEYS: [&str; 6] = ["intent", "intents", "intent_name", "intentName", "intent_label", "intent_labels"];
const SPLIT_KEYS: [&str; 5] = ["partition", "split", "dataset", "set", "subset"];

/// The field that is called an intent.
pub fn named_intent(record: Node) -> Option<Node> {
    let (_, node) = record.members().find(|(key, _)| key.starts_with("intent") && INTENT_KEYS.contains(key))?;
    if node.kind() == Kind::Object { node.get("name") } else { Some(node) }
}

/// In a record that is known to have spans, a class of the whole text is its intent too. doccano calls it `cats`.
pub fn intent_node(record: Node) -> Option<Node> {
    let is_class =
        |key, value: Node| (key == "cats" && value.kind() == Kind::List) || (key == "label" && !value.is_container());
    named_intent(record).or_else(|| record.members().find(|&(key, value)| is_class(key, value)).map(|(_, value)| value))
}

/// A name, or a list of names.
pub fn intent_in(node: Node) -> Option<String> {
    let intent = match node.kind() {
        Kind::List => node.items().filter_map(Node::name).join(INTENT_JOINER),
        _ => node.name().map(Cow::into_owned)?,
    };
    Some(intent).filter(|intent| !intent.is_empty())
}

pub fn split(record: Node) -> Option<Split> {
    let mut fields = record.members().filter(|(key, _)| SPLIT_KEYS.contains(key));
    fields.find_map(|(_, value)| Split::named_in(&value.string()?))
}

/// Whether an annotator turned the record down, or it is a pattern and no utterance.
pub fn is_set_aside(record: Node) -> bool {
    record.members().any(|(key, value)| match key {
        "answer" => matches!(value.raw(), "\"reject\"" | "\"ignore\""),
        "isTemplate" => value.is_true(),
        _ => false,
    })
}
