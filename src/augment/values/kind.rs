//! All the values that one type of slot can take: the dataset's own, the user's lists', and general ones.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::{CATALOGUE, Form, key, words_of};
use super::fit::{Evidence, fit};
use super::names::{type_of, words_in};
use super::value::{Filler, Spelling, Value};
use super::{dates, roles};
use crate::format::ValueList;
use crate::utterance::{Slot, Utterance};

/// The share of a label's utterances that must have a word for it to be their topic.
const TOPIC_SHARE: f32 = 0.05;
/// How often a value is new where all of a label's values repeat, and where none does.
const NOVELTY: (f32, f32) = (0.6, 0.9);
/// How often a new value for a lone day is a fuller date.
const FULL_DATES: f32 = 0.4;

pub struct Kind<'a> {
    pub labels: Vec<&'a str>,
    pub values: Vec<Value>,
    by_text: FxHashMap<&'a str, usize>,
    /// From the user's lookup tables and entity lists.
    listed: Vec<Value>,
    stocks: Vec<Vec<&'static str>>,
    list_names: Vec<&'static str>,
    /// Whether its values are ordinary words, which are not all one part of speech as names are.
    pub has_common_words: bool,
    takes_full_dates: bool,
    has_capitals: bool,
    /// The more of a label's values occur just once, the more are yet to be seen.
    novelty: f32,
    spelling: Spelling,
}

type Mention<'a> = (&'a Utterance, &'a Slot);

/// What the kinds of one dataset share.
struct Habits<'a> {
    spelling: Spelling,
    language: Option<&'static str>,
    /// Each label's values, as keys.
    keys: BTreeMap<&'a str, FxHashSet<String>>,
    /// Words and pairs of words that stand outside slots.
    plain: FxHashSet<String>,
    has_whole_dates: bool,
}

impl<'a> Habits<'a> {
    fn of(examples: &[&'a Utterance], is_english: bool) -> Self {
        let (mut keys, mut plain) = (BTreeMap::<_, FxHashSet<_>>::new(), FxHashSet::default());
        for utterance in examples {
            let mut start = 0;
            for end in utterance.slots.iter().map(|slot| &slot.range).chain([&(utterance.text.len()..0)]) {
                let words = words_of(&utterance.text[start..end.start]).into_iter().map(|(word, _)| word).collect_vec();
                plain.extend(words.windows(2).map(|pair| pair.join(" ")).collect_vec().into_iter().chain(words));
                start = end.end;
            }
            for slot in &utterance.slots {
                keys.entry(slot.label.as_str()).or_default().insert(key(utterance.value(slot)));
            }
        }
        let is_by_character =
            |it: &&Utterance| it.tokens.as_ref().is_some_and(|tokens| tokens.len() == it.text.chars().count());
        let spelling = Spelling {
            has_tokens: examples.first().is_some_and(|first| first.tokens.is_some()),
            has_a_token_a_character: 2 * examples.iter().copied().filter(is_by_character).count() > examples.len(),
        };
        // The language is the one whose lists hold the most of the data's values and words.
        let found = keys.values().flatten().flat_map(|key| key.split(' ').chain([key.as_str()])).unique();
        let languages =
            found.flat_map(|key| CATALOGUE.find(key)).filter_map(|it| CATALOGUE.lists[it.list].language.as_deref());
        let commonest =
            languages.counts().into_iter().filter(|&(_, count)| count >= 3).max_by_key(|&(name, count)| (count, name));
        let language = (!is_english).then(|| commonest.map_or("unknown", |(name, _)| name));
        let has_whole_dates = is_english && dates::are_whole(examples);
        Self { spelling, language, keys, plain, has_whole_dates }
    }
}

pub fn kinds<'a>(examples: &[&'a Utterance], lists: &[ValueList], is_english: bool) -> Vec<Kind<'a>> {
    let habits = Habits::of(examples, is_english);
    let mentions = examples.iter().flat_map(|&utterance| utterance.slots.iter().map(move |slot| (utterance, slot)));
    let by_label = mentions.into_group_map_by(|(_, slot)| slot.label.as_str());
    let kind = |labels: Vec<&'a str>| {
        let mentions = labels.iter().flat_map(|label| by_label[label].iter().copied()).collect_vec();
        Kind::new(labels, &mentions, lists, &habits)
    };
    let mut kinds = roles::types(&habits.keys).into_iter().map(kind).collect_vec();
    share_out(&mut kinds);
    kinds
}

/// Gives each name to one kind only, or the same title would be a film here and a book there.
fn share_out(kinds: &mut [Kind]) {
    let is_name =
        |value: &str| CATALOGUE.find(&key(value)).iter().any(|it| !CATALOGUE.lists[it.list].topics.is_empty());
    let claims =
        kinds.iter().enumerate().flat_map(|(at, kind)| kind.stocks.iter().flatten().map(move |&value| (value, at)));
    let claims = claims.filter(|(value, _)| is_name(value)).unique().into_group_map();
    for (at, kind) in kinds.iter_mut().enumerate() {
        for stock in &mut kind.stocks {
            let is_own = |value: &&str| {
                claims.get(value).is_none_or(|kinds| kinds[crate::sentence::hash(value) as usize % kinds.len()] == at)
            };
            stock.retain(is_own);
        }
        let is_stocked =
            |filler: &Filler| !matches!(filler, Filler::Stock { stock, .. } if kind.stocks[*stock].is_empty());
        kind.values.iter_mut().for_each(|value| value.holes.retain(|hole| is_stocked(&hole.filler)));
    }
}

impl<'a> Kind<'a> {
    fn new(labels: Vec<&'a str>, mentions: &[Mention<'a>], lists: &[ValueList], habits: &Habits) -> Self {
        let distinct = mentions.iter().unique_by(|(utterance, slot)| utterance.value(slot)).collect_vec();
        let by_text = distinct.iter().enumerate().map(|(at, (utterance, slot))| (utterance.value(slot), at)).collect();
        let mut values = distinct.iter().map(|(utterance, slot)| Value::of(utterance, slot)).collect_vec();
        let counts = mentions.iter().map(|(utterance, slot)| utterance.value(slot).to_lowercase()).counts();
        let unseen = counts.values().filter(|&&count| count == 1).count() as f32 / mentions.len() as f32;

        let topics = std::cell::LazyCell::new(|| topics(mentions));
        let is_about = &|word: &str| topics.contains(word);
        let evidence = Evidence { labels: &labels, mentions: mentions.len(), is_about, language: habits.language };
        let stocks = fit(&mut values, &evidence);

        // A value that the dataset labels otherwise, or leaves unlabelled, would contradict it.
        let others =
            habits.keys.iter().filter(|(label, _)| !labels.contains(label)).map(|(_, keys)| keys).collect_vec();
        let is_uncontested = |value: &str| {
            let key = key(value);
            labels.iter().any(|label| habits.keys[label].contains(&key))
                || !(habits.plain.contains(&key) || others.iter().any(|keys| keys.contains(&key)))
        };
        let stock = |lists: &Vec<usize>| {
            let values =
                lists.iter().flat_map(|&list| CATALOGUE.lists[list].values.iter().map(move |value| (list, value)));
            // Weekdays and the like are told apart by their context, as they are in the data.
            let is_closed = |list: usize| CATALOGUE.lists[list].is_closed();
            let usable = values.filter(|&(list, value)| is_closed(list) || is_uncontested(value));
            usable.map(|(_, value)| value.as_str()).collect()
        };
        let has_capitals = values.iter().any(|value| value.text().contains(char::is_uppercase));
        let listed = listed_values(&labels, mentions, lists, has_capitals, habits.spelling);
        let listed = listed.into_iter().filter(|value| is_uncontested(value.text())).collect_vec();
        // The user's own list says what the label takes, and a made-up value could not say what it stands for.
        let has_synonyms = 2 * values.iter().filter(|value| value.synonym.is_some()).count() > values.len();
        for value in values.iter_mut().filter(|value| has_synonyms || !listed.is_empty() || value.synonym.is_some()) {
            value.holes.clear();
        }

        let holes = values.iter().flat_map(|value| &value.holes);
        let names = holes.flat_map(|hole| match &hole.filler {
            Filler::Stock { stock, .. } => stocks[*stock].iter().map(|&list| &*CATALOGUE.lists[list].name).collect(),
            Filler::Count { .. } | Filler::Digits { .. } => vec!["numbers"],
        });
        let takes_full_dates = habits.has_whole_dates
            && labels.iter().all(|label| dates::is_named_date(label))
            && values.iter().any(|value| !value.holes.is_empty() && dates::is_on_the_calendar(value.text()));
        Self {
            takes_full_dates,
            has_capitals,
            has_common_words: stocks.iter().flatten().any(|&list| {
                matches!(CATALOGUE.lists[list].form, Form::Adjective | Form::Verb) || CATALOGUE.lists[list].is_closed()
            }),
            list_names: names.chain(takes_full_dates.then_some("calendar dates")).unique().collect(),
            stocks: stocks.iter().map(stock).collect(),
            novelty: NOVELTY.0 + (NOVELTY.1 - NOVELTY.0) * unseen,
            spelling: habits.spelling,
            labels,
            values,
            by_text,
            listed,
        }
    }

    pub fn number_of(&self, text: &str) -> Option<usize> {
        self.by_text.get(text).copied()
    }

    /// Where values come from that a label does not have itself, for people.
    pub fn sources(&self, label: &str) -> Vec<String> {
        let roles = self.labels.iter().filter(|&&other| other != label).map(|other| format!("shared with {other}"));
        let listed = (!self.listed.is_empty()).then_some("your lists");
        listed.into_iter().chain(self.list_names.iter().copied()).map(Into::into).chain(roles).collect()
    }

    /// Now and then, a new value that can stand where `like` does.
    pub fn renew(&self, like: &Value, suits_a_date: bool, random: &mut Rng) -> Option<Value> {
        if random.f32() >= self.novelty {
            return None;
        }
        if !self.listed.is_empty() {
            let drawn = &self.listed[random.usize(..self.listed.len())];
            return (drawn.grammar.shape == like.grammar.shape).then(|| drawn.clone());
        }
        if like.holes.is_empty() {
            return None;
        }
        if self.takes_full_dates && suits_a_date && dates::is_one_day(like.text()) && random.f32() < FULL_DATES {
            let date = dates::draw(random);
            return Some(Value::spelt(
                &if self.has_capitals { date } else { date.to_lowercase() },
                None,
                self.spelling,
            ));
        }
        Some(like.varied(&self.stocks, self.spelling, random))
    }
}

fn topics(mentions: &[Mention]) -> FxHashSet<String> {
    let words = mentions.iter().flat_map(|(utterance, _)| {
        let in_text = words_of(&utterance.text).into_iter().map(|(word, _)| word);
        let all = in_text.chain(words_in(utterance.intent.as_deref().unwrap_or_default()));
        all.flat_map(|word| [word.trim_end_matches('s').to_owned(), word]).unique()
    });
    let common = words.counts().into_iter().filter(|&(_, count)| count as f32 >= TOPIC_SHARE * mentions.len() as f32);
    common.map(|(word, _)| word).collect()
}

/// A list belongs to a label by its name or, if it is a list of synonyms, by a value that they stand for.
fn listed_values(
    labels: &[&str],
    mentions: &[Mention],
    lists: &[ValueList],
    has_capitals: bool,
    spelling: Spelling,
) -> Vec<Value> {
    let entities = mentions.iter().filter_map(|(_, slot)| slot.detail.as_ref()?.entity.as_deref());
    let names =
        labels.iter().flat_map(|label| [*label, type_of(label)]).chain(entities).unique().map(words_in).collect_vec();
    let meanings: FxHashSet<&str> =
        mentions.iter().map(|(utterance, slot)| slot.synonym.as_deref().unwrap_or(utterance.value(slot))).collect();
    let entries = lists.iter().flat_map(|list| {
        let is_named = list.name.as_deref().is_some_and(|name| names.contains(&words_in(name)));
        let meanings = &meanings;
        list.values.iter().filter(move |(_, synonym)| match &list.name {
            Some(_) => is_named,
            None => synonym.as_deref().is_some_and(|meaning| meanings.contains(meaning)),
        })
    });
    let value = |(text, synonym): &(String, Option<String>)| {
        Value::spelt(&if has_capitals { text.clone() } else { text.to_lowercase() }, synonym.clone(), spelling)
    };
    entries.unique_by(|(text, _)| text).map(value).collect()
}
