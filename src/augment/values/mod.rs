//! Fills slots. As in the paper, half of the values come from the most similar context and half from anywhere.
//! Some of them are then exchanged for new ones of the same kind.

mod catalogue;
mod fit;
mod kind;
pub mod names;
mod numbers;
mod roles;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::catalogue::Form;
use self::kind::{Kind, kinds};
use self::value::{Grammar, Value};
use super::writer::Writer;
use crate::english;
use crate::foreign;
use crate::format::ValueList;
use crate::phrase::ValueShape;
use crate::sentence::hash;
use crate::utterance::{Slot, Utterance};

/// How many words before and after a slot must match, from the most similar context to any context.
const WINDOWS: [(usize, usize); 5] = [(2, 2), (1, 1), (1, 0), (0, 1), (0, 0)];
/// How many values are tried from a pool before the next is.
const DRAWS: usize = 6;

pub struct Values<'a> {
    kinds: Vec<Kind<'a>>,
    kind_of: FxHashMap<&'a str, usize>,
    /// The values of a kind that can take each other's place, by a hash of what they have in common.
    pools: FxHashMap<u64, Vec<usize>>,
    is_english: bool,
}

/// Up to two words on each side of a slot, nearest first.
struct Neighbours {
    before: Vec<String>,
    after: Vec<String>,
}

impl Neighbours {
    fn of_each_slot(utterance: &Utterance) -> Vec<Self> {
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

    /// The word before, if only values that have been seen after it are sure to suit it: "going to [rain]".
    fn bond(&self, kind: &Kind, is_english: bool) -> Option<&str> {
        match self.before.first()?.as_str() {
            word if !is_english => foreign::may_be_article(word).then_some(word),
            _ if !kind.has_common_words => None,
            "a" | "an" => Some("a"),
            word @ ("to" | "it" | "in" | "on" | "at") => Some(word),
            _ => None,
        }
    }

    /// A label's pools from the narrowest to the widest, and then that of all the roles of its kind.
    fn pools(&self, label: &str, kind: usize, grammar: Grammar, bond: Option<&str>) -> [u64; WINDOWS.len() + 1] {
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
    fn accept(&self, own: &str, value: &str) -> bool {
        let (before, after) = (self.before.first().map(String::as_str), self.after.first().map(String::as_str));
        let sounds_alike = || english::indefinite_article(own) == english::indefinite_article(value);
        let is_determined = |value| ValueShape::of(value) == ValueShape::Determined;
        before != value.split(' ').next()
            && after != value.rsplit(' ').next()
            && (!matches!(before, Some("a" | "an")) || sounds_alike())
            && (!before.is_some_and(english::is_determiner) || is_determined(own) || !is_determined(value))
    }
}

impl<'a> Values<'a> {
    pub fn new(examples: &[&'a Utterance], lists: &[ValueList], is_english: bool) -> Self {
        let kinds = kinds(examples, lists, is_english);
        let kind_of: FxHashMap<&str, usize> =
            kinds.iter().enumerate().flat_map(|(at, kind)| kind.labels.iter().map(move |&label| (label, at))).collect();
        let (mut pools, mut seen) = (FxHashMap::<u64, Vec<usize>>::default(), FxHashSet::default());
        for utterance in examples {
            for (slot, neighbours) in utterance.slots.iter().zip(Neighbours::of_each_slot(utterance)) {
                let kind = kind_of[slot.label.as_str()];
                let value = kinds[kind].number_of(utterance.value(slot)).expect("the kind was made from these slots");
                for pool in neighbours.pools(
                    &slot.label,
                    kind,
                    kinds[kind].values[value].grammar,
                    neighbours.bond(&kinds[kind], is_english),
                ) {
                    if seen.insert((pool, value)) {
                        pools.entry(pool).or_default().push(value);
                    }
                }
            }
        }
        Self { kinds, kind_of, pools, is_english }
    }

    /// Each label that can get values that it does not have itself, with where they come from.
    pub fn sources(&self) -> impl Iterator<Item = (&'a str, Vec<String>)> {
        let labels = self.kinds.iter().flat_map(|kind| kind.labels.iter().map(|&label| (label, kind.sources(label))));
        labels.filter(|(_, sources)| !sources.is_empty())
    }

    /// The utterance with a value drawn for each slot. Only labels that `takes_new` get values that are not their own.
    pub fn refill(&self, utterance: &Utterance, takes_new: impl Fn(&str) -> bool, random: &mut Rng) -> Utterance {
        let mut writer = Writer::like(utterance);
        let mut copied = 0;
        // "from Oslo to Oslo" is no example of anything.
        let mut taken = utterance.slots.iter().map(|slot| utterance.value(slot).to_lowercase()).collect_vec();
        for (at, (slot, neighbours)) in utterance.slots.iter().zip(Neighbours::of_each_slot(utterance)).enumerate() {
            let own = std::mem::take(&mut taken[at]);
            let fits = |value: &Value| {
                let text = value.text().to_lowercase();
                !taken.contains(&text) && neighbours.accept(&own, &text)
            };
            let drawn = self.draw(utterance, slot, &neighbours, takes_new(&slot.label), fits, random);
            let value = drawn.unwrap_or_else(|| Cow::Owned(Value::of(utterance, slot)));
            taken[at] = value.text().to_lowercase();
            writer.copy(utterance, copied..slot.range.start, &[]);
            let filled = Slot { range: 0..value.text().len(), synonym: value.synonym.clone(), ..slot.clone() };
            writer.copy(&value.written, filled.range.clone(), &[filled]);
            copied = slot.range.end;
        }
        writer.copy(utterance, copied..utterance.text.len(), &[]);
        writer.finish()
    }

    fn draw(
        &self,
        utterance: &Utterance,
        slot: &Slot,
        neighbours: &Neighbours,
        takes_new: bool,
        fits: impl Fn(&Value) -> bool,
        random: &mut Rng,
    ) -> Option<Cow<'_, Value>> {
        let number = *self.kind_of.get(slot.label.as_str())?;
        let kind = &self.kinds[number];
        let own = &kind.values[kind.number_of(utterance.value(slot))?];
        let pools = neighbours.pools(&slot.label, number, own.grammar, neighbours.bond(kind, self.is_english));
        let pools = match (random.bool(), takes_new) {
            (true, _) => &pools[..WINDOWS.len()],
            (false, true) => &pools[WINDOWS.len()..],
            (false, false) => &pools[WINDOWS.len() - 1..WINDOWS.len()],
        };
        let pools = pools.iter().filter_map(|pool| self.pools.get(pool));
        pools.flat_map(|pool| std::iter::repeat_n(pool, DRAWS)).find_map(|pool| {
            let old = &kind.values[pool[random.usize(..pool.len())]];
            let new = takes_new.then(|| kind.renew(old, random)).flatten();
            Some(new.map_or(Cow::Borrowed(old), Cow::Owned)).filter(|value| fits(value))
        })
    }
}
