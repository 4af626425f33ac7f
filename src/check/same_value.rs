//! One value with different labels in the same context.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{evidence, offer};
use crate::dataset::{Dataset, RecordId};
use crate::display::{counted, quoted};
use crate::english;
use crate::finding::{Finding, Severity};
use crate::utterance::{Slot, Utterance};

pub const INCONSISTENT_LABEL: &str = "inconsistent-label";

#[derive(Clone, Copy)]
struct Occurrence<'a> {
    id: RecordId,
    index: usize,
    utterance: &'a Utterance,
    slot: &'a Slot,
}

/// What could explain a difference in label: `from X` against `to X`, or `leaving at X` against `arriving at X`.
#[derive(PartialEq, Eq, Hash)]
struct Context<'a> {
    intent: Option<&'a str>,
    cue: Option<String>,
    /// Only where no preposition introduces the value.
    next: Option<String>,
    role: Option<String>,
}

impl<'a> Occurrence<'a> {
    fn context(&self) -> Context<'a> {
        let tokens = self.utterance.token_ranges();
        let word = |token: &std::ops::Range<usize>| self.utterance.text[token.clone()].to_lowercase();
        let first = tokens.partition_point(|token| token.end <= self.slot.range.start);
        let before = || tokens[..first].iter().rev().take(12).map(word);
        let cue = before().find(|word| !english::is_determiner(word));
        let next = tokens[first..].iter().find(|token| token.start >= self.slot.range.end).map(word);
        Context {
            intent: self.utterance.intent.as_deref(),
            next: next.filter(|_| !cue.as_deref().is_some_and(english::is_preposition)),
            cue,
            role: before().map(|word| english::concept(&word)).find(|concept| english::gives_role(concept)),
        }
    }
}

pub fn check(dataset: Dataset) -> Vec<(RecordId, Finding)> {
    let mut by_value: FxHashMap<String, Vec<Occurrence>> = FxHashMap::default();
    for (id, record) in dataset.records().filter(|(_, record)| record.can_augment) {
        let utterance = &record.utterance;
        for (index, slot) in utterance.slots.iter().enumerate() {
            by_value.entry(utterance.value(slot).to_lowercase()).or_default().push(Occurrence {
                id,
                index,
                utterance,
                slot,
            });
        }
    }
    let disputed = by_value.into_values().filter(|same| !same.iter().map(|one| &one.slot.label).all_equal());
    let mut findings = Vec::new();
    for alike in disputed.flat_map(|same| same.into_iter().into_group_map_by(Occurrence::context).into_values()) {
        let by_label = alike.into_iter().into_group_map_by(|one| &one.slot.label).into_values();
        let mut by_label = by_label.sorted_by_key(|group| (Reverse(group.len()), group[0].id, group[0].index));
        let Some(usual) = by_label.next() else { continue };
        findings.extend(by_label.flatten().map(|odd| (odd.id, finding(dataset, odd, &usual))));
    }
    findings
}

fn finding(dataset: Dataset, odd: Occurrence, usual: &[Occurrence]) -> Finding {
    let place = |one: &Occurrence| dataset.record(one.id).slot_places[one.index].clone();
    let (value, own, other) =
        (quoted(odd.utterance.value(odd.slot)), quoted(&odd.slot.label), quoted(&usual[0].slot.label));
    let message =
        format!("{value} is {own} here, but {other} in the same context in {}", counted(usual.len(), "other place"));
    let edits = dataset.documents[odd.id.document].relabel(odd.id.record, odd.index, usual[0].slot);
    Finding {
        score: usual.len() as f32 / (usual.len() + 1) as f32,
        evidence: evidence(odd.id, usual.iter().map(|one| (one.id, place(one))), &format!("{value} is {other} here")),
        fixes: offer(format!("Change the label to {other}"), edits).into_iter().collect(),
        ..Finding::new(INCONSISTENT_LABEL, Severity::Warning, place(&odd), message)
    }
}
