//! Edits to the records of a JSON file, whatever their shape.

use std::ops::Range;

use itertools::Itertools;

use super::changes::{self, Changes};
use super::draft::Draft;
use super::ids::Ids;
use super::parse::{self, Parsed};
use super::shape::Shape;
use super::style::Style;
use super::tree::{Kind, Node};
use super::typing::OpenString;
use super::{declared, fields};
use crate::finding::{Edit, Place};
use crate::format::layout::{Companions, Layout, Relocate};
use crate::format::{Declarations, Document, Expected, INTENT_JOINER, Mark, Record, Typing, edit, marks, text};
use crate::utterance::{Slot, Utterance};

/// What Rasa and LUIS also train on, besides utterances.
const VOCABULARY_KEYS: [&str; 6] =
    ["entity_synonyms", "regex_features", "lookup_tables", "patterns", "closedLists", "phraselists"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// The records are elements of lists.
    Listed,
    /// One record follows another, as in JSON Lines.
    Sequence,
    /// The file is one record, which must be put in a list before it can have a neighbour.
    Lone,
}

pub struct Json {
    pub shape: Box<dyn Shape>,
    pub framing: Framing,
    pub style: Style,
    pub ids: Ids,
    pub newline: &'static str,
    /// Where each list's first record starts, and where the list's intent is spelt.
    pub list_intents: Vec<(usize, Range<usize>)>,
}

impl Json {
    /// What goes between the record and a new one after it.
    fn separator(&self, text: &str, record: &Range<usize>) -> String {
        let before = &text[text[..record.start].trim_ascii_end().len()..record.start];
        let from_last_break = before.rfind(['\n', '\r']).map(|at| match before[..=at].ends_with("\r\n") {
            true => &before[at - 1..],
            false => &before[at..],
        });
        let is_first = !text[..record.start - before.len()].ends_with(',');
        let after_comma = text[parse::skip_space(text, record.end)..].strip_prefix(',');
        match (self.framing, from_last_break, after_comma) {
            (Framing::Sequence, ..) => match text::ending_at(text, record.end) {
                "" => self.newline,
                ending => ending,
            }
            .to_owned(),
            (Framing::Lone, ..) => format!(",{}", self.newline),
            (Framing::Listed, Some(gap), _) => format!(",{gap}"),
            (Framing::Listed, None, Some(rest)) if is_first => {
                format!(",{}", &rest[..rest.len() - rest.trim_ascii_start().len()])
            }
            (Framing::Listed, None, _) => format!(",{}", if is_first { self.style.space } else { before }),
        }
    }
}

impl Layout for Json {
    fn name(&self) -> &'static str {
        self.shape.name()
    }

    fn insert(&self, document: &Document, source: &Record, new: &[&Utterance], ids_used: &mut u64) -> Vec<Edit> {
        let (text, range) = (document.text(), source.range());
        let Some(tree) = parse::value(text, range.clone()) else { return Vec::new() };
        let separator = self.separator(text, &range);
        let write = |new: &&Utterance| {
            let mut draft = Draft::new(&source.utterance, new, &self.style, &self.ids, ids_used);
            let json =
                self.shape.write(tree.root(), &mut draft)?.write(tree.root(), &mut |key, value| draft.fate(key, value));
            (!draft.would_lose_spans).then(|| format!("{separator}{json}"))
        };
        let records: String = new.iter().filter_map(write).collect();
        match self.framing {
            _ if records.is_empty() => Vec::new(),
            Framing::Lone => vec![edit::insert(range.start, "["), edit::insert(range.end, records + "]")],
            _ => vec![edit::insert(range.end, records)],
        }
    }

    fn set_slots(&self, document: &Document, record: &Record, slots: &[Slot]) -> Option<Vec<Edit>> {
        let tree = parse::value(document.text(), record.range())?;
        let (new, ids_used) = (Utterance { slots: slots.to_vec(), ..record.utterance.clone() }, &mut 0);
        let mut draft = Draft::new(&record.utterance, &new, &self.style, &self.ids, ids_used);
        Some(self.shape.set_slots(tree.root(), &mut draft)?.edits(tree.root()))
    }

    fn set_intent(&self, document: &Document, record: &Record, intent: &str) -> Option<Vec<Edit>> {
        let tree = parse::value(document.text(), record.range())?;
        let node = self.shape.intent_node(tree.root())?;
        let mut changes = Changes::new(&self.style);
        match node.kind() {
            Kind::List => {
                let model = node.items().next().unwrap_or(node);
                let names = intent.split(INTENT_JOINER).map(|name| self.style.name_like(model, name));
                changes.replace(node, self.style.list(node, names));
            }
            _ => changes.replace_string(node, intent),
        }
        Some(changes.edits(tree.root()))
    }

    fn remove(&self, document: &Document, record: &Record) -> Option<Vec<Edit>> {
        let (text, range) = (document.text(), record.range());
        let lines = (self.framing == Framing::Sequence).then(|| text::whole_lines(text, &range));
        let has_own_lines = |lines: &Range<usize>| text[lines.clone()].trim_ascii().len() == range.len();
        Some(vec![match self.framing {
            Framing::Listed => changes::removal(text, range),
            Framing::Sequence => edit::replace(lines.filter(has_own_lines).unwrap_or(range), ""),
            Framing::Lone => edit::replace(range, "[]"),
        }])
    }

    fn marks(&self, document: &Document, record: &Record) -> Vec<Mark> {
        let Some(tree) = parse::value(document.text(), record.range()) else { return Vec::new() };
        let intent = match self.shape.intent_node(tree.root()).filter(|&node| fields::intent_in(node).is_some()) {
            Some(list) if list.kind() == Kind::List => list.items().map(Node::content).collect(),
            Some(name) => vec![name.content()],
            None => {
                let lists = self.list_intents.partition_point(|(start, _)| *start <= record.range().start);
                Vec::from_iter(self.list_intents[..lists].last().map(|(_, spelt)| spelt.clone()))
            }
        };
        let mut marks = self.shape.marks(tree.root(), &record.utterance);
        marks.extend(marks::of_intent(record.utterance.intent.as_deref(), (0, document.text()), intent));
        marks
    }

    fn typing(&self, document: &Document, offset: usize) -> Option<Typing> {
        let string = OpenString::at(document.text(), offset)?;
        if fields::INTENT_KEYS.contains(&string.key) {
            return Some(Typing::new(Expected::Intent, string.range));
        }
        let tree =
            document.record_at(offset).and_then(|at| parse::value(document.text(), document.records[at].range()));
        self.shape.typing(&string, tree.as_ref().map(|tree| tree.root()))
    }

    fn declarations(&self, document: &Document, companion: Companions) -> Option<Declarations> {
        self.shape.declarations(companion).or_else(|| {
            let parsed = (self.framing == Framing::Listed).then(|| parse::file(&document.files[0]).ok())??;
            Some(Declarations { file: None, names: declared::in_project(parsed.tree.roots().next()?) })
        })
    }

    fn stored_offsets(&self, document: &Document, record: &Record) -> Option<Range<usize>> {
        self.shape.stored_offsets(parse::value(document.text(), record.range())?.root())
    }

    fn move_spans(&self, document: &Document, record: &Record, old: &Utterance, to: Relocate) -> Option<Vec<Edit>> {
        let tree = parse::value(document.text(), record.range())?;
        let slots =
            old.slots.iter().filter_map(|slot| Some(Slot { range: to(&slot.range)?, ..slot.clone() })).collect();
        let (new, ids_used) = (Utterance { slots, ..record.utterance.clone() }, &mut 0);
        let draft = Draft::new(old, &new, &self.style, &self.ids, ids_used);
        Some(self.shape.move_spans(tree.root(), &draft, to)?.edits(tree.root()))
    }

    fn unread(&self, document: &Document) -> Vec<String> {
        let Ok(Parsed { tree, .. }) = parse::file(&document.files[0]) else { return Vec::new() };
        let is_record = |node: &Node| {
            document.records.binary_search_by_key(&node.range().start, |record| record.range().start).is_ok()
        };
        let mut names = Vec::new();
        for node in tree.roots().flat_map(Node::descendants) {
            if is_record(&node) {
                names.extend(self.shape.unread(node));
                names.extend(fields::is_set_aside(node).then_some("the marks on rejected records"));
            } else if node.kind() == Kind::Object {
                let vocabularies = node
                    .members()
                    .filter(|(key, value)| VOCABULARY_KEYS.contains(key) && value.items().next().is_some());
                names.extend(vocabularies.map(|(key, _)| key));
            }
        }
        names.into_iter().unique().map(str::to_owned).collect()
    }

    fn places_of(&self, document: &Document, record: &Record, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        self.shape.places_of(parse::value(document.text(), record.range())?.root(), &record.utterance, stretches)
    }
}
