//! The paper's surface realisation: half of the values come from the most similar context, half from anywhere.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::writer::Writer;
use crate::english;
use crate::phrase::ValueShape;
use crate::utterance::{Slot, Utterance};

/// How many words before and after a slot must match, from the most similar context to any context.
const WINDOWS: [(usize, usize); 5] = [(2, 2), (1, 1), (1, 0), (0, 1), (0, 0)];
/// How many values are tried for a slot before it keeps its own.
const DRAWS: usize = 6;

/// Values that can take each other's place: one label, one shape, and the same words around them.
#[derive(PartialEq, Eq, Hash)]
struct Pool {
    label: String,
    shape: ValueShape,
    window: usize,
    around: Vec<String>,
}

type Value<'a> = (&'a Utterance, &'a Slot);

pub struct Values<'a> {
    pools: FxHashMap<Pool, Vec<Value<'a>>>,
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

    fn pool(&self, (utterance, slot): Value, window: usize) -> Pool {
        let (before, after) = WINDOWS[window];
        let side =
            |words: &[String], count| words.iter().cloned().pad_using(2, |_| String::new()).take(count).collect_vec();
        let around = [side(&self.before, before), side(&self.after, after)].concat();
        Pool { label: slot.label.clone(), shape: ValueShape::of(&utterance.value(slot).to_lowercase()), window, around }
    }

    /// Whether `value` can replace `own` without doubling a word or spoiling "a" or "an".
    fn accept(&self, own: &str, value: &str) -> bool {
        let (before, after) = (self.before.first().map(String::as_str), self.after.first().map(String::as_str));
        let sounds_alike = || english::indefinite_article(own) == english::indefinite_article(value);
        before != value.split(' ').next()
            && after != value.rsplit(' ').next()
            && (!matches!(before, Some("a" | "an")) || sounds_alike())
    }
}

impl<'a> Values<'a> {
    pub fn new(utterances: &[&'a Utterance]) -> Self {
        let mut pools: FxHashMap<Pool, Vec<Value>> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for &utterance in utterances {
            for (slot, neighbours) in utterance.slots.iter().zip(Neighbours::of_each_slot(utterance)) {
                for window in 0..WINDOWS.len() {
                    let pool = pools.entry(neighbours.pool((utterance, slot), window)).or_default();
                    // A pool is known by its first value, which saves copying its key.
                    let first = pool.first().map_or(slot, |&(_, first)| first);
                    if seen.insert((std::ptr::from_ref(first), window, utterance.value(slot))) {
                        pool.push((utterance, slot));
                    }
                }
            }
        }
        Self { pools }
    }

    /// The utterance with a value drawn for each slot.
    pub fn refill(&self, utterance: &Utterance, random: &mut Rng) -> Utterance {
        let mut writer = Writer::like(utterance);
        let mut copied = 0;
        // "from Oslo to Oslo" is no example of anything.
        let mut taken = utterance.slots.iter().map(|slot| utterance.value(slot).to_lowercase()).counts();
        for (slot, neighbours) in utterance.slots.iter().zip(Neighbours::of_each_slot(utterance)) {
            let own = utterance.value(slot).to_lowercase();
            let first_window = if random.bool() { 0 } else { WINDOWS.len() - 1 };
            let pools =
                (first_window..WINDOWS.len()).filter_map(|at| self.pools.get(&neighbours.pool((utterance, slot), at)));
            let drawn = pools.flat_map(|pool| std::iter::repeat_n(pool, DRAWS)).find_map(|pool| {
                let (from, value) = pool[random.usize(..pool.len())];
                let text = from.value(value).to_lowercase();
                let is_free = taken.get(&text).is_none_or(|&uses| uses == 0);
                (is_free && neighbours.accept(&own, &text)).then_some((from, value))
            });
            let (from, value) = drawn.unwrap_or((utterance, slot));
            taken.entry(own).and_modify(|uses| *uses -= 1);
            *taken.entry(from.value(value).to_lowercase()).or_default() += 1;
            writer.copy(utterance, copied..slot.range.start, &[]);
            let filled = Slot { range: value.range.clone(), synonym: value.synonym.clone(), ..slot.clone() };
            writer.copy(from, value.range.clone(), &[filled]);
            copied = slot.range.end;
        }
        writer.copy(utterance, copied..utterance.text.len(), &[]);
        writer.finish()
    }
}
