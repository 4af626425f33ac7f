//! Keeps the model, which learnt from requests, away from prose and small talk.

use super::terms::{Class, Term};
use crate::english;
use crate::phrase::Phrase;
use crate::utterance::Utterance;

/// Fewer utterances than this do not show what kind of file it is.
const LEAST_UTTERANCES: usize = 5;
/// Requests without intents, such as search queries, are shorter than this on average.
const PROSE_WORDS: usize = 13;
/// How far into a request the asking starts, at the latest.
const OPENING: usize = 3;

/// The model would make "I need the train was late" of prose. Such a file has no intents, and long sentences that seldom open as requests do.
pub fn is_prose_file(utterances: &[&Utterance]) -> bool {
    if utterances.len() < LEAST_UTTERANCES || utterances.iter().any(|utterance| utterance.intent.is_some()) {
        return false;
    }
    let sample: Vec<Vec<Term>> = super::sample(utterances).map(|it| Term::all(it, &Phrase::of(it))).collect();
    let words: usize = sample.iter().map(Vec::len).sum();
    let requests = sample.iter().filter(|terms| opens_as_a_request(terms)).count();
    words >= PROSE_WORDS * sample.len() && 3 * requests < sample.len()
}

/// The model would make a request of it: "I need great, thank you".
pub fn is_only_thanks(terms: &[Term]) -> bool {
    let mut clauses = terms.split(|term| term.class == Class::Punctuation);
    terms.iter().any(|term| term.is(|word| matches!(word, "thank" | "thanks")))
        && terms.iter().all(|term| term.class != Class::Slot)
        && !clauses.any(opens_as_a_request)
}

pub fn opens_as_a_request(terms: &[Term]) -> bool {
    let asks = |word: &str| english::is_auxiliary(word) || english::is_asking_word(word);
    let wishes = |word: &str| matches!(word, "please" | "want" | "need" | "i'd" | "looking" | "me");
    terms.first().is_some_and(|first| first.is(asks)) || terms.iter().take(OPENING).any(|term| term.is(wishes))
}
