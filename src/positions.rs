//! Between byte offsets and the lines and columns that editors and people count in.

use ropey::Rope;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    #[default]
    Utf16,
    Characters,
}

/// The line and column of a byte, both from 0.
pub fn position(text: &Rope, byte: usize, unit: Unit) -> (usize, usize) {
    let character = text.byte_to_char(byte.min(text.len_bytes()));
    let line = text.char_to_line(character);
    (line, units_before(text, character, unit) - units_before(text, text.line_to_char(line), unit))
}

/// The index of the character at a line and column. Past a line's end is its end, and past the last line the text's.
pub fn character(text: &Rope, (line, column): (usize, usize), unit: Unit) -> usize {
    let Some(row) = text.get_line(line) else { return text.len_chars() };
    let line_break = row.chars_at(row.len_chars()).reversed().take_while(|mark| matches!(mark, '\n' | '\r')).count();
    let start = text.line_to_char(line);
    let end = start + row.len_chars() - line_break;
    let wanted = (units_before(text, start, unit) + column).min(units_before(text, end, unit));
    match unit {
        Unit::Utf8 => text.byte_to_char(wanted),
        Unit::Utf16 => text.utf16_cu_to_char(wanted),
        Unit::Characters => wanted,
    }
}

fn units_before(text: &Rope, character: usize, unit: Unit) -> usize {
    match unit {
        Unit::Utf8 => text.char_to_byte(character),
        Unit::Utf16 => text.char_to_utf16_cu(character),
        Unit::Characters => character,
    }
}
