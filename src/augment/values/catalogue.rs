//! General lists of values, such as cities, weekdays and film titles. docs/augment.md describes their fields.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};
use unicode_segmentation::UnicodeSegmentation;

const FILES: [&str; 8] = [
    include_str!("lists/calendar.toml"),
    include_str!("lists/places.toml"),
    include_str!("lists/people.toml"),
    include_str!("lists/media.toml"),
    include_str!("lists/food.toml"),
    include_str!("lists/everyday.toml"),
    include_str!("lists/travel.toml"),
    include_str!("lists/languages.toml"),
];
/// The most values of a closed list.
const CLOSED: usize = 14;
/// The most words of a listed value that are looked up inside a longer one.
pub const INSIDE_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Name,
    /// It has a regular plural.
    Noun,
    Adjective,
    Verb,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    pub name: String,
    /// None for English.
    pub language: Option<String>,
    pub form: Form,
    /// Words of a label's name with which one listed value is evidence enough.
    #[serde(deserialize_with = "words")]
    pub labels: Vec<String>,
    /// Names of labels that take these values even if none of their own is listed.
    #[serde(deserialize_with = "words")]
    pub named: Vec<String>,
    /// The same for names that say less, as in `item_name`.
    #[serde(deserialize_with = "words")]
    pub generic: Vec<String>,
    /// A name alone only counts where the label's utterances or intents have one of these words.
    #[serde(deserialize_with = "words")]
    pub topics: Vec<String>,
    /// Whether its values are also replaced inside longer ones, as in "next Friday".
    pub inside: bool,
    /// Whether its values stand for 1, 2, 3 and so on.
    pub counts: bool,
    #[serde(deserialize_with = "values")]
    pub values: Vec<String>,
}

fn words<'de, D: Deserializer<'de>>(text: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(text)?.split_whitespace().map(Into::into).collect())
}

fn values<'de, D: Deserializer<'de>>(text: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(text)?.split(',').map(|value| value.split_whitespace().join(" ")).collect())
}

impl List {
    /// Proper names are written alike in many languages.
    pub fn is_of_names(&self) -> bool {
        self.language.is_none() && !self.named.is_empty() && self.form == Form::Name && self.is_capitalised()
    }

    /// Whether one of its values stands for them all, as with weekdays and numbers.
    pub fn is_closed(&self) -> bool {
        self.inside && (self.counts || self.values.len() <= CLOSED)
    }

    pub fn is_capitalised(&self) -> bool {
        self.values[0].starts_with(char::is_uppercase)
    }
}

/// A value's place in the catalogue.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub list: usize,
    pub position: usize,
    pub is_plural: bool,
}

pub struct Catalogue {
    pub lists: Vec<List>,
    entries: FxHashMap<String, Vec<Entry>>,
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        list: Vec<List>,
    }
    let lists = FILES.iter().flat_map(|file| toml::from_str::<File>(file).expect("the lists are valid").list);
    let (lists, mut entries) = (lists.collect_vec(), FxHashMap::<String, Vec<Entry>>::default());
    for (number, list) in lists.iter().enumerate() {
        for (position, value) in list.values.iter().enumerate() {
            let forms = [(value.clone(), false)].into_iter();
            for (form, is_plural) in forms.chain((list.form == Form::Noun).then(|| (plural(value), true))) {
                entries.entry(key(&form)).or_default().push(Entry { list: number, position, is_plural });
            }
        }
    }
    Catalogue { lists, entries }
});

impl Catalogue {
    pub fn find(&self, key: &str) -> &[Entry] {
        self.entries.get(key).map_or(&[], Vec::as_slice)
    }
}

/// The lower-case words of a text, with their bytes.
pub fn words_of(text: &str) -> Vec<(String, Range<usize>)> {
    text.unicode_word_indices().map(|(at, word)| (word.to_lowercase(), at..at + word.len())).collect()
}

/// Equal for values that differ only in case, spacing and punctuation.
pub fn key(text: &str) -> String {
    text.unicode_words().map(str::to_lowercase).join(" ")
}

pub fn plural(noun: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    match noun.strip_suffix('y') {
        _ if ends(&["series"]) => noun.to_owned(),
        _ if ends(&["wife", "scarf"]) => format!("{}ves", noun.trim_end_matches('e').trim_end_matches('f')),
        Some(stem) if !ends(&["ay", "ey", "oy"]) => format!("{stem}ies"),
        _ if ends(&["s", "x", "sh", "ch"]) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_have_their_own_names_and_no_empty_or_repeated_value() {
        assert!(CATALOGUE.lists.iter().map(|list| &list.name).all_unique());
        for list in &CATALOGUE.lists {
            assert!(list.values.iter().all(|value| !key(value).is_empty()), "{}", list.name);
            assert_eq!(list.values.iter().map(|value| key(value)).duplicates().next(), None, "{}", list.name);
        }
    }
}
