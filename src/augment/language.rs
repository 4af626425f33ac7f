//! Keeps the model, which only writes English, away from other languages.

use super::terms::{Class, Term};
use crate::english;
use crate::model::vocabulary::Vocabulary;
use crate::phrase::Phrase;
use crate::utterance::Utterance;

/// English files have most of their plain words in the model's vocabulary, and others few.
const FILE_SHARE: f32 = 0.6;
/// One utterance may be mostly terms of its trade, if its file vouches for it.
const VOUCHED_SHARE: f32 = 0.5;
/// Without that, it must be long and plain enough to leave no doubt.
const UNVOUCHED_SHARE: f32 = 0.85;
const UNVOUCHED_WORDS: usize = 4;

pub fn is_english_file(utterances: &[&Utterance], vocabulary: &Vocabulary) -> bool {
    let phrases: Vec<Phrase> = super::sample(utterances).map(Phrase::of).collect();
    known_share(phrases.iter().flat_map(Phrase::words), vocabulary).is_some_and(|share| share >= FILE_SHARE)
}

pub fn is_english(terms: &[Term], in_english_file: bool, vocabulary: &Vocabulary) -> bool {
    let words = || terms.iter().filter(|term| term.class != Class::Punctuation).filter_map(Term::plain);
    let has_other_script = |text: &str| text.chars().any(|letter| letter.is_alphabetic() && letter > '\u{24f}');
    match known_share(words(), vocabulary) {
        _ if words().any(has_other_script) => false,
        Some(share) if in_english_file => share >= VOUCHED_SHARE,
        Some(share) => share >= UNVOUCHED_SHARE && words().count() >= UNVOUCHED_WORDS,
        None => in_english_file,
    }
}

fn known_share<'a>(words: impl Iterator<Item = &'a str>, vocabulary: &Vocabulary) -> Option<f32> {
    let (mut known, mut all) = (0, 0);
    for word in words.filter(|word| word.chars().any(char::is_alphabetic)) {
        // Stemming short words would make English of "des" and "les".
        let is_inflection = || word.len() > 4 && vocabulary.forms(&english::stem(word)).next().is_some();
        let is_known = vocabulary.id(word).is_some() || is_inflection();
        known += usize::from(is_known);
        // English has few short words that the model lacks, and other languages have many.
        all += if !is_known && (word.len() <= 3 || !word.is_ascii()) { 2 } else { 1 };
    }
    (all > 0).then(|| known as f32 / all as f32)
}
