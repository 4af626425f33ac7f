//! What the server's handlers share, and the work that they hand to other threads.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use dashmap::{DashMap, DashSet};
use tokio::sync::Notify;
use tower_lsp::lsp_types::MessageType;
use tower_lsp::{Client, jsonrpc};

use super::diagnostics::Checked;
use super::engine::Engine;
use super::features::{Features, Settings};
use super::judge::Judged;
use super::snapshot::Snapshot;
use super::workspace::Workspace;
use crate::augment::{Declined, Request, Suggestion};
use crate::check::doubted_records;

pub struct State {
    pub client: Client,
    pub workspace: Workspace,
    pub engine: Engine,
    pub features: OnceLock<Features>,
    pub folders: OnceLock<Vec<PathBuf>>,
    /// Wakes the task that publishes diagnostics.
    pub changed: Notify,
    /// Files that were opened and have had no diagnostics since.
    pub unpublished: DashSet<PathBuf>,
    pub checked: DashMap<PathBuf, Arc<Checked>>,
    /// Wakes the task that trains the tagger.
    pub checked_quickly: Notify,
    pub judged: DashMap<PathBuf, Arc<Judged>>,
    pub is_shut_down: AtomicBool,
    settings: Mutex<Settings>,
    has_warmed_up: AtomicBool,
    has_reported_failure: AtomicBool,
}

/// tower-lsp cancels a request by dropping its future, which raises this flag for the thread that works on it.
#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl State {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            workspace: Workspace::default(),
            engine: Engine::default(),
            features: OnceLock::new(),
            folders: OnceLock::new(),
            changed: Notify::new(),
            unpublished: DashSet::new(),
            checked: DashMap::new(),
            checked_quickly: Notify::new(),
            judged: DashMap::new(),
            is_shut_down: AtomicBool::new(false),
            settings: Mutex::default(),
            has_warmed_up: AtomicBool::new(false),
            has_reported_failure: AtomicBool::new(false),
        }
    }

    pub fn features(&self) -> Features {
        self.features.get().copied().unwrap_or_default()
    }

    pub async fn configure(&self, value: &serde_json::Value) {
        match Settings::read(value) {
            Ok(settings) => *self.settings.lock().expect("nothing panics under this lock") = settings,
            Err(error) => {
                self.client.show_message(MessageType::WARNING, format!("slotsmith kept its settings: {error}")).await
            }
        }
    }

    /// Runs `work` off the thread that serves the protocol. A panic becomes an error reply.
    pub async fn in_background<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> jsonrpc::Result<T> {
        let state = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&state)).await.map_err(|_| jsonrpc::Error::internal_error())
    }

    /// Changes the index in the background, and then checks the open files again.
    pub fn reindex(self: &Arc<Self>, work: impl FnOnce(&Workspace) + Send + 'static) {
        let state = Arc::clone(self);
        tokio::task::spawn_blocking(move || {
            work(&state.workspace);
            state.changed.notify_one();
        });
    }

    pub fn is_in_workspace(&self, path: &Path) -> bool {
        self.folders.get().is_some_and(|folders| folders.iter().any(|folder| path.starts_with(folder)))
    }

    /// The file's findings, which are only worked out again if its dataset has changed.
    pub fn check(&self, snapshot: &Snapshot) -> Option<Arc<Checked>> {
        let scope = self.workspace.scope(snapshot)?;
        let project = self.workspace.projects.of(&snapshot.path).ok()?;
        let judged = self.judged.get(&snapshot.path).map(|judged| Arc::clone(&judged));
        let last = self.checked.get(&snapshot.path).map(|last| Arc::clone(&last));
        let checked = Checked::new(scope, judged, project, last);
        self.checked.insert(snapshot.path.clone(), Arc::clone(&checked));
        Some(checked)
    }

    /// Loads the model once there is training data to use it on.
    pub fn warm_up(self: &Arc<Self>, snapshot: &Snapshot) {
        let Some(checked) = self.checked.get(&snapshot.path).map(|checked| Arc::clone(&checked)) else { return };
        if !self.has_warmed_up.swap(true, Ordering::Relaxed) {
            let state = Arc::clone(self);
            tokio::spawn(async move {
                if let Ok(Err(error)) = state.in_background(move |state| state.engine.warm_up(&checked.scope)).await {
                    state.report_failure(&error).await;
                }
            });
        }
    }

    /// The suggestions for a record, or why there is none.
    pub async fn suggest(
        self: &Arc<Self>,
        checked: &Checked,
        record: usize,
        count: usize,
    ) -> jsonrpc::Result<Result<Vec<Suggestion>, String>> {
        let scope = &checked.scope;
        if doubted_records(&checked.findings).contains(&record) {
            return Ok(Err(format!("No paraphrase: {}.", Declined::Faulty)));
        }
        let rank = self.settings.lock().expect("nothing panics under this lock").rank;
        let guard = CancelOnDrop::default();
        let (cancelled, own_scope) = (Arc::clone(&guard.0), scope.clone());
        let suggest = move |state: &Self| {
            state.engine.suggest(&own_scope, record, Request { count, rank, cancelled: Some(&cancelled) })
        };
        let outcome = self.in_background(suggest).await?;
        if !self.workspace.is_current(scope.own()) {
            return Err(jsonrpc::Error::content_modified());
        }
        Ok(match outcome {
            Ok(outcome) => outcome.map_err(|declined| format!("No paraphrase: {declined}.")),
            Err(error) => {
                self.report_failure(&error).await;
                Err(format!("No paraphrase: {error:#}"))
            }
        })
    }

    async fn report_failure(&self, error: &anyhow::Error) {
        if !self.has_reported_failure.swap(true, Ordering::Relaxed) {
            let message = format!("slotsmith: {error:#} Hover and diagnostics work without the model.");
            self.client.show_message(MessageType::WARNING, message).await;
        }
    }
}
