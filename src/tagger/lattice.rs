//! Every way to put spans on a sentence, with their probabilities.
//!
//! A reading's score is the sum of its events: each word is outside any span or inside one, and each span starts
//! and ends somewhere. No event joins two labels, so the work grows with the number of labels and not with its square.

use std::ops::Range;

/// A span with its label as a number.
pub type Piece = (Range<usize>, usize);

pub const OUTSIDE: usize = 0;
/// Keeps products of weights within the range of a float.
const MOST_SCORE: f32 = 25.0;

/// Numbers the events at one word: outside, then the start, inside and end of each label.
#[derive(Clone, Copy)]
pub struct Events {
    pub labels: usize,
}

impl Events {
    pub fn count(self) -> usize {
        1 + 3 * self.labels
    }

    fn start(self, label: usize) -> usize {
        1 + label
    }

    fn inside(self, label: usize) -> usize {
        1 + self.labels + label
    }

    fn end(self, label: usize) -> usize {
        1 + 2 * self.labels + label
    }

    /// Each word's events under a reading of `words`.
    pub fn of(self, words: Range<usize>, pieces: &[Piece]) -> impl Iterator<Item = (usize, usize)> {
        let inside = pieces.iter().flat_map(move |(range, label)| {
            let edges = [(range.start, self.start(*label)), (range.end - 1, self.end(*label))];
            range.clone().map(move |word| (word, self.inside(*label))).chain(edges)
        });
        let starts = pieces.iter().map(|(range, _)| range.start).chain([words.end]);
        let gaps = [words.start].into_iter().chain(pieces.iter().map(|(range, _)| range.end)).zip(starts);
        inside.chain(gaps.flat_map(|(start, end)| start..end).map(|word| (word, OUTSIDE)))
    }
}

pub struct Lattice {
    events: Events,
    /// The exponential of each score, scaled so that sums stay near one.
    weights: Vec<f64>,
    /// Before each word, the weight of the readings up to it and from it on that have no span open there.
    before: Vec<f64>,
    after: Vec<f64>,
    /// The probability of each event at each word.
    pub marginals: Vec<f32>,
}

impl Lattice {
    pub fn new(events: Events, scores: &[f32]) -> Self {
        let (labels, width) = (events.labels, events.count());
        let length = scores.len() / width;
        let weight =
            |&score: &f32| if score == 0.0 { 1.0 } else { f64::from(score.clamp(-MOST_SCORE, MOST_SCORE).exp()) };
        let mut weights: Vec<f64> = scores.iter().map(weight).collect();

        let mut before = vec![1.0; length + 1];
        let mut open = vec![0.0; (length + 1) * labels];
        for (word, weights) in weights.chunks_mut(width).enumerate() {
            let (previous, current) = open[word * labels..].split_at_mut(labels);
            let (mut closed, mut total) = (before[word] * weights[OUTSIDE], 0.0);
            for label in 0..labels {
                current[label] =
                    (previous[label] + before[word] * weights[events.start(label)]) * weights[events.inside(label)];
                closed += current[label] * weights[events.end(label)];
                total += current[label];
            }
            let scale = 1.0 / (total + closed);
            before[word + 1] = closed * scale;
            weights[OUTSIDE] *= scale;
            for label in 0..labels {
                current[label] *= scale;
                weights[events.inside(label)] *= scale;
            }
        }

        let mut after = vec![1.0 / before[length]; length + 1];
        let mut going_on = vec![0.0; labels];
        let mut marginals = vec![0.0; scores.len()];
        for (word, (weights, marginals)) in weights.chunks(width).zip(marginals.chunks_mut(width)).enumerate().rev() {
            after[word] = weights[OUTSIDE] * after[word + 1];
            marginals[OUTSIDE] = (before[word] * after[word]) as f32;
            for label in 0..labels {
                let (open, ending) = (open[(word + 1) * labels + label], weights[events.end(label)] * after[word + 1]);
                let rest = ending + going_on[label];
                going_on[label] = weights[events.inside(label)] * rest;
                let starting = weights[events.start(label)] * going_on[label];
                after[word] += starting;
                marginals[events.start(label)] = (before[word] * starting) as f32;
                marginals[events.inside(label)] = (open * rest) as f32;
                marginals[events.end(label)] = (open * ending) as f32;
            }
        }
        Self { events, weights, before, after, marginals }
    }

    /// The log probability that `words` hold exactly these spans.
    pub fn log_probability(&self, words: Range<usize>, pieces: &[Piece]) -> f32 {
        let weight = |(word, event): (usize, usize)| self.weights[word * self.events.count() + event].ln();
        let edges = (self.before[words.start] * self.after[words.end]).ln();
        (edges + self.events.of(words, pieces).map(weight).sum::<f64>()) as f32
    }
}

/// The reading with the highest score.
pub fn best(events: Events, scores: &[f32]) -> Vec<Piece> {
    // The best score before each word, with the span that ends there, and of each open label, with its start.
    let mut closed: Vec<(f32, Option<(usize, usize)>)> = vec![(0.0, None)];
    let mut open = vec![(f32::NEG_INFINITY, 0); events.labels];
    for (word, scores) in scores.chunks(events.count()).enumerate() {
        let mut best = (closed[word].0 + scores[OUTSIDE], None);
        for (label, (score, start)) in open.iter_mut().enumerate() {
            let starting = closed[word].0 + scores[events.start(label)];
            if starting > *score {
                (*score, *start) = (starting, word);
            }
            *score += scores[events.inside(label)];
            if *score + scores[events.end(label)] > best.0 {
                best = (*score + scores[events.end(label)], Some((*start, label)));
            }
        }
        closed.push(best);
    }
    let (mut pieces, mut end) = (Vec::new(), closed.len() - 1);
    while end > 0 {
        let last = closed[end].1;
        pieces.extend(last.map(|(start, label)| (start..end, label)));
        end = last.map_or(end - 1, |(start, _)| start);
    }
    pieces.reverse();
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn readings(from: usize, length: usize, labels: usize) -> Vec<Vec<Piece>> {
        if from == length {
            return vec![Vec::new()];
        }
        let spans = itertools::iproduct!(from + 1..=length, 0..labels).flat_map(|(end, label)| {
            readings(end, length, labels).into_iter().map(move |rest| [vec![(from..end, label)], rest].concat())
        });
        spans.chain(readings(from + 1, length, labels)).collect()
    }

    #[test]
    fn agrees_with_listing_every_reading() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (length, events) = (random.usize(1..6), Events { labels: random.usize(1..3) });
            let scores: Vec<f32> = (0..length * events.count()).map(|_| 6.0 * random.f32() - 3.0).collect();
            let cells = |reading| events.of(0..length, reading).map(|(word, event)| word * events.count() + event);
            let weight = |reading| cells(reading).map(|cell| scores[cell]).sum::<f32>().exp();
            let all = readings(0, length, events.labels);
            let total: f32 = all.iter().map(|reading| weight(reading)).sum();

            let lattice = Lattice::new(events, &scores);
            let mut marginals = vec![0.0; scores.len()];
            for reading in &all {
                assert!((lattice.log_probability(0..length, reading) - (weight(reading) / total).ln()).abs() < 1e-3);
                cells(reading).for_each(|cell| marginals[cell] += weight(reading) / total);
            }
            assert!(marginals.iter().zip(&lattice.marginals).all(|(listed, summed)| (listed - summed).abs() < 1e-4));
            assert_eq!(Some(&best(events, &scores)), all.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))));
        }
    }
}
