//! An utterance as the model sees it: the same words whatever the file's casing and tokenisation.

use std::ops::Range;

use itertools::Itertools;

use crate::english::{self, VerbForm};
use crate::utterance::Utterance;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Lower-cased, with contractions in one piece.
    pub text: String,
    /// Where the part stands in the utterance's text.
    pub range: Range<usize>,
    /// The utterance's slots inside the part. Empty for a plain word.
    pub slots: Range<usize>,
}

impl Part {
    pub fn word(&self) -> Option<&str> {
        self.slots.is_empty().then_some(&self.text)
    }
}

/// How a slot value fits into a sentence. Only values of one shape can take each other's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ValueShape {
    Prepositional,
    Possessive,
    Verbal(VerbForm),
    Determined,
    Bare,
}

impl ValueShape {
    /// Takes a lower-case value.
    pub fn of(value: &str) -> Self {
        match value.split(' ').next() {
            Some(first) if english::is_preposition(first) => Self::Prepositional,
            _ if value.ends_with("'s") => Self::Possessive,
            Some(first) if english::is_determiner(first) => Self::Determined,
            _ => english::opening_verb(value).map_or(Self::Bare, Self::Verbal),
        }
    }
}

/// Words, inner punctuation and slots. What is written against a slot, as in `$[5]` or `[Ann]'s`, is part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub parts: Vec<Part>,
    /// The closing punctuation, which the model neither reads nor writes.
    pub ending: Range<usize>,
}

impl Phrase {
    pub fn of(utterance: &Utterance) -> Self {
        let mut parts: Vec<Part> = Vec::new();
        let mut next_slot = 0;
        for range in pieces(utterance) {
            let first_slot = next_slot;
            next_slot += utterance.slots[first_slot..].iter().take_while(|slot| slot.range.start < range.end).count();
            let text = utterance.text[range.clone()].to_lowercase().replace('’', "'");
            let part = Part { text, range, slots: first_slot..next_slot };
            if let (Some(host), Some(clitic)) = (parts.last_mut(), part.word())
                && let Some(joined) = english::contraction(&host.text, clitic)
            {
                host.text = joined;
                host.range.end = part.range.end;
            } else {
                parts.push(part);
            }
        }
        let end = parts.last().map_or(0, |part| part.range.end);
        while parts.pop_if(|part| part.word().is_some_and(english::is_punctuation)).is_some() {}
        Self { ending: parts.last().map_or(0, |part| part.range.end)..end, parts }
    }

    /// Like [`Phrase::of`], with slots that belong together in one part: `[May] [5th]`, `[4] out of [5]`.
    pub fn bound(utterance: &Utterance) -> Self {
        let Self { parts: loose, ending } = Self::of(utterance);
        let mut parts: Vec<Part> = Vec::with_capacity(loose.len());
        for part in loose {
            let previous = parts.iter().rposition(|part| part.word().is_none()).filter(|_| part.word().is_none());
            let Some(first) = previous.filter(|&previous| binds(&parts[previous + 1..])) else {
                parts.push(part);
                continue;
            };
            let (range, slots) = (parts[first].range.start..part.range.end, parts[first].slots.start..part.slots.end);
            let text = parts.drain(first..).chain([part]).map(|part| part.text).join(" ");
            parts.push(Part { text, range, slots });
        }
        Self { parts, ending }
    }

    /// Each token or slot as it stands, for languages whose spelling and punctuation slotsmith does not know.
    pub fn by_token(utterance: &Utterance) -> Self {
        let (mut parts, mut next_slot) = (Vec::<Part>::new(), 0);
        for token in utterance.token_ranges().iter() {
            let is_inside = utterance.slots[..next_slot].last().is_some_and(|slot| token.start < slot.range.end);
            let (start, first_slot) = parts
                .pop_if(|_| is_inside)
                .map_or((token.start, next_slot), |open| (open.range.start, open.slots.start));
            next_slot += utterance.slots[next_slot..].iter().take_while(|slot| slot.range.start < token.end).count();
            let range = start..token.end;
            parts.push(Part {
                text: utterance.text[range.clone()].to_lowercase(),
                range,
                slots: first_slot..next_slot,
            });
        }
        Self { parts, ending: utterance.text.len()..utterance.text.len() }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(Part::word)
    }

    /// The word that introduces the part at `index`, looking past determiners.
    pub fn cue(&self, index: usize) -> Option<&str> {
        self.parts[..index].iter().rev().map(Part::word).find(|word| !word.is_some_and(english::is_determiner))?
    }
}

fn binds(gap: &[Part]) -> bool {
    let words: Vec<&str> = gap.iter().take(3).filter_map(Part::word).collect();
    matches!(
        words[..],
        [] | ["," | "and" | "or" | "of" | "&" | "/" | "-" | ":" | "s" | "'s"] | ["out", "of"] | [",", "and" | "or"]
    )
}

/// Cuts the text at white space outside slots and tokens, and parts closing punctuation from what it follows.
fn pieces(utterance: &Utterance) -> Vec<Range<usize>> {
    let text = &utterance.text;
    let runs: Vec<Range<usize>> = utterance.tokens.clone().unwrap_or_else(|| {
        let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
        text.split_whitespace().map(|word| start_of(word)..start_of(word) + word.len()).collect()
    });
    let mut slots = utterance.slots.iter().peekable();
    let mut covered = 0;
    let mut pieces: Vec<Range<usize>> = Vec::with_capacity(runs.len() + 1);
    for mut run in runs {
        if run.start < covered {
            run.start = pieces.pop().map_or(run.start, |open| open.start);
        }
        while let Some(slot) = slots.next_if(|slot| slot.range.start < run.end) {
            covered = covered.max(slot.range.end);
        }
        let word = &text[run.clone()];
        let bare = word.trim_end_matches(|mark: char| english::is_punctuation(mark.encode_utf8(&mut [0; 4])));
        let is_abbreviation = bare.contains('.') && word[bare.len()..].starts_with('.') && run.start >= covered;
        let cut = (run.start + bare.len() + usize::from(is_abbreviation)).max(covered).min(run.end);
        pieces.extend([run.start..cut, cut..run.end].into_iter().filter(|piece| !piece.is_empty()));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_verbal_only_if_it_clearly_opens_with_a_verb() {
        for (value, form) in [
            ("buy stamps", Some(VerbForm::Plain)),
            ("call the vet", Some(VerbForm::Plain)),
            ("avoids tolls", Some(VerbForm::ThirdPerson)),
            ("getting a haircut", Some(VerbForm::Participle)),
            ("taking pills", Some(VerbForm::Participle)),
            ("call center", None),
            ("parking garage", None),
            ("meeting with ann", None),
            ("meeting room", None),
            ("beijing airport", None),
        ] {
            assert_eq!(ValueShape::of(value), form.map_or(ValueShape::Bare, ValueShape::Verbal), "{value}");
        }
    }
}
