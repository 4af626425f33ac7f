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
    pub fn of_sentences(sentences: &[Sentence]) -> Self {
        let distinct = sentences.iter().filter(|it| it.is_taggable()).unique_by(|it| hash(it.utterance)).collect_vec();
        if !is_enough_to_learn_from(&distinct) {
            return Self::default();
        }
        let words: usize = distinct.iter().map(|sentence| sentence.words.len()).sum();
        let folds = if words < 50_000 { 8 } else { 4 };
        let judge_fold = |fold: u64| {
            // Copies of a text share a fold, or each would vouch for the other.
            let (judged, known): (Vec<&Sentence>, Vec<&Sentence>) =
                distinct.iter().partition(|it| it.text % folds == fold);
            let tagger = Tagger::train(&known, MOST_WORDS);
            judged.into_iter().map(move |sentence| (hash(sentence.utterance), tagger.disputes(sentence)))
        };
        let disputes: FxHashMap<_, _> = (0..folds).into_par_iter().flat_map_iter(judge_fold).collect();
        let sure = disputes.values().flatten().filter(|dispute| dispute.other - dispute.given > 3.0).count();
        let spans: usize = distinct.iter().map(|sentence| sentence.spans.len()).sum();
        Self { disputes, disagreement: (sure + 1) as f32 / (spans + 50) as f32 }
    }

    /// None if the utterance was not judged.
    pub fn on(&self, sentence: &Sentence) -> Option<&[Dispute]> {
        (!self.disputes.is_empty()).then(|| self.disputes.get(&hash(sentence.utterance)))?.map(Vec::as_slice)
    }
}
