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

pub(super) fn replace(place: impl Into<Place>, text: impl Into<String>) -> Edit {
    Edit { place: place.into(), text: text.into() }
}

pub(super) fn insert(offset: usize, text: impl Into<String>) -> Edit {
    replace(offset..offset, text)
}

/// Replaces `range` by `new`, leaving alone the start and the end that they share.
pub(super) fn narrowed(text: &str, range: Range<usize>, new: &str) -> Option<Edit> {
    let old = &text[range.clone()];
    let width = |(c, _): (char, char)| c.len_utf8();
    let head: usize = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).map(width).sum();
    let tails = old[head..].chars().rev().zip(new[head..].chars().rev());
    let tail: usize = tails.take_while(|(a, b)| a == b).map(width).sum();
    // Editors cannot address the middle of a CRLF.
    let head = head - usize::from(old[..head].ends_with('\r'));
    let tail = tail - usize::from(old[old.len() - tail..].starts_with('\n'));
    (old != new).then(|| replace(range.start + head..range.end - tail, &new[head..new.len() - tail]))
}
