//! New utterances for many records of a document.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::augmenter::{Augmenter, Order};
use super::mix::Decision;
use crate::format::{Document, ValueList};
use crate::model::Model;
use crate::utterance::Utterance;
use crate::watch::Watch;

pub struct Bulk<'a> {
    pub document: &'a Document,
    /// The records to augment, in order. Generated and faulty ones among them are passed over.
    pub records: &'a [usize],
    /// Records that are neither reworded nor drawn from.
    pub doubted: &'a FxHashSet<usize>,
    /// Lists of values from other files. Those of the document itself are always used.
    pub lists: &'a [ValueList],
    /// The most new utterances for each original.
    pub count: usize,
    pub seed: u64,
    pub watch: Watch<'a>,
}

#[derive(Default)]
pub struct Augmented {
    /// Each augmented record's new utterances, ready for [`Document::insert`].
    pub additions: Vec<(usize, Vec<Utterance>)>,
    /// One for each split.
    pub decisions: Vec<Decision>,
}

impl Bulk<'_> {
    pub fn run(&self, model: &Model) -> anyhow::Result<Augmented> {
        let records = &self.document.records;
        let is_trusted = |at: &usize| records[*at].is_example() && !self.doubted.contains(at);
        let wanted = self.records.iter().copied().filter(is_trusted).collect_vec();
        let lists = [&ValueList::all_in(&self.document.files[0]).unwrap_or_default(), self.lists].concat();
        let mut known: FxHashSet<u64> = records.iter().map(|record| record.utterance.text_key()).collect();
        let mut augmented = Augmented::default();
        for split in wanted.iter().map(|&at| records[at].split).unique() {
            let feeding = (0..records.len()).filter(|at| is_trusted(at) && records[*at].split.feeds(split));
            let feeding = feeding.collect_vec();
            let examples = feeding.iter().map(|&at| &records[at].utterance).collect_vec();
            let is_source = |at: &usize| records[*at].split == split && wanted.binary_search(at).is_ok();
            let sources = &feeding.iter().positions(is_source).collect_vec();
            let fits = &|example: usize, new: &Utterance| self.document.can_hold(feeding[example], new);
            let order = Order { sources, count: self.count, seed: self.seed, fits };

            let mut augmenter = Augmenter::new(model, &examples, &lists, self.watch);
            augmenter.paraphrase(model, order)?;
            let decision = augmenter.decide()?;
            let made = augmenter.grow(&decision.mix, order, &mut known)?;
            augmented.additions.extend(sources.iter().map(|&example| feeding[example]).zip(made));
            augmented.decisions.push(decision);
        }
        Ok(augmented)
    }
}
