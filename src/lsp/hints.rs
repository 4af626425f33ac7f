//! Inlay hints and code lenses.

use itertools::Itertools;
use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command, InlayHint, InlayHintLabel, Range};

use super::commands::AUGMENT_AT;
use super::snapshot::Data;
use super::state::State;
use super::workspace::Scope;
use crate::assist::reading::{Hint, hints};
use crate::display::counted;
use crate::stats::{ThinFrame, thin_frames};

/// Editors slow down with more, so only the thinnest frames get one.
const MOST_LENSES: usize = 2000;

pub fn inlay_hints(state: &State, data: &Data, range: Range) -> Vec<InlayHint> {
    if !state.settings().inlay_hints {
        return Vec::new();
    }
    let unit = state.features().unit;
    let mut position = data.positions(unit);
    let hint = |Hint { offset, text }| InlayHint {
        position: position(offset),
        label: InlayHintLabel::String(text),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    hints(&data.document, &data.bytes(range, unit)).into_iter().map(hint).collect()
}

pub fn lenses(state: &State, scope: &Scope) -> Vec<CodeLens> {
    if !state.settings().code_lens {
        return Vec::new();
    }
    let data = scope.own();
    let mut position = data.positions(state.features().unit);
    let thin = scope.with_dataset(thin_frames).into_iter();
    let thin = thin.k_smallest_by_key(MOST_LENSES, |thin| (thin.wordings, thin.record));
    let lens = |ThinFrame { record, wordings }| {
        let start = position(data.document.records[record].range().start);
        let title = format!("{} · Augment", counted(wordings, "wording"));
        let command = Command::new(title, AUGMENT_AT.into(), Some(vec![json!(data.texts[0].uri), json!(start)]));
        CodeLens { range: Range::new(start, start), command: Some(command), data: None }
    };
    // A row of lenses over one line would not say which is whose.
    let lenses = thin.sorted_by_key(|thin| thin.record).map(lens);
    lenses.dedup_by(|one, next| one.range.start.line == next.range.start.line).collect()
}
