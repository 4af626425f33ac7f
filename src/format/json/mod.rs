//! JSON and JSON Lines: finds the records, and leaves what is in them to a [`Shape`].

mod changes;
mod chunks;
mod declared;
mod draft;
mod fields;
mod ids;
mod inline;
mod offsets;
mod parse;
mod recover;
mod shape;
mod style;
mod tag_names;
mod tags;
mod tree;
mod typing;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::changes::Changes;
use self::draft::Draft;
use self::ids::Ids;
use self::parse::{Damage, Parsed};
use self::shape::{List, Shape};
use self::style::Style;
use self::tree::{Kind, Node};
use self::typing::OpenString;
use super::layout::{Companions, Layout, PART_RECORDS, Reading, Recognised, Relocate};
use super::{
    Declarations, Document, Expected, INTENT_JOINER, Mark, ReadError, Record, SourceFile, Split, Typing, edit, marks,
    problem, text,
};
use crate::finding::{Edit, Finding, Place};
use crate::utterance::{Slot, Utterance};

/// What Rasa and LUIS also train on, besides utterances.
const VOCABULARY_KEYS: [&str; 6] =
    ["entity_synonyms", "regex_features", "lookup_tables", "patterns", "closedLists", "phraselists"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// The records are elements of lists.
    Listed,
    /// One record follows another, as in JSON Lines.
    Sequence,
    /// The file is one record, which must be put in a list before it can have a neighbour.
    Lone,
}

struct Json {
    shape: Box<dyn Shape>,
    framing: Framing,
    style: Style,
    ids: Ids,
    newline: &'static str,
    /// Where each list's first record starts, and where the list's intent is spelt.
    list_intents: Vec<(usize, Range<usize>)>,
}

pub fn read(file: &SourceFile, companion: Companions) -> Result<Recognised, ReadError> {
    let start = parse::skip_space(&file.text, file.body().start);
    let second_line = text::lines(&file.text, start..file.text.len()).take(2).skip(1);
    if !parse::opens_container(&file.text, start)
        && !second_line.into_iter().any(|line| file.text[line].starts_with("{\""))
    {
        return Ok(None);
    }
    let parsed = parse::file(file)?;
    let Parsed { tree, damage } = &parsed;
    let Some((mut shape, lists)) = find_records(&parsed, file, companion) else {
        return damage.first().map_or(Ok(None), |Damage { offset, cause }| {
            Err(ReadError::BrokenJson { line: file.line_number(*offset), cause: cause.clone() })
        });
    };

    let style = Style::of(&file.text);
    let file_split = Split::of_path(&file.path);
    let read_part = |list: &List, nodes: &[Node]| {
        let (mut reading, intent) = (Reading::default(), shape.intent_of_list(list).map(|(intent, _)| intent));
        let key_split = list.path.last().filter(|_| intent.is_none()).and_then(|key| Split::named_in(key));
        for &node in nodes.iter().filter(|node| !is_damaged(node.range(), damage)) {
            let mut findings = Vec::new();
            let Some(mut record) = shape.read(node, &style, &mut findings) else {
                reading.problems.append(&mut findings);
                continue;
            };
            record.utterance.intent = shape.intent_node(node).and_then(fields::intent_in).or_else(|| intent.clone());
            record.split = fields::split(node).unwrap_or(file_split.max(key_split.unwrap_or_default()));
            record.can_augment &= !fields::is_set_aside(node);
            reading.keep(record, findings);
        }
        reading
    };
    let records = lists.iter().flat_map(|list| list.records.iter().copied()).collect_vec();
    let parts = lists.iter().flat_map(|list| list.records.chunks(PART_RECORDS).map(move |nodes| (list, nodes)));
    let parts = parts.collect_vec().into_par_iter().map(|(list, nodes)| read_part(list, nodes));
    let (mut reading, ids) = rayon::join(|| Reading::join(parts.collect()), || Ids::of(&records));
    reading.problems.splice(..0, damage.iter().map(|damage| damage_finding(&file.text, damage)));
    shape.finish(&file.text, &style, &mut reading);

    let spelt = |list: &List| shape.intent_of_list(list).map_or(0..0, |(_, spelt)| spelt);
    let list_intents =
        lists.iter().filter_map(|list| Some((list.records.first()?.range().start, spelt(list)))).collect();
    let needs_a_list = || {
        records[0].raw().contains(['\n', '\r'])
            || (shape.needs_a_list() && file.path.extension().is_none_or(|extension| extension != "jsonl"))
    };
    let framing = match tree.roots().any(|root| root.range() == records[0].range()) {
        false => Framing::Listed,
        true if records.len() == 1 && damage.is_empty() && needs_a_list() => Framing::Lone,
        true => Framing::Sequence,
    };
    Ok(Some((
        reading,
        Box::new(Json { ids, newline: text::newline_near(&file.text, start), list_intents, shape, framing, style }),
    )))
}

/// The records are the values at the top level, or else the elements of a document's outermost lists.
fn find_records<'a>(
    Parsed { tree, damage }: &'a Parsed,
    file: &SourceFile,
    companion: Companions,
) -> Option<(Box<dyn Shape>, Vec<List<'a>>)> {
    let detect = |list: &List| {
        inline::detect(list)
            .or_else(|| chunks::detect(list, file, companion))
            .or_else(|| tags::detect(list, file, companion))
            .or_else(|| offsets::detect(list))
    };
    let root = tree.roots().next()?;
    let roots = tree.roots().filter(|root| !root.is_null()).collect_vec();
    let at_top_level = || {
        let list = Some(List { path: Vec::new(), records: roots.clone(), root }).filter(|_| !roots.is_empty())?;
        Some((detect(&list)?, vec![list]))
    };
    let in_lists = || {
        let mut lists = Vec::new();
        outermost_lists(root, &mut Vec::new(), root, &mut lists);
        let shape = lists.iter().filter(|_| roots.len() == 1).find_map(detect)?;
        lists.retain(|list| list.mostly(|record| shape.resembles(record)));
        Some((shape, lists)).filter(|(_, lists)| !lists.is_empty())
    };
    // A list whose first record lost its bracket looks like one record.
    if damage.is_empty() { at_top_level().or_else(in_lists) } else { in_lists().or_else(at_top_level) }
}

fn outermost_lists<'a>(node: Node<'a>, path: &mut Vec<&'a str>, root: Node<'a>, lists: &mut Vec<List<'a>>) {
    if node.items().any(Node::is_container) {
        lists.push(List { path: path.clone(), records: node.items().filter(|item| !item.is_null()).collect(), root });
    }
    // The patterns of LUIS and the responses of Rasa have a text and an intent, but are no utterances.
    for (key, value) in
        node.members().filter(|(key, _)| !(path.is_empty() && matches!(*key, "patterns" | "responses"))).collect_vec()
    {
        path.push(key);
        outermost_lists(value, path, root, lists);
        path.pop();
    }
}

/// A record at the top level is read as an outer container, so it may have lost a broken part.
fn is_damaged(record: Range<usize>, damage: &[Damage]) -> bool {
    let next = damage.partition_point(|damage| damage.offset < record.start);
    damage.get(next).is_some_and(|damage| damage.offset < record.end)
}

fn damage_finding(text: &str, damage: &Damage) -> Finding {
    let width = text[damage.offset..].chars().next().filter(|c| !c.is_control()).map_or(0, char::len_utf8);
    let message = format!("broken JSON: {}", damage.cause);
    problem::error(problem::BROKEN_RECORD, damage.offset..damage.offset + width, message)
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
