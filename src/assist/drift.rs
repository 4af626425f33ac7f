//! Follows records whose text is edited while their offsets stay, so that the spans can be moved to match.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use unicode_segmentation::UnicodeSegmentation;

use crate::display::short;
use crate::finding::Fix;
use crate::format::{Change, Document, to_markup};
use crate::sentence::hash;
use crate::utterance::{Slot, Utterance};

/// How many records that vanished are waited for. One that is being typed in is often broken for a while.
const AWAITED: usize = 16;
/// How many records with the same offsets are compared with an edited one.
const COMPARED: usize = 64;
/// Bounds the memory of a long session.
const MOST_ORIGINS: usize = 50_000;
/// Comparing two texts can take the product of their lengths.
const MOST_WORDS: usize = 5000;

#[derive(Default)]
pub struct Drift {
    /// By the hashes of a record's offsets and text, the utterance that the offsets were right for.
    origins: FxHashMap<(u64, u64), Arc<Utterance>>,
    vanished: VecDeque<Former>,
}

/// A record as it was in an earlier version.
struct Former {
    offsets: u64,
    text: String,
    origin: Arc<Utterance>,
}

impl Drift {
    /// Takes note of what happened between two versions of a file.
    pub fn follow(&mut self, old: &Document, new: &Document) {
        let Change { old: before, new: after } = Change::between(&old.files[0].text, &new.files[0].text);
        let [before, after] = [(old, before), (new, after)].map(|(document, bytes)| {
            // An edit can break or mend the records at its ends.
            let inside = document.records_in(&bytes);
            let records = inside.start.saturating_sub(1)..(inside.end + 1).min(document.records.len());
            records.filter_map(|record| Some((record, key(document, record)?))).collect_vec()
        });
        let [known, kept] =
            [&before, &after].map(|records| records.iter().map(|&(_, key)| key).collect::<FxHashSet<_>>());
        let faulty: FxHashSet<usize> = old.problems.iter().filter_map(|finding| finding.record).collect();
        let mut formers = Vec::from_iter(self.vanished.drain(..));
        for &(record, key) in before.iter().filter(|(_, key)| !kept.contains(key)) {
            let utterance = &old.records[record].utterance;
            let is_sound = !utterance.slots.is_empty() && !faulty.contains(&record);
            let origin = self.origins.get(&key).cloned().or_else(|| is_sound.then(|| Arc::new(utterance.clone())));
            formers.extend(origin.map(|origin| Former { offsets: key.0, text: utterance.text.clone(), origin }));
        }

        let mut by_offsets = formers.into_iter().enumerate().into_group_map_by(|(_, former)| former.offsets);
        for &(record, key) in after.iter().filter(|(_, key)| !known.contains(key)) {
            let (text, Some(alike)) = (&new.records[record].utterance.text, by_offsets.get_mut(&key.0)) else {
                continue;
            };
            let unchanged =
                |(_, former): &(usize, Former)| former.text.len() - Change::between(&former.text, text).old.len();
            let likeness = alike.iter().take(COMPARED).map(unchanged).enumerate();
            let Some((at, _)) = likeness.min_by_key(|&(_, shared)| std::cmp::Reverse(shared)) else { continue };
            let (_, former) = alike.remove(at);
            self.origins.remove(&(key.0, hash(&former.text)));
            if former.origin.text != *text && self.origins.len() < MOST_ORIGINS {
                self.origins.insert(key, former.origin);
            }
        }
        let vanished = by_offsets.into_values().flatten().sorted_by_key(|&(age, _)| age).map(|(_, former)| former);
        self.vanished = vanished.tail(AWAITED).collect();
    }

    /// Moves a record's spans to the words that they covered before its text was edited.
    pub fn fix(&self, document: &Document, record: usize) -> Option<Fix> {
        let (origin, text) = (self.origins.get(&key(document, record)?)?, &document.records[record].utterance.text);
        let alignment = Alignment::new(&origin.text, text)?;
        let moved = |slot: &Slot| Some(Slot::new(&slot.label, alignment.follow(&slot.range)?));
        let slots = origin.slots.iter().filter_map(moved).sorted_by_key(|slot| slot.range.start).collect();
        let result = Utterance { text: text.clone(), slots, ..Utterance::default() };
        let edits = document.move_spans(record, origin, &|range| alignment.follow(range))?;
        let title = format!("Move the spans to match the text: {}", short(&to_markup(&result), 120));
        (!edits.is_empty() && (origin.has_overlaps() || !result.has_overlaps())).then_some(Fix {
            title,
            edits,
            safe: false,
        })
    }

    /// The records that have a [`Drift::fix`], and maybe a few more.
    pub fn records(&self, document: &Document) -> Vec<usize> {
        let texts: FxHashSet<u64> = self.origins.keys().map(|&(_, text)| text).collect();
        let records = document.records.iter().take_while(|_| !texts.is_empty());
        records.positions(|record| texts.contains(&hash(&record.utterance.text))).collect()
    }
}

/// None for a record without offsets.
fn key(document: &Document, record: usize) -> Option<(u64, u64)> {
    Some((hash(document.stored_offsets(record)?), hash(&document.records[record].utterance.text)))
}

/// Which words of a text became which of its edited version.
struct Alignment<'a> {
    texts: [&'a str; 2],
    words: [Vec<Range<usize>>; 2],
    steps: Vec<DiffOp>,
}

impl<'a> Alignment<'a> {
    fn new(old: &'a str, new: &'a str) -> Option<Self> {
        let texts = [old, new];
        let words =
            texts.map(|text| text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty()).collect_vec());
        let [old_words, new_words] = words.each_ref().map(|words| words.iter().map(|&(_, word)| word).collect_vec());
        let is_short = old_words.len().max(new_words.len()) <= MOST_WORDS;
        let steps = is_short.then(|| capture_diff_slices(Algorithm::Myers, &old_words, &new_words))?;
        let words = words.map(|words| words.into_iter().map(|(at, word)| at..at + word.len()).collect());
        Some(Self { texts, words, steps })
    }

    /// Where some bytes of the old text are in the new one, or None if their words were deleted.
    fn follow(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let [old, new] = self.texts;
        let (value, aligned) = (&old[bytes.clone()], self.aligned(bytes));
        if aligned.as_ref().is_some_and(|range| new[range.clone()] == *value) {
            return aligned;
        }
        // To a comparison, a value that was moved is deleted and written anew.
        let occurrences = |side: usize| {
            let (text, words) = (self.texts[side], &self.words[side]);
            let is_whole = |range: &Range<usize>| words.binary_search_by_key(&range.end, |word| word.end).is_ok();
            let starts = words.iter().map(|word| word.start).filter(move |&start| text[start..].starts_with(value));
            starts.map(|start| start..start + value.len()).filter(is_whole).collect_vec()
        };
        match (&occurrences(0)[..], &occurrences(1)[..]) {
            ([_], [moved]) => Some(moved.clone()),
            _ => aligned,
        }
    }

    fn aligned(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let [old, new] = &self.words;
        let first = old.partition_point(|word| word.end <= bytes.start);
        let words = first..old.partition_point(|word| word.start < bytes.end);
        let step_of = |word: usize| self.steps.iter().find(|step| step.old_range().contains(&word));
        // What a word became: one word, or all of a replacement that has another number of words.
        let image = |word: usize| {
            let (from, to) = step_of(word).map(|step| (step.old_range(), step.new_range()))?;
            Some(if from.len() == to.len() {
                to.start + word - from.start..to.start + word - from.start + 1
            } else {
                to
            })
        };
        let last = words.clone().next_back()?;
        let covered = Some(image(first)?.start..image(last)?.end).filter(|covered| !covered.is_empty())?;
        // An edge inside a word, as in `Oslo's`, stays where it is while that word does.
        let inset = |word: usize, by: usize| if matches!(step_of(word), Some(DiffOp::Equal { .. })) { by } else { 0 };
        let start = new[covered.start].start + inset(first, bytes.start.saturating_sub(old[first].start));
        Some(start..new[covered.end - 1].end - inset(last, old[last].end.saturating_sub(bytes.end)))
    }
}
