//! Fuller ways to write a day, for a label that holds whole dates.

use fastrand::Rng;
use itertools::Itertools;

use super::catalogue::{CATALOGUE, words_of};
use super::names::head_of;
use super::numbers::{self, DAYS_OF_ANY_MONTH, Role};
use crate::utterance::Utterance;

const WEEKDAYS: &str = "weekdays";
const MONTHS: &str = "months";
/// Dates that are split in fewer than one of so many utterances are slips.
const SLIPS: usize = 50;

pub fn is_named_date(label: &str) -> bool {
    head_of(label).is_some_and(|(head, _)| matches!(&*head, "date" | "datetime"))
}

/// Whether a date is one slot in this data, and not one for its month and another for its day.
pub fn are_whole(examples: &[&Utterance]) -> bool {
    let splits_a_date = |utterance: &&&Utterance| {
        utterance.slots.iter().tuple_windows().any(|(one, next)| {
            let gap = || words_of(&utterance.text[one.range.end..next.range.start]);
            is_named_date(&one.label)
                && is_named_date(&next.label)
                && gap().iter().all(|(word, _)| word == "the" || word == "of")
        })
    };
    let values = examples.iter().flat_map(|it| it.slots.iter().map(|slot| (slot.label.as_str(), it.value(slot))));
    let holds_a_part = |(label, values): (&str, Vec<&str>)| {
        !is_named_date(label) && 2 * values.iter().filter(|value| is_on_the_calendar(value)).count() > values.len()
    };
    SLIPS * examples.iter().filter(splits_a_date).count() < examples.len()
        && !values.unique().into_group_map().into_iter().any(holds_a_part)
}

fn is_in(list: &str, word: &str) -> bool {
    CATALOGUE.find(word).iter().any(|entry| CATALOGUE.lists[entry.list].name == list)
}

fn has_ordinal(text: &str) -> bool {
    numbers::digits_in(text).iter().any(|digits| digits.role == Role::Ordinal)
}

/// Whether a value has a month or a day of one.
pub fn is_on_the_calendar(text: &str) -> bool {
    has_ordinal(text) || words_of(text).iter().any(|(word, _)| is_in(MONTHS, word))
}

/// Whether a value is only a weekday, or only a day such as "the 3rd".
pub fn is_one_day(text: &str) -> bool {
    match text.to_lowercase().split_once(' ') {
        None => is_in(WEEKDAYS, &text.to_lowercase()),
        Some((article, day)) => article == "the" && !day.contains(' ') && has_ordinal(day),
    }
}

/// A date that can follow "on".
pub fn draw(random: &mut Rng) -> String {
    let mut from = |name: &str| {
        let values = CATALOGUE.lists.iter().filter(|list| list.name == name).flat_map(|list| &list.values);
        random.choice(values.collect_vec()).expect("the calendar has this list")
    };
    let (weekday, month, day) = (from(WEEKDAYS), from(MONTHS), random.u64(DAYS_OF_ANY_MONTH));
    let ordinal = numbers::ordinal(day);
    match random.u8(..8) {
        0 => format!("{weekday} the {ordinal}"),
        1 => format!("{weekday} {month} {ordinal}"),
        2 => format!("{weekday} of next week"),
        3 => format!("{month} {ordinal}"),
        4 => format!("{month} {day}"),
        5 => format!("the {ordinal} of {month}"),
        6 => format!("the {ordinal} of this month"),
        _ => format!("the {ordinal} of next month"),
    }
}
