//! What a paraphrase owes its source: the slots and words that it must carry, and where they may stand.

use itertools::Itertools;

use super::Source;
use super::terms::{Class, Context, Cue, Lead, Term};
use crate::english;

/// A slot or word of the source that a paraphrase has to carry, once.
pub struct Duty {
    pub part: usize,
    /// Nothing may cross an anchor: a word that may give a role to what follows it, or negate it.
    pub is_anchor: bool,
    /// A word that only names the intent may give way to another such word.
    pub is_replaceable: bool,
    /// Where it may stand. For a word, only the source's own context.
    pub contexts: Vec<Context>,
}

pub fn duties(source: &Source, terms: &[&Term]) -> Vec<Duty> {
    let slots = terms.iter().positions(|term| term.class == Class::Slot).collect_vec();
    let mut cues = slots.iter().map(|&slot| Lead::after(&terms[..slot]).cue).filter(|cue| matches!(cue, Cue::Word(_)));
    // Where a label or a cue occurs twice, only their order says which slot goes with which.
    let is_order_fixed = !cues.all_unique() || !source.utterance.slots.iter().map(|slot| &slot.label).all_unique();

    let duty = |part: usize| {
        let term = terms[part];
        let mut contexts = vec![Context::at(terms, part)];
        if term.class == Class::Slot {
            if !is_order_fixed && !contexts[0].lead.cue.is_origin() {
                // Whether a value takes a determiner depends on the value, which the source shows best.
                let determiner = contexts[0].lead.determiner;
                contexts.extend(source.profile.contexts(term).into_iter().filter(|seen| {
                    seen.lead.determiner == determiner && (matches!(seen.lead.cue, Cue::Word(_)) || seen.head.is_some())
                }));
            }
            // In "stopping in [Oslo] on [Monday]", the first slot completes the verb.
            let follows_role =
                terms[..part].iter().rev().take_while(|term| term.class != Class::Slot).any(|term| term.gives_role());
            return Duty { part, is_anchor: is_order_fixed || follows_role, is_replaceable: false, contexts };
        }
        let is_replaceable = term.is_neutral() && source.intent.is_some_and(|intent| intent.is_typical(&term.concept));
        let is_anchor = !is_replaceable && !term.is(english::is_determiner);
        Duty { part, is_anchor, is_replaceable, contexts }
    };
    (0..terms.len()).filter(|&part| carries_meaning(terms, part)).map(duty).collect()
}

/// Slots, content words, and the carriers that mean something where they stand.
fn carries_meaning(terms: &[&Term], part: usize) -> bool {
    let (before, after) = (&terms[..part], terms.get(part + 1));
    match (terms[part].class, terms[part].text.as_str()) {
        (Class::Slot | Class::Content, _) | (_, "my" | "our") => true,
        (_, word) if after.is_none() && english::is_preposition(word) => true,
        (_, "on" | "in") => before.iter().any(|term| english::takes_particle(&term.concept)),
        (_, "me") => after.is_some_and(|next| next.is(|next| matches!(next, "up" | "back" | "out" | "off"))),
        (_, "you") => !before.last().is_some_and(|verb| verb.is(|verb| english::is_modal(verb) || verb == "do")),
        (_, "give" | "help") => !after.is_some_and(|next| next.is(|next| matches!(next, "me" | "us"))),
        (_, "list" | "show" | "details" | "information" | "info" | "search" | "display") => {
            let is_noun =
                before.last().is_some_and(|last| last.class != Class::Carrier || last.is(english::is_determiner));
            is_noun
                && !after
                    .is_some_and(|next| next.is(|next| english::completes(&terms[part].text, next) || next == "me"))
        }
        (_, "of") => before.last().is_some_and(|last| last.is(english::is_preposition)),
        (_, "now") => before.last().is_some_and(|last| last.is(|word| matches!(word, "from" | "right"))),
        (_, "going") => after.is_some_and(|next| next.plain() == Some("with")),
        (_, "am") => after.is_some_and(|subject| subject.plain() == Some("i")),
        _ => false,
    }
}
