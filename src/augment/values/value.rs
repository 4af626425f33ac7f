//! A slot value apart from its utterance, and the stretches of it that a list or a number can replace.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;

use super::catalogue::{self, CATALOGUE, Form};
use super::numbers::Digits;
use crate::augment::writer::Writer;
use crate::english;
use crate::phrase::ValueShape;
use crate::utterance::{Slot, Utterance};

/// How a value fits into a sentence: "sunny" cannot stand where "storms" does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grammar {
    pub shape: ValueShape,
    pub form: Form,
    pub is_plural: bool,
    /// One label may hold "ten minutes" and "5 pm", but a timer only takes the first.
    pub is_duration: bool,
    /// The list of a common word that needs the right neighbours: one goes "in the morning", but "at midnight".
    pub set: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Filler {
    /// One of the kind's stocks.
    Stock {
        stock: usize,
        is_plural: bool,
    },
    /// A stretch of a list that counts.
    Count {
        list: usize,
        range: RangeInclusive<u64>,
    },
    Digits {
        digits: Digits,
        range: RangeInclusive<u64>,
    },
}

#[derive(Clone, Debug)]
pub struct Hole {
    pub bytes: Range<usize>,
    pub filler: Filler,
}

#[derive(Clone, Debug)]
pub struct Value {
    /// Its text and tokens.
    pub written: Utterance,
    pub synonym: Option<String>,
    pub grammar: Grammar,
    /// In order, and apart.
    pub holes: Vec<Hole>,
}

/// How a dataset writes its values.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub has_tokens: bool,
    pub has_a_token_a_character: bool,
}

impl Value {
    pub fn of(utterance: &Utterance, slot: &Slot) -> Self {
        let mut writer = Writer::like(utterance);
        writer.copy(utterance, slot.range.clone(), &[]);
        Self::new(writer.finish(), slot.synonym.clone())
    }

    pub fn spelt(text: &str, synonym: Option<String>, spelling: Spelling) -> Self {
        let mut written = Utterance { tokens: spelling.has_tokens.then(Vec::new), ..Utterance::default() };
        replace(&mut written, 0..0, text, spelling);
        Self::new(written, synonym)
    }

    fn new(written: Utterance, synonym: Option<String>) -> Self {
        let text = written.text.to_lowercase();
        let grammar = Grammar {
            shape: ValueShape::of(&text),
            is_duration: english::is_duration(&text),
            form: Form::Name,
            is_plural: false,
            set: None,
        };
        Self { written, synonym, grammar, holes: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.written.text
    }

    /// The value with its holes filled anew, in its own casing.
    pub fn varied(&self, stocks: &[Vec<&str>], spelling: Spelling, random: &mut Rng) -> Self {
        let mut written = self.written.clone();
        for Hole { bytes, filler } in self.holes.iter().rev() {
            let new = match filler {
                Filler::Stock { stock, is_plural } => {
                    let value = stocks[*stock][random.usize(..stocks[*stock].len())];
                    if *is_plural { catalogue::plural(value) } else { value.to_owned() }
                }
                Filler::Count { list, range } => {
                    CATALOGUE.lists[*list].values[random.u64(range.clone()) as usize - 1].clone()
                }
                Filler::Digits { digits, range } => digits.draw(range.clone(), random),
            };
            let mut new = cased_like(&new, &self.text()[bytes.clone()]);
            let mut bytes = bytes.clone();
            // An article inside the value goes with the word after it, and a name may bring its own.
            let before = self.text()[..bytes.start].trim_end();
            let article = before.rsplit(' ').next().unwrap_or_default();
            if english::is_determiner(&article.to_lowercase()) {
                new = new.strip_prefix("the ").or(new.strip_prefix("The ")).unwrap_or(&new).to_owned();
            }
            if matches!(article, "a" | "an" | "A" | "An") {
                new = format!("{} {new}", cased_like(english::indefinite_article(&new.to_lowercase()), article));
                bytes.start = before.len() - article.len();
            }
            replace(&mut written, bytes, &new, spelling);
        }
        Self::new(written, None)
    }
}

fn cased_like(new: &str, old: &str) -> String {
    let mut letters = new.chars();
    match letters.next() {
        _ if !old.contains(char::is_uppercase) => new.to_lowercase(),
        _ if old.len() > 4 && !old.contains(char::is_lowercase) => new.to_uppercase(),
        Some(first) if old.starts_with(char::is_uppercase) && old.contains(char::is_lowercase) => {
            first.to_uppercase().chain(letters).collect()
        }
        _ => new.to_owned(),
    }
}

/// Replaces some bytes, and cuts the tokens that they touched anew.
fn replace(written: &mut Utterance, bytes: Range<usize>, new: &str, spelling: Spelling) {
    written.text.replace_range(bytes.clone(), new);
    let Some(tokens) = &mut written.tokens else { return };
    let first = tokens.partition_point(|token| token.end <= bytes.start);
    let past = tokens.partition_point(|token| token.start < bytes.end).max(first);
    let moved = |offset: usize| offset + new.len() - bytes.len();
    let start = tokens[first..past].first().map_or(bytes.start, |token| token.start.min(bytes.start));
    let end = moved(tokens[first..past].last().map_or(bytes.end, |token| token.end.max(bytes.end)));
    tokens[past..].iter_mut().for_each(|token| *token = moved(token.start)..moved(token.end));
    let characters = written.text[start..end].char_indices().filter(|(_, character)| !character.is_whitespace());
    let characters = characters.map(|(at, character)| start + at..start + at + character.len_utf8());
    let joined = itertools::Itertools::coalesce(characters, |one, next| {
        if one.end == next.start && !spelling.has_a_token_a_character {
            Ok(one.start..next.end)
        } else {
            Err((one, next))
        }
    });
    tokens.splice(first..past, joined);
}
