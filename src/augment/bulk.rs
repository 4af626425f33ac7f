//! New utterances for a whole document: paraphrases with their values drawn again.

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::refill::Values;
use super::{Paraphraser, Request};
use crate::check;
use crate::format::{Document, Split};
use crate::model::Model;
use crate::template::Template;
use crate::utterance::Utterance;

/// How many wordings are asked for at most. Past that, new values vary the same wordings.
const WORDINGS: usize = 10;
/// How many draws of values each new utterance is worth.
const ATTEMPTS: usize = 4;

pub struct Bulk<'a> {
    pub document: &'a Document,
    /// The most new utterances for each original.
    pub count: usize,
    pub seed: u64,
    /// Told how many records were just finished.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl Bulk<'_> {
    /// Each record's new utterances, ready for [`Document::insert`].
    pub fn run(&self, model: &Model) -> anyhow::Result<Vec<(usize, Vec<Utterance>)>> {
        let records = &self.document.records;
        let trusted = check::trusted_records(self.document);
        (self.progress)(records.len() - trusted.len());
        let mut known: FxHashSet<String> = records.iter().map(|record| check::text_key(&record.utterance)).collect();
        let mut random = Rng::with_seed(self.seed);
        let mut additions = Vec::new();
        for split in trusted.iter().map(|&record| records[record].split).unique() {
            let feeds = |record: &&usize| [split, Split::Train].contains(&records[**record].split);
            let examples = trusted.iter().filter(feeds).map(|&record| &records[record].utterance).collect_vec();
            let sources = trusted.iter().copied().filter(|&record| records[record].split == split).collect_vec();
            let wordings = self.wordings(model, &Paraphraser::new(model, &examples, &examples), &sources)?;
            let values = Values::new(&examples);
            for source in sources {
                additions.push((source, self.realise(source, &wordings[&source], &values, &mut random, &mut known)));
            }
        }
        Ok(additions)
    }

    /// The paraphrases of each source. The model runs once for those that differ only in their values.
    fn wordings(
        &self,
        model: &Model,
        paraphraser: &Paraphraser,
        sources: &[usize],
    ) -> anyhow::Result<FxHashMap<usize, Vec<Utterance>>> {
        let utterance = |record: usize| &self.document.records[record].utterance;
        let alike = sources.iter().copied().into_group_map_by(|&record| {
            let source = utterance(record);
            (&source.intent, Template::of(source), source.slots.iter().map(|slot| &slot.detail).collect_vec())
        });
        let paraphrase = |records: Vec<usize>| {
            let request = Request { count: self.count.min(WORDINGS), rank: None, cancelled: None };
            let found = paraphraser.suggest_for_record(model, self.document, records[0], request)?.unwrap_or_default();
            let wordings = found.into_iter().map(|suggestion| suggestion.utterance).collect_vec();
            (self.progress)(records.len());
            Ok(records.into_iter().map(|record| (record, wordings.clone())).collect_vec())
        };
        let found: anyhow::Result<Vec<_>> = alike.into_values().collect_vec().into_par_iter().map(paraphrase).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    fn realise(
        &self,
        source: usize,
        wordings: &[Utterance],
        values: &Values,
        random: &mut Rng,
        known: &mut FxHashSet<String>,
    ) -> Vec<Utterance> {
        let templates = wordings.iter().chain([&self.document.records[source].utterance]).cycle();
        templates
            .take(ATTEMPTS * self.count)
            .map(|template| values.refill(template, random))
            .filter(|new| self.document.can_hold(source, new) && known.insert(check::text_key(new)))
            .take(self.count)
            .collect()
    }
}
