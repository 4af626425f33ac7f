//! Finds where a JSON document goes on after a broken record. Its brackets cannot be trusted, but its layout can.

use std::ops::Range;

use super::tree::Kind;
use crate::format::text;

#[derive(Clone, Copy)]
pub enum Resume {
    AtChild(usize),
    AfterContainer(usize),
}

/// `sibling` is the start of the last good child of the container, or else of the `broken` one.
pub fn resume(text: &str, container: Kind, sibling: usize, broken: usize, is_root: bool) -> Resume {
    let found = match (container, own_indentation(text, sibling)) {
        (_, Some(depth)) => by_indentation(text, container, sibling, depth, broken),
        (Kind::List, None) => by_opening(text, sibling, broken, is_root),
        _ => later_lines(text, broken).find(|line| line.2 == b'"').map(|line| Resume::AtChild(line.0)),
    };
    found.unwrap_or(Resume::AfterContainer(text.len()))
}

/// The record after a closing bracket. An outermost list is followed by a key or by nothing, so it goes on here.
pub fn after_stray_closer(text: &str, container: Kind, at: usize) -> Option<usize> {
    let rest = text[at..].strip_prefix([']', '}']).filter(|_| container == Kind::List)?;
    let next = rest.trim_ascii_start().strip_prefix(',')?.trim_ascii_start();
    next.starts_with(['{', '[']).then_some(text.len() - next.len())
}

/// Whether a line inside a list's element starts as another element would.
pub fn holds_a_sibling(text: &str, element: Range<usize>) -> bool {
    let mut lines = later_lines(&text[..element.end], element.start);
    let opener = text.as_bytes()[element.start];
    own_indentation(text, element.start).is_some_and(|depth| lines.any(|line| (line.1, line.2) == (depth, opener)))
}

/// The indentation of a value that is the first thing on its line.
fn own_indentation(text: &str, start: usize) -> Option<usize> {
    let before = text[..start].trim_end_matches([' ', '\t']);
    before.ends_with(['\n', '\r']).then_some(start - before.len())
}

/// For each later line that is not blank: where its content starts, its indentation, and its first byte.
fn later_lines(text: &str, offset: usize) -> impl Iterator<Item = (usize, usize, u8)> {
    text::lines(text, offset..text.len()).skip(1).filter_map(|line| {
        let indentation = text::indentation(&text[line.clone()]);
        Some((line.start + indentation, indentation, *text[line].as_bytes().get(indentation)?))
    })
}

fn by_indentation(text: &str, container: Kind, sibling: usize, depth: usize, broken: usize) -> Option<Resume> {
    let holds_objects = text[sibling..].starts_with('{');
    later_lines(text, broken).filter(|line| line.1 <= depth).find_map(|(at, indentation, byte)| {
        if let Some(next) = after_stray_closer(text, container, at) {
            return Some(Resume::AtChild(next));
        }
        match (container, byte, indentation < depth) {
            (Kind::List, b'{' | b'[', _) | (Kind::Object, b'"', false) => Some(Resume::AtChild(at)),
            (Kind::List, b']', false) if holds_objects => Some(Resume::AfterContainer(at + 1)),
            (Kind::List, b']', true) | (Kind::Object, b'}', true) => Some(Resume::AfterContainer(at + 1)),
            (_, b'"' | b'}', true) => Some(Resume::AfterContainer(at)),
            _ => None,
        }
    })
}

/// Records start alike: with the same bracket and first key.
fn by_opening(text: &str, sibling: usize, broken: usize, is_root: bool) -> Option<Resume> {
    let start = &text.as_bytes()[sibling..text.len().min(sibling + 200)];
    let quotes = if start[0] == b'{' { 1 } else { 0 };
    let opening = &start[..=memchr::memchr_iter(b'"', start).nth(quotes).filter(|_| b"{[".contains(&start[0]))?];
    for at in memchr::memmem::find_iter(&text.as_bytes()[broken + 1..], opening).map(|at| broken + 1 + at) {
        if !text[..at].trim_ascii_end().ends_with('[') {
            return Some(Resume::AtChild(at));
        }
        // This may be the list of another intent, whose records must not be taken for this one's.
        if !is_root {
            break;
        }
    }
    None
}
