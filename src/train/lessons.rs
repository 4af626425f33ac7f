//! What a dataset teaches: its ranked pairs, with more from crossing its utterances, and some that are held back.

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::augment::recombine::Recombiner;
use crate::pairs::{Pair, Sampling, pairs};
use crate::sampling::spread;
use crate::sentence::hash;
use crate::template::{Frame, Template};
use crate::utterance::Utterance;

const MOST_UTTERANCES: usize = 3000;
/// One template in so many is held back.
const HELD_BACK: u64 = 8;
/// Each utterance is crossed so often, for at most so many other wordings of its frame.
const CROSSINGS: (usize, usize) = (60, 5);
const SAMPLING: Sampling = Sampling { sample: 10, min_closeness: 0.5 };

pub struct Lessons<'a> {
    /// People's utterances.
    taught: Vec<&'a Utterance>,
    held_back: Vec<&'a Utterance>,
    /// Wordings that give a frame with one utterance something to be paired with.
    crossed: Vec<Utterance>,
    crossed_with_held_back: Vec<Utterance>,
}

impl<'a> Lessons<'a> {
    pub fn new(utterances: &[&'a Utterance], is_english: bool) -> Self {
        let distinct = utterances.iter().copied().unique_by(|it| (Frame::of(it), Template::of(it))).collect_vec();
        let sample = spread(&distinct, MOST_UTTERANCES);
        let has_spare = distinct.len() >= 2 * HELD_BACK as usize;
        let (held_back, taught): (Vec<_>, Vec<_>) =
            sample.partition(|it| has_spare && (hash(Template::of(it)) >> 32).is_multiple_of(HELD_BACK));

        let (recombiner, mut random) = (Recombiner::new(&taught, is_english), Rng::with_seed(0));
        let mut known: FxHashSet<Template> = distinct.iter().map(|it| Template::of(it)).collect();
        let [crossed, crossed_with_held_back] = [&taught, &held_back].map(|sources| {
            let mut crossed = Vec::new();
            for source in sources {
                let made = (0..CROSSINGS.0).filter_map(|_| recombiner.cross(source, &mut random));
                let frame = Frame::of(source);
                crossed
                    .extend(made.filter(|new| frame.holds(new) && known.insert(Template::of(new))).take(CROSSINGS.1));
            }
            crossed
        });
        Self { taught, held_back, crossed, crossed_with_held_back }
    }

    pub fn utterances(&self) -> Vec<&Utterance> {
        self.taught.iter().copied().chain(&self.crossed).collect()
    }

    pub fn pairs(&self) -> Vec<Pair<'_>> {
        pairs(&self.utterances(), SAMPLING)
    }

    /// Those whose target is a person's wording that training does not see.
    pub fn held_back_pairs(&self) -> Vec<Pair<'_>> {
        let all = [&self.held_back[..], &self.taught].concat().into_iter().chain(&self.crossed_with_held_back);
        let held_back: FxHashSet<&Utterance> = self.held_back.iter().copied().collect();
        pairs(&all.collect_vec(), SAMPLING).into_iter().filter(|pair| held_back.contains(pair.target)).collect()
    }
}
