//! Making and applying text edits.

use std::ops::Range;

use crate::finding::{Edit, Place};

/// `text` after the edits that are for `file`. An edit that overlaps an earlier one is left out.
pub fn apply(text: &str, edits: &[Edit], file: usize) -> String {
    let mut edits: Vec<&Edit> = edits.iter().filter(|edit| edit.place.file == file).collect();
    edits.sort_by_key(|edit| (edit.place.range.start, edit.place.range.end));
    let mut result = String::with_capacity(text.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
    let mut copied = 0;
    for edit in edits {
        if edit.place.range.start >= copied {
            result.push_str(&text[copied..edit.place.range.start]);
            result.push_str(&edit.text);
            copied = edit.place.range.end;
        }
    }
    result + &text[copied..]
}

/// The bytes in which two texts differ: all but the start and the end that they share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Change {
    pub fn between(old: &str, new: &str) -> Self {
        /// Whole blocks compare much faster than bytes.
        const BLOCK: usize = 256;
        let (a, b) = (old.as_bytes(), new.as_bytes());
        let blocks = BLOCK * a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
        let head =
            old.floor_char_boundary(blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count());
        let (a, b) = (&a[head..], &b[head..]);
        let blocks = BLOCK * a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
        let tail = blocks + a.iter().rev().zip(b.iter().rev()).skip(blocks).take_while(|(a, b)| a == b).count();
        let end = old.ceil_char_boundary(old.len() - tail);
        Self { old: head..end, new: head..new.len() - (old.len() - end) }
    }

    /// Where some bytes of the old text are in the new one, or None if the change has touched them.
    pub fn moved(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let after = |offset: usize| offset - self.old.end + self.new.end;
        match self.old.is_empty() && self.new.is_empty() || bytes.end < self.old.start {
            true => Some(bytes.clone()),
            false => (bytes.start > self.old.end).then(|| after(bytes.start)..after(bytes.end)),
        }
    }
}

pub(super) fn replace(place: impl Into<Place>, text: impl Into<String>) -> Edit {
    Edit { place: place.into(), text: text.into() }
}

pub(super) fn insert(offset: usize, text: impl Into<String>) -> Edit {
    replace(offset..offset, text)
}

/// Replaces `range` by `new`, leaving alone the start and the end that they share.
pub(super) fn narrowed(text: &str, range: Range<usize>, new: &str) -> Option<Edit> {
    let old = &text[range.clone()];
    let changed = Change::between(old, new).old;
    let (head, tail) = (changed.start, old.len() - changed.end);
    // Editors cannot address the middle of a CRLF.
    let head = head - usize::from(old[..head].ends_with('\r'));
    let tail = tail - usize::from(old[old.len() - tail..].starts_with('\n'));
    (old != new).then(|| replace(range.start + head..range.end - tail, &new[head..new.len() - tail]))
}
