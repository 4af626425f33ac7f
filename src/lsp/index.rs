//! The training data on the disk. It is looked at again when the client reports a change, and now and then while the
//! user is working, since many clients report none. An idle server never looks.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use dashmap::{DashMap, DashSet};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use tokio::sync::Notify;
use tower_lsp::lsp_types::request;

use super::data::Data;
use super::projects::Projects;
use super::snapshot::Snapshot;
use super::stamp::Stamp;
use super::state::State;
use crate::files;
use crate::locking::lock;
use crate::membership::{Membership, Traits};

/// A larger file is only read when it is opened.
const INDEXED_BYTES: u64 = 32 << 20;
/// The least time between two scans that were asked for, and between two that were not.
const PAUSES: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(2));
/// In a large workspace, the pauses grow to this many times what a walk through it takes.
const PAUSES_IN_WALKS: (u32, u32) = (5, 50);

#[derive(Default)]
pub struct Index {
    pub membership: Membership,
    roots: DashSet<PathBuf>,
    entries: DashMap<PathBuf, Entry>,
    /// Files that the client says have changed, which their stamps may be too coarse to show.
    reported: DashSet<PathBuf>,
    scanning: Mutex<()>,
    /// When the last walk ended, and how long it took.
    last_walk: Mutex<Option<(Instant, Duration)>>,
    is_wanted: Notify,
    has_unannounced_change: AtomicBool,
}

struct Entry {
    /// Of the file, and of the companions that it looked for.
    stamps: Vec<Stamp>,
    /// None if it is not training data.
    traits: Option<Arc<Traits>>,
    /// Only kept while it belongs to the dataset of an open file.
    data: Option<Arc<Data>>,
}

impl Index {
    pub fn change_roots(&self, added: Vec<PathBuf>, removed: &[PathBuf]) {
        self.roots.retain(|root| !removed.contains(root));
        added.into_iter().for_each(|root| _ = self.roots.insert(root));
    }

    /// The path from the workspace folder that a file is in.
    pub fn relative(&self, path: &Path) -> PathBuf {
        self.roots
            .iter()
            .find_map(|root| Some(path.strip_prefix(&*root).ok()?.to_owned()))
            .unwrap_or_else(|| path.into())
    }

    /// Asks for a scan.
    pub fn look(&self) {
        self.is_wanted.notify_one();
    }

    pub fn look_now_and_then(&self) {
        if lock(&self.last_walk).is_some_and(|(end, took)| end.elapsed() > PAUSES.1.max(PAUSES_IN_WALKS.1 * took)) {
            self.look();
        }
    }

    pub fn note_change(&self, path: &Path) {
        if self.entries.contains_key(path) {
            self.reported.insert(path.to_owned());
        }
        if !path.iter().any(|name| name == ".git") {
            self.look();
        }
    }

    /// Has the open files checked again, after a scan outside [`scan_forever`].
    pub fn announce_change(&self) {
        self.has_unannounced_change.store(true, Ordering::Relaxed);
        self.look();
    }

    /// The files on the disk that belong to the dataset of `own`.
    pub fn members(&self, own: &Data, is_wanted: impl Fn(&Path) -> bool) -> Vec<Arc<Data>> {
        let all = self.entries.iter().filter_map(|it| Some((it.key().clone(), it.traits.clone()?, it.data.clone())));
        let all = all.collect_vec().into_iter();
        let members = all.filter(|(path, traits, _)| self.membership.includes(own.traits(), traits) && is_wanted(path));
        // An edit has made it a member since the last scan.
        members.filter_map(|(_, _, data)| data.ok_or_else(|| self.look()).ok()).collect()
    }

    /// Reads what is new or has changed, if there is an open data file. Returns whether a dataset of `open` changed.
    pub fn scan(&self, open: &[Arc<Data>], is_wanted: &dyn Fn(&Path) -> bool, projects: &Projects) -> bool {
        let (_scanning, start) = (lock(&self.scanning), Instant::now());
        let roots = self.roots.iter().map(|root| root.clone()).filter(|_| !open.is_empty()).collect_vec();
        let paths: FxHashSet<PathBuf> =
            roots.iter().flat_map(|root| files::walk(root)).filter(|path| is_wanted(path)).collect();
        *lock(&self.last_walk) = Some((Instant::now(), start.elapsed()));
        self.membership.forget();

        let is_member = |traits: &Arc<Traits>| open.iter().any(|own| self.membership.includes(own.traits(), traits));
        let mut has_changed = false;
        self.entries.retain(|path, entry| {
            let is_there = paths.contains(path);
            has_changed |= entry.data.take_if(|data| !is_there || !is_member(data.traits())).is_some();
            is_there
        });
        for path in paths.into_iter().sorted() {
            let is_fresh = |entry: &Entry| {
                !entry.stamps.iter().any(Stamp::is_outdated)
                    && (entry.data.is_some() || !entry.traits.iter().any(is_member))
            };
            if self.reported.remove(&path).is_some() || !self.entries.get(&path).is_some_and(|entry| is_fresh(&entry)) {
                let mut entry = Entry::read(&path, projects);
                entry.data.take_if(|data| !is_member(data.traits()));
                has_changed |=
                    entry.data.is_some() | self.entries.insert(path, entry).is_some_and(|old| old.data.is_some());
            }
        }
        has_changed
    }
}

impl Entry {
    fn read(path: &Path, projects: &Projects) -> Self {
        let stamp = Stamp::of(path);
        let is_worth_reading = stamp.size.is_some_and(|size| size <= INDEXED_BYTES) && !files::is_binary(path);
        let snapshot = is_worth_reading.then(|| Snapshot::from_disk(path)).flatten();
        let data = snapshot.as_ref().and_then(|snapshot| snapshot.read(&Snapshot::from_disk, projects).ok().cloned());
        let stamps = [stamp].into_iter().chain(snapshot.iter().flat_map(|it| it.asked_for()).cloned()).collect();
        Self { stamps, traits: data.as_ref().map(|data| Arc::clone(data.traits())), data }
    }
}

pub async fn scan_forever(state: Arc<State>) {
    let index = &state.workspace.index;
    loop {
        index.is_wanted.notified().await;
        let has_changed = state.in_background(|state| state.workspace.scan(None)).await == Ok(true);
        if index.has_unannounced_change.swap(false, Ordering::Relaxed) || has_changed {
            state.changed.notify_one();
            if state.features().refreshes_lenses {
                state.ask::<request::CodeLensRefresh>(());
            }
        }
        let took = lock(&index.last_walk).map_or(Duration::ZERO, |(_, took)| took);
        tokio::time::sleep(PAUSES.0.max(PAUSES_IN_WALKS.0 * took)).await;
    }
}
