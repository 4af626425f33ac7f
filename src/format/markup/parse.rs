//! Reads markup as Rasa does, and reports what was evidently meant otherwise.

use std::ops::Range;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::annotation;
use crate::display::quoted;
use crate::finding::Finding;
use crate::format::layout::{entity_role_group, slot_with_role};
use crate::format::problem;
use crate::format::{Part, edit, spans, text};
use crate::utterance::{Slot, Utterance};

/// Parsed markup. Its ranges are in the markup, except for those of the utterance.
#[derive(Default)]
pub struct Marked {
    pub utterance: Utterance,
    /// For each slot, its opening bracket and its annotation.
    pub marks: Vec<(usize, Range<usize>)>,
    pub findings: Vec<Finding>,
}

impl Marked {
    /// Reads what Rasa reads: a value runs from a `[` to the first `]`, and its annotation follows at once.
    pub fn parse(markup: &str) -> Self {
        let mut marked = Self::default();
        let mut finder = Finder::new(markup);
        let (mut copied, mut at) = (0, 0);
        loop {
            let close = finder.find(b']', at);
            let open = finder.find(b'[', at).filter(|&open| close.is_none_or(|close| open < close));
            let Some(close) = close else {
                marked.findings.extend(open.map(|open| broken(open..markup.len(), "this `[` is never closed")));
                break;
            };
            at = close + 1;
            let Some(open) = open.filter(|open| open + 1 < close) else {
                if markup[at..].starts_with(['(', '{']) {
                    marked.findings.push(broken(close..at + 1, "this label has no value in brackets before it"));
                }
                continue;
            };
            match finder.annotation_end(at) {
                Some(end) => {
                    marked.utterance.text += &markup[copied..open];
                    marked.add(markup, open, at..end);
                    (copied, at) = (end, end);
                }
                None => marked.findings.extend(unlabelled(markup, open..at, &mut finder)),
            }
        }
        marked.utterance.text += &markup[copied..];
        marked
    }

    fn add(&mut self, markup: &str, open: usize, annotation: Range<usize>) {
        let value = &markup[open + 1..annotation.start - 1];
        let start = self.utterance.text.len();
        self.utterance.text += value;
        if value.contains('[') {
            self.findings.push(broken(open..annotation.end, format!("the value {} holds a second `[`", quoted(value))));
        }
        match slots_of(&markup[annotation.clone()], start..start + value.len()) {
            Some(slots) => {
                for mut slot in slots {
                    slot.synonym.take_if(|synonym| synonym == value);
                    self.utterance.slots.push(slot);
                    self.marks.push((open, annotation.clone()));
                }
            }
            None => {
                let message = r#"this is no label; expected JSON such as {"entity": "city"}"#;
                self.findings.push(problem::error(problem::BROKEN_MARKUP, annotation, message));
            }
        }
    }

    /// The bytes of the markup that a slot takes up.
    pub fn place(&self, slot: usize) -> Range<usize> {
        self.marks[slot].0..self.marks[slot].1.end
    }

    /// Where the values, labels and roles stand in the markup.
    pub fn parts(&self, markup: &str) -> Vec<(Part, Range<usize>)> {
        let mut parts = Vec::new();
        for (index, (slot, (open, annotation))) in self.utterance.slots.iter().zip(&self.marks).enumerate() {
            parts.push((Part::Value(index), open + 1..annotation.start - 1));
            let ((entity, role, _), annotation) = (entity_role_group(slot), &markup[annotation.clone()]);
            if let Some(label) = annotation.strip_prefix('(') {
                parts.push((Part::Label(index), text::range_of(markup, &label[..entity.len()])));
                continue;
            }
            let role_in = |object| string_field(object, "\"role\"").filter(|role| !role.is_empty());
            let mut objects = annotation.split_inclusive('}');
            let own = objects.find_map(|object| {
                let label = string_field(object, "\"entity\"").filter(|&label| label == entity)?;
                (role_in(object) == role).then(|| (label, role_in(object)))
            });
            if let Some((label, role)) = own {
                parts.push((Part::Label(index), text::range_of(markup, label)));
                parts.extend(role.map(|role| (Part::Role(index), text::range_of(markup, role))));
            }
        }
        parts
    }

    /// An annotation for `slots`: this markup's own for the same label and synonym, or else one in its manner.
    pub fn annotation_like(&self, markup: &str, slots: &[Slot]) -> String {
        let annotations = self.marks.iter().map(|(_, annotation)| &markup[annotation.clone()]);
        let mut models = self.utterance.slots.iter().zip(annotations).filter(|(_, model)| !model.starts_with('['));
        let [slot] = slots else { return annotation(slots, true) };
        let model = models.clone().find(|(old, _)| old.label == slot.label && old.detail == slot.detail);
        match model {
            // A `value` that repeats the old text is no synonym, but would be one beside another text.
            Some((old, model)) if old.synonym == slot.synonym && (old.synonym.is_some() || !has_value(model)) => {
                model.to_owned()
            }
            _ => annotation(slots, model.or(models.next()).is_some_and(|(_, model)| model.starts_with('{'))),
        }
    }

    /// The spans that a tokenizer could not learn, with fixes.
    pub fn flaws(&self, markup: &str) -> Vec<Finding> {
        let text = &self.utterance.text;
        let slots = self.utterance.slots.iter().enumerate().dedup_by(|a, b| a.1.range == b.1.range);
        let finding_for = |(index, slot): (usize, &Slot)| {
            let (flaw, place) = (spans::Flaw::of(text, &slot.range)?, self.place(index));
            let mut finding = flaw.finding(text, slot, place.clone());
            match flaw {
                spans::Flaw::Blank => {}
                spans::Flaw::Whitespace { trimmed } => {
                    let [before, value, after] =
                        [slot.range.start..trimmed.start, trimmed.clone(), trimmed.end..slot.range.end]
                            .map(|at| &text[at]);
                    let moved = format!("{before}[{value}]{}{after}", &markup[self.marks[index].1.clone()]);
                    finding.fixes.push(problem::repair("Trim the span", vec![edit::replace(place, moved)]));
                }
                spans::Flaw::InsideWord { .. } => {
                    let edges = [(slot.range.start, place.start), (slot.range.end, place.end)];
                    let cuts = edges.into_iter().filter(|(edge, _)| spans::cuts_word(text, *edge));
                    let edits = cuts.map(|(_, at)| edit::insert(at, " ")).collect_vec();
                    finding.fixes.extend((!edits.is_empty()).then(|| problem::suggestion("Insert a space", edits)));
                }
            }
            Some(finding)
        };
        slots.filter_map(finding_for).collect()
    }
}

/// A string member of a JSON object, as it is written.
fn string_field<'a>(object: &'a str, quoted_key: &str) -> Option<&'a str> {
    object.match_indices(quoted_key).find_map(|(at, _)| {
        let value = object[at + quoted_key.len()..].trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
        Some(value.split_once('"')?.0)
    })
}

fn has_value(annotation: &str) -> bool {
    slots_of(annotation, 0..0).is_some_and(|slots| slots[0].synonym.is_some())
}

fn broken(range: Range<usize>, message: impl Into<String>) -> Finding {
    problem::warning(problem::BROKEN_MARKUP, range, message)
}

/// Brackets with no annotation are text, unless one was evidently meant.
fn unlabelled(markup: &str, brackets: Range<usize>, finder: &mut Finder) -> Option<Finding> {
    let rest = markup[brackets.end..].trim_start();
    let start = markup.len() - rest.len();
    if !rest.starts_with(['(', '{']) && !rest.starts_with("[{") {
        return None;
    }
    let Some(end) = finder.annotation_end(start) else {
        return Some(broken(
            brackets.start..start + 1,
            "this label is not complete, so Rasa reads the brackets as text",
        ));
    };
    let mut finding = broken(brackets.start..end, "a space detaches the label, so Rasa reads the brackets as text");
    // One far-off bracket can close any number of these, and each fix would copy all the text up to it.
    if end - start <= 500 {
        let label = match rest.starts_with('(') {
            true => format!("({})", markup[start + 1..end - 1].trim()),
            false => markup[start..end].to_owned(),
        };
        let title = format!("Change to {}", quoted(&format!("{}{label}", &markup[brackets.clone()])));
        finding.fixes.push(problem::suggestion(title, vec![edit::replace(brackets.end..end, label)]));
    }
    Some(finding)
}

fn slots_of(annotation: &str, range: Range<usize>) -> Option<Vec<Slot>> {
    let objects: Vec<Map<String, Value>> = match annotation.as_bytes()[0] {
        b'(' => {
            let inside = &annotation[1..annotation.len() - 1];
            let (label, synonym) = inside.split_once(':').map_or((inside, None), |(label, rest)| (label, Some(rest)));
            return Some(vec![Slot { synonym: synonym.map(str::to_owned), ..Slot::new(label, range) }]);
        }
        b'{' => vec![serde_json::from_str(annotation).ok()?],
        _ => serde_json::from_str(annotation).ok()?,
    };
    let slot_of = |object: &Map<String, Value>| {
        let field = |key| match object.get(key)? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        let slot =
            slot_with_role(&field("entity")?, field("role").as_deref(), field("group").as_deref(), range.clone());
        Some(Slot { synonym: field("value"), ..slot })
    };
    objects.iter().map(slot_of).collect::<Option<Vec<_>>>().filter(|slots| !slots.is_empty())
}

/// Remembers its last search for each byte, which keeps a line full of unclosed brackets linear.
struct Finder<'a> {
    bytes: &'a [u8],
    searched: [Option<Range<usize>>; 5],
}

impl<'a> Finder<'a> {
    fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), searched: Default::default() }
    }

    fn find(&mut self, byte: u8, from: usize) -> Option<usize> {
        let searched = &mut self.searched[b"[]):}".iter().position(|&sought| sought == byte)?];
        if !searched.as_ref().is_some_and(|range| text::touches(range, from)) {
            *searched = Some(from..memchr::memchr(byte, &self.bytes[from..]).map_or(self.bytes.len(), |at| from + at));
        }
        searched.as_ref().map(|range| range.end).filter(|&at| at < self.bytes.len())
    }

    fn annotation_end(&mut self, start: usize) -> Option<usize> {
        let close = match self.bytes.get(start)? {
            b'(' => {
                let close = self.find(b')', start)?;
                let colon = self.find(b':', start).filter(|&colon| colon < close);
                Some(close).filter(|_| colon.unwrap_or(close) > start + 1 && colon != Some(close - 1))
            }
            b'{' => self.find(b'}', start).filter(|&close| close > start + 1),
            b'[' => self.find(b']', start),
            _ => None,
        };
        Some(close? + 1)
    }
}
