//! `workspace/executeCommand`

use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{ExecuteCommandParams, Url};

use super::snapshot::path_of;
use super::state::{State, failure};
use super::workspace::Scope;
use super::{many, suggestions};
use crate::project::accepted::Entry;
use crate::stats::Stats;

pub const ACCEPT: &str = "slotsmith.accept";
pub const AUGMENT_AT: &str = "slotsmith.augmentAt";
pub const AUGMENT_MANY: &str = "slotsmith.augmentMany";
pub const REMEMBER: &str = "slotsmith.remember";
const STATS: &str = "slotsmith.stats";
pub const ALL: [&str; 5] = [ACCEPT, AUGMENT_AT, AUGMENT_MANY, REMEMBER, STATS];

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
        _ => Err(Error::invalid_params("unknown command")),
    }
}

fn read<T: DeserializeOwned>(arguments: Vec<Value>) -> Result<T> {
    serde_json::from_value(arguments.into()).map_err(|error| Error::invalid_params(error.to_string()))
}

async fn accept(state: &Arc<State>, (uri, entry): (Url, Entry)) -> Result<()> {
    let saved = state.in_background(move |_| entry.save(&uri.to_file_path().ok().context("save the file first")?));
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
