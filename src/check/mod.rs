//! Finds labels that disagree with the rest of their dataset. Readers find the faults in a file's structure.

pub mod catalogue;
mod fixes;
mod labels;
mod names;
mod same_text;
mod screen;
pub mod suspects;
mod variations;
mod verdicts;
mod weights;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::fixes::safe_edits;
pub use self::screen::{Screen, contradicted};
pub use self::verdicts::Verdicts;
use crate::dataset::{Dataset, RecordId};
use crate::finding::{Evidence, Finding, Place, Severity};
use crate::format::{Document, Record};
use crate::sentence::{Sentence, overlap};

/// From this score on, a label is more likely wrong than right.
pub const WARNING_SCORE: f32 = 0.5;
/// Weaker suspects than this are only shown when asked for.
pub const HINT_SCORE: f32 = 0.3;
/// How many other occurrences a finding links to.
const EVIDENCE: usize = 3;

/// A dataset's records without structural faults, ready to be compared.
pub struct Checker<'a> {
    dataset: Dataset<'a>,
    ids: Vec<RecordId>,
    /// People's come first. The rest are generated: they are checked, but are no evidence.
    sentences: Vec<Sentence<'a>>,
    by_people: usize,
}

/// A finding in the sentence with this index.
type Found = (usize, Finding);

impl<'a> Checker<'a> {
    pub fn new(dataset: Dataset<'a>) -> Self {
        let sound = dataset.records().filter(|(_, record)| record.can_augment).map(|(id, _)| id);
        let (mut ids, generated): (Vec<_>, Vec<_>) = sound.partition(|&id| !dataset.record(id).is_generated);
        let by_people = ids.len();
        ids.extend(generated);
        let sentences = ids.par_iter().map(|&id| Sentence::new(&dataset.record(id).utterance)).collect();
        Self { dataset, ids, sentences, by_people }
    }

    /// Cross-validates the tagger, which is the slow part of a check.
    pub fn verdicts(&self) -> Verdicts {
        Verdicts::of_sentences(&self.sentences, self.by_people)
    }

    /// Each document's findings, in the order of its files. Suspects that score less than `floor` are left out.
    pub fn findings(&self, verdicts: &Verdicts, floor: f32) -> Vec<Vec<Finding>> {
        let ((mut found, misspelt), doubted) = rayon::join(
            || (same_text::check(self), names::check(self, floor)),
            || labels::check(self, verdicts, floor),
        );
        // One mistake gives one finding, from the check that explains it best.
        found.retain(|(sentence, finding)| !is_explained(*sentence, finding, &misspelt));
        found.extend(misspelt);
        found.sort_by_key(|&(sentence, _)| sentence);
        let doubted =
            doubted.into_iter().filter(|(sentence, finding)| !is_explained(*sentence, finding, &found)).collect_vec();

        let mut findings = self.dataset.documents.iter().map(|document| document.problems.clone()).collect_vec();
        for (sentence, finding) in found.into_iter().chain(doubted) {
            let RecordId { document, record } = self.ids[sentence];
            findings[document].push(Finding { record: Some(record), ..finding });
        }
        for findings in &mut findings {
            findings.sort_by_key(|finding| (finding.place.file, finding.place.range.start));
        }
        findings
    }

    fn record(&self, sentence: usize) -> &'a Record {
        self.dataset.record(self.ids[sentence])
    }

    /// The sentence's document, and its record's index there.
    fn home(&self, sentence: usize) -> (&'a Document, usize) {
        (self.dataset.documents[self.ids[sentence].document], self.ids[sentence].record)
    }

    fn evidence(&self, of: usize, others: impl Iterator<Item = (usize, Place)>, message: &str) -> Vec<Evidence> {
        let link = |(other, place): (usize, Place)| Evidence {
            document: Some(self.ids[other].document).filter(|&document| document != self.ids[of].document),
            place,
            message: message.to_owned(),
        };
        others.take(EVIDENCE).map(link).collect()
    }
}

/// Whether one of `better`, which is sorted by sentence, is about the same mistake.
fn is_explained(sentence: usize, finding: &Finding, better: &[Found]) -> bool {
    let own = better[better.partition_point(|&(other, _)| other < sentence)..].iter();
    own.take_while(|&&(other, _)| other == sentence).any(|(_, other)| match (&other.doubted, &finding.doubted) {
        _ if other.severity != Severity::Warning || [other.code, finding.code].contains(&catalogue::TEST_LEAK) => false,
        (Some(one), Some(two)) => overlap(one, two),
        _ => true,
    })
}

/// The records whose labels are probably wrong, and so are not safe to multiply.
pub fn doubted_records(findings: &[Finding]) -> FxHashSet<usize> {
    let doubts = findings.iter().filter(|it| catalogue::is_judgement(it.code) && it.score >= WARNING_SCORE);
    doubts.filter_map(|finding| finding.record).collect()
}

fn severity_of(score: f32) -> Severity {
    if score >= WARNING_SCORE { Severity::Warning } else { Severity::Hint }
}
