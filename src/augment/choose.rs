//! Picks the few candidates that read well and differ from the source and from each other.

use super::Request;
use super::terms::{Class, Term};
use crate::template::{diversity, rank_of};

// What distance is worth, in log probability for each edit a word.
const FROM_SOURCE: f32 = 10.0;
const FROM_OTHERS: f32 = 6.0;
/// More edits a word than this add nothing.
const FAR_ENOUGH: f64 = 0.7;
/// Distance does not make up for scoring this much less than the best candidate.
const SPREAD: f32 = 6.0;
/// What it costs to be one rank away from the one that was asked for.
const RANK_COST: f32 = 3.0;

pub struct Candidate<'a, T> {
    /// As [`outline`] gives it.
    pub outline: Vec<&'a str>,
    /// A log probability.
    pub score: f32,
    pub value: T,
}

/// The words that make one wording differ from another: not punctuation, articles or politeness.
pub fn outline<'a>(terms: &[&'a Term]) -> Vec<&'a str> {
    let counts = |term: &&&Term| {
        term.class != Class::Punctuation && !term.is(|word| matches!(word, "a" | "an" | "the" | "please" | "kindly"))
    };
    let outline = |term: &&'a Term| match term.plain() {
        Some("could" | "would" | "will") => "can",
        Some("which") => "what",
        _ => term.concept.as_str(),
    };
    terms.iter().filter(counts).map(outline).collect()
}

/// Takes, each time, the candidate with the best sum of its score and its distance from those taken so far.
/// `is_good` may be slow, since it is only asked about one that would be taken.
pub fn choose<T>(
    source: &Vec<&str>,
    mut candidates: Vec<Candidate<T>>,
    Request { count, rank, .. }: Request,
    is_good: impl Fn(&T) -> bool,
) -> Vec<T> {
    let per_word = |from: &Vec<&str>, to: &Vec<&str>| (diversity(from, to) / from.len().max(1) as f64).min(FAR_ENOUGH);
    let best = candidates.iter().map(|candidate| candidate.score).fold(f32::NEG_INFINITY, f32::max);
    candidates.retain(|candidate| candidate.score > best - SPREAD);
    // Each candidate with its own merit, and its distance from the nearest of the source and those taken.
    let mut left: Vec<(Candidate<T>, f32, f64)> = Vec::new();
    for candidate in candidates {
        let distance = per_word(source, &candidate.outline);
        let for_distance =
            rank.map_or(FROM_SOURCE * distance as f32, |rank| -RANK_COST * rank.abs_diff(rank_of(distance)) as f32);
        let merit = candidate.score + for_distance;
        left.push((candidate, merit, distance));
    }
    let mut chosen = Vec::new();
    while chosen.len() < count {
        left.retain(|&(_, _, nearest)| nearest > 0.0);
        let merit = |index: usize| left[index].1 + FROM_OTHERS * left[index].2 as f32;
        let Some(best) = (0..left.len()).max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else { break };
        let (best, _, _) = left.remove(best);
        if !is_good(&best.value) {
            continue;
        }
        for (other, _, nearest) in &mut left {
            *nearest = nearest.min(per_word(&best.outline, &other.outline));
        }
        chosen.push(best.value);
    }
    chosen
}
