//! Finds labels that disagree with each other. Readers find the faults in a file's structure.

mod same_text;
mod same_value;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::same_text::text_key;
use crate::dataset::{Dataset, RecordId};
use crate::finding::{Edit, Evidence, Finding, Fix, Place, Severity};
use crate::format::Document;

/// How many other occurrences a finding links to.
const EVIDENCE: usize = 5;

/// Each document's findings, in the order of its files.
pub fn check(dataset: Dataset) -> Vec<Vec<Finding>> {
    let mut findings = dataset.documents.iter().map(|document| document.problems.clone()).collect_vec();
    let (by_text, by_value) = rayon::join(|| same_text::check(dataset), || same_value::check(dataset));
    // One mistake gives one finding, and a record with a structural fault may only have been misread.
    let explained: FxHashSet<RecordId> = by_text.iter().map(|&(id, _)| id).collect();
    let by_value = by_value.into_iter().filter(|(id, _)| !explained.contains(id));
    for (id, finding) in by_text.into_iter().chain(by_value) {
        findings[id.document].push(Finding { record: Some(id.record), ..finding });
    }
    for findings in &mut findings {
        findings.sort_by_key(|finding| (finding.place.file, finding.place.range.start));
    }
    findings
}

/// The records that are safe to multiply: those with no error or warning.
pub fn trusted_records(document: &Document) -> Vec<usize> {
    let findings = check(Dataset { documents: &[document] }).swap_remove(0);
    let serious = findings.iter().filter(|finding| finding.severity <= Severity::Warning);
    let doubted: FxHashSet<usize> = serious.filter_map(|finding| finding.record).collect();
    (0..document.records.len())
        .filter(|record| document.records[*record].can_augment && !doubted.contains(record))
        .collect()
}

/// The edits of the fixes that cannot change meaning, less any fix that touches an earlier one.
pub fn safe_edits(findings: &[Finding]) -> Vec<Edit> {
    let fixes = findings.iter().filter_map(|finding| finding.fixes.iter().find(|fix| fix.safe));
    let mut taken = std::collections::BTreeMap::new();
    for fix in fixes {
        let touches_another = |Edit { place, .. }: &Edit| {
            let last = taken.range((place.file, 0)..=(place.file, place.range.end)).next_back();
            last.is_some_and(|(_, other): (_, &&Edit)| other.place.range.end >= place.range.start)
        };
        if !fix.edits.iter().any(touches_another) {
            taken.extend(fix.edits.iter().map(|edit| ((edit.place.file, edit.place.range.start), edit)));
        }
    }
    taken.into_values().cloned().collect()
}

fn evidence(of: RecordId, others: impl Iterator<Item = (RecordId, Place)>, message: &str) -> Vec<Evidence> {
    let link = |(other, place): (RecordId, Place)| Evidence {
        document: (other.document != of.document).then_some(other.document),
        place,
        message: message.to_owned(),
    };
    others.take(EVIDENCE).map(link).collect()
}

/// A fix that only the user can judge, if the format allows it.
fn offer(title: String, edits: Option<Vec<Edit>>) -> Option<Fix> {
    edits.map(|edits| Fix { title, edits, safe: false })
}
