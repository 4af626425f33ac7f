//! The little that can be said of a word without knowing its language.

use crate::english;

const NEGATIONS: [&str; 24] = [
    "nunca", "sin", "ni", "pas", "ne", "sans", "jamais", "nicht", "kein", "keine", "keinen", "ohne", "não", "sem",
    "non", "senza", "niet", "geen", "nie", "не", "нет", "不", "别", "没",
];

const QUANTIFIERS: [&str; 19] = [
    "all", "every", "todo", "toda", "todos", "todas", "cada", "tous", "toutes", "chaque", "alle", "jeden", "tutti",
    "tutte", "ogni", "все", "всех", "全", "每",
];

/// "Cancel all alarms" is no way to say "cancel the alarm".
pub fn is_quantifier(word: &str) -> bool {
    QUANTIFIERS.contains(&word)
}

/// In English or in another common language.
pub fn is_negation(word: &str) -> bool {
    english::is_negation(word) || NEGATIONS.contains(&word)
}

/// Articles and prepositions, which may have to agree with what follows, are short where words are spelt in letters.
pub fn may_be_article(word: &str) -> bool {
    word.chars().count() <= 3 && word.chars().all(char::is_lowercase)
}
