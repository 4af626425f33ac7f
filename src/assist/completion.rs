//! The labels, tags or intents that can go at the cursor, the likeliest first.

use std::ops::Range;

use itertools::Itertools;

use super::likely::{self, Likely, Words};
use super::names::mark_at;
use crate::dataset::Dataset;
use crate::format::{Document, Expected, Mark, Part, Split, Typing, entity_role_group};

pub struct Completions {
    pub expected: Expected,
    /// What each of them replaces.
    pub range: Range<usize>,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub text: String,
    /// How often the dataset has the name.
    pub uses: Option<usize>,
}

/// At an offset of the first document.
pub fn completions(dataset: Dataset, offset: usize) -> Option<Completions> {
    let document = dataset.documents[0];
    let marked = mark_at(document, offset);
    // A name that stands alone, such as a key or the last line of a block, is only known by its record.
    let typing = document.typing(offset).or_else(|| match &marked.as_ref()?.1 {
        Mark { part: Part::Intent(_), place } => Some(Typing::new(Expected::Intent, place.range.clone())),
        _ => None,
    })?;
    let record = marked.as_ref().map(|(record, _)| *record).or_else(|| document.record_at(offset));
    let split = record.map_or_else(|| Split::of_path(&document.files[0].path), |record| document.records[record].split);

    let (names, range) = match (typing.expected, &marked) {
        (Expected::Intent, Some((record, mark @ Mark { part: Part::Intent(_), .. }))) => {
            (likely::intents(dataset, split, &sharing(document, *record, mark)), mark.place.range.clone())
        }
        (Expected::Intent, _) => {
            (likely::intents(dataset, split, &record.map_or(0..0, |at| at..at + 1)), typing.range.clone())
        }
        _ => {
            let intent = record.and_then(|record| document.records[record].utterance.intent.as_deref());
            let words = match marked {
                Some((record, Mark { part: Part::Label(slot) | Part::Role(slot), .. })) => {
                    let utterance = &document.records[record].utterance;
                    Words { own: Some((record, slot)), ..Words::of(utterance, &utterance.slots[slot].range) }
                }
                _ => Words { intent, value: &typing.value, cue: &typing.cue, own: None },
            };
            (labels(dataset, split, &words, typing.expected), typing.range.clone())
        }
    };

    let whole = |text: &str| Completion { text: text.into(), uses: None };
    let named = names.iter().cartesian_product(&typing.prefixes);
    let named =
        named.map(|(likely, prefix)| Completion { text: format!("{prefix}{}", likely.name), uses: Some(likely.uses) });
    let items =
        typing.continuations.iter().map(|tag| whole(tag)).chain(named).chain(typing.allows_outside.then(|| whole("O")));
    Some(Completions { expected: typing.expected, range, items: items.unique_by(|item| item.text.clone()).collect() })
}

fn labels<'a>(dataset: Dataset<'a>, split: Split, words: &Words, expected: Expected) -> Vec<Likely<&'a str>> {
    let mut names: Vec<Likely<&str>> = Vec::new();
    for Likely { name: slot, uses } in likely::labels(dataset, split, words) {
        let name = match (expected, entity_role_group(slot)) {
            (Expected::Entity, (entity, ..)) => entity,
            (Expected::Role, (_, Some(role), _)) => role,
            (Expected::Role, _) => continue,
            _ => &slot.label,
        };
        match names.iter_mut().find(|known| expected != Expected::Label && known.name == name) {
            Some(known) => known.uses += uses,
            None => names.push(Likely { name, uses }),
        }
    }
    names
}

/// The records from `first` on that get their intent from one mark.
fn sharing(document: &Document, first: usize, mark: &Mark) -> Range<usize> {
    let later = (first + 1..document.records.len()).take_while(|&record| document.marks(record).contains(mark));
    first..first + 1 + later.count()
}
