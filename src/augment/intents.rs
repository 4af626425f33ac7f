//! A naive Bayes intent classifier, to catch paraphrases that read like another intent.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::terms::{Class, Term};

/// How many utterances' worth of the whole dataset's habits each intent starts from.
const SMOOTHING: f32 = 3.0;

#[derive(Default)]
pub struct IntentClassifier {
    sizes: Vec<u32>,
    /// For each feature, the intents that have it and in how many utterances.
    counts: FxHashMap<String, FxHashMap<usize, u32>>,
}

fn features(terms: &[&Term]) -> impl Iterator<Item = String> {
    let concepts: Vec<&str> =
        terms.iter().filter(|term| term.class != Class::Punctuation).map(|term| &*term.concept).collect();
    let pairs = concepts.windows(2).map(|pair| pair.join(" "));
    concepts.iter().map(|&concept| concept.to_owned()).chain(pairs).sorted_unstable().dedup()
}

impl IntentClassifier {
    pub fn learn(&mut self, intent: usize, terms: &[&Term]) {
        self.sizes.resize(self.sizes.len().max(intent + 1), 0);
        self.sizes[intent] += 1;
        for feature in features(terms) {
            *self.counts.entry(feature).or_default().entry(intent).or_default() += 1;
        }
    }

    /// The log odds of `intent` against the likeliest other one.
    pub fn margin(&self, intent: usize, terms: &[&Term]) -> f32 {
        let total: u32 = self.sizes.iter().sum();
        let mut scores = vec![0.0f32; self.sizes.len()];
        for counts in features(terms).filter_map(|feature| self.counts.get(&feature)) {
            let overall = counts.values().sum::<u32>() as f32 / total as f32;
            for (other, (score, &size)) in scores.iter_mut().zip(&self.sizes).enumerate() {
                let count = counts.get(&other).copied().unwrap_or(0) as f32;
                *score += ((count + SMOOTHING * overall) / (size as f32 + SMOOTHING)).ln();
            }
        }
        scores.swap_remove(intent) - scores.into_iter().fold(f32::NEG_INFINITY, f32::max)
    }
}
