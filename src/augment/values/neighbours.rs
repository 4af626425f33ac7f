//! The words around a slot, and which values they allow.

use std::ops::Range;

use super::catalogue::Form;
use super::kind::Kind;
use super::value::Grammar;
use crate::phrase::ValueShape;
use crate::sentence::hash;
use crate::utterance::{Slot, Utterance};
use crate::{english, foreign};

/// How many words before and after a slot must match, from the most similar context to any context.
pub const WINDOWS: [(usize, usize); 5] = [(2, 2), (1, 1), (1, 0), (0, 1), (0, 0)];

/// What is around a slot, where only values that have been seen in such a place are sure to suit it.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Bond<'a> {
    Free,
    /// "going to [rain]"
    After(&'a str),
    /// "can i [park]"
    Verb,
    /// "the [weekly] report"
    Modifier,
    /// "[less] than"
    Comparison,
}

/// Up to two words on each side of a slot, nearest first.
pub struct Neighbours {
    before: Vec<String>,
    after: Vec<String>,
}

impl Neighbours {
    pub fn of_each_slot(utterance: &Utterance) -> Vec<Self> {
        let tokens = utterance.token_ranges();
        let word = |token: &Range<usize>| utterance.text[token.clone()].to_lowercase();
        let neighbours = |slot: &Slot| {
            let first = tokens.partition_point(|token| token.end <= slot.range.start);
            let past = tokens.partition_point(|token| token.start < slot.range.end);
            Self {
                before: tokens[..first].iter().rev().take(2).map(word).collect(),
                after: tokens[past..].iter().take(2).map(word).collect(),
            }
        };
        utterance.slots.iter().map(neighbours).collect()
    }

    pub fn bond(&self, kind: &Kind, is_english: bool) -> Bond<'_> {
        let word = |at: usize| self.before.get(at).map_or("", String::as_str);
        let is_noun = |next: &String| {
            next.contains(char::is_alphabetic) && english::is_content(next) && !english::is_decisive(next)
        };
        match word(0) {
            article if !is_english && foreign::may_be_article(article) => Bond::After(article),
            _ if !is_english => Bond::Free,
            last if english::needs_a_verb(word(1), last) => Bond::Verb,
            _ if self.after.first().is_some_and(|next| next == "than") => Bond::Comparison,
            _ if !kind.has_common_words => Bond::Free,
            last if english::is_determiner(last) && self.after.first().is_some_and(is_noun) => Bond::Modifier,
            "a" | "an" => Bond::After("a"),
            last @ ("to" | "it" | "in" | "on" | "at") => Bond::After(last),
            _ => Bond::Free,
        }
    }

    /// Whether a date of several words can stand here.
    pub fn suit_a_date(&self) -> bool {
        self.before.first().is_some_and(|word| matches!(word.as_str(), "on" | "for" | "by" | "until"))
            && self.after.first().is_none_or(|word| english::is_preposition(word) || english::is_punctuation(word))
    }

    /// A label's pools from the narrowest to the widest, and then that of all the roles of its kind.
    pub fn pools(&self, label: &str, kind: usize, grammar: Grammar, bond: Bond) -> [u64; WINDOWS.len() + 1] {
        std::array::from_fn(|window| match WINDOWS.get(window) {
            Some(&(before, after)) => {
                let (before, after) =
                    (&self.before[..before.min(self.before.len())], &self.after[..after.min(self.after.len())]);
                // A value that has been seen beside the word that governs it suits it, whatever its set.
                let governing = if grammar.form == Form::Adjective { after } else { before };
                let grammar = Grammar { set: grammar.set.filter(|_| governing.is_empty()), ..grammar };
                hash((label, grammar, bond, window, before, after))
            }
            None => hash((kind, grammar, bond)),
        })
    }

    /// Whether `value` can replace `own` without doubling a word or a determiner, or spoiling "a" or "an".
    pub fn accept(&self, own: &str, value: &str) -> bool {
        let (before, after) = (self.before.first().map(String::as_str), self.after.first().map(String::as_str));
        let sounds_alike = || english::indefinite_article(own) == english::indefinite_article(value);
        let is_determined = |value| ValueShape::of(value) == ValueShape::Determined;
        before != value.split(' ').next()
            && after != value.rsplit(' ').next()
            && (!matches!(before, Some("a" | "an")) || sounds_alike())
            && (!before.is_some_and(english::is_determiner) || is_determined(own) || !is_determined(value))
    }
}
