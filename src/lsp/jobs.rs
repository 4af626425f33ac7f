//! Work that takes long: one job at a time, with progress, until it is done or cancelled.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification, request,
};

use super::memory;
use super::state::{CancelOnDrop, State, failure};
use crate::locking::lock;
use crate::watch::{Progress, Watch};

#[derive(Default)]
pub struct Jobs {
    current: Mutex<Option<Current>>,
    started: AtomicU32,
    working: Mutex<()>,
}

struct Current {
    title: &'static str,
    token: ProgressToken,
    cancelled: Arc<AtomicBool>,
}

impl Jobs {
    pub fn cancel(&self, token: &ProgressToken) {
        let current = lock(&self.current);
        current.iter().filter(|job| job.token == *token).for_each(|job| job.cancelled.store(true, Ordering::Relaxed));
    }

    /// Waits for the job to notice that its request is gone.
    pub fn stop(&self) {
        drop(lock(&self.working));
    }
}

/// `token` is the one that came with the request. Either the request or its progress can be cancelled.
pub async fn run<T: Send + 'static>(
    state: &Arc<State>,
    title: &'static str,
    token: Option<ProgressToken>,
    work: impl FnOnce(&State, Watch) -> anyhow::Result<T> + Send + 'static,
) -> Result<T> {
    let (guard, is_known) = (CancelOnDrop::default(), token.is_some());
    let number = state.jobs.started.fetch_add(1, Ordering::Relaxed);
    let token = token.unwrap_or_else(|| ProgressToken::String(format!("slotsmith/{number}")));
    match &mut *lock(&state.jobs.current) {
        Some(other) => return Err(failure(format!("{} is still under way. Wait for it, or cancel it.", other.title))),
        none => *none = Some(Current { title, token: token.clone(), cancelled: Arc::clone(&guard.0) }),
    }
    let (state, cancelled) = (Arc::clone(state), Arc::clone(&guard.0));
    // A task of its own outlives a cancelled request, and so still ends the progress.
    let job = tokio::spawn(async move {
        let (reporter, reports) = watch::channel((String::new(), 0));
        let working = state.in_background(move |state| {
            let report = &|Progress { stage, done, total }: Progress| {
                let news = (stage.to_owned(), (100 * done / total.max(1)).min(100) as u32);
                reporter.send_if_modified(|last| std::mem::replace(last, news) != *last);
            };
            let (_working, watch) = (lock(&state.jobs.working), Watch { report, cancelled: Some(&cancelled) });
            watch.tell("Starting", 0, 1)?;
            // In the common pool, each keystroke would queue behind it.
            let pool = rayon::ThreadPoolBuilder::new().build()?;
            let result = pool.install(|| work(state, watch));
            pool.install(memory::release);
            result
        });
        let (result, is_shown) = tokio::join!(working, show(&state, title, (&token, is_known), reports));
        *lock(&state.jobs.current) = None;
        if is_shown {
            tell(&state, &token, WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
        result
    });
    match job.await.map_err(|_| Error::internal_error())?? {
        Err(_) if guard.0.load(Ordering::Relaxed) => Err(Error::request_cancelled()),
        result => result.map_err(failure),
    }
}

/// Passes on each stage and percentage, until there are no more. Returns whether the client shows progress.
async fn show(
    state: &State,
    title: &str,
    (token, is_known): (&ProgressToken, bool),
    mut reports: watch::Receiver<(String, u32)>,
) -> bool {
    let create = || state.ask::<request::WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() });
    if !(is_known || state.features().shows_progress && matches!(create().await, Ok(Ok(())))) {
        return false;
    }
    let (title, cancellable) = (title.into(), Some(true));
    let begin = WorkDoneProgressBegin { title, cancellable, message: None, percentage: Some(0) };
    tell(state, token, WorkDoneProgress::Begin(begin)).await;
    while reports.changed().await.is_ok() {
        let (stage, percentage) = reports.borrow_and_update().clone();
        let report = WorkDoneProgressReport { cancellable, message: Some(stage), percentage: Some(percentage) };
        tell(state, token, WorkDoneProgress::Report(report)).await;
    }
    true
}

async fn tell(state: &State, token: &ProgressToken, progress: WorkDoneProgress) {
    let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(progress) };
    state.client.send_notification::<notification::Progress>(params).await;
}
