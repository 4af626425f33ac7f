//! The findings of the open files. A dataset is checked once for all of them, and again only when it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use itertools::Itertools;

use super::judge::Judged;
use super::snapshot::{Data, Snapshot};
use super::state::{State, lock};
use super::workspace::Scope;
use crate::check::{Checker, HINT_SCORE, Verdicts};
use crate::finding::Finding;
use crate::project::Project;

#[derive(Default)]
pub struct Checks {
    last: DashMap<PathBuf, Arc<Checked>>,
    /// A request waits for the check that is under way, which is most likely the one that it needs.
    checking: Mutex<()>,
}

/// The findings of a file's dataset that lie in its document.
pub struct Checked {
    pub scope: Scope,
    /// The documents as evidence numbers them.
    pub sorted: Scope,
    pub findings: Vec<Finding>,
    judged: Option<Arc<Judged>>,
    project: Arc<Project>,
}

impl Checked {
    /// All but the findings. None if the file's project cannot be read.
    fn inputs(state: &State, data: Arc<Data>) -> Option<Self> {
        let project = state.workspace.projects.of(data.path()).ok()?;
        let judged = state.judged.get(data.path()).map(|judged| Arc::clone(&judged));
        let scope = state.workspace.scope(data);
        Some(Self { sorted: scope.sorted(), scope, findings: Vec::new(), judged, project })
    }

    fn has_dataset_of(&self, other: &Self) -> bool {
        self.sorted.is(&other.sorted) && self.judged.as_ref().map(Arc::as_ptr) == other.judged.as_ref().map(Arc::as_ptr)
    }

    /// Those in the file itself, and not in a companion.
    pub fn own_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.place.file == 0)
    }
}

impl Checks {
    pub fn forget(&self, path: &Path) {
        self.last.remove(path);
    }

    /// Maybe of an earlier version.
    pub fn last(&self, path: &Path) -> Option<Arc<Checked>> {
        self.last.get(path).map(|last| Arc::clone(&last))
    }

    /// None if the file is not training data.
    pub fn of(&self, state: &State, snapshot: &Snapshot) -> Option<Arc<Checked>> {
        let own = Checked::inputs(state, state.workspace.data(snapshot)?)?;
        let is_same = |last: &Arc<Checked>| last.has_dataset_of(&own) && Arc::ptr_eq(&last.project, &own.project);
        let known = || self.last(&snapshot.path).filter(is_same);
        if let Some(known) = known() {
            return Some(known);
        }
        let _checking = lock(&self.checking);
        if let Some(known) = known() {
            return Some(known);
        }

        let open = own.scope.members[1..].iter().filter(|data| data.texts[0].version.is_some());
        let others = open.filter_map(|data| Checked::inputs(state, Arc::clone(data)));
        let others = others.filter(|other| other.has_dataset_of(&own)).collect_vec();
        let unjudged = Verdicts::default();
        let verdicts = own.judged.as_ref().map_or(&unjudged, |judged| &judged.verdicts);
        let mut findings = own.sorted.with_dataset(|dataset| Checker::new(dataset).findings(verdicts, HINT_SCORE));
        let mut complete = |mut checked: Checked| {
            let data = &checked.scope.members[0];
            let index = checked.sorted.members.iter().position(|member| Arc::ptr_eq(member, data))?;
            checked.findings = std::mem::take(&mut findings[index]);
            checked.project.review(&data.document, &mut checked.findings);
            let checked = Arc::new(checked);
            if state.workspace.is_current(&checked.scope.own().texts[..1]) {
                self.last.insert(checked.scope.own().path().to_owned(), Arc::clone(&checked));
            }
            Some(checked)
        };
        others.into_iter().for_each(|other| _ = complete(other));
        complete(own)
    }
}
