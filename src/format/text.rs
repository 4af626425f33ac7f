//! Lines and fields as byte ranges.

use std::ops::Range;

use memchr::{memchr2, memchr2_iter, memrchr2};

/// The lines in `range`, without their endings. A line ends with LF, CRLF or CR.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut start = range.start;
    std::iter::from_fn(move || {
        if start >= range.end {
            return None;
        }
        let line = start..line_end(&text[..range.end], start);
        start = line.end + ending_at(text, line.end).len().max(1);
        Some(line)
    })
}

pub fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

pub fn line_start(text: &str, offset: usize) -> usize {
    let after_bom = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8().min(offset) } else { 0 };
    memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(after_bom, |at| at + 1)
}

pub fn line_end(text: &str, offset: usize) -> usize {
    memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// The line ending that starts at `offset`, or nothing.
pub fn ending_at(text: &str, offset: usize) -> &'static str {
    match text.as_bytes()[offset..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        [b'\n', ..] => "\n",
        _ => "",
    }
}

pub fn ending_before(text: &str, offset: usize) -> &'static str {
    ["\r\n", "\n", "\r"].into_iter().find(|ending| text[..offset].ends_with(ending)).unwrap_or("")
}

/// The ending of the line that `offset` is on or, where it has none, of the line before.
pub fn newline_near(text: &str, offset: usize) -> &'static str {
    match ending_at(text, line_end(text, offset)) {
        "" => Some(ending_before(text, line_start(text, offset))).filter(|ending| !ending.is_empty()).unwrap_or("\n"),
        ending => ending,
    }
}

/// The lines that `range` touches, with one line ending, so that deleting them leaves no gap.
pub fn whole_lines(text: &str, range: &Range<usize>) -> Range<usize> {
    let (start, end) = (line_start(text, range.start), line_end(text, range.end));
    match ending_at(text, end) {
        "" => start - ending_before(text, start).len()..end,
        ending => start..end + ending.len(),
    }
}

/// Other white space, such as U+00A0 and U+3000, can be a token or part of one.
pub fn is_gap(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn trim(text: &str, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    while start < end && is_gap(bytes[end - 1]) {
        end -= 1;
    }
    while start < end && is_gap(bytes[start]) {
        start += 1;
    }
    start..end
}

pub fn is_blank(text: &str) -> bool {
    text.bytes().all(is_gap)
}

pub fn indentation(line: &str) -> usize {
    line.bytes().take_while(|&byte| is_gap(byte)).count()
}

/// The parts of `range` between runs of spaces and tabs.
pub fn fields(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone {
    let bytes = &text.as_bytes()[..range.end];
    let mut end = range.start;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| !is_gap(byte))?;
        end = bytes[start..].iter().position(|&byte| is_gap(byte)).map_or(bytes.len(), |length| start + length);
        Some(start..end)
    })
}

/// Whether a cursor at `offset` is in `range` or at one of its ends.
pub fn touches(range: &Range<usize>, offset: usize) -> bool {
    range.start <= offset && offset <= range.end
}

/// Where `part`, which is a slice of `text`, lies in it.
pub fn range_of(text: &str, part: &str) -> Range<usize> {
    shifted(&(0..part.len()), part.as_ptr().addr() - text.as_ptr().addr())
}

pub fn shifted(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// Whether `text` stays on one line for every reader. Python also breaks lines at U+2028 and some controls.
pub fn fits_a_line(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}'))
}

/// Whether `text` stays one field for a reader that splits at white space.
pub fn fits_a_field(text: &str) -> bool {
    !text.is_empty() && fits_a_line(text) && !text.contains(char::is_whitespace)
}

/// Scripts in which words, or words and their particles, follow each other with no space.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' // Hangul
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han and kana
        | '\u{ff00}'..='\u{ffef}' // Full-width and half-width forms
    )
}
