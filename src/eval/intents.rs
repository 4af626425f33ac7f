//! A plain intent classifier over words and word pairs, to score training sets with.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::sentence::{Sentence, join};
use crate::utterance::Utterance;

const RATE: f32 = 0.2;
/// Gradients below this are not worth applying.
const NEGLIGIBLE: f32 = 1e-2;

type Weights = FxHashMap<u64, FxHashMap<usize, f32>>;

fn features(utterance: &Utterance) -> Vec<u64> {
    let words = Sentence::new(utterance).words;
    words.iter().tuple_windows().map(|(&one, &next)| join(one, next)).chain(words.iter().copied()).chain([0]).collect()
}

fn probabilities(weights: &Weights, features: &[u64], intents: usize) -> Vec<f32> {
    let mut scores = vec![0.0f32; intents];
    for (&intent, weight) in features.iter().filter_map(|feature| weights.get(feature)).flatten() {
        scores[intent] += weight;
    }
    let largest = scores.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = scores.iter().map(|score| (score - largest).exp()).sum();
    scores.into_iter().map(|score| (score - largest).exp() / total).collect()
}

/// How many test utterances get their intent, and how many have one, after `updates` steps of logistic regression.
pub fn score(train: &[&Utterance], test: &[&Utterance], updates: usize, seed: u64) -> (usize, usize) {
    let train = train.iter().filter(|utterance| utterance.intent.is_some()).collect_vec();
    let intents = train.iter().map(|utterance| &utterance.intent).sorted_unstable().dedup().collect_vec();
    if intents.len() < 2 {
        return (0, 0);
    }
    let (mut weights, mut random) = (Weights::default(), Rng::with_seed(seed));
    for _ in 0..updates {
        let utterance = train[random.usize(..train.len())];
        let features = features(utterance);
        for (intent, probability) in probabilities(&weights, &features, intents.len()).into_iter().enumerate() {
            let slope = f32::from(*intents[intent] == utterance.intent) - probability;
            for &feature in features.iter().filter(|_| slope.abs() > NEGLIGIBLE) {
                *weights.entry(feature).or_default().entry(intent).or_default() += RATE * slope;
            }
        }
    }
    let is_right = |utterance: &&&&Utterance| {
        let probabilities = probabilities(&weights, &features(utterance), intents.len());
        probabilities.into_iter().position_max_by(f32::total_cmp).is_some_and(|best| *intents[best] == utterance.intent)
    };
    let test = test.iter().filter(|utterance| utterance.intent.is_some()).collect_vec();
    (test.iter().filter(is_right).count(), test.len())
}
