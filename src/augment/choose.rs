//! Picks the few candidates that read well and differ from the source and from each other.

use super::search::knob;
use super::terms::{Class, Term};
use crate::template::diversity;

pub struct Candidate<'a, T> {
    /// As [`outline`] gives it.
    pub outline: Vec<&'a str>,
    pub fluency: f32,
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

/// Takes, `count` times, the candidate with the best sum of fluency and distance from those taken so far.
pub fn choose<T>(source: &Vec<&str>, candidates: Vec<Candidate<T>>, count: usize) -> Vec<T> {
    let per_word = |from: &Vec<&str>, to: &Vec<&str>| (diversity(from, to) / from.len().max(1) as f64).min(0.7) as f32;
    let mut left: Vec<(Candidate<T>, f32, f32)> = candidates
        .into_iter()
        .map(|candidate| {
            let from_source = per_word(source, &candidate.outline);
            (candidate, from_source, from_source)
        })
        .collect();
    let best = left.iter().map(|(candidate, _, _)| candidate.fluency).fold(f32::NEG_INFINITY, f32::max);
    left.retain(|(candidate, _, _)| candidate.fluency > best - knob("SPREAD", 7.0));
    let mut chosen = Vec::new();
    while chosen.len() < count {
        left.retain(|&(_, _, from_nearest)| from_nearest > 0.0);
        let merit = |(candidate, from_source, from_nearest): &(Candidate<T>, f32, f32)| {
            candidate.fluency + knob("DS", 4.0) * from_source + knob("DN", 6.0) * from_nearest
        };
        let Some(best) = (0..left.len()).max_by(|&a, &b| merit(&left[a]).total_cmp(&merit(&left[b]))) else { break };
        let (best, _, _) = left.remove(best);
        for (other, _, from_nearest) in &mut left {
            *from_nearest = from_nearest.min(per_word(&best.outline, &other.outline));
        }
        chosen.push(best.value);
    }
    chosen
}
