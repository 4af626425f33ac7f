//! What the server's handlers share, and how they hand work to other threads.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use dashmap::{DashMap, DashSet};
use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinHandle;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{MessageType, SemanticTokens, Url};

use super::checked::Checks;
use super::data::Data;
use super::engine::Engine;
use super::features::Features;
use super::jobs::Jobs;
use super::judge::Judged;
use super::offers::Offers;
use super::settings::Settings;
use super::snapshot::{Snapshot, path_of};

use super::scope::Scope;
use super::status::Reports;
use super::workspace::Workspace;
use crate::display::inert;
use crate::locking::lock;

const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);
/// Each may hold a version of a file of its own, so this bounds the memory that a burst of requests takes.
const REQUESTS_AT_ONCE: usize = 4;

pub struct State {
    pub client: Client,
    pub workspace: Workspace,
    pub engine: Engine,
    pub features: OnceLock<Features>,
    /// Wakes the task that publishes diagnostics.
    pub changed: Notify,
    /// Files that were opened and have had no diagnostics since.
    pub unpublished: DashSet<PathBuf>,
    pub checks: Checks,
    /// Wake the tasks that compare large datasets and train the tagger.
    pub to_compare: Notify,
    pub to_judge: Notify,
    pub judged: DashMap<PathBuf, Arc<Judged>>,
    pub offers: Offers,
    pub jobs: Jobs,
    pub reports: Reports,
    /// The last that were sent, which the next are a change of.
    pub tokens: DashMap<PathBuf, SemanticTokens>,
    pub is_shut_down: AtomicBool,
    pub editor_died: Notify,
    pub settings: Mutex<Settings>,
    requests: Arc<Semaphore>,
}

/// tower-lsp cancels a request by dropping its future, which raises this flag for the thread that works on it.
#[derive(Default)]
pub struct CancelOnDrop(pub Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Returns when `signal` has been given, and then not again for this long.
pub async fn pause_after(signal: &Notify, pause: Duration) {
    signal.notified().await;
    while tokio::time::timeout(pause, signal.notified()).await.is_ok() {}
}

/// Editors show the message as a notification.
pub fn failure(message: impl std::fmt::Display) -> Error {
    Error { code: REQUEST_FAILED, message: inert(&format!("{message:#}")).into(), data: None }
}

impl State {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            workspace: Workspace::default(),
            engine: Engine::default(),
            features: OnceLock::new(),
            changed: Notify::new(),
            unpublished: DashSet::new(),
            checks: Checks::default(),
            to_compare: Notify::new(),
            to_judge: Notify::new(),
            judged: DashMap::new(),
            offers: Offers::default(),
            jobs: Jobs::default(),
            reports: Reports::default(),
            tokens: DashMap::new(),
            is_shut_down: AtomicBool::new(false),
            editor_died: Notify::new(),
            settings: Mutex::default(),
            requests: Arc::new(Semaphore::new(REQUESTS_AT_ONCE)),
        }
    }

    pub fn features(&self) -> Features {
        self.features.get().copied().unwrap_or_default()
    }

    pub fn settings(&self) -> Settings {
        *lock(&self.settings)
    }

    /// Sends a request from a task of its own, since tower-lsp panics at an answer that nobody waits for any more.
    pub fn ask<R: Request<Params: Send, Result: Send + 'static> + 'static>(
        &self,
        params: R::Params,
    ) -> JoinHandle<Result<R::Result>> {
        let client = self.client.clone();
        tokio::spawn(async move { client.send_request::<R>(params).await })
    }

    pub async fn tell(&self, kind: MessageType, message: &str) {
        self.client.show_message(kind, format!("slotsmith: {}", inert(message))).await;
    }

    pub fn close(&self, uri: &Url) {
        let path = path_of(uri);
        self.workspace.close(&path);
        self.checks.forget(&path);
        self.judged.remove(&path);
        self.offers.forget(&path);
        self.tokens.remove(&path);
        self.changed.notify_one();
    }

    /// Runs `work` off the thread that serves the protocol. A panic becomes an error reply.
    pub async fn in_background<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let state = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&state)).await.map_err(|_| Error::internal_error())
    }

    /// Works on an open file as it is now. None if it is not open.
    pub async fn with_snapshot<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Url,
        work: impl FnOnce(&Self, &Arc<Snapshot>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(snapshot) = self.workspace.snapshot(&path_of(uri)) else { return Ok(None) };
        self.workspace.index.look_now_and_then();
        let turn = Arc::clone(&self.requests).acquire_owned().await;
        self.in_background(move |state| {
            let _turn = turn;
            work(state, &snapshot)
        })
        .await
    }

    /// None unless the file is open and is training data.
    pub async fn with_data<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Url,
        work: impl FnOnce(&Self, Arc<Data>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_snapshot(uri, |state, snapshot| work(state, state.workspace.data(snapshot)?)).await
    }

    /// With as much of the file's dataset as has been indexed.
    pub async fn with_scope<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Url,
        work: impl FnOnce(&Self, Scope) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_data(uri, |state, data| work(state, state.workspace.scope(data))).await
    }

    /// Brings the index up to date first, for work that must not miss a file.
    pub async fn with_fresh_scope<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Url,
        work: impl FnOnce(&Self, Scope) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.with_data(uri, |state, data| work(state, state.workspace.fresh_scope(data))).await
    }
}
