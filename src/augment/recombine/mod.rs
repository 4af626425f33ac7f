//! New combinations of slots: the start of one utterance, continued as another of its intent goes on.

mod chain;
mod phrases;

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::chain::{Chain, Unit};
use super::values::names::words_in;
use crate::english;
use crate::utterance::Utterance;

/// How many joints are tried for one new utterance.
const TRIES: usize = 12;
/// Of so many partners, the one with the rarest label is taken, since rare labels have the most to gain.
const PARTNERS: usize = 2;
/// A label that this share of an intent's utterances have is not dropped.
const REQUIRED: f32 = 0.9;
/// A phrase that follows this many different labels can follow any.
const FREE_PHRASE: usize = 2;

pub struct Recombiner<'a> {
    chains: Vec<Chain<'a>>,
    /// For each sort of joint, the chains that have one, and after how many units.
    joints: FxHashMap<u64, Vec<(usize, usize)>>,
    /// For each intent, the chains and units of its phrases.
    phrases: FxHashMap<u64, Vec<(usize, Range<usize>)>>,
    /// Within an intent, each label with one that comes after it, or with none if it comes last.
    orders: FxHashSet<(u64, &'a str, Option<&'a str>)>,
    required: FxHashSet<(u64, &'a str)>,
    counts: FxHashMap<&'a str, usize>,
    is_english: bool,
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
        let phrases = chains.iter().enumerate().filter(|_| is_english).flat_map(|(number, chain)| {
            phrases::phrases(chain).into_iter().map(move |units| (chain.intent, (number, units)))
        });
        Self {
            phrases: phrases.into_group_map().into_iter().collect(),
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
        is_sound.then(|| write((first, cut), (second, start)))
    }

    fn labels_agree<'b>(&'b self, first: &Chain<'b>, cut: usize, after: Vec<&'b str>, goes_on_alike: bool) -> bool {
        let (before, dropped) = (first.labels(&first.units[..cut]), first.labels(&first.units[cut..]));
        let precedes = |one, next| self.orders.contains(&(first.intent, one, next));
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
            && !before.iter().cartesian_product(&after).any(|(one, other)| self.clash(first.intent, one, other))
    }

    /// Two labels of one family that never meet, as a weekday and "tomorrow", would contradict each other.
    fn clash(&self, intent: u64, one: &str, other: &str) -> bool {
        let family = |label| words_in(label).into_iter().take(2).collect_vec();
        let precedes = |one, next| self.orders.contains(&(intent, one, Some(next)));
        !precedes(one, other) && !precedes(other, one) && family(one) == family(other)
    }
}

/// The sentence that is open at the joint gives the closing punctuation.
fn write((first, cut): (&Chain, usize), (second, start): (&Chain, usize)) -> Utterance {
    let has_more_sentences = |units: &[Unit]| units.iter().any(|unit| matches!(&*unit.text, "." | "?" | "!"));
    let ends_as_second = has_more_sentences(&second.units[start..]) || has_more_sentences(&first.units[cut..]);
    let closing = if ends_as_second { second } else { first };
    chain::write(&[
        (first, first.bytes(0..cut)),
        (second, second.bytes(start..second.units.len())),
        (closing, closing.closing()),
    ])
}
