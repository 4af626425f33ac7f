//! Completion of labels, tags and intents.

use tower_lsp::lsp_types::{CompletionItem, CompletionItemKind, CompletionResponse, Position, TextEdit};

use super::features::Features;
use super::scope::Scope;
use crate::assist::completion::{Completion, Completions, completions};
use crate::display::{counted, plain};
use crate::format::Expected;

/// What a name follows in one format or another.
pub const TRIGGERS: [&str; 6] = ["-", "(", "\"", "[", ":", "\t"];

pub fn at(scope: &Scope, position: Position, features: Features) -> Option<CompletionResponse> {
    let offset = scope.own().offset(position, features.unit);
    let Completions { expected, range, items } = scope.with_dataset(|dataset| completions(dataset, offset))?;
    let range = scope.own().range(&range.into(), features.unit);
    let (kind, noun) = match expected {
        Expected::Intent => (CompletionItemKind::KEYWORD, "utterance"),
        Expected::Label | Expected::Entity | Expected::Role => (CompletionItemKind::CLASS, "span"),
    };
    let item = |(rank, Completion { text, uses }): (usize, Completion)| CompletionItem {
        label: plain(&text),
        kind: Some(kind),
        detail: uses.map(|uses| counted(uses, noun)),
        sort_text: Some(format!("{rank:06}")),
        preselect: (rank == 0).then_some(true),
        text_edit: Some(TextEdit::new(range, text).into()),
        ..CompletionItem::default()
    };
    Some(items.into_iter().enumerate().map(item).collect::<Vec<_>>().into())
}
