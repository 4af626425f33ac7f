//! Holds new utterances to the checks before they are offered.

use itertools::Itertools;
use rayon::prelude::*;

use super::suspects::{Suspect, USUAL_DISAGREEMENT, suspects};
use super::verdicts::is_enough_to_learn_from;
use super::{HINT_SCORE, Verdicts, WARNING_SCORE};
use crate::sentence::Sentence;
use crate::tagger::Tagger;
use crate::utterance::Utterance;

/// A person waits for this training.
const MOST_WORDS: usize = 20_000;
/// How much more doubtful than an already doubtful source a new utterance may be.
const LEEWAY: f32 = 0.05;

pub struct Screen {
    tagger: Option<Tagger>,
    examples: usize,
}

impl Screen {
    pub fn new(examples: &[&Utterance]) -> Self {
        let sentences =
            examples.iter().map(|example| Sentence::new(example)).filter(Sentence::is_taggable).collect_vec();
        let sentences = sentences.iter().collect_vec();
        let tagger = is_enough_to_learn_from(&sentences).then(|| Tagger::train(&sentences, MOST_WORDS));
        Self { tagger, examples: examples.len() }
    }

    /// Whether it still stands for its dataset, now that that has this many examples.
    pub fn is_fresh(&self, examples: usize) -> bool {
        10 * self.examples.abs_diff(examples) <= self.examples
    }

    /// A test for utterances made from `source`: their labels must not be in more doubt than a hint, or than its own.
    pub fn for_source(&self, source: &Utterance) -> impl Fn(&Utterance) -> bool + use<'_> {
        let limit = (self.doubt(source) + LEEWAY).max(HINT_SCORE);
        move |new| self.doubt(new) < limit
    }

    fn doubt(&self, utterance: &Utterance) -> f32 {
        let sentence = Sentence::new(utterance);
        let disputes = self.tagger.as_ref().filter(|_| sentence.is_taggable()).map(|tagger| tagger.disputes(&sentence));
        let scores =
            disputes.iter().flatten().map(|it| Suspect::of_dispute(0, &sentence, it, USUAL_DISAGREEMENT).score());
        scores.fold(0.0, f32::max)
    }
}

/// For each new utterance, whether the consistency checks would warn about it, against the old ones or against all.
pub fn contradicted(old: &[&Utterance], new: &[&Utterance]) -> Vec<bool> {
    let sentences: Vec<Sentence> = old.par_iter().chain(new).map(|utterance| Sentence::new(utterance)).collect();
    let mut is_contradicted = vec![false; sentences.len()];
    let unjudged = Verdicts::default();
    for suspect in
        [old.len(), sentences.len()].into_iter().flat_map(|evidence| suspects(&sentences, evidence, &unjudged))
    {
        is_contradicted[suspect.sentence] |= suspect.score() >= WARNING_SCORE;
    }
    is_contradicted.split_off(old.len())
}
