//! Records with a list of tokens and a list of tags, as on Hugging Face.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::draft::Draft;
use super::shape::{List, Shape};
use super::style::Style;
use super::tag_names::{self, TagNames};
use super::tree::{Kind, Node, StringMap};
use super::typing::OpenString;
use super::{fields, parse};
use crate::display::quoted;
use crate::finding::{Finding, Place};
use crate::format::layout::{Companions, Reading};
use crate::format::tagged::{self, Anchor, Cell, Fit, Row, StoredTags, Tagging};
use crate::format::{
    Declarations, Mark, Name, NameKind, Part, Record, SourceFile, Split, Typing, problem, text, typing,
};
use crate::locking::lock;
use crate::utterance::Utterance;

const WORD_KEYS: [&str; 7] = ["tokens", "words", "token", "text", "sentence", "utterance", "seq_in"];
/// In order of preference. Other keys with `tag`, `label` or `slot` in them come after these.
const TAG_KEYS: [&str; 7] = ["ner_tags", "tags", "labels", "ner", "slots", "label", "seq_out"];

struct Tags {
    word_key: &'static str,
    tag_key: String,
    /// `Some` where the tags are integers, and empty where their names were not found.
    names: Option<TagNames>,
    names_file: Option<PathBuf>,
    tagging: Tagging,
    /// What `finish` needs to know of each record.
    notes: Mutex<Vec<Note>>,
    /// The words of slots that are also part of a span in a second list of tags.
    doubly_tagged: FxHashSet<String>,
}

struct Note {
    start: usize,
    fit: Fit,
    doubly_tagged: Vec<String>,
}

/// A list's elements, or the words of a string.
fn cells(node: Node) -> Option<Vec<Cell>> {
    if node.kind() == Kind::List {
        let mut cells = Vec::with_capacity(node.items().count());
        for item in node.items() {
            cells.push(Cell { text: item.name()?, range: item.range() });
        }
        return Some(cells);
    }
    let (string, map) = (node.string()?, StringMap::new(node));
    let cell = |field| Cell { range: map.in_file(&field), text: string[field].to_owned().into() };
    Some(text::fields(&string, 0..string.len()).map(cell).collect())
}

/// Parts of speech and phrase chunks are tags too, but never the slots.
fn is_grammar(key: &str) -> bool {
    key.split(['_', '-']).any(|word| matches!(word, "pos" | "upos" | "xpos" | "chunk" | "chunks" | "dep"))
}

fn are_tags(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| cell.text == "O") || cells.iter().all(|cell| tagged::is_tag(&cell.text))
}

pub fn detect(list: &List, file: &SourceFile, companion: Companions) -> Option<Box<dyn Shape>> {
    let keys = list.sample().iter().flat_map(|record| record.members()).map(|(key, _)| key);
    let is_tag_key =
        |key: &&str| TAG_KEYS.contains(key) || ["tag", "label", "slot", "ner_"].iter().any(|part| key.contains(part));
    let tag_keys = keys.filter(is_tag_key).filter(|key| !is_grammar(key)).unique().take(20);
    let tag_keys = tag_keys.sorted_by_key(|key| TAG_KEYS.iter().position(|usual| usual == key).unwrap_or(usize::MAX));
    let are_numbers = |tags: Node| tags.items().next().is_some_and(|tag| tag.kind() == Kind::Number);
    let (tag_key, word_key) = tag_keys.cartesian_product(WORD_KEYS).find(|(tag_key, word_key)| {
        list.mostly(|record| {
            let Some((words, tags)) = record.get(word_key).zip(record.get(tag_key)) else { return false };
            let Some((tag_cells, word_cells)) = cells(tags).and_then(|tags| Some((tags, cells(words)?))) else {
                return false;
            };
            let is_list = words.items().next().is_some_and(|word| word.kind() == Kind::String);
            let have_one_length = word_cells.len() == tag_cells.len();
            match are_numbers(tags) {
                true => is_list && have_one_length,
                false => {
                    let is_evident = tag_cells.iter().any(|tag| tagged::is_labelled_tag(&tag.text));
                    are_tags(&tag_cells) && (is_evident || (have_one_length && (is_list || tag_cells.len() > 1)))
                }
            }
        })
    })?;

    let has_numbers = list.mostly(|record| record.get(tag_key).is_some_and(are_numbers));
    let (names, names_file) = has_numbers.then(|| tag_names::find(file, tag_key, companion)).flatten().unzip();
    let mut shape = Tags {
        word_key,
        tag_key: tag_key.to_owned(),
        names: has_numbers.then(|| names.unwrap_or_default()),
        names_file,
        tagging: Tagging::default(),
        notes: Mutex::default(),
        doubly_tagged: FxHashSet::default(),
    };
    let sample = list.records.iter().filter_map(|&record| shape.rows(record).ok()).flatten();
    shape.tagging = Tagging::from_sample(&sample.take(tagged::SAMPLE_ROWS).collect_vec(), Anchor::Words);
    Some(Box::new(shape))
}

impl Tags {
    fn rows<'a>(&'a self, record: Node<'a>) -> Result<Vec<Row<'a>>, Box<Finding>> {
        let list = |key: &str| {
            let found = record.get(key).and_then(|node| Some((node, cells(node)?)));
            let message = || format!("expected a list of strings under `{key}`, so the record is left out");
            found.ok_or_else(|| Box::new(problem::error(problem::BROKEN_RECORD, record.range(), message())))
        };
        let ((_, words), (tag_node, mut tags)) = (list(self.word_key)?, list(&self.tag_key)?);
        if words.len() != tags.len() {
            return Err(tagged::length_mismatch(words.len(), tags.len(), tag_node.range()).into());
        }
        if let Some(names) = &self.names {
            for tag in &mut tags {
                let Some(name) = tag.text.parse().ok().and_then(|number| names.get(&number)) else {
                    let message = format!("the tag {} has no name, so the record is left out", quoted(&tag.text));
                    return Err(problem::error(problem::INVALID_TAG, tag.range.clone(), message).into());
                };
                tag.text = name.into();
            }
        }
        Ok(words.into_iter().zip(tags).map(|(word, tag)| Row { word, tag }).collect())
    }

    /// A tag as it stands in the list or string `tags`.
    fn literal(&self, tags: Node, tag: &str, style: &Style) -> Option<String> {
        match &self.names {
            Some(names) => {
                names.iter().filter(|(_, name)| *name == tag).map(|(number, _)| number).min().map(i64::to_string)
            }
            None if tags.kind() == Kind::List => Some(style.string(tag)),
            None => field(tag, style),
        }
    }

    /// The other lists that have an element for each token.
    fn other_lists<'a>(&self, record: Node<'a>, length: usize) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        record.members().filter(move |&(key, value)| {
            key != self.word_key
                && key != self.tag_key
                && !fields::INTENT_KEYS.contains(&key)
                && length > 0
                && value.items().count() == length
                && !value.items().any(Node::is_container)
                && (length > 2 || key != "spans")
        })
    }

    /// A list that runs beside the tokens, for the new words. Spans in it must come through whole.
    fn other_list(&self, (key, list): (&str, Node), old: &[Row], words: &[&str], style: &Style) -> Option<String> {
        let raw = list.items().map(Node::raw).collect_vec();
        let tags = cells(list).filter(|cells| !is_grammar(key) && cells.iter().all(|cell| tagged::is_tag(&cell.text)));
        let mut items = vec![""; words.len()];
        if let Some(tags) = tags {
            let mut next = 0;
            items.fill("\"O\"");
            for span in self.tagging.spelling.spans(tags.iter().map(|tag| &*tag.text)) {
                let value = old[span.rows.clone()].iter().map(|row| &*row.word.text).collect_vec();
                let is_free = |at: &usize| items[*at..*at + value.len()].iter().all(|&item| item == "\"O\"");
                let starts = (next..words.len()).chain(0..next);
                let at = starts.filter(|&at| words[at..].starts_with(&value)).find(is_free)?;
                next = at + value.len();
                items[at..at + value.len()].copy_from_slice(&raw[span.rows]);
            }
        } else {
            let is_numbers = list.items().all(|item| item.kind() == Kind::Number);
            // A second list of numbered tags cannot be carried over without its names.
            if is_numbers && !is_grammar(key) && key.contains("tag") && !raw.iter().all(|&tag| tag == "0") {
                return None;
            }
            let by_word: FxHashMap<&str, &str> =
                old.iter().map(|row| &*row.word.text).zip(raw.iter().copied()).collect();
            let constant = raw.iter().all_equal_value().ok().filter(|_| !is_grammar(key));
            let unknown = constant.copied().unwrap_or(if is_numbers { "-1" } else { "\"_\"" });
            items = words.iter().map(|word| by_word.get(word).copied().unwrap_or(unknown)).collect();
        }
        Some(style.list(list, items.into_iter().map(str::to_owned)))
    }
}

/// A word as it stands inside a string of words.
fn field(word: &str, style: &Style) -> Option<String> {
    let literal = style.string(word);
    text::fits_a_field(word).then(|| literal[1..literal.len() - 1].to_owned())
}

fn sequence(model: Node, items: Vec<String>, style: &Style) -> String {
    if model.kind() == Kind::List { style.list(model, items) } else { format!("\"{}\"", items.join(" ")) }
}

impl Shape for Tags {
    fn name(&self) -> &'static str {
        "Hugging Face tokens and tags"
    }

    fn resembles(&self, record: Node) -> bool {
        record.get(self.word_key).is_some() && record.get(&self.tag_key).is_some()
    }

    fn read(&self, record: Node, _: &Style, findings: &mut Vec<Finding>) -> Option<Record> {
        if self.names.as_ref().is_some_and(TagNames::is_empty) {
            let message = "the tags are numbers, and cannot be read without their names; \
                           put a label.json such as {\"O\": 0, \"B-city\": 1} beside this file";
            let place = record.get(&self.tag_key).unwrap_or(record).range();
            findings.push(problem::error(problem::MISSING_TAG_NAMES, place, message));
            return None;
        }
        let rows = self.rows(record).map_err(|finding| findings.push(*finding)).ok()?;
        let mut doubly_tagged = Vec::new();
        for (_, list) in self.other_lists(record, rows.len()).filter(|(key, _)| !is_grammar(key)) {
            let is_inside = |tag: &str| tag != "O" && tagged::is_tag(tag);
            let both = rows
                .iter()
                .zip(list.items())
                .filter(|(row, tag)| row.tag.text != "O" && tag.string().is_some_and(|tag| is_inside(&tag)));
            doubly_tagged.extend(both.map(|(row, _)| row.word.text.to_string()));
        }
        let (read, fit) = self.tagging.record(&rows, None, vec![record.range().into()], Split::Train);
        lock(&self.notes).push(Note { start: record.range().start, fit, doubly_tagged });
        Some(read)
    }

    fn finish(&mut self, text: &str, style: &Style, reading: &mut Reading) {
        reading.problems.dedup_by(|next, last| [next.code, last.code] == [problem::MISSING_TAG_NAMES; 2]);
        let mut notes = std::mem::take(&mut *lock(&self.notes));
        notes.sort_by_key(|note| note.start);
        let fits = notes.iter().map(|note| note.fit).collect_vec();
        self.doubly_tagged = notes.into_iter().flat_map(|note| note.doubly_tagged).collect();
        self.tagging = self.tagging.settle(&fits, reading, |tagging, record| {
            let tree = parse::value(text, record.range());
            let check = |record: Node| {
                let tags = record.get(&self.tag_key)?;
                Some(tagging.check(&self.rows(record).ok()?, &|tag| self.literal(tags, tag, style)))
            };
            tree.and_then(|tree| check(tree.root())).unwrap_or_default()
        });
    }

    fn write<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let (style, old) = (draft.style, self.rows(record).ok()?);
        let (words, tags) = self.tagging.write(draft.new)?;
        let old_words: FxHashSet<&str> = old.iter().map(|row| &*row.word.text).collect();
        let is_new = |word: &str| !old_words.contains(word);
        if words.iter().zip(&tags).any(|(&word, tag)| tag != "O" && self.doubly_tagged.contains(word) && is_new(word)) {
            return None;
        }
        let (word_node, tag_node) = (record.get(self.word_key)?, record.get(&self.tag_key)?);
        let write_word =
            |word: &&str| if word_node.kind() == Kind::List { Some(style.string(word)) } else { field(word, style) };
        let word_items = words.iter().map(write_word).collect::<Option<_>>()?;
        let tag_items = tags.iter().map(|tag| self.literal(tag_node, tag, style)).collect::<Option<_>>()?;
        let mut changes = Changes::new(style);
        changes.replace(word_node, sequence(word_node, word_items, style));
        changes.replace(tag_node, sequence(tag_node, tag_items, style));
        for other in self.other_lists(record, old.len()) {
            changes.replace(other.1, self.other_list(other, &old, &words, style)?);
        }
        Some(changes)
    }

    fn set_slots<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>> {
        let tags = record.get(&self.tag_key)?;
        let literal = |tag: &str| self.literal(tags, tag, draft.style);
        let mut edits = self.tagging.retag(&self.rows(record).ok()?, draft.source, &draft.new.slots, &literal)?;
        for edit in &mut edits {
            edit.place.range = edit.place.range.start - tags.range().start..edit.place.range.end - tags.range().start;
        }
        let mut changes = Changes::new(draft.style);
        changes.replace(tags, crate::format::apply(tags.raw(), &edits, 0));
        Some(changes)
    }

    fn places_of(&self, record: Node, utterance: &Utterance, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        self.tagging.places_of(&self.rows(record).ok()?, utterance, stretches)
    }

    fn marks(&self, record: Node, _: &Utterance) -> Vec<Mark> {
        let Ok(mut rows) = self.rows(record) else { return Vec::new() };
        // Within a string of words, a quote is escaped.
        let is_quoted = |range: &Range<usize>| record.text[range.clone()].starts_with('"');
        let whole_tags = rows.iter().map(|row| row.tag.range.clone()).collect_vec();
        for cell in rows.iter_mut().flat_map(|row| [&mut row.word, &mut row.tag]).filter(|cell| is_quoted(&cell.range))
        {
            cell.range = cell.range.start + 1..cell.range.end - 1;
        }
        let stored = if self.names.is_some() { StoredTags::Numbered } else { StoredTags::Apart };
        let mut marks = self.tagging.marks(&rows, stored);
        for mark in marks.iter_mut().filter(|mark| matches!(mark.part, Part::Pointer(_))) {
            mark.place.range = whole_tags[whole_tags.partition_point(|tag| tag.end < mark.place.range.end)].clone();
        }
        marks
    }

    fn typing(&self, string: &OpenString, record: Option<Node>) -> Option<Typing> {
        let OpenString { text, offset, range, .. } = Some(string).filter(|string| string.key == self.tag_key)?;
        let (index, cell, previous) = match &string.earlier {
            Some(earlier) => (earlier.len(), range.clone(), earlier.last().map(|tag| tag.trim_matches('"'))),
            None => {
                let (index, cell) = typing::field_at(text, range, *offset, &[' ']);
                (index, cell.clone(), text[range.start..cell.start].split_whitespace().next_back())
            }
        };
        let words = record.and_then(|record| cells(record.get(self.word_key)?)).unwrap_or_default();
        let word = |index: Option<usize>| index.and_then(|index| words.get(index)).map_or("", |word| &word.text);
        let previous = (word(index.checked_sub(1)), previous.unwrap_or_default());
        self.tagging.typing(text, cell, *offset, word(Some(index)), previous)
    }

    fn declarations(&self, companion: Companions) -> Option<Declarations> {
        let file = companion(self.names_file.as_ref()?)?;
        let names = tag_names::read(&file, &self.tag_key)?.into_iter().filter_map(|(_, tag, range)| {
            let label = self.tagging.spelling.spans([&*tag].into_iter()).pop()?.label;
            Some((Name::new(NameKind::Label, label), range.start + tag.len() - label.len()..range.end))
        });
        Some(Declarations { names: names.collect(), file: Some(file) })
    }

    fn unread<'a>(&self, record: Node<'a>) -> Vec<&'a str> {
        let length = record.get(self.word_key).map_or(0, |words| words.items().count());
        self.other_lists(record, length).map(|(key, _)| key).collect()
    }

    fn intent_node<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        if self.tag_key == "label" { fields::named_intent(record) } else { fields::intent_node(record) }
    }
}
