//! Whether augmenting helps on a user's own data: the tagger's scores without it, with substitution and with ours.

pub mod diversity;
mod intents;
pub mod page;
pub mod scores;
pub mod text;

use anyhow::ensure;
use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::diversity::Diversity;
use self::scores::{Evaluation, Point, Run};
use crate::augment::augmenter::{Augmenter, Order};
use crate::augment::generator::Mix;
use crate::display::counted;
use crate::format::ValueList;
use crate::model::Model;
use crate::tagger::score;
use crate::utterance::Utterance;
use crate::watch::{Progress, Watch};

const FOLDS: usize = 5;
/// Folds are left out once so many utterances have been held out.
const ENOUGH_HELD_OUT: usize = 2000;
const LEAST_UTTERANCES: usize = 2 * FOLDS;
/// The curve's sizes, as fractions of the training set.
const PARTS: [usize; 4] = [8, 4, 2, 1];
/// The tagger's steps for each original utterance, and their least number.
const UPDATES: (usize, usize) = (25, 1000);

pub struct Plan<'a> {
    pub train: &'a [&'a Utterance],
    /// Those of `train` that may be augmented and drawn from.
    pub trusted: &'a FxHashSet<&'a Utterance>,
    /// Without it, `train` is cross-validated.
    pub test: Option<&'a [&'a Utterance]>,
    pub lists: &'a [ValueList],
    pub count: usize,
    pub seeds: usize,
    /// Whether smaller training sets are scored too.
    pub has_curve: bool,
    pub watch: Watch<'a>,
}

struct Fold<'a> {
    /// In a random order, so that the first few are a sample.
    train: Vec<&'a Utterance>,
    test: Vec<&'a Utterance>,
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

impl<'a> Plan<'a> {
    pub fn run(&self, model: &Model) -> anyhow::Result<Evaluation> {
        let has_slots = |utterances: &[&Utterance]| utterances.iter().any(|utterance| !utterance.slots.is_empty());
        ensure!(has_slots(self.train), "no training utterance has a slot, so there is nothing for a tagger to learn");
        ensure!(self.test.is_none_or(has_slots), "no test utterance has a slot, so there is nothing to score");
        let distinct = self.train.iter().map(|utterance| utterance.text_key()).unique().count();
        let is_enough = self.test.is_some() || distinct >= LEAST_UTTERANCES;
        ensure!(is_enough, "cross-validating takes at least {LEAST_UTTERANCES} different utterances; name a test file");

        let folds = self.folds();
        let is_scored =
            |&part: &usize| part == 1 || (self.has_curve && folds[0].train.len() / part >= LEAST_UTTERANCES);
        let parts = PARTS.into_iter().filter(is_scored).collect_vec();
        let mut curve = vec![Point::default(); parts.len()];
        for (number, (at, fold)) in itertools::iproduct!(0..parts.len(), &folds).enumerate() {
            let report = &|progress: Progress| {
                let stage = &format!("Round {} of {}: {}", number + 1, parts.len() * folds.len(), progress.stage);
                (self.watch.report)(Progress { stage, ..progress });
            };
            let train = &fold.train[..fold.train.len() / parts[at]];
            curve[at].size = curve[at].size.max(train.len());
            self.score(model, train, &fold.test, &mut curve[at], Watch { report, ..self.watch })?;
        }
        Ok(Evaluation { method: self.describe(&folds), curve })
    }

    fn folds(&self) -> Vec<Fold<'a>> {
        let fold = |mut train: Vec<&'a Utterance>, test| {
            Rng::with_seed(0).shuffle(&mut train);
            Fold { train, test }
        };
        if let Some(test) = self.test {
            return vec![fold(self.train.to_vec(), test.to_vec())];
        }
        let pick = |indices: Vec<usize>| indices.into_iter().map(|at| self.train[at]).collect();
        let folds = (0..FOLDS).map(|number| score::fold(self.train, number, FOLDS));
        let wanted = (ENOUGH_HELD_OUT * FOLDS).div_ceil(self.train.len());
        folds.take(wanted).map(|(train, test)| fold(pick(train), pick(test))).collect()
    }

    fn describe(&self, folds: &[Fold]) -> String {
        let train = counted(self.train.len(), "utterance");
        let data = match self.test {
            Some(test) => format!("Trained on {train} and tested on {}", test.len()),
            None => format!("Cross-validated on {train}, in {} of {FOLDS} folds", folds.len()),
        };
        let seeds = counted(self.seeds, "seed");
        format!("{data}, with up to {} new ones for each. Means and standard deviations are over {seeds}.", self.count)
    }

    /// Adds one fold to `point`. Nothing that augments has seen its test utterances.
    fn score(
        &self,
        model: &Model,
        train: &[&Utterance],
        test: &[&Utterance],
        point: &mut Point,
        watch: Watch,
    ) -> anyhow::Result<()> {
        let examples = train.iter().copied().filter(|utterance| self.trusted.contains(utterance)).collect_vec();
        let order =
            Order { sources: &(0..examples.len()).collect_vec(), count: self.count, seed: 0, fits: &|_, _| true };
        let mut augmenter = Augmenter::new(model, &examples, self.lists, watch);
        augmenter.paraphrase(model, order)?;
        let mixes = [None, Some(Mix::default()), Some(augmenter.decide()?.mix)];

        let updates = (UPDATES.0 * train.len()).max(UPDATES.1);
        for (scores, mix) in point.methods.iter_mut().zip(mixes) {
            scores.0.resize(self.seeds, Run::default());
            scores.0.par_iter_mut().enumerate().try_for_each(|(seed, run)| {
                let (seed, mut known) = (seed as u64, train.iter().map(|utterance| utterance.text_key()).collect());
                let made = mix.as_ref().map(|mix| augmenter.grow(mix, Order { seed, ..order }, &mut known));
                let made = made.transpose()?.unwrap_or_default();
                let all = train.iter().copied().chain(made.iter().flatten()).collect_vec();
                for (label, tally) in score::score(&all, test, updates, seed).into_iter().flatten() {
                    let total = run.by_label.entry(label).or_default();
                    *total = *total + tally;
                }
                let (right, judged) = intents::score(&all, test, updates, seed);
                run.intents = (run.intents.0 + right, run.intents.1 + judged);
                run.diversity.push(Diversity::of(train, examples.iter().copied().zip(&made)));
                anyhow::Ok(())
            })?;
        }
        Ok(())
    }
}
