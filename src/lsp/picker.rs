//! The requests of a client that lets the user tick suggestions in a list of its own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Position, TextDocumentIdentifier, VersionedTextDocumentIdentifier, WorkspaceEdit};

use super::generated;
use super::offers::markup;
use super::state::State;
use super::suggestions::{Listed, OFFERED, insert, record_at, suggest};
use crate::augment::MAX_COUNT;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SuggestionsParams {
    text_document: TextDocumentIdentifier,
    position: Position,
    count: Option<usize>,
}

#[derive(Serialize)]
pub struct Suggestions {
    version: Option<i32>,
    source: String,
    suggestions: Vec<Listed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    declined: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InsertionParams {
    text_document: VersionedTextDocumentIdentifier,
    position: Position,
    markups: Vec<String>,
}

pub async fn list(
    state: &Arc<State>,
    SuggestionsParams { text_document, position, count }: SuggestionsParams,
) -> Result<Option<Suggestions>> {
    let Some((checked, record)) = record_at(state, &text_document.uri, position).await? else { return Ok(None) };
    let outcome = suggest(state, &checked, record, count.unwrap_or(OFFERED).clamp(1, MAX_COUNT)).await?;
    let data = checked.scope.own();
    Ok(Some(Suggestions {
        version: data.texts[0].version,
        source: markup(&data.document.records[record].utterance),
        suggestions: outcome.iter().flatten().map(Listed::of).collect(),
        declined: outcome.err(),
    }))
}

pub async fn insertion(
    state: &Arc<State>,
    InsertionParams { text_document, position, markups }: InsertionParams,
) -> Result<WorkspaceEdit> {
    let version = Some(text_document.version);
    let data = state.with_data(&text_document.uri, |_, data| Some(data)).await?;
    let data = data.filter(|data| data.texts[0].version == version && state.workspace.is_current(&data.texts));
    let (data, features) = (data.ok_or_else(Error::content_modified)?, state.features());
    let record = data.document.record_at(data.offset(position, features.unit));
    let record = record.ok_or_else(|| Error::invalid_params("no utterance is at this position"))?;
    let chosen = state.offers.find(&data, record, &markups);
    let chosen = chosen.ok_or_else(|| Error::invalid_params("a markup was not suggested for this utterance"))?;
    let edit = insert(&data, record, &chosen, features);
    generated::remember(state, Arc::clone(&data), vec![(record, chosen)]).await;
    state.workspace.is_current(&data.texts).then_some(edit).ok_or_else(Error::content_modified)
}
