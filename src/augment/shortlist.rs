//! The words that a paraphrase of one utterance may use.

use itertools::Itertools;

use super::Source;
use super::search::END;
use super::terms::{Class, Term};
use crate::english;
use crate::model::Choice;
use crate::model::vocabulary::{Vocabulary, WordId};

/// Common words are scored even where they may not be written. Otherwise, when the model wants one of them,
/// whatever is left would look likely.
const SCORED_WORDS: usize = 400;

pub struct Shortlist {
    /// The end, what may be written, and then what is only scored.
    pub choices: Vec<Choice>,
    /// What each choice after the end writes.
    terms: Vec<Term>,
    /// The choices that would write the source and end.
    source: Vec<usize>,
}

impl Shortlist {
    pub fn new(source: &Source, vocabulary: &Vocabulary) -> Self {
        let mut list = Self {
            choices: vec![Choice { word: WordId::END, parts: Vec::new() }],
            terms: Vec::new(),
            source: Vec::new(),
        };
        for (part, term) in source.terms.iter().enumerate() {
            if let Some(earlier) = term.plain().and_then(|_| list.terms.iter().position(|other| other == term)) {
                list.choices[earlier + 1].parts.push(part);
                list.source.push(earlier + 1);
                continue;
            }
            let word = term.plain().map_or(WordId::SLOT, |word| vocabulary.copy_id(word));
            list.choices.push(Choice { word, parts: vec![part] });
            list.terms.push(term.clone());
            list.source.push(list.terms.len());
        }
        list.source.push(END);

        let is_copied = |word: &str| source.terms.iter().any(|term| term.plain() == Some(word));
        let added: Vec<(WordId, &str)> = new_words(source, vocabulary)
            .filter(|word| !is_copied(word) && source.style.can_write(word))
            .filter(|word| !source.profile.would_label(word, source.intent))
            .filter_map(|word| Some((vocabulary.id(word)?, word)))
            .sorted_unstable()
            .dedup()
            .collect();
        list.terms.extend(added.iter().map(|(_, word)| Term::word(word)));
        let scored = vocabulary.words().take(SCORED_WORDS);
        let scored = scored.filter(|entry| !is_copied(entry.1) && added.binary_search(entry).is_err());
        list.choices.extend(added.iter().copied().chain(scored).map(|(word, _)| Choice { word, parts: Vec::new() }));
        list
    }

    /// The number of choices that may be made, the end included.
    pub fn writable(&self) -> usize {
        self.terms.len() + 1
    }

    /// The choice with which the source itself goes on from the prefix's last two.
    pub fn continuation(&self, prefix: &[usize]) -> Option<usize> {
        let last = prefix.last_chunk::<2>()?;
        self.source.windows(3).find(|run| run.starts_with(last)).map(|run| run[2])
    }

    pub fn term(&self, choice: usize) -> &Term {
        &self.terms[choice - 1]
    }

    pub fn terms(&self, choices: &[usize]) -> Vec<&Term> {
        choices.iter().map(|&choice| self.term(choice)).collect()
    }
}

/// Carriers, other forms and synonyms of the source's words, and the intent's own words.
fn new_words<'a>(source: &'a Source, vocabulary: &'a Vocabulary) -> impl Iterator<Item = &'a str> {
    let carriers = english::carriers().filter(|word| !english::is_filler(word));
    let content = source.terms.iter().filter(|term| term.class == Class::Content && !term.is(english::is_decisive));
    let forms = content.flat_map(move |term| {
        let stems = english::synonym_stems(&term.concept).iter().chain([&term.concept]);
        // Number is part of the meaning, except in the intent's own words. And the model uses rare forms badly.
        let is_plural = |one: &str, other: &str| one.strip_suffix('s') == Some(other);
        let has_free_number = term.gives_role() || source.intent.is_some_and(|intent| intent.is_typical(&term.concept));
        let is_usable = move |form: &&str| match is_plural(form, &term.text) || is_plural(&term.text, form) {
            true => has_free_number,
            false => vocabulary.copy_id(form) != WordId::COPIED,
        };
        stems.flat_map(|stem| vocabulary.forms(stem)).filter(is_usable)
    });
    let familiar = source.intent.into_iter().flat_map(|intent| {
        intent.plain_words().filter(|word| vocabulary.id(word).is_some()).filter(|word| {
            let term = Term::word(word);
            term.is_neutral() && intent.is_familiar(&term.concept)
        })
    });
    let has_sentences = source.terms.iter().any(Term::ends_sentence);
    let punctuation: &[&str] = if has_sentences { &[",", ".", "?"] } else { &[","] };
    carriers.map(|word| -> &str { word }).chain(forms).chain(familiar).chain(punctuation.iter().copied())
}
