//! The targets with one tag for each token.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use super::{Loss, Losses, Target, Writer, flat_slots, json};
use crate::format::tagged::{self, Span, Tagging};
use crate::format::{Record, Scheme, columns, text};
use crate::utterance::Utterance;

#[derive(Serialize)]
struct HfRecord<'a> {
    tokens: &'a [&'a str],
    ner_tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<Option<&'a str>>,
}

pub(super) struct TokenWriter {
    target: Target,
    tagging: Tagging,
    has_intents: bool,
    texts: Vec<String>,
}

impl TokenWriter {
    pub fn new(target: Target, scheme: Scheme, records: &[Record]) -> Self {
        let words = records.iter().map(|record| &record.utterance).flat_map(|utterance| {
            utterance.token_ranges().into_owned().into_iter().map(|token| &utterance.text[token])
        });
        let by_character = tagged::are_characters(words.take(tagged::SAMPLE_ROWS));
        Self {
            target,
            tagging: Tagging { scheme, by_character, ..Tagging::default() },
            has_intents: records.iter().any(|record| record.utterance.intent.is_some()),
            texts: vec![String::new(); if target == Target::Seq { 3 } else { 1 }],
        }
    }

    /// Whether a token, a label or an intent cannot have this character in it.
    fn forbids(&self, c: char) -> bool {
        match self.target {
            Target::Hf => false,
            Target::Conll if c == ' ' => false,
            _ => c.is_whitespace() || !text::fits_a_line(c.encode_utf8(&mut [0; 4])),
        }
    }

    fn name<'a>(&self, name: &'a str, losses: &mut Losses) -> Cow<'a, str> {
        let fits = !name.contains(|c| self.forbids(c)) && (self.target == Target::Hf || name == name.trim());
        losses.note_if(!fits, Loss::Name);
        if fits { name.into() } else { name.replace(|c: char| self.forbids(c) || c == ' ', "_").into() }
    }

    /// Every slot starts and ends at the edge of one of these.
    fn tokens(&self, utterance: &Utterance) -> Vec<Range<usize>> {
        let mut tokens = Vec::new();
        for token in utterance.token_ranges().into_owned() {
            for part in utterance.text[token].split(|c| self.forbids(c)).map(str::trim).filter(|part| !part.is_empty())
            {
                let start = part.as_ptr().addr() - utterance.text.as_ptr().addr();
                tokens.push(start..start + part.len());
            }
        }
        tokens
    }
}

impl Writer for TokenWriter {
    fn add(&mut self, original: &Utterance, losses: &mut Losses) {
        let utterance = Utterance { slots: flat_slots(original, false, losses), ..original.clone() };
        let tokens = self.tokens(&utterance);
        let words: Vec<&str> = tokens.iter().map(|token| &utterance.text[token.clone()]).collect();
        let labels: Vec<Cow<str>> = utterance.slots.iter().map(|slot| self.name(&slot.label, losses)).collect();
        let mut spans: Vec<Span> = Vec::new();
        for (slot, label) in utterance.slots.iter().zip(&labels) {
            let [start, end] =
                [slot.range.start, slot.range.end].map(|edge| tokens.partition_point(|token| token.start < edge));
            losses.note_if(start == end, Loss::BlankSpan);
            let mut span = Span::after(spans.last(), label, start..end);
            if self.tagging.scheme == Scheme::Io {
                losses.note_if(std::mem::take(&mut span.follows_its_like), Loss::AdjacentSpans);
            }
            spans.extend((start < end).then_some(span));
        }

        let tags = self.tagging.tags(&spans, words.len()).unwrap_or_default();
        let rows = || words.iter().zip(&tags).map(|(word, tag)| format!("{word}\t{tag}\n"));
        let is_lost = match self.target {
            Target::Hf => false,
            Target::Conll => words.is_empty() || !rows().all(|row| columns::reads_as_a_row(row.trim_end())),
            _ => words.is_empty(),
        };
        losses.note_if(is_lost, Loss::Utterance);
        if is_lost {
            return;
        }
        losses.note_if(words.join(self.tagging.joiner()) != utterance.text, Loss::Spacing);
        let intent = utterance.intent.as_deref().map(|intent| match self.target {
            Target::Seq if text::fits_a_line(intent) && intent == intent.trim() => intent.into(),
            _ => self.name(intent, losses),
        });
        match self.target {
            Target::Conll => {
                self.texts[0].extend(intent.map(|intent| format!("# intent = {intent}\n")));
                self.texts[0].extend(rows().chain(["\n".to_owned()]));
            }
            Target::Seq => {
                let lines = [words.join(" "), tags.join(" "), intent.unwrap_or_default().into()];
                self.texts.iter_mut().zip(lines).for_each(|(text, line)| *text += &(line + "\n"));
            }
            _ => {
                let intent = self.has_intents.then_some(intent.as_deref());
                self.texts[0] += &(json::line(&HfRecord { tokens: &words, ner_tags: &tags, intent }) + "\n");
            }
        }
    }

    fn finish(self: Box<Self>) -> Vec<String> {
        self.texts
    }
}
