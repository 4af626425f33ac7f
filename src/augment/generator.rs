//! Makes one source's new utterances from its wordings, other utterances' slots, and values.

use std::collections::BTreeSet;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::recombine::Recombiner;
use super::values::Values;
use crate::format::ValueList;
use crate::utterance::Utterance;

/// How many tries each new utterance is worth.
const ATTEMPTS: usize = 4;
/// The share of new utterances that start from a paraphrase.
const REWORDED: f32 = 0.6;
/// How often a wording is crossed with other utterances is drawn from these.
const CROSSINGS: [usize; 5] = [0, 0, 1, 1, 2];
/// The shares that then get one more phrase, and two phrases the other way round.
const EXTENDED: f32 = 0.3;
const REORDERED: f32 = 0.3;

/// Which levers are pulled. The default is plain substitution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    pub paraphrases: bool,
    pub combinations: bool,
    /// The labels that get values beyond their own.
    pub new_values: BTreeSet<String>,
}

pub struct Generator<'a> {
    pub values: Values<'a>,
    recombiner: Recombiner<'a>,
}

/// A person's utterance, with what the model made of it.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub utterance: &'a Utterance,
    pub paraphrases: &'a [Utterance],
}

impl<'a> Generator<'a> {
    pub fn new(examples: &[&'a Utterance], lists: &[ValueList], is_english: bool) -> Self {
        Self { values: Values::new(examples, lists, is_english), recombiner: Recombiner::new(examples, is_english) }
    }

    /// Different utterances, of which up to `count` are wanted. A new combination of slots has to be `sound`.
    pub fn generate(
        &self,
        seed: Seed,
        mix: &Mix,
        count: usize,
        sound: impl Fn(&Utterance) -> bool,
        mut random: Rng,
    ) -> impl Iterator<Item = Utterance> {
        let mut paraphrases = seed.paraphrases.iter().filter(|_| mix.paraphrases).cycle();
        let mut seen = FxHashSet::from_iter([seed.utterance.text_key()]);
        (0..ATTEMPTS * count).filter_map(move |_| {
            let reworded = (random.f32() < REWORDED).then(|| paraphrases.next()).flatten();
            let wording = reworded.unwrap_or(seed.utterance);
            let crossed = mix.combinations.then(|| self.recombine(wording, &mut random)).flatten().filter(&sound);
            let takes_new = |label: &str| mix.new_values.contains(label);
            let new = self.values.refill(crossed.as_ref().unwrap_or(wording), takes_new, &mut random);
            seen.insert(new.text_key()).then_some(new)
        })
    }

    fn recombine(&self, wording: &Utterance, random: &mut Rng) -> Option<Utterance> {
        let mut made = None;
        for _ in 0..CROSSINGS[random.usize(..CROSSINGS.len())] {
            made = self.recombiner.cross(made.as_ref().unwrap_or(wording), random).or(made);
        }
        if random.f32() < EXTENDED {
            made = self.recombiner.extend(made.as_ref().unwrap_or(wording), random).or(made);
        }
        if random.f32() < REORDERED {
            made = self.recombiner.reorder(made.as_ref().unwrap_or(wording), random).or(made);
        }
        made
    }
}
