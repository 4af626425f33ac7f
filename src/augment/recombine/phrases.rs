//! Adds and reorders English phrases such as "on [Monday]", which mean the same wherever they stand in a row of them.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;

use super::chain::{Chain, Unit, write};
use super::{Recombiner, TRIES};
use crate::english;
use crate::phrase::ValueShape;
use crate::utterance::Utterance;

/// Each preposition with the slots that are all of its object, where no verb gives them a role.
pub fn phrases(chain: &Chain) -> Vec<Range<usize>> {
    let units = &chain.units;
    let is_thing = |unit: &Unit| {
        let value = unit.slot.map(|slot| chain.utterance.value(&chain.utterance.slots[slot]).to_lowercase());
        value.is_some_and(|value| matches!(ValueShape::of(&value), ValueShape::Bare | ValueShape::Determined))
    };
    let phrase = |start: usize| {
        let (before, opening) = (&units[start - 1].text, &units[start].text);
        let first = start + 1 + usize::from(english::is_determiner(&units.get(start + 1)?.text));
        let end = first + units[first..].iter().take_while(|unit| is_thing(unit)).count();
        let is_bound = english::completes(before, opening)
            || english::is_preposition(before)
            || english::role_stem(before).is_some()
            || units[..start].iter().any(|unit| english::takes_particle(&unit.text));
        let ends = units.get(end).is_none_or(|next| next.opens_phrase() || matches!(&*next.text, "." | "?" | "!"));
        let opens = units[start].opens_phrase() && english::is_preposition(opening);
        (opens && end > first && ends && !is_bound && chain.role(start).is_none()).then_some(start..end)
    };
    (2..units.len()).filter_map(phrase).collect()
}

fn is_inside_a_row(chain: &Chain, phrase: &Range<usize>) -> bool {
    chain.units[phrase.start - 1].slot.is_some()
}

impl Recombiner<'_> {
    fn with_phrases<'b>(&self, utterance: &'b Utterance) -> Option<(Chain<'b>, Vec<Range<usize>>)> {
        let chain = Some(Chain::new(utterance)).filter(|chain| self.is_english && chain.can_be_cut())?;
        let phrases = phrases(&chain);
        Some((chain, phrases))
    }

    /// `utterance` with two neighbouring phrases the other way round.
    pub fn reorder(&self, utterance: &Utterance, random: &mut Rng) -> Option<Utterance> {
        let (own, phrases) = self.with_phrases(utterance)?;
        // Where a label or a preposition occurs twice, only the order says what goes with what.
        let is_clear = own.labels(&own.units).into_iter().all_unique()
            && phrases.iter().map(|phrase| &own.units[phrase.start].text).all_unique();
        let pairs = phrases.iter().tuple_windows().filter(|(one, next)| is_clear && one.end == next.start);
        let (one, next) = random.choice(pairs.collect_vec())?;
        let stretches = [0..one.start, next.clone(), one.clone(), next.end..own.units.len()].map(|it| own.bytes(it));
        Some(write(&stretches.into_iter().chain([own.closing()]).map(|bytes| (&own, bytes)).collect_vec()))
    }

    /// `utterance` with one more phrase, from another of its intent, after one of its own.
    pub fn extend(&self, utterance: &Utterance, random: &mut Rng) -> Option<Utterance> {
        let (own, phrases) = self.with_phrases(utterance)?;
        let (labels, offered) = (own.labels(&own.units), self.phrases.get(&own.intent)?);
        (0..TRIES).find_map(|_| {
            let (cut, (partner, phrase)) = (random.choice(&phrases)?.end, random.choice(offered)?);
            let partner = &self.chains[*partner];
            let (added, opening) = (partner.labels(&partner.units[phrase.clone()]), &partner.units[phrase.start].text);
            let conflicts = |(one, other): (&&str, &&str)| one == other || self.clash(own.intent, one, other);
            let is_sound = is_inside_a_row(partner, phrase)
                && own.units.iter().all(|unit| unit.text != *opening)
                && !labels.iter().cartesian_product(&added).any(conflicts);
            let (head, tail) = (own.bytes(0..cut), own.bytes(0..cut).end..utterance.text.len());
            is_sound.then(|| write(&[(&own, head), (partner, partner.bytes(phrase.clone())), (&own, tail)]))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{parse_markup, to_markup};

    /// All that reordering and extending make of the first utterance.
    fn made(texts: &[&str]) -> Vec<String> {
        let utterances = texts.iter().map(|text| parse_markup(text).unwrap()).collect_vec();
        let (recombiner, random) = (Recombiner::new(&utterances.iter().collect_vec(), true), &mut Rng::with_seed(0));
        let both = |_| [recombiner.reorder(&utterances[0], random), recombiner.extend(&utterances[0], random)];
        (0..50).flat_map(both).flatten().map(|new| to_markup(&new)).sorted().dedup().collect()
    }

    #[test]
    fn phrases_move_whole_and_only_new_labels_are_added() {
        assert_eq!(
            made(&[
                "Book a cabin for [Ann](guest) on [May](month) [5th](day).",
                "Get a berth on [June](month) [1st](day) with a [view](extra)!",
                "Sail with [Tom](friend) by [July](month)",
            ]),
            [
                "Book a cabin for [Ann](guest) on [May](month) [5th](day) with a [view](extra).",
                "Book a cabin for [Ann](guest) with a [view](extra) on [May](month) [5th](day).",
                "Book a cabin on [May](month) [5th](day) for [Ann](guest).",
            ]
        );
    }

    #[test]
    fn phrases_stay_where_their_place_gives_their_meaning() {
        for text in [
            "find a boat arriving in [Uig](goal) on [sunday](day) at [noon](time)",
            "move it from [monday](day) to [friday](day)",
            "remind me at [noon](time) to [buy stamps](task)",
            "do not sail to [Uig](goal) on [sunday](day)",
            "please turn on [the lamp](device) in the [hall](room)",
        ] {
            assert_eq!(made(&[text]), [""; 0], "{text}");
        }
    }
}
