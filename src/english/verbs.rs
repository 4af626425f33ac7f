//! Tells a value with a verb from one without, and where only the first can stand.

use std::sync::LazyLock;

use itertools::Itertools;

use super::{Class, is_auxiliary, is_modal};

/// Common verbs that are seldom anything else.
static VERBS: Class = class!(
    "add ask attend avoid bake be bring buy cancel celebrate collect come confirm continue create delete deliver discuss do
     eat feed fetch fill find finish fix get give go grab have hear invite keep learn leave let listen make mow
     prepare put read refill register remember remove renew replace reschedule see sell send sit speak submit take teach
     tell wake write"
);

/// Common verbs that are nouns too, as in "call center" and "book club".
static VERBS_OR_NOUNS: Class = class!(
    "book call change charge check clean cook drink drive drop email empty lock mail meet move order pack park pay pick plan
     play print return review run schedule set shop start stop study talk text turn visit walk wash watch water work"
);

/// What follows one of those as a verb, and hardly as a noun.
static AFTER_VERBS: Class = class!("a an the some my our his her their me it up out off on over about for to");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum VerbForm {
    /// "take"
    Plain,
    /// "takes"
    ThirdPerson,
    /// "taking"
    Participle,
}

/// The form of the verb that these words open with, if they clearly do.
pub fn opening_verb(words: &str) -> Option<VerbForm> {
    let mut words = words.split(' ');
    let (first, next) = (words.next()?, words.next());
    let is_verb = |word: &str| {
        VERBS.contains(word) || (VERBS_OR_NOUNS.contains(word) && next.is_some_and(|next| AFTER_VERBS.contains(next)))
    };
    let is_participle = |stem: &str| {
        let is_doubled = stem.bytes().rev().take(2).all_equal();
        let undoubled = stem.get(..stem.len().saturating_sub(1)).filter(|_| is_doubled);
        is_verb(stem) || is_verb(&format!("{stem}e")) || undoubled.is_some_and(is_verb)
    };
    // Alone, "leaves" and "reading" are things.
    let has_object = next.is_some();
    match () {
        _ if is_verb(first) => Some(VerbForm::Plain),
        _ if has_object && first.strip_suffix('s').is_some_and(is_verb) => Some(VerbForm::ThirdPerson),
        _ if has_object && first.strip_suffix("ing").is_some_and(is_participle) => Some(VerbForm::Participle),
        _ => None,
    }
}

/// Whether only a verb can follow these two words, as after "can i", "will it" and "need to".
pub fn needs_a_verb(second_last: &str, last: &str) -> bool {
    let is_helper = |word: &str| is_modal(word) || matches!(word, "do" | "does" | "did" | "should");
    match last {
        "i" | "we" | "you" | "it" => is_helper(second_last) || (last == "i" && !is_auxiliary(second_last)),
        "to" => {
            matches!(second_last, "want" | "wanted" | "need" | "like" | "wish" | "have" | "able" | "how" | "supposed")
        }
        _ => is_modal(last) || matches!(last, "gonna" | "wanna" | "let's"),
    }
}
