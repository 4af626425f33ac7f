//! Labelling the selection, and changing or removing the label at the cursor.

use std::ops::Range;

use itertools::Itertools;

use super::likely::{self, Words};
use super::names::mark_at;
use crate::dataset::Dataset;
use crate::display::{quoted, short};
use crate::finding::Fix;
use crate::format::{Mark, Part};
use crate::sentence::overlap;
use crate::utterance::Slot;

const LABELS_OFFERED: usize = 8;
/// What a label that the dataset does not have yet is called until it is renamed.
const NEW_LABEL: &str = "new_label";

/// What can be done with a selection in the first document, which may be empty. The likeliest labels come first.
pub fn labellings(dataset: Dataset, selection: &Range<usize>) -> Vec<Fix> {
    offer(dataset, selection).unwrap_or_default()
}

fn offer(dataset: Dataset, selection: &Range<usize>) -> Option<Vec<Fix>> {
    let document = dataset.documents[0];
    let selected = document.records_in(selection);
    let record = if selected.len() == 1 { selected.start } else { document.record_at(selection.start)? };
    let (utterance, split) = (&document.records[record].utterance, document.records[record].split);
    let words = (selected.len() == 1 && !selection.is_empty()).then(|| document.words_in(record, selection)).flatten();
    let slot = match (&words, mark_at(document, selection.start)) {
        _ if selected.len() > 1 => return None,
        (Some(words), _) => utterance.slots.iter().position(|slot| slot.range == *words),
        (None, Some((_, Mark { part: Part::Label(slot) | Part::Role(slot) | Part::TagNumber(slot), .. }))) => {
            Some(slot)
        }
        (None, _) => document.slot_at(record, selection.start),
    };
    let words = words.or_else(|| Some(utterance.slots.get(slot?)?.range.clone()))?;

    // Spans may nest, so a slot's own change leaves the others alone.
    let is_replaced =
        |&(index, other): &(usize, &Slot)| slot.map_or(overlap(&other.range, &words), |slot| slot == index);
    let (replaced, kept): (Vec<_>, Vec<_>) = utterance.slots.iter().enumerate().partition(is_replaced);
    let fix = |title: String, new: Option<Slot>| {
        let slots = kept.iter().map(|&(_, slot)| slot.clone()).chain(new).collect_vec();
        Some(Fix { title, edits: document.set_slots(record, &slots)?, safe: false })
    };
    let value = quoted(&utterance.text[words.clone()]);
    let context = Words { own: slot.map(|slot| (record, slot)), ..Words::of(utterance, &words) };
    let labels = likely::labels(dataset, split, &context).into_iter().map(|likely| likely.name);
    let labels = labels.filter(|like| slot.is_none_or(|slot| utterance.slots[slot].label != like.label));
    let labelled = labels.take(2 * LABELS_OFFERED).filter_map(|like| {
        let (label, new) = (short(&like.label, 60), like.like(words.clone()));
        match slot.map(|slot| utterance.slots[slot].synonym.clone()) {
            Some(synonym) => fix(format!("Change the label of {value} to {label}"), Some(Slot { synonym, ..new })),
            None => fix(format!("Label {value} as {label}"), Some(new)),
        }
    });
    let mut fixes = labelled.take(LABELS_OFFERED).collect_vec();
    if slot.is_none() {
        fixes.extend(fix(format!("Label {value} with a new name"), Some(Slot::new(NEW_LABEL, words.clone()))));
    }
    match replaced[..] {
        [] => {}
        [(_, old)] => fixes.extend(fix(format!("Remove the label from {}", quoted(utterance.value(old))), None)),
        _ => fixes.extend(fix(format!("Remove the labels from {value}"), None)),
    }
    Some(fixes)
}
