//! What a conversion could not carry over.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Utterance,
    OverlappingSpan,
    BlankSpan,
    SpanEdge,
    AdjacentSpans,
    Intent,
    MissingIntent,
    Name,
    Role,
    Detail,
    Synonym,
    Spacing,
    Split,
}

impl Loss {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Utterance => "left out, because the target cannot hold the text",
            Self::OverlappingSpan => "a span that overlaps another is left out",
            Self::BlankSpan => "a span that covers no text is left out",
            Self::SpanEdge => "white space at the edge of a span is trimmed",
            Self::AdjacentSpans => "neighbouring spans with one label become one span in the IO scheme",
            Self::Intent => "the intent is left out",
            Self::MissingIntent => "there is no intent, so it is filed under `no_intent`",
            Self::Name => "white space in a label or an intent becomes `_`",
            Self::Role => "a role becomes part of its label",
            Self::Detail => "a slot's group or entity type is left out",
            Self::Synonym => "a synonym is left out",
            Self::Spacing => "the spacing or the tokens of the text change",
            Self::Split => "a field marks it as test or validation data, and that mark is left out",
        }
    }
}

/// For each kind of loss, the records that suffered it.
#[derive(Debug, Default)]
pub struct Losses {
    pub records: BTreeMap<Loss, Vec<usize>>,
    pub(super) current_record: usize,
}

impl Losses {
    pub(super) fn note_if(&mut self, condition: bool, loss: Loss) {
        if condition {
            let records = self.records.entry(loss).or_default();
            records.extend(Some(self.current_record).filter(|record| records.last() != Some(record)));
        }
    }
}
