//! Weighs the evidence against a stretch of labels into one probability.

use std::ops::Range;

use itertools::Itertools;

use super::variations::{LEVELS, SAME_CONTEXT, SAME_CUE, Variation, variations};
use super::verdicts::Verdicts;
use super::{HINT_SCORE, WARNING_SCORE, weights};
use crate::sentence::{Sentence, Span, overlap};
use crate::tagger::Dispute;

pub const USUAL_DISAGREEMENT: f32 = 0.05;

const KINDS: usize = 4;
const FROM_VARIATION: usize = KINDS + 2 * LEVELS + 1;
const FROM_DISPUTE: usize = KINDS + 7;
pub const FEATURES: usize = 1 + FROM_VARIATION + FROM_DISPUTE;

/// How a proposed reading differs from the given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Label,
    Edge,
    Missing,
    Spurious,
}

impl Kind {
    pub fn of(given: &[Span], proposed: &[Span]) -> Self {
        match (given, proposed) {
            ([], _) => Self::Missing,
            (_, []) => Self::Spurious,
            _ if given.iter().map(Span::range).eq(proposed.iter().map(Span::range)) => Self::Label,
            _ => Self::Edge,
        }
    }
}

/// Words whose labels may be wrong. It has a variation, a dispute, or both.
pub struct Suspect<'a> {
    pub sentence: usize,
    pub variation: Option<Proposal<'a, Variation>>,
    pub dispute: Option<Proposal<'a, &'a Dispute>>,
    /// If the tagger has judged the sentence, how much it disagrees with the whole dataset.
    pub disagreement: Option<f32>,
}

pub struct Proposal<'a, Ground> {
    pub reading: Reading<'a>,
    pub ground: Ground,
}

/// Other spans for some words of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading<'a> {
    pub words: Range<usize>,
    pub spans: Vec<Span<'a>>,
    pub kind: Kind,
}

impl<'a> Reading<'a> {
    fn new(sentence: &Sentence, words: Range<usize>, spans: Vec<Span<'a>>) -> Self {
        Self { kind: Kind::of(&sentence.spans[sentence.spans_in(&words)], &spans), words, spans }
    }
}

impl<'a> Suspect<'a> {
    pub fn of_dispute(index: usize, sentence: &Sentence, dispute: &'a Dispute, disagreement: f32) -> Self {
        let spans = dispute.proposed.iter().map(|(range, label)| Span { start: range.start, end: range.end, label });
        let reading = Reading::new(sentence, dispute.words.clone(), spans.collect());
        Self {
            sentence: index,
            variation: None,
            dispute: Some(Proposal { reading, ground: dispute }),
            disagreement: Some(disagreement),
        }
    }

    fn of_variation(variation: Variation, sentences: &[Sentence<'a>]) -> Option<Self> {
        let (own, other) = (variation.own, variation.others[0]);
        let moved = |span: &Span<'a>| Span {
            start: span.start - other.start + own.start,
            end: span.end - other.start + own.start,
            ..*span
        };
        let reading =
            Reading::new(&sentences[own.sentence], own.words(), other.spans(sentences).iter().map(moved).collect());
        // Another label after another cue is a role: `from X` and `to X`.
        let is_explained = reading.kind == Kind::Label && variation.against[SAME_CUE] == 0;
        let variation = Some(Proposal { reading, ground: variation });
        (!is_explained).then_some(Self { sentence: own.sentence, variation, dispute: None, disagreement: None })
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading<'a>> {
        self.variation.iter().map(|it| &it.reading).chain(self.dispute.iter().map(|it| &it.reading))
    }

    pub fn touches(&self, words: &Range<usize>) -> bool {
        self.readings().any(|reading| overlap(&reading.words, words))
    }

    /// The inputs of the logistic models that bench/calibrate.rs fits.
    pub fn features(&self) -> [f32; FEATURES] {
        let mut features = [0.0; FEATURES];
        features[0] = self.disagreement.map_or(0.0, |share| (share / USUAL_DISAGREEMENT).ln());
        let (from_variation, from_dispute) = features[1..].split_at_mut(FROM_VARIATION);
        if let Some(Proposal { reading, ground }) = &self.variation {
            from_variation[reading.kind as usize] = 1.0;
            let counts = ground
                .support
                .iter()
                .chain(&ground.against)
                .chain([&(reading.words.len() - 1)])
                .map(|&count| (count as f32).ln_1p())
                .collect_vec();
            from_variation[KINDS..].copy_from_slice(&counts);
        }
        if let Some(Proposal { reading, ground }) = &self.dispute {
            from_dispute[reading.kind as usize] = 1.0;
            let agrees = self.variation.as_ref().is_some_and(|variation| variation.reading.spans == reading.spans);
            from_dispute[KINDS..].copy_from_slice(&[
                (-ground.given.max(-20.0)).max(0.0).ln_1p(),
                ground.other.max(-6.0),
                ground.other.exp(),
                ground.unseen,
                ground.label_examples.map_or(0.0, |count| (count as f32).sqrt().recip()),
                f32::from(self.variation.is_some()),
                f32::from(agrees),
            ]);
        }
        features
    }

    /// How likely it is that the given labels are wrong.
    pub fn score(&self) -> f32 {
        let weights = if self.disagreement.is_some() { &weights::WITH_TAGGER } else { &weights::WITHOUT_TAGGER };
        probability(&self.features(), weights).max(self.least_score())
    }

    /// A second label in a context that otherwise has one is a contradiction, unless the tagger has found a reason.
    fn least_score(&self) -> f32 {
        let contradiction =
            self.variation.as_ref().filter(|it| it.reading.kind == Kind::Label && self.disagreement.is_none());
        match contradiction.map(|it| &it.ground).filter(|it| it.support[SAME_CUE] == 0) {
            Some(it) if it.against[SAME_CUE] > 1 || it.against[SAME_CONTEXT] > 0 => WARNING_SCORE,
            Some(_) => HINT_SCORE,
            None => 0.0,
        }
    }

    /// Whether the other occurrences of the words would make it a suspect without the tagger.
    pub fn has_telling_variation(&self) -> bool {
        self.variation.is_some() && probability(&self.features(), &weights::WITHOUT_TAGGER) >= HINT_SCORE
    }
}

/// Every suspect, in the order of the sentences. No two share a word, so that one mistake gives one finding.
/// Only the first `by_people` sentences are evidence.
pub fn suspects<'a>(sentences: &[Sentence<'a>], by_people: usize, verdicts: &'a Verdicts) -> Vec<Suspect<'a>> {
    let varied = variations(sentences, by_people)
        .into_iter()
        .filter_map(|variation| Suspect::of_variation(variation, sentences));
    let varied = varied.map(|suspect| (suspect.score(), suspect));
    let mut varied = varied.sorted_by(|a, b| a.1.sentence.cmp(&b.1.sentence).then(b.0.total_cmp(&a.0))).peekable();
    let mut all = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let disputes = verdicts.on(sentence);
        let of_dispute = |dispute| Suspect::of_dispute(index, sentence, dispute, verdicts.disagreement);
        let mut own = disputes.into_iter().flatten().map(of_dispute).collect_vec();
        for (_, suspect) in varied.peeking_take_while(|(_, suspect)| suspect.sentence == index) {
            match own.iter_mut().find(|other| suspect.readings().any(|reading| other.touches(&reading.words))) {
                Some(other) => other.variation = other.variation.take().or(suspect.variation),
                None => own.push(Suspect { disagreement: disputes.map(|_| verdicts.disagreement), ..suspect }),
            }
        }
        all.append(&mut own);
    }
    all
}

pub fn probability(features: &[f32], weights: &[f32]) -> f32 {
    let logit: f32 = features.iter().zip(weights).map(|(feature, weight)| feature * weight).sum();
    1.0 / (1.0 + (-logit).exp())
}
