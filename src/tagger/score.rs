//! How well a training set teaches the tagger, in whole spans that it gets right.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Add;

use itertools::Itertools;

use super::Tagger;
use crate::sentence::Sentence;
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub right: usize,
    pub missed: usize,
    pub wrong: usize,
}

impl Tally {
    /// From 0 to 100.
    pub fn f1(self) -> f64 {
        200.0 * self.right as f64 / (2 * self.right + self.errors()).max(1) as f64
    }

    pub fn errors(self) -> usize {
        self.missed + self.wrong
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { right: self.right + other.right, missed: self.missed + other.missed, wrong: self.wrong + other.wrong }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

pub type ByLabel = BTreeMap<String, Tally>;

/// A tally for each test utterance, after `updates` training steps whatever the size of `train`, so that mere copies
/// earn nothing. The tagger is not told the intents, as one in use would not be.
pub fn score(train: &[&Utterance], test: &[&Utterance], updates: usize, seed: u64) -> Vec<ByLabel> {
    let sentence = |utterance| Sentence { intent: 0, ..Sentence::new(utterance) };
    let train = train.iter().copied().map(sentence).filter(Sentence::is_taggable).collect_vec();
    let tagger = Tagger::train_for(&train.iter().collect_vec(), updates, seed);
    let tally = |sentence: Sentence| {
        let found = if sentence.words.is_empty() { Vec::new() } else { tagger.tag(&sentence) };
        let mut tallies = ByLabel::new();
        for span in &sentence.spans {
            let tally = tallies.entry(span.label.to_owned()).or_default();
            *(if found.contains(span) { &mut tally.right } else { &mut tally.missed }) += 1;
        }
        for span in found.iter().filter(|span| !sentence.spans.contains(span)) {
            tallies.entry(span.label.to_owned()).or_default().wrong += 1;
        }
        tallies
    };
    test.iter().copied().map(sentence).map(tally).collect()
}

/// The indices that one of several folds trains on, and those that it holds out. Equal texts stay together.
pub fn fold(utterances: &[&Utterance], number: usize, folds: usize) -> (Vec<usize>, Vec<usize>) {
    let keys = utterances.iter().map(|utterance| utterance.text_key()).collect_vec();
    let distinct = keys.iter().sorted_unstable().dedup().collect_vec();
    (0..utterances.len()).partition(|&at| distinct.partition_point(|&&key| key < keys[at]) % folds != number)
}
