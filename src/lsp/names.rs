//! References to a label or intent, and renaming one.

use std::cell::RefCell;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{Location, Position, PrepareRenameResponse, WorkspaceEdit};

use super::edits;
use super::features::Features;
use super::snapshot::Data;
use super::state::{State, failure};
use super::workspace::Scope;
use crate::assist::names::{self, name_at};
use crate::assist::rename;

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

pub fn rename(state: &State, scope: &Scope, at: Position, new: &str) -> Option<Result<WorkspaceEdit>> {
    let features = state.features();
    let (name, _) = name_at(&scope.own().document, scope.own().offset(at, features.unit))?;
    // Names may also be declared in a file that is no data, which must be edited as it was read.
    let companions = RefCell::new(FxHashMap::default());
    let companion = |path: &Path| {
        Some(
            companions
                .borrow_mut()
                .entry(path.to_owned())
                .or_insert_with(|| state.workspace.latest(path))
                .as_ref()?
                .source(),
        )
    };
    let files = match scope.with_dataset(|dataset| rename::rename(dataset, &name, new, &companion)) {
        Ok(files) => files,
        Err(refusal) => return Some(Err(failure(refusal))),
    };
    let companions = companions.into_inner();
    let members =
        scope.members.iter().flat_map(|data| data.document.files.iter().map(|file| &file.path).zip(&data.texts));
    let others = companions.iter().filter_map(|(path, snapshot)| Some((path, &snapshot.as_ref()?.text)));
    let texts: FxHashMap<_, _> = others.chain(members).collect();
    let files = files.iter().map(|(path, edits)| (texts[path], edits.iter())).collect_vec();
    Some(match state.workspace.is_current(files.iter().map(|(text, _)| *text)) {
        true => Ok(edits::in_files(files.into_iter(), features)),
        false => Err(Error::content_modified()),
    })
}
