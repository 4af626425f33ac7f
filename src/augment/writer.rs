//! Puts a new utterance together from words and from stretches of other utterances.

use std::ops::Range;

use crate::utterance::{Slot, Utterance};

pub struct Writer(Utterance);

impl Writer {
    /// Starts an utterance with the intent of `source`, and with tokens if that has them.
    pub fn like(source: &Utterance) -> Self {
        let tokens = source.tokens.as_ref().map(|_| Vec::new());
        Self(Utterance { intent: source.intent.clone(), tokens, ..Utterance::default() })
    }

    pub fn space(&mut self) {
        if !self.0.text.is_empty() {
            self.0.text.push(' ');
        }
    }

    pub fn gap(&mut self, white_space: &str) {
        self.0.text.push_str(white_space);
    }

    pub fn token(&mut self, text: &str) {
        let start = self.0.text.len();
        self.0.text.push_str(text);
        if let Some(tokens) = &mut self.0.tokens {
            tokens.push(start..self.0.text.len());
        }
    }

    /// Writes punctuation against the last token. It is left out where it would become part of a labelled token.
    pub fn attach(&mut self, mark: &str) {
        let ends_in_slot = self.0.slots.last().is_some_and(|slot| slot.range.end == self.0.text.len());
        match self.0.tokens.as_mut().and_then(|tokens| tokens.last_mut()) {
            Some(_) if ends_in_slot => return,
            Some(token) => token.end += mark.len(),
            None => {}
        }
        self.0.text.push_str(mark);
    }

    /// Copies a stretch of `from` with its tokens, and gives it `slots`, whose ranges lie in that stretch.
    pub fn copy(&mut self, from: &Utterance, stretch: Range<usize>, slots: &[Slot]) {
        let start = self.0.text.len();
        let moved = |range: &Range<usize>| {
            start + range.start.max(stretch.start) - stretch.start..start + range.end.min(stretch.end) - stretch.start
        };
        self.0.text.push_str(&from.text[stretch.clone()]);
        self.0.slots.extend(slots.iter().map(|slot| Slot { range: moved(&slot.range), ..slot.clone() }));
        if let (Some(tokens), Some(theirs)) = (&mut self.0.tokens, &from.tokens) {
            let first = theirs.partition_point(|token| token.end <= stretch.start);
            tokens.extend(theirs[first..].iter().take_while(|token| token.start < stretch.end).map(moved));
        }
    }

    pub fn finish(self) -> Utterance {
        self.0
    }
}
