//! Beam search under constraints, with one beam for each rank and all of them in one batch.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;

use crate::model::{Decoder, Row};

/// The index of the choice that ends a paraphrase.
pub const END: usize = 0;

// Scores are log probabilities.
const LEAST_WORD_SCORE: f32 = -6.0;
const LEAST_MEAN_SCORE: f32 = -0.7;
/// Added to what a prefix may lose, since any opening is one of many.
const SLACK: f32 = -5.0;
/// The model's doubts about words that a person wrote in that order count no lower than this.
const LEAST_COPIED_SCORE: f32 = -1.5;
/// From this score for ending on, whatever else the model would add is padding.
const FINISHED_SCORE: f32 = -0.7;
/// Keeps a prefix that puts off its slots from looking better than one that has written them.
const DUTY_COST: f32 = 1.5;
/// The first words, which set a wording apart more than any others.
const OPENING: usize = 2;
const SAME_OPENING: usize = 2;

#[derive(Clone, Debug)]
pub struct Hypothesis {
    /// The index of the beam that it grew in.
    pub beam: usize,
    pub choices: Vec<usize>,
    pub score: f32,
}

/// What the search may write. Choices are numbered from [`END`].
pub trait Guide {
    /// How many choices the decoder scores, before the beams' starts.
    fn scored(&self) -> usize;

    /// How many of those may be made.
    fn writable(&self) -> usize;

    /// How many more slots and words the prefix needs before it may end.
    fn owed(&self, prefix: &[usize]) -> usize;

    /// Whether the choice is one of those.
    fn pays(&self, prefix: &[usize], choice: usize) -> bool;

    fn allows(&self, prefix: &[usize], choice: usize) -> bool;

    /// The choice with which the source itself goes on.
    fn continuation(&self, _prefix: &[usize]) -> Option<usize> {
        None
    }
}

pub struct Search<'a> {
    pub guide: &'a dyn Guide,
    pub beams: usize,
    pub width: usize,
    /// How much less likely than usual a prefix may be, in log probability.
    pub leniency: f32,
    pub cancelled: Option<&'a AtomicBool>,
}

struct Extension {
    /// The index of a live hypothesis.
    from: usize,
    choice: usize,
    score: f32,
    priority: f32,
}

impl Search<'_> {
    /// Every hypothesis that the rules let end. The decoder's choices are the shortlist's, and then each beam's start.
    pub fn run(&self, decoder: &mut dyn Decoder) -> anyhow::Result<Vec<Hypothesis>> {
        let first_start = self.guide.scored();
        let mut live: Vec<_> =
            (0..self.beams).map(|beam| Hypothesis { beam, choices: Vec::new(), score: 0.0 }).collect();
        let mut rows: Vec<_> = (0..self.beams).map(|beam| Row { choice: first_start + beam, parent: None }).collect();
        let (mut finished, mut decoded) = (Vec::new(), 0);
        while !live.is_empty() {
            ensure!(!self.cancelled.is_some_and(|cancelled| cancelled.load(Ordering::Relaxed)), "cancelled");
            let logits = decoder.step(&rows)?;
            ensure!(logits.len() == rows.len() * (first_start + self.beams), "the model's output has the wrong shape");
            let mut next: Vec<Hypothesis> = Vec::new();
            rows.clear();
            for Extension { from, choice, score, .. } in self.extensions(&live, &logits) {
                let parent = &live[from];
                if (choice != END && !self.has_room(&next, parent, choice))
                    || !self.guide.allows(&parent.choices, choice)
                {
                    continue;
                }
                let mut child = Hypothesis { score, ..parent.clone() };
                if choice == END {
                    finished.push(child);
                } else {
                    child.choices.push(choice);
                    next.push(child);
                    rows.push(Row { choice, parent: Some(decoded + from) });
                }
            }
            decoded += live.len();
            live = next;
        }
        Ok(finished)
    }

    /// Past the opening, a beam takes few prefixes that open alike, and none that another beam holds.
    fn has_room(&self, next: &[Hypothesis], parent: &Hypothesis, choice: usize) -> bool {
        let own = || next.iter().filter(|other| other.beam == parent.beam);
        own().count() < self.width
            && parent.choices.first_chunk::<OPENING>().is_none_or(|opening| {
                own().filter(|other| other.choices.starts_with(opening)).count() < SAME_OPENING
                    && next.iter().all(|other| other.choices.split_last() != Some((&choice, &parent.choices)))
            })
    }

    /// The likely ways to go on, best first.
    fn extensions(&self, live: &[Hypothesis], logits: &[f32]) -> Vec<Extension> {
        let (scored, writable) = (self.guide.scored(), self.guide.writable());
        let mut extensions = Vec::new();
        for (from, (parent, logits)) in live.iter().zip(logits.chunks(scored + self.beams)).enumerate() {
            let (prefix, total) = (&parent.choices, log_sum_exp(&logits[..scored]));
            let (owed, continuation) = (self.guide.owed(prefix), self.guide.continuation(prefix));
            let open = if owed == 0 && logits[END] - total > FINISHED_SCORE { END + 1 } else { writable };
            for (choice, logit) in logits[..open].iter().enumerate() {
                let least = if continuation == Some(choice) { LEAST_COPIED_SCORE } else { f32::MIN };
                let own = (logit - total).max(least);
                let score = parent.score + own;
                if own > LEAST_WORD_SCORE
                    && score > SLACK - self.leniency + LEAST_MEAN_SCORE * (prefix.len() + 1) as f32
                {
                    let owed = owed - usize::from(self.guide.pays(prefix, choice));
                    extensions.push(Extension { from, choice, score, priority: score - DUTY_COST * owed as f32 });
                }
            }
        }
        extensions.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        extensions
    }
}

fn log_sum_exp(logits: &[f32]) -> f32 {
    let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    largest + logits.iter().map(|logit| (logit - largest).exp()).sum::<f32>().ln()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::augment::rules::Rules;
    use crate::augment::shortlist::Shortlist;
    use crate::augment::terms::Class;
    use crate::augment::{Phrase, Profile, Source, Style, Term};
    use crate::format::parse_markup;
    use crate::model::vocabulary::Vocabulary;

    /// A model that knows nothing, and is sure of a few random choices at each step.
    struct Babbler {
        random: fastrand::Rng,
        copied: usize,
        writable: usize,
        width: usize,
    }

    impl Decoder for Babbler {
        fn step(&mut self, rows: &[Row]) -> anyhow::Result<Vec<f32>> {
            let mut logits = vec![0.0; rows.len() * self.width];
            for row in logits.chunks_mut(self.width) {
                for limit in [self.copied, self.copied, self.writable] {
                    row[self.random.usize(..limit)] = 20.0;
                }
            }
            Ok(logits)
        }
    }

    #[test]
    fn whatever_the_model_says_slots_roles_and_negations_are_kept() {
        let vocabulary = Vocabulary::shipped();
        let utterance = &parse_markup("not from [Uig](origin) to [Oban](goal)").unwrap();
        let (phrase, profile, style) =
            (Phrase::bound(utterance), &Profile::new(&[utterance]), &Style::of(&[utterance]));
        let source = Source { utterance, terms: Term::all(utterance, &phrase), phrase, profile, intent: None, style };
        let shortlist = Shortlist::new(&source, vocabulary);
        let search =
            Search { guide: &Rules::new(&source, &shortlist), beams: 4, width: 8, leniency: 0.0, cancelled: None };
        let mut written = 0;
        for seed in 0..500 {
            let (copied, writable) = (source.terms.len() + 1, shortlist.writable());
            let mut model = Babbler {
                random: fastrand::Rng::with_seed(seed),
                copied,
                writable,
                width: shortlist.choices.len() + search.beams,
            };
            for hypothesis in search.run(&mut model).unwrap() {
                let terms = shortlist.terms(&hypothesis.choices);
                let text = terms.iter().map(|term| &term.text).join(" ");
                let content = terms
                    .iter()
                    .filter(|term| matches!(term.class, Class::Slot | Class::Content))
                    .map(|term| &term.text)
                    .join(" ");
                assert!(text.contains("from uig") && text.contains("to oban"), "{text}");
                assert!(["not uig oban", "not oban uig"].contains(&content.as_str()), "{text}");
                written += 1;
            }
        }
        assert!(written >= 20, "{written}");
    }
}
