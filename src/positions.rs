//! Between byte offsets and the lines and columns that editors and people count in.

use ropey::Rope;

/// Past this distance, asking the rope is quicker than counting.
const NEAR_BYTES: usize = 512;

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

/// Like [`position`], and much quicker for many bytes in ascending order. `text` is that of `rope`.
pub fn ascending<'a>(rope: &'a Rope, text: &'a str, unit: Unit) -> impl FnMut(usize) -> (usize, usize) + 'a {
    let mut last: Option<(usize, (usize, usize))> = None;
    move |byte| {
        let is_near = |&(before, _): &(usize, _)| (before..before + NEAR_BYTES).contains(&byte);
        let walk = |(before, (line, column)): (usize, (usize, usize))| {
            let has_lone_return = |passed: &&str| passed.split('\r').skip(1).any(|after| !after.starts_with('\n'));
            let passed = text.get(before..byte).filter(|passed| !has_lone_return(passed))?;
            let (lines, rest) =
                passed.rsplit_once('\n').map_or((0, passed), |(head, rest)| (head.split('\n').count(), rest));
            let units = match unit {
                Unit::Utf16 if !rest.is_ascii() => rest.encode_utf16().count(),
                Unit::Characters => rest.chars().count(),
                _ => rest.len(),
            };
            Some((line + lines, if lines == 0 { column + units } else { units }))
        };
        let found = last.filter(is_near).and_then(walk).unwrap_or_else(|| position(rope, byte, unit));
        last = Some((byte, found));
        found
    }
}

fn units_before(text: &Rope, character: usize, unit: Unit) -> usize {
    match unit {
        Unit::Utf8 => text.char_to_byte(character),
        Unit::Utf16 => text.char_to_utf16_cu(character),
        Unit::Characters => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_agree_with_counting_by_hand_and_lead_back() {
        let pieces = ["a", "é", "语", "🚢", "\u{2028}", "\u{c}", "\n", "\r\n"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let chosen: Vec<&str> = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (rope, before) = (Rope::from_str(&chosen.concat()), chosen[..random.usize(..=chosen.len())].concat());
            let (line, row) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap());
            for (unit, column) in [
                (Unit::Utf8, row.len()),
                (Unit::Utf16, row.encode_utf16().count()),
                (Unit::Characters, row.chars().count()),
            ] {
                assert_eq!(position(&rope, before.len(), unit), (line, column));
                let text = chosen.concat();
                let mut walk = ascending(&rope, &text, unit);
                assert_eq!([walk(0), walk(before.len())], [(0, 0), (line, column)]);
                assert_eq!(character(&rope, (line, column), unit), before.chars().count());
            }
        }
    }

    #[test]
    fn a_position_past_the_end_stops_before_the_line_break() {
        let rope = Rope::from_str("ab\r\nc");
        assert_eq!([(0, 9), (1, 9), (7, 0)].map(|at| character(&rope, at, Unit::Utf16)), [2, 5, 5]);
    }
}
