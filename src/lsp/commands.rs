//! `workspace/executeCommand`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, ProgressToken, Url};

use super::scope::Scope;
use super::snapshot::path_of;
use super::state::{State, failure};
use super::status::Report;
use super::{engine, jobs, many, suggestions};
use crate::display::plain;
use crate::files;
use crate::project::accepted::Entry;
use crate::project::{adapted, trusted_utterances};
use crate::stats::Stats;

pub const ACCEPT: &str = "slotsmith.accept";
pub const AUGMENT_AT: &str = "slotsmith.augmentAt";
pub const AUGMENT_MANY: &str = "slotsmith.augmentMany";
pub const REMEMBER: &str = "slotsmith.remember";
const STATS: &str = "slotsmith.stats";
const TRAIN: &str = "slotsmith.train";
pub const ALL: [&str; 6] = [ACCEPT, AUGMENT_AT, AUGMENT_MANY, REMEMBER, STATS, TRAIN];

pub async fn execute(
    state: &Arc<State>,
    ExecuteCommandParams { command, arguments, work_done_progress_params }: ExecuteCommandParams,
) -> Result<Option<Value>> {
    let token = work_done_progress_params.work_done_token;
    match &*command {
        ACCEPT => accept(state, read(arguments)?).await.map(|()| None),
        AUGMENT_AT => suggestions::augment_at(state, read(arguments)?).await.map(|()| None),
        AUGMENT_MANY => many::augment(state, read(arguments)?, token).await.map(|()| None),
        REMEMBER => suggestions::remember(state, read(arguments)?).await.map(|()| None),
        STATS => stats(state, read(arguments)?).await.map(Some),
        TRAIN => train(state, read(arguments)?, token).await.map(Some),
        _ => Err(Error::invalid_params("unknown command")),
    }
}

fn read<T: DeserializeOwned>(arguments: Vec<Value>) -> Result<T> {
    serde_json::from_value(arguments.into()).map_err(|error| Error::invalid_params(error.to_string()))
}

fn saved_path(uri: &Url) -> anyhow::Result<PathBuf> {
    (uri.scheme() == "file").then(|| path_of(uri)).context("save the file first")
}

async fn accept(state: &Arc<State>, (uri, entry): (Url, Entry)) -> Result<()> {
    let saved = state.in_background(move |_| entry.save(&saved_path(&uri)?));
    saved.await?.map_err(failure)?;
    state.workspace.projects.refresh();
    state.changed.notify_one();
    Ok(())
}

/// The whole dataset of a file, which need not be open.
async fn dataset_of(state: &Arc<State>, uri: &Url) -> Result<Scope> {
    let path = path_of(uri);
    let scope = state.in_background(move |State { workspace, .. }| {
        Some(workspace.fresh_scope(workspace.data(&*workspace.latest(&path)?)?))
    });
    scope.await?.ok_or_else(|| failure("This file is not training data."))
}

async fn stats(state: &Arc<State>, (uri,): (Url,)) -> Result<Value> {
    let scope = dataset_of(state, &uri).await?.sorted();
    let text = state.in_background(move |state| {
        let paths = scope.members.iter().map(|data| state.workspace.index.relative(data.path()).display().to_string());
        scope.with_dataset(|dataset| Stats::of(dataset, &paths.collect_vec()).to_string())
    });
    Ok(json!({ "text": text.await? }))
}

async fn train(state: &Arc<State>, (uri,): (Url,), token: Option<ProgressToken>) -> Result<Value> {
    let scope = dataset_of(state, &uri).await?;
    let sorted = scope.sorted();
    let message = jobs::run(state, "Training", token, move |state, watch| {
        let folder = adapted::destination(&saved_path(&uri)?)?;
        files::ensure_writable(&folder)?;
        let utterances = trusted_utterances(sorted.members.iter().map(|data| &data.document), &[])?;
        state.reports.send(Report::Training(true));
        let trained = crate::train::train(&utterances, watch);
        state.reports.send(Report::Training(false));
        let trained = trained?;
        trained.files.save(&folder, &utterances)?;
        Ok(format!("{trained}; saved it in {}", state.workspace.index.relative(&folder).display()))
    });
    let message = plain(&message.await?);
    engine::prepare(state, scope).await;
    Ok(json!({ "message": message }))
}
