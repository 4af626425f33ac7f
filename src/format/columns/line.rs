//! The kinds of line in a file of columns.

use std::ops::Range;

use crate::format::tagged::is_tag;
use crate::format::text;

/// Fills `cells` with a row's cells. Where tabs part the columns, a cell may hold spaces or be blank.
pub fn split(text: &str, line: Range<usize>, by_tabs: bool, cells: &mut Vec<Range<usize>>) {
    cells.clear();
    if by_tabs {
        let mut start = line.start;
        for cell in text.as_bytes()[start..text::trim(text, line.clone()).end].split(|&byte| byte == b'\t') {
            cells.push(text::trim(text, start..start + cell.len()));
            start += cell.len() + 1;
        }
    }
    if cells.len() < 2 {
        cells.clear();
        cells.extend(text::fields(text, line));
    }
}

/// The key and the value's range of a `# key = value` or `# key: value` line.
pub fn comment_field<'a>(text: &'a str, line: &Range<usize>) -> Option<(&'a str, Range<usize>)> {
    let hash = text.as_bytes()[line.clone()].iter().position(|&byte| !text::is_gap(byte))? + line.start;
    let (key, value) = (text.as_bytes()[hash] == b'#').then(|| text[hash + 1..line.end].split_once(['=', ':']))??;
    let name = key.trim_matches(' ');
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    // `#tag: O` and `# B-city:from` are tokens with their tags.
    let is_field = is_name && !is_tag(name) && (key.starts_with(' ') || matches!(name, "intent" | "text"));
    is_field.then(|| (name, text::trim(text, line.end - value.len()..line.end)))
}

pub fn is_document_marker(line: &str) -> bool {
    line.starts_with("-DOCSTART-") || line.ends_with("-DOCSTART-")
}

pub fn reads_as_a_row(line: &str) -> bool {
    !is_document_marker(line) && comment_field(line, &(0..line.len())).is_none()
}

/// Whether a tab follows the line's first word, which makes it a row even if it starts with `#`.
pub fn starts_with_a_cell(line: &str) -> bool {
    line.bytes().find(|&byte| text::is_gap(byte)) == Some(b'\t')
}
