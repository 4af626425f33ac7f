//! Cross-validates the tagger in the background. Until it is done, diagnostics use its last verdicts.

use std::sync::Arc;
use std::time::Duration;

use super::engine;
use super::memory::{self, Frugal};
use super::scope::Versions;
use super::snapshot::Snapshot;
use super::state::{State, pause_after};
use crate::check::{Checker, Verdicts};

/// How long the typing must have paused.
const PAUSE: Duration = Duration::from_millis(400);

pub struct Judged {
    /// The versions that were judged. The open files of a dataset share its verdicts.
    versions: Versions,
    pub verdicts: Verdicts,
}

pub async fn judge_forever(state: Arc<State>) {
    // Its own threads, and only half of the cores, so that other diagnostics never wait for it.
    let threads = std::thread::available_parallelism().map_or(1, |cores| usize::from(cores).div_ceil(2));
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new) else { return };
    loop {
        pause_after(&state.to_judge, PAUSE).await;
        let _frugal = state.in_background(|_| Frugal::begin()).await;
        // One after the other, so that what each needs for a moment does not add up.
        engine::learn_again(&state).await;
        for snapshot in state.workspace.snapshots() {
            let pool = Arc::clone(&pool);
            if let Ok(Some(())) = state.in_background(move |state| pool.install(|| judge(state, &snapshot))).await {
                state.changed.notify_one();
            }
        }
        let pool = Arc::clone(&pool);
        _ = state.in_background(move |_| pool.install(memory::release)).await;
    }
}

/// None if there was nothing new to judge.
fn judge(state: &State, snapshot: &Snapshot) -> Option<()> {
    let scope = state.workspace.scope(state.workspace.data(snapshot)?).sorted();
    if state.judged.get(&snapshot.path).is_some_and(|judged| judged.versions.are_of(&scope)) {
        return None;
    }
    let shared = state.judged.iter().find(|judged| judged.versions.are_of(&scope)).map(|judged| Arc::clone(&judged));
    let judged = shared.unwrap_or_else(|| {
        let verdicts = scope.with_dataset(|dataset| Checker::new(dataset).verdicts());
        Arc::new(Judged { versions: scope.versions(), verdicts })
    });
    state.workspace.snapshot(&snapshot.path)?;
    state.judged.insert(snapshot.path.clone(), judged);
    Some(())
}
