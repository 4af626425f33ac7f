//! Code actions: quick fixes and paraphrases.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, Command, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::diagnostics::Checked;
use super::features::Features;
use super::snapshot::Data;
use crate::augment::Suggestion;
use crate::check::{catalogue, safe_edits};
use crate::display::{plain, short};
use crate::finding::{Edit, Finding};
use crate::project::accepted::Entry;

pub const AUGMENT: CodeActionKind = CodeActionKind::new("refactor.augment");
pub const AUGMENT_ONE: CodeActionKind = CodeActionKind::new("refactor.augment.one");
pub const KINDS: [CodeActionKind; 4] = [CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL, AUGMENT, AUGMENT_ONE];

pub const ACCEPT_COMMAND: &str = "slotsmith.accept";

pub const OFFERED: usize = 5;
/// How many of those "Augment this utterance" inserts.
const INSERTED: usize = 3;
const AUGMENT_TITLE: &str = "Augment this utterance";

/// What an action that was offered without its edit needs to get one.
#[derive(Serialize, Deserialize)]
pub struct Deferred {
    pub uri: Url,
    pub version: Option<i32>,
    pub record: usize,
}

/// Whether a request for the kinds in `only` includes `kind`. A kind includes those that extend it.
pub fn is_wanted(kind: &CodeActionKind, only: Option<&[CodeActionKind]>) -> bool {
    let includes = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        asked.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    only.is_none_or(|only| only.iter().any(includes))
}

pub fn quick_fixes(checked: &Checked, range: Range, features: Features) -> Vec<CodeAction> {
    let data = checked.scope.own();
    let [start, end] = [range.start, range.end].map(|at| data.offset(at, features.unit));
    let record = data.document.record_at(start);
    // A fix is offered anywhere on its utterance, since a tag or an offset is a small thing to aim at.
    let is_here = |finding: &&Finding| {
        (finding.place.range.start <= end && start <= finding.place.range.end)
            || (record.is_some() && finding.record == record)
    };
    let actions = checked.own_findings().filter(is_here).flat_map(|finding| {
        let fixes = finding.fixes.iter().enumerate().map(|(index, fix)| CodeAction {
            is_preferred: Some(index == 0 && fix.safe),
            ..action(fix.title.clone(), CodeActionKind::QUICKFIX, Some(workspace_edit(data, &fix.edits, features)))
        });
        let diagnostics = Some(vec![checked.diagnostic(finding, features.unit)]);
        fixes.chain(accept(data, finding)).map(move |action| CodeAction { diagnostics: diagnostics.clone(), ..action })
    });
    actions.collect()
}

/// Leaves the data as it is, and silences the finding for good.
fn accept(data: &Data, finding: &Finding) -> Option<CodeAction> {
    let title = match finding.code {
        catalogue::DUPLICATE | catalogue::TEST_LEAK => "This utterance belongs here",
        _ if finding.doubted.is_none() && finding.code != catalogue::CONFLICTING_LABELS => "This intent is right",
        _ => "This label is right",
    };
    let arguments = vec![json!(data.texts[0].uri), json!(Entry::of(&data.document, finding)?)];
    let command = Some(Command::new(title.into(), ACCEPT_COMMAND.into(), Some(arguments)));
    Some(CodeAction { command, ..action(title.into(), CodeActionKind::QUICKFIX, None) })
}

pub fn fix_all(checked: &Checked, features: Features) -> Option<CodeAction> {
    let (data, edits) = (checked.scope.own(), safe_edits(&checked.findings));
    let title = "Fix all that cannot change meaning".to_owned();
    (!edits.is_empty())
        .then(|| action(title, CodeActionKind::SOURCE_FIX_ALL, Some(workspace_edit(data, &edits, features))))
}

pub fn augment(data: &Data, record: usize, suggestions: &[Suggestion], features: Features) -> CodeAction {
    let edit = insertion(data, record, &suggestions[..suggestions.len().min(INSERTED)], features);
    action(AUGMENT_TITLE.into(), AUGMENT, Some(edit))
}

pub fn augment_one(data: &Data, record: usize, suggestion: &Suggestion, features: Features) -> CodeAction {
    let Suggestion { utterance, diversity, rank } = suggestion;
    let title = format!("Add: {} (diversity {diversity:.2})", short(&utterance.text, 200));
    CodeAction {
        data: Some(json!({ "source": "model", "text": plain(&utterance.text), "diversity": diversity, "rank": rank })),
        ..action(title, AUGMENT_ONE, Some(insertion(data, record, std::slice::from_ref(suggestion), features)))
    }
}

pub fn augment_later(deferred: &Deferred) -> CodeAction {
    CodeAction { data: Some(json!(deferred)), ..action(AUGMENT_TITLE.into(), AUGMENT, None) }
}

pub fn cannot_augment(reason: String) -> CodeAction {
    CodeAction { disabled: Some(CodeActionDisabled { reason }), ..action(AUGMENT_TITLE.into(), AUGMENT, None) }
}

fn action(title: String, kind: CodeActionKind, edit: Option<WorkspaceEdit>) -> CodeAction {
    CodeAction { title, kind: Some(kind), edit, ..CodeAction::default() }
}

fn insertion(data: &Data, record: usize, suggestions: &[Suggestion], features: Features) -> WorkspaceEdit {
    let utterances = suggestions.iter().map(|suggestion| suggestion.utterance.clone()).collect();
    workspace_edit(data, &data.document.insert(&[(record, utterances)]), features)
}

fn workspace_edit(data: &Data, edits: &[Edit], features: Features) -> WorkspaceEdit {
    let by_file = data.texts.iter().enumerate().map(|(file, text)| {
        let own = edits.iter().filter(|edit| edit.place.file == file);
        (text, own.map(|edit| TextEdit::new(data.range(&edit.place, features.unit), edit.text.clone())).collect_vec())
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
