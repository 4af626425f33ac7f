//! Between the bytes of a document's files and the parts of its utterances.

use std::ops::Range;

use itertools::Itertools;

use super::{Document, Mark, Part, Record, Typing, spans, text};
use crate::finding::Place;
use crate::sentence::overlap;
use crate::utterance::Utterance;

impl Document {
    /// The records that have a part in some bytes of file 0.
    pub fn records_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self.records.partition_point(|record| record.range().end <= bytes.start);
        first..self.records.partition_point(|record| record.range().start < bytes.end).max(first)
    }

    /// Where a record's values and names stand, in no order. What the file does not spell out is missing.
    pub fn marks(&self, record: usize) -> Vec<Mark> {
        self.layout.marks(self, &self.records[record])
    }

    /// The name that belongs at an offset of file 0, whether or not its record can be read.
    pub fn typing(&self, offset: usize) -> Option<Typing> {
        self.layout.typing(self, Some(offset).filter(|&offset| offset >= self.files[0].body().start)?)
    }

    /// The bytes of a record's text whose words a selection in file 0 touches.
    pub fn words_in(&self, index: usize, selection: &Range<usize>) -> Option<Range<usize>> {
        let record = &self.records[index];
        let (utterance, tokens) = (&record.utterance, record.utterance.token_ranges());
        let is_selected = |place: &Place| place.file == 0 && overlap(&place.range, selection);
        let extent = |parts: Vec<Range<usize>>| {
            Some(parts.iter().map(|part| part.start).min()?..parts.iter().map(|part| part.end).max()?)
        };
        let places = self.layout.places_of(self, record, &tokens).unwrap_or_default();
        let apart = tokens.iter().zip(&places).filter(|(_, place)| is_selected(place)).map(|(token, _)| token.clone());
        extent(apart.collect()).or_else(|| {
            // Inside markup, the stretches between slots and the values stand letter for letter.
            let is_marked_up = utterance.tokens.is_none() && !utterance.has_overlaps();
            let pieces = is_marked_up.then(|| spans::pieces(&utterance.text, &utterance.slots))?;
            let plain = pieces.map(|(plain, _)| text::range_of(&utterance.text, plain));
            let plain = plain.filter_map(|bytes| Some((self.place_between_slots(record, bytes.clone())?, bytes)));
            let values = self.marks(index).into_iter().filter_map(|mark| match mark.part {
                Part::Value(slot) => Some((mark.place, utterance.slots[slot].range.clone())),
                _ => None,
            });
            let stretches = plain.chain(values).filter(|(place, _)| is_selected(place)).map(|(place, bytes)| {
                let in_text = |offset: usize| (bytes.start + offset.saturating_sub(place.range.start)).min(bytes.end);
                if place.range.len() == bytes.len() { in_text(selection.start)..in_text(selection.end) } else { bytes }
            });
            let selected = extent(stretches.collect())?;
            extent(tokens.iter().filter(|token| overlap(token, &selected)).cloned().collect_vec())
        })
    }

    /// The record at an offset of file 0. The indentation before a record and the comma after it count as its own.
    pub fn record_at(&self, offset: usize) -> Option<usize> {
        let bytes = self.files[0].text.as_bytes();
        let is_margin = |gap: Range<usize>| {
            bytes.get(gap).is_some_and(|gap| gap.iter().all(|&byte| text::is_gap(byte) || byte == b','))
        };
        let next = self.records.partition_point(|record| record.range().start <= offset);
        let previous = next.checked_sub(1).map(|index| (index, self.records[index].range().end));
        match previous {
            Some((index, end)) if offset <= end || is_margin(end..offset) => Some(index),
            _ => is_margin(offset..self.records.get(next)?.range().start).then_some(next),
        }
    }

    /// The slot whose label or value is at an offset of file 0.
    pub fn slot_at(&self, record: usize, offset: usize) -> Option<usize> {
        let record = self.records.get(record)?;
        let is_here = |place: &Place| place.file == 0 && text::touches(&place.range, offset);
        record.slot_places.iter().rposition(is_here).or_else(|| {
            let values: Vec<_> = record.utterance.slots.iter().map(|slot| slot.range.clone()).collect();
            self.layout.places_of(self, record, &values)?.iter().rposition(is_here)
        })
    }

    /// Where some bytes of a record's text stand or, failing that, where the text does.
    pub fn place_of(&self, record: usize, bytes: Range<usize>) -> Place {
        let record = &self.records[record];
        let exact =
            self.layout.places_of(self, record, std::slice::from_ref(&bytes)).and_then(|mut places| places.pop());
        exact.or_else(|| self.place_between_slots(record, bytes)).unwrap_or_else(|| record.text_place.clone())
    }

    /// In a format that marks slots up inside the text, plain words stand as they are after the slot before them.
    fn place_between_slots(&self, record: &Record, bytes: Range<usize>) -> Option<Place> {
        let (Utterance { text, slots, .. }, Place { file, range }) = (&record.utterance, &record.text_place);
        let previous = slots.iter().rposition(|slot| slot.range.end <= bytes.start);
        let (in_text, in_file) =
            previous.map_or((0, range.start), |at| (slots[at].range.end, record.slot_places[at].range.end));
        let start = in_file
            + self.files[*file].text.get(in_file..range.end)?.find(text.get(in_text..bytes.end)?)?
            + bytes.start
            - in_text;
        Some(Place { file: *file, range: start..start + bytes.len() })
    }
}
