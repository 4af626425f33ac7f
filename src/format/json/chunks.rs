//! Records that are a list of chunks of text, some of them slots: Snips and Dialogflow.

use std::ops::Range;
use std::path::PathBuf;

use itertools::Itertools;

use super::changes::Changes;
use super::draft::Draft;
use super::shape::{self, List, Shape};
use super::style::Style;
use super::tree::{Kind, Node};
use super::typing::OpenString;
use super::{declared, parse};
use crate::finding::{Finding, Fix};
use crate::format::layout::Companions;
use crate::format::spans::{self, Flaw};
use crate::format::{Declarations, Expected, Mark, Part, Record, SourceFile, Typing, edit, problem, text};
use crate::utterance::{LabelDetail, Slot, Utterance};

const CHUNKS_KEY: &str = "data";
/// A fix rewrites its record, so a record with more slots than this gets none.
const MOST_SLOTS_TO_FIX: usize = 100;

struct Dialect {
    name: &'static str,
    label_key: &'static str,
    /// Holds the entity type, where that is not the label.
    type_key: Option<&'static str>,
    /// What an entity type starts with.
    type_prefix: &'static str,
}

const SNIPS: Dialect = Dialect { name: "Snips", label_key: "slot_name", type_key: Some("entity"), type_prefix: "" };
const SNIPS_2017: Dialect = Dialect { name: "Snips benchmark", label_key: "entity", type_key: None, type_prefix: "" };
const DIALOGFLOW: Dialect =
    Dialect { name: "Dialogflow", label_key: "alias", type_key: Some("meta"), type_prefix: "@" };

struct Chunks {
    dialect: Dialect,
    /// Dialogflow keeps the intent outside the file, in the one with this path.
    file_intent: Option<(String, PathBuf)>,
}

struct Chunk<'a> {
    node: Node<'a>,
    range: Range<usize>,
    slot: Option<Slot>,
}

fn chunk_list(record: Node) -> Option<Node> {
    let list = record.get(CHUNKS_KEY)?.of_kind(Kind::List)?;
    let is_chunk = |chunk: Node| chunk.get("text").is_some() && !chunk.members().any(|(_, value)| value.is_container());
    list.items().next().is_none_or(is_chunk).then_some(list)
}

pub fn detect(list: &List, file: &SourceFile, companion: Companions) -> Option<Box<dyn Shape>> {
    if !list.mostly(|record| chunk_list(record).is_some()) {
        return None;
    }
    let chunks = || list.records.iter().filter_map(|&record| chunk_list(record)).flat_map(Node::items);
    let has = |key| chunks().any(|chunk| chunk.get(key).is_some());
    let dialect = match list.path[..] {
        ["intents", _, "utterances"] => SNIPS,
        _ if has("userDefined") || has("alias") || (list.is_marked("isTemplate") && has("text")) => DIALOGFLOW,
        _ if has("slot_name") => SNIPS,
        _ if has("entity") => SNIPS_2017,
        [_] if has("text") && chunks().all(|chunk| chunk.members().count() == 1) => SNIPS_2017,
        _ => return None,
    };
    let file_intent = (dialect.name == DIALOGFLOW.name).then(|| dialogflow_intent(file, companion)).flatten();
    Some(Box::new(Chunks { dialect, file_intent }))
}

/// `book_usersays_en.json` belongs to the intent that `book.json` describes.
fn dialogflow_intent(file: &SourceFile, companion: Companions) -> Option<(String, PathBuf)> {
    let (stem, _) = file.path.file_name()?.to_str()?.rsplit_once("_usersays")?;
    let path = file.path.with_file_name(format!("{stem}.json"));
    let described = companion(&path)
        .and_then(|file| Some(parse::value(&file.text, file.body())?.root().get("name")?.string()?.into_owned()));
    Some((described.unwrap_or_else(|| stem.to_owned()), path))
}

impl Chunks {
    fn chunks<'a>(&self, list: Node<'a>) -> Option<(String, Vec<Chunk<'a>>)> {
        let mut text = String::new();
        let read = |node: Node<'a>| {
            let start = text.len();
            text += &node.get("text")?.string()?;
            Some(Chunk { node, range: start..text.len(), slot: self.slot(node, start..text.len()) })
        };
        let chunks = list.items().filter(|node| !node.is_null()).map(read).collect::<Option<_>>()?;
        Some((text, chunks))
    }

    fn slot(&self, chunk: Node, range: Range<usize>) -> Option<Slot> {
        let name = |key| chunk.get(key)?.name().filter(|name| !name.is_empty());
        let entity = self.dialect.type_key.and_then(name);
        let label =
            name(self.dialect.label_key).or(entity.clone()).filter(|_| entity.as_deref() != Some("@sys.ignore"))?;
        let entity = entity.filter(|entity| *entity != label).map(Into::into);
        let detail = entity.is_some().then(|| Box::new(LabelDetail { entity, ..LabelDetail::default() }));
        Some(Slot { detail, ..Slot::new(label, range) })
    }

    /// A chunk like `model` for some text, or for a slot's value.
    fn write_chunk(&self, model: &Chunk, text: &str, slot: Option<&Slot>, style: &Style) -> Option<String> {
        let mut changes = Changes::new(style);
        changes.replace_string(model.node.get("text")?, text);
        let is_plain_type = |key| model.node.get(key).is_none_or(Node::is_null);
        let is_as_model = match (slot, &model.slot) {
            (Some(new), Some(old)) => new.label == old.label && (new.detail.is_none() || new.detail == old.detail),
            (None, None) => self.dialect.type_key.is_none_or(is_plain_type),
            _ => false,
        };
        if !is_as_model {
            if let Some(type_key) = self.dialect.type_key {
                let named = slot.and_then(|slot| slot.detail.as_ref()?.entity.clone());
                let entity = named.or(slot.map(|slot| format!("{}{}", self.dialect.type_prefix, slot.label)));
                changes.set_string(model.node, type_key, entity.as_deref());
            }
            changes.set_string(model.node, self.dialect.label_key, slot.map(|slot| &*slot.label));
            model.node.get("userDefined").inspect(|&flag| changes.replace(flag, slot.is_some().to_string()));
        }
        slot.is_none_or(|slot| !slot.label.is_empty()).then(|| changes.apply(model.node))
    }

    fn write_list<'s>(&self, record: Node, text: &str, slots: &[Slot], style: &'s Style) -> Option<Changes<'s>> {
        let list = chunk_list(record).filter(|_| spans::overlaps(slots.iter()).next().is_none())?;
        let (_, chunks) = self.chunks(list)?;
        let write = |text: &str, slot: Option<&Slot>| {
            let likeness = |chunk: &&Chunk| match (&chunk.slot, slot) {
                (Some(old), Some(new)) => 1 + u8::from(old.label == new.label),
                (old, new) => u8::from(old.is_none() && new.is_none()),
            };
            self.write_chunk(chunks.iter().take(MOST_SLOTS_TO_FIX).rev().max_by_key(likeness)?, text, slot, style)
        };
        let mut items = Vec::new();
        for (plain, slot) in spans::pieces(text, slots) {
            if !plain.is_empty() {
                items.push(write(plain, None)?);
            }
            if let Some(slot) = slot {
                items.push(write(&text[slot.range.clone()], Some(slot))?);
            }
        }
        let mut changes = Changes::new(style);
        changes.replace(list, style.list(list, items));
        Some(changes)
    }

    fn fix(&self, record: Node, utterance: &Utterance, index: usize, flaw: &Flaw, style: &Style) -> Option<Fix> {
        let (mut text, mut slots) = (utterance.text.clone(), utterance.slots.clone());
        match flaw {
            Flaw::Blank => _ = slots.remove(index),
            Flaw::Whitespace { trimmed } => slots[index].range = trimmed.clone(),
            Flaw::InsideWord { .. } => {
                let range = &utterance.slots[index].range;
                let cut = [range.start, range.end].into_iter().find(|&edge| spans::cuts_word(&text, edge))?;
                text.insert(cut, ' ');
                for slot in slots.iter_mut().filter(|slot| slot.range.start >= cut) {
                    slot.range = text::shifted(&slot.range, 1);
                }
            }
        }
        let json = self.write_list(record, &text, &slots, style)?.apply(record);
        let edits = Vec::from_iter(edit::narrowed(record.text, record.range(), &json));
        Some(match flaw {
            Flaw::Blank => problem::suggestion("Remove the span", edits),
            Flaw::Whitespace { .. } => problem::repair("Trim the span", edits),
            Flaw::InsideWord { .. } => problem::suggestion("Insert a space", edits),
        })
    }
}

impl Shape for Chunks {
    fn name(&self) -> &'static str {
        self.dialect.name
    }

    fn resembles(&self, record: Node) -> bool {
        chunk_list(record).is_some()
    }

    fn read(&self, record: Node, style: &Style, findings: &mut Vec<Finding>) -> Option<Record> {
        let Some((list, (text, chunks))) = chunk_list(record).and_then(|list| Some((list, self.chunks(list)?))) else {
            return shape::left_out(record, "expected `data`, a list of chunks that each have a text", findings);
        };
        let slots = chunks.into_iter().filter_map(|chunk| Some((chunk.slot?, chunk.node.range().into())));
        let (slots, places) = slots.unzip();
        let read = shape::record(record, list, Utterance { text, slots, ..Utterance::default() }, places);
        let utterance = &read.utterance;
        let mut last_cut = None;
        for (index, slot) in utterance.slots.iter().enumerate() {
            let Some(flaw) = Flaw::of(&utterance.text, &slot.range) else { continue };
            // Two slots that meet inside a word are one mistake.
            let is_reported = last_cut == Some(slot.range.start) && !spans::cuts_word(&utterance.text, slot.range.end);
            last_cut = spans::cuts_word(&utterance.text, slot.range.end).then_some(slot.range.end);
            if !is_reported {
                let mut finding = flaw.finding(&utterance.text, slot, read.slot_places[index].clone());
                if utterance.slots.len() <= MOST_SLOTS_TO_FIX {
                    finding.fixes.extend(self.fix(record, utterance, index, &flaw, style));
                }
                findings.push(finding);
            }
        }
        Some(read)
    }

    fn write<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let new = Some(draft.new).filter(|new| !spans::has_flaws(new))?;
        self.write_list(record, &new.text, &new.slots, draft.style)
    }

    fn set_slots<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let Utterance { text, slots, .. } = draft.new;
        let (_, chunks) = self.chunks(chunk_list(record)?)?;
        let old = chunks.iter().filter(|chunk| chunk.slot.is_some()).collect_vec();
        if !old.iter().map(|chunk| &chunk.range).eq(slots.iter().map(|slot| &slot.range)) {
            return self.write_list(record, text, slots, draft.style);
        }
        let mut changes = Changes::new(draft.style);
        for (chunk, slot) in old.into_iter().zip(slots).filter(|(chunk, slot)| chunk.slot.as_ref() != Some(slot)) {
            changes.replace(chunk.node, self.write_chunk(chunk, &text[slot.range.clone()], Some(slot), draft.style)?);
        }
        Some(changes)
    }

    fn marks(&self, record: Node, _: &Utterance) -> Vec<Mark> {
        let Some((list, (_, chunks))) = chunk_list(record).and_then(|list| Some((list, self.chunks(list)?))) else {
            return Vec::new();
        };
        let first_line = list.range().start..text::line_end(&record.text[..list.range().end], list.range().start);
        let mut marks = Vec::from_iter((first_line != list.range()).then(|| Mark::new(Part::Heading, first_line)));
        for (slot, Chunk { node, .. }) in chunks.iter().filter(|chunk| chunk.slot.is_some()).enumerate() {
            let named = |key| node.get(key).filter(|name| name.name().is_some_and(|name| !name.is_empty()));
            let label = named(self.dialect.label_key).or_else(|| named(self.dialect.type_key?));
            marks.extend(node.get("text").map(|value| Mark::new(Part::Value(slot), value.content())));
            marks.extend(label.map(|label| Mark::new(Part::Label(slot), label.content())));
        }
        marks
    }

    fn typing(&self, string: &OpenString, _: Option<Node>) -> Option<Typing> {
        (string.key == self.dialect.label_key).then(|| Typing::new(Expected::Label, string.range.clone()))
    }

    fn declarations(&self, companion: Companions) -> Option<Declarations> {
        let file = companion(&self.file_intent.as_ref()?.1)?;
        let names = declared::in_dialogflow_intent(parse::value(&file.text, file.body())?.root());
        Some(Declarations { file: Some(file), names })
    }

    fn intent_of_list(&self, list: &List) -> Option<(String, Range<usize>)> {
        match list.path[..] {
            ["userSays"] => list.root.get("name").and_then(|name| Some((name.string()?.into(), name.content()))),
            ["intents", intent, "utterances"] | [intent] if self.file_intent.is_none() => {
                Some((serde_json::from_str(&format!("\"{intent}\"")).ok()?, text::range_of(list.root.text, intent)))
            }
            _ => self.file_intent.as_ref().map(|(name, _)| (name.clone(), 0..0)),
        }
    }

    fn needs_a_list(&self) -> bool {
        self.dialect.name == DIALOGFLOW.name
    }
}
