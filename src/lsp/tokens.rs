//! Semantic tokens. Their types are standard ones, which every theme has a colour for.

use tower_lsp::lsp_types::{
    Position, Range, SemanticToken, SemanticTokenType, SemanticTokens, SemanticTokensDelta, SemanticTokensEdit,
    SemanticTokensFullDeltaResult,
};

use super::data::Data;
use super::state::State;
use crate::assist::reading::{Highlight, highlights};
use crate::sentence::{hash, join};

/// In the order of `Highlight`.
pub const TYPES: [SemanticTokenType; 3] =
    [SemanticTokenType::FUNCTION, SemanticTokenType::TYPE, SemanticTokenType::KEYWORD];
/// The protocol counts in integers.
const INTEGERS_A_TOKEN: usize = 5;

fn tokens(state: &State, data: &Data, bytes: std::ops::Range<usize>) -> Vec<SemanticToken> {
    if !state.settings().semantic_tokens {
        return Vec::new();
    }
    let (mut position, mut last) = (data.positions(state.features().unit), Position::default());
    let token = |(range, highlight): (std::ops::Range<usize>, Highlight)| {
        let (start, end) = (position(range.start), position(range.end));
        let previous = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: highlight as u32,
            token_modifiers_bitset: 0,
        }
    };
    highlights(&data.document, &bytes).into_iter().map(token).collect()
}

pub fn in_range(state: &State, data: &Data, range: Range) -> SemanticTokens {
    SemanticTokens { result_id: None, data: tokens(state, data, data.bytes(range, state.features().unit)) }
}

pub fn full(state: &State, data: &Data) -> SemanticTokens {
    let tokens = tokens(state, data, 0..data.document.files[0].text.len());
    let id = tokens.iter().fold(0, |id, it| join(id, hash([it.delta_line, it.delta_start, it.length, it.token_type])));
    let tokens = SemanticTokens { result_id: Some(format!("{id:x}")), data: tokens };
    state.tokens.insert(data.path().to_owned(), tokens.clone());
    tokens
}

pub fn delta(state: &State, data: &Data, previous_id: &str) -> SemanticTokensFullDeltaResult {
    let previous = state.tokens.remove(data.path()).filter(|(_, it)| it.result_id.as_deref() == Some(previous_id));
    let SemanticTokens { result_id, data: new } = full(state, data);
    let Some((_, SemanticTokens { data: old, .. })) = previous else {
        return SemanticTokens { result_id, data: new }.into();
    };
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let edit = SemanticTokensEdit {
        start: (INTEGERS_A_TOKEN * head) as u32,
        delete_count: (INTEGERS_A_TOKEN * (old.len() - head - tail)) as u32,
        data: Some(new[head..new.len() - tail].to_vec()),
    };
    SemanticTokensDelta { result_id, edits: Vec::from_iter((old != new).then_some(edit)) }.into()
}
