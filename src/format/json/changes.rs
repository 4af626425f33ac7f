//! Writes a value again with a few of its parts changed, keeping its key order and spacing.

use std::ops::Range;

use itertools::Itertools;

use super::parse::skip_space;
use super::style::Style;
use super::tree::{Kind, Node};
use crate::finding::Edit;
use crate::format::edit;

/// What becomes of a member that no change names.
pub enum Fate {
    Keep,
    Drop,
    /// Ask about each of its own members.
    Enter,
    Replace(String),
}

/// Is asked with a member's key, or with `None` for an element of a list inside the value.
pub type Policy<'a> = &'a mut dyn FnMut(Option<&str>, Node) -> Fate;

enum Change {
    Replace(String),
    Drop,
    /// A new last member of an object.
    Add(String),
}

pub struct Changes<'a> {
    style: &'a Style,
    changes: Vec<(Range<usize>, Change)>,
}

impl<'a> Changes<'a> {
    pub fn new(style: &'a Style) -> Self {
        Self { style, changes: Vec::new() }
    }

    pub fn replace(&mut self, node: Node, json: String) {
        self.changes.push((node.range(), Change::Replace(json)));
    }

    pub fn remove(&mut self, node: Node) {
        self.changes.push((node.range(), Change::Drop));
    }

    pub fn include(&mut self, mut other: Self) {
        self.changes.append(&mut other.changes);
    }

    /// Keeps the old spelling if the string is the same.
    pub fn replace_string(&mut self, node: Node, value: &str) {
        let is_same = node.name().is_some_and(|old| old == value);
        self.replace(node, if is_same { node.raw().to_owned() } else { self.style.name_like(node, value) });
    }

    pub fn set(&mut self, object: Node, key: &str, json: String) {
        match object.get(key) {
            Some(old) => self.replace(old, json),
            None => self.changes.push((object.range(), Change::Add(format!("\"{key}\":{}{json}", self.style.space)))),
        }
    }

    /// Sets a member to a string, or removes it.
    pub fn set_string(&mut self, object: Node, key: &str, value: Option<&str>) {
        match (object.get(key), value) {
            (Some(old), Some(value)) => self.replace_string(old, value),
            (None, Some(value)) => self.set(object, key, self.style.string(value)),
            (Some(old), None) if old.name().is_some_and(|name| !name.is_empty()) => self.remove(old),
            (_, None) => {}
        }
    }

    /// `node` with the changes and nothing else.
    pub fn apply(&self, node: Node) -> String {
        self.write(node, &mut |_, _| Fate::Keep)
    }

    /// The smallest edit that makes the changes in place.
    pub fn edits(&self, node: Node) -> Vec<Edit> {
        Vec::from_iter(edit::narrowed(node.text, node.range(), &self.apply(node)))
    }

    pub fn write(&self, node: Node, policy: Policy) -> String {
        match node.kind() {
            Kind::List => {
                let items = node.items().filter_map(|item| match self.reach(item) {
                    true => self.write_part(None, item, policy),
                    false => Some(item.raw().to_owned()),
                });
                self.style.list(node, items)
            }
            _ => self.write_container(node, policy),
        }
    }

    fn reach(&self, node: Node) -> bool {
        self.changes.iter().any(|(range, _)| node.range().contains(&range.start))
    }

    fn at(&self, node: Node) -> impl Iterator<Item = &Change> {
        let wanted = node.range();
        self.changes.iter().filter_map(move |(range, change)| (*range == wanted).then_some(change))
    }

    fn write_part(&self, key: Option<&str>, node: Node, policy: Policy) -> Option<String> {
        let fate = match self.at(node).next() {
            Some(Change::Replace(json)) => Fate::Replace(json.clone()),
            Some(Change::Drop) => Fate::Drop,
            _ if self.reach(node) => Fate::Enter,
            _ => policy(key, node),
        };
        match fate {
            Fate::Keep => Some(node.raw().to_owned()),
            Fate::Drop => None,
            Fate::Enter => Some(self.write_container(node, policy)),
            Fate::Replace(json) => Some(json),
        }
    }

    fn write_container(&self, node: Node, policy: Policy) -> String {
        if node.kind() == Kind::List {
            return self.style.list(node, node.items().filter_map(|item| self.write_part(None, item, policy)));
        }
        let members = node.children().tuples().zip(node.members()).filter_map(|((key, _), (name, value))| {
            let up_to_value = &node.text[key.range().start..value.range().start];
            Some(up_to_value.to_owned() + &self.write_part(Some(name), value, policy)?)
        });
        let added = self.at(node).filter_map(|change| match change {
            Change::Add(member) => Some(member.clone()),
            _ => None,
        });
        self.style.object(node, members.chain(added))
    }
}

/// Deletes an element of a list, with one comma.
pub fn removal(text: &str, element: Range<usize>) -> Edit {
    let (before, after) = (text[..element.start].trim_ascii_end(), skip_space(text, element.end));
    let range = match text[after..].starts_with(',') {
        true => element.start..skip_space(text, after + 1),
        false => before.strip_suffix(',').unwrap_or(before).len()..element.end,
    };
    edit::replace(range, "")
}
