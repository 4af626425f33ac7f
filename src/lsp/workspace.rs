//! The open files, and the training data on the disk around them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use itertools::Itertools;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::snapshot::{Data, Snapshot, path_of};
use crate::dataset::Dataset;
use crate::files;
use crate::format::{Document, ReadError};
use crate::positions::Unit;
use crate::project::{Projects, is_project_file};

/// A larger file is only read when it is opened.
const INDEXED_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct Workspace {
    open: DashMap<PathBuf, Arc<Snapshot>>,
    on_disk: DashMap<PathBuf, Arc<Data>>,
    pub projects: Projects,
}

/// A file's data, followed by that of the other files of its dataset.
#[derive(Clone)]
pub struct Scope {
    pub members: Vec<Arc<Data>>,
}

impl Scope {
    pub fn own(&self) -> &Data {
        &self.members[0]
    }

    /// Whether both hold the same versions of the same files.
    pub fn is(&self, other: &Self) -> bool {
        self.members.iter().map(Arc::as_ptr).eq(other.members.iter().map(Arc::as_ptr))
    }

    pub fn with_dataset<T>(&self, work: impl FnOnce(Dataset) -> T) -> T {
        let documents: Vec<&Document> = self.members.iter().map(|data| &data.document).collect();
        work(Dataset { documents: &documents })
    }
}

impl Workspace {
    pub fn open(&self, snapshot: Snapshot) {
        let path = snapshot.path.clone();
        self.open.insert(path.clone(), Arc::new(snapshot));
        self.outdate_dependents(&path);
    }

    pub fn change(&self, uri: &Url, version: i32, changes: &[TextDocumentContentChangeEvent], unit: Unit) {
        if let Some(old) = self.snapshot(uri) {
            self.open(old.changed(Some(version), changes, unit));
        }
    }

    pub fn close(&self, uri: &Url) {
        self.open.remove(&path_of(uri));
        self.outdate_dependents(&path_of(uri));
    }

    fn outdate_dependents(&self, path: &Path) {
        for mut entry in self.open.iter_mut().filter(|entry| entry.may_depend_on(path)) {
            *entry = Arc::new(entry.changed(entry.version, &[], Unit::default()));
        }
    }

    pub fn snapshot(&self, uri: &Url) -> Option<Arc<Snapshot>> {
        self.open.get(&path_of(uri)).map(|entry| Arc::clone(&entry))
    }

    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        self.open.iter().map(|entry| Arc::clone(&entry)).collect()
    }

    /// Whether every file of `data` is open at the version that was read, or is still closed.
    pub fn is_current(&self, data: &Data) -> bool {
        data.texts.iter().all(|text| self.snapshot(&text.uri).and_then(|open| open.version) == text.version)
    }

    pub fn read<'a>(&self, snapshot: &'a Snapshot) -> Result<Arc<Data>, &'a ReadError> {
        let companion = |path: &Path| {
            let open = self.open.get(path).map(|entry| Arc::clone(&entry));
            open.or_else(|| Snapshot::from_disk(path).map(Arc::new))
        };
        snapshot.read(&companion).cloned()
    }

    pub fn index_folder(&self, folder: &Path) {
        for path in files::walk(folder) {
            self.index_file(&path);
        }
    }

    /// Reads a file again that has changed on the disk, with those that it is a companion of.
    pub fn refresh(&self, path: &Path) {
        if is_project_file(path) {
            return self.projects.forget();
        }
        let has_it = |data: &Data| data.document.files[1..].iter().any(|file| file.path == path);
        let dependents =
            self.on_disk.iter().filter(|entry| has_it(entry)).map(|entry| entry.key().clone()).collect_vec();
        for path in dependents.iter().map(PathBuf::as_path).chain([path]) {
            self.index_file(path);
        }
        self.outdate_dependents(path);
    }

    pub fn follows(&self, path: &Path) -> bool {
        self.on_disk.contains_key(path) || is_project_file(path)
    }

    fn index_file(&self, path: &Path) {
        let is_small = path.metadata().is_ok_and(|metadata| metadata.len() <= INDEXED_BYTES);
        let snapshot = is_small.then(|| Snapshot::from_disk(path)).flatten();
        let companion = |path: &Path| Snapshot::from_disk(path).map(Arc::new);
        match snapshot.and_then(|snapshot| snapshot.read(&companion).ok().cloned()) {
            Some(data) => drop(self.on_disk.insert(path.to_owned(), data)),
            None => drop(self.on_disk.remove(path)),
        }
    }

    /// None if the file is not training data, or is excluded.
    pub fn scope(&self, snapshot: &Snapshot) -> Option<Scope> {
        let is_included = |data: &Arc<Data>| {
            let path = &data.document.files[0].path;
            !self.projects.of(path).is_ok_and(|project| project.config.excludes(path))
        };
        let own = self.read(snapshot).ok().filter(is_included)?;
        let open = self.snapshots().into_iter().filter(|other| other.path != snapshot.path);
        let open = open.filter_map(|other| self.read(&other).ok()).collect_vec();
        let closed = self.on_disk.iter().filter(|entry| !self.open.contains_key(entry.key()));
        let closed = closed.map(|entry| Arc::clone(&entry)).collect_vec();
        let by_path =
            |data: Vec<Arc<Data>>| data.into_iter().sorted_by_cached_key(|data| data.document.files[0].path.clone());
        let others =
            by_path(open).chain(by_path(closed)).filter(|other| are_one_dataset(&own, other) && is_included(other));
        // Each of a set of files reads as the whole set.
        let first_path = |data: &Arc<Data>| data.document.files.iter().map(|file| file.path.clone()).min();
        Some(Scope { members: std::iter::once(Arc::clone(&own)).chain(others).unique_by(first_path).collect() })
    }
}

/// Files of one dataset lie in one folder, or use mostly the same intents and labels.
fn are_one_dataset(one: &Data, other: &Data) -> bool {
    let folder = |data: &Data| data.document.files[0].path.parent().map(Path::to_owned);
    folder(one) == folder(other) || {
        let shared = one.names().intersection(other.names()).count();
        2 * shared > one.names().len().min(other.names().len())
    }
}
