//! The server's model: loaded in the background, and used by one request at a time.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tower_lsp::jsonrpc;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{MessageType, Url};

use super::snapshot::{Data, path_of};
use super::state::{CancelOnDrop, State};
use super::workspace::Scope;
use crate::augment::{Outcome, Paraphraser, Request};
use crate::display::inert;
use crate::format::Split;
use crate::locking::lock;
use crate::model::device::Device;
use crate::model::{Model, Workload};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Status {
    state: Phase,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Phase {
    #[default]
    Idle,
    Loading,
    Ready,
    Failed,
}

impl Status {
    fn ready(model: &Model) -> Self {
        Self { state: Phase::Ready, model: Some("built in".into()), device: Some(model.device().into()), message: None }
    }
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "slotsmith/status";
}

pub struct Engine {
    inner: Mutex<Inner>,
    /// Requests wait here, where that takes no thread and a cancelled one just leaves.
    queue: Arc<tokio::sync::Mutex<()>>,
    reports: (mpsc::UnboundedSender<Status>, Mutex<Option<mpsc::UnboundedReceiver<Status>>>),
    default_device: Device,
    has_warmed_up: AtomicBool,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct Inner {
    model: Option<Result<Model, String>>,
    /// What was chosen when the model was loaded.
    device: Device,
    learnt: Option<Learnt>,
}

/// What was learnt from a dataset, kept for as long as its files stay the same.
struct Learnt {
    members: Vec<Weak<Data>>,
    uri: Url,
    split: Split,
    paraphraser: Paraphraser,
}

impl Learnt {
    fn is_of(&self, scope: &Scope, split: Split) -> bool {
        self.split == split && self.members.iter().map(Weak::as_ptr).eq(scope.members.iter().map(Arc::as_ptr))
    }
}

impl Default for Engine {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        _ = sender.send(Status::default());
        Self {
            inner: Mutex::default(),
            queue: Arc::default(),
            reports: (sender, Mutex::new(Some(receiver))),
            default_device: Device::chosen(),
            has_warmed_up: AtomicBool::new(false),
            is_stopping: AtomicBool::new(false),
        }
    }
}

impl Engine {
    /// Waits for the runtime to fall idle, since it may crash if the process ends while it works.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        drop(lock(&self.inner));
    }

    /// Whether that is a change, after which the model is loaded again.
    pub fn move_to(&self, device: Option<Device>) -> bool {
        let device = device.unwrap_or(self.default_device);
        let is_change = device != Device::chosen();
        device.choose();
        self.has_warmed_up.fetch_and(!is_change, Ordering::Relaxed);
        is_change
    }

    fn load(&self) -> Result<Model, String> {
        _ = self.reports.0.send(Status { state: Phase::Loading, ..Status::default() });
        let model = Model::shipped(Workload::Interactive).map_err(|error| format!("{error:#}"));
        _ = self.reports.0.send(match &model {
            Ok(model) => Status::ready(model),
            Err(error) => Status { state: Phase::Failed, message: Some(inert(error)), ..Status::default() },
        });
        model
    }

    fn with_paraphraser<T>(
        &self,
        scope: &Scope,
        split: Split,
        work: impl FnOnce(&Model, &Paraphraser) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let Inner { model, device, learnt } = &mut *lock(&self.inner);
        anyhow::ensure!(!self.is_stopping.load(Ordering::Relaxed), "the server is stopping");
        let chosen = Device::chosen();
        if std::mem::replace(device, chosen) != chosen {
            *model = None;
        }
        let model = model.get_or_insert_with(|| self.load()).as_ref().map_err(|error| anyhow::anyhow!("{error}"))?;
        let outdated = learnt.take_if(|learnt| !learnt.is_of(scope, split));
        let uri = &scope.own().texts[0].uri;
        let earlier = outdated.filter(|it| it.split == split && it.uri == *uri).map(|it| it.paraphraser);
        let learnt = learnt.get_or_insert_with(|| Learnt {
            members: scope.members.iter().map(Arc::downgrade).collect(),
            uri: uri.clone(),
            split,
            paraphraser: scope.with_dataset(|dataset| Paraphraser::for_document(model, dataset, split, earlier)),
        });
        let (began_on, result) = (model.device(), work(model, &learnt.paraphraser));
        if model.device() != began_on {
            _ = self.reports.0.send(Status::ready(model));
        }
        result
    }
}

/// Runs `work` when the requests before it are done. Its flag is raised if this one is cancelled.
async fn in_turn<T: Send + 'static>(
    state: &Arc<State>,
    work: impl FnOnce(&State, &AtomicBool) -> T + Send + 'static,
) -> jsonrpc::Result<T> {
    let (turn, guard) = (Arc::clone(&state.engine.queue).lock_owned().await, CancelOnDrop::default());
    let cancelled = Arc::clone(&guard.0);
    let done = state.in_background(move |state| {
        let _turn = turn;
        work(state, &cancelled)
    });
    done.await
}

pub async fn suggest(
    state: &Arc<State>,
    scope: &Scope,
    record: usize,
    count: usize,
) -> jsonrpc::Result<anyhow::Result<Outcome>> {
    let (scope, rank) = (scope.clone(), state.settings().rank);
    let outcome = in_turn(state, move |state, cancelled| {
        let (document, request) = (&scope.own().document, Request { count, rank, cancelled: Some(cancelled) });
        anyhow::ensure!(state.workspace.is_current(&scope.own().texts), "the file has changed");
        state.engine.with_paraphraser(&scope, document.records[record].split, |model, paraphraser| {
            paraphraser.suggest_for_record(model, document, record, request)
        })
    });
    outcome.await
}

/// Does the slow part of a first request ahead of it, once there is training data to use the model on.
pub fn warm_up(state: &Arc<State>, path: &Path) {
    let Some(checked) = state.checks.last(path) else { return };
    if !state.engine.has_warmed_up.swap(true, Ordering::Relaxed) {
        let state = Arc::clone(state);
        let prepare = move |state: &State, _: &AtomicBool| {
            let split = checked.scope.own().document.records.first().map_or(Split::Train, |record| record.split);
            // A failure has been reported.
            _ = state.engine.with_paraphraser(&checked.scope, split, |_, _| Ok(()));
        };
        tokio::spawn(async move { in_turn(&state, prepare).await });
    }
}

/// Waits for the model's turn, and catches up with the edits to the dataset that it was last used on.
pub async fn learn_again(state: &Arc<State>) {
    let learn = |state: &State, _: &AtomicBool| {
        let (path, split) = lock(&state.engine.inner).learnt.as_ref().map(|it| (path_of(&it.uri), it.split))?;
        let scope = state.workspace.scope(state.workspace.data(&*state.workspace.snapshot(&path)?)?);
        state.engine.with_paraphraser(&scope, split, |_, _| Ok(())).ok()
    };
    _ = in_turn(state, learn).await;
}

/// Tells the client what the model is doing, and the user if it cannot be used.
pub async fn report_forever(state: Arc<State>) {
    let Some(mut reports) = lock(&state.engine.reports.1).take() else { return };
    while let Some(status) = reports.recv().await {
        if let Some(message) = status.message.as_ref().filter(|_| status.state == Phase::Failed) {
            state.tell(MessageType::WARNING, &format!("{message} Hover and diagnostics work without the model.")).await;
        }
        if state.features().wants_status {
            state.client.send_notification::<Status>(status).await;
        }
    }
}
