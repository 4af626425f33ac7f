//! What a tagger that has not seen an utterance makes of its labels.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::sentence::{Sentence, hash};
use crate::tagger::{Dispute, Tagger};

/// With fewer labelled utterances than this, a tagger only guesses.
const LEAST_LABELLED: usize = 40;
/// Bounds the time and memory that training takes on any dataset.
const MOST_WORDS: usize = 300_000;

/// Kept by utterance, so that the verdicts on one version of a file still serve for most of the next.
#[derive(Default)]
pub struct Verdicts {
    disputes: FxHashMap<u64, Vec<Dispute>>,
    /// The share of all spans that the tagger is sure are wrong, which tells noisy data from clean.
    pub disagreement: f32,
}

pub fn is_enough_to_learn_from(sentences: &[&Sentence]) -> bool {
    sentences.iter().filter(|sentence| !sentence.spans.is_empty()).count() >= LEAST_LABELLED
}

impl Verdicts {
    /// Only the first `by_people` sentences are learnt from.
    pub fn of_sentences(sentences: &[Sentence], by_people: usize) -> Self {
        let taggable = sentences.iter().enumerate().filter(|(_, it)| it.is_taggable());
        let (indices, distinct): (Vec<_>, Vec<_>) = taggable.unique_by(|(_, it)| hash(it.utterance)).unzip();
        let examples = &distinct[..indices.partition_point(|&index| index < by_people)];
        if !is_enough_to_learn_from(examples) {
            return Self::default();
        }
        let words: usize = examples.iter().map(|sentence| sentence.words.len()).sum();
        let folds = if words < 50_000 { 8 } else { 4 };
        let judge_fold = |fold: u64| {
            // Copies of a text share a fold, or each would vouch for the other.
            let known = examples.iter().copied().filter(|it| it.text % folds != fold).collect_vec();
            let (tagger, judged) =
                (Tagger::train(&known, MOST_WORDS), distinct.iter().filter(move |it| it.text % folds == fold));
            judged.map(move |sentence| (hash(sentence.utterance), tagger.disputes(sentence)))
        };
        let disputes: FxHashMap<_, _> = (0..folds).into_par_iter().flat_map_iter(judge_fold).collect();
        let on_examples = examples.iter().flat_map(|sentence| &disputes[&hash(sentence.utterance)]);
        let sure = on_examples.filter(|dispute| dispute.other - dispute.given > 3.0).count();
        let spans: usize = examples.iter().map(|sentence| sentence.spans.len()).sum();
        Self { disputes, disagreement: (sure + 1) as f32 / (spans + 50) as f32 }
    }

    /// None if the utterance was not judged.
    pub fn on(&self, sentence: &Sentence) -> Option<&[Dispute]> {
        (!self.disputes.is_empty()).then(|| self.disputes.get(&hash(sentence.utterance)))?.map(Vec::as_slice)
    }
}
