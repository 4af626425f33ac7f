//! What offsets count.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::entry::Entry;
use crate::format::spans::Flaw;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    CodePoints,
    Utf16,
    Graphemes,
}

impl Unit {
    /// The unit that Azure's `stringIndexType` names.
    pub fn declared(name: &str) -> Self {
        match name {
            "UnicodeCodePoint" => Self::CodePoints,
            _ if name.starts_with("TextElement") => Self::Graphemes,
            _ => Self::Utf16,
        }
    }

    /// The unit in which spans, each with a test of its covered text, come out better. `None` for a tie.
    pub fn guess<'a>(
        text: &str,
        spans: impl Iterator<Item = (Range<i64>, Option<&'a Entry<'a>>)> + Clone,
    ) -> Option<Self> {
        if !has_surrogate_pairs(text) {
            return None;
        }
        let [code_points, utf16] = [Self::CodePoints, Self::Utf16].map(|unit| {
            let ruler = Ruler::new(text, unit);
            let merit = |(offsets, entry): (Range<i64>, Option<&Entry>)| {
                let range = ruler.bytes(&offsets)?;
                let covered = &text[range.clone()];
                let value = || entry?.value()?.string();
                let is_quoted = entry
                    .and_then(|entry| entry.quotes(covered))
                    .unwrap_or_else(|| value().is_some_and(|value| value == covered));
                Some(1 + usize::from(Flaw::of(text, &range).is_none()) + 4 * usize::from(is_quoted))
            };
            spans.clone().filter_map(merit).sum::<usize>()
        });
        (code_points != utf16).then_some(if utf16 > code_points { Self::Utf16 } else { Self::CodePoints })
    }

    pub fn quotes_that_fit(self, text: &str, entries: &[Entry]) -> usize {
        let ruler = Ruler::new(text, self);
        let fits =
            |entry: &&Entry| ruler.bytes(&entry.offsets).and_then(|range| entry.quotes(&text[range])) == Some(true);
        entries.iter().filter(fits).count()
    }
}

/// Whether code points and UTF-16 units differ in `text`.
pub fn has_surrogate_pairs(text: &str) -> bool {
    !text.is_ascii() && text.bytes().any(|byte| byte >= 0xf0)
}

/// Converts between the bytes of one text and a unit.
pub struct Ruler<'a> {
    pub text: &'a str,
    /// The byte at which each unit starts, and the text's length. Empty where units are bytes.
    starts: Vec<usize>,
}

impl<'a> Ruler<'a> {
    pub fn new(text: &'a str, unit: Unit) -> Self {
        let end = [text.len()];
        let starts = match unit {
            Unit::Graphemes => text.grapheme_indices(true).map(|(at, _)| at).chain(end).collect(),
            _ if text.is_ascii() => Vec::new(),
            Unit::CodePoints => text.char_indices().map(|(at, _)| at).chain(end).collect(),
            // The second half of a surrogate pair gets a byte that is no character boundary.
            Unit::Utf16 => text.char_indices().flat_map(|(at, c)| at..at + c.len_utf16()).chain(end).collect(),
        };
        Self { text, starts }
    }

    pub fn bytes(&self, offsets: &Range<i64>) -> Option<Range<usize>> {
        let range = self.byte(offsets.start)?..self.byte(offsets.end)?;
        self.text.get(range.clone()).map(|_| range)
    }

    pub fn byte(&self, offset: i64) -> Option<usize> {
        let offset = usize::try_from(offset).ok()?;
        let byte = if self.starts.is_empty() { offset } else { *self.starts.get(offset)? };
        self.text.is_char_boundary(byte).then_some(byte)
    }

    pub fn units(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let unit = |byte| if self.starts.is_empty() { Some(byte) } else { self.starts.binary_search(&byte).ok() };
        Some(unit(range.start)?..unit(range.end)?)
    }

    pub fn length(&self) -> usize {
        self.starts.len().checked_sub(1).unwrap_or(self.text.len())
    }
}
