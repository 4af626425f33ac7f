//! Findings as diagnostics, and the task that publishes them.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Url};

use super::checked::Checked;
use super::engine;
use super::snapshot::Snapshot;
use super::state::State;
use crate::display::plain;
use crate::finding::{Evidence, Finding, Severity};
use crate::positions::Unit;

/// Tells a client whether to show its commands on a file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentKind {
    uri: Url,
    is_data: bool,
}

impl Notification for DocumentKind {
    type Params = Self;
    const METHOD: &'static str = "slotsmith/document";
}

#[derive(PartialEq)]
struct Published {
    version: Option<i32>,
    is_data: bool,
    diagnostics: Vec<Diagnostic>,
}

pub fn diagnostic(checked: &Checked, finding: &Finding, unit: Unit) -> Diagnostic {
    let own = checked.scope.own();
    let related = |evidence: &Evidence| DiagnosticRelatedInformation {
        location: evidence.document.map_or(own, |other| &checked.sorted.members[other]).location(&evidence.place, unit),
        message: evidence.message.clone(),
    };
    Diagnostic {
        range: own.range(&finding.place, unit),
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

/// Checks the open files whenever anything has changed. Changes that arrive meanwhile are taken together.
pub async fn publish_forever(state: Arc<State>) {
    let mut published: FxHashMap<PathBuf, Published> = FxHashMap::default();
    loop {
        state.changed.notified().await;
        let mut snapshots = state.workspace.snapshots();
        published.retain(|path, _| snapshots.iter().any(|open| open.path == *path));
        // The file that is being typed in goes first.
        snapshots.sort_by_key(|open| published.get(&open.path).is_some_and(|last| last.version == open.text.version));
        for snapshot in snapshots {
            let open = Arc::clone(&snapshot);
            if let Ok(news) = state.in_background(move |state| diagnose(state, &open)).await {
                publish(&state, &snapshot, news, &mut published).await;
            }
            let open = Arc::clone(&snapshot);
            _ = state.in_background(move |state| state.workspace.with_drift(&open, |_| ())).await;
            engine::warm_up(&state, &snapshot.path);
        }
        state.to_compare.notify_one();
        state.to_judge.notify_one();
    }
}

async fn publish(
    state: &State,
    snapshot: &Arc<Snapshot>,
    news: Published,
    published: &mut FxHashMap<PathBuf, Published>,
) {
    if !state.workspace.snapshot(&snapshot.path).is_some_and(|now| Arc::ptr_eq(&now, snapshot)) {
        return;
    }
    let is_first = state.unpublished.remove(&snapshot.path).is_some();
    let (uri, last) = (&snapshot.text.uri, published.get(&snapshot.path).filter(|_| !is_first));
    if last.is_none_or(|last| last.is_data != news.is_data) {
        state.workspace.index.look();
        if state.features().wants_status {
            state
                .client
                .send_notification::<DocumentKind>(DocumentKind { uri: uri.clone(), is_data: news.is_data })
                .await;
        }
    }
    if last != Some(&news) {
        state.client.publish_diagnostics(uri.clone(), news.diagnostics.clone(), news.version).await;
        published.insert(snapshot.path.clone(), news);
    }
}

fn diagnose(state: &State, snapshot: &Snapshot) -> Published {
    let not_checked = |severity, cause: String| {
        let message = format!("this file is not checked: {}", plain(&cause));
        vec![Diagnostic {
            severity: Some(severity),
            source: Some("slotsmith".into()),
            message,
            ..Diagnostic::default()
        }]
    };
    let diagnostics = match state.workspace.read(snapshot).map(|_| state.workspace.projects.of(&snapshot.path)) {
        Ok(Err(error)) => not_checked(DiagnosticSeverity::ERROR, error),
        Err(error) if !error.is_unrecognised() => not_checked(DiagnosticSeverity::INFORMATION, error.to_string()),
        _ => state.checks.at_once(state, snapshot).map_or_else(Vec::new, |checked| {
            checked.own_findings().map(|finding| diagnostic(&checked, finding, state.features().unit)).collect()
        }),
    };
    Published { version: snapshot.text.version, is_data: state.workspace.data(snapshot).is_some(), diagnostics }
}
