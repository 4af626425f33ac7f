//! The findings of the open files. A dataset is checked once for all of them, and again only when it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dashmap::DashMap;
use itertools::Itertools;

use super::data::Data;
use super::judge::Judged;
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::state::{State, pause_after};
use crate::check::catalogue::is_judgement;
use crate::check::{Checker, HINT_SCORE, Verdicts};
use crate::finding::{Evidence, Finding, Place};
use crate::format::Change;
use crate::locking::lock;
use crate::project::Project;

/// Up to this many utterances, comparing them all is as quick as a keystroke needs.
const COMPARED_AT_ONCE: usize = 2000;
/// How long the typing must have paused before more are compared.
const PAUSE: Duration = Duration::from_millis(150);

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
    pub project: Arc<Project>,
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
        self.sorted.versions().are_of(&other.sorted)
            && self.judged.as_ref().map(Arc::as_ptr) == other.judged.as_ref().map(Arc::as_ptr)
    }

    /// For a later version of the file: its own structural findings, and the other ones that the edits have not touched.
    fn carried_over(&self, new: &Arc<Data>) -> Option<Self> {
        let old = &self.scope.members[0];
        let files = (old.texts.len() == new.texts.len()).then(|| old.document.files.iter().zip(&new.document.files))?;
        let changes = files.map(|(old, new)| Change::between(&old.text, &new.text)).collect_vec();
        let moved = |place: &Place| Some(Place { range: changes[place.file].moved(&place.range)?, ..*place });
        let link = |it: &Evidence| {
            Some(Evidence {
                place: if it.document.is_some() { it.place.clone() } else { moved(&it.place)? },
                ..it.clone()
            })
        };
        let carry = |finding: &Finding| {
            let is_untouched = old.document.records[finding.record?].extent.iter().all(|place| moved(place).is_some());
            let place = moved(&finding.place).filter(|_| is_untouched && is_judgement(finding.code))?;
            let evidence = finding.evidence.iter().filter_map(link).collect();
            Some(Finding { evidence, ..Finding::new(finding.code, finding.severity, place, &finding.message) })
        };
        let mut findings = new.document.problems.clone();
        self.project.review(&new.document, &mut findings);
        findings.extend(self.findings.iter().filter_map(carry));
        findings.sort_by_key(|finding| (finding.place.file, finding.place.range.start));
        let renewed = |scope: &Scope| Scope {
            members: scope.members.iter().map(|it| Arc::clone(if Arc::ptr_eq(it, old) { new } else { it })).collect(),
        };
        let (scope, sorted, project) = (renewed(&self.scope), renewed(&self.sorted), Arc::clone(&self.project));
        Some(Self { scope, sorted, findings, judged: None, project })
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

    /// Like [`Checks::of`], but a large dataset is not compared again. That is left to [`compare_forever`].
    pub fn at_once(&self, state: &State, snapshot: &Snapshot) -> Option<Arc<Checked>> {
        let data = state.workspace.data(snapshot)?;
        let size = |last: &Checked| last.scope.members.iter().map(|it| it.document.records.len()).sum::<usize>();
        match self.last(&snapshot.path).filter(|last| size(last) > COMPARED_AT_ONCE) {
            Some(last) if Arc::ptr_eq(&last.scope.members[0], &data) => Some(last),
            last => last.and_then(|last| last.carried_over(&data)).map(Arc::new).or_else(|| self.of(state, snapshot)),
        }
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
            let path = checked.scope.own().path();
            // An outdated first check still spares the keystrokes that have overtaken it.
            let is_first = || !self.last.contains_key(path) && state.workspace.snapshot(path).is_some();
            if state.workspace.is_current(&checked.scope.own().texts[..1]) || is_first() {
                self.last.insert(path.to_owned(), Arc::clone(&checked));
                state.changed.notify_one();
            }
            Some(checked)
        };
        others.into_iter().for_each(|other| _ = complete(other));
        complete(own)
    }
}

/// Brings the findings of large datasets up to date, whenever the typing pauses.
pub async fn compare_forever(state: Arc<State>) {
    loop {
        pause_after(&state.to_compare, PAUSE).await;
        for snapshot in state.workspace.snapshots() {
            _ = state.in_background(move |state| state.checks.of(state, &snapshot)).await;
        }
    }
}
