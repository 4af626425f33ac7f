//! A source with its targets, as rows of the model's tables.

use itertools::Itertools;

use crate::augment::MAX_WORDS;
use crate::model::Choice;
use crate::model::inputs::Pieces;
use crate::model::vocabulary::{Vocabulary, WordId};
use crate::pairs::Pair;
use crate::phrase::{Part, Phrase};
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Word(WordId),
    /// An index into the source's units.
    Unit(usize),
}

#[derive(Clone, Debug)]
pub struct Example {
    pub pieces: Pieces,
    /// The source's distinct words, and its slots. They are written by pointing at them.
    pub units: Vec<Choice>,
    /// The words of the tables that a unit stands in for.
    pub spelt: Vec<WordId>,
    /// Each from its start word to the end.
    pub targets: Vec<Vec<Item>>,
}

/// How a model cuts an utterance into parts.
pub type Reading = fn(&Utterance) -> Phrase;

/// A word, or the labels of a part and how many parts with the same labels came before it.
fn keys<'a>(utterance: &'a Utterance, parts: &'a [Part]) -> Vec<(Vec<&'a str>, Option<usize>)> {
    let labels = |part: &Part| utterance.slots[part.slots.clone()].iter().map(|slot| &*slot.label).collect_vec();
    let key = |(at, part): (usize, &'a Part)| match part.word() {
        Some(word) => (vec![word], None),
        None => (labels(part), Some(parts[..at].iter().filter(|earlier| labels(earlier) == labels(part)).count())),
    };
    parts.iter().enumerate().map(key).collect()
}

impl Example {
    /// Takes the pairs of one source. None if the model could write none of their targets.
    pub fn new(pairs: &[Pair], read: Reading, vocabulary: &Vocabulary) -> anyhow::Result<Option<Self>> {
        let parts = read(pairs[0].source).parts;
        let in_source = keys(pairs[0].source, &parts);
        let distinct = in_source.iter().unique().collect_vec();
        let slots = distinct.iter().filter(|key| key.1.is_some()).count();
        let target = |pair: &Pair| {
            let parts = read(pair.target).parts;
            let keys = keys(pair.target, &parts);
            let items = keys.iter().map(|key| match (distinct.iter().position(|&unit| unit == key), key.1) {
                (Some(unit), _) => Some(Item::Unit(unit)),
                (None, None) => vocabulary.id(key.0[0]).map(Item::Word),
                (None, Some(_)) => None,
            });
            let start = Item::Word(WordId::start(pair.rank, pair.closeness >= 1.0));
            let is_usable = keys.len() <= MAX_WORDS && keys.iter().filter(|key| key.1.is_some()).count() == slots;
            let all = [Some(start)].into_iter().chain(items).chain([Some(Item::Word(WordId::END))]);
            all.collect::<Option<Vec<Item>>>().filter(|_| is_usable)
        };
        let targets = pairs.iter().filter_map(target).collect_vec();
        if targets.is_empty() || parts.is_empty() || parts.len() > MAX_WORDS {
            return Ok(None);
        }
        let unit = |key: &&(Vec<&str>, Option<usize>)| Choice {
            word: if key.1.is_some() { WordId::SLOT } else { vocabulary.copy_id(key.0[0]) },
            parts: in_source.iter().positions(|other| other == *key).collect(),
        };
        Ok(Some(Self {
            pieces: Pieces::new(vocabulary, &parts)?,
            units: distinct.iter().map(unit).collect(),
            spelt: parts.iter().filter_map(|part| vocabulary.id(part.word()?)).collect(),
            targets,
        }))
    }
}
