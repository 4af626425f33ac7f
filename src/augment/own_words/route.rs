//! What a paraphrase may be made of where slotsmith knows nothing of the language: steps that people took in the
//! same intent, through each of the source's slots once.

use itertools::Itertools;

use super::trails::{EDGE, Trails, key};
use crate::augment::search::{END, Guide};
use crate::augment::writer::Writer;
use crate::foreign::{is_quantifier, may_be_article};
use crate::model::{Decoder, Row};
use crate::phrase::Part;
use crate::sentence::hash;
use crate::utterance::Utterance;

/// The most words that are offered beside the source's.
const MOST_WORDS: usize = 300;
/// A word that fewer of the intent's utterances have is a detail of its own one, and is neither dropped nor added.
const COMMON: u32 = 2;
/// How many parts longer than its source a paraphrase may be.
const GROWTH: usize = 5;

/// A choice. The first is the end.
pub struct Stop<'a> {
    pub key: u64,
    pub word: Option<&'a str>,
    /// The parts of the source that it copies.
    pub parts: Vec<usize>,
    is_owed: bool,
}

pub struct Route<'a> {
    pub stops: Vec<Stop<'a>>,
    source: &'a Utterance,
    parts: &'a [Part],
    trails: &'a Trails,
}

impl<'a> Route<'a> {
    pub fn new(source: &'a Utterance, parts: &'a [Part], trails: &'a Trails, can_write: impl Fn(&str) -> bool) -> Self {
        let is_free = |word: &str| trails.words.get(word).is_some_and(|&count| count >= COMMON) && !is_quantifier(word);
        let mut stops = vec![Stop { key: EDGE, word: None, parts: Vec::new(), is_owed: false }];
        for (at, part) in parts.iter().enumerate() {
            let word = part.word();
            match stops.iter_mut().find(|stop| word.is_some() && stop.word == word) {
                Some(earlier) => earlier.parts.push(at),
                None => {
                    let is_owed = word.is_none_or(|word| !is_free(word));
                    stops.push(Stop { key: key(source, part), word, parts: vec![at], is_owed });
                }
            }
        }
        let is_new = |word: &str| can_write(word) && parts.iter().all(|part| part.word() != Some(word));
        let common = trails.words.iter().filter(|(word, _)| is_free(word) && is_new(word));
        for (word, _) in common.sorted_by_key(|&(word, &count)| (std::cmp::Reverse(count), word)).take(MOST_WORDS) {
            let key = hash((Some(word.as_str()), Vec::<&String>::new()));
            stops.push(Stop { key, word: Some(word), parts: Vec::new(), is_owed: false });
        }
        Self { stops, source, parts, trails }
    }

    /// The keys of a prefix's last two choices.
    fn tail(&self, prefix: &[usize]) -> [u64; 2] {
        [2, 1].map(|back| prefix.len().checked_sub(back).map_or(EDGE, |at| self.stops[prefix[at]].key))
    }

    /// An article or a preposition may agree with the value after it, so a slot keeps its own and gets no other.
    fn suits_value(&self, last: Option<&Stop>, slot: &Stop) -> bool {
        let own = slot.parts[0].checked_sub(1).and_then(|before| self.parts[before].word());
        let (value, new) = (&self.parts[slot.parts[0]].text, last.and_then(|stop| stop.word));
        let is_bound = [own, new].into_iter().flatten().any(|word| may_be_article(word) || value.starts_with(word));
        own == new || (!is_bound && self.trails.may_follow(last.map_or(EDGE, |stop| stop.key), slot.key, value))
    }

    pub fn write(&self, choices: &[usize]) -> Utterance {
        let mut writer = Writer::like(self.source);
        for (at, stop) in choices.iter().map(|&choice| &self.stops[choice]).enumerate() {
            let step =
                self.trails.step([self.tail(&choices[..at])[1], stop.key]).expect("only known steps are allowed");
            writer.gap(&step.gap);
            match stop.word {
                Some(_) => writer.token(&step.spelling),
                None => {
                    let part = &self.parts[stop.parts[0]];
                    writer.copy(self.source, part.range.clone(), &self.source.slots[part.slots.clone()]);
                }
            }
        }
        writer.finish()
    }
}

impl Guide for Route<'_> {
    fn scored(&self) -> usize {
        self.stops.len()
    }

    fn writable(&self) -> usize {
        self.stops.len()
    }

    fn owed(&self, prefix: &[usize]) -> usize {
        (0..self.stops.len()).take(self.parts.len() + 1).filter(|&choice| self.pays(prefix, choice)).count()
    }

    fn pays(&self, prefix: &[usize], choice: usize) -> bool {
        self.stops[choice].is_owed && !prefix.contains(&choice)
    }

    fn allows(&self, prefix: &[usize], choice: usize) -> bool {
        let ([first, second], next) = (self.tail(prefix), &self.stops[choice]);
        let last = prefix.last().map(|&last| &self.stops[last]);
        // Utterances are joined where they share two parts. After a slot or a long word, the source may take over.
        let resumes = |last: &Stop| {
            let follows =
                |&part: &usize| next.parts.contains(&(part + 1)) || (choice == END && part + 1 == self.parts.len());
            last.word.is_none_or(|word| word.chars().count() > 3) && last.parts.iter().any(follows)
        };
        let is_known = self.trails.step([second, next.key]).is_some()
            && (self.trails.has_triple([first, second, next.key]) || last.is_none_or(resumes));
        if choice == END || !is_known {
            return is_known && self.owed(prefix) == 0;
        }
        // Slots with one label keep their order.
        let is_next = |other: usize| self.stops[other].key != next.key || prefix.contains(&other);
        let most = next.parts.len().max(if next.word.is_some_and(may_be_article) { 2 } else { 1 });
        prefix.iter().filter(|&&earlier| earlier == choice).count() < most
            && prefix.len() + self.owed(prefix) < self.parts.len() + GROWTH
            && (next.word.is_some() || (self.suits_value(last, next) && (0..choice).all(is_next)))
    }
}

/// Stands in for a model, by counting what follows what.
pub struct Counts<'a> {
    route: &'a Route<'a>,
    /// Each row's last two keys.
    tails: Vec<[u64; 2]>,
}

impl<'a> Counts<'a> {
    pub fn new(route: &'a Route<'a>) -> Self {
        Self { route, tails: Vec::new() }
    }
}

impl Decoder for Counts<'_> {
    /// For one beam, whose start is the choice after the last stop.
    fn step(&mut self, rows: &[Row]) -> anyhow::Result<Vec<f32>> {
        let Route { stops, trails, .. } = self.route;
        let mut logits = Vec::new();
        for row in rows {
            let [first, second] = row.parent.map_or([EDGE; 2], |parent| [self.tails[parent][1], stops[row.choice].key]);
            self.tails.push([first, second]);
            logits.extend(stops.iter().map(|next| (trails.probability([first, second, next.key]) + 1e-9).ln()));
            logits.push(0.0);
        }
        Ok(logits)
    }
}
