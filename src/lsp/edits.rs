//! Edits in the protocol's terms. Each names the version that it is for, if the client can check that.

use std::collections::HashMap;

use itertools::Itertools;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    ApplyWorkspaceEditParams, CodeAction, CodeActionKind, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit, WorkspaceEdit, request,
};

use super::data::{Data, Text};
use super::features::Features;
use super::state::{State, failure};
use crate::finding::Edit;

pub fn action(title: impl Into<String>, kind: CodeActionKind, edit: Option<WorkspaceEdit>) -> CodeAction {
    CodeAction { title: title.into(), kind: Some(kind), edit, ..CodeAction::default() }
}

pub fn workspace_edit(data: &Data, edits: &[Edit], features: Features) -> WorkspaceEdit {
    let of_file = |file| edits.iter().filter(move |edit| edit.place.file == file);
    in_files(data.texts.iter().zip((0..).map(of_file)), features)
}

pub fn in_files<'a>(
    files: impl Iterator<Item = (&'a Text, impl Iterator<Item = &'a Edit>)>,
    features: Features,
) -> WorkspaceEdit {
    let by_file = files.map(|(text, edits)| {
        let edit = |edit: &Edit| TextEdit::new(text.range(&edit.place.range, features.unit), edit.text.clone());
        (text, edits.map(edit).collect_vec())
    });
    let by_file = by_file.filter(|(_, edits)| !edits.is_empty());
    if !features.versioned_edits {
        return WorkspaceEdit::new(by_file.map(|(text, edits)| (text.uri.clone(), edits)).collect::<HashMap<_, _>>());
    }
    let versioned = by_file.map(|(text, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri: text.uri.clone(), version: text.version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(versioned.collect())), ..WorkspaceEdit::default() }
}

/// Has the client make an edit that was worked out for `data`.
pub async fn apply(state: &State, label: &str, data: &Data, edit: WorkspaceEdit) -> Result<()> {
    if !state.workspace.is_current(&data.texts) {
        return Err(Error::content_modified());
    }
    let answer = state.ask::<request::ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label: Some(label.into()), edit });
    match answer.await.map_err(|_| Error::internal_error())?? {
        answer if answer.applied => Ok(()),
        answer => Err(failure(answer.failure_reason.unwrap_or_else(|| "The editor did not apply the edit.".into()))),
    }
}
