//! An utterance as hashed lower-case words with spans over them, which is what statistics are taken on.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span<'a> {
    pub start: usize,
    pub end: usize,
    pub label: &'a str,
}

#[derive(Clone, Debug)]
pub struct Sentence<'a> {
    pub utterance: &'a Utterance,
    pub tokens: Cow<'a, [Range<usize>]>,
    pub words: Vec<u64>,
    /// One for each slot of the utterance.
    pub spans: Vec<Span<'a>>,
    pub intent: u64,
    /// Equal for texts that differ only in case and spacing.
    pub text: u64,
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Joins two hashes. Their order matters.
pub fn join(first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second ^ 0xd1b5_4a32_d192_ed03);
    (product >> 64) as u64 ^ product as u64
}

pub fn lower_case(text: &str) -> Cow<'_, str> {
    let is_lower = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { text.into() } else { text.to_lowercase().into() }
}

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

impl Span<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl<'a> Sentence<'a> {
    pub fn new(utterance: &'a Utterance) -> Self {
        let tokens = utterance.token_ranges();
        let words = tokens.iter().map(|token| hash(lower_case(&utterance.text[token.clone()]))).collect();
        let spans = utterance.slots.iter().map(|slot| Span {
            start: tokens.partition_point(|token| token.end <= slot.range.start),
            end: tokens.partition_point(|token| token.start < slot.range.end),
            label: &slot.label,
        });
        Self {
            utterance,
            words,
            spans: spans.collect(),
            intent: hash(&utterance.intent),
            text: utterance.text_key(),
            tokens,
        }
    }

    /// Whether the spans are apart and cover words, as a tagger's are.
    pub fn is_taggable(&self) -> bool {
        !self.words.is_empty()
            && self.spans.iter().all(|span| span.start < span.end)
            && self.spans.windows(2).all(|pair| pair[0].end <= pair[1].start)
    }

    pub fn word(&self, index: usize) -> &'a str {
        &self.utterance.text[self.tokens[index].clone()]
    }

    /// The bytes of the utterance that some words cover.
    pub fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        self.tokens[words.start].start..self.tokens[words.end - 1].end
    }

    /// The indices of the spans that share a word with `words`.
    pub fn spans_in(&self, words: &Range<usize>) -> Range<usize> {
        self.spans.partition_point(|span| span.end <= words.start)
            ..self.spans.partition_point(|span| span.start < words.end)
    }
}
