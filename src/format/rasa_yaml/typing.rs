//! An intent, entity or role that is being typed.

use crate::format::text;
use crate::format::typing::{Expected, Typing, last_key, open_string};

pub fn typing(text: &str, offset: usize) -> Option<Typing> {
    let start = text::line_start(text, offset);
    let (before, after) = (&text[start..offset], &text[offset..text::line_end(text, offset)]);
    let end = offset + after.find([' ', '"', '\'', ')', ':']).unwrap_or(after.len());
    if let Some(typed) = before.trim_start_matches([' ', '-']).strip_prefix("intent: ") {
        let typed = typed.trim_start_matches([' ', '"', '\'']);
        return (!typed.contains([' ', '"', '\''])).then(|| Typing::new(Expected::Intent, offset - typed.len()..end));
    }

    let (marked, annotation) = before.rsplit_once(']')?;
    let typing = match annotation.strip_prefix('(') {
        Some(typed) if !typed.contains([')', ':']) => Typing::new(Expected::Entity, offset - typed.len()..end),
        _ => {
            let range = open_string(text, offset).filter(|_| annotation.starts_with(['{', '[']))?;
            match last_key(&text[start..range.start - 1])? {
                "entity" => Typing::new(Expected::Entity, range),
                "role" => Typing::new(Expected::Role, range),
                _ => return None,
            }
        }
    };
    let (lead, value) = marked.rsplit_once('[')?;
    Some(Typing { value: value.into(), cue: lead.split_whitespace().next_back().unwrap_or_default().into(), ..typing })
}
