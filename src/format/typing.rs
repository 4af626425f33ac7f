//! A name that is being typed. Its record is often broken meanwhile, so this goes by the text before the cursor.

use std::ops::Range;

use super::text;

/// How far from the cursor a name and what introduces it are looked for.
const REACH: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Intent,
    Label,
    /// A label without its role, in a format that keeps that apart.
    Entity,
    Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typing {
    pub expected: Expected,
    /// What a completion replaces, in file 0.
    pub range: Range<usize>,
    /// What may stand before the name, such as `B-`.
    pub prefixes: Vec<String>,
    /// What would continue the span before this tag.
    pub continuations: Vec<String>,
    pub allows_outside: bool,
    /// The words that get the label, and the word before them, as far as they can be told.
    pub value: String,
    pub cue: String,
}

impl Typing {
    pub fn new(expected: Expected, range: Range<usize>) -> Self {
        Self {
            expected,
            range,
            prefixes: vec![String::new()],
            continuations: Vec::new(),
            allows_outside: false,
            value: String::new(),
            cue: String::new(),
        }
    }

    /// An intent that takes up `range`, less the gaps around it.
    pub(super) fn intent(text: &str, range: Range<usize>, offset: usize) -> Option<Self> {
        let name = Some(text::trim(text, range.clone())).filter(|name| !name.is_empty()).unwrap_or(offset..offset);
        (text::touches(&range, offset) && text::touches(&name, offset)).then(|| Self::new(Expected::Intent, name))
    }
}

/// Some of the text before `offset`.
pub fn before(text: &str, offset: usize) -> &str {
    &text[text.ceil_char_boundary(offset.saturating_sub(REACH))..offset]
}

/// The content of the JSON string that `offset` is in, which may still lack its closing quote.
pub fn open_string(text: &str, offset: usize) -> Option<Range<usize>> {
    let before = before(text, offset);
    let mut edges = before.rmatch_indices(['"', '\n', '\r']).filter(|&(at, _)| !before[..at].ends_with('\\'));
    let (quote, _) = edges.next().filter(|&(_, edge)| edge == "\"")?;
    let rest = text[offset..].find(['"', ',', '}', ']', '\n', '\r']).filter(|&at| text[offset + at..].starts_with('"'));
    Some(offset - before.len() + quote + 1..offset + rest.unwrap_or(0))
}

/// The key that `before` ends with, as in `"label": `.
pub fn last_key(before: &str) -> Option<&str> {
    let key = before.trim_end().strip_suffix(':')?.trim_end().strip_suffix('"')?;
    Some(key.rsplit_once('"')?.1)
}

/// The field that `offset` is in, which may be empty, and how many come before it on the line.
pub fn field_at(text: &str, line: &Range<usize>, offset: usize, separators: &[char]) -> (usize, Range<usize>) {
    let start = text[line.start..offset].rfind(separators).map_or(line.start, |at| line.start + at + 1);
    let end = text[offset..line.end].find(separators).map_or(line.end, |at| offset + at);
    (text[line.start..start].split(separators).filter(|field| !field.is_empty()).count(), start..end)
}
