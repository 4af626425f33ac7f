//! An utterance as a row of words and slots, and the places where it can be cut.

use std::ops::Range;

use itertools::Itertools;

use crate::augment::writer::Writer;
use crate::english;
use crate::phrase::{Part, Phrase};
use crate::sentence::{hash, join};
use crate::utterance::Utterance;

const LONGEST: usize = 40;

/// A word or a slot.
pub struct Unit {
    pub text: String,
    pub bytes: Range<usize>,
    pub slot: Option<usize>,
}

/// An utterance without its closing punctuation.
pub struct Chain<'a> {
    pub utterance: &'a Utterance,
    pub units: Vec<Unit>,
    pub intent: u64,
}

impl<'a> Chain<'a> {
    pub fn new(utterance: &'a Utterance) -> Self {
        let unit = |Part { text, range, slots }| {
            let slot = slots.into_iter().next();
            Unit { text: slot.map_or(text, |slot| format!("<{}>", utterance.slots[slot].label)), bytes: range, slot }
        };
        let mut units = Phrase::by_token(utterance).parts.into_iter().map(unit).collect_vec();
        while units.pop_if(|unit| unit.is_punctuation()).is_some() {}
        Self { utterance, units, intent: hash(&utterance.intent) }
    }

    pub fn labels(&self, units: &[Unit]) -> Vec<&'a str> {
        units.iter().filter_map(|unit| Some(self.utterance.slots[unit.slot?].label.as_str())).collect()
    }

    /// What a negation or a second sentence covers would change with its neighbours.
    pub fn can_be_cut(&self) -> bool {
        let binds = |unit: &Unit| crate::foreign::is_negation(&unit.text);
        self.units.len() <= LONGEST && !self.units.iter().any(binds)
    }

    /// Whether it asks yes or no, and so is not finished before its predicate.
    pub fn is_inverted(&self) -> bool {
        matches!(&self.units[..], [verb, subject, ..] if english::is_auxiliary(&verb.text) && !matches!(&*subject.text, "you" | "i" | "there"))
    }

    /// The verb, such as "arriving", that gives a role to what follows `cut` units. Leaving goes without saying.
    pub fn role(&self, cut: usize) -> Option<&'static str> {
        let mut stems = self.units[..cut].iter().rev().filter_map(|unit| english::role_stem(&unit.text));
        stems.find(|&stem| !matches!(stem, "leav" | "depart"))
    }

    /// The bytes from the end of the unit before these to the end of their last, so with the space that leads them.
    pub fn bytes(&self, units: Range<usize>) -> Range<usize> {
        let end_of = |count: usize| self.units[..count].last().map_or(0, |unit| unit.bytes.end);
        end_of(units.start)..end_of(units.end)
    }

    pub fn closing(&self) -> Range<usize> {
        self.bytes(0..self.units.len()).end..self.utterance.text.len()
    }

    /// The sorts of joint after `cut` units. Two chains with a joint of one sort can go on as the other does.
    pub fn joints(&self, cut: usize, is_english: bool) -> Vec<u64> {
        let (before, next) = (&self.units[..cut], self.units.get(cut));
        let last = &before[cut - 1];
        let role = self.role(cut);
        let sort = |what: u64| join(join(self.intent, hash((role, self.is_inverted()))), what);
        let mut joints = Vec::new();
        if let [.., second, last] = before {
            joints.push(sort(hash((&second.text, &last.text))));
        }
        let opens_phrase = next.is_none_or(Unit::opens_phrase);
        if last.slot.is_some() && cut > 1 && (opens_phrase || !is_english) {
            joints.push(sort(hash(&last.text)));
            if is_english {
                joints.push(sort(0));
            }
        }
        if last.slot.is_some()
            && let Some(next) = next
        {
            joints.push(sort(hash((&last.text, &next.text, cut > 1))));
        }
        joints
    }
}

impl Unit {
    pub fn is_punctuation(&self) -> bool {
        self.slot.is_none() && !self.text.contains(char::is_alphanumeric)
    }

    pub fn opens_phrase(&self) -> bool {
        (english::is_preposition(&self.text) && !matches!(&*self.text, "of" | "out" | "as"))
            || (english::role_stem(&self.text).is_some() && self.text.ends_with("ing"))
    }
}

/// The utterance made of these stretches of bytes, with their slots.
pub fn write(stretches: &[(&Chain, Range<usize>)]) -> Utterance {
    let mut writer = Writer::like(stretches[0].0.utterance);
    for (Chain { utterance, .. }, bytes) in stretches {
        let slots = utterance.slots.iter().filter(|slot| bytes.contains(&slot.range.start)).cloned().collect_vec();
        writer.copy(utterance, bytes.clone(), &slots);
    }
    writer.finish()
}
