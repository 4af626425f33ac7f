//! What can be wrong with a span that is not made of tokens.

use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use super::problem;
use super::text;
use crate::display::quoted;
use crate::finding::{Finding, Place};
use crate::utterance::{Slot, Utterance};

/// A fix extends a span by no more characters than this.
const LONGEST_WORD: usize = 64;

/// A span's fault, with the range that it was probably meant to have.
pub enum Flaw {
    Blank,
    Whitespace { trimmed: Range<usize> },
    InsideWord { widened: Range<usize> },
}

impl Flaw {
    pub fn of(text: &str, range: &Range<usize>) -> Option<Self> {
        let trimmed = trimmed(text, range);
        if trimmed.is_empty() {
            return Some(Self::Blank);
        }
        let (cut_start, cut_end) = (cuts_word(text, trimmed.start), cuts_word(text, trimmed.end));
        if cut_start || cut_end {
            let before = if cut_start { word_length(text[..trimmed.start].chars().rev()) } else { 0 };
            let after = if cut_end { word_length(text[trimmed.end..].chars()) } else { 0 };
            return Some(Self::InsideWord { widened: trimmed.start - before..trimmed.end + after });
        }
        (trimmed != *range).then_some(Self::Whitespace { trimmed })
    }

    pub fn finding(&self, text: &str, slot: &Slot, place: impl Into<Place>) -> Finding {
        let (label, value) = (quoted(&slot.label), quoted(&text[slot.range.clone()]));
        let (code, message) = match self {
            Self::Blank => (problem::SPAN_WHITESPACE, format!("the {label} span covers no text")),
            Self::Whitespace { trimmed } => {
                let edge = if trimmed.start > slot.range.start { "starts" } else { "ends" };
                (problem::SPAN_WHITESPACE, format!("the {label} span {value} {edge} with white space"))
            }
            Self::InsideWord { widened } => {
                let edge = if widened.start < slot.range.start { "starts" } else { "ends" };
                let word = quoted(&text[widened.clone()]);
                (problem::SPAN_INSIDE_WORD, format!("the {label} span {value} {edge} inside a word, in {word}"))
            }
        };
        problem::warning(code, place, message)
    }
}

/// `range` without the white space at its edges.
pub fn trimmed(text: &str, range: &Range<usize>) -> Range<usize> {
    let value = &text[range.clone()];
    let start = range.end - value.trim_start().len();
    start..start + value.trim().len()
}

/// Whether `offset` parts two letters or digits of a script that spaces its words, or a letter and its accent.
pub fn cuts_word(text: &str, offset: usize) -> bool {
    let (Some(before), Some(after)) = (text[..offset].chars().next_back(), text[offset..].chars().next()) else {
        return false;
    };
    !before.is_whitespace() && is_in_word(after) && (is_in_word(before) || is_combining(after))
}

fn is_in_word(c: char) -> bool {
    (c.is_alphanumeric() || is_combining(c)) && !text::is_unspaced(c)
}

fn is_combining(c: char) -> bool {
    // Variation selectors end emoji, which words may follow with no space.
    if c.is_ascii() || matches!(c, '\u{200d}' | '\u{20e3}' | '\u{fe00}'..='\u{fe0f}' | '\u{1f000}'..) {
        return false;
    }
    let pair = format!("a{c}");
    GraphemeCursor::new(1, pair.len(), true).is_boundary(&pair, 0) == Ok(false)
}

fn word_length(characters: impl Iterator<Item = char>) -> usize {
    characters.take(LONGEST_WORD).take_while(|&c| is_in_word(c)).map(char::len_utf8).sum()
}

/// Each slot that starts inside an earlier one, as the indices of both.
pub fn overlaps<'a>(slots: impl Iterator<Item = &'a Slot>) -> impl Iterator<Item = (usize, usize)> {
    let mut furthest = (0, 0);
    slots.enumerate().filter_map(move |(later, slot)| {
        let (earlier, end) = furthest;
        if slot.range.end > end {
            furthest = (later, slot.range.end);
        }
        (slot.range.start < end).then_some((earlier, later))
    })
}

pub fn has_flaws(utterance: &Utterance) -> bool {
    utterance.slots.iter().any(|slot| Flaw::of(&utterance.text, &slot.range).is_some())
}

/// The text before each slot with that slot, and then the text after the last. The slots must not overlap.
pub fn pieces<'a>(text: &'a str, slots: &'a [Slot]) -> impl Iterator<Item = (&'a str, Option<&'a Slot>)> {
    let mut end = 0;
    slots.iter().map(Some).chain([None]).map(move |slot| {
        let range = slot.map_or(text.len()..text.len(), |slot| slot.range.clone());
        (&text[std::mem::replace(&mut end, range.end)..range.start], slot)
    })
}
