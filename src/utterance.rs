//! A labelled utterance, independent of the format it was stored in.

use std::ops::Range;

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
}

impl Utterance {
    pub fn value(&self, slot: &Slot) -> &str {
        &self.text[slot.range.clone()]
    }

    pub fn has_overlaps(&self) -> bool {
        self.slots.windows(2).any(|pair| pair[1].range.start < pair[0].range.end)
    }

    /// The file's tokens, or else Unicode words and punctuation marks, cut at the edges of slots.
    pub fn token_ranges(&self) -> Vec<Range<usize>> {
        if let Some(tokens) = &self.tokens {
            return tokens.clone();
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
