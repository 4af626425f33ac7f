//! Findings as diagnostics, and the task that publishes them.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use super::judge::Judged;
use super::snapshot::Snapshot;
use super::state::State;
use super::workspace::Scope;
use crate::check::{Checker, HINT_SCORE, Verdicts};
use crate::finding::{Evidence, Finding, Severity};
use crate::positions::Unit;
use crate::project::Project;

/// The findings of a file's dataset that lie in its document.
pub struct Checked {
    pub scope: Scope,
    pub findings: Vec<Finding>,
    judged: Option<Arc<Judged>>,
    project: Arc<Project>,
}

impl Checked {
    /// Works the findings out, unless `last` was made from the same inputs.
    pub fn new(scope: Scope, judged: Option<Arc<Judged>>, project: Arc<Project>, last: Option<Arc<Self>>) -> Arc<Self> {
        let address = |judged: &Option<Arc<Judged>>| judged.as_ref().map(Arc::as_ptr);
        let is_same = |last: &Arc<Self>| {
            last.scope.is(&scope) && address(&last.judged) == address(&judged) && Arc::ptr_eq(&last.project, &project)
        };
        last.filter(is_same).unwrap_or_else(|| {
            let unjudged = Verdicts::default();
            let verdicts = judged.as_ref().map_or(&unjudged, |judged| &judged.verdicts);
            let mut findings =
                scope.with_dataset(|dataset| Checker::new(dataset).findings(verdicts, HINT_SCORE)).swap_remove(0);
            project.review(&scope.own().document, &mut findings);
            Arc::new(Self { scope, findings, judged, project })
        })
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
        state.checked_quickly.notify_one();
    }
}

fn diagnose(state: &State, snapshot: &Snapshot) -> Vec<Diagnostic> {
    let about_the_file = |severity, message| {
        let (severity, source) = (Some(severity), Some("slotsmith".into()));
        vec![Diagnostic { severity, source, message, ..Diagnostic::default() }]
    };
    match state.workspace.read(snapshot).map(|_| state.workspace.projects.of(&snapshot.path)) {
        Ok(Err(error)) => about_the_file(DiagnosticSeverity::ERROR, format!("this file is not checked: {error:#}")),
        Err(error) if !error.is_unrecognised() => {
            about_the_file(DiagnosticSeverity::INFORMATION, format!("this file is not checked: {error}"))
        }
        _ => state.check(snapshot).map_or_else(Vec::new, |checked| {
            checked.own_findings().map(|finding| checked.diagnostic(finding, state.features().unit)).collect()
        }),
    }
}
