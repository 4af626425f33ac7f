//! Records with a text and a list of spans that point into it.

mod check;
mod dialect;
mod entry;
mod unit;
mod write;

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use self::check::Checker;
use self::dialect::Fields;
use self::entry::Entry;
pub use self::entry::has_offsets;
use self::unit::{Ruler, Unit};
use self::write::SpanWriter;
use super::changes::Changes;
use super::copy::Copy;
use super::shape::{self, List, Shape};
use super::style::Style;
use super::tree::{Kind, Node, StringMap};
use super::{fields, parse};
use crate::finding::Finding;
use crate::format::Record;
use crate::format::layout::Reading;
use crate::format::spans;
use crate::utterance::{Slot, Utterance};

struct Offsets {
    fields: Fields,
    /// The file's first list with a span: the model for a record that has none.
    model_list: Option<String>,
    /// How many records are evidently in UTF-16 units, and how many in code points.
    in_utf16: usize,
    in_code_points: usize,
    /// The starts of the records that read well in both units, but differently.
    ambiguous: Vec<usize>,
}

struct Span<'a> {
    entry: Entry<'a>,
    slot: Slot,
}

/// A record's spans, placed in its text.
struct Located<'a> {
    ruler: Ruler<'a>,
    /// The unit, where it is not declared and the record tells.
    evident_unit: Option<Unit>,
    /// In the order of the slots.
    spans: Vec<Span<'a>>,
    out_of_range: Vec<Entry<'a>>,
    unreadable: Vec<Node<'a>>,
    is_nested: bool,
}

pub fn detect(list: &List) -> Option<Box<dyn Shape>> {
    let fields = Fields::detect(list)?;
    Some(Box::new(Offsets { fields, model_list: None, in_utf16: 0, in_code_points: 0, ambiguous: Vec::new() }))
}

pub fn is_span_list(key: &str, value: Node) -> bool {
    dialect::SPAN_KEYS.contains(&key) && value.items().any(|item| Entry::parse(item).is_some())
}

/// The intent of a Label Studio task, which is a choice that is not tied to a span.
fn choices(result: Node) -> Option<Node> {
    result.get("value").filter(|value| value.get("start").is_none())?.get("choices")
}

impl Offsets {
    fn locate<'a>(&self, record: Node<'a>, text: &'a str) -> Located<'a> {
        let (mut entries, mut unreadable, mut is_nested) = (Vec::new(), Vec::new(), false);
        let mut lists = Vec::new();
        let mut next = self.fields.spans(record);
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
        let evident_unit = self.fields.declared_unit.is_none().then(|| Unit::guess(text, offsets)).flatten();
        let ruler = Ruler::new(text, self.fields.declared_unit.or(evident_unit).unwrap_or(Unit::CodePoints));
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

    fn is_span(&self, item: Node) -> bool {
        let is_of_labels = || item.get("type").is_none_or(|kind| kind.raw() == "\"labels\"");
        !item.is_null() && (!self.fields.dialect.has_typed_results || is_of_labels())
    }

    /// The unit for a new text, if its offsets would be read back in that unit.
    fn unit_for(&self, source: &Located, new: &Utterance) -> Option<Unit> {
        let usual = if self.in_utf16 > self.in_code_points { Unit::Utf16 } else { Unit::CodePoints };
        let unit = self.fields.declared_unit.or(source.evident_unit).unwrap_or(usual);
        if self.fields.declared_unit.is_some() || !unit::has_surrogate_pairs(&new.text) {
            return Some(unit);
        }
        let ruler = Ruler::new(&new.text, unit);
        let offsets = new.slots.iter().map(|slot| ruler.units(&slot.range).map(|at| at.start as i64..at.end as i64));
        let offsets: Vec<Range<i64>> = offsets.collect::<Option<_>>()?;
        let read_as = Unit::guess(&new.text, offsets.iter().map(|offsets| (offsets.clone(), None)));
        let ruler = Ruler::new(&new.text, read_as.unwrap_or(Unit::CodePoints));
        offsets.iter().zip(&new.slots).all(|(at, slot)| ruler.bytes(at).as_ref() == Some(&slot.range)).then_some(unit)
    }

    /// Gives the record a list of the `kept` items and of one new span for each of `slots`.
    fn set_list(
        &self,
        (record, located): (Node, &Located),
        mut kept: Vec<String>,
        slots: &[&Slot],
        (writer, copy): (&SpanWriter, &mut Copy),
        changes: &mut Changes,
    ) -> Option<()> {
        let blank_list = format!("[{}]", self.fields.dialect.blank_span.replace(' ', copy.style.space));
        let fallback = self.model_list.as_ref().unwrap_or(&blank_list);
        let fallback = if located.spans.is_empty() && !slots.is_empty() {
            parse::value(fallback, 0..fallback.len())
        } else {
            None
        };
        let fallback_entry = fallback.as_ref().and_then(|list| list.root().items().find_map(Entry::parse));
        let by_label = located.spans.iter().into_group_map_by(|span| &span.slot.label);
        let covered = |span: &Span| &located.ruler.text[span.slot.range.clone()];

        let mut items = Vec::new();
        for slot in slots {
            let alike = by_label.get(&slot.label).map_or(&[][..], Vec::as_slice);
            let same = alike.iter().take(50).find(|span| covered(span) == &writer.ruler.text[slot.range.clone()]);
            items.push(match same.or(alike.first()).copied().or(located.spans.first()) {
                Some(model) => writer.another(&model.entry, Some(covered(model)), slot, copy)?,
                None => writer.another(fallback_entry.as_ref()?, None, slot, copy)?,
            });
        }
        kept.append(&mut items);
        let own_list = self.fields.spans(record);
        match fallback.as_ref().map(|list| list.root()).or(own_list).filter(|list| list.kind() == Kind::List) {
            Some(model) => {
                changes.set(self.fields.span_holder(record)?, self.fields.span_key, copy.style.list(model, kept))
            }
            None if kept.is_empty() => {}
            None => return None,
        }
        Some(())
    }
}

/// For each of `slots`, the old span that it is a change of.
fn pair_up(old: &[Span], slots: &[Slot]) -> Vec<Option<usize>> {
    if old.iter().map(|span| &span.slot.range).eq(slots.iter().map(|slot| &slot.range)) {
        return (0..old.len()).map(Some).collect();
    }
    let tests: [fn(&Slot, &Slot) -> bool; 3] = [
        |a, b| a.range == b.range && a.label == b.label,
        |a, b| a.range == b.range,
        |a, b| a.label == b.label && a.range.start < b.range.end && b.range.start < a.range.end,
    ];
    let (mut pairs, mut free) = (vec![None; slots.len()], (0..old.len()).collect::<std::collections::VecDeque<_>>());
    for test in tests {
        for (pair, slot) in pairs.iter_mut().zip(slots).filter(|(pair, _)| pair.is_none()) {
            *pair = free.iter().position(|&index| test(&old[index].slot, slot)).and_then(|at| free.remove(at));
        }
    }
    pairs
}

impl Shape for Offsets {
    fn name(&self) -> &'static str {
        self.fields.dialect.name
    }

    fn resembles(&self, record: Node) -> bool {
        self.fields.text(record).is_some()
    }

    fn read(&mut self, record: Node, style: &Style, findings: &mut Vec<Finding>) -> Option<Record> {
        let Some(text_node) = self.fields.text(record) else {
            return shape::left_out(record, "there is no text here", findings);
        };
        let text = shape::text_of(text_node, findings)?;
        let located = self.locate(record, &text);
        let checker = Checker::new(record, &located, style);
        checker.check(self.fields.dialect.nests, findings);
        match located.evident_unit {
            Some(Unit::Utf16) => {
                self.in_utf16 += 1;
                findings.extend(checker.wrong_unit());
            }
            Some(_) => self.in_code_points += 1,
            None => {
                let end = located.spans.iter().map(|span| span.slot.range.end).max().unwrap_or(0);
                self.ambiguous.extend(unit::has_surrogate_pairs(&text[..end]).then(|| record.range().start));
            }
        }
        if self.model_list.is_none() && !located.spans.is_empty() {
            self.model_list = self.fields.spans(record).map(|list| list.raw().to_owned());
        }

        let has_second_label = |span: &Span| {
            span.entry.label_key == "labels"
                && span.entry.holder.get("labels").is_some_and(|labels| labels.items().count() > 1)
        };
        let can_augment = self.fields.span_holder(record).is_some() && !located.spans.iter().any(has_second_label);
        let (slots, places) = located.spans.into_iter().map(|span| (span.slot, span.entry.node.range().into())).unzip();
        Some(Record {
            can_augment,
            ..shape::record(record, text_node, Utterance { text, slots, ..Utterance::default() }, places)
        })
    }

    fn finish(&mut self, _: &str, _: &Style, reading: &mut Reading) {
        if self.in_utf16 > 0 {
            for record in &mut reading.records {
                record.can_augment &= self.ambiguous.binary_search(&record.range().start).is_err();
            }
        }
    }

    fn write<'s>(&self, record: Node, copy: &mut Copy<'s>) -> Option<Changes<'s>> {
        let (new, style) = (copy.new, copy.style);
        if spans::has_flaws(new) {
            return None;
        }
        let located = self.locate(record, &copy.source.text);
        let ruler = Ruler::new(&new.text, self.unit_for(&located, new)?);
        let token_list = record.get("tokens").filter(|list| list.items().next().is_some());
        let writer =
            SpanWriter::for_new_text(token_list.map(|_| new.token_ranges()).unwrap_or_default(), &ruler, style);

        let mut changes = Changes::new(style);
        changes.replace(self.fields.text(record)?, style.string(&new.text));
        if let Some(list) = token_list {
            changes.replace(list, writer.token_list(list)?);
        }
        let results = self.fields.spans(record).into_iter().flat_map(Node::items);
        let kept = results.filter(|&result| !self.is_span(result) && choices(result).is_some()).map(|result| {
            let mut unchanged = Changes::new(style);
            result.get("value").inspect(|&value| unchanged.replace(value, value.raw().to_owned()));
            unchanged.write(result, &mut |key, value| copy.fate(key, value))
        });
        let kept = kept.collect();
        self.set_list((record, &located), kept, &new.slots.iter().collect_vec(), (&writer, copy), &mut changes)?;
        Some(changes)
    }

    fn set_slots<'s>(&self, record: Node, copy: &mut Copy<'s>) -> Option<Changes<'s>> {
        let (text, slots) = (&copy.source.text, &copy.new.slots);
        let located = self.locate(record, text);
        let writer = SpanWriter::for_record(record, &located.ruler, copy.style);
        let pairs = pair_up(&located.spans, slots);

        // What becomes of each stored span, by where it starts. One that no slot is paired with goes.
        let mut fates: rustc_hash::FxHashMap<usize, Option<String>> =
            located.spans.iter().map(|span| (span.entry.node.range().start, None)).collect();
        let mut changed = Vec::new();
        for (slot, Span { entry, slot: old }) in
            slots.iter().zip(&pairs).filter_map(|(slot, pair)| Some((slot, &located.spans[(*pair)?])))
        {
            let json = match slot == old {
                true => entry.node.raw().to_owned(),
                false => writer.changes(entry, Some(&text[old.range.clone()]), slot)?.apply(entry.node),
            };
            changed.extend((slot != old).then(|| (entry.node, json.clone())));
            fates.insert(entry.node.range().start, Some(json));
        }

        let mut changes = Changes::new(copy.style);
        let added = slots.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).map(|(slot, _)| slot).collect_vec();
        if added.is_empty() && slots.len() == located.spans.len() {
            // A changed parent is written with its children as they were.
            if located.is_nested && changed.len() > 1 {
                return None;
            }
            changed.into_iter().for_each(|(node, json)| changes.replace(node, json));
        } else {
            let items = self.fields.spans(record).into_iter().flat_map(Node::items);
            let kept = items
                .filter_map(|item| fates.remove(&item.range().start).unwrap_or_else(|| Some(item.raw().to_owned())));
            let kept = Some(kept.collect()).filter(|_| !located.is_nested)?;
            self.set_list((record, &located), kept, &added, (&writer, copy), &mut changes)?;
        }
        Some(changes)
    }

    fn slot_at(&self, record: Node, utterance: &Utterance, offset: usize) -> Option<usize> {
        let map = StringMap::new(self.fields.text(record)?);
        spans::slot_touching(&utterance.slots, offset, |range| map.in_file(range))
    }

    fn intent_node<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        match self.fields.dialect.has_typed_results {
            true => self.fields.spans(record)?.items().find_map(choices),
            false => fields::intent_node(record).or_else(|| fields::intent_node(record.items().nth(1)?)),
        }
    }

    fn needs_a_list(&self) -> bool {
        self.fields.dialect.has_typed_results
    }
}
