//! The grammar that guards a paraphrase: what each word is, and the context that gives a slot its label.

use itertools::Itertools;

use crate::english;
use crate::phrase::{Part, Phrase, ValueShape};
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Slot,
    Content,
    Carrier,
    Punctuation,
}

/// A word, or a run of slots that moves as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub class: Class,
    pub text: String,
    /// A content word's concept, any other word itself, or the slots' labels.
    pub concept: String,
}

impl Term {
    pub fn word(text: &str) -> Self {
        let (class, concept) = match text {
            _ if english::is_punctuation(text) => (Class::Punctuation, text.into()),
            _ if english::is_content(text) => (Class::Content, english::concept(text)),
            _ => (Class::Carrier, text.into()),
        };
        Self { class, text: text.into(), concept }
    }

    pub fn all(utterance: &Utterance, phrase: &Phrase) -> Vec<Self> {
        let term = |part: &Part| match &utterance.slots[part.slots.clone()] {
            [] => Self::word(&part.text),
            slots => {
                let concept = slots.iter().map(|slot| format!("<{}>", slot.label)).join(" ");
                Self { class: Class::Slot, text: part.text.clone(), concept }
            }
        };
        phrase.parts.iter().map(term).collect()
    }

    pub fn plain(&self) -> Option<&str> {
        (self.class != Class::Slot).then_some(&self.text)
    }

    pub fn is(&self, test: impl Fn(&str) -> bool) -> bool {
        self.plain().is_some_and(test)
    }

    pub fn ends_sentence(&self) -> bool {
        self.is(|mark| matches!(mark, "." | "?" | "!"))
    }

    /// Whether it is a content word that neither gives a role nor has an opposite that an intent may also use.
    pub fn is_neutral(&self) -> bool {
        self.class == Class::Content && !self.gives_role() && !self.is(english::is_decisive)
    }

    pub fn gives_role(&self) -> bool {
        self.class == Class::Content && english::gives_role(&self.concept)
    }

    /// The concept of a word that a slot before it would describe, as in "[cheap] flights" or "[two] people".
    pub fn head(&self) -> Option<&str> {
        let is_head = self.class == Class::Content && !self.is(english::is_preposition) && !self.gives_role();
        is_head.then_some(&self.concept)
    }

    pub fn shape(&self) -> ValueShape {
        ValueShape::of(&self.text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Determiner {
    None,
    /// "a" or "an".
    One,
    /// "some" or "any".
    Some,
    Definite,
}

/// What introduces a slot, past any determiner.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cue {
    /// The concept of a preposition or content word.
    Word(String),
    /// A carrier that takes an object, as in "show me", "looking for" or "is there".
    Request,
    /// A verb that links, as in "is it" or "going to be".
    Link,
    /// Words that only a verb can follow, as in "can i" or "need to".
    Subject,
    /// Any other carrier, or punctuation.
    Other,
    Start,
}

impl Cue {
    fn after(before: &[&Term]) -> Self {
        let plain = |back: usize| before.iter().nth_back(back).and_then(|term| term.plain()).unwrap_or_default();
        let last = match before {
            [] => return Self::Start,
            _ if english::needs_a_verb(plain(1), plain(0)) => return Self::Subject,
            [.., word, last] if word.is(|word| last.is(|last| english::completes(word, last))) => word,
            [.., last] => last,
        };
        let is_there = |term: &&Term| term.is(|word| matches!(word, "there" | "there's"));
        match (last.class, last.text.as_str()) {
            (Class::Slot | Class::Content, _) => Self::Word(last.concept.clone()),
            (_, word) if english::is_preposition(word) => Self::Word(word.into()),
            (_, word) if english::takes_object(word) => Self::Request,
            (_, word) if english::links(word) && before.iter().rev().take(4).any(is_there) => Self::Request,
            (_, word) if english::links(word) && before.len() > 1 => Self::Link,
            _ => Self::Other,
        }
    }

    pub fn is_origin(&self) -> bool {
        matches!(self, Self::Word(word) if word == "from")
    }

    /// Whether a mere carrier comes before the slot.
    pub fn is_loose(&self) -> bool {
        matches!(self, Self::Request | Self::Link | Self::Other)
    }
}

/// What comes before a slot, as far as it decides the slot's label and grammar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lead {
    pub cue: Cue,
    pub determiner: Determiner,
    /// The last verb that gives roles.
    pub role: Option<String>,
}

impl Lead {
    pub fn after(before: &[&Term]) -> Self {
        let determiner = match before.last().and_then(|term| term.plain()) {
            Some("a" | "an") => Determiner::One,
            Some("some" | "any") => Determiner::Some,
            Some(word) if english::is_determiner(word) => Determiner::Definite,
            _ => Determiner::None,
        };
        let cue = match &before[..before.len() - usize::from(determiner != Determiner::None)] {
            // In "book me a [table]", it is still "book" that counts.
            [near @ .., last] if determiner != Determiner::None && last.is(|word| word == "me") => Cue::after(near),
            near => Cue::after(near),
        };
        let role = before.iter().rfind(|term| term.gives_role());
        Self { cue, determiner, role: role.map(|role| role.concept.clone()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    pub lead: Lead,
    pub head: Option<String>,
}

impl Context {
    pub fn at(terms: &[&Term], index: usize) -> Self {
        let head = terms.get(index + 1).and_then(|next| next.head());
        Self { lead: Lead::after(&terms[..index]), head: head.map(Into::into) }
    }
}

/// Whether the utterance asks for information, as opposed to asking for an action or stating something.
pub fn asks(terms: &[&Term]) -> bool {
    let is_yes_no_question = |clause: &[&Term]| match clause {
        [verb, subject, ..] if verb.is(english::is_modal) => !subject.is(|word| matches!(word, "you" | "i" | "we")),
        [verb, ..] => verb.is(english::is_auxiliary),
        [] => false,
    };
    terms.iter().any(|term| term.is(english::is_asking_word))
        || terms.split(|term| term.class == Class::Punctuation).any(is_yes_no_question)
}

/// Whether a modal verb has a noun for its subject and nothing to go with it, as in "when will [the train]".
pub fn lacks_a_verb(terms: &[&Term]) -> bool {
    let is_pronoun = |term: &Term| term.is(|word| matches!(word, "i" | "you" | "we" | "it" | "there" | "that"));
    terms.iter().rposition(|term| term.is(english::is_modal)).is_some_and(|modal| {
        let (before, after) = (&terms[..modal], &terms[modal + 1..]);
        !before.last().into_iter().chain(after.first()).any(|term| is_pronoun(term))
            && !after.iter().any(|term| term.plain() == Some("be"))
    })
}

/// Identifies a wording, whatever its punctuation and values.
pub fn wording(terms: &[&Term]) -> String {
    let kept = terms.iter().filter(|term| term.class != Class::Punctuation);
    kept.map(|term| term.plain().unwrap_or(&term.concept)).join(" ")
}
