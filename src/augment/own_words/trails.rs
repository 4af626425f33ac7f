//! Which words and slots follow which in one intent's utterances. It knows nothing of any language.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::phrase::{Part, Phrase};
use crate::sentence::hash;
use crate::utterance::Utterance;

/// Stands before the first part and after the last.
pub const EDGE: u64 = 0;

/// The share of different values from which a slot counts as holding names.
const DISTINCT: f32 = 0.7;

/// Equal for one word in any casing, and for slots with the same labels.
pub fn key(utterance: &Utterance, part: &Part) -> u64 {
    hash((part.word(), utterance.slots[part.slots.clone()].iter().map(|slot| &slot.label).collect_vec()))
}

/// How a part was written after another.
pub struct Step {
    pub count: u32,
    pub gap: String,
    pub spelling: String,
}

#[derive(Default)]
pub struct Trails {
    /// How many utterances have each word.
    pub words: FxHashMap<String, u32>,
    singles: FxHashMap<u64, u32>,
    pairs: FxHashMap<[u64; 2], Step>,
    triples: FxHashMap<[u64; 3], u32>,
    /// The distinct values of each slot.
    values: FxHashMap<u64, FxHashSet<String>>,
    /// Each value with the key before it.
    leads: FxHashSet<(u64, String)>,
}

impl Trails {
    pub fn learn(&mut self, utterance: &Utterance, Phrase { parts, .. }: &Phrase) {
        for word in parts.iter().filter_map(Part::word).unique() {
            *self.words.entry(word.into()).or_default() += 1;
        }
        let keys = [EDGE].into_iter().chain(parts.iter().map(|part| key(utterance, part))).chain([EDGE]).collect_vec();
        for (at, &pair) in keys.array_windows::<2>().enumerate() {
            let step = || {
                let own = parts.get(at).map_or(0..0, |part| part.range.clone());
                let gap = at.checked_sub(1).and_then(|before| utterance.text.get(parts[before].range.end..own.start));
                Step { count: 0, gap: gap.unwrap_or_default().into(), spelling: utterance.text[own].into() }
            };
            self.pairs.entry(pair).or_insert_with(step).count += 1;
            *self.singles.entry(pair[0]).or_default() += 1;
        }
        for (at, slot) in parts.iter().enumerate().filter(|(_, part)| part.word().is_none()) {
            self.values.entry(keys[at + 1]).or_default().insert(slot.text.clone());
            self.leads.insert((keys[at], slot.text.clone()));
        }
        keys.array_windows().for_each(|&triple| *self.triples.entry(triple).or_default() += 1);
    }

    pub fn step(&self, pair: [u64; 2]) -> Option<&Step> {
        self.pairs.get(&pair)
    }

    /// Whether a slot's value can stand after `before`. Names and titles, which seldom repeat, can take each other's
    /// place. Other values may be any part of speech.
    pub fn may_follow(&self, before: u64, slot: u64, value: &str) -> bool {
        let is_name =
            self.values.get(&slot).is_some_and(|all| all.len() as f32 >= DISTINCT * self.singles[&slot] as f32);
        is_name || self.leads.contains(&(before, value.into()))
    }

    pub fn has_triple(&self, triple: [u64; 3]) -> bool {
        self.triples.contains_key(&triple)
    }

    /// How likely the last of three is after the other two.
    pub fn probability(&self, triple @ [first, second, next]: [u64; 3]) -> f32 {
        let count = |pair| self.step(pair).map_or(0.0, |step| step.count as f32);
        let after_one = count([second, next]) / self.singles.get(&second).map_or(1.0, |&count| count as f32);
        let seen = if second == EDGE { 0.0 } else { count([first, second]) };
        (self.triples.get(&triple).map_or(0.0, |&count| count as f32) + after_one) / (seen + 1.0)
    }
}
