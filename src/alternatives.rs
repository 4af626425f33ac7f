//! What the rest of a dataset says about one utterance: other wordings of its frame, and other values of a label.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::dataset::{Dataset, RecordId};
use crate::template::{Frame, Template};

#[derive(Debug)]
pub struct Alternative {
    pub template: Template,
    pub diversity: f64,
    /// Where the template first occurs.
    pub record: RecordId,
    pub occurrences: usize,
}

/// The frame's other templates, the most different first.
pub fn alternatives(dataset: Dataset, of: RecordId) -> Vec<Alternative> {
    let source = dataset.record(of);
    let (frame, own) = (Frame::of(&source.utterance), Template::of(&source.utterance));
    let mut seen: FxHashMap<Template, (RecordId, usize)> = FxHashMap::default();
    for (id, record) in dataset.feeding(source.split).filter(|(_, record)| frame.holds(&record.utterance)) {
        seen.entry(Template::of(&record.utterance)).or_insert((id, 0)).1 += 1;
    }
    seen.remove(&own);
    seen.into_iter()
        .map(|(template, (record, occurrences))| Alternative {
            diversity: own.diversity(&template),
            template,
            record,
            occurrences,
        })
        .sorted_by(|a, b| b.diversity.total_cmp(&a.diversity).then(a.record.cmp(&b.record)))
        .collect()
}

/// The label's values with their counts, the commonest first.
pub fn values<'a>(dataset: Dataset<'a>, of: RecordId, label: &str) -> Vec<(&'a str, usize)> {
    let utterances = dataset.feeding(dataset.record(of).split).map(|(_, record)| &record.utterance);
    let values = utterances.flat_map(|u| u.slots.iter().filter(|slot| slot.label == label).map(|slot| u.value(slot)));
    values.counts().into_iter().sorted_by_key(|&(value, count)| (Reverse(count), value)).collect()
}
