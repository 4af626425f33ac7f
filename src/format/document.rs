//! A file of training data: its records, its problems, and edits to it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::layout::{Companions, Layout, Reading, Recognised, Relocate};
use super::{
    Declarations, MAX_FILE_BYTES, ReadError, SourceFile, Split, columns, json, lines, problem, rasa_yaml, text,
};
use crate::finding::{Edit, Finding, Place};
use crate::utterance::{Slot, Utterance};

#[derive(Clone, Debug)]
pub struct Record {
    pub utterance: Utterance,
    pub split: Split,
    /// The whole record, comment lines included, in each of the document's files in turn.
    pub extent: Vec<Place>,
    /// Where the text stands. Diagnostics and links point here.
    pub text_place: Place,
    /// Where a diagnostic about each slot points.
    pub slot_places: Vec<Place>,
    /// False where a copy could carry a wrong label: overlaps, a dropped or suspect span, a rejected answer.
    pub can_augment: bool,
    /// Whether slotsmith wrote it. Only its project knows, so readers leave this false.
    pub is_generated: bool,
}

impl Record {
    /// Whether it may be learnt from.
    pub fn is_example(&self) -> bool {
        self.can_augment && !self.is_generated
    }

    /// The record's bytes in file 0.
    pub fn range(&self) -> Range<usize> {
        self.extent[0].range.clone()
    }
}

pub struct Document {
    /// The file that was given, then the companions that are edited with it.
    pub files: Vec<SourceFile>,
    pub records: Vec<Record>,
    /// The structural findings, in the order of the files.
    pub problems: Vec<Finding>,
    pub(super) layout: Box<dyn Layout>,
}

impl Document {
    /// Recognises the format by content. `companion` is asked for the files that a format keeps beside its data.
    pub fn read(file: SourceFile, companion: &dyn Fn(&Path) -> Option<SourceFile>) -> Result<Self, ReadError> {
        if file.text.len() > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        if file.text[file.body()].trim_start().is_empty() {
            return Err(ReadError::Empty);
        }
        let mut files = vec![file];
        let (mut reading, layout) = recognise(&mut files, companion)?;
        report_undecodable_bytes(&files, &mut reading);
        let Reading { mut records, mut problems } = reading;
        for record in &mut records {
            let utterance = &record.utterance;
            record.can_augment &= !utterance.has_overlaps()
                && !utterance.text.trim().is_empty()
                && !utterance.text.contains(char::REPLACEMENT_CHARACTER);
        }
        problems.sort_by_key(|finding| (finding.place.file, finding.place.range.start));
        Ok(Self { files, records, problems, layout })
    }

    /// The records to learn from, with their indices. Test data only counts in a `named` file that has nothing else.
    pub fn examples(&self, named: &[PathBuf]) -> impl Iterator<Item = (usize, &Utterance)> + use<'_> {
        let is_training = |record: &Record| record.split == Split::Train;
        let takes_all = named.contains(&self.files[0].path) && !self.records.iter().any(is_training);
        let records = self.records.iter().enumerate();
        records
            .filter(move |(_, it)| it.is_example() && (takes_all || is_training(it)))
            .map(|(at, it)| (at, &it.utterance))
    }

    /// The format's name, for people.
    pub fn format_name(&self) -> &'static str {
        self.layout.name()
    }

    /// Names the annotations in the file that the records do not have, such as a second list of tags.
    pub fn unread(&self) -> Vec<String> {
        self.layout.unread(self)
    }

    /// The names that are listed apart from the records, in the file itself or in one that `companion` gives.
    pub fn declarations(&self, companion: &dyn Fn(&Path) -> Option<SourceFile>) -> Option<Declarations> {
        self.layout.declarations(self, companion)
    }

    /// Whether `new` can follow the record `source` and read back as it is. It must have the source's intent.
    pub fn can_hold(&self, source: usize, new: &Utterance) -> bool {
        let source = &self.records[source];
        can_follow(source, new) && !self.layout.insert(self, source, &[new], &mut 0).is_empty()
    }

    /// Puts each list straight after its source record, looking like it. What cannot be held is left out.
    pub fn insert(&self, additions: &[(usize, Vec<Utterance>)]) -> Vec<Edit> {
        let mut by_source: BTreeMap<usize, Vec<&Utterance>> = BTreeMap::new();
        for (source, utterances) in additions {
            for new in utterances.iter().filter(|new| can_follow(&self.records[*source], new)) {
                by_source.entry(*source).or_default().push(new);
            }
        }
        let mut ids_used = 0;
        by_source
            .iter()
            .flat_map(|(&source, new)| self.layout.insert(self, &self.records[source], new, &mut ids_used))
            .collect()
    }

    /// Gives a slot the label and detail of `like`.
    pub fn relabel(&self, record: usize, slot: usize, like: &Slot) -> Option<Vec<Edit>> {
        let mut slots = self.records.get(record)?.utterance.slots.clone();
        let slot = slots.get_mut(slot)?;
        (slot.label, slot.detail) = (like.label.clone(), like.detail.clone());
        self.set_slots(record, &slots)
    }

    /// Gives a record other spans over the same text, or `None` if the format cannot hold them.
    pub fn set_slots(&self, record: usize, slots: &[Slot]) -> Option<Vec<Edit>> {
        let record = self.records.get(record)?;
        let mut slots = slots.to_vec();
        slots.sort_by_key(|slot| slot.range.start);
        let fit = slots.iter().all(|slot| record.utterance.text.get(slot.range.clone()).is_some());
        fit.then(|| self.layout.set_slots(self, record, &slots))?
    }

    /// The record's offsets as they are written, in a format that stores them apart from the text.
    pub fn stored_offsets(&self, record: usize) -> Option<&str> {
        Some(&self.text()[self.layout.stored_offsets(self, self.records.get(record)?)?])
    }

    /// Corrects offsets that were right for `old`, before the record's text was edited.
    pub fn move_spans(&self, record: usize, old: &Utterance, to: Relocate) -> Option<Vec<Edit>> {
        self.layout.move_spans(self, self.records.get(record)?, old, to)
    }

    /// `None` where the intent is not stored in the record.
    pub fn set_intent(&self, record: usize, intent: &str) -> Option<Vec<Edit>> {
        let record = self.records.get(record)?;
        (!intent.is_empty() && intent == intent.trim()).then(|| self.layout.set_intent(self, record, intent))?
    }

    /// Deletes a record. The file stays well formed.
    pub fn remove(&self, record: usize) -> Option<Vec<Edit>> {
        self.layout.remove(self, self.records.get(record)?)
    }

    /// Deletes several records, given in order. It undoes [`Document::insert`] byte for byte.
    pub fn remove_all(&self, records: &[usize]) -> Option<Vec<Edit>> {
        let is_gap = |Place { file, range }: &Place| {
            self.files[*file].text[range.clone()].trim_matches([',', ' ', '\t', '\r', '\n']).is_empty()
        };
        let mut places: Vec<Place> = Vec::new();
        // A record takes the separator before it along, unless the record before that has taken it.
        let mut separator_gone = 0;
        for &record in records {
            let before = self.records[record.saturating_sub(1)].extent.iter().zip(&self.records[record].extent);
            let between = |(before, own): (&Place, &Place), end| Place { file: own.file, range: before.range.end..end };
            if record != separator_gone && before.clone().all(|pair| is_gap(&between(pair, pair.1.range.start))) {
                places.extend(before.map(|pair| between(pair, pair.1.range.end)));
            } else {
                places.extend(self.remove(record)?.into_iter().map(|edit| edit.place));
                separator_gone = record + 1;
            }
        }
        places.sort_by_key(|place| (place.file, place.range.start));
        let merged =
            places.into_iter().coalesce(|one, next| match one.file == next.file && next.range.start < one.range.end {
                true => Ok(Place { file: one.file, range: one.range.start..one.range.end.max(next.range.end) }),
                false => Err((one, next)),
            });
        Some(merged.map(|place| Edit { place, text: String::new() }).collect())
    }

    pub(super) fn text(&self) -> &str {
        &self.files[0].text
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Document")
            .field("format", &self.format_name())
            .field("records", &self.records)
            .field("problems", &self.problems)
            .finish_non_exhaustive()
    }
}

/// Adds the companions that are edited with the file to `files`.
fn recognise(files: &mut Vec<SourceFile>, companion: Companions) -> Result<(Reading, Box<dyn Layout>), ReadError> {
    type Family<'a> = &'a dyn Fn(&mut Vec<SourceFile>) -> Result<Recognised, ReadError>;
    let families: [Family; 5] = [
        &|files| lines::read_parallel(files, companion),
        &|files| json::read(&files[0], companion),
        &|files| rasa_yaml::read(&files[0]),
        &|files| lines::read(files),
        &|files| columns::read(&files[0]),
    ];
    let mut best_reason = ReadError::Unrecognised;
    for read in families {
        match read(files) {
            Ok(Some(found)) => return Ok(found),
            Ok(None) => {}
            // A first token of `[` makes columns look like broken JSON, so the other families still get their turn.
            Err(reason) if reason.is_unrecognised() => best_reason = reason,
            Err(error) => return Err(error),
        }
    }
    Err(best_reason)
}

fn can_follow(source: &Record, new: &Utterance) -> bool {
    let is_tidy = |text: &str| !text.is_empty() && text == text.trim();
    new.intent == source.utterance.intent
        && !new.text.trim().is_empty()
        && !new.text.contains([char::REPLACEMENT_CHARACTER, '\u{feff}'])
        && !new.has_overlaps()
        && new.slots.iter().all(|slot| new.text.get(slot.range.clone()).is_some_and(is_tidy))
}

fn report_undecodable_bytes(files: &[SourceFile], reading: &mut Reading) {
    for (index, file) in files.iter().enumerate() {
        let mut reported_until = 0;
        for range in file.undecodable().iter().cloned() {
            let next = reading.records.partition_point(|record| record.extent[index].range.start <= range.start);
            let record = next.checked_sub(1).filter(|&at| range.start < reading.records[at].extent[index].range.end);
            if let Some(record) = record {
                reading.records[record].can_augment = false;
            }
            if range.start >= reported_until {
                reported_until = text::line_end(&file.text, range.start);
                let message = format!("bytes that are not valid {}; save the file as UTF-8", file.encoding_name());
                let finding = problem::warning(problem::UNDECODABLE_BYTES, Place { file: index, range }, message);
                reading.problems.push(Finding { record, ..finding });
            }
        }
    }
}
