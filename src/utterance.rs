//! A labelled utterance, independent of the format it was stored in.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Utterance {
    pub text: String,
    pub intent: Option<String>,
    /// Ordered by start. They may overlap in formats that store offsets.
    pub slots: Vec<Slot>,
    /// The byte range of each token, where the format stores tokens.
    pub tokens: Option<Vec<Range<usize>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    /// A role is part of the label, as in `city:from`.
    pub label: String,
    /// Bytes of the utterance's text, on character boundaries.
    pub range: Range<usize>,
    /// What the value stands for. It travels with the value when values are redrawn.
    pub synonym: Option<String>,
    /// What a format needs to write the label back. It stays with the label.
    pub detail: Option<Box<LabelDetail>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelDetail {
    /// The entity type, where the format stores one that is not the whole label.
    pub entity: Option<String>,
    pub role: Option<String>,
    pub group: Option<String>,
}

impl Slot {
    pub fn new(label: impl Into<String>, range: Range<usize>) -> Self {
        Self { label: label.into(), range, ..Self::default() }
    }

    /// Another value with this label. A group or synonym is this value's own.
    pub fn like(&self, range: Range<usize>) -> Self {
        let detail = self.detail.as_deref().map(|detail| LabelDetail { group: None, ..detail.clone() });
        Self {
            detail: detail.filter(|detail| *detail != LabelDetail::default()).map(Box::new),
            ..Self::new(&self.label, range)
        }
    }
}

impl Utterance {
    pub fn value(&self, slot: &Slot) -> &str {
        &self.text[slot.range.clone()]
    }

    /// A hash that is equal for texts that differ only in case and spacing.
    pub fn text_key(&self) -> u64 {
        let mut text = self.text.to_lowercase();
        text.retain(|character| !character.is_whitespace());
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        hasher.finish()
    }

    /// Where some bytes start and end, counted in characters other than white space.
    pub fn visible_span(&self, bytes: &Range<usize>) -> (usize, usize) {
        let count = |text: &str| text.chars().filter(|character| !character.is_whitespace()).count();
        let start = count(&self.text[..bytes.start]);
        (start, start + count(&self.text[bytes.clone()]))
    }

    pub fn has_overlaps(&self) -> bool {
        self.slots.windows(2).any(|pair| pair[1].range.start < pair[0].range.end)
    }

    /// The file's tokens, or else Unicode words and punctuation marks, cut at the edges of slots.
    pub fn token_ranges(&self) -> Cow<'_, [Range<usize>]> {
        if let Some(tokens) = &self.tokens {
            return tokens.into();
        }
        let mut edges: Vec<usize> = self.slots.iter().flat_map(|slot| [slot.range.start, slot.range.end]).collect();
        edges.extend([0, self.text.len()]);
        edges.sort_unstable();
        edges
            .windows(2)
            .flat_map(|edge| {
                self.text[edge[0]..edge[1]]
                    .split_word_bound_indices()
                    .filter(|(_, word)| !word.trim().is_empty())
                    .map(|(at, word)| edge[0] + at..edge[0] + at + word.len())
            })
            .collect()
    }
}
