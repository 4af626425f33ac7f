//! An utterance as the proofreader reads it, whatever its casing and tokenisation.

use itertools::Itertools;

use crate::phrase::ValueShape;
use crate::sentence::hash;
use crate::utterance::Utterance;

const PAUSE: &str = ",";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Plain,
    OpensSlot,
    InSlot,
}

pub struct Word {
    pub text: String,
    pub mark: Mark,
    /// A hash of the word, or of its slot's label and shape.
    pub unit: u64,
}

/// Runs of letters, runs of digits, and inner punctuation, as models/recipe/proofreader/sentences.py cuts them.
pub fn words_of(utterance: &Utterance) -> Vec<Word> {
    let (mut words, mut last_slot) = (Vec::<Word>::new(), None);
    let sort = |it: char| (it.is_numeric(), it.is_alphabetic(), ",.?!;:".contains(it));
    for ((is_number, is_word, is_pause), mut run) in &utterance.text.char_indices().chunk_by(|&(_, it)| sort(it)) {
        let Some((start, first)) = run.next() else { continue };
        let slot = utterance.slots.iter().find(|slot| slot.range.contains(&start));
        let text: String = match () {
            _ if is_number => "0".into(),
            _ if is_word => [first].into_iter().chain(run.map(|it| it.1)).flat_map(char::to_lowercase).collect(),
            _ if is_pause && slot.is_none() && words.last().is_some_and(|last| last.text != PAUSE) => PAUSE.into(),
            _ => continue,
        };
        // "do n't" reads as "don't" does.
        if let Some(last) = words.last_mut().filter(|_| utterance.text[..start].ends_with(' '))
            && utterance.text[start..].starts_with("n't")
        {
            last.text.push('n');
            continue;
        }
        let (mark, unit) = match slot {
            None => (Mark::Plain, hash(&text)),
            Some(_) if slot == last_slot => (Mark::InSlot, 0),
            Some(slot) => (Mark::OpensSlot, hash((&slot.label, ValueShape::of(&utterance.value(slot).to_lowercase())))),
        };
        words.push(Word { text, mark, unit });
        last_slot = slot;
    }
    words.pop_if(|last| last.text == PAUSE);
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::parse_markup;

    #[test]
    fn casing_and_tokenisation_do_not_matter() {
        let read = |text| words_of(&parse_markup(text).unwrap()).into_iter().map(|word| word.text).join(" ");
        for text in ["Don’t sail, it's [5pm](time)!", "do n't sail , it 's [11 pm](time)"] {
            assert_eq!(read(text), "don t sail , it s 0 pm");
        }
    }
}
