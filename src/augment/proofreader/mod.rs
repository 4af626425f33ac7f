//! Finds new utterances that are not good English. A small network points at the seams where words do not fit.

mod network;
mod words;

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::network::NETWORK;
pub use self::network::WEIGHTS;
use self::words::{Mark, Word, words_of};
use crate::sampling::spread;
use crate::sentence::hash;
use crate::utterance::Utterance;

/// The log odds of a fault from which an utterance is dropped.
const MOST_DOUBT: f32 = 0.0;
/// How many of a dataset's utterances are read for its turns of phrase.
const SAMPLE: usize = 2000;

/// People's own wording is never held against us, however odd: a seam counts only if the dataset does not have it.
pub struct Proofreader {
    familiar: FxHashSet<u64>,
}

/// The place before a word or slot, or after the last.
struct Seam {
    /// The index of a word.
    before: usize,
    /// A hash of the two words or slots on each side.
    key: u64,
}

impl Proofreader {
    pub fn new(examples: &[&Utterance]) -> Self {
        Self { familiar: spread(examples, SAMPLE).flat_map(|it| seams(&words_of(it))).map(|seam| seam.key).collect() }
    }

    /// A test for utterances made from `source`.
    pub fn for_source(&self, source: &Utterance) -> impl Fn(&Utterance) -> bool + use<'_> {
        let source = words_of(source);
        let (own, own_doubt) = (seams(&source), OnceCell::new());
        move |new| {
            let words = words_of(new);
            let mut seams = seams(&words);
            seams.retain(|seam| !self.familiar.contains(&seam.key) && own.iter().all(|own| own.key != seam.key));
            seams.is_empty() || {
                let new_doubt = doubt(&words, &seams);
                // A title or a typo makes all that is near it look wrong.
                new_doubt < MOST_DOUBT || new_doubt < *own_doubt.get_or_init(|| doubt(&source, &own))
            }
        }
    }
}

/// The log odds of a fault at one of these seams.
fn doubt(words: &[Word], seams: &[Seam]) -> f32 {
    let logits = NETWORK.logits(words).expect("the shapes do not depend on the words");
    seams.iter().map(|seam| logits[seam.before + 1].exp()).sum::<f32>().ln()
}

fn seams(words: &[Word]) -> Vec<Seam> {
    let starts = words.iter().positions(|word| word.mark != Mark::InSlot).collect_vec();
    let units = [0, 0].into_iter().chain(starts.iter().map(|&at| words[at].unit)).chain([0, 0]).collect_vec();
    starts
        .into_iter()
        .chain([words.len()])
        .zip(units.windows(4))
        .map(|(before, near)| Seam { before, key: hash(near) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::parse_markup;

    fn passes(dataset: &[&str], new: &str) -> bool {
        let dataset = dataset.iter().map(|text| parse_markup(text).unwrap()).collect_vec();
        Proofreader::new(&dataset.iter().collect_vec()).for_source(&dataset[0])(&parse_markup(new).unwrap())
    }

    #[test]
    fn faults_are_dropped_and_their_mended_forms_pass() {
        for (faulty, mended) in [
            (
                "can you tell me if the ferry will [late](state) be",
                "can you tell me if the ferry will be [late](state)",
            ),
            ("i would a cabin on [Monday](day)", "i would like a cabin on [Monday](day)"),
            ("Find me a the ferry to [Uig](port).", "Find me a ferry to [Uig](port)."),
            ("show me is there of boats on [Monday](day)", "show me the boats on [Monday](day)"),
        ] {
            assert_eq!([faulty, mended].map(|new| passes(&["hello"], new)), [false, true], "{faulty}");
        }
    }

    #[test]
    fn what_people_wrote_is_not_held_against_a_new_utterance() {
        // In the corpora, a cabin or a room is for a number of people.
        let new = "i would like a cabin for [Ann](guest)";
        assert!(!passes(&["hello"], new));
        assert!(passes(&["hello", "book a cabin for [Tom](guest)"], new));
    }
}
