//! Offering fixes, and applying many at once.

use std::collections::BTreeMap;

use crate::finding::{Edit, Finding, Fix};

/// The edits of the fixes that cannot change meaning, less any fix that touches an earlier one.
pub fn safe_edits(findings: &[Finding]) -> Vec<Edit> {
    let fixes = findings.iter().filter_map(|finding| finding.fixes.iter().find(|fix| fix.safe));
    let mut taken: BTreeMap<(usize, usize), &Edit> = BTreeMap::new();
    for fix in fixes {
        let touches_another = |Edit { place, .. }: &Edit| {
            let last = taken.range((place.file, 0)..=(place.file, place.range.end)).next_back();
            last.is_some_and(|(_, other)| other.place.range.end >= place.range.start)
        };
        if !fix.edits.iter().any(touches_another) {
            taken.extend(fix.edits.iter().map(|edit| ((edit.place.file, edit.place.range.start), edit)));
        }
    }
    taken.into_values().cloned().collect()
}

/// A fix that only the user can judge, if the format allows it.
pub fn offer(title: impl Into<String>, edits: Option<Vec<Edit>>) -> Option<Fix> {
    edits.map(|edits| Fix { title: title.into(), edits, safe: false })
}
