//! Other numbers for those in a value, from a range that the label shows to be sensible.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;

/// The least range for a count that stands before its unit, as in "within 3 miles".
pub const SMALL_COUNTS: RangeInclusive<u64> = 2..=9;
pub const HOURS: RangeInclusive<u64> = 2..=12;
pub const DAYS_OF_ANY_MONTH: RangeInclusive<u64> = 1..=28;
const LONGEST: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Hour,
    Minute,
    /// With an English ending, as in "3rd".
    Ordinal,
    Count,
}

#[derive(Clone, Debug)]
pub struct Digits {
    /// With an ordinal's ending.
    pub bytes: Range<usize>,
    pub role: Role,
    pub number: u64,
    pub width: usize,
}

pub fn opens_with_clock_word(text: &str) -> bool {
    let word: String = text.trim_start().chars().take_while(|it| it.is_alphabetic() || *it == '.').collect();
    matches!(word.to_lowercase().replace('.', "").as_str(), "am" | "pm" | "o" | "oclock")
}

/// Codes, decimals and written dates are left out, since their parts have rules of their own.
pub fn digits_in(text: &str) -> Vec<Digits> {
    let is_digit = |character: char| character.is_ascii_digit();
    let starts = text.match_indices(is_digit).map(|(at, _)| at).filter(|&at| !text[..at].ends_with(is_digit));
    let read = |start: usize| {
        let after = text[start..].trim_start_matches(is_digit);
        let (before, width) = (&text[..start], text.len() - after.len() - start);
        let number: u64 = text[start..start + width].parse().ok().filter(|_| width <= LONGEST)?;
        let marks = ['.', ',', '/', '-'];
        let is_part = before.trim_end().strip_suffix(marks).is_some_and(|it| it.trim_end().ends_with(is_digit))
            || after.trim_start().strip_prefix(marks).is_some_and(|it| it.trim_start().starts_with(is_digit))
            || before.ends_with(|letter: char| letter.is_ascii_alphabetic());
        let is_ordinal = after.get(..2).is_some_and(|ending| ending.eq_ignore_ascii_case(ordinal_ending(number)));
        let role = match () {
            _ if is_part => return None,
            _ if before.trim_end().ends_with(':') && width == 2 && number < 60 => Role::Minute,
            _ if after.trim_start().starts_with(':') && number <= 24 => Role::Hour,
            _ if opens_with_clock_word(after) && number <= 12 && !before.trim_end().ends_with(is_digit) => Role::Hour,
            _ if is_ordinal => Role::Ordinal,
            _ if opens_with_clock_word(after) || after.starts_with(|it: char| it.is_ascii_alphabetic()) => return None,
            _ => Role::Count,
        };
        Some(Digits { bytes: start..start + width + if role == Role::Ordinal { 2 } else { 0 }, role, number, width })
    };
    starts.filter_map(read).collect()
}

pub fn ordinal(number: u64) -> String {
    format!("{number}{}", ordinal_ending(number))
}

fn ordinal_ending(number: u64) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

impl Digits {
    /// Another number in the same role. `range` is for counts and ordinals.
    pub fn draw(&self, range: RangeInclusive<u64>, random: &mut Rng) -> String {
        let is_padded = self.number.to_string().len() < self.width;
        let width = if is_padded { self.width } else { 0 };
        match self.role {
            Role::Hour if self.number > 12 => random.u64(13..=23).to_string(),
            Role::Hour => format!("{:0width$}", random.u64(HOURS)),
            Role::Minute => format!("{:02}", random.choice([0, 0, 10, 15, 20, 30, 30, 45]).unwrap_or_default()),
            Role::Ordinal => ordinal(random.u64(range)),
            Role::Count => format!("{:0width$}", random.u64(range)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_their_roles() {
        let roles = |text| digits_in(text).into_iter().map(|digits| digits.role).collect::<Vec<_>>();
        assert_eq!(roles("the 22nd at 6:05 pm"), [Role::Ordinal, Role::Hour, Role::Minute]);
        assert_eq!(roles("7pm for 40 minutes"), [Role::Hour, Role::Count]);
        assert_eq!(roles("B52 on 3/14 for 2.50 in the 80s"), []);
    }
}
