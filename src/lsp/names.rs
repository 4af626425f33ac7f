//! References to a label or intent, and renaming one.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    Location, Position, PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit,
};

use super::data::Data;
use super::features::Features;
use super::scope::Scope;
use super::state::{State, failure};
use super::{edits, generated};
use crate::assist::names::{self, name_at};
use crate::assist::rename;
use crate::format::Name;

pub fn references(scope: &Scope, at: Position, features: Features) -> Option<Vec<Location>> {
    let (name, _) = name_at(&scope.own().document, scope.own().offset(at, features.unit))?;
    let places = scope.with_dataset(|dataset| names::references(dataset, &name));
    Some(places.iter().map(|(document, place)| scope.members[*document].location(place, features.unit)).collect())
}

pub fn prepare_rename(data: &Data, at: Position, features: Features) -> Option<PrepareRenameResponse> {
    let (name, range) = name_at(&data.document, data.offset(at, features.unit))?;
    Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: data.range(&range.into(), features.unit),
        placeholder: name.text,
    })
}

pub async fn rename(state: &Arc<State>, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let (TextDocumentPositionParams { text_document, position }, new) =
        (params.text_document_position, params.new_name);
    let renamed = state.with_fresh_scope(&text_document.uri, move |state, scope| {
        let (name, _) = name_at(&scope.own().document, scope.own().offset(position, state.features().unit))?;
        let generated = |data: &Arc<Data>| (Arc::clone(data), rename::generated_after(&data.document, &name, &new));
        Some(
            renaming_edit(state, &scope, &name, &new)
                .map(|edit| (edit, scope.members.iter().map(generated).collect_vec())),
        )
    });
    let Some((edit, generated)) = renamed.await?.transpose()? else { return Ok(None) };
    // Nobody has looked at them, so they must not pass for people's under the new name.
    for (data, utterances) in generated.into_iter().filter(|(_, utterances)| !utterances.is_empty()) {
        generated::remember(state, data, utterances).await;
    }
    Ok(Some(edit))
}

fn renaming_edit(state: &State, scope: &Scope, name: &Name, new: &str) -> Result<WorkspaceEdit> {
    // Names may also be declared in a file that is no data, which must be edited as it was read.
    let companions = RefCell::new(FxHashMap::default());
    let companion = |path: &Path| {
        let mut known = companions.borrow_mut();
        Some(known.entry(path.to_owned()).or_insert_with(|| state.workspace.latest(path)).as_ref()?.source())
    };
    let files = scope.with_dataset(|dataset| rename::rename(dataset, name, new, &companion)).map_err(failure)?;
    let companions = companions.into_inner();
    let members =
        scope.members.iter().flat_map(|data| data.document.files.iter().map(|file| &file.path).zip(&data.texts));
    let others = companions.iter().filter_map(|(path, snapshot)| Some((path, &snapshot.as_ref()?.text)));
    let texts: FxHashMap<_, _> = others.chain(members).collect();
    let files = files.iter().map(|(path, edits)| (texts[path], edits.iter())).collect_vec();
    match state.workspace.is_current(files.iter().map(|(text, _)| *text)) {
        true => Ok(edits::in_files(files.into_iter(), state.features())),
        false => Err(Error::content_modified()),
    }
}
