//! Inlay hints and code lenses.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;
use tower_lsp::lsp_types::{CodeLens, Command, InlayHint, InlayHintLabel, Range};

use super::commands::AUGMENT_AT;
use super::data::Data;
use super::scope::Scope;
use super::state::State;
use crate::assist::reading::{Hint, hints};
use crate::display::counted;
use crate::stats::{ThinFrame, thin_frames};

/// Editors slow down with more, so only the thinnest frames get one.
const MOST_LENSES: usize = 2000;
/// Within an intent, a lens this near to another would only be clutter.
const NEAR_LINES: u32 = 3;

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
    let (data, unit) = (scope.own(), state.features().unit);
    let thin = scope.with_dataset(thin_frames).into_iter();
    let mut by_line: BTreeMap<u32, (&Option<String>, CodeLens)> = BTreeMap::new();
    for ThinFrame { record, wordings } in thin.k_smallest_by_key(MOST_LENSES, |thin| (thin.wordings, thin.record)) {
        let record = &data.document.records[record];
        let (start, intent) = (data.range(&record.extent[0], unit).start, &record.utterance.intent);
        let mut near = by_line.range(start.line.saturating_sub(NEAR_LINES)..=start.line + NEAR_LINES);
        if !near.any(|(&line, &(other, _))| line == start.line || other == intent) {
            let title = format!("{} · Augment", counted(wordings, "wording"));
            let command = Command::new(title, AUGMENT_AT.into(), Some(vec![json!(data.texts[0].uri), json!(start)]));
            let lens = CodeLens { range: Range::new(start, start), command: Some(command), data: None };
            by_line.insert(start.line, (intent, lens));
        }
    }
    by_line.into_values().map(|(_, lens)| lens).collect()
}
