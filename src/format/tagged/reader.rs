//! Turns rows into records, and finds the scheme that most of a file's spans follow.

use super::{Row, Scheme, Spelling, Tagging};
use crate::finding::{Finding, Place};
use crate::format::layout::Reading;
use crate::format::{Record, Split};
use crate::utterance::{Slot, Utterance};

/// How one record fits each of [`Scheme::ALL`].
#[derive(Clone, Copy)]
pub struct Fit {
    spans: [u32; Scheme::ALL.len()],
    is_whole: [bool; Scheme::ALL.len()],
}

impl Tagging {
    pub fn record(&self, rows: &[Row], intent: Option<String>, extent: Vec<Place>, split: Split) -> (Record, Fit) {
        let mut text = String::with_capacity(rows.iter().map(|row| row.word.text.len() + 1).sum());
        let mut tokens = Vec::with_capacity(rows.len());
        let mut are_tags = true;
        for row in rows {
            let is_token = row.is_token();
            if is_token && !text.is_empty() && !self.by_character {
                text.push(' ');
            }
            let start = text.len();
            if is_token {
                text.push_str(&row.word.text);
            }
            tokens.push(start..text.len());
            are_tags &= self.spelling.parse(&row.tag.text).is_some();
        }

        let mut fit = Fit { spans: [0; _], is_whole: [are_tags; _] };
        let spans = self.spelling.spans(rows.iter().map(|row| &*row.tag.text));
        let (mut slots, mut slot_places) = (Vec::with_capacity(spans.len()), Vec::with_capacity(spans.len()));
        for span in &spans {
            let mut span_fits = [true; Scheme::ALL.len()];
            for row in span.rows.clone().filter(|_| self.spelling != Spelling::Unprefixed) {
                let prefix = rows[row].tag.text.as_bytes()[0];
                for (fits, scheme) in span_fits.iter_mut().zip(Scheme::ALL) {
                    *fits &= prefix == scheme.prefix(span, row);
                }
            }
            for (index, span_fits) in span_fits.into_iter().enumerate() {
                fit.spans[index] += u32::from(span_fits);
                fit.is_whole[index] &= span_fits;
            }
            let mut token_rows = span.rows.clone().filter(|&row| !tokens[row].is_empty());
            if let Some(first) = token_rows.next() {
                let last = token_rows.next_back().unwrap_or(first);
                slots.push(Slot::new(span.label, tokens[first].start..tokens[last].end));
                slot_places.push(self.place(&rows[first], &rows[last]));
            }
        }

        tokens.retain(|token| !token.is_empty());
        let text_place = match (rows.first(), rows.last()) {
            (Some(first), Some(last)) => self.place(first, last),
            _ => extent[0].clone(),
        };
        let utterance = Utterance { text, intent, slots, tokens: Some(tokens) };
        (Record { utterance, split, extent, text_place, slot_places, can_augment: true, is_generated: false }, fit)
    }

    /// Settles the scheme, and has `check` report on each record that does not follow it. Each record has a fit.
    pub fn settle(self, fits: &[Fit], reading: &mut Reading, check: impl Fn(&Self, &Record) -> Vec<Finding>) -> Self {
        let votes = |&scheme: &Scheme| fits.iter().map(|fit| u64::from(fit.spans[scheme as usize])).sum::<u64>();
        let best = Scheme::ALL.into_iter().rev().max_by_key(votes);
        let scheme = if self.spelling == Spelling::Unprefixed { Scheme::Io } else { best.unwrap_or_default() };
        let tagging = Self { scheme, ..self };
        for (record, _) in fits.iter().enumerate().filter(|(_, fit)| !fit.is_whole[scheme as usize]) {
            reading.report(record, check(&tagging, &reading.records[record]));
        }
        tagging
    }
}
