//! New combinations of slots: the start of one utterance, continued as another of its intent goes on.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::names::words_in;
use super::writer::Writer;
use crate::english;
use crate::phrase::{Part, Phrase};
use crate::sentence::{hash, join};
use crate::utterance::Utterance;

/// How many joints are tried for one new utterance.
const TRIES: usize = 12;
/// Of so many partners, the one with the rarest label is taken, since rare labels have the most to gain.
const PARTNERS: usize = 2;
/// A label that this share of an intent's utterances have is not dropped.
const REQUIRED: f32 = 0.9;
const LONGEST: usize = 40;
/// A phrase that follows this many different labels can follow any.
const FREE_PHRASE: usize = 2;

/// A word or a slot.
struct Unit {
    text: String,
    bytes: Range<usize>,
    slot: Option<usize>,
}

/// An utterance without its closing punctuation.
struct Chain<'a> {
    utterance: &'a Utterance,
    units: Vec<Unit>,
    intent: u64,
}

pub struct Recombiner<'a> {
    chains: Vec<Chain<'a>>,
    /// For each sort of joint, the chains that have one, and after how many units.
    joints: FxHashMap<u64, Vec<(usize, usize)>>,
    /// Within an intent, each label with one that comes after it, or with none if it comes last.
    orders: FxHashSet<(u64, &'a str, Option<&'a str>)>,
    required: FxHashSet<(u64, &'a str)>,
    counts: FxHashMap<&'a str, usize>,
    is_english: bool,
}

impl<'a> Chain<'a> {
    fn new(utterance: &'a Utterance) -> Self {
        let unit = |Part { text, range, slots }| {
            let slot = slots.into_iter().next();
            Unit { text: slot.map_or(text, |slot| format!("<{}>", utterance.slots[slot].label)), bytes: range, slot }
        };
        let mut units = Phrase::by_token(utterance).parts.into_iter().map(unit).collect_vec();
        while units.pop_if(|unit| unit.is_punctuation()).is_some() {}
        Self { utterance, units, intent: hash(&utterance.intent) }
    }

    fn labels(&self, units: &[Unit]) -> Vec<&'a str> {
        units.iter().filter_map(|unit| Some(self.utterance.slots[unit.slot?].label.as_str())).collect()
    }

    /// What a negation or a second sentence covers would change with its neighbours.
    fn can_be_cut(&self) -> bool {
        let binds = |unit: &Unit| crate::foreign::is_negation(&unit.text);
        self.units.len() <= LONGEST && !self.units.iter().any(binds)
    }

    /// Whether it asks yes or no, and so is not finished before its predicate.
    fn is_inverted(&self) -> bool {
        matches!(&self.units[..], [verb, subject, ..] if english::is_auxiliary(&verb.text) && !matches!(&*subject.text, "you" | "i" | "there"))
    }

    /// The sorts of joint after `cut` units. Two chains with a joint of one sort can go on as the other does.
    fn joints(&self, cut: usize, is_english: bool) -> Vec<u64> {
        let (before, next) = (&self.units[..cut], self.units.get(cut));
        let last = &before[cut - 1];
        let role = before
            .iter()
            .rev()
            .find_map(|unit| english::role_stem(&unit.text).filter(|&stem| !matches!(stem, "leav" | "depart")));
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
    fn is_punctuation(&self) -> bool {
        self.slot.is_none() && !self.text.contains(char::is_alphanumeric)
    }

    fn opens_phrase(&self) -> bool {
        (english::is_preposition(&self.text) && !matches!(&*self.text, "of" | "out" | "as"))
            || (english::role_stem(&self.text).is_some() && self.text.ends_with("ing"))
    }
}

impl<'a> Recombiner<'a> {
    pub fn new(examples: &[&'a Utterance], is_english: bool) -> Self {
        let chains = examples.iter().map(|utterance| Chain::new(utterance)).filter(Chain::can_be_cut).collect_vec();
        let (mut joints, mut orders) = (FxHashMap::<u64, Vec<_>>::default(), FxHashSet::default());
        for (number, chain) in chains.iter().enumerate() {
            for cut in 1..=chain.units.len() {
                chain
                    .joints(cut, is_english)
                    .into_iter()
                    .for_each(|sort| joints.entry(sort).or_default().push((number, cut)));
            }
            let labels = chain.labels(&chain.units);
            orders.extend(labels.iter().array_combinations().map(|[&one, &next]| (chain.intent, one, Some(next))));
            orders.extend(labels.last().map(|&last| (chain.intent, last, None)));
        }
        let sizes = chains.iter().map(|chain| chain.intent).counts();
        let uses =
            chains.iter().flat_map(|it| it.labels(&it.units).into_iter().unique().map(|label| (it.intent, label)));
        let required =
            uses.counts().into_iter().filter(|((intent, _), count)| *count as f32 >= REQUIRED * sizes[intent] as f32);
        let counts = examples.iter().flat_map(|utterance| &utterance.slots).map(|slot| slot.label.as_str()).counts();
        Self {
            required: required.map(|(label, _)| label).collect(),
            counts: counts.into_iter().collect(),
            chains,
            joints,
            orders,
            is_english,
        }
    }

    /// Part of `utterance` with part of another. It keeps its rarest label, or rare labels would get rarer still.
    pub fn cross(&self, utterance: &Utterance, random: &mut Rng) -> Option<Utterance> {
        let own = Some(Chain::new(utterance)).filter(|own| own.can_be_cut() && !own.units.is_empty())?;
        let rarest = self.rarest(&own).map(|(_, label)| label);
        let joints = (1..=own.units.len())
            .flat_map(|cut| own.joints(cut, self.is_english).into_iter().map(move |sort| (cut, sort)));
        let joints = joints
            .filter_map(|(cut, sort)| Some((cut, self.joints.get(&sort).filter(|it| it.len() > 1)?)))
            .collect_vec();
        (0..TRIES).find_map(|_| {
            let &(cut, partners) = random.choice(&joints)?;
            let drawn = (0..PARTNERS).filter_map(|_| random.choice(partners));
            let &(partner, partner_cut) =
                drawn.min_by_key(|(partner, _)| self.rarest(&self.chains[*partner]).map_or(usize::MAX, |it| it.0))?;
            let mut halves = [(&own, cut), (&self.chains[partner], partner_cut)];
            random.shuffle(&mut halves);
            let new = self.join(halves[0], halves[1])?;
            rarest.is_none_or(|rarest| new.slots.iter().any(|slot| slot.label == rarest)).then_some(new)
        })
    }

    /// With its number of uses.
    fn rarest<'b>(&self, chain: &Chain<'b>) -> Option<(usize, &'b str)> {
        chain.labels(&chain.units).into_iter().map(|label| (self.counts.get(label).copied().unwrap_or(0), label)).min()
    }

    fn join(&self, (first, cut): (&Chain, usize), (second, start): (&Chain, usize)) -> Option<Utterance> {
        let (head, tail) = (&first.units[..cut], &second.units[start..]);
        let texts = || head.iter().chain(tail).map(|unit| &unit.text);
        let is_new = [first, second].iter().all(|chain| !texts().eq(chain.units.iter().map(|unit| &unit.text)));
        let uses = |units: &[Unit], text: &str| units.iter().filter(|unit| unit.text == text).count();
        let is_repeated = |unit: &Unit| {
            let least = if self.is_english && unit.slot.is_none() { english::repeats(&unit.text) } else { 1 };
            let allowed = uses(&first.units, &unit.text).max(uses(&second.units, &unit.text)).max(least);
            uses(head, &unit.text) + uses(tail, &unit.text) > allowed
        };
        let goes_on_alike = head[cut - 1].text == second.units[start - 1].text;
        let is_sound = is_new
            && !tail.iter().any(is_repeated)
            && self.labels_agree(first, cut, second.labels(tail), goes_on_alike);
        is_sound.then(|| write((first, head), (second, start)))
    }

    fn labels_agree<'b>(&'b self, first: &Chain<'b>, cut: usize, after: Vec<&'b str>, goes_on_alike: bool) -> bool {
        let (before, dropped) = (first.labels(&first.units[..cut]), first.labels(&first.units[cut..]));
        let precedes = |one, next| self.orders.contains(&(first.intent, one, next));
        // Two labels of one family that never meet, as a weekday and "tomorrow", would contradict each other.
        let clash = |(&one, &other): (&&'b str, &&'b str)| {
            let family = |label| words_in(label).into_iter().take(2).collect_vec();
            !precedes(one, Some(other)) && !precedes(other, Some(one)) && family(one) == family(other)
        };
        let is_lost = |label: &&str| {
            self.required.contains(&(first.intent, *label)) && !after.contains(label) && !before.contains(label)
        };
        let is_free =
            |next| self.counts.keys().filter(|&&other| precedes(other, next)).count() >= FREE_PHRASE && next.is_some();
        let follows = |&last: &&'b str| {
            precedes(last, after.first().copied()) || (precedes(last, None) && is_free(after.first().copied()))
        };
        (goes_on_alike || before.last().is_some_and(follows))
            && !dropped.iter().any(is_lost)
            && !before.iter().cartesian_product(&after).any(clash)
    }
}

/// The sentence that is open at the joint gives the closing punctuation.
fn write((first, head): (&Chain, &[Unit]), (second, start): (&Chain, usize)) -> Utterance {
    let mut writer = Writer::like(first.utterance);
    let mut copy = |chain: &Chain, bytes: Range<usize>| {
        let slots =
            chain.utterance.slots.iter().filter(|slot| bytes.contains(&slot.range.start)).cloned().collect_vec();
        writer.copy(chain.utterance, bytes, &slots);
    };
    let end_of = |units: &[Unit]| units.last().map_or(0, |unit| unit.bytes.end);
    copy(first, 0..end_of(head));
    copy(second, end_of(&second.units[..start])..end_of(&second.units));
    let has_more_sentences = |units: &[Unit]| units.iter().any(|unit| matches!(&*unit.text, "." | "?" | "!"));
    let ends_as_second = has_more_sentences(&second.units[start..]) || has_more_sentences(&first.units[head.len()..]);
    let closing = if ends_as_second { second } else { first };
    copy(closing, end_of(&closing.units)..closing.utterance.text.len());
    writer.finish()
}
