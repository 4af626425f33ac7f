//! What the formats with one tag for each token share.

mod check;
mod marks;
mod reader;
mod scheme;

use std::borrow::Cow;
use std::ops::Range;

pub use self::check::length_mismatch;
pub use self::marks::{StoredTags, Token};
pub use self::reader::Fit;
pub use self::scheme::{Scheme, Span, Spelling, is_labelled_tag, is_tag};
use super::{edit, spans, text};
use crate::finding::{Edit, Place};
use crate::utterance::{Slot, Utterance};

/// How many rows tell a file's habits.
pub const SAMPLE_ROWS: usize = 3000;

/// A word or a tag, and where it is stored.
#[derive(Clone)]
pub struct Cell<'a> {
    pub text: Cow<'a, str>,
    pub range: Range<usize>,
}

impl<'a> Cell<'a> {
    pub fn at(text: &'a str, range: Range<usize>) -> Self {
        Self { text: text[range.clone()].into(), range }
    }
}

/// A row whose word is blank takes part in the tag sequence, but is not a token.
pub struct Row<'a> {
    pub word: Cell<'a>,
    pub tag: Cell<'a>,
}

impl Row<'_> {
    pub fn is_token(&self) -> bool {
        !text::is_blank(&self.word.text)
    }
}

/// Whether the tokens are single characters of a script that needs no spaces, apart from some foreign words.
pub fn are_characters<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    let (mut all, mut characters, mut words) = (0, 0, 0);
    for token in tokens {
        all += 1;
        if token.contains(text::is_unspaced) {
            *if token.chars().nth(1).is_none() { &mut characters } else { &mut words } += 1;
        }
    }
    characters * 3 > all && words * 50 <= characters
}

/// Turns a tag into the text that a format stores for it, if it can hold the tag.
pub type Literal<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The cells that stand for a run of rows in diagnostics.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Anchor {
    #[default]
    WordsAndTags,
    Words,
    Tags,
}

/// How a file tags its tokens.
#[derive(Clone, Copy, Default)]
pub struct Tagging {
    pub scheme: Scheme,
    pub spelling: Spelling,
    /// Whether each token is a character, so that no space stands between tokens.
    pub by_character: bool,
    pub anchor: Anchor,
    pub word_file: usize,
    pub tag_file: usize,
}

impl Tagging {
    /// All but the scheme, which takes the whole file to tell.
    pub fn from_sample(rows: &[Row], anchor: Anchor) -> Self {
        Self {
            spelling: Spelling::of_most(rows.iter().map(|row| &*row.tag.text)),
            by_character: are_characters(rows.iter().map(|row| &*row.word.text)),
            anchor,
            ..Self::default()
        }
    }

    pub fn joiner(&self) -> &'static str {
        if self.by_character { "" } else { " " }
    }

    /// The words and tags to write, if they would read back as `new`.
    pub fn write<'a>(&self, new: &'a Utterance) -> Option<(Vec<&'a str>, Vec<String>)> {
        let tokens = new.token_ranges();
        let words: Vec<&str> = tokens.iter().map(|token| new.text.get(token.clone())).collect::<Option<_>>()?;
        let are_tidy = words.iter().all(|word| !word.is_empty() && *word == word.trim());
        if !are_tidy || words.join(self.joiner()) != new.text {
            return None;
        }
        let rows: Vec<usize> = (0..words.len()).collect();
        let tags = self.tags(&self.spans_of(&new.slots, &tokens, &rows)?, words.len())?;
        Some((words, tags))
    }

    /// Replaces the tags that differ, so that the rows carry `slots`.
    pub fn retag(&self, rows: &[Row], utterance: &Utterance, slots: &[Slot], literal: Literal) -> Option<Vec<Edit>> {
        let token_rows: Vec<usize> = (0..rows.len()).filter(|&row| rows[row].is_token()).collect();
        let spans = self.spans_of(slots, utterance.tokens.as_ref()?, &token_rows)?;
        let tags = self.tags(&spans, rows.len())?;
        // A tag that could not be read still says what its author meant.
        let is_unread = |row: &Row, tag: &str| tag == "O" && self.spelling.parse(&row.tag.text).is_none();
        let changes = rows.iter().zip(tags).filter(|(row, tag)| !is_unread(row, tag));
        self.tag_edits(changes, literal)
    }

    /// Where the words of each stretch stand or, if file 0 has only the tags, where those do.
    pub fn places_of(&self, rows: &[Row], utterance: &Utterance, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        let shows_tags = self.tag_file == 0 && self.word_file != 0;
        let rows = rows.iter().filter(|row| row.is_token());
        let cells: Vec<_> = rows.map(|row| if shows_tags { &row.tag.range } else { &row.word.range }).collect();
        let tokens = utterance.tokens.as_ref()?;
        let place = |stretch: &Range<usize>| {
            let first = tokens.partition_point(|token| token.end <= stretch.start);
            let last = tokens.partition_point(|token| token.start < stretch.end).checked_sub(1)?;
            Some(Place {
                file: if shows_tags { 0 } else { self.word_file },
                range: cells.get(first)?.start..cells.get(last)?.end,
            })
        };
        stretches.iter().map(place).collect()
    }

    /// One tag for each of `count` rows, if the scheme can tell the spans apart.
    pub fn tags(&self, spans: &[Span], count: usize) -> Option<Vec<String>> {
        let mut tags = vec![String::from("O"); count];
        for span in spans {
            let is_lost = self.spelling == Spelling::Unprefixed && matches!(span.label, "" | "O");
            if is_lost || (span.follows_its_like && self.scheme == Scheme::Io) {
                return None;
            }
            span.rows.clone().for_each(|row| tags[row] = self.tag(span, row));
        }
        Some(tags)
    }

    fn tag(&self, span: &Span, row: usize) -> String {
        self.spelling.write(self.scheme.prefix(span, row), span.label)
    }

    fn spans_of<'a>(&self, slots: &'a [Slot], tokens: &[Range<usize>], rows: &[usize]) -> Option<Vec<Span<'a>>> {
        if spans::overlaps(slots.iter()).next().is_some() {
            return None;
        }
        let mut spans: Vec<Span> = Vec::new();
        for slot in slots {
            let first = tokens.binary_search_by_key(&slot.range.start, |token| token.start).ok()?;
            let last = tokens.binary_search_by_key(&slot.range.end, |token| token.end).ok()?;
            let rows = Some(*rows.get(first)?..rows.get(last)? + 1).filter(|_| first <= last)?;
            spans.push(Span::after(spans.last(), &slot.label, rows));
        }
        Some(spans)
    }

    fn tag_edits<'a>(&self, tags: impl Iterator<Item = (&'a Row<'a>, String)>, literal: Literal) -> Option<Vec<Edit>> {
        tags.filter(|(row, tag)| row.tag.text != *tag)
            .map(|(row, tag)| Some(edit::replace(self.tag_place(row), literal(&tag)?)))
            .collect()
    }

    fn tag_place(&self, row: &Row) -> Place {
        Place { file: self.tag_file, range: row.tag.range.clone() }
    }

    fn place(&self, first: &Row, last: &Row) -> Place {
        let words = first.word.range.start..last.word.range.end;
        let tags = first.tag.range.start..last.tag.range.end;
        match self.anchor {
            Anchor::WordsAndTags => (words.start.min(tags.start)..words.end.max(tags.end)).into(),
            Anchor::Words => Place { file: self.word_file, range: words },
            Anchor::Tags => Place { file: self.tag_file, range: tags },
        }
    }
}
