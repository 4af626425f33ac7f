//! Turns rows into records, and finds the scheme that most of a file's spans follow.

use super::{Row, Scheme, Spelling, Tagging};
use crate::finding::{Finding, Place};
use crate::format::layout::Reading;
use crate::format::{Record, Split};
use crate::utterance::{Slot, Utterance};

/// Whether something fits each of [`Scheme::ALL`].
type Fits = [bool; Scheme::ALL.len()];

pub struct TagReader {
    tagging: Tagging,
    /// How many spans fit each scheme.
    votes: [usize; Scheme::ALL.len()],
    /// What each record fits, so that only the faulty ones are looked at again.
    fits: Vec<Fits>,
}

impl TagReader {
    pub fn new(tagging: Tagging) -> Self {
        Self { tagging, votes: Default::default(), fits: Vec::new() }
    }

    /// The caller must keep every record that it asks for, in order.
    pub fn record(&mut self, rows: &[Row], intent: Option<String>, extent: Vec<Place>, split: Split) -> Record {
        let tagging = self.tagging;
        let mut text = String::with_capacity(rows.iter().map(|row| row.word.text.len() + 1).sum());
        let mut tokens = Vec::with_capacity(rows.len());
        let mut are_tags = true;
        for row in rows {
            let is_token = row.is_token();
            if is_token && !text.is_empty() && !tagging.by_character {
                text.push(' ');
            }
            let start = text.len();
            if is_token {
                text.push_str(&row.word.text);
            }
            tokens.push(start..text.len());
            are_tags &= tagging.spelling.parse(&row.tag.text).is_some();
        }

        let mut fits = [are_tags; Scheme::ALL.len()];
        let spans = tagging.spelling.spans(rows.iter().map(|row| &*row.tag.text));
        let (mut slots, mut slot_places) = (Vec::with_capacity(spans.len()), Vec::with_capacity(spans.len()));
        for span in &spans {
            let mut span_fits: Fits = [true; _];
            for row in span.rows.clone().filter(|_| tagging.spelling != Spelling::Unprefixed) {
                let prefix = rows[row].tag.text.as_bytes()[0];
                for (fits, scheme) in span_fits.iter_mut().zip(Scheme::ALL) {
                    *fits &= prefix == scheme.prefix(span, row);
                }
            }
            for (index, span_fits) in span_fits.into_iter().enumerate() {
                self.votes[index] += usize::from(span_fits);
                fits[index] &= span_fits;
            }
            let mut token_rows = span.rows.clone().filter(|&row| !tokens[row].is_empty());
            if let Some(first) = token_rows.next() {
                let last = token_rows.next_back().unwrap_or(first);
                slots.push(Slot::new(span.label, tokens[first].start..tokens[last].end));
                slot_places.push(tagging.place(&rows[first], &rows[last]));
            }
        }
        self.fits.push(fits);

        tokens.retain(|token| !token.is_empty());
        let text_place = match (rows.first(), rows.last()) {
            (Some(first), Some(last)) => tagging.place(first, last),
            _ => extent[0].clone(),
        };
        let utterance = Utterance { text, intent, slots, tokens: Some(tokens) };
        Record { utterance, split, extent, text_place, slot_places, can_augment: true, is_generated: false }
    }

    /// Settles the scheme, and has `check` report on each record that does not follow it.
    pub fn finish(self, reading: &mut Reading, check: impl Fn(&Tagging, &Record) -> Vec<Finding>) -> Tagging {
        let best = Scheme::ALL.into_iter().rev().max_by_key(|&scheme| self.votes[scheme as usize]);
        let scheme = if self.tagging.spelling == Spelling::Unprefixed { Scheme::Io } else { best.unwrap_or_default() };
        let tagging = Tagging { scheme, ..self.tagging };
        for (record, _) in self.fits.iter().enumerate().filter(|(_, fits)| !fits[scheme as usize]) {
            reading.report(record, check(&tagging, &reading.records[record]));
        }
        tagging
    }
}
