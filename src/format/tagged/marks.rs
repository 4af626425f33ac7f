//! Where the words and labels of tagged tokens stand, and what can be typed into a tag.

use std::ops::Range;

use itertools::Itertools;

use super::scheme::Tag;
use super::{Row, Span, Spelling, Tagging};
use crate::finding::Place;
use crate::format::marks::{Mark, Part};
use crate::format::typing::{Expected, Typing};

/// How a format stores its tags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StoredTags {
    BesideWords,
    Apart,
    Numbered,
}

/// A word and its tag, either of which may be missing or half typed.
pub type Token<'a> = (&'a str, &'a str);

impl Tagging {
    pub fn marks(&self, rows: &[Row], stored: StoredTags) -> Vec<Mark> {
        let spans = self.spelling.spans(rows.iter().map(|row| &*row.tag.text));
        let slots = spans.iter().filter(|span| rows[span.rows.clone()].iter().any(Row::is_token));
        let mut marks = Vec::new();
        for (slot, span) in slots.enumerate() {
            for row in &rows[span.rows.clone()] {
                let word = Place { file: self.word_file, range: row.word.range.clone() };
                marks.extend(row.is_token().then(|| Mark::new(Part::Value(slot), word)));
                let mut tag = self.tag_place(row);
                if stored == StoredTags::Numbered {
                    marks.push(Mark::new(Part::TagNumber(slot), tag));
                } else {
                    tag.range.start += row.tag.text.len() - span.label.len();
                    marks.push(Mark::new(Part::Label(slot), tag));
                }
            }
            if stored != StoredTags::BesideWords {
                marks.push(Mark::new(Part::Pointer(slot), self.tag_place(&rows[span.rows.end - 1])));
            }
        }
        marks
    }

    /// `cell` holds the tag of `word`.
    pub fn typing(&self, text: &str, cell: Range<usize>, offset: usize, word: &str, previous: Token) -> Option<Typing> {
        // `O` is complete, and a list that stayed open would take the next line break.
        let typed = Some(text.get(cell.start..offset)?).filter(|&typed| typed != "O")?;
        let open_label = match self.spelling.parse(previous.1) {
            Some(Tag::Inside { prefix: b'B' | b'I' | b'M', label }) => Some(label),
            _ => None,
        };
        let mut typing = Typing { value: word.into(), cue: previous.0.into(), ..Typing::new(Expected::Label, cell) };
        let is_prefixed = self.spelling != Spelling::Unprefixed;
        if is_prefixed && matches!(typed.as_bytes(), [b'A'..=b'Z', b'-' | b'_', ..]) {
            typing.range.start += 2;
            typing.continuations.extend(open_label.filter(|_| typed.starts_with(['I', 'M', 'E', 'L'])).map(Into::into));
            return Some(typing);
        }
        // What stands before the label in `row` of a span with this many rows.
        let prefix = |(row, rows): (usize, usize)| {
            let tag = self.tag(&Span::after(None, "_", 0..rows), row);
            tag[..tag.len() - 1].to_owned()
        };
        typing.prefixes = [(0, 1), (0, 2)].map(prefix).into_iter().dedup().collect();
        let continuations = open_label.into_iter().flat_map(|label| [(1, 2), (1, 3)].map(|at| prefix(at) + label));
        typing.continuations = continuations.dedup().collect();
        typing.allows_outside = true;
        Some(typing)
    }
}
