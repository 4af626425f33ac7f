//! A small conditional random field over whole spans, quick enough to train on a user's data while they wait.

mod features;
mod lattice;
pub mod score;
mod train;

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::lattice::{Events, Lattice, Piece};
use crate::sentence::{Sentence, Span, overlap};

/// A reading that is less likely than this is not worth proposing.
const LEAST_PROBABILITY: f32 = 0.005;
/// Added to an event's score to find the best reading that has it.
const FORCE: f32 = 1e3;

#[derive(Clone, Copy)]
struct Weight {
    event: u32,
    value: f32,
}

pub struct Tagger {
    /// Sorted, each with its number of spans.
    labels: Vec<(String, usize)>,
    features: FxHashMap<u64, u32>,
    /// Where each feature's weights start.
    rows: Vec<u32>,
    weights: Vec<Weight>,
}

/// Some words, and the likeliest way to label them other than the given one.
#[derive(Clone, Debug)]
pub struct Dispute {
    pub words: Range<usize>,
    pub proposed: Vec<(Range<usize>, String)>,
    /// Log probabilities.
    pub given: f32,
    pub other: f32,
    /// The share of the words that the tagger has never seen.
    pub unseen: f32,
    /// How many spans it learnt the rarest of the given labels from, if any are given.
    pub label_examples: Option<usize>,
}

impl Tagger {
    /// The likeliest spans.
    pub fn tag(&self, sentence: &Sentence) -> Vec<Span<'_>> {
        let pieces = lattice::best(self.events(), &self.sentence_scores(&features::features(sentence)));
        pieces
            .into_iter()
            .map(|(range, label)| Span { start: range.start, end: range.end, label: &self.labels[label].0 })
            .collect()
    }

    /// Where the likeliest reading differs from the given one or, if nowhere, where the runner-up does.
    pub fn disputes(&self, sentence: &Sentence) -> Vec<Dispute> {
        // It has nothing to say about a label that it has not learnt.
        let Some(given) = self.pieces(&sentence.spans) else { return Vec::new() };
        let (events, features) = (self.events(), features::features(sentence));
        let mut scores = self.sentence_scores(&features);
        let lattice = Lattice::new(events, &scores);
        let mut other = lattice::best(events, &scores);
        if other == given {
            let mut doubts = lattice.marginals.clone();
            events.of(0..features.len(), &given).for_each(|(word, event)| doubts[word * events.count() + event] = 0.0);
            let likeliest = doubts.iter().position_max_by(|a, b| a.total_cmp(b));
            let Some(cell) = likeliest.filter(|&cell| doubts[cell] > LEAST_PROBABILITY) else { return Vec::new() };
            scores[cell] += FORCE;
            other = lattice::best(events, &scores);
        }

        let dispute = |words: Range<usize>| {
            let within =
                |pieces: &[Piece]| pieces.iter().filter(|(range, _)| overlap(range, &words)).cloned().collect_vec();
            let (given, other) = (within(&given), within(&other));
            let unseen = features[words.clone()].iter().filter(|word| !self.features.contains_key(&word[0])).count();
            Dispute {
                given: lattice.log_probability(words.clone(), &given),
                other: lattice.log_probability(words.clone(), &other),
                unseen: unseen as f32 / words.len() as f32,
                label_examples: given.iter().map(|&(_, label)| self.labels[label].1).min(),
                proposed: other.into_iter().map(|(range, label)| (range, self.labels[label].0.clone())).collect(),
                words,
            }
        };
        differences(&given, &other).into_iter().map(dispute).collect()
    }

    fn events(&self) -> Events {
        Events { labels: self.labels.len() }
    }

    fn pieces(&self, spans: &[Span]) -> Option<Vec<Piece>> {
        let number = |label: &str| self.labels.binary_search_by(|(known, _)| known.as_str().cmp(label)).ok();
        spans.iter().map(|span| Some((span.range(), number(span.label)?))).collect()
    }

    fn row(&self, feature: u32) -> Range<usize> {
        self.rows[feature as usize] as usize..self.rows[feature as usize + 1] as usize
    }

    fn sentence_scores(&self, features: &[[u64; features::COUNT]]) -> Vec<f32> {
        let known = features.iter().enumerate().flat_map(|(word, features)| {
            features.iter().filter_map(move |feature| Some((word, *self.features.get(feature)?)))
        });
        self.scores(features.len(), known)
    }

    /// The score of each event at each word, from pairs of a word and one of its features.
    fn scores(&self, words: usize, features: impl Iterator<Item = (usize, u32)>) -> Vec<f32> {
        let width = self.events().count();
        let mut scores = vec![0.0; words * width];
        for (word, feature) in features {
            let scores = &mut scores[word * width..][..width];
            for weight in &self.weights[self.row(feature)] {
                scores[weight.event as usize] += weight.value;
            }
        }
        scores
    }
}

/// The stretches of words in which two readings differ.
fn differences(one: &[Piece], other: &[Piece]) -> Vec<Range<usize>> {
    let all = one.iter().chain(other).sorted_by_key(|(range, label)| (range.start, range.end, *label));
    let unshared = all.dedup_with_count().filter(|&(count, _)| count == 1).map(|(_, (range, _))| range.clone());
    unshared.coalesce(|a, b| if overlap(&a, &b) { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) }).collect()
}
