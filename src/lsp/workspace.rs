//! The open files, and the datasets that they belong to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use itertools::Itertools;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::data::{Data, Text};
use super::index::Index;
use super::projects::Projects;
use super::scope::Scope;
use super::snapshot::{Snapshot, path_of};
use super::stamp::Stamp;
use crate::assist::drift::Drift;
use crate::format::ReadError;
use crate::locking::lock;
use crate::positions::Unit;

#[derive(Default)]
pub struct Workspace {
    open: DashMap<PathBuf, Open>,
    pub index: Index,
    pub projects: Projects,
}

struct Open {
    snapshot: Arc<Snapshot>,
    history: Arc<Mutex<History>>,
}

struct History {
    /// The last version that `drift` knows of.
    followed: Arc<Snapshot>,
    drift: Drift,
}

impl Workspace {
    pub fn open(&self, snapshot: Snapshot) {
        let (path, snapshot) = (snapshot.path.clone(), Arc::new(snapshot));
        let history = Arc::new(Mutex::new(History { followed: Arc::clone(&snapshot), drift: Drift::default() }));
        self.open.insert(path.clone(), Open { snapshot, history });
        self.read_again(|other| other.may_depend_on(&path));
    }

    pub fn change(&self, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent], unit: Unit) {
        let path = path_of(uri);
        if let Some(mut open) = self.open.get_mut(&path) {
            open.snapshot = Arc::new(open.snapshot.changed(Some(version), changes, unit));
        }
        self.read_again(|other| other.may_depend_on(&path));
    }

    pub fn close(&self, path: &Path) {
        self.open.remove(path);
        self.read_again(|other| other.may_depend_on(path));
        self.index.look();
    }

    /// Returns whether any open file was outdated.
    fn read_again(&self, is_outdated: impl Fn(&Snapshot) -> bool) -> bool {
        let mut any = false;
        for mut open in self.open.iter_mut().filter(|open| is_outdated(&open.snapshot)) {
            open.snapshot = Arc::new(open.snapshot.changed(open.snapshot.text.version, &[], Unit::default()));
            any = true;
        }
        any
    }

    pub fn snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        self.open.get(path).map(|open| Arc::clone(&open.snapshot))
    }

    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        self.open.iter().map(|open| Arc::clone(&open.snapshot)).collect()
    }

    /// A file as the editor has it, or else as the disk does.
    pub fn latest(&self, path: &Path) -> Option<Arc<Snapshot>> {
        self.snapshot(path).or_else(|| Snapshot::from_disk(path))
    }

    /// Whether each text is open at the version that was read, or is still closed.
    pub fn is_current<'a>(&self, texts: impl IntoIterator<Item = &'a Text>) -> bool {
        texts
            .into_iter()
            .all(|text| self.snapshot(&path_of(&text.uri)).and_then(|open| open.text.version) == text.version)
    }

    pub fn read<'a>(&self, snapshot: &'a Snapshot) -> Result<Arc<Data>, &'a ReadError> {
        snapshot.read(&|path| self.latest(path), &self.projects).cloned()
    }

    /// None if the file is not training data, or is excluded.
    pub fn data(&self, snapshot: &Snapshot) -> Option<Arc<Data>> {
        self.read(snapshot).ok().filter(|data| self.projects.includes(data.path()))
    }

    /// Lends what the edits up to this version have done to the file's offsets.
    pub fn with_drift<T>(&self, snapshot: &Arc<Snapshot>, work: impl FnOnce(&Drift) -> T) -> Option<T> {
        let history = Arc::clone(&self.open.get(&snapshot.path)?.history);
        let (new, mut history) = (self.read(snapshot).ok()?, lock(&history));
        if snapshot.text.version >= history.followed.text.version && !Arc::ptr_eq(snapshot, &history.followed) {
            let followed = std::mem::replace(&mut history.followed, Arc::clone(snapshot));
            self.read(&followed).into_iter().for_each(|old| history.drift.follow(&old.document, &new.document));
        }
        Some(work(&history.drift))
    }

    pub fn scope(&self, own: Arc<Data>) -> Scope {
        let open = self.snapshots().into_iter().filter(|other| other.path != own.path());
        let open = open.filter_map(|other| self.data(&other));
        let open = open.filter(|other| self.index.membership.includes(own.traits(), other.traits())).collect_vec();
        let closed = self.index.members(&own, |path| !self.open.contains_key(path) && self.projects.includes(path));
        if open.is_empty() && closed.is_empty() {
            return Scope { members: vec![own] };
        }
        // Each of a set of files reads as the whole set, and an open one knows best.
        let all = [vec![Arc::clone(&own)], open, closed].map(|members| Scope { members }.sorted().members);
        let mut members = all.into_iter().flatten().unique_by(|data| data.traits().identity.clone()).collect_vec();
        members[1..].sort_by(|a, b| a.path().cmp(b.path()));
        Scope { members }
    }

    pub fn fresh_scope(&self, own: Arc<Data>) -> Scope {
        if self.scan(Some(&own)) {
            self.index.announce_change();
        }
        self.scope(own)
    }

    /// Follows the open files' projects and companions on the disk. Returns whether any has changed.
    pub fn catch_up(&self) -> bool {
        let projects_changed = self.projects.refresh();
        let outdated = self.snapshots().into_iter().filter(|open| open.asked_for().iter().any(Stamp::is_outdated));
        let outdated = outdated.map(|open| open.path.clone()).collect_vec();
        self.read_again(|open| outdated.contains(&open.path)) | projects_changed
    }

    /// Also follows the datasets of the open files and of `also`.
    pub fn scan(&self, also: Option<&Arc<Data>>) -> bool {
        let has_changed = self.catch_up();
        let open = self.snapshots();
        let data = open.iter().filter_map(|open| self.read(open).ok()).chain(also.cloned()).collect_vec();
        let is_closed = |path: &Path| open.iter().all(|open| open.path != path);
        self.index.scan(&data, &is_closed, &self.projects) | has_changed
    }
}
