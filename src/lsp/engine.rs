//! The server's model: loaded once, in the background, and used by one request at a time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tower_lsp::lsp_types::Url;

use super::snapshot::Data;
use super::workspace::Scope;
use crate::augment::{Outcome, Paraphraser, Request};
use crate::format::Split;
use crate::model::{Model, Workload};

#[derive(Default)]
pub struct Engine {
    inner: Mutex<Inner>,
    is_stopping: AtomicBool,
}

#[derive(Default)]
struct Inner {
    model: Option<Result<Model, String>>,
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

impl Inner {
    fn prepare(&mut self, scope: &Scope, split: Split) -> anyhow::Result<(&Model, &Paraphraser)> {
        let load = || Model::load(None, Workload::Interactive).map_err(|error| format!("{error:#}"));
        let model = self.model.get_or_insert_with(load).as_ref().map_err(|error| anyhow::anyhow!("{error}"))?;
        let outdated = self.learnt.take_if(|learnt| !learnt.is_of(scope, split));
        let uri = &scope.own().texts[0].uri;
        let earlier = outdated.filter(|it| it.split == split && it.uri == *uri).map(|it| it.paraphraser);
        let learnt = self.learnt.get_or_insert_with(|| Learnt {
            members: scope.members.iter().map(Arc::downgrade).collect(),
            uri: uri.clone(),
            split,
            paraphraser: scope.with_dataset(|dataset| Paraphraser::for_document(model, dataset, split, earlier)),
        });
        Ok((model, &learnt.paraphraser))
    }
}

impl Engine {
    /// Does the slow part of a first request ahead of it.
    pub fn warm_up(&self, scope: &Scope) -> anyhow::Result<()> {
        let split = scope.own().document.records.first().map_or(Split::Train, |record| record.split);
        self.lock(None)?.prepare(scope, split).map(drop)
    }

    pub fn suggest(&self, scope: &Scope, record: usize, request: Request) -> anyhow::Result<Outcome> {
        let document = &scope.own().document;
        let mut inner = self.lock(request.cancelled)?;
        let (model, paraphraser) = inner.prepare(scope, document.records[record].split)?;
        paraphraser.suggest_for_record(model, document, record, request)
    }

    /// Waits for the runtime to fall idle, since it may crash if the process ends while it works.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        drop(self.inner.lock());
    }

    fn lock(&self, cancelled: Option<&AtomicBool>) -> anyhow::Result<MutexGuard<'_, Inner>> {
        let inner = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        let is_unwanted = cancelled.into_iter().chain([&self.is_stopping]).any(|flag| flag.load(Ordering::Relaxed));
        anyhow::ensure!(!is_unwanted, "cancelled");
        Ok(inner)
    }
}
