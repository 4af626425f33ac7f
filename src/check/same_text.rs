//! A text that occurs more than once: with another intent, with other labels, in the test data, or just again.

use std::cmp::Reverse;
use std::hash::Hash;

use itertools::Itertools;

use super::catalogue::{CONFLICTING_INTENTS, CONFLICTING_LABELS, DUPLICATE, TEST_LEAK};
use super::fixes::offer;
use super::{Checker, Found, WARNING_SCORE};
use crate::display::{counted, quoted, short};
use crate::finding::{Finding, Fix, Severity};
use crate::format::{Split, to_markup};
use crate::utterance::{Slot, Utterance};

pub fn check(checker: &Checker) -> Vec<Found> {
    let by_text = checker.sentences.iter().map(|sentence| sentence.text).zip(0..).sorted_unstable().collect_vec();
    let utterance = |sentence: usize| checker.sentences[sentence].utterance;
    let mut found = Vec::new();
    for same in by_text.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
        let same = same.iter().map(|&(_, sentence)| sentence).collect_vec();
        let with_intent = same.iter().copied().filter(|&sentence| utterance(sentence).intent.is_some()).collect_vec();
        let (usual, odd) = majority(checker, &with_intent, |sentence| &utterance(sentence).intent);
        found.extend(
            odd.iter().map(|&sentence| (sentence, intents_differ(checker, sentence, witnesses(checker, &usual)))),
        );
        // Labels go with the intent, so one that differs has been reported already.
        let agreeing = same.iter().copied().filter(|sentence| odd.binary_search(sentence).is_err()).collect_vec();
        let (usual, odd) = majority(checker, &agreeing, |sentence| spans(utterance(sentence)));
        found.extend(
            odd.iter().map(|&sentence| (sentence, labels_differ(checker, sentence, witnesses(checker, &usual)))),
        );

        let split = |sentence: usize| checker.record(sentence).split;
        let (trained_on, held_out): (Vec<usize>, Vec<usize>) = same.iter().partition(|&&it| split(it) == Split::Train);
        match (trained_on.first(), held_out.first()) {
            // What slotsmith wrote should give way.
            (Some(&first), Some(&test)) if first >= checker.by_people && test < checker.by_people => {
                found.extend(trained_on.iter().map(|&it| (it, leak(checker, it, &held_out, "test or validation"))));
            }
            (Some(_), _) => found.extend(held_out.iter().map(|&it| (it, leak(checker, it, &trained_on, "training")))),
            _ => {}
        }
        let unreported = usual.into_iter().filter(|&it| trained_on.is_empty() || split(it) == Split::Train);
        // The same data in two formats is not worth a finding on every utterance.
        let place = |&sentence: &usize| (split(sentence), checker.home(sentence).0.format_name());
        for copies in unreported.into_group_map_by(place).into_values() {
            found.extend(copies[1..].iter().map(|&sentence| (sentence, duplicate(checker, sentence, copies[0]))));
        }
    }
    found
}

/// The sentences with the reading that people gave most often, or the earliest of equals, and the rest.
fn majority<K: Eq + Hash>(
    checker: &Checker,
    sentences: &[usize],
    reading: impl Fn(usize) -> K,
) -> (Vec<usize>, Vec<usize>) {
    let groups = sentences.iter().copied().into_group_map_by(|&sentence| reading(sentence));
    let mut groups = groups
        .into_values()
        .sorted_by_key(|group| (Reverse(group.partition_point(|&it| it < checker.by_people)), group[0]));
    (groups.next().unwrap_or_default(), groups.flatten().sorted().collect())
}

/// People's sentences among these or, if there is none, the first.
fn witnesses<'a>(checker: &Checker, sentences: &'a [usize]) -> &'a [usize] {
    &sentences[..sentences.partition_point(|&it| it < checker.by_people).max(1)]
}

/// Each slot's edges and label, whatever the spacing.
fn spans(utterance: &Utterance) -> Vec<((usize, usize), &str)> {
    utterance.slots.iter().map(|slot| (utterance.visible_span(&slot.range), slot.label.as_str())).collect()
}

/// A warning on a whole utterance, with links to `others`.
fn finding(
    checker: &Checker,
    code: &'static str,
    sentence: usize,
    message: String,
    others: &[usize],
    there: &str,
) -> Finding {
    let place = |sentence: usize| checker.record(sentence).text_place.clone();
    Finding {
        // One side of a conflict is certainly wrong, and more likely the smaller.
        score: (others.len() as f32 / (others.len() + 1) as f32).max(WARNING_SCORE),
        evidence: checker.evidence(sentence, others.iter().map(|&other| (other, place(other))), there),
        ..Finding::new(code, Severity::Warning, place(sentence), message)
    }
}

fn deletion(checker: &Checker, sentence: usize) -> Option<Fix> {
    let (document, record) = checker.home(sentence);
    offer("Delete this utterance", document.remove(record))
}

fn intents_differ(checker: &Checker, sentence: usize, usual: &[usize]) -> Finding {
    let intent = |sentence: usize| checker.sentences[sentence].utterance.intent.as_deref().unwrap_or_default();
    let (own, other) = (quoted(intent(sentence)), quoted(intent(usual[0])));
    let message =
        format!("this text has the intent {own} here, but {other} in {}", counted(usual.len(), "other place"));
    let (document, record) = checker.home(sentence);
    let change = offer(format!("Change the intent to {other}"), document.set_intent(record, intent(usual[0])));
    Finding {
        fixes: change.into_iter().chain(deletion(checker, sentence)).collect(),
        ..finding(
            checker,
            CONFLICTING_INTENTS,
            sentence,
            message,
            usual,
            &format!("the same text, with the intent {other}"),
        )
    }
}

fn labels_differ(checker: &Checker, sentence: usize, usual: &[usize]) -> Finding {
    let (own, other) = (checker.sentences[sentence].utterance, checker.sentences[usual[0]].utterance);
    let shown = short(&to_markup(other), 120);
    let message = format!("this text is labelled otherwise in {}: {shown}", counted(usual.len(), "other place"));
    let visible = own.text.char_indices().filter(|(_, character)| !character.is_whitespace()).collect_vec();
    let moved = |slot: &Slot| {
        let (start, end) = other.visible_span(&slot.range);
        let (&(start, _), &(last, character)) = (visible.get(start)?, visible.get(end.checked_sub(1)?)?);
        Some(Slot { range: start..last + character.len_utf8(), ..slot.clone() })
    };
    let slots: Option<Vec<Slot>> = other.slots.iter().map(moved).collect();
    let (document, record) = checker.home(sentence);
    Finding {
        fixes: Vec::from_iter(offer(
            format!("Label it as {shown}"),
            slots.and_then(|slots| document.set_slots(record, &slots)),
        )),
        ..finding(checker, CONFLICTING_LABELS, sentence, message, usual, "the same text, labelled otherwise")
    }
}

fn leak(checker: &Checker, sentence: usize, others: &[usize], split: &str) -> Finding {
    let message = format!("this utterance is also in the {split} data, so it makes scores look better than they are");
    Finding {
        score: 0.0,
        fixes: Vec::from_iter(deletion(checker, sentence)),
        ..finding(checker, TEST_LEAK, sentence, message, others, &format!("the same text, in the {split} data"))
    }
}

fn duplicate(checker: &Checker, sentence: usize, first: usize) -> Finding {
    let message = "this utterance repeats an earlier one, with the same labels".into();
    Finding {
        severity: Severity::Info,
        score: 0.0,
        fixes: Vec::from_iter(deletion(checker, sentence)),
        ..finding(checker, DUPLICATE, sentence, message, &[first], "the earlier one")
    }
}
