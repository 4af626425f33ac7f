//! Chooses the levers for one dataset by cross-validating the tagger on it.
//!
//! A few hundred utterances cannot show a gain of a point, so every lever starts in, and is taken out when the
//! held-out utterances speak against it.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;

use super::generator::{Generator, Mix, Seed};
use crate::display::plain;
use crate::format::ValueList;
use crate::sampling::spread;
use crate::tagger::score::{self, ByLabel, Tally};
use crate::watch::Watch;

const FOLDS: usize = 5;
/// Fewer utterances than this say nothing, and more than that only take longer.
const SAMPLE: (usize, usize) = (30, 800);
/// About how many utterances each tagger learns from at most.
const TRAINED_ON: usize = 2500;
/// Its steps for each original utterance, and their greatest number.
const UPDATES: (usize, usize) = (15, 4000);
/// By how many standard errors a mix has to make more mistakes than another to lose.
const SIGNIFICANT: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub mix: Mix,
    /// For each label that could get new values, where they would come from.
    pub value_sources: BTreeMap<String, Vec<String>>,
    /// Whether there were any paraphrases to try.
    pub had_paraphrases: bool,
    /// The cross-validated F1 of substitution and of the mix. None with too few utterances.
    pub scores: Option<(f64, f64)>,
}

pub struct Trial<'a> {
    pub seeds: &'a [Seed<'a>],
    pub lists: &'a [ValueList],
    pub is_english: bool,
    pub watch: Watch<'a>,
}

/// The held-out utterances' tallies under one mix.
struct Outcome(Vec<ByLabel>);

impl Outcome {
    fn f1(&self) -> f64 {
        self.0.iter().flat_map(ByLabel::values).copied().sum::<Tally>().f1()
    }

    /// A paired test on each utterance's mistakes, with one label or with all.
    fn loses_to(&self, other: &Self, label: Option<&str>) -> bool {
        let errors = |tallies: &ByLabel| {
            let counted = tallies.iter().filter(|(own, _)| label.is_none_or(|label| label == *own));
            counted.map(|(_, tally)| tally.errors() as f64).sum::<f64>()
        };
        let differences = self.0.iter().zip(&other.0).map(|(own, other)| errors(own) - errors(other)).collect_vec();
        differences.iter().sum::<f64>() > SIGNIFICANT * differences.iter().map(|it| it * it).sum::<f64>().sqrt()
    }
}

impl Trial<'_> {
    /// Takes the levers of `offered` that the data does not speak against.
    pub fn decide(&self, offered: Decision) -> anyhow::Result<Decision> {
        let seeds = spread(self.seeds, SAMPLE.1).collect_vec();
        let full = &offered.mix;
        if seeds.len() < SAMPLE.0 || seeds.iter().all(|seed| seed.utterance.slots.is_empty()) {
            return Ok(offered);
        }
        let mixes = [
            Mix::default(),
            full.clone(),
            Mix { paraphrases: false, ..full.clone() },
            Mix { combinations: false, ..full.clone() },
            Mix { new_values: Default::default(), ..full.clone() },
        ];
        let [floor, all, unworded, uncombined, own_values] = self.outcomes(&seeds, &mixes)?;
        let helps = |label: &&String| !all.loses_to(&own_values, Some(label));
        let mix = Mix {
            paraphrases: full.paraphrases && !all.loses_to(&unworded, None),
            combinations: full.combinations && !all.loses_to(&uncombined, None),
            new_values: full.new_values.iter().filter(helps).cloned().collect(),
        };
        let [chosen] = if mix == *full { [all] } else { self.outcomes(&seeds, std::array::from_ref(&mix))? };
        Ok(match chosen.loses_to(&floor, None) {
            true => Decision { mix: Mix::default(), scores: Some((floor.f1(), floor.f1())), ..offered },
            false => Decision { mix, scores: Some((floor.f1(), chosen.f1())), ..offered },
        })
    }

    fn outcomes<const N: usize>(&self, seeds: &[Seed], mixes: &[Mix; N]) -> anyhow::Result<[Outcome; N]> {
        let utterances = seeds.iter().map(|seed| seed.utterance).collect_vec();
        let count = (TRAINED_ON / seeds.len()).clamp(3, 10);
        let updates = (UPDATES.0 * seeds.len()).min(UPDATES.1);
        let finished = self.watch.counter("Choosing the mix", FOLDS * N);
        let run = |number: usize| {
            let (kept, held_out) = score::fold(&utterances, number, FOLDS);
            let [examples, test] = [&kept, &held_out].map(|part| part.iter().map(|&at| utterances[at]).collect_vec());
            let generator = Generator::new(&examples, self.lists, self.is_english);
            let try_mix = |mix: &Mix| {
                let grow = |&at: &usize| generator.generate(seeds[at], mix, count, |_| true, Rng::with_seed(at as u64));
                let made = kept.iter().flat_map(|at| grow(at).take(count)).collect_vec();
                let tallies = score::score(&examples.iter().copied().chain(&made).collect_vec(), &test, updates, 0);
                finished().map(|()| tallies)
            };
            mixes.par_iter().map(try_mix).collect::<anyhow::Result<Vec<_>>>()
        };
        let folds = (0..FOLDS).into_par_iter().map(run).collect::<anyhow::Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|mix| Outcome(folds.iter().flat_map(|fold| fold[mix].clone()).collect())))
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = |is_used| if is_used { "used" } else { "left out, since the tagger did worse with them" };
        let paraphrases = if self.had_paraphrases { verdict(self.mix.paraphrases) } else { "none were found" };
        writeln!(out, "paraphrases: {paraphrases}")?;
        writeln!(out, "new slot combinations: {}", verdict(self.mix.combinations))?;
        for (label, sources) in &self.value_sources {
            let sources = if self.mix.new_values.contains(label) { &sources.join(", ") } else { verdict(false) };
            writeln!(out, "new values for {}: {}", plain(label), plain(sources))?;
        }
        match self.scores {
            Some((floor, own)) => write!(out, "cross-validated F1: {own:.1}, and {floor:.1} with substitution alone"),
            None => write!(out, "too few labelled utterances to cross-validate this mix"),
        }
    }
}
