//! Templates, frames and the diversity score of Hou et al. (2018).

use std::fmt;

use itertools::Itertools;

use crate::utterance::Utterance;

/// The number of rank buckets that the model is conditioned on. Rank 1 is the most different.
pub const RANKS: usize = RANK_FLOORS.len() + 1;

/// The least diversity a word of each rank but the last.
const RANK_FLOORS: [f64; 3] = [0.7, 0.52, 0.35];

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Word {
    /// Lower-cased.
    Plain(String),
    Slot(String),
}

/// An utterance with each slot value replaced by its label.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Template(pub Vec<Word>);

impl Template {
    pub fn of(utterance: &Utterance) -> Self {
        let mut words = Vec::new();
        let mut slots = utterance.slots.iter().peekable();
        let mut covered = 0;
        for token in utterance.token_ranges().iter() {
            while let Some(slot) = slots.next_if(|slot| slot.range.start < token.end) {
                words.push(Word::Slot(slot.label.clone()));
                covered = covered.max(slot.range.end);
            }
            let text = &utterance.text[token.clone()];
            if token.start >= covered && (utterance.tokens.is_some() || text.chars().any(char::is_alphanumeric)) {
                words.push(Word::Plain(text.to_lowercase()));
            }
        }
        words.extend(slots.map(|slot| Word::Slot(slot.label.clone())));
        Self(words)
    }

    /// How different `other` is from this template. It is not symmetric.
    pub fn diversity(&self, other: &Self) -> f64 {
        diversity(&self.0, &other.0)
    }

    /// The rank bucket, from 1, of a template with this `diversity` against this one.
    pub fn rank(&self, diversity: f64) -> usize {
        rank_of(diversity / self.0.len().max(1) as f64)
    }
}

pub fn rank_of(diversity_per_word: f64) -> usize {
    1 + RANK_FLOORS.iter().filter(|&&floor| diversity_per_word < floor).count()
}

/// Edit distance, discounted by the difference in length relative to `source`.
pub fn diversity<T: PartialEq>(source: &Vec<T>, other: &Vec<T>) -> f64 {
    let stretch = source.len().abs_diff(other.len()) as f64 / source.len().max(1) as f64;
    strsim::generic_levenshtein(source, other) as f64 * (-stretch).exp()
}

impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(text) => out.write_str(text),
            Self::Slot(label) => write!(out, "<{label}>"),
        }
    }
}

impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.0.iter().format(" "))
    }
}

/// What utterances that say the same thing share: the intent and the multiset of labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame<'a> {
    pub intent: Option<&'a str>,
    /// Sorted.
    pub labels: Vec<&'a str>,
}

impl<'a> Frame<'a> {
    pub fn of(utterance: &'a Utterance) -> Self {
        let labels = utterance.slots.iter().map(|slot| slot.label.as_str()).sorted_unstable().collect();
        Self { intent: utterance.intent.as_deref(), labels }
    }

    pub fn holds(&self, utterance: &Utterance) -> bool {
        utterance.slots.len() == self.labels.len()
            && utterance.intent.as_deref() == self.intent
            && Frame::of(utterance).labels == self.labels
    }
}
