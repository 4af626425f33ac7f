//! Paraphrases of one utterance, and the code actions that insert them.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::jsonrpc::Error;
use tower_lsp::lsp_types::{CodeAction, CodeActionDisabled, CodeActionKind, Command, Position, Url, WorkspaceEdit};

use super::checked::Checked;
use super::commands::REMEMBER;
use super::data::Data;
use super::edits::{self, action, workspace_edit};
use super::features::Features;
use super::offers::markup;
use super::state::{State, failure};
use super::{engine, generated};
use crate::augment::{Declined, Suggestion};
use crate::check::doubted_records;
use crate::display::{plain, short};
use crate::utterance::Utterance;

type Result<T, E = Error> = std::result::Result<T, E>;

pub const AUGMENT: CodeActionKind = CodeActionKind::new("refactor.augment");
pub const AUGMENT_ONE: CodeActionKind = CodeActionKind::new("refactor.augment.one");

pub const OFFERED: usize = 5;
/// How many of those "Augment this utterance" inserts.
const INSERTED: usize = 3;
const AUGMENT_TITLE: &str = "Augment this utterance";

/// What an action that was offered without its edit needs to get one.
#[derive(Serialize, Deserialize)]
struct Deferred {
    uri: Url,
    version: Option<i32>,
    record: usize,
}

#[derive(Serialize)]
pub struct Listed {
    text: String,
    markup: String,
    diversity: f64,
    rank: usize,
    source: &'static str,
}

impl Listed {
    pub fn of(Suggestion { utterance, diversity, rank, origin }: &Suggestion) -> Self {
        Self {
            text: plain(&utterance.text),
            markup: markup(utterance),
            diversity: *diversity,
            rank: *rank,
            source: origin.name(),
        }
    }
}

/// The suggestions for a record, or why there is none.
pub async fn suggest(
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
            state.offers.add(data, record, suggestions.iter().map(|it| &it.utterance));
            Ok(suggestions)
        }
        Ok(Err(declined)) => Err(format!("No paraphrase: {declined}.")),
        Err(error) => Err(plain(&format!("No paraphrase: {error:#}"))),
    })
}

fn utterances(suggestions: &[Suggestion], most: usize) -> Vec<Utterance> {
    suggestions.iter().take(most).map(|it| it.utterance.clone()).collect()
}

pub fn insert(data: &Data, record: usize, new: &[Utterance], features: Features) -> WorkspaceEdit {
    workspace_edit(data, &data.document.insert(&[(record, new.to_vec())]), features)
}

/// Gives an action its edit, and the command by which the client says that it has made it.
fn inserting(action: CodeAction, data: &Data, record: usize, new: &[Utterance], features: Features) -> CodeAction {
    let arguments = vec![json!(data.texts[0].uri), json!(record), json!(new.iter().map(markup).collect_vec())];
    let command = Some(Command::new(action.title.clone(), REMEMBER.into(), Some(arguments)));
    CodeAction { edit: Some(insert(data, record, new, features)), command, ..action }
}

/// The source still has its index, whether or not the insertion after it has arrived.
pub async fn remember(state: &Arc<State>, (uri, record, markups): (Url, usize, Vec<String>)) -> Result<()> {
    let found = state.with_data(&uri, move |state, data| Some((state.offers.find(&data, record, &markups)?, data)));
    if let Some((new, data)) = found.await? {
        generated::remember(state, data, vec![(record, new)]).await;
    }
    Ok(())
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
        let action = CodeAction { data: Some(json!(Listed::of(suggestion))), ..action(title, AUGMENT_ONE, None) };
        inserting(action, data, record, std::slice::from_ref(&suggestion.utterance), features)
    });
    let best =
        inserting(action(AUGMENT_TITLE, AUGMENT, None), data, record, &utterances(&suggestions, INSERTED), features);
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
    Ok(inserting(action, checked.scope.own(), record, &best(state, &checked, record).await?, state.features()))
}

/// What "Augment this utterance" inserts.
async fn best(state: &Arc<State>, checked: &Checked, record: usize) -> Result<Vec<Utterance>> {
    Ok(utterances(&suggest(state, checked, record, OFFERED).await?.map_err(failure)?, INSERTED))
}

pub async fn augment_at(state: &Arc<State>, (uri, position): (Url, Position)) -> Result<()> {
    let (checked, record) = record_at(state, &uri, position).await?.ok_or_else(|| failure("No utterance is here."))?;
    let (data, new) = (&checked.scope.members[0], best(state, &checked, record).await?);
    edits::apply(state, "Augment", data, insert(data, record, &new, state.features())).await?;
    generated::remember(state, Arc::clone(data), vec![(record, new)]).await;
    Ok(())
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
