//! A rare label or intent whose name is close to a common one's.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::MISSPELT_NAME;
use super::fixes::offer;
use super::{Checker, Found, severity_of};
use crate::display::{counted, quoted};
use crate::finding::Finding;

/// Where a name is used: a sentence and, for a label, its slot.
type Use = (usize, Option<usize>);

/// Names this short differ by a letter without being related, as `date` and `rate` do.
const SURE_LETTERS: usize = 6;
const LEAST_LETTERS: usize = 3;

struct Name<'a> {
    text: &'a str,
    /// Lower-cased, and cut at separators.
    words: Vec<String>,
    uses: Vec<Use>,
    /// How many of the uses, from the first, are people's.
    count: usize,
}

/// Sorted by sentence.
pub fn check(checker: &Checker, floor: f32) -> Vec<Found> {
    let [mut intents, mut labels]: [FxHashMap<&str, Vec<Use>>; 2] = Default::default();
    for (index, sentence) in checker.sentences.iter().enumerate() {
        if let Some(intent) = &sentence.utterance.intent {
            intents.entry(intent).or_default().push((index, None));
        }
        for (slot, span) in sentence.spans.iter().enumerate() {
            labels.entry(span.label).or_default().push((index, Some(slot)));
        }
    }
    let mut found = Vec::new();
    for uses in [intents, labels] {
        let names = uses.into_iter().map(|(text, uses)| Name {
            text,
            words: words(text),
            count: uses.partition_point(|used| used.0 < checker.by_people),
            uses,
        });
        let names = names.sorted_by_key(|name| (std::cmp::Reverse(name.count), name.uses[0])).collect_vec();
        let by_spelling = spellings(&names);
        let word_counts = names.iter().filter(|name| name.count > 0).flat_map(|name| &name.words).counts();
        for (rank, rare) in names.iter().enumerate() {
            let near = near_spellings(&rare.words.concat()).into_iter().flat_map(|spelling| &by_spelling[&spelling]);
            let commoner = near
                .filter(|&&other| other < rank)
                .sorted()
                .dedup()
                .map(|&other| &names[other])
                .filter(|other| other.count > 0);
            let scored = commoner.filter_map(|common| Some((common, score(checker, rare, common, &word_counts)?)));
            if let Some((common, score)) =
                scored.filter(|&(_, score)| score >= floor).min_by(|a, b| b.1.total_cmp(&a.1))
            {
                found.extend(rare.uses.iter().map(|&used| (used.0, finding(checker, used, rare, common, score))));
            }
        }
    }
    found.sort_by_key(|&(sentence, _)| sentence);
    found
}

fn words(name: &str) -> Vec<String> {
    name.split(['_', '-', '.', ':', '/', ' ']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A spelling, and those with one letter left out. Two that are one edit apart share one, which saves trying all pairs.
fn near_spellings(spelling: &str) -> Vec<String> {
    let shorter = spelling
        .char_indices()
        .take(100)
        .map(|(at, letter)| [&spelling[..at], &spelling[at + letter.len_utf8()..]].concat());
    shorter.chain([spelling.to_owned()]).collect()
}

fn spellings(names: &[Name]) -> HashMap<String, Vec<usize>> {
    let of_name =
        |(rank, name): (usize, &Name)| near_spellings(&name.words.concat()).into_iter().map(move |it| (it, rank));
    names.iter().enumerate().flat_map(of_name).into_group_map()
}

fn score(checker: &Checker, rare: &Name, common: &Name, word_counts: &HashMap<&String, usize>) -> Option<f32> {
    let digits = |text: &str| {
        text.chars()
            .map(|mark| mark.is_numeric().then_some(mark))
            .dedup_by(|a, b| a.is_none() && b.is_none())
            .flatten()
            .collect_vec()
    };
    if digits(rare.text) != digits(common.text) {
        return None;
    }
    if rare.words.concat() == common.words.concat() {
        return Some(0.95);
    }
    let differing =
        rare.words.iter().zip_longest(&common.words).filter(|pair| (*pair).both().is_none_or(|(a, b)| a != b));
    let (own, other) = differing.exactly_one().ok()?.both()?;
    // A word that other names use too is meant.
    let is_meant = word_counts.get(own).is_some_and(|&names| names > usize::from(rare.count > 0));
    let is_slip = strsim::osa_distance(own, other) == 1 && !is_meant && 3 * rare.count.max(1) <= common.count;
    let letters = other.chars().count();
    let is_reordered = own.chars().sorted().dedup().eq(other.chars().sorted().dedup());
    (is_slip && letters >= LEAST_LETTERS && other.chars().all(char::is_alphanumeric)).then(|| {
        let is_sure = (letters >= SURE_LETTERS || is_reordered) && rare.count <= 3;
        if is_sure || share_a_value(checker, rare, common) { 0.85 } else { 0.35 }
    })
}

fn share_a_value(checker: &Checker, rare: &Name, common: &Name) -> bool {
    let value = |&(sentence, slot): &Use| {
        let sentence = &checker.sentences[sentence];
        Some(&sentence.words[sentence.spans[slot?].range()])
    };
    let values: FxHashSet<&[u64]> = rare.uses[..rare.count.max(1)].iter().filter_map(value).collect();
    common.uses[..common.count].iter().filter_map(value).any(|value| values.contains(value))
}

fn finding(checker: &Checker, (sentence, slot): Use, rare: &Name, common: &Name, score: f32) -> Finding {
    let place = |(sentence, slot): Use| {
        let record = checker.record(sentence);
        slot.map_or(&record.text_place, |slot| &record.slot_places[slot]).clone()
    };
    let slot_of = |(sentence, slot): Use| Some(&checker.sentences[sentence].utterance.slots[slot?]);
    let (document, record) = checker.home(sentence);
    let (kind, edits) = match slot.zip(slot_of(common.uses[0])) {
        Some((slot, like)) => ("label", document.relabel(record, slot, like)),
        None => ("intent", document.set_intent(record, common.text)),
    };
    let (own, other) = (quoted(rare.text), quoted(common.text));
    let (own_uses, other_uses) = (counted(rare.count.max(1), "time"), counted(common.count, "time"));
    let message = format!("the {kind} {own} is used {own_uses}, and looks like {other}, which is used {other_uses}");
    Finding {
        score,
        doubted: slot_of((sentence, slot)).map(|slot| slot.range.clone()),
        evidence: checker.evidence(
            sentence,
            common.uses[..common.count].iter().map(|&used| (used.0, place(used))),
            &format!("{other} is used here"),
        ),
        fixes: Vec::from_iter(offer(format!("Change the {kind} to {other}"), edits)),
        ..Finding::new(MISSPELT_NAME, severity_of(score), place((sentence, slot)), message)
    }
}
