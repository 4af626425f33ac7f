//! Records with a text and a list of spans that point into it.

mod check;
mod dialect;
mod entry;
mod list;
mod located;
mod moving;
mod unit;
mod write;

use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::check::Checker;
use self::dialect::Fields;
use self::entry::Entry;
pub use self::entry::has_offsets;
use self::located::{Located, Span};
use self::unit::{Ruler, Unit};
use self::write::SpanWriter;
use super::changes::Changes;
use super::draft::Draft;
use super::fields;
use super::shape::{self, List, Shape};
use super::style::Style;
use super::tree::{Node, StringMap};
use super::typing::OpenString;
use crate::finding::{Finding, Place};
use crate::format::layout::{Reading, Relocate, entity_role_group};
use crate::format::spans;
use crate::format::{Expected, Mark, Part, Record, Typing};
use crate::locking::lock;
use crate::utterance::Utterance;

struct Offsets {
    fields: Fields,
    /// The file's first list with a span: the model for a record that has none.
    model_list: Option<String>,
    units: Mutex<Units>,
}

/// What the records with characters beyond U+FFFF say about the unit of offsets.
#[derive(Default)]
struct Units {
    /// How many are evidently in UTF-16 units, and how many in code points.
    in_utf16: usize,
    in_code_points: usize,
    /// The starts of those that read well in both units, but differently.
    ambiguous: FxHashSet<usize>,
}

pub fn detect(list: &List) -> Option<Box<dyn Shape>> {
    Some(Box::new(Offsets { fields: Fields::detect(list)?, model_list: None, units: Mutex::default() }))
}

pub fn is_span_list(key: &str, value: Node) -> bool {
    dialect::SPAN_KEYS.contains(&key) && value.items().any(|item| Entry::parse(item).is_some())
}

/// The intent of a Label Studio task, which is a choice that is not tied to a span.
fn choices(result: Node) -> Option<Node> {
    result.get("value").filter(|value| value.get("start").is_none())?.get("choices")
}

impl Offsets {
    /// The unit for a new text, if its offsets would be read back in that unit.
    fn unit_for(&self, source: &Located, new: &Utterance) -> Option<Unit> {
        let Units { in_utf16, in_code_points, .. } = *lock(&self.units);
        let usual = if in_utf16 > in_code_points { Unit::Utf16 } else { Unit::CodePoints };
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
}

impl Shape for Offsets {
    fn name(&self) -> &'static str {
        self.fields.dialect.name
    }

    fn resembles(&self, record: Node) -> bool {
        self.fields.text(record).is_some()
    }

    fn read(&self, record: Node, style: &Style, findings: &mut Vec<Finding>) -> Option<Record> {
        let Some(text_node) = self.fields.text(record) else {
            return shape::left_out(record, "there is no text here", findings);
        };
        let text = shape::text_of(text_node, findings)?;
        let located = self.fields.locate(record, &text);
        let checker = Checker::new(record, &located, style);
        checker.check(self.fields.dialect.nests, findings);
        match located.evident_unit {
            Some(Unit::Utf16) => {
                lock(&self.units).in_utf16 += 1;
                findings.extend(checker.wrong_unit());
            }
            Some(_) => lock(&self.units).in_code_points += 1,
            None => {
                let end = located.spans.iter().map(|span| span.slot.range.end).max().unwrap_or(0);
                if unit::has_surrogate_pairs(&text[..end]) {
                    lock(&self.units).ambiguous.insert(record.range().start);
                }
            }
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

    fn finish(&mut self, text: &str, _: &Style, reading: &mut Reading) {
        let first = reading.records.iter().find(|record| !record.utterance.slots.is_empty());
        let tree = first.and_then(|record| super::parse::value(text, record.range()));
        self.model_list = tree.and_then(|tree| Some(self.fields.spans(tree.root())?.raw().to_owned()));
        let units = lock(&self.units);
        if units.in_utf16 > 0 {
            for record in &mut reading.records {
                record.can_augment &= !units.ambiguous.contains(&record.range().start);
            }
        }
    }

    fn write<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let (new, style) = (draft.new, draft.style);
        if spans::has_flaws(new) {
            return None;
        }
        let located = self.fields.locate(record, &draft.source.text);
        let ruler = Ruler::new(&new.text, self.unit_for(&located, new)?);
        let (writer, mut changes) = SpanWriter::for_new_text(record, new, &ruler, style)?;
        changes.replace(self.fields.text(record)?, style.string(&new.text));
        let results = self.fields.spans(record).into_iter().flat_map(Node::items);
        let kept = results.filter(|&result| !self.fields.is_span(result) && choices(result).is_some()).map(|result| {
            let mut unchanged = Changes::new(style);
            result.get("value").inspect(|&value| unchanged.replace(value, value.raw().to_owned()));
            unchanged.write(result, &mut |key, value| draft.fate(key, value))
        });
        let kept = kept.collect();
        self.set_list((record, &located), kept, &new.slots.iter().collect_vec(), (&writer, draft), &mut changes)?;
        Some(changes)
    }

    fn set_slots<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        self.change_spans(record, draft)
    }

    fn unread<'a>(&self, record: Node<'a>) -> Vec<&'a str> {
        let is_read = |key| key == self.fields.span_key || key == "tokens";
        let others = record.members().filter(|&(key, value)| !is_read(key) && value.items().any(has_offsets));
        let annotations = record.get("annotations").filter(|_| self.fields.dialect.has_typed_results);
        let has_several = annotations.is_some_and(|list| list.items().count() > 1);
        let mut results = self.fields.spans(record).into_iter().flat_map(Node::items);
        let has_others = results
            .any(|result| result.get("type").is_some() && !self.fields.is_span(result) && choices(result).is_none());
        let in_task = [(has_several, "other annotations"), (has_others, "relations and other results")];
        others
            .map(|(key, _)| key)
            .chain(in_task.into_iter().filter_map(|(is_present, name)| is_present.then_some(name)))
            .collect()
    }

    fn places_of(&self, record: Node, _: &Utterance, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        Some(StringMap::new(self.fields.text(record)?).places_of(stretches))
    }

    fn marks(&self, record: Node, utterance: &Utterance) -> Vec<Mark> {
        let Some(map) = self.fields.text(record).map(StringMap::new) else { return Vec::new() };
        let mut marks = Vec::new();
        for (index, Span { entry, slot }) in self.fields.locate(record, &utterance.text).spans.iter().enumerate() {
            let role = entity_role_group(slot).1.and(entry.holder.get("role"));
            let last_offset = if entry.end.range().start > entry.start.range().start { entry.end } else { entry.start };
            marks.push(Mark::new(Part::Value(index), map.in_file(&slot.range)));
            marks.push(Mark::new(Part::Label(index), entry.label.content()));
            marks.extend(role.map(|role| Mark::new(Part::Role(index), role.content())));
            marks.push(Mark::new(Part::Pointer(index), last_offset.range()));
        }
        marks
    }

    fn typing(&self, string: &OpenString, _: Option<Node>) -> Option<Typing> {
        let list = self.model_list.clone().unwrap_or_else(|| format!("[{}]", self.fields.dialect.blank_span));
        let list = super::parse::value(&list, 0..list.len())?;
        let model = list.root().items().find_map(Entry::parse)?;
        let is_number = |element: &&str| element.parse::<f64>().is_ok();
        let expected = match (string.key, string.earlier.as_deref()) {
            ("", Some([start, end])) if is_number(start) && is_number(end) => Expected::Label,
            ("role", None) if model.takes_roles() => Expected::Role,
            (key, _) if key.is_empty() || key != model.label_key => return None,
            _ if model.takes_roles() => Expected::Entity,
            _ => Expected::Label,
        };
        Some(Typing::new(expected, string.range.clone()))
    }

    fn stored_offsets(&self, record: Node) -> Option<Range<usize>> {
        self.fields.spans(record).map(Node::range)
    }

    fn move_spans<'s>(&self, record: Node, draft: &Draft<'s>, to: Relocate) -> Option<Changes<'s>> {
        self.move_stored_spans(record, draft, to)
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
