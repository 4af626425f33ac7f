//! Fits the tagger with AdaGrad. A feature only has weights for the events that it was seen with.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::features::{self, CONTEXT, COUNT};
use super::lattice::{Events, Lattice};
use super::{Tagger, Weight};
use crate::sentence::Sentence;

/// About how many words training goes through, in as many passes as that allows.
const WORK: usize = 100_000;
const PASSES: (usize, usize) = (2, 8);
/// A low rate leaves the tagger unsure where the data is thin, which is what a check needs.
const RATE: f32 = 0.07;
const FIRST_SQUARE: f32 = 0.3;
const WORD_DROPOUT: f32 = 0.15;
const FEATURE_DROPOUT: f32 = 0.15;
/// Gradients below this are not worth applying.
const NEGLIGIBLE: f32 = 2e-3;

struct Example {
    features: Vec<[u32; COUNT]>,
    /// The events of the given labels, as (word, event).
    events: Vec<(usize, usize)>,
}

impl Tagger {
    /// Learns from at most about `most_words` words, spread over the sentences.
    pub fn train(sentences: &[&Sentence], most_words: usize) -> Self {
        let words: usize = sentences.iter().map(|sentence| sentence.words.len()).sum();
        let mut random = Rng::with_seed(0);
        let sentences = sentences.iter().copied().filter(|_| random.usize(..words.max(1)) < most_words).collect_vec();
        let passes = (WORK / words.clamp(1, most_words)).clamp(PASSES.0, PASSES.1);
        Self::fit(&sentences, passes * sentences.len(), random)
    }

    /// Learns in so many steps of one sentence each, however many sentences there are.
    pub fn train_for(sentences: &[&Sentence], updates: usize, seed: u64) -> Self {
        Self::fit(sentences, updates, Rng::with_seed(seed))
    }

    fn fit(sentences: &[&Sentence], updates: usize, mut random: Rng) -> Self {
        let counts = sentences.iter().flat_map(|sentence| &sentence.spans).map(|span| span.label).counts();
        let labels = counts.into_iter().sorted().map(|(label, count)| (label.to_owned(), count)).collect();
        let mut tagger = Self { labels, features: FxHashMap::default(), rows: vec![0], weights: Vec::new() };
        let mut examples = sentences.iter().map(|sentence| tagger.example(sentence)).collect_vec();
        tagger.allot_weights(&examples);

        let mut squares = vec![FIRST_SQUARE; tagger.weights.len()];
        for done in (0..updates).step_by(examples.len().max(1)) {
            random.shuffle(&mut examples);
            for example in examples.iter().take(updates - done) {
                tagger.learn(example, &mut squares, &mut random);
            }
        }
        tagger
    }

    fn example(&mut self, sentence: &Sentence) -> Example {
        let pieces = self.pieces(&sentence.spans).expect("the labels come from these sentences");
        let events = self.events().of(0..sentence.words.len(), &pieces).collect();
        let mut number = |feature: u64| {
            let unused = self.features.len() as u32;
            *self.features.entry(feature).or_insert(unused)
        };
        Example {
            features: features::features(sentence).into_iter().map(|word| word.map(&mut number)).collect(),
            events,
        }
    }

    fn allot_weights(&mut self, examples: &[Example]) {
        let pairs = || {
            let events = examples
                .iter()
                .flat_map(|example| example.events.iter().map(|&(word, event)| (&example.features[word], event)));
            events.flat_map(|(features, event)| features.iter().map(move |&feature| (feature as usize, event as u32)))
        };
        // A counting sort by feature, since most features occur once.
        let mut ends = vec![0; self.features.len() + 1];
        pairs().for_each(|(feature, _)| ends[feature + 1] += 1);
        (1..ends.len()).for_each(|feature| ends[feature] += ends[feature - 1]);
        let mut events = vec![0; ends[self.features.len()]];
        pairs().for_each(|(feature, event)| {
            events[ends[feature]] = event;
            ends[feature] += 1;
        });

        let mut last_feature = vec![usize::MAX; self.events().count()];
        for (feature, (&start, &end)) in [0].iter().chain(&ends[..self.features.len()]).tuple_windows().enumerate() {
            let is_new = |&&event: &&u32| std::mem::replace(&mut last_feature[event as usize], feature) != feature;
            self.weights.extend(events[start..end].iter().filter(is_new).map(|&event| Weight { event, value: 0.0 }));
            self.rows.push(self.weights.len() as u32);
        }
    }

    fn learn(&mut self, example: &Example, squares: &mut [f32], random: &mut Rng) {
        let events: Events = self.events();
        // Hiding features, and whole words, makes the rest learn what they would need for a new utterance.
        let mut shown = Vec::with_capacity(example.features.len() * COUNT);
        for (word, features) in example.features.iter().enumerate() {
            let features = &features[if random.f32() < WORD_DROPOUT { CONTEXT } else { 0 }..];
            shown.extend(features.iter().filter(|_| random.f32() >= FEATURE_DROPOUT).map(|&feature| (word, feature)));
        }
        let scores = self.scores(example.features.len(), shown.iter().copied());
        let mut gradient = Lattice::new(events, &scores).marginals;
        for &(word, event) in &example.events {
            gradient[word * events.count() + event] -= 1.0;
        }

        for (shown, gradient) in shown
            .chunk_by(|a, b| a.0 == b.0)
            .map(|shown| (shown, &gradient[shown[0].0 * events.count()..][..events.count()]))
        {
            if gradient.iter().all(|slope| slope.abs() < NEGLIGIBLE) {
                continue;
            }
            for &(_, feature) in shown {
                let row = self.row(feature);
                for (weight, square) in self.weights[row.clone()].iter_mut().zip(&mut squares[row]) {
                    let slope = gradient[weight.event as usize];
                    if slope.abs() >= NEGLIGIBLE {
                        *square += slope * slope;
                        weight.value -= RATE * slope / square.sqrt();
                    }
                }
            }
        }
    }
}
