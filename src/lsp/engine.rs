//! The server's model: loaded in the background, and used by one request at a time.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tower_lsp::jsonrpc;

use super::scope::{Scope, Versions};
use super::stamp::Stamp;
use super::state::{CancelOnDrop, State};
use super::status::{Report, Reports};
use crate::augment::{Outcome, Paraphraser, Request};
use crate::format::Split;
use crate::locking::lock;
use crate::model::device::Device;
use crate::model::stored::MANIFEST;
use crate::model::{Model, Workload};
use crate::project::adapted::Selection;

pub struct Engine {
    loaded: Mutex<Option<Loaded>>,
    /// Requests wait here, where that takes no thread and a cancelled one just leaves.
    queue: Arc<tokio::sync::Mutex<()>>,
    default_device: Device,
    has_warmed_up: AtomicBool,
    is_stopping: AtomicBool,
}

/// The model is loaded again when any of these changes.
#[derive(PartialEq)]
struct Wanted {
    selection: Selection,
    /// Training again may mend a damaged model and leave the manifest's content as it was.
    manifest: Option<Stamp>,
    device: Device,
}

struct Loaded {
    wanted: Wanted,
    /// With its name.
    model: Result<(Model, &'static str), String>,
    learnt: Option<Learnt>,
}

/// What was learnt from a dataset, kept for as long as its files stay the same.
struct Learnt {
    versions: Versions,
    path: PathBuf,
    split: Split,
    paraphraser: Paraphraser,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            loaded: Mutex::default(),
            queue: Arc::default(),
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
        drop(lock(&self.loaded));
    }

    /// Whether that is a change, after which the model is loaded again.
    pub fn move_to(&self, device: Option<Device>) -> bool {
        let device = device.unwrap_or(self.default_device);
        let is_change = device != Device::chosen();
        device.choose();
        self.has_warmed_up.fetch_and(!is_change, Ordering::Relaxed);
        is_change
    }
}

/// With its name for people. The shipped model stands in for a damaged one.
pub fn load(selection: &Selection, workload: Workload, reports: &Reports) -> anyhow::Result<(Model, &'static str)> {
    let files = selection.files(|warning| reports.send(Report::Warning(warning)))?;
    let name = files.name();
    Ok((Model::new(files, workload)?, name))
}

impl Loaded {
    fn new(wanted: Wanted, reports: &Reports) -> Self {
        reports.send(Report::Loading);
        let model = load(&wanted.selection, Workload::Interactive, reports).map_err(|error| format!("{error:#}"));
        reports.send(match &model {
            Ok((model, name)) => Report::Ready { model: name, device: model.device() },
            Err(cause) => Report::Failed(cause.clone()),
        });
        Self { wanted, model, learnt: None }
    }
}

fn with_paraphraser<T>(
    State { engine, reports, .. }: &State,
    scope: &Scope,
    split: Split,
    work: impl FnOnce(&Model, &Paraphraser) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let mut loaded = lock(&engine.loaded);
    anyhow::ensure!(!engine.is_stopping.load(Ordering::Relaxed), "the server is stopping");
    let selection = Selection::for_document(&scope.own().document);
    let manifest = selection.folder().map(|folder| Stamp::of(&folder.join(MANIFEST)));
    let wanted = Wanted { selection, manifest, device: Device::chosen() };
    loaded.take_if(|loaded| loaded.wanted != wanted);
    let Loaded { model, learnt, .. } = loaded.get_or_insert_with(|| Loaded::new(wanted, reports));
    let (model, name) = model.as_ref().map_err(|cause| anyhow::anyhow!("{cause}"))?;

    let outdated = learnt.take_if(|learnt| learnt.split != split || !learnt.versions.are_of(scope));
    let earlier = outdated.filter(|it| it.split == split && it.path == scope.own().path()).map(|it| it.paraphraser);
    let learnt = learnt.get_or_insert_with(|| Learnt {
        versions: scope.versions(),
        path: scope.own().path().to_owned(),
        split,
        paraphraser: scope.with_dataset(|dataset| Paraphraser::for_document(model, dataset, split, earlier)),
    });
    let result = work(model, &learnt.paraphraser);
    // A GPU may have failed.
    reports.send(Report::Ready { model: name, device: model.device() });
    result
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
        with_paraphraser(state, &scope, document.records[record].split, |model, paraphraser| {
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
        tokio::spawn(async move { prepare(&state, checked.scope.clone()).await });
    }
}

/// Loads the model of a dataset, and learns from the dataset. A failure is reported.
pub async fn prepare(state: &Arc<State>, scope: Scope) {
    let split = scope.own().document.records.first().map_or(Split::Train, |record| record.split);
    _ = in_turn(state, move |state, _| with_paraphraser(state, &scope, split, |_, _| Ok(()))).await;
}

/// Catches up with the edits to the dataset that the model was last used on.
pub async fn learn_again(state: &Arc<State>) {
    let learn = |state: &State, _: &AtomicBool| {
        let (path, split) =
            lock(&state.engine.loaded).as_ref()?.learnt.as_ref().map(|it| (it.path.clone(), it.split))?;
        let scope = state.workspace.scope(state.workspace.data(&*state.workspace.snapshot(&path)?)?);
        with_paraphraser(state, &scope, split, |_, _| Ok(())).ok()
    };
    _ = in_turn(state, learn).await;
}
