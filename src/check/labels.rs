//! Puts suspects into words, with their evidence and fixes.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::catalogue::{INCONSISTENT_EDGE, INCONSISTENT_LABEL, LIKELY_MISTAKE, MISSING_LABEL, UNUSUAL_LABEL};
use super::fixes::offer;
use super::suspects::{Kind, Reading, Suspect, suspects};
use super::variations::{ANYWHERE, SAME_CUE, Variation};
use super::{Checker, Found, Verdicts, severity_of};
use crate::display::{counted, quoted, short};
use crate::finding::{Finding, Fix, Place};
use crate::sentence::{Sentence, Span};
use crate::utterance::Slot;

struct Reporter<'a> {
    checker: &'a Checker<'a>,
    /// Where each label is first used, as a sentence and its slot.
    examples: FxHashMap<&'a str, (usize, usize)>,
}

pub fn check(checker: &Checker, verdicts: &Verdicts, floor: f32) -> Vec<Found> {
    let mut examples = FxHashMap::default();
    for (index, sentence) in checker.sentences.iter().enumerate() {
        for (slot, span) in sentence.spans.iter().enumerate() {
            examples.entry(span.label).or_insert((index, slot));
        }
    }
    let reporter = Reporter { checker, examples };
    let suspects = suspects(&checker.sentences, checker.by_people, verdicts)
        .into_par_iter()
        .filter(|suspect| suspect.score() >= floor);
    suspects.filter_map(|suspect| Some((suspect.sentence, reporter.finding(&suspect)?))).collect()
}

impl Reporter<'_> {
    /// None if an old verdict proposes a label that is no longer in use.
    fn finding(&self, suspect: &Suspect) -> Option<Finding> {
        let sentence = &self.checker.sentences[suspect.sentence];
        if suspect.readings().flat_map(|reading| &reading.spans).any(|span| !self.examples.contains_key(span.label)) {
            return None;
        }
        // The other occurrences are the better reason, unless they are too few to doubt the labels on their own.
        let variation = suspect.variation.as_ref().filter(|variation| {
            suspect.dispute.as_ref().is_none_or(|dispute| dispute.reading == variation.reading)
                || suspect.has_telling_variation()
        });
        let reading = variation.map(|it| &it.reading).or(suspect.dispute.as_ref().map(|it| &it.reading))?;
        let (code, message, evidence) = match variation {
            Some(variation) => {
                let (code, message) = describe_variation(sentence, reading, &variation.ground);
                let others =
                    variation.ground.others.iter().map(|it| (it.sentence, self.place(it.sentence, &it.words())));
                let there = format!("here it is {}", shown(sentence, &reading.words, &reading.spans));
                (code, message, self.checker.evidence(suspect.sentence, others, &there))
            }
            None => (LIKELY_MISTAKE, describe_dispute(sentence, reading), Vec::new()),
        };
        let readings = std::iter::once(reading).chain(suspect.readings());
        let fixes =
            readings.filter_map(|reading| self.fix(suspect.sentence, reading)).unique_by(|fix| fix.title.clone());
        let score = suspect.score();
        Some(Finding {
            score,
            evidence,
            doubted: Some(sentence.bytes(&reading.words)),
            fixes: fixes.collect(),
            ..Finding::new(code, severity_of(score), self.place(suspect.sentence, &reading.words), message)
        })
    }

    fn place(&self, index: usize, words: &Range<usize>) -> Place {
        let (sentence, (document, record)) = (&self.checker.sentences[index], self.checker.home(index));
        match sentence.spans_in(words) {
            slots if slots.is_empty() => document.place_of(record, sentence.bytes(words)),
            slots => document.records[record].slot_places[slots.start].clone(),
        }
    }

    fn fix(&self, index: usize, reading: &Reading) -> Option<Fix> {
        let sentence = &self.checker.sentences[index];
        let mut slots = sentence.utterance.slots.clone();
        let old = slots.drain(sentence.spans_in(&reading.words)).collect_vec();
        slots.extend(reading.spans.iter().map(|span| {
            let range = sentence.bytes(&span.range());
            match old.iter().find(|slot| slot.label == span.label) {
                // A synonym stands for the old words.
                Some(own) => Slot { synonym: own.synonym.clone().filter(|_| own.range == range), range, ..own.clone() },
                None => {
                    let (example, slot) = self.examples[span.label];
                    self.checker.sentences[example].utterance.slots[slot].like(range)
                }
            }
        }));
        let title = match reading.kind {
            Kind::Spurious => {
                format!("Remove the label from {}", quoted(&sentence.utterance.text[sentence.bytes(&reading.words)]))
            }
            _ => format!("Label it as {}", shown(sentence, &reading.words, &reading.spans)),
        };
        let (document, record) = self.checker.home(index);
        offer(title, document.set_slots(record, &slots))
    }
}

/// Some words with spans on them, as `in [Port Ellen](port)`.
fn shown(sentence: &Sentence, words: &Range<usize>, spans: &[Span]) -> String {
    let (text, bytes) = (&sentence.utterance.text, sentence.bytes(words));
    let (mut shown, mut copied) = (String::new(), bytes.start);
    for span in spans {
        let value = sentence.bytes(&span.range());
        shown += &format!("{}[{}]({})", &text[copied..value.start], &text[value.clone()], span.label);
        copied = value.end;
    }
    short(&(shown + &text[copied..bytes.end]), 120)
}

/// The words alone, with their given spans, and with the proposed ones.
fn sides(sentence: &Sentence, reading: &Reading) -> [String; 3] {
    let given = &sentence.spans[sentence.spans_in(&reading.words)];
    let words = quoted(&sentence.utterance.text[sentence.bytes(&reading.words)]);
    [words, shown(sentence, &reading.words, given), shown(sentence, &reading.words, &reading.spans)]
}

fn describe_variation(sentence: &Sentence, reading: &Reading, variation: &Variation) -> (&'static str, String) {
    let [words, given, proposed] = sides(sentence, reading);
    let elsewhere = match variation.against[SAME_CUE] {
        0 => counted(variation.against[ANYWHERE], "other place"),
        count => format!("{} with the same context", counted(count, "other place")),
    };
    match reading.kind {
        Kind::Label => (INCONSISTENT_LABEL, format!("{given} is {proposed} in {elsewhere}")),
        Kind::Edge => (INCONSISTENT_EDGE, format!("{given} is {proposed} in {elsewhere}")),
        Kind::Missing => (MISSING_LABEL, format!("{words} has no label here, but is {proposed} in {elsewhere}")),
        Kind::Spurious => (UNUSUAL_LABEL, format!("{given} has no label in {elsewhere}")),
    }
}

fn describe_dispute(sentence: &Sentence, reading: &Reading) -> String {
    let [words, given, proposed] = sides(sentence, reading);
    match reading.kind {
        Kind::Missing => format!("{words} has no label, but the rest of the data suggests {proposed}"),
        Kind::Spurious => format!("the rest of the data suggests no label for {given}"),
        Kind::Label | Kind::Edge => format!("the rest of the data suggests {proposed} rather than {given}"),
    }
}
