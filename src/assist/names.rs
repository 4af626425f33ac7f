//! The label or intent at the cursor, and where else it is used.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use crate::dataset::Dataset;
use crate::finding::Place;
use crate::format::{Document, Mark, Name, NameKind, Part, entity_role_group, intent_names, touches};
use crate::utterance::Utterance;

/// The length of `"B-`, which counts as part of the label after it.
const TAG_PREFIX: usize = 3;

/// The mark of a name at an offset of file 0, with a record that has it.
pub(super) fn mark_at(document: &Document, offset: usize) -> Option<(usize, Mark)> {
    let is_name =
        |mark: &Mark| matches!(mark.part, Part::Label(_) | Part::Role(_) | Part::TagNumber(_) | Part::Intent(_));
    // An intent that records share stands before the first of them or after the last.
    let next = document.records.partition_point(|record| record.range().start <= offset);
    let near = document.record_at(offset).into_iter().chain([next, next.wrapping_sub(1)]);
    near.filter(|&record| record < document.records.len()).unique().find_map(|record| {
        let is_here = |mark: &Mark| mark.place.file == 0 && touches(&mark.place.range, offset);
        Some((record, document.marks(record).into_iter().filter(is_name).find(is_here)?))
    })
}

/// The name at an offset of file 0, and the bytes there that stand for it. Anywhere on a slot, that is its label.
pub fn name_at(document: &Document, offset: usize) -> Option<(Name, Range<usize>)> {
    let (record, Mark { part, place }) = mark_at(document, offset).or_else(|| on_slot(document, offset))?;
    let utterance = &document.records[record].utterance;
    let name = match part {
        Part::Intent(index) => Name::new(NameKind::Intent, intent_names(utterance.intent.as_deref()?).nth(index)?),
        Part::Role(slot) => Name::new(NameKind::Label, &utterance.slots[slot].label),
        Part::Label(slot) | Part::TagNumber(slot) | Part::Value(slot) | Part::Pointer(slot) => {
            Name::new(NameKind::Label, entity_role_group(&utterance.slots[slot]).0)
        }
        Part::Heading => return None,
    };
    (!name.text.is_empty()).then_some((name, place.range))
}

fn on_slot(document: &Document, offset: usize) -> Option<(usize, Mark)> {
    let record = document.record_at(offset)?;
    let is_here = |Mark { part, place }: &Mark| match part {
        Part::Label(_) => place.file == 0 && (offset..=offset + TAG_PREFIX).contains(&place.range.start),
        Part::Value(_) => place.file == 0 && touches(&place.range, offset),
        _ => false,
    };
    let marked = document.marks(record).into_iter().find(is_here);
    let nearby = || Some(Mark { part: Part::Value(document.slot_at(record, offset)?), place: (offset..offset).into() });
    Some((record, marked.or_else(nearby)?))
}

/// What is left of `label` after `name`: nothing, or a role such as `:from`. None if it is another label.
pub(super) fn role_after<'a>(label: &'a str, name: &str) -> Option<&'a str> {
    label.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// The slots that have the label, or the indices of the intent among the utterance's.
pub(super) fn uses_in(utterance: &Utterance, name: &Name) -> Vec<usize> {
    match name.kind {
        NameKind::Label => {
            utterance.slots.iter().positions(|slot| role_after(&slot.label, &name.text).is_some()).collect()
        }
        NameKind::Intent => {
            utterance.intent.iter().flat_map(|it| intent_names(it)).positions(|it| it == name.text).collect()
        }
    }
}

/// One place for each span with the label or each statement of the intent, with the index of its document.
pub fn references(dataset: Dataset, name: &Name) -> Vec<(usize, Place)> {
    let used = dataset.records().map(|(id, record)| (id, record, uses_in(&record.utterance, name)));
    let used = used.filter(|(_, _, uses)| !uses.is_empty()).collect_vec();
    let places = used.into_par_iter().flat_map_iter(|(id, record, uses)| {
        let marks = dataset.documents[id.document].marks(id.record);
        uses.into_iter().map(move |used| {
            let (parts, otherwise) = match name.kind {
                NameKind::Label => ([Part::Label(used), Part::TagNumber(used)], &record.slot_places[used]),
                NameKind::Intent => ([Part::Intent(used); 2], &record.text_place),
            };
            (
                id.document,
                marks.iter().find(|mark| parts.contains(&mark.part)).map_or(otherwise, |mark| &mark.place).clone(),
            )
        })
    });
    places.collect::<Vec<_>>().into_iter().dedup().collect()
}
