//! Grows a set of utterances, whatever file they are in. `augment`, the editor and `eval` all come here.

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::generator::{Generator, Mix, Seed};
use super::mix::{Decision, Trial};
use super::{Paraphraser, Request};
use crate::check::contradicted;
use crate::format::ValueList;
use crate::model::Model;
use crate::sentence::join;
use crate::template::Template;
use crate::utterance::Utterance;
use crate::watch::Watch;

/// How many wordings are asked for at most. Past that, new values vary the same wordings.
const WORDINGS: usize = 10;
/// A few more are made than wanted, to stand in for those that are dropped.
const SPARE: usize = 4;

pub struct Augmenter<'a> {
    examples: &'a [&'a Utterance],
    lists: &'a [ValueList],
    paraphraser: Paraphraser,
    generator: Generator<'a>,
    /// For each example.
    paraphrases: Vec<Vec<Utterance>>,
    watch: Watch<'a>,
}

/// What is to be made.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// Indices of examples.
    pub sources: &'a [usize],
    /// The most new utterances for each.
    pub count: usize,
    pub seed: u64,
    /// Whether a source's file can take a new utterance.
    pub fits: &'a (dyn Fn(usize, &Utterance) -> bool + Sync),
}

impl<'a> Augmenter<'a> {
    pub fn new(model: &Model, examples: &'a [&'a Utterance], lists: &'a [ValueList], watch: Watch<'a>) -> Self {
        let paraphraser = Paraphraser::new(model, examples, examples, None);
        let generator = Generator::new(examples, lists, paraphraser.is_english);
        Self { examples, lists, paraphraser, generator, paraphrases: vec![Vec::new(); examples.len()], watch }
    }

    /// Asks the model for wordings of the sources, once for those that differ only in their values.
    pub fn paraphrase(&mut self, model: &Model, order: Order) -> anyhow::Result<()> {
        let alike = order.sources.iter().copied().into_group_map_by(|&at| {
            let source = self.examples[at];
            (&source.intent, Template::of(source), source.slots.iter().map(|slot| &slot.detail).collect_vec())
        });
        let request = Request { count: order.count.min(WORDINGS), rank: None, cancelled: self.watch.cancelled };
        let finished = self.watch.counter("Paraphrasing", alike.len());
        let paraphrase = |group: Vec<usize>| {
            let fits = |new: &Utterance| (order.fits)(group[0], new);
            let found = self.paraphraser.suggest(model, self.examples[group[0]], request, &fits)?;
            finished()?;
            Ok((found.unwrap_or_default().into_iter().map(|it| it.utterance).collect_vec(), group))
        };
        let found: anyhow::Result<Vec<_>> = alike.into_values().collect_vec().into_par_iter().map(paraphrase).collect();
        for (wordings, group) in found? {
            group.into_iter().for_each(|at| self.paraphrases[at].extend_from_slice(&wordings));
        }
        Ok(())
    }

    /// Every lever that this data offers.
    pub fn everything(&self) -> Decision {
        let sources = self.generator.values.sources().map(|(label, sources)| (label.to_owned(), sources));
        let mut decision = Decision { value_sources: sources.collect(), ..Decision::default() };
        decision.had_paraphrases = self.paraphrases.iter().any(|wordings| !wordings.is_empty());
        decision.mix = Mix {
            paraphrases: decision.had_paraphrases,
            combinations: !self.paraphraser.is_prose,
            new_values: decision.value_sources.keys().cloned().collect(),
        };
        decision
    }

    pub fn decide(&self) -> anyhow::Result<Decision> {
        let seeds = &(0..self.examples.len()).map(|at| self.seed(at)).collect_vec();
        Trial { seeds, lists: self.lists, is_english: self.paraphraser.is_english, watch: self.watch }
            .decide(self.everything())
    }

    /// Each source's new utterances. Their texts differ from each other and from those `known`, which they join.
    pub fn grow(&self, mix: &Mix, order: Order, known: &mut FxHashSet<u64>) -> anyhow::Result<Vec<Vec<Utterance>>> {
        let finished = self.watch.counter("Writing", order.sources.len());
        let make = |&at: &usize| {
            let source = self.examples[at];
            let (is_labelled_well, reads_well) =
                (self.paraphraser.screen.for_source(source), self.paraphraser.reads_well(source));
            let is_sound = |new: &Utterance| is_labelled_well(new) && reads_well(new);
            let random = Rng::with_seed(join(order.seed, source.text_key() ^ at as u64));
            let made = self.generator.generate(self.seed(at), mix, order.count + SPARE, is_sound, random);
            let made = made.filter(|new| !known.contains(&new.text_key()) && (order.fits)(at, new));
            finished().map(|()| made.take(order.count + SPARE).collect_vec())
        };
        let mut made = order.sources.par_iter().map(make).collect::<anyhow::Result<Vec<_>>>()?;
        // A drawn value may have another label in its new context, as a city and a state of one name have.
        let mut is_contradicted = contradicted(self.examples, &made.iter().flatten().collect_vec()).into_iter();
        for own in &mut made {
            own.retain(|_| is_contradicted.next() == Some(false));
            *own = own.drain(..).filter(|new| known.insert(new.text_key())).take(order.count).collect();
        }
        Ok(made)
    }

    fn seed(&self, at: usize) -> Seed<'_> {
        Seed { utterance: self.examples[at], paraphrases: &self.paraphrases[at] }
    }
}
