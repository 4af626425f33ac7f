//! One text with two intents or two labellings.

use std::cmp::Reverse;
use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{evidence, offer};
use crate::dataset::{Dataset, RecordId};
use crate::display::{counted, quoted, short};
use crate::finding::{Finding, Severity};
use crate::format::to_markup;
use crate::utterance::{Slot, Utterance};

pub const CONFLICTING_INTENTS: &str = "conflicting-intents";
pub const CONFLICTING_LABELS: &str = "conflicting-labels";

/// Equal for texts that differ only in case and spacing.
pub fn text_key(utterance: &Utterance) -> String {
    let mut key = utterance.text.to_lowercase();
    key.retain(|character| !character.is_whitespace());
    key
}

pub fn check(dataset: Dataset) -> Vec<(RecordId, Finding)> {
    let mut by_text: FxHashMap<String, Vec<RecordId>> = FxHashMap::default();
    for (id, record) in dataset.records().filter(|(_, record)| record.can_augment) {
        by_text.entry(text_key(&record.utterance)).or_default().push(id);
    }
    let utterance = |id: RecordId| &dataset.record(id).utterance;
    let mut findings = Vec::new();
    for same in by_text.into_values().filter(|same| same.len() > 1) {
        let with_intent = same.iter().copied().filter(|&id| utterance(id).intent.is_some()).collect_vec();
        let (usual, odd) = majority(&with_intent, |id| &utterance(id).intent);
        findings.extend(odd.iter().map(|&id| (id, intents_differ(dataset, id, &usual))));
        // Labels go with the intent, so one that differs has been reported already.
        let agreeing = same.into_iter().filter(|id| odd.binary_search(id).is_err()).collect_vec();
        let (usual, odd) = majority(&agreeing, |id| spans(utterance(id)));
        findings.extend(odd.iter().map(|&id| (id, labels_differ(dataset, id, &usual))));
    }
    findings
}

/// The records with the commonest reading, or the earliest of equals, and the rest.
fn majority<K: Eq + Hash>(ids: &[RecordId], reading: impl Fn(RecordId) -> K) -> (Vec<RecordId>, Vec<RecordId>) {
    let groups = ids.iter().copied().into_group_map_by(|&id| reading(id));
    let mut groups = groups.into_values().sorted_by_key(|group| (Reverse(group.len()), group[0]));
    (groups.next().unwrap_or_default(), groups.flatten().sorted().collect())
}

/// Each slot's label and edges, counted in characters other than white space.
fn spans(utterance: &Utterance) -> Vec<(usize, usize, &str)> {
    let visible = visible_characters(utterance);
    let count = |offset: usize| visible.partition_point(|&(start, _)| start < offset);
    utterance.slots.iter().map(|slot| (count(slot.range.start), count(slot.range.end), slot.label.as_str())).collect()
}

fn visible_characters(utterance: &Utterance) -> Vec<(usize, usize)> {
    let visible = utterance.text.char_indices().filter(|(_, character)| !character.is_whitespace());
    visible.map(|(start, character)| (start, start + character.len_utf8())).collect()
}

fn conflict(
    dataset: Dataset,
    code: &'static str,
    id: RecordId,
    usual: &[RecordId],
    message: String,
    there: &str,
) -> Finding {
    let others = usual.iter().map(|&other| (other, dataset.record(other).text_place.clone()));
    Finding {
        score: usual.len() as f32 / (usual.len() + 1) as f32,
        evidence: evidence(id, others, there),
        ..Finding::new(code, Severity::Warning, dataset.record(id).text_place.clone(), message)
    }
}

fn intents_differ(dataset: Dataset, id: RecordId, usual: &[RecordId]) -> Finding {
    let intent = |id: RecordId| dataset.record(id).utterance.intent.as_deref().unwrap_or_default();
    let (own, other) = (quoted(intent(id)), quoted(intent(usual[0])));
    let message =
        format!("this text has the intent {own} here, but {other} in {}", counted(usual.len(), "other place"));
    let edits = dataset.documents[id.document].set_intent(id.record, intent(usual[0]));
    let remove = dataset.documents[id.document].remove(id.record);
    Finding {
        fixes: [offer(format!("Change the intent to {other}"), edits), offer("Delete this utterance".into(), remove)]
            .into_iter()
            .flatten()
            .collect(),
        ..conflict(dataset, CONFLICTING_INTENTS, id, usual, message, &format!("the same text, with the intent {other}"))
    }
}

fn labels_differ(dataset: Dataset, id: RecordId, usual: &[RecordId]) -> Finding {
    let (own, other) = (&dataset.record(id).utterance, &dataset.record(usual[0]).utterance);
    let shown = short(&to_markup(other), 120);
    let message = format!("this text is labelled otherwise in {}: {shown}", counted(usual.len(), "other place"));
    let visible = visible_characters(own);
    let moved = |(slot, (start, end, _)): (&Slot, (usize, usize, &str))| {
        Some(Slot { range: visible.get(start)?.0..visible.get(end.checked_sub(1)?)?.1, ..slot.clone() })
    };
    let slots: Option<Vec<Slot>> = other.slots.iter().zip(spans(other)).map(moved).collect();
    let edits = slots.and_then(|slots| dataset.documents[id.document].set_slots(id.record, &slots));
    Finding {
        fixes: offer(format!("Label it as {shown}"), edits).into_iter().collect(),
        ..conflict(dataset, CONFLICTING_LABELS, id, usual, message, "the same text, labelled otherwise")
    }
}
