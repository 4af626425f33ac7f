//! Records grouped by frame, and which frames have too few wordings.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::dataset::{Dataset, RecordId};
use crate::format::{Record, Split};
use crate::template::{Frame, Template};

/// A frame with fewer wordings than this is thin.
pub const ENOUGH_WORDINGS: usize = 4;

pub struct Group<'a> {
    pub frame: Frame<'a>,
    pub records: Vec<RecordId>,
}

impl Group<'_> {
    /// Its distinct templates.
    pub fn wordings(&self, dataset: Dataset) -> impl Iterator<Item = Template> {
        self.records.iter().map(move |&id| Template::of(&dataset.record(id).utterance)).unique()
    }
}

/// In the order of each frame's first record.
pub fn groups<'a>(records: impl Iterator<Item = (RecordId, &'a Record)>) -> Vec<Group<'a>> {
    let mut by_frame: FxHashMap<Frame, Vec<RecordId>> = FxHashMap::default();
    for (id, record) in records {
        by_frame.entry(Frame::of(&record.utterance)).or_default().push(id);
    }
    let groups = by_frame.into_iter().map(|(frame, records)| Group { frame, records });
    groups.sorted_unstable_by_key(|group| group.records[0]).collect()
}

#[derive(Debug, PartialEq, Eq)]
pub struct ThinFrame {
    /// Its first record that can be augmented.
    pub record: usize,
    pub wordings: usize,
}

/// The thin frames of the training data that the dataset's first document has a part in.
pub fn thin_frames(dataset: Dataset) -> Vec<ThinFrame> {
    let thin = |group: Group| {
        let own = group.records.iter().take_while(|id| id.document == 0).find(|&&id| dataset.record(id).can_augment)?;
        let wordings = group.wordings(dataset).take(ENOUGH_WORDINGS).count();
        (wordings < ENOUGH_WORDINGS).then_some(ThinFrame { record: own.record, wordings })
    };
    groups(dataset.feeding(Split::Train)).into_iter().filter_map(thin).sorted_by_key(|thin| thin.record).collect()
}
