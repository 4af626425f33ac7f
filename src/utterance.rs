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
        let mut hasher = FxHasher::default();
        if self.text.is_ascii() {
            let (mut bytes, mut kept) = (self.text.to_ascii_lowercase().into_bytes(), 0);
            // No branch, since spaces fall where the processor cannot foresee them.
            for at in 0..bytes.len() {
                bytes[kept] = bytes[at];
                kept += usize::from(!matches!(bytes[at], b'\t'..=b'\r' | b' '));
            }
            hasher.write(&bytes[..kept]);
        } else {
            hasher.write(self.text.to_lowercase().replace(char::is_whitespace, "").as_bytes());
        }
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
        let mut tokens = Vec::with_capacity(self.text.len() / 4);
        for edge in edges.windows(2) {
            push_words(&self.text[edge[0]..edge[1]], edge[0], &mut tokens);
        }
        tokens.into()
    }
}

fn push_words(text: &str, mut start: usize, words: &mut Vec<Range<usize>>) {
    let segment = |text: &str, start: usize, words: &mut Vec<Range<usize>>| {
        let found = text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty());
        words.extend(found.map(|(at, word)| start + at..start + at + word.len()));
    };
    if !text.is_ascii() {
        return segment(text, start, words);
    }
    // Most words are plain letters between spaces, and Unicode's rules are slow.
    for piece in text.as_bytes().split(|&byte| byte == b' ') {
        match piece {
            [] => {}
            _ if piece.iter().all(u8::is_ascii_alphanumeric) => words.push(start..start + piece.len()),
            _ => segment(str::from_utf8(piece).unwrap_or_default(), start, words),
        }
        start += piece.len() + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_text_is_cut_and_keyed_like_any_other() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..8).filter_map(|_| random.choice(*b"aB7 .,'_:\t\x0b\r\n")).map(char::from).collect();
            // A final no-break space takes the general path, and is neither a token nor part of the key.
            let [ascii, other] = [text.clone(), text + "\u{a0}"].map(|text| Utterance { text, ..Utterance::default() });
            assert_eq!((ascii.token_ranges(), ascii.text_key()), (other.token_ranges(), other.text_key()));
        }
    }
}
