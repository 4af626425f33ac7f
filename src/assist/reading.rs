//! What makes offsets and columns readable: highlights, and hints beside them.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use crate::display::short;
use crate::format::{Document, Mark, Part};
use crate::sentence::overlap;

const SENTENCE_SHOWN: usize = 160;
const VALUE_SHOWN: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Value,
    Label,
    Intent,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: usize,
    pub text: String,
}

/// Those that touch some bytes of file 0, in order and apart from each other.
pub fn highlights(document: &Document, bytes: &Range<usize>) -> Vec<(Range<usize>, Highlight)> {
    // The records at each side may own an intent that stands in the range.
    let inside = document.records_in(bytes);
    let records = inside.start.saturating_sub(1)..(inside.end + 1).min(document.records.len());
    let highlight = |Mark { part, place }: Mark| {
        let highlight = match part {
            Part::Value(_) => Highlight::Value,
            Part::Label(_) | Part::Role(_) | Part::TagNumber(_) => Highlight::Label,
            Part::Intent(_) => Highlight::Intent,
            Part::Pointer(_) | Part::Heading => return None,
        };
        let is_on_one_line = || !document.files[0].text[place.range.clone()].contains(['\n', '\r']);
        (place.file == 0 && overlap(&place.range, bytes) && is_on_one_line()).then_some((place.range, highlight))
    };
    let marks = records.into_par_iter().flat_map_iter(|record| document.marks(record));
    let mut highlights: Vec<_> = marks.filter_map(highlight).collect();
    highlights.sort_by_key(|(range, _)| range.start);
    let mut covered = 0;
    highlights.retain_mut(|(range, _)| {
        range.start = range.start.max(covered);
        covered = covered.max(range.end);
        range.start < range.end
    });
    highlights
}

/// Those in some bytes of file 0, in order.
pub fn hints(document: &Document, bytes: &Range<usize>) -> Vec<Hint> {
    let hints = document.records_in(bytes).into_par_iter().flat_map_iter(|record| hints_of(document, record));
    hints.filter(|hint| (bytes.start..=bytes.end).contains(&hint.offset)).collect()
}

fn hints_of(document: &Document, record: usize) -> Vec<Hint> {
    let (utterance, marks) = (&document.records[record].utterance, document.marks(record));
    let (here, elsewhere): (Vec<&Mark>, Vec<&Mark>) = marks.iter().partition(|mark| mark.place.file == 0);
    let value = |slot: usize| short(utterance.value(&utterance.slots[slot]), VALUE_SHOWN);
    let label = |slot: usize| short(&utterance.slots[slot].label, VALUE_SHOWN);
    let has_numbers = here.iter().any(|mark| matches!(mark.part, Part::TagNumber(_)));
    let has_tags_elsewhere = elsewhere.iter().any(|mark| matches!(mark.part, Part::Label(_)));
    let hint = |(index, mark): (usize, &&Mark)| {
        let text = match mark.part {
            Part::Heading => short(&utterance.text, SENTENCE_SHOWN),
            Part::Pointer(slot) if has_numbers => format!("{}: {}", label(slot), value(slot)),
            Part::Pointer(slot) => value(slot),
            Part::Value(slot)
                if has_tags_elsewhere && here.get(index + 1).is_none_or(|next| next.part != mark.part) =>
            {
                label(slot)
            }
            // A file of intents alone.
            Part::Intent(_) if index + 1 == here.len() && document.records[record].text_place.file != 0 => {
                short(&utterance.text, SENTENCE_SHOWN)
            }
            _ => return None,
        };
        (!text.trim().is_empty()).then_some(Hint { offset: mark.place.range.end, text })
    };
    here.iter().enumerate().filter_map(hint).sorted_by_key(|hint| hint.offset).collect()
}
