//! How close in meaning two utterances of one frame are, since a frame alone holds many non-paraphrases.

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;

use crate::english;
use crate::phrase::{Phrase, ValueShape};
use crate::utterance::Utterance;

/// What sharing a frame is worth, in the units of a word's weight.
const FRAME_WEIGHT: f32 = 3.0;
const CUE_WEIGHT: f32 = 1.5;
const WORD_WEIGHTS: (f32, f32) = (1.0, 6.0);

#[derive(Clone, Debug, Default)]
pub struct Meaning {
    /// Content stems and slot cues by number, with their weights, in order of number.
    features: Vec<(usize, f32)>,
    /// What must be equal for one utterance's values to fit the other's words.
    shape: (usize, Vec<(String, ValueShape)>),
}

impl Meaning {
    /// The meanings of one intent's utterances. A word weighs more the fewer of them use it.
    pub fn of_intent(utterances: &[&Utterance]) -> Vec<Self> {
        let phrases: Vec<Phrase> = utterances.iter().map(|utterance| Phrase::of(utterance)).collect();
        let stems: Vec<Vec<String>> = phrases
            .iter()
            .map(|phrase| phrase.words().filter(|word| english::is_content(word)))
            .map(|words| words.map(|word| english::stem(word).into_owned()).sorted().dedup().collect())
            .collect();
        // Rare stems get low numbers, so that sorting by features brings like utterances together.
        let counts = stems.iter().flatten().counts();
        let weight = |count: usize| (utterances.len() as f32 / count as f32).ln().clamp(WORD_WEIGHTS.0, WORD_WEIGHTS.1);
        let weights: FxHashMap<&String, (usize, f32)> = counts
            .into_iter()
            .sorted_by_key(|&(stem, count)| (count, stem))
            .enumerate()
            .map(|(number, (stem, count))| (stem, (number, weight(count))))
            .collect();

        let mut cues = FxHashMap::default();
        let mut meanings = Vec::new();
        for ((utterance, phrase), stems) in utterances.iter().zip(&phrases).zip(&stems) {
            let mut features: Vec<(usize, f32)> = stems.iter().map(|stem| weights[stem]).collect();
            let mut shapes = Vec::new();
            for (index, part) in phrase.parts.iter().enumerate().filter(|(_, part)| part.word().is_none()) {
                let labels = utterance.slots[part.slots.clone()].iter().map(|slot| &slot.label).join(" ");
                if let Some(cue) = phrase.cue(index).filter(|cue| english::is_preposition(cue)) {
                    let unused = weights.len() + cues.len();
                    features.push((*cues.entry((labels.clone(), cue)).or_insert(unused), CUE_WEIGHT));
                }
                shapes.push((labels, ValueShape::of(&part.text)));
            }
            features.sort_by_key(|&(number, _)| number);
            shapes.sort();
            let negations = phrase.words().filter(|word| english::is_negation(word)).count();
            meanings.push(Self { features, shape: (negations, shapes) });
        }
        meanings
    }

    /// A weighted Dice coefficient, from 0 to 1.
    pub fn closeness(&self, other: &Self) -> f32 {
        if self.shape != other.shape {
            return 0.0;
        }
        let (mut shared, mut apart) = (FRAME_WEIGHT, 0.0);
        for feature in self.features.iter().merge_join_by(&other.features, |a, b| a.0.cmp(&b.0)) {
            match feature {
                EitherOrBoth::Both((_, weight), _) => shared += weight,
                EitherOrBoth::Left((_, weight)) | EitherOrBoth::Right((_, weight)) => apart += weight,
            }
        }
        shared / (shared + apart / 2.0)
    }

    /// An order in which neighbours tend to be close.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let numbers = |&(number, _): &(usize, f32)| number;
        self.shape
            .cmp(&other.shape)
            .then_with(|| self.features.iter().map(numbers).cmp(other.features.iter().map(numbers)))
    }
}
