//! The `lookup` and `synonym` items.

use super::tree::{self, Node};
use crate::format::{SourceFile, ValueList};

pub fn value_lists(file: &SourceFile) -> Option<Vec<ValueList>> {
    let body = file.body();
    let documents = tree::parse(file.text.contains("nlu").then(|| &file.text[body.clone()])?, body.start).ok()?;
    let sections: Vec<Node> = documents.into_iter().filter_map(|root| root.into_member("nlu")).collect();
    (!sections.is_empty()).then(|| sections.into_iter().flat_map(Node::into_items).filter_map(list).collect())
}

fn list(item: Node) -> Option<ValueList> {
    let text = |name: &str| item.named(name).next().and_then(|[_, value]| value.text());
    let values = text("examples")?.lines().filter_map(|line| line.trim_start().strip_prefix('-'));
    let (name, meaning) = (text("lookup"), text("synonym"));
    name.or(meaning).map(|_| ValueList::new(name, values.map(|value| (value, meaning))))
}
