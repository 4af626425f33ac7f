//! Decides which general lists a label's values are from. Its own values and its name are the evidence.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::catalogue::{CATALOGUE, Entry, Form, INSIDE_WORDS, List, words_of};
use super::names::{head_of, telling_words};
use super::numbers::{self, DAYS_OF_ANY_MONTH, Digits, HOURS, Role, SMALL_COUNTS};
use super::value::{Filler, Hole, Value};
use crate::english;
use crate::phrase::ValueShape;

/// Without a telling name, this share of a label's values must be found in lists.
const COVERED: f32 = 0.35;
/// And this share in the one list, unless that is closed.
const SHOWN: f32 = 0.15;
/// A list of open-ended names is only taken on trust for a label whose values seldom repeat.
const DISTINCT: f32 = 0.5;

/// What is known of a label, or of the roles of one type, beside its values.
pub struct Evidence<'a> {
    pub labels: &'a [&'a str],
    pub mentions: usize,
    /// Whether enough of its utterances, or of their intents' names, have this word.
    pub is_about: &'a dyn Fn(&str) -> bool,
    /// None for English.
    pub language: Option<&'a str>,
}

struct Match {
    value: usize,
    bytes: Range<usize>,
    entry: Entry,
    is_whole: bool,
}

/// For each stock, its lists. A hole's `stock` is an index into this.
pub type Stocks = Vec<Vec<usize>>;

fn list(number: usize) -> &'static List {
    &CATALOGUE.lists[number]
}

/// Gives the values their holes and their grammar.
pub fn fit(values: &mut [Value], evidence: &Evidence) -> Stocks {
    let name_words = evidence.labels.iter().flat_map(|label| telling_words(label)).collect_vec();
    let is_named = |number: usize| list(number).labels.iter().any(|word| name_words.contains(word));
    let mut matches = values.iter().enumerate().flat_map(|(at, value)| matches_in(at, value, evidence)).collect_vec();
    let hits = matches.iter().map(|it| (it.entry.list, it.value)).unique().map(|(list, _)| list).counts();
    let has_digits = |value: &Value| !numbers::digits_in(value.text()).is_empty();
    let covered = matches.iter().map(|it| it.value).chain(values.iter().positions(has_digits)).unique().count();
    let is_covered = covered as f32 >= COVERED * values.len() as f32;

    let by_name = lists_by_name(values, evidence);
    let is_whole_elsewhere = |it: &&Match| it.is_whole && !is_named(it.entry.list) && !by_name.contains(&it.entry.list);
    let elsewhere = matches.iter().filter(is_whole_elsewhere).map(|it| it.value).unique().count();
    let by_name = if 2 * elsewhere < values.len() { by_name } else { Vec::new() };
    // "Japanese yen" does not make a list of currencies take cuisines, however many ways it is written.
    let has_own_list = hits.keys().any(|&number| is_named(number));
    let entries = matches.iter().map(|it| (it.entry.list, it.entry.position)).unique().map(|(list, _)| list).counts();
    let is_shown = |number: usize| {
        let is_repeated = if has_own_list { hits[&number].min(entries[&number]) >= 3 } else { hits[&number] >= 2 };
        list(number).is_closed() || (is_repeated && hits[&number] as f32 >= SHOWN * values.len() as f32)
    };
    matches.retain(|it| match by_name.is_empty() {
        true => is_named(it.entry.list) || (is_covered && is_shown(it.entry.list)),
        false => it.is_whole && (is_named(it.entry.list) || by_name.contains(&it.entry.list)),
    });
    // "Washington" is in the list that more of the label's other values are in.
    matches
        .sort_by_key(|it| (it.value, Reverse(it.bytes.len()), Reverse(hits[&it.entry.list]), !is_named(it.entry.list)));

    let mut stocks = Stocks::new();
    let mut stock_of = |lists: Vec<usize>| {
        stocks.iter().position(|known| *known == lists).unwrap_or_else(|| {
            stocks.push(lists);
            stocks.len() - 1
        })
    };
    let ranges = Ranges::of(values, &matches, &name_words);
    for it in &matches {
        let (value, Entry { list: number, position, is_plural }) = (&mut values[it.value], it.entry);
        let filler = match list(number).counts {
            true => ranges.of_words(it, value, position as u64 + 1).map(|range| Filler::Count { list: number, range }),
            false => Some(Filler::Stock { stock: stock_of(vec![number]), is_plural }),
        };
        if let Some(filler) = filler.filter(|_| is_free(value, &it.bytes)) {
            value.holes.push(Hole { bytes: it.bytes.clone(), filler });
            let is_bound = list(number).form == Form::Adjective
                || (list(number).inside && !list(number).counts && !list(number).is_of_names());
            if it.is_whole && is_bound {
                value.grammar.set = Some(number);
            }
            if it.is_whole && (is_plural || list(number).form != Form::Noun) {
                (value.grammar.form, value.grammar.is_plural) = (list(number).form, is_plural);
            }
        }
    }
    for value in values {
        if by_name.is_empty() && is_covered {
            add_digits(value, &ranges);
        } else if value.holes.is_empty() && by_name.iter().any(|&number| can_stand_for(list(number), value)) {
            let filler = Filler::Stock { stock: stock_of(by_name.clone()), is_plural: false };
            value.holes.push(Hole { bytes: 0..value.text().len(), filler });
            value.grammar.form = Some(list(by_name[0]).form).filter(|&form| form == Form::Verb).unwrap_or_default();
        }
        drop_twins(value);
    }
    stocks
}

/// A phrase with a verb only takes the place of another.
fn can_stand_for(list: &List, value: &Value) -> bool {
    let opening = |text: &str| words_of(text).into_iter().next().map(|(word, _)| word);
    match list.form {
        Form::Verb => list.values.iter().any(|listed| opening(listed) == opening(value.text())),
        // A title may open with a verb.
        _ if matches!(value.grammar.shape, ValueShape::Verbal(_)) => list.is_of_names(),
        _ => matches!(value.grammar.shape, ValueShape::Determined | ValueShape::Bare),
    }
}

fn is_free(value: &Value, bytes: &Range<usize>) -> bool {
    !value.holes.iter().any(|hole| crate::sentence::overlap(&hole.bytes, bytes))
}

fn matches_in(at: usize, value: &Value, evidence: &Evidence) -> Vec<Match> {
    let words = words_of(value.text());
    let leads = |word: &str| english::is_determiner(word) || english::is_preposition(word);
    let lead = words.iter().take_while(|(word, _)| leads(word)).count();
    let tells_the_time = words.iter().any(|(word, _)| word.ends_with("am") || word.ends_with("pm"));
    let mut matches = Vec::new();
    for start in 0..words.len() {
        let ends = (start + 1..=words.len().min(start + INSIDE_WORDS)).chain((start <= lead).then_some(words.len()));
        for end in ends.dedup() {
            let is_whole = start <= lead && end == words.len();
            // "a second" and "30 seconds" are no ordinals, not every sport is played, and "8 am" stays in the morning.
            let before = start.checked_sub(1).map_or("", |before| &words[before].0);
            let is_unit =
                words[start].0 == "second" && (before == "a" || before == "one" || before.parse::<u8>().is_ok());
            let is_fixed = is_unit
                || before.starts_with("play")
                || (tells_the_time && matches!(&*words[start].0, "morning" | "afternoon" | "evening"));
            let entries = CATALOGUE.find(&words[start..end].iter().map(|(word, _)| word).join(" ")).iter();
            let fits = |entry: &&Entry| {
                let own = list(entry.list);
                // "next week" is a phrase by itself, and "the next week" is another.
                let is_phrase = own.form == Form::Name && !own.is_capitalised();
                let is_whole = is_whole && !(is_phrase && english::is_determiner(before));
                speaks(own, evidence) && (is_whole || own.inside) && !is_fixed
            };
            let bytes = words[start].1.start..words[end - 1].1.end;
            matches.extend(entries.filter(fits).map(|&entry| Match {
                value: at,
                bytes: bytes.clone(),
                entry,
                is_whole,
            }));
        }
    }
    matches
}

fn speaks(list: &List, evidence: &Evidence) -> bool {
    list.language.as_deref() == evidence.language || list.is_of_names()
}

/// The lists that the label's name asks for, if its values look like open-ended names.
fn lists_by_name(values: &[Value], evidence: &Evidence) -> Vec<usize> {
    let is_latin = |text: &str| text.chars().all(|letter| !letter.is_alphabetic() || letter <= '\u{24f}');
    let is_like = |list: &List| {
        let is_spelt_alike = |value: &&Value| {
            value.text().contains(char::is_alphabetic) && is_latin(value.text()) == is_latin(&list.values[0])
        };
        3 * values.iter().filter(is_spelt_alike).count() >= 2 * values.len()
    };
    let heads = evidence.labels.iter().filter_map(|label| head_of(label)).collect_vec();
    let is_open = values.len() as f32 >= DISTINCT * evidence.mentions as f32;
    let fits = |list: &List| {
        heads.iter().any(|(head, is_name)| list.named.contains(head) || (*is_name && list.generic.contains(head)))
            && (list.topics.is_empty() || list.topics.iter().any(|topic| (evidence.is_about)(topic)))
            && speaks(list, evidence)
            && is_like(list)
    };
    CATALOGUE.lists.iter().positions(|list| is_open && fits(list)).collect()
}

/// A number's role, its width, and the word after it, which may be its unit.
type Use = (Role, usize, Option<String>);

fn use_of(digits: &Digits, value: &Value) -> Use {
    let next = words_of(&value.text()[digits.bytes.end..]).into_iter().next().filter(|_| digits.role == Role::Count);
    (digits.role, digits.width.max(2), next.map(|(word, _)| word))
}

/// The least and the greatest number that the label shows, for each way of writing one.
struct Ranges {
    by_list: FxHashMap<usize, RangeInclusive<u64>>,
    by_use: FxHashMap<Use, RangeInclusive<u64>>,
    is_date: bool,
}

impl Ranges {
    fn of(values: &[Value], matches: &[Match], name_words: &[String]) -> Self {
        fn spans<K: Eq + std::hash::Hash>(
            numbers: impl Iterator<Item = (K, u64)>,
        ) -> FxHashMap<K, RangeInclusive<u64>> {
            let spans = numbers.into_grouping_map().minmax().into_iter();
            spans.filter_map(|(key, span)| span.into_option().map(|(least, most)| (key, least..=most))).collect()
        }
        let counted = matches.iter().filter(|it| list(it.entry.list).counts);
        let digits = values.iter().flat_map(|value| {
            numbers::digits_in(value.text()).into_iter().map(move |it| (use_of(&it, value), it.number))
        });
        Self {
            by_list: spans(counted.map(|it| (it.entry.list, it.entry.position as u64 + 1))),
            by_use: spans(digits),
            is_date: name_words.iter().any(|word| word.starts_with("date") || word == "day"),
        }
    }

    fn of_words(&self, it: &Match, value: &Value, number: u64) -> Option<RangeInclusive<u64>> {
        let (seen, own) = (self.by_list[&it.entry.list].clone(), list(it.entry.list));
        let range = match () {
            _ if own.values[0] == "first" => self.of_ordinal(seen),
            _ if numbers::opens_with_clock_word(&value.text()[it.bytes.end..]) => HOURS,
            _ => of_count(seen, number, it.bytes.len() == value.text().len())?,
        };
        Some(*range.start()..=*range.end().min(&(own.values.len() as u64)))
    }

    fn of_ordinal(&self, seen: RangeInclusive<u64>) -> RangeInclusive<u64> {
        if self.is_date { DAYS_OF_ANY_MONTH } else { seen }
    }
}

/// Inside a longer value, one and more than one take different words around them.
fn of_count(seen: RangeInclusive<u64>, number: u64, is_alone: bool) -> Option<RangeInclusive<u64>> {
    let (least, most) = seen.into_inner();
    match number {
        _ if is_alone => Some(least..=most),
        0 | 1 => None,
        // It may be an hour or a month.
        2..=12 => Some(*SMALL_COUNTS.start()..=most.clamp(*SMALL_COUNTS.end(), *HOURS.end())),
        13..100 => Some(*SMALL_COUNTS.start()..=most.max(*SMALL_COUNTS.end())),
        _ => Some(least..=most.max(least + SMALL_COUNTS.end())),
    }
}

fn add_digits(value: &mut Value, ranges: &Ranges) {
    for digits in numbers::digits_in(value.text()) {
        let seen = ranges.by_use[&use_of(&digits, value)].clone();
        let range = match digits.role {
            Role::Count => of_count(seen, digits.number, digits.bytes.len() == value.text().len()),
            Role::Ordinal => Some(ranges.of_ordinal(seen)),
            Role::Hour | Role::Minute => Some(seen),
        };
        if let Some(range) = range.filter(|_| is_free(value, &digits.bytes)) {
            value.holes.push(Hole { bytes: digits.bytes.clone(), filler: Filler::Digits { digits, range } });
        }
    }
}

/// Two holes of one sort, as in "Monday to Friday", depend on each other, so both stay as they are.
fn drop_twins(value: &mut Value) {
    let sort = |hole: &Hole| match &hole.filler {
        Filler::Stock { stock, .. } => (Some(*stock), None),
        Filler::Count { .. } => (None, Some(Role::Count)),
        Filler::Digits { digits, .. } => (None, Some(digits.role)),
    };
    let counts = value.holes.iter().map(sort).counts();
    value.holes.retain(|hole| counts[&sort(hole)] == 1);
    value.holes.sort_by_key(|hole| hole.bytes.start);
}
