//! Fills slots. As in the paper, half of the values come from the most similar context and half from anywhere.
//! Some of them are then exchanged for new ones of the same kind.

mod catalogue;
mod dates;
mod fit;
mod kind;
pub mod names;
mod neighbours;
mod numbers;
mod roles;
mod value;

use std::borrow::Cow;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::kind::{Kind, kinds};
use self::neighbours::{Bond, Neighbours, WINDOWS};
use self::value::Value;
use super::writer::Writer;
use crate::english;
use crate::format::ValueList;
use crate::utterance::{Slot, Utterance};

/// How many values are tried from a pool before the next is.
const DRAWS: usize = 6;

pub struct Values<'a> {
    kinds: Vec<Kind<'a>>,
    kind_of: FxHashMap<&'a str, usize>,
    /// The values of a kind that can take each other's place, by a hash of what they have in common.
    pools: FxHashMap<u64, Vec<usize>>,
    is_english: bool,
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
        let bond = neighbours.bond(kind, self.is_english);
        let pools = neighbours.pools(&slot.label, number, own.grammar, bond);
        // "a [quick] route" is not "a [close to me] route".
        let is_phrase = |new: &Value| new.text().to_lowercase().split(' ').any(english::is_preposition);
        let pools = match (random.bool(), takes_new) {
            (true, _) => &pools[..WINDOWS.len()],
            (false, true) => &pools[WINDOWS.len()..],
            (false, false) => &pools[WINDOWS.len() - 1..WINDOWS.len()],
        };
        let pools = pools.iter().filter_map(|pool| self.pools.get(pool));
        pools.flat_map(|pool| std::iter::repeat_n(pool, DRAWS)).find_map(|pool| {
            let old = &kind.values[pool[random.usize(..pool.len())]];
            let new = takes_new.then(|| kind.renew(old, neighbours.suit_a_date(), random)).flatten();
            let new = new.filter(|new| bond != Bond::Comparison && (bond != Bond::Modifier || !is_phrase(new)));
            Some(new.map_or(Cow::Borrowed(old), Cow::Owned)).filter(|value| fits(value))
        })
    }
}
