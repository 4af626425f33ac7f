//! Paraphrases of one utterance, as code actions and for a client's own picker.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::Error;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, Position, TextDocumentIdentifier, Url,
    VersionedTextDocumentIdentifier, WorkspaceEdit,
};

use super::checked::Checked;
use super::edits::{action, workspace_edit};
use super::engine;
use super::features::Features;
use super::snapshot::Data;
use super::state::{State, failure};
use crate::augment::{Declined, MAX_COUNT, Suggestion};
use crate::check::doubted_records;
use crate::display::{plain, short};
use crate::format::to_markup;
use crate::utterance::Utterance;

type Result<T, E = Error> = std::result::Result<T, E>;

pub const AUGMENT: CodeActionKind = CodeActionKind::new("refactor.augment");
pub const AUGMENT_ONE: CodeActionKind = CodeActionKind::new("refactor.augment.one");

const OFFERED: usize = 5;
/// How many of those "Augment this utterance" inserts.
const INSERTED: usize = 3;
/// How many suggestions are kept for each file.
const REMEMBERED: usize = 2000;
const AUGMENT_TITLE: &str = "Augment this utterance";

/// A file's latest suggestions. Their markup alone lacks the tokens and details that writing them takes.
#[derive(Default)]
pub struct Offered(Vec<Offer>);

struct Offer {
    version: Option<i32>,
    record: usize,
    utterance: Utterance,
}

/// What an action that was offered without its edit needs to get one.
#[derive(Serialize, Deserialize)]
struct Deferred {
    uri: Url,
    version: Option<i32>,
    record: usize,
}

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

#[derive(Serialize)]
struct Listed {
    text: String,
    markup: String,
    diversity: f64,
    rank: usize,
    source: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InsertionParams {
    text_document: VersionedTextDocumentIdentifier,
    position: Position,
    markups: Vec<String>,
}

impl Listed {
    fn of(Suggestion { utterance, diversity, rank, origin }: &Suggestion) -> Self {
        Self {
            text: plain(&utterance.text),
            markup: markup(utterance),
            diversity: *diversity,
            rank: *rank,
            source: origin.name(),
        }
    }
}

fn markup(utterance: &Utterance) -> String {
    plain(&to_markup(utterance))
}

/// The suggestions for a record, or why there is none.
async fn suggest(
    state: &Arc<State>,
    checked: &Checked,
    record: usize,
    count: usize,
) -> Result<Result<Vec<Suggestion>, String>> {
    let data = checked.scope.own();
    let outcome = match doubted_records(&checked.findings).contains(&record) {
        true => Ok(Err(Declined::Faulty)),
        false => engine::suggest(state, &checked.scope, record, count).await?,
    };
    if !state.workspace.is_current(&data.texts) {
        return Err(Error::content_modified());
    }
    Ok(match outcome {
        Ok(Ok(suggestions)) => {
            let offer =
                |it: &Suggestion| Offer { version: data.texts[0].version, record, utterance: it.utterance.clone() };
            let offers = &mut state.offered.entry(data.path().to_owned()).or_default().0;
            offers.extend(suggestions.iter().map(offer));
            offers.drain(..offers.len().saturating_sub(REMEMBERED));
            Ok(suggestions)
        }
        Ok(Err(declined)) => Err(format!("No paraphrase: {declined}.")),
        Err(error) => Err(plain(&format!("No paraphrase: {error:#}"))),
    })
}

fn insert<'a>(
    data: &Data,
    record: usize,
    new: impl IntoIterator<Item = &'a Utterance>,
    features: Features,
) -> WorkspaceEdit {
    workspace_edit(data, &data.document.insert(&[(record, new.into_iter().cloned().collect())]), features)
}

fn insert_best(data: &Data, record: usize, suggestions: &[Suggestion], features: Features) -> WorkspaceEdit {
    insert(data, record, suggestions.iter().take(INSERTED).map(|it| &it.utterance), features)
}

pub async fn offer(state: &Arc<State>, checked: &Checked, record: usize) -> Result<Vec<CodeAction>> {
    let (data, features) = (checked.scope.own(), state.features());
    let suggestions = match suggest(state, checked, record, OFFERED).await? {
        Ok(suggestions) => suggestions,
        Err(reason) => {
            let disabled =
                CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action(AUGMENT_TITLE, AUGMENT, None) };
            return Ok(Vec::from_iter(features.shows_disabled_actions.then_some(disabled)));
        }
    };
    let each = suggestions.iter().map(|suggestion| {
        let title = format!("Add: {} (diversity {:.2})", short(&suggestion.utterance.text, 200), suggestion.diversity);
        let edit = insert(data, record, [&suggestion.utterance], features);
        CodeAction { data: Some(json!(Listed::of(suggestion))), ..action(title, AUGMENT_ONE, Some(edit)) }
    });
    let best = action(AUGMENT_TITLE, AUGMENT, Some(insert_best(data, record, &suggestions, features)));
    Ok([best].into_iter().chain(each).collect())
}

/// An editor that asks on every cursor move must not wait for the model.
pub fn offer_later(data: &Data, record: usize, features: Features) -> Vec<CodeAction> {
    let deferred = Deferred { uri: data.texts[0].uri.clone(), version: data.texts[0].version, record };
    let is_possible = features.resolves_edits && data.document.records[record].can_augment;
    Vec::from_iter(
        is_possible.then(|| CodeAction { data: Some(json!(deferred)), ..action(AUGMENT_TITLE, AUGMENT, None) }),
    )
}

pub async fn resolve(state: &Arc<State>, action: CodeAction) -> Result<CodeAction> {
    let deferred = action.data.clone().filter(|_| action.kind == Some(AUGMENT));
    let Some(Ok(Deferred { uri, version, record })) = deferred.map(serde_json::from_value) else { return Ok(action) };
    let checked = state.with_snapshot(&uri, move |state, snapshot| {
        let checked = state.checks.of(state, Some(snapshot).filter(|open| open.text.version == version)?)?;
        (record < checked.scope.own().document.records.len()).then_some(checked)
    });
    let checked = checked.await?.ok_or_else(Error::content_modified)?;
    Ok(CodeAction { edit: Some(best_edit(state, &checked, record).await?), ..action })
}

/// The edit of "Augment this utterance".
pub async fn best_edit(state: &Arc<State>, checked: &Checked, record: usize) -> Result<WorkspaceEdit> {
    let suggestions = suggest(state, checked, record, OFFERED).await?.map_err(failure)?;
    Ok(insert_best(checked.scope.own(), record, &suggestions, state.features()))
}

/// The record at a position of an open file, with that file's findings.
pub async fn record_at(state: &Arc<State>, uri: &Url, position: Position) -> Result<Option<(Arc<Checked>, usize)>> {
    let found = state.with_snapshot(uri, move |state, snapshot| {
        let checked = state.checks.of(state, snapshot)?;
        let record =
            checked.scope.own().document.record_at(checked.scope.own().offset(position, state.features().unit))?;
        Some((checked, record))
    });
    found.await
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

    let offered = state.offered.get(data.path());
    let offers =
        offered.iter().flat_map(|offered| &offered.0).filter(|it| (it.version, it.record) == (version, record));
    let offers = offers.map(|offer| (markup(&offer.utterance), &offer.utterance)).collect_vec();
    let find = |wanted: &String| Some(offers.iter().find(|(markup, _)| markup == wanted)?.1);
    let chosen: Option<Vec<_>> = markups.iter().unique().map(find).collect();
    let chosen = chosen.ok_or_else(|| Error::invalid_params("a markup was not suggested for this utterance"))?;
    Ok(insert(&data, record, chosen, features))
}
