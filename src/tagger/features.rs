//! What the tagger sees of a word. Nothing here knows a language.

use crate::sentence::{Sentence, hash, join, lower_case};

/// The features from this index on do not depend on which word it is.
pub const CONTEXT: usize = 11;
pub const COUNT: usize = 25;

const EDGE: u64 = 1;

pub fn features(sentence: &Sentence) -> Vec<[u64; COUNT]> {
    let shapes: Vec<u64> = (0..sentence.words.len()).map(|index| shape(sentence.word(index))).collect();
    let features = |index: usize| {
        let near =
            |of: &[u64], offset| index.checked_add_signed(offset).and_then(|at| of.get(at)).copied().unwrap_or(EDGE);
        let (word, shape) = (|offset| near(&sentence.words, offset), |offset| near(&shapes, offset));
        let text = lower_case(sentence.word(index));
        let prefix = |letters| hash(&text[..text.char_indices().nth(letters).map_or(text.len(), |(at, _)| at)]);
        let suffix = |letters: usize| hash(&text[text.char_indices().nth_back(letters - 1).map_or(0, |(at, _)| at)..]);
        let plain = [
            word(0),
            join(word(0), sentence.intent),
            join(word(-1), word(0)),
            join(word(0), word(1)),
            join(join(word(-1), word(0)), word(1)),
            join(join(word(-2), word(-1)), word(0)),
            join(join(word(0), word(1)), word(2)),
            prefix(3),
            prefix(5),
            suffix(2),
            suffix(4),
            sentence.intent,
            shape(0),
            word(-1),
            word(1),
            word(-2),
            word(2),
            join(word(-1), sentence.intent),
            join(word(-2), word(-1)),
            join(word(1), word(2)),
            join(word(-1), word(1)),
            join(join(shape(-1), shape(0)), shape(1)),
            word(-3),
            word(-4),
            word(-5),
        ];
        // The last three share a kind: a word that gives a role does so from any distance.
        std::array::from_fn(|kind| join(kind.min(COUNT - 3) as u64, plain[kind]))
    };
    (0..sentence.words.len()).map(features).collect()
}

/// The runs of capitals, small letters and digits, with any other characters.
fn shape(word: &str) -> u64 {
    let class = |character: char| match character {
        _ if character.is_uppercase() => 'A',
        _ if character.is_numeric() => '0',
        _ if character.is_alphabetic() => 'a',
        _ => character,
    };
    itertools::Itertools::dedup(word.chars().map(class)).take(5).fold(0, |shape, class| join(shape, class.into()))
}
