//! Beam search under constraints, with one beam for each rank and all of them in one batch.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::bail;

use super::shortlist::END;
use crate::model::{Decoder, Row};

pub fn knob(name: &str, default: f32) -> f32 {
    static K: std::sync::LazyLock<std::collections::HashMap<String, String>> =
        std::sync::LazyLock::new(|| std::env::vars().collect());
    K.get(name).map_or(default, |v| v.parse().unwrap())
}

pub trait Constraints {
    /// Choices from this index on are scored but never made.
    fn writable(&self) -> usize;
    /// How many more choices the prefix needs before it may end.
    fn owed(&self, prefix: &[usize]) -> usize;
    /// Whether the choice is one of those.
    fn pays(&self, prefix: &[usize], choice: usize) -> bool;
    fn allows(&self, prefix: &[usize], choice: usize) -> bool;
}

#[derive(Clone, Debug)]
pub struct Hypothesis {
    /// The index of the beam that it grew in.
    pub beam: usize,
    pub choices: Vec<usize>,
    pub log_probability: f32,
}

pub struct Search<'a> {
    /// The number of choices that compete for probability. Each beam's start follows them in the shortlist.
    pub scored: usize,
    pub beams: usize,
    pub width: usize,
    pub cancelled: Option<&'a AtomicBool>,
}

struct Extension {
    /// The index of a live hypothesis.
    from: usize,
    choice: usize,
    log_probability: f32,
    priority: f32,
}

impl Search<'_> {
    /// Every hypothesis that the constraints let end.
    pub fn run(&self, decoder: &mut dyn Decoder, constraints: &impl Constraints) -> anyhow::Result<Vec<Hypothesis>> {
        let start = |beam| Hypothesis { beam, choices: Vec::new(), log_probability: 0.0 };
        let mut live: Vec<Hypothesis> = (0..self.beams).map(start).collect();
        let mut rows: Vec<Row> = (0..self.beams).map(|beam| Row { choice: self.scored + beam, parent: None }).collect();
        let (mut finished, mut decoded) = (Vec::new(), 0);
        while !live.is_empty() {
            if self.cancelled.is_some_and(|cancelled| cancelled.load(Ordering::Relaxed)) {
                bail!("cancelled");
            }
            let extensions = self.extensions(&live, &decoder.step(&rows)?, constraints);
            let mut next: Vec<Hypothesis> = Vec::new();
            let mut filled = vec![0; self.beams];
            rows.clear();
            for Extension { from, choice, log_probability, .. } in extensions {
                let Hypothesis { beam, choices: prefix, .. } = &live[from];
                if choice == END {
                    if constraints.allows(prefix, END) {
                        finished.push(Hypothesis { log_probability, ..live[from].clone() });
                    }
                    continue;
                }
                // Ranks often open alike. A prefix that another beam holds is left to it once it is past the opening.
                let is_held = |other: &Hypothesis| other.choices.split_last() == Some((&choice, prefix));
                if filled[*beam] < self.width
                    && !(prefix.len() >= knob("OPENING", 2.0) as usize && next.iter().any(is_held))
                    && next
                        .iter()
                        .filter(|other| other.beam == *beam && prefix.len() > 1 && other.choices[..2] == prefix[..2])
                        .count()
                        < knob("SIB", 2.0) as usize
                    && constraints.allows(prefix, choice)
                {
                    filled[*beam] += 1;
                    next.push(Hypothesis { beam: *beam, choices: [prefix, &[choice][..]].concat(), log_probability });
                    rows.push(Row { choice, parent: Some(decoded + from) });
                }
            }
            decoded += live.len();
            live = next;
        }
        Ok(finished)
    }

    /// The likely ways to go on, best first.
    fn extensions(&self, live: &[Hypothesis], logits: &[f32], constraints: &impl Constraints) -> Vec<Extension> {
        let (word_floor, slack, mean_floor, reward) =
            (knob("WF", -6.0), knob("SLACK", -5.0), knob("MF", -0.8), knob("REW", 0.7));
        let mut extensions = Vec::new();
        for (from, (hypothesis, logits)) in live.iter().zip(logits.chunks(self.scored + self.beams)).enumerate() {
            let (prefix, total) = (&hypothesis.choices, log_sum_exp(&logits[..self.scored]));
            let owed = constraints.owed(prefix);
            // What the model would add to a finished sentence, against its own judgement, is padding.
            let is_finished = owed == 0 && logits[END] - total > knob("FIN", -0.7);
            let open = if is_finished { END + 1 } else { constraints.writable() };
            for (choice, logit) in logits[..open].iter().enumerate() {
                let log_probability = hypothesis.log_probability + logit - total;
                if logit - total > word_floor && log_probability > slack + mean_floor * (prefix.len() + 1) as f32 {
                    let owed = owed - usize::from(constraints.pays(prefix, choice));
                    let priority = log_probability - reward * owed as f32;
                    extensions.push(Extension { from, choice, log_probability, priority });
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
