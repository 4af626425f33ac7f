//! One span as it is stored: an object with any of the usual keys, or a list such as `[0, 4, "city"]`.

use std::ops::Range;

use crate::format::json::tree::{Kind, Node};
use crate::format::layout::slot_with_role;
use crate::utterance::Slot;

/// In order of preference: beside `label` or `type`, `entity` holds the covered text.
const LABEL_KEYS: [&str; 15] = [
    "label",
    "labels",
    "category",
    "slot",
    "slot_name",
    "slotName",
    "entity_type",
    "entityType",
    "entityName",
    "entity_group",
    "type",
    "tag",
    "entity",
    "name",
    "class",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exclusive,
    Inclusive,
    Length,
}

enum Part {
    Start,
    End(Ending),
    /// Repeats the covered text.
    Quote,
}

fn part(key: &str) -> Option<Part> {
    Some(match key {
        "start" | "start_offset" | "startOffset" | "start_char" | "char_start" | "start_index" | "startIndex"
        | "start_idx" | "start_pos" | "begin" | "startPos" | "startCharIndex" | "offset" => Part::Start,
        "end" | "end_offset" | "endOffset" | "end_char" | "char_end" | "end_index" | "endIndex" | "end_idx"
        | "end_pos" | "exclusive_end" | "stop" => Part::End(Ending::Exclusive),
        "endPos" | "endCharIndex" => Part::End(Ending::Inclusive),
        "length" => Part::End(Ending::Length),
        "text" | "token" | "word" | "mention" | "surface" => Part::Quote,
        _ => return None,
    })
}

/// Whether a value points into a text.
pub fn has_offsets(node: Node) -> bool {
    node.members().any(|(key, _)| matches!(part(key), Some(Part::Start))) || Entry::parse(node).is_some()
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub node: Node<'a>,
    /// What has the fields: the entry itself or, in Label Studio, its `value`.
    pub holder: Node<'a>,
    pub start: Node<'a>,
    pub end: Node<'a>,
    pub ending: Ending,
    pub label: Node<'a>,
    pub label_key: &'a str,
    pub quote: Option<Node<'a>>,
    /// In the file's unit, with the end exclusive.
    pub offsets: Range<i64>,
}

impl<'a> Entry<'a> {
    pub fn parse(node: Node<'a>) -> Option<Self> {
        let mut holder = node;
        let (mut start, mut end, mut quote, mut label) = (None, None, None, None);
        if node.kind() == Kind::List {
            let mut numbers = node.items().take(4).filter(|item| item.kind() == Kind::Number);
            let mut strings = node.items().take(4).filter(|item| item.kind() == Kind::String);
            (start, end) = (numbers.next(), numbers.next().map(|end| (end, Ending::Exclusive)));
            let first = strings.next()?;
            // With four elements, the quote leads or trails: `["Oslo", 0, 4, "city"]` or `[0, 4, "city", "Oslo"]`.
            (label, quote) = match strings.next() {
                Some(second) if first.range().start < start?.range().start => (Some((0, "", second)), Some(first)),
                second => (Some((0, "", first)), second),
            };
        }
        for (key, value) in node.members() {
            if key == "value" && value.get("start").is_some() {
                holder = value;
            }
        }
        for (key, value) in holder.members() {
            match part(key) {
                Some(Part::Start) => start = start.or(Some(value)),
                Some(Part::End(Ending::Length)) => end = end.or(Some((value, Ending::Length))),
                Some(Part::End(ending)) => end = Some((value, ending)),
                Some(Part::Quote) => quote = quote.or(value.of_kind(Kind::String)),
                None => {
                    let Some(rank) = LABEL_KEYS.iter().position(|&name| name == key) else { continue };
                    let name = value.items().next().unwrap_or(value);
                    if matches!(name.kind(), Kind::String | Kind::Number) && label.is_none_or(|(best, ..)| rank < best)
                    {
                        label = Some((rank, key, name));
                    }
                }
            }
        }
        let (start, (end, ending), (_, label_key, label)) = (start?, end?, label?);
        // Chat exports mark bold text and links with `type`, `offset` and `length`.
        if ending == Ending::Length && label_key == "type" {
            return None;
        }
        let (from, to) = (start.integer()?, end.integer()?);
        let to = match ending {
            Ending::Exclusive => to,
            Ending::Inclusive => to.saturating_add(1),
            Ending::Length => from.saturating_add(to),
        };
        Some(Self { node, holder, start, end, ending, label, label_key, quote, offsets: from..to })
    }

    /// Whether the entry is of the kind that may have a role, as those of Rasa and LUIS are.
    pub fn takes_roles(&self) -> bool {
        self.label_key == "entity" || self.holder.get("role").is_some()
    }

    /// What the span stands for, which is often just its text.
    pub fn value(&self) -> Option<Node<'a>> {
        self.holder.get("value").filter(|value| !value.is_null() && !value.is_container())
    }

    pub fn slot(&self, text: &str, range: Range<usize>) -> Option<Slot> {
        let (mut role, mut group, mut synonym) = (None, None, None);
        for (key, value) in self.holder.members() {
            match key {
                "role" => role = value.name(),
                "group" => group = value.name(),
                "value" => synonym = value.name().filter(|value| *value != text[range.clone()]),
                _ => {}
            }
        }
        let slot = slot_with_role(&self.label.name()?, role.as_deref(), group.as_deref(), range);
        Some(Slot { synonym: synonym.map(Into::into), ..slot })
    }

    /// Whether `covered` is what the entry quotes. Label Studio spells line breaks as `\n` there.
    pub fn quotes(&self, covered: &str) -> Option<bool> {
        let quote = self.quote?.string()?;
        let is_short = covered.len() <= quote.len() * 2 + 16;
        Some(
            quote == covered
                || (is_short && quote.replace("\\n", " ").split_whitespace().eq(covered.split_whitespace())),
        )
    }
}
