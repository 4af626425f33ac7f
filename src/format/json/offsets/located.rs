//! Places a record's stored spans in its text.

use std::cmp::Reverse;

use super::dialect::Fields;
use super::entry::Entry;
use super::unit::{Ruler, Unit};
use crate::format::json::tree::{Kind, Node};
use crate::utterance::Slot;

pub struct Span<'a> {
    pub entry: Entry<'a>,
    pub slot: Slot,
}

/// A record's spans, placed in its text.
pub struct Located<'a> {
    pub ruler: Ruler<'a>,
    /// The unit, where it is not declared and the record tells.
    pub evident_unit: Option<Unit>,
    /// In the order of the slots.
    pub spans: Vec<Span<'a>>,
    pub out_of_range: Vec<Entry<'a>>,
    pub unreadable: Vec<Node<'a>>,
    pub is_nested: bool,
}

impl Fields {
    pub fn locate<'a>(&self, record: Node<'a>, text: &'a str) -> Located<'a> {
        let (mut entries, mut unreadable, mut is_nested) = (Vec::new(), Vec::new(), false);
        let mut lists = Vec::new();
        let mut next = self.spans(record);
        while let Some(list) = next {
            unreadable.extend(Some(list).filter(|list| list.kind() != Kind::List && !list.is_null()));
            for item in list.items().filter(|&item| self.is_span(item)) {
                match Entry::parse(item) {
                    Some(entry) => entries.push(entry),
                    None => unreadable.push(item),
                }
                lists.extend(item.get("children").filter(|children| children.items().next().is_some()));
            }
            next = lists.pop();
            is_nested |= next.is_some();
        }

        let offsets = entries.iter().map(|entry| (entry.offsets.clone(), Some(entry)));
        let evident_unit = self.declared_unit.is_none().then(|| Unit::guess(text, offsets)).flatten();
        let ruler = Ruler::new(text, self.declared_unit.or(evident_unit).unwrap_or(Unit::CodePoints));
        let (mut spans, mut out_of_range) = (Vec::with_capacity(entries.len()), Vec::new());
        for entry in entries {
            match ruler.bytes(&entry.offsets).map(|range| entry.slot(text, range)) {
                Some(Some(slot)) => spans.push(Span { entry, slot }),
                Some(None) => unreadable.push(entry.node),
                None => out_of_range.push(entry),
            }
        }
        spans.sort_by_key(|span| (span.slot.range.start, Reverse(span.slot.range.end)));
        Located { ruler, evident_unit, spans, out_of_range, unreadable, is_nested }
    }

    pub fn is_span(&self, item: Node) -> bool {
        let is_of_labels = || item.get("type").is_none_or(|kind| kind.raw() == "\"labels\"");
        !item.is_null() && (!self.dialect.has_typed_results || is_of_labels())
    }
}
