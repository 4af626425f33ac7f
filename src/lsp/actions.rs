//! Code actions: which are wanted, and those that need no model.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Command};

use super::checked::Checked;
use super::commands::ACCEPT;
use super::data::Data;
use super::diagnostics::diagnostic;
use super::edits::{action, workspace_edit};
use super::features::Features;
use super::many;
use super::state::State;
use super::suggestions::{self, AUGMENT, AUGMENT_ONE};
use crate::assist::drift::Drift;
use crate::assist::labelling::labellings;
use crate::check::{catalogue, safe_edits};
use crate::finding::{Finding, Fix};
use crate::project::accepted::Entry;

const LABEL: CodeActionKind = CodeActionKind::new("refactor.rewrite.label");
pub const KINDS: [CodeActionKind; 6] =
    [CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL, AUGMENT, AUGMENT_ONE, many::KIND, LABEL];

/// The kinds that a request is for. A kind includes those that extend it.
#[derive(Clone)]
struct Wanted(Option<Vec<CodeActionKind>>);

impl Wanted {
    fn includes(&self, kind: &CodeActionKind) -> bool {
        let includes = |asked: &CodeActionKind| {
            let rest = kind.as_str().strip_prefix(asked.as_str());
            asked.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.0.as_ref().is_none_or(|only| only.iter().any(includes))
    }
}

pub async fn at(
    state: &Arc<State>,
    CodeActionParams { text_document, range, context, .. }: CodeActionParams,
) -> Result<Option<Vec<CodeAction>>> {
    let (wanted, features) = (Wanted(context.only), state.features());
    let asked = wanted.clone();
    let without_the_model = state.with_snapshot(&text_document.uri, move |state, snapshot| {
        let checked = state.checks.of(state, snapshot)?;
        let (data, mut fixes, mut labels) = (checked.scope.own(), Vec::new(), Vec::new());
        let selection = data.bytes(range, features.unit);
        if asked.includes(&CodeActionKind::QUICKFIX) {
            let moves =
                state.workspace.with_drift(snapshot, |drift| move_spans(&checked, drift, selection.start, features));
            fixes.extend(moves.flatten().into_iter().flatten().chain(quick_fixes(&checked, &selection, features)));
        }
        // Editors ask for source actions by name, and would otherwise list this one on every line.
        if asked.0.is_some() && asked.includes(&CodeActionKind::SOURCE_FIX_ALL) {
            fixes.extend(fix_all(&checked, features));
        }
        if asked.includes(&LABEL) {
            let offered = checked.scope.with_dataset(|dataset| labellings(dataset, &selection)).into_iter();
            let is_new = |fix: &Fix| fixes.iter().all(|other| other.title != fix.title);
            labels.extend(offered.filter(is_new).map(|fix| of_fix(data, &fix, LABEL, features)));
        }
        let many = if asked.includes(&many::KIND) { many::offer(data, &selection) } else { Vec::new() };
        Some((checked, selection, fixes, labels, many))
    });
    let Some((checked, selection, mut offered, mut labels, many)) = without_the_model.await? else { return Ok(None) };

    // Whoever selects words most likely wants to label them.
    if !selection.is_empty() {
        offered.append(&mut labels);
    }
    if let Some(record) =
        checked.scope.own().document.record_at(selection.start).filter(|_| wanted.includes(&AUGMENT_ONE))
    {
        offered.extend(match context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC) {
            true => suggestions::offer_later(checked.scope.own(), record, features),
            false => suggestions::offer(state, &checked, record).await?,
        });
    }
    offered.extend(many.into_iter().chain(labels));
    offered.retain(|action| action.kind.as_ref().is_some_and(|kind| wanted.includes(kind)));
    state.workspace.is_current(&checked.scope.own().texts).then_some(Some(offered)).ok_or_else(Error::content_modified)
}

fn of_fix(data: &Data, fix: &Fix, kind: CodeActionKind, features: Features) -> CodeAction {
    action(&fix.title, kind, Some(workspace_edit(data, &fix.edits, features)))
}

fn quick_fixes(checked: &Checked, selection: &Range<usize>, features: Features) -> Vec<CodeAction> {
    let data = checked.scope.own();
    let record = data.document.record_at(selection.start);
    // A fix is offered anywhere on its utterance, since a tag or an offset is a small thing to aim at.
    let is_here = |finding: &&Finding| {
        (finding.place.range.start <= selection.end && selection.start <= finding.place.range.end)
            || (record.is_some() && finding.record == record)
    };
    let actions = checked.own_findings().filter(is_here).flat_map(|finding| {
        let fixes = finding.fixes.iter().enumerate().map(|(index, fix)| CodeAction {
            is_preferred: Some(index == 0 && fix.safe),
            ..of_fix(data, fix, CodeActionKind::QUICKFIX, features)
        });
        let diagnostics = Some(vec![diagnostic(checked, finding, features.unit)]);
        fixes.chain(accept(data, finding)).map(move |action| CodeAction { diagnostics: diagnostics.clone(), ..action })
    });
    actions.collect()
}

/// For the record at `offset`, if its text was edited, and then for all such records.
fn move_spans(checked: &Checked, drift: &Drift, offset: usize, features: Features) -> Option<Vec<CodeAction>> {
    let (data, document) = (checked.scope.own(), &checked.scope.own().document);
    let record = document.record_at(offset)?;
    let fix = drift.fix(document, record)?;
    let findings = checked.own_findings().filter(|finding| finding.record == Some(record));
    let diagnostics = Some(findings.map(|finding| diagnostic(checked, finding, features.unit)).collect());
    let here =
        CodeAction { diagnostics, is_preferred: Some(true), ..of_fix(data, &fix, CodeActionKind::QUICKFIX, features) };

    let all = drift.records(document).into_iter().filter_map(|record| drift.fix(document, record)).collect_vec();
    let title = format!("Move the spans of all {} edited utterances", all.len());
    let everywhere = (all.len() > 1).then(|| {
        let edits = all.into_iter().flat_map(|fix| fix.edits).collect_vec();
        action(title, CodeActionKind::QUICKFIX, Some(workspace_edit(data, &edits, features)))
    });
    Some([here].into_iter().chain(everywhere).collect())
}

/// Leaves the data as it is, and silences the finding for good.
fn accept(data: &Data, finding: &Finding) -> Option<CodeAction> {
    let title = match finding.code {
        catalogue::DUPLICATE | catalogue::TEST_LEAK => "This utterance belongs here",
        _ if finding.doubted.is_none() && finding.code != catalogue::CONFLICTING_LABELS => "This intent is right",
        _ => "This label is right",
    };
    let arguments = vec![json!(data.texts[0].uri), json!(Entry::of(&data.document, finding)?)];
    let command = Some(Command::new(title.into(), ACCEPT.into(), Some(arguments)));
    Some(CodeAction { command, ..action(title, CodeActionKind::QUICKFIX, None) })
}

fn fix_all(checked: &Checked, features: Features) -> Option<CodeAction> {
    let edits = Some(safe_edits(&checked.findings)).filter(|edits| !edits.is_empty())?;
    let edit = workspace_edit(checked.scope.own(), &edits, features);
    Some(action("Fix all that cannot change meaning", CodeActionKind::SOURCE_FIX_ALL, Some(edit)))
}
