//! Words that are a slot's value somewhere, and are read otherwise somewhere else.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::english;
use crate::sentence::{Sentence, Span, hash, join, lower_case};

const VALUE_WORDS: usize = 10;
/// How many of a value's readings, from the commonest, can be proposed.
const READINGS: usize = 3;
/// How far before a value a word can give it a role.
const ROLE_REACH: usize = 12;
const EDGE: u64 = 1;

/// Two occurrences of a value can have in common: nothing; the intent; that and the next word; the intent, the word that
/// introduces the value and any verb that gives it a role; or all of these.
pub const LEVELS: usize = 5;
pub const ANYWHERE: usize = 0;
pub const SAME_CUE: usize = 3;
pub const SAME_CONTEXT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub sentence: usize,
    pub start: usize,
    pub end: usize,
    value: u64,
    /// The spans over its words, or 0 if there is none.
    reading: u64,
}

/// An occurrence with another reading of the same words.
#[derive(Clone, Debug)]
pub struct Variation {
    pub own: Occurrence,
    /// A few occurrences with the other reading, from the most similar context that has any.
    pub others: Vec<Occurrence>,
    /// At each level, how many other occurrences share its reading, and how many have the other one.
    pub support: [usize; LEVELS],
    pub against: [usize; LEVELS],
}

/// For each word that has been looked up: whether it is a determiner, and the role that it gives.
type Cues = FxHashMap<u64, (bool, Option<&'static str>)>;

impl Occurrence {
    pub fn words(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn spans<'a, 'b>(&self, sentences: &'b [Sentence<'a>]) -> &'b [Span<'a>] {
        let sentence = &sentences[self.sentence];
        &sentence.spans[sentence.spans_in(&self.words())]
    }

    fn contexts(&self, sentence: &Sentence, with_role: bool, cues: &mut Cues) -> [u64; LEVELS] {
        let neighbour = |word: Option<usize>| match word.filter(|&word| word < sentence.words.len()) {
            Some(word) => sentence.spans[sentence.spans_in(&(word..word + 1))]
                .first()
                .map_or(sentence.words[word], |span| hash(span.label)),
            None => EDGE,
        };
        let mut cue_at = |word: usize| {
            *cues.entry(sentence.words[word]).or_insert_with(|| {
                let text = lower_case(sentence.word(word));
                (english::is_determiner(&text), english::role_stem(&text))
            })
        };
        let cue = neighbour((self.start.saturating_sub(2)..self.start).rfind(|&word| !cue_at(word).0));
        let mut before = (self.start.saturating_sub(ROLE_REACH)..self.start).rev().filter(|_| with_role);
        let cue = join(join(sentence.intent, cue), hash(before.find_map(|word| cue_at(word).1)));
        let next = neighbour(Some(self.end));
        [0, sentence.intent, join(next, sentence.intent), cue, join(cue, next)]
    }
}

/// Only the first `by_people` sentences are evidence.
pub fn variations(sentences: &[Sentence], by_people: usize) -> Vec<Variation> {
    // Each value's prefixes are here too, so that a search stops at the first word that leads nowhere.
    let mut is_value: FxHashMap<u64, bool> = FxHashMap::default();
    for sentence in sentences[..by_people].iter().filter(|sentence| sentence.is_taggable()) {
        for span in sentence.spans.iter().filter(|span| span.range().len() <= VALUE_WORDS) {
            for (prefix, end) in prefixes(sentence, span.start).take(span.range().len()) {
                *is_value.entry(prefix).or_default() |= end == span.end;
            }
        }
    }
    let taggable = sentences.par_iter().enumerate().filter(|(_, sentence)| sentence.is_taggable());
    let mut all: Vec<Occurrence> =
        taggable.flat_map_iter(|(index, sentence)| occurrences(index, sentence, &is_value)).collect();
    all.par_sort_unstable_by_key(|one| (one.value, one.sentence, one.start));
    let of_value = |same: &[Occurrence]| {
        let evidence = same.partition_point(|one| one.sentence < by_people);
        // Apart, so that not even the contexts of people's utterances depend on generated ones.
        let rounds = [0..evidence, evidence..same.len()].into_iter().filter(|judged| !judged.is_empty());
        let disputed = rounds.filter(|judged| !same[..judged.end].iter().map(|one| one.reading).all_equal());
        disputed.flat_map(|judged| compare(&same[..judged.end], evidence, judged.start, sentences)).collect_vec()
    };
    all.par_chunk_by(|a, b| a.value == b.value).flat_map_iter(of_value).collect()
}

fn prefixes(sentence: &Sentence, start: usize) -> impl Iterator<Item = (u64, usize)> {
    let hashes = sentence.words[start..].iter().scan(0, |prefix, &word| {
        *prefix = join(*prefix, word);
        Some(*prefix)
    });
    hashes.zip(start + 1..)
}

/// Values that are part of a longer span, or cross its edge, are left out.
fn occurrences(index: usize, sentence: &Sentence, is_value: &FxHashMap<u64, bool>) -> impl Iterator<Item = Occurrence> {
    (0..sentence.words.len()).flat_map(move |start| {
        let known = prefixes(sentence, start).map_while(|(value, end)| Some((value, end, *is_value.get(&value)?)));
        known.filter(|&(_, _, is_whole)| is_whole).filter_map(move |(value, end, _)| {
            let spans = &sentence.spans[sentence.spans_in(&(start..end))];
            let add = |reading, span: &Span| join(reading, hash((span.start - start, span.end - start, span.label)));
            let is_inside = spans.iter().all(|span| start <= span.start && span.end <= end);
            is_inside.then(|| Occurrence { sentence: index, start, end, value, reading: spans.iter().fold(0, add) })
        })
    })
}

/// Judges the occurrences from `first_judged` on by the first `evidence` ones.
fn compare(same: &[Occurrence], evidence: usize, first_judged: usize, sentences: &[Sentence]) -> Vec<Variation> {
    let mut readings: FxHashMap<u64, (usize, usize)> = FxHashMap::default();
    for (index, one) in same[..evidence].iter().enumerate() {
        readings.entry(one.reading).or_insert((0, index)).0 += 1;
    }
    let with_role = !same.iter().map(|one| one.reading).filter(|&reading| reading != 0).all_equal();
    let mut cues = Cues::default();
    let contexts = same.iter().map(|one| one.contexts(&sentences[one.sentence], with_role, &mut cues)).collect_vec();
    // For a level, context and reading: how many occurrences there are, and the first few.
    let mut alike: FxHashMap<(usize, u64, u64), (usize, [usize; super::EVIDENCE])> = FxHashMap::default();
    for (index, (one, contexts)) in same[..evidence].iter().zip(&contexts).enumerate() {
        for (level, &context) in contexts.iter().enumerate() {
            let (count, first) = alike.entry((level, context, one.reading)).or_default();
            if let Some(place) = first.get_mut(*count) {
                *place = index;
            }
            *count += 1;
        }
    }
    let commonest = readings.iter().sorted_by_key(|&(_, &(count, first))| (std::cmp::Reverse(count), first));
    let commonest = commonest.take(READINGS).map(|(&reading, _)| reading).collect_vec();

    let mut variations = Vec::new();
    for (index, (&own, contexts)) in same.iter().zip(&contexts).enumerate().skip(first_judged) {
        let at = |level: usize, reading| alike.get(&(level, contexts[level], reading));
        let counts = |reading| std::array::from_fn(|level| at(level, reading).map_or(0, |&(count, _)| count));
        let support = counts(own.reading).map(|count| count - usize::from(index < evidence));
        for &other in commonest.iter().filter(|&&other| other != own.reading) {
            let against: [usize; LEVELS] = counts(other);
            let nearest =
                (0..LEVELS).rfind(|&level| against[level] > 0).and_then(|level| Some((level, at(level, other)?)));
            let Some((level, &(count, first))) = nearest else { continue };
            // Of two readings that are as common, only the later is the odd one.
            if (count, index) > (support[level] + 1, first[0]) {
                let others = first.iter().take(count).map(|&other| same[other]).collect();
                variations.push(Variation { own, others, support, against });
            }
        }
    }
    variations
}
