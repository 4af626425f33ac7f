//! Training pairs: each template with the most different half of its frame's other templates.

mod closeness;

use itertools::Itertools;
use rayon::prelude::*;

use self::closeness::Meaning;
use crate::template::{Frame, Template};
use crate::utterance::Utterance;

/// A large frame is searched through this many neighbours in meaning and as many templates drawn at random.
const SEARCHED: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// How many of a frame's other templates are ranked, closest in meaning first.
    pub sample: usize,
    pub min_closeness: f32,
}

#[derive(Clone, Debug)]
pub struct Pair<'a> {
    pub source: &'a Utterance,
    pub target: &'a Utterance,
    /// The target's place among the source's alternatives, from 1 for the most different.
    pub position: usize,
    /// The bucket that the model is conditioned on.
    pub rank: usize,
    pub diversity: f64,
    pub closeness: f32,
}

struct Member<'a> {
    utterance: &'a Utterance,
    template: Template,
    meaning: Meaning,
}

/// Every pair, with those of one source together.
pub fn pairs<'a>(utterances: &[&'a Utterance], sampling: Sampling) -> Vec<Pair<'a>> {
    let intents = utterances.iter().copied().into_group_map_by(|utterance| utterance.intent.as_deref());
    let intents: Vec<_> = intents.into_iter().sorted_by_key(|(intent, _)| *intent).collect();
    intents
        .into_par_iter()
        .flat_map_iter(|(_, utterances)| frames(&utterances))
        .flat_map(|frame| {
            let sources = (0..frame.len()).into_par_iter();
            sources.flat_map_iter(|source| pairs_of(&frame, source, sampling)).collect::<Vec<_>>()
        })
        .collect()
}

/// One intent's frames, each with its distinct templates in order of meaning.
fn frames<'a>(utterances: &[&'a Utterance]) -> Vec<Vec<Member<'a>>> {
    let members = utterances
        .iter()
        .zip(Meaning::of_intent(utterances))
        .map(|(&utterance, meaning)| Member { utterance, template: Template::of(utterance), meaning })
        .filter(|member| !member.template.0.is_empty())
        .unique_by(|member| member.template.clone());
    let mut frames: Vec<_> = members.into_group_map_by(|member| Frame::of(member.utterance)).into_iter().collect();
    frames.sort_by(|a, b| a.0.cmp(&b.0));
    let in_order = |members: Vec<Member<'a>>| members.into_iter().sorted_by(|a, b| a.meaning.order(&b.meaning));
    frames.into_iter().map(|(_, members)| in_order(members).collect()).collect()
}

fn pairs_of<'a>(frame: &[Member<'a>], index: usize, sampling: Sampling) -> Vec<Pair<'a>> {
    let source = &frame[index];
    let mut random = fastrand::Rng::with_seed(index as u64);
    let mut searched: Vec<usize> = if frame.len() <= 2 * SEARCHED {
        (0..frame.len()).collect()
    } else {
        let near = index.saturating_sub(SEARCHED / 2)..(index + SEARCHED / 2).min(frame.len());
        near.chain((0..SEARCHED).map(|_| random.usize(..frame.len()))).sorted_unstable().dedup().collect()
    };
    // Without this, ties in closeness would always go to the same few templates.
    random.shuffle(&mut searched);

    let mut others: Vec<Pair<'a>> = searched
        .into_iter()
        .filter(|&other| other != index)
        .map(|other| (&frame[other], source.meaning.closeness(&frame[other].meaning)))
        .filter(|&(_, closeness)| closeness >= sampling.min_closeness)
        .sorted_by(|a, b| b.1.total_cmp(&a.1))
        .take(sampling.sample)
        .map(|(target, closeness)| {
            let diversity = source.template.diversity(&target.template);
            let rank = source.template.rank(diversity);
            Pair { source: source.utterance, target: target.utterance, position: 0, rank, diversity, closeness }
        })
        .collect();
    others.sort_by(|a, b| b.diversity.total_cmp(&a.diversity));
    others.truncate(others.len() / 2 + 1);
    for (pair, position) in others.iter_mut().zip(1..) {
        pair.position = position;
    }
    others
}
