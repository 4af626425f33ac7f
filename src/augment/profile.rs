//! What a dataset shows about its words, intents and labels.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::intents::IntentClassifier;
use super::terms::{self, Class, Context, Term};
use crate::english;
use crate::phrase::{Phrase, ValueShape};
use crate::utterance::Utterance;

#[derive(Clone, Copy, Default)]
struct Uses {
    plain: u32,
    /// As a whole slot value.
    whole: u32,
    /// As part of a longer value.
    inside: u32,
}

#[derive(Default)]
pub struct IntentProfile {
    pub number: usize,
    size: u32,
    asking: u32,
    /// How many utterances have each concept outside their slots.
    concepts: FxHashMap<String, u32>,
    uses: FxHashMap<String, Uses>,
}

impl IntentProfile {
    fn has_share(&self, count: u32, least: u32, share: f32) -> bool {
        count >= least && count as f32 >= share * self.size as f32
    }

    fn count(&self, concept: &str) -> u32 {
        self.concepts.get(concept).copied().unwrap_or(0)
    }

    /// Whether the concept comes up often enough to belong to the intent, and not to one utterance's details.
    pub fn is_familiar(&self, concept: &str) -> bool {
        self.has_share(self.count(concept), 2, 0.08)
    }

    /// Whether the concept is one of the intent's usual ways to name itself.
    pub fn is_typical(&self, concept: &str) -> bool {
        self.has_share(self.count(concept), 3, 0.15)
    }

    /// Whether the intent is often put as a request for information, or, if not `asking`, as something else.
    pub fn is_often_put(&self, asking: bool) -> bool {
        self.has_share(if asking { self.asking } else { self.size - self.asking }, 2, 0.2)
    }

    pub fn plain_words(&self) -> impl Iterator<Item = &str> {
        self.uses.iter().filter(|(_, uses)| uses.plain > 0).map(|(word, _)| word.as_str())
    }
}

#[derive(Default)]
pub struct Profile {
    pub classifier: IntentClassifier,
    intents: FxHashMap<String, IntentProfile>,
    /// Words and whole values.
    uses: FxHashMap<String, Uses>,
    wordings: FxHashSet<String>,
    /// For each run of labels, how often it stands in each context with each shape of value.
    contexts: FxHashMap<String, FxHashMap<(Context, ValueShape), u32>>,
    values: FxHashMap<String, FxHashSet<String>>,
}

impl Profile {
    pub fn new(utterances: &[&Utterance]) -> Self {
        let analysed: Vec<Vec<Term>> = utterances.par_iter().map(|u| Term::all(u, &Phrase::bound(u))).collect();
        let mut profile = Self::default();
        for (utterance, terms) in utterances.iter().zip(&analysed) {
            profile.learn(utterance, &terms.iter().collect_vec());
        }
        profile
    }

    fn learn(&mut self, utterance: &Utterance, terms: &[&Term]) {
        self.wordings.insert(terms::wording(terms));
        for (index, term) in terms.iter().enumerate().filter(|(_, term)| term.class == Class::Slot) {
            let contexts = entry(&mut self.contexts, &term.concept);
            *contexts.entry((Context::at(terms, index), term.shape())).or_default() += 1;
            entry(&mut self.values, &term.concept).insert(term.text.clone());
        }
        count_uses(&mut self.uses, utterance, terms);

        let Some(name) = &utterance.intent else { return };
        let number = self.intents.len();
        let intent = self.intents.entry(name.clone()).or_insert_with(|| IntentProfile { number, ..Default::default() });
        intent.size += 1;
        intent.asking += u32::from(terms::asks(terms));
        for concept in terms.iter().filter(|term| term.class != Class::Slot).map(|term| &term.concept).unique() {
            *entry(&mut intent.concepts, concept) += 1;
        }
        count_uses(&mut intent.uses, utterance, terms);
        self.classifier.learn(intent.number, terms);
    }

    pub fn intent(&self, utterance: &Utterance) -> Option<&IntentProfile> {
        self.intents.get(utterance.intent.as_ref()?)
    }

    pub fn has_wording(&self, wording: &str) -> bool {
        self.wordings.contains(wording)
    }

    pub fn is_ever_a_value(&self, word: &str) -> bool {
        self.uses.get(word).is_some_and(|uses| uses.whole > 0)
    }

    /// Whether this dataset would put a label on these words. What the intent itself shows goes first.
    pub fn would_label(&self, words: &str, intent: Option<&IntentProfile>) -> bool {
        let own = intent.and_then(|intent| intent.uses.get(words)).filter(|uses| uses.plain + uses.whole > 0);
        let Some(uses) = own.or_else(|| self.uses.get(words)) else { return false };
        // Little words turn up inside every long title, which says nothing about them.
        let labelled = uses.whole + if english::is_content(words) { uses.inside / 2 } else { 0 };
        4 * labelled > uses.plain
    }

    /// The contexts in which the dataset gives a slot like this its label, and not a rival one.
    pub fn contexts(&self, slot: &Term) -> Vec<Context> {
        let Some(own) = self.contexts.get(&slot.concept) else { return Vec::new() };
        let rivals = self.contexts.iter().filter(|(other, _)| self.are_rivals(&slot.concept, other)).collect_vec();
        let total: u32 = own.values().sum();
        let is_own = |seen: &(Context, ValueShape), count: u32| {
            let against: u32 = rivals.iter().filter_map(|(_, contexts)| contexts.get(seen)).sum();
            count >= 2 && 20 * count >= total && count >= 4 * against
        };
        let fitting = own.iter().filter(|&(seen, &count)| seen.1 == slot.shape() && is_own(seen, count));
        fitting.map(|((context, _), _)| context.clone()).collect()
    }

    /// Whether two labels take the same kind of value, going by their values or names (`from.city`, `city:to`).
    fn are_rivals(&self, one: &str, other: &str) -> bool {
        let name_parts = |label| str::split(label, ['<', '>', '.', ':', ' ']).filter(|part| !part.is_empty());
        one != other
            && (name_parts(one).any(|part| name_parts(other).contains(&part))
                || !self.values[one].is_disjoint(&self.values[other]))
    }
}

fn count_uses(uses: &mut FxHashMap<String, Uses>, utterance: &Utterance, terms: &[&Term]) {
    for word in terms.iter().filter_map(|term| term.plain()) {
        entry(uses, word).plain += 1;
    }
    for slot in &utterance.slots {
        let value = utterance.value(slot).to_lowercase();
        entry(uses, &value).whole += 1;
        for word in value.split(' ').filter(|word| word.len() < value.len()) {
            entry(uses, word).inside += 1;
        }
    }
}

/// Like the entry API, but the key is only copied when it is new.
fn entry<'a, V: Default>(map: &'a mut FxHashMap<String, V>, key: &str) -> &'a mut V {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), V::default());
    }
    map.get_mut(key).expect("the key was just inserted")
}
