//! Writes spans, and the token lists that some tools keep beside them.

use std::cell::OnceCell;
use std::ops::Range;

use super::entry::{Ending, Entry};
use super::unit::Ruler;
use crate::format::json::changes::{Changes, Fate};
use crate::format::json::draft::{self, Draft};
use crate::format::json::style::{Style, number_like};
use crate::format::json::tree::{Kind, Node};
use crate::format::layout::entity_role_group;
use crate::utterance::{Slot, Utterance};

/// Keys that say how a span was made in the tool, whatever it covers.
const SETTING_KEYS: [&str; 7] = ["from_name", "to_name", "type", "origin", "role", "group", "extractor"];

/// Writes the spans of one text.
pub struct SpanWriter<'a, 's> {
    pub ruler: &'a Ruler<'a>,
    pub style: &'s Style,
    /// The record's list of tokens, if it is the one for this text.
    stored_tokens: Option<Node<'a>>,
    tokens: OnceCell<Vec<Range<usize>>>,
}

impl<'a, 's> SpanWriter<'a, 's> {
    pub fn for_record(record: Node<'a>, ruler: &'a Ruler, style: &'s Style) -> Self {
        Self { ruler, style, stored_tokens: record.get("tokens"), tokens: OnceCell::new() }
    }

    /// Also gives the change to the record's list of tokens, if it has one.
    pub fn for_new_text(
        record: Node,
        new: &Utterance,
        ruler: &'a Ruler,
        style: &'s Style,
    ) -> Option<(Self, Changes<'s>)> {
        let list = record.get("tokens").filter(|list| list.items().next().is_some());
        let tokens = list.map(|_| new.token_ranges().into_owned()).unwrap_or_default();
        let (writer, mut changes) =
            (Self { ruler, style, stored_tokens: None, tokens: tokens.into() }, Changes::new(style));
        if let Some(list) = list {
            changes.replace(list, writer.token_list(list)?);
        }
        Some((writer, changes))
    }

    fn tokens(&self) -> &[Range<usize>] {
        self.tokens.get_or_init(|| {
            let range = |token: Node| self.ruler.bytes(&(token.get("start")?.integer()?..token.get("end")?.integer()?));
            self.stored_tokens.and_then(|list| list.items().map(range).collect()).unwrap_or_default()
        })
    }

    /// The changes that make `model` stand for `slot`. `old` is what it covers now.
    pub fn changes(&self, model: &Entry, old: Option<&str>, slot: &Slot) -> Option<Changes<'s>> {
        let mut changes = Changes::new(self.style);
        let (holder, covered) = (model.holder, &self.ruler.text[slot.range.clone()]);
        let Range { start, end } = self.ruler.units(&slot.range)?;
        let end = match model.ending {
            Ending::Exclusive => end,
            Ending::Inclusive => end.checked_sub(1)?,
            Ending::Length => end - start,
        };
        changes.replace(model.start, number_like(model.start, start));
        changes.replace(model.end, number_like(model.end, end));

        let (entity, role, group) = entity_role_group(slot);
        changes.replace_string(model.label, if model.takes_roles() { entity } else { &slot.label });
        if model.takes_roles() {
            changes.set_string(holder, "role", role);
        }
        if model.takes_roles() || holder.get("group").is_some() {
            changes.set_string(holder, "group", group);
        }
        let is_rasa = model.label_key == "entity" && model.ending == Ending::Exclusive;
        if model.value().is_some() || (is_rasa && slot.synonym.is_some()) {
            changes.set_string(holder, "value", Some(slot.synonym.as_deref().unwrap_or(covered)));
        }
        if let Some(quote) = model.quote.filter(|_| old != Some(covered) || model.quotes(covered) != Some(true)) {
            changes.replace_string(quote, covered);
        }

        for (key, value) in holder.members() {
            let number = match key {
                "token_start" => self.tokens().binary_search_by_key(&slot.range.start, |token| token.start).ok(),
                "token_end" => self.tokens().binary_search_by_key(&slot.range.end, |token| token.end).ok(),
                "length" => Some(self.ruler.units(&slot.range)?.len()),
                _ if old.is_some_and(|old| value.string().is_some_and(|value| value == old)) => {
                    // The changes made above come first, and so hold where this is the label or the quote.
                    changes.replace_string(value, covered);
                    continue;
                }
                _ => continue,
            };
            match number {
                Some(number) => changes.replace(value, number_like(value, number)),
                None if self.tokens().is_empty() => changes.set_string(holder, key, None),
                None => return None,
            }
        }
        Some(changes)
    }

    /// A further span like `model`, without what belongs to the model alone.
    pub fn another(&self, model: &Entry, old: Option<&str>, slot: &Slot, draft: &mut Draft) -> Option<String> {
        let is_same_value = old == Some(&self.ruler.text[slot.range.clone()]);
        let fate = &mut |key: Option<&str>, value: Node| match key {
            None => Fate::Drop,
            Some(key) => draft.new_id(key, value).unwrap_or(match value.kind() {
                _ if draft::is_history(key) => Fate::Drop,
                _ if SETTING_KEYS.contains(&key) => Fate::Keep,
                Kind::Keyword => Fate::Keep,
                Kind::String if is_same_value => Fate::Keep,
                Kind::List => Fate::Replace("[]".to_owned()),
                _ => Fate::Drop,
            }),
        };
        Some(self.changes(model, old, slot)?.write(model.node, fate))
    }

    /// The new text's tokens, in a list like `model`.
    fn token_list(&self, model: Node) -> Option<String> {
        let (text, model_token) = (self.ruler.text, model.items().next()?);
        let write = |(index, range): (usize, &Range<usize>)| {
            if model_token.kind() != Kind::Object {
                return Some(self.style.string(&text[range.clone()]));
            }
            let units = self.ruler.units(range)?;
            let fate = &mut |key: Option<&str>, value: Node| match key {
                Some("text") => Fate::Replace(self.style.string(&text[range.clone()])),
                Some("start") => Fate::Replace(number_like(value, units.start)),
                Some("end") => Fate::Replace(number_like(value, units.end)),
                Some("id") => Fate::Replace(number_like(value, index + usize::from(value.integer() == Some(1)))),
                Some("ws") => Fate::Replace(text[range.end..].starts_with(' ').to_string()),
                _ => Fate::Drop,
            };
            Some(Changes::new(self.style).write(model_token, fate))
        };
        Some(self.style.list(model, self.tokens().iter().enumerate().map(write).collect::<Option<Vec<_>>>()?))
    }
}
