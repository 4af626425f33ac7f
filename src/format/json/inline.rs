//! MASSIVE: a plain text, and the same text with `[label : value]` markup.

use std::ops::Range;

use super::changes::Changes;
use super::draft::Draft;
use super::shape::{self, List, Shape};
use super::style::Style;
use super::tree::{Kind, Node, StringMap};
use super::typing::OpenString;
use crate::display::quoted;
use crate::finding::{Finding, Place};
use crate::format::layout::same_text_and_spans;
use crate::format::problem;
use crate::format::{Expected, Mark, Part, Record, Typing, spans, text};
use crate::utterance::{Slot, Utterance};

const PLAIN_KEY: &str = "utt";
const MARKED_KEY: &str = "annot_utt";
const SEPARATOR: &str = " : ";

struct Inline;

pub fn detect(list: &List) -> Option<Box<dyn Shape>> {
    list.mostly(|record| Inline.resembles(record)).then(|| Box::new(Inline) as _)
}

#[derive(Default)]
struct Marked {
    utterance: Utterance,
    /// The markup of each slot.
    places: Vec<Range<usize>>,
    /// A bracket that is not part of a slot.
    stray_bracket: Option<usize>,
}

impl Marked {
    fn parse(markup: &str) -> Self {
        let mut marked = Self::default();
        let (mut copied, mut open) = (0, None);
        for (at, bracket) in markup.match_indices(['[', ']']) {
            let opened = std::mem::replace(&mut open, (bracket == "[").then_some(at));
            let slot = opened
                .filter(|_| bracket == "]")
                .and_then(|start| Some((start, markup[start + 1..at].split_once(SEPARATOR)?)));
            let Some((start, (label, value))) = slot else {
                marked.stray_bracket = marked.stray_bracket.or(opened).or((bracket == "]").then_some(at));
                continue;
            };
            let text = &mut marked.utterance.text;
            *text += &markup[copied..start];
            marked.utterance.slots.push(Slot::new(label.trim(), text.len()..text.len() + value.len()));
            *text += value;
            marked.places.push(start..at + 1);
            copied = at + 1;
        }
        marked.stray_bracket = marked.stray_bracket.or(open);
        marked.utterance.text += &markup[copied..];
        marked
    }

    /// The slots in the plain text. In Chinese, Japanese and Thai, the markup has spaces that the plain text lacks.
    fn aligned(&self, plain: &str) -> Option<Utterance> {
        let letters = |text: &str| text.char_indices().filter(|(_, c)| !c.is_whitespace()).collect::<Vec<_>>();
        let mut aligned =
            Utterance { text: plain.to_owned(), slots: self.utterance.slots.clone(), ..Utterance::default() };
        if plain == self.utterance.text {
            return Some(aligned);
        }
        let (from, to) = (letters(&self.utterance.text), letters(plain));
        if !from.iter().map(|letter| letter.1).eq(to.iter().map(|letter| letter.1)) {
            return None;
        }
        for slot in &mut aligned.slots {
            let [first, end] =
                [slot.range.start, slot.range.end].map(|edge| from.partition_point(|letter| letter.0 < edge));
            let covered = &to[first..end];
            slot.range = covered.first()?.0..covered.last().map(|(at, c)| at + c.len_utf8())?;
        }
        Some(aligned)
    }
}

/// The markup for `new`, if it would read back.
fn markup(record: Node, source: &Utterance, new: &Utterance) -> Option<String> {
    if new.has_overlaps() {
        return None;
    }
    let source_markup = record.get(MARKED_KEY)?.string()?;
    let spaces = |text: &str| text.matches(' ').count();
    let is_padded = spaces(&Marked::parse(&source_markup).utterance.text) > spaces(&source.text);
    let mut markup = String::new();
    let mut push = |part: &str| {
        if is_padded && !part.is_empty() && !markup.is_empty() && !markup.ends_with(' ') && !part.starts_with(' ') {
            markup.push(' ');
        }
        markup.push_str(part);
    };
    for (plain, slot) in spans::pieces(&new.text, &new.slots) {
        push(plain);
        slot.inspect(|slot| push(&format!("[{}{SEPARATOR}{}]", slot.label, new.value(slot))));
    }
    let marked = Marked::parse(&markup);
    (marked.stray_bracket.is_none() && same_text_and_spans(&marked.aligned(&new.text)?, new)).then_some(markup)
}

impl Shape for Inline {
    fn name(&self) -> &'static str {
        "MASSIVE"
    }

    fn resembles(&self, record: Node) -> bool {
        record.get(MARKED_KEY).is_some_and(|markup| markup.kind() == Kind::String)
    }

    fn read(&self, record: Node, _: &Style, findings: &mut Vec<Finding>) -> Option<Record> {
        let Some(node) = record.get(MARKED_KEY) else {
            return shape::left_out(record, "there is no `annot_utt` here", findings);
        };
        let marked = Marked::parse(&shape::text_of(node, findings)?);
        let map = StringMap::new(node);
        if let Some(at) = marked.stray_bracket {
            let message = "this bracket is not part of a slot such as [city : Oslo]";
            findings.push(problem::warning(problem::BROKEN_MARKUP, map.in_file(&(at..at + 1)), message));
        }
        let plain = record.get(PLAIN_KEY).and_then(Node::string);
        let aligned = plain.as_ref().and_then(|plain| marked.aligned(plain));
        if let Some(plain) = plain.filter(|_| aligned.is_none() && findings.is_empty()) {
            let message = format!(
                "without its markup this reads {}, but `utt` is {}",
                quoted(&marked.utterance.text),
                quoted(&plain)
            );
            findings.push(problem::warning(problem::TEXT_MISMATCH, node.range(), message));
        }
        let places = marked.places.iter().map(|place| map.in_file(place).into()).collect();
        let read = shape::record(record, node, aligned.unwrap_or(marked.utterance), places);
        for (slot, place) in read.utterance.slots.iter().zip(&read.slot_places) {
            let flaw = spans::Flaw::of(&read.utterance.text, &slot.range);
            findings.extend(flaw.map(|flaw| flaw.finding(&read.utterance.text, slot, place.clone())));
        }
        Some(read)
    }

    fn write<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let mut changes = self.set_slots(record, draft).filter(|_| !spans::has_flaws(draft.new))?;
        record.get(PLAIN_KEY).inspect(|&plain| changes.replace(plain, draft.style.string(&draft.new.text)));
        Some(changes)
    }

    fn set_slots<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let mut changes = Changes::new(draft.style);
        changes.replace_string(record.get(MARKED_KEY)?, &markup(record, draft.source, draft.new)?);
        Some(changes)
    }

    fn marks(&self, record: Node, utterance: &Utterance) -> Vec<Mark> {
        let Some((node, markup)) = record.get(MARKED_KEY).and_then(|node| Some((node, node.string()?))) else {
            return Vec::new();
        };
        let (map, mut marks) = (StringMap::new(node), Vec::new());
        for (slot, place) in Marked::parse(&markup).places.into_iter().enumerate() {
            let Some((label, value)) = markup[place.start + 1..place.end - 1].split_once(SEPARATOR) else { continue };
            let parts = [(Part::Label(slot), label.trim()), (Part::Value(slot), value)];
            marks.extend(parts.map(|(part, text)| Mark::new(part, map.in_file(&text::range_of(&markup, text)))));
        }
        let values: Vec<_> = utterance.slots.iter().map(|slot| slot.range.clone()).collect();
        let plain = self.places_of(record, utterance, &values).into_iter().flatten().enumerate();
        marks.extend(plain.map(|(slot, place)| Mark::new(Part::Value(slot), place)));
        marks
    }

    fn typing(&self, string: &OpenString, _: Option<Node>) -> Option<Typing> {
        let OpenString { text, offset, .. } = *string;
        let (lead, typed) = text[string.range.start..offset].rsplit_once('[').filter(|_| string.key == MARKED_KEY)?;
        let rest = text[offset..].split(['"', ']', '[', '\n']).next()?;
        let (name_end, value) = rest.split_once(SEPARATOR).unwrap_or(("", rest));
        let cue = lead.split_whitespace().next_back().unwrap_or_default().into();
        let typing = Typing::new(Expected::Label, offset - typed.len()..offset + name_end.len());
        (!typed.contains([' ', ']'])).then(|| Typing { value: value.into(), cue, ..typing })
    }

    fn places_of(&self, record: Node, utterance: &Utterance, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        let plain =
            record.get(PLAIN_KEY).filter(|plain| plain.string().is_some_and(|plain| plain == utterance.text))?;
        Some(StringMap::new(plain).places_of(stretches))
    }
}
