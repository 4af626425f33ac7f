//! Where the parts of a record stand in its files, and where a file declares names apart from its records.

use std::ops::Range;

use super::SourceFile;
use crate::finding::Place;

/// Joins the intents of an utterance that has several.
pub const INTENT_JOINER: &str = "#";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Intent,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub kind: NameKind,
    pub text: String,
}

/// The number is that of a slot, except for an intent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A slot's value, or one token of it.
    Value(usize),
    /// A label's letters alone. Where the slot also has a `Role`, they are those of its entity.
    Label(usize),
    Role(usize),
    /// An integer that stands for a tag.
    TagNumber(usize),
    /// The last of the offsets or tags that point at a value which stands elsewhere.
    Pointer(usize),
    /// One of [`intent_names`]. Records may share it.
    Intent(usize),
    /// The first line of a text that is spread over many.
    Heading,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub part: Part,
    pub place: Place,
}

/// Names that a file lists apart from its records, such as the intents of a LUIS app.
pub struct Declarations {
    /// None if they are in the document's own file.
    pub file: Option<SourceFile>,
    pub names: Vec<(Name, Range<usize>)>,
}

impl Name {
    pub fn new(kind: NameKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }
}

impl Mark {
    pub(super) fn new(part: Part, place: impl Into<Place>) -> Self {
        Self { part, place: place.into() }
    }
}

/// `book#cancel` is two intents, but `C#` is one.
pub fn intent_names(intent: &str) -> impl Iterator<Item = &str> {
    let is_joined = !intent.split(INTENT_JOINER).any(str::is_empty);
    intent.splitn(if is_joined { usize::MAX } else { 1 }, INTENT_JOINER)
}

/// `ranges` are in `text`, which is that of `file`. They spell the intent once or several times, whole or name by name.
pub(super) fn of_intent(
    intent: Option<&str>,
    (file, text): (usize, &str),
    ranges: impl IntoIterator<Item = Range<usize>>,
) -> Vec<Mark> {
    let count = intent.map_or(0, |intent| intent_names(intent).count());
    let names = ranges.into_iter().filter(|range| !range.is_empty()).flat_map(|range| intent_names(&text[range]));
    let marks = names.zip((0..count).cycle());
    marks
        .map(|(name, index)| Mark::new(Part::Intent(index), Place { file, range: super::text::range_of(text, name) }))
        .collect()
}
