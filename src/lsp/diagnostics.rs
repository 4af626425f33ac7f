//! Findings as diagnostics, and the task that publishes them.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range};

use super::snapshot::Snapshot;
use super::state::State;
use super::workspace::Scope;
use crate::check::check;
use crate::finding::{Evidence, Finding, Severity};
use crate::positions::Unit;

/// The findings of a file's dataset that lie in its document.
pub struct Checked {
    pub scope: Scope,
    pub findings: Vec<Finding>,
}

impl Checked {
    pub fn new(scope: Scope) -> Self {
        let findings = scope.with_dataset(check).swap_remove(0);
        Self { scope, findings }
    }

    pub fn diagnostic(&self, finding: &Finding, unit: Unit) -> Diagnostic {
        let related = |evidence: &Evidence| DiagnosticRelatedInformation {
            location: self.scope.members[evidence.document.unwrap_or(0)].location(&evidence.place, unit),
            message: evidence.message.clone(),
        };
        Diagnostic {
            range: self.scope.own().range(&finding.place, unit),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(finding.code.into())),
            source: Some("slotsmith".into()),
            message: finding.message.clone(),
            related_information: (!finding.evidence.is_empty()).then(|| finding.evidence.iter().map(related).collect()),
            ..Diagnostic::default()
        }
    }

    /// Those in the file itself, and not in a companion.
    pub fn own_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.place.file == 0)
    }
}

/// Checks the open files whenever anything has changed. Changes that arrive meanwhile are taken together.
pub async fn publish_forever(state: Arc<State>) {
    let mut published: FxHashMap<PathBuf, (Option<i32>, Vec<Diagnostic>)> = FxHashMap::default();
    loop {
        state.changed.notified().await;
        let mut snapshots = state.workspace.snapshots();
        published.retain(|path, _| snapshots.iter().any(|open| open.path == *path));
        // The file that is being typed in goes first.
        snapshots.sort_by_key(|open| published.get(&open.path).is_some_and(|(version, _)| *version == open.version));
        for snapshot in snapshots {
            let open = Arc::clone(&snapshot);
            let Ok(diagnostics) = state.in_background(move |state| diagnose(state, &open)).await else { continue };
            let is_current = state.workspace.snapshot(&snapshot.uri).is_some_and(|now| Arc::ptr_eq(&now, &snapshot));
            let news = (snapshot.version, diagnostics);
            let is_first = || state.unpublished.remove(&snapshot.path).is_some();
            if is_current && (is_first() || published.get(&snapshot.path) != Some(&news)) {
                state.client.publish_diagnostics(snapshot.uri.clone(), news.1.clone(), snapshot.version).await;
                published.insert(snapshot.path.clone(), news);
                state.warm_up(&snapshot);
            }
        }
    }
}

fn diagnose(state: &State, snapshot: &Snapshot) -> Vec<Diagnostic> {
    match state.workspace.read(snapshot) {
        Err(error) if !error.is_unrecognised() => {
            let message = format!("slotsmith does not read this file: {error}");
            vec![Diagnostic {
                severity: Some(DiagnosticSeverity::INFORMATION),
                ..Diagnostic::new_simple(Range::default(), message)
            }]
        }
        _ => state.check(snapshot).map_or_else(Vec::new, |checked| {
            checked.own_findings().map(|finding| checked.diagnostic(finding, state.features().unit)).collect()
        }),
    }
}
