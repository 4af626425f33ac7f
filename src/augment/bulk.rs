//! New utterances for a whole document: paraphrases with their values drawn again.

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::refill::Values;
use super::{Paraphraser, Request};
use crate::check::contradicted;
use crate::format::Document;
use crate::model::Model;
use crate::template::Template;
use crate::utterance::Utterance;

/// How many wordings are asked for at most. Past that, new values vary the same wordings.
const WORDINGS: usize = 10;
/// How many draws of values each new utterance is worth.
const ATTEMPTS: usize = 4;

pub struct Bulk<'a> {
    pub document: &'a Document,
    /// Records that are neither reworded nor drawn from.
    pub doubted: &'a FxHashSet<usize>,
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
        let trusted =
            (0..records.len()).filter(|at| records[*at].can_augment && !self.doubted.contains(at)).collect_vec();
        (self.progress)(records.len() - trusted.len());
        let mut known: FxHashSet<u64> = records.iter().map(|record| record.utterance.text_key()).collect();
        let mut random = Rng::with_seed(self.seed);
        let mut additions: Vec<(usize, Vec<Utterance>)> = Vec::new();
        for split in trusted.iter().map(|&record| records[record].split).unique() {
            let feeds = |record: &&usize| records[**record].split.feeds(split);
            let examples = trusted.iter().filter(feeds).map(|&record| &records[record].utterance).collect_vec();
            let sources = trusted.iter().copied().filter(|&record| records[record].split == split).collect_vec();
            let paraphraser = Paraphraser::new(model, &examples, &examples, None);
            let wordings = self.wordings(model, &paraphraser, &sources)?;
            let values = Values::new(&examples);
            for source in sources {
                let (own, passes) =
                    (&records[source].utterance, paraphraser.screen.for_source(&records[source].utterance));
                let templates = wordings[&source].iter().chain([own]).cycle().take(ATTEMPTS * self.count);
                let drawn = templates.map(|template| values.refill(template, &mut random));
                let new = drawn
                    .filter(|new| passes(new) && self.document.can_hold(source, new) && known.insert(new.text_key()));
                additions.push((source, new.take(self.count).collect()));
            }
        }
        // A drawn value may have another label in its new context, as a city and a state of one name have.
        let old = trusted.iter().map(|&record| &records[record].utterance).collect_vec();
        let mut is_contradicted =
            contradicted(&old, &additions.iter().flat_map(|(_, new)| new).collect_vec()).into_iter();
        for (_, new) in &mut additions {
            new.retain(|_| is_contradicted.next() == Some(false));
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
}
