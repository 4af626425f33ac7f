//! A dataset's intents, labels and frames, and how varied their wordings are.

mod frames;
mod text;

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use ropey::Rope;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use self::frames::{ENOUGH_WORDINGS, Group, groups};
pub use self::frames::{ThinFrame, thin_frames};
use crate::dataset::Dataset;
use crate::format::Split;
use crate::template::Template;

/// How many of a frame's wordings are compared with each other.
const COMPARED: usize = 16;
/// Comparing takes the product of two lengths, so only this many words of a document count.
const COMPARED_WORDS: usize = 200;

#[derive(Serialize)]
pub struct Stats<'a> {
    pub files: usize,
    /// Test and validation utterances, which the other figures leave out.
    pub held_out: usize,
    #[serde(flatten)]
    pub total: Summary,
    pub intents: Vec<IntentStats<'a>>,
    pub labels: Vec<LabelStats<'a>>,
    /// The thinnest first.
    pub frames: Vec<FrameStats<'a>>,
}

#[derive(Serialize)]
pub struct Summary {
    pub utterances: usize,
    pub wordings: usize,
    pub frame_count: usize,
    pub thin_frames: usize,
    /// The mean over the frames that have more than one wording.
    pub diversity: Option<f64>,
}

#[derive(Serialize)]
pub struct IntentStats<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Serialize)]
pub struct LabelStats<'a> {
    pub name: &'a str,
    pub spans: usize,
    pub values: usize,
}

#[derive(Serialize)]
pub struct FrameStats<'a> {
    pub intent: Option<&'a str>,
    pub labels: Vec<&'a str>,
    pub utterances: usize,
    pub wordings: usize,
    /// The mean score of its wordings against each other.
    pub diversity: Option<f64>,
    /// Where its first utterance is.
    pub path: String,
    pub line: usize,
}

impl<'a> Stats<'a> {
    /// Of the training data or, if there is none, of everything. `paths` has the name to show for each document.
    pub fn of(dataset: Dataset<'a>, paths: &[String]) -> Self {
        let has_training_data = dataset.feeding(Split::Train).next().is_some();
        let records = || dataset.records().filter(|(_, record)| !has_training_data || record.split == Split::Train);
        let texts = dataset.documents.iter().map(|document| Rope::from_str(&document.files[0].text)).collect_vec();
        let describe = |group: Group<'a>| {
            let (first, wordings) = (group.records[0], group.wordings(dataset).collect_vec());
            FrameStats {
                utterances: group.records.len(),
                wordings: wordings.len(),
                diversity: mean_diversity(&wordings),
                path: paths[first.document].clone(),
                line: texts[first.document].byte_to_line(dataset.record(first).range().start) + 1,
                intent: group.frame.intent,
                labels: group.frame.labels,
            }
        };
        let mut frames: Vec<FrameStats> = groups(records()).into_par_iter().map(describe).collect();
        frames.sort_by_key(|frame| (frame.wordings, Reverse(frame.utterances)));

        let by_intent = frames.iter().filter_map(|frame| Some((frame.intent?, frame))).into_group_map();
        let intents = by_intent.into_iter().map(|(name, frames)| IntentStats { name, summary: Summary::of(&frames) });
        let intents = intents.sorted_by_key(|intent| (Reverse(intent.summary.utterances), intent.name)).collect();

        let mut by_label: FxHashMap<&str, (usize, FxHashSet<&str>)> = FxHashMap::default();
        for utterance in records().map(|(_, record)| &record.utterance) {
            for slot in &utterance.slots {
                let (spans, values) = by_label.entry(&slot.label).or_default();
                *spans += 1;
                values.insert(utterance.value(slot));
            }
        }
        let labels =
            by_label.into_iter().map(|(name, (spans, values))| LabelStats { name, spans, values: values.len() });
        let labels = labels.sorted_by_key(|label| (Reverse(label.spans), label.name)).collect();

        let total = Summary::of(&frames.iter().collect_vec());
        let held_out = dataset.records().count() - total.utterances;
        Self { files: dataset.documents.len(), held_out, total, intents, labels, frames }
    }
}

impl Summary {
    fn of(frames: &[&FrameStats]) -> Self {
        Self {
            utterances: frames.iter().map(|frame| frame.utterances).sum(),
            wordings: frames.iter().map(|frame| frame.wordings).sum(),
            frame_count: frames.len(),
            thin_frames: frames.iter().filter(|frame| frame.wordings < ENOUGH_WORDINGS).count(),
            diversity: mean(frames.iter().filter_map(|frame| frame.diversity)),
        }
    }
}

fn mean_diversity(wordings: &[Template]) -> Option<f64> {
    let sample = wordings.iter().step_by(wordings.len().div_ceil(COMPARED).max(1));
    let sample = sample.map(|wording| Template(wording.0.iter().take(COMPARED_WORDS).cloned().collect())).collect_vec();
    mean(sample.iter().array_combinations().flat_map(|[one, other]| [one.diversity(other), other.diversity(one)]))
}

fn mean(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = numbers.fold((0.0, 0), |(sum, count), number| (sum + number, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
