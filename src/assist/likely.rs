//! A dataset's labels and intents, the likeliest for some words first. Both are naive Bayes, counted in one pass.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dataset::{Dataset, RecordId};
use crate::format::{Split, intent_names};
use crate::sentence::Sentence;
use crate::utterance::{Slot, Utterance};

/// For each trait in [`Words::shares`], how many spans' worth of weight the overall rate has against a label's own.
const SMOOTHING: [f64; TRAITS] = [0.5, 0.5, 2.0, 4.0, 2.0];
const TRAITS: usize = 5;
/// How many utterances the words of intents are counted in.
const INTENT_SAMPLE: usize = 3000;

/// Words that are to get a label.
#[derive(Default)]
pub struct Words<'a> {
    pub intent: Option<&'a str>,
    pub value: &'a str,
    /// The word before them.
    pub cue: &'a str,
    /// A record of the first document, and its slot, which is in question and so is no evidence.
    pub own: Option<(usize, usize)>,
}

pub struct Likely<T> {
    pub name: T,
    pub uses: usize,
}

impl<'a> Words<'a> {
    pub fn of(utterance: &'a Utterance, bytes: &Range<usize>) -> Self {
        let cue = utterance.text[..bytes.start].split_whitespace().next_back().unwrap_or_default();
        Self { intent: utterance.intent.as_deref(), value: &utterance.text[bytes.clone()], cue, own: None }
    }

    fn shares(&self, other: &Self) -> [bool; TRAITS] {
        let has_digits = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
        let has_word = |word: &str| other.value.split(' ').any(|other| other.eq_ignore_ascii_case(word));
        [
            self.intent.is_some() && self.intent == other.intent,
            !self.cue.is_empty() && self.cue.eq_ignore_ascii_case(other.cue),
            self.value.split(' ').take(8).any(has_word),
            self.value.eq_ignore_ascii_case(other.value),
            !self.value.is_empty() && has_digits(self.value) == has_digits(other.value),
        ]
    }
}

/// A slot with each label.
pub fn labels<'a>(dataset: Dataset<'a>, split: Split, words: &Words) -> Vec<Likely<&'a Slot>> {
    let mut seen: FxHashMap<&str, (Likely<&Slot>, [f64; TRAITS])> = FxHashMap::default();
    for (RecordId { document, record }, read) in dataset.feeding(split) {
        let slots = read.utterance.slots.iter().enumerate();
        for (_, slot) in slots.filter(|&(slot, _)| document != 0 || words.own != Some((record, slot))) {
            let (likely, shared) = seen.entry(&slot.label).or_insert((Likely { name: slot, uses: 0 }, [0.0; TRAITS]));
            likely.uses += 1;
            for (count, is_shared) in shared.iter_mut().zip(words.shares(&Words::of(&read.utterance, &slot.range))) {
                *count += f64::from(is_shared);
            }
        }
    }
    seen.remove("");
    let all = seen.values().map(|(likely, _)| likely.uses).sum::<usize>() as f64;
    let rates: [f64; TRAITS] = std::array::from_fn(|at| seen.values().map(|(_, shared)| shared[at]).sum::<f64>() / all);
    let scored = seen.into_iter().map(|(label, (likely, shared))| {
        let uses = likely.uses as f64;
        let evidence = (0..TRAITS).filter(|&at| rates[at] > 0.0);
        let evidence = evidence.map(|at| ((shared[at] + SMOOTHING[at] * rates[at]) / (uses + SMOOTHING[at])).ln());
        (uses.ln() + evidence.sum::<f64>(), label, likely)
    });
    best_first(scored)
}

/// The intents for some records of the first document.
pub fn intents<'a>(dataset: Dataset<'a>, split: Split, own: &Range<usize>) -> Vec<Likely<&'a str>> {
    let own_records = dataset.documents[0].records[own.clone()].iter().take(10);
    let words: FxHashSet<u64> = own_records.flat_map(|record| Sentence::new(&record.utterance).words).collect();
    let others = dataset.feeding(split).filter(|(id, _)| id.document != 0 || !own.contains(&id.record));
    let named = others.flat_map(|(_, record)| {
        record.utterance.intent.iter().flat_map(|intent| intent_names(intent)).map(|name| (name, &record.utterance))
    });
    let by_intent = named.into_group_map();
    let each = INTENT_SAMPLE.div_ceil(by_intent.len().max(1));
    let counted = by_intent.into_iter().map(|(name, utterances)| {
        let sample =
            utterances.iter().step_by(utterances.len().div_ceil(each)).filter(|_| !words.is_empty()).collect_vec();
        let shared =
            sample.iter().flat_map(|it| Sentence::new(it).words.into_iter().filter(|it| words.contains(it)).unique());
        (Likely { name, uses: utterances.len() }, shared.counts(), sample.len() as f64)
    });
    let counted = counted.collect_vec();
    let all: f64 = counted.iter().map(|(_, _, size)| size).sum();
    let totals = counted.iter().flat_map(|(_, counts, _)| counts).map(|(&word, &count)| (word, count));
    let totals = totals.into_grouping_map().sum().into_iter().sorted().collect_vec();
    best_first(counted.into_iter().map(|(likely, counts, size)| {
        let rate =
            |&(word, total)| (counts.get(&word).map_or(0.0, |&it| it as f64) + total as f64 / all) / (size + 1.0);
        ((likely.uses as f64).ln() + totals.iter().map(rate).map(f64::ln).sum::<f64>(), likely.name, likely)
    }))
}

fn best_first<'a, T>(scored: impl Iterator<Item = (f64, &'a str, T)>) -> Vec<T> {
    scored.sorted_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1))).map(|(_, _, item)| item).collect()
}
