//! Rasa's inline markup: `[Oslo](city)`, `[Oslo]{"entity": "city"}` and `[Oslo][{…}, {…}]`.

mod parse;

use itertools::Itertools;
use serde_json::Value;

pub(super) use self::parse::Marked;
use super::layout::{entity_role_group, same_text_and_spans};
use super::text;
use crate::utterance::{Slot, Utterance};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at character {column})")]
pub struct MarkupError {
    pub column: usize,
    pub message: String,
}

/// One utterance in Rasa markup.
pub fn parse_markup(text: &str) -> Result<Utterance, MarkupError> {
    let marked = Marked::parse(text.trim());
    match marked.findings.into_iter().next() {
        Some(finding) => {
            let column = text.trim()[..finding.place.range.start].chars().count() + 1;
            Err(MarkupError { column, message: finding.message })
        }
        None => Ok(marked.utterance),
    }
}

/// The utterance for display. Of slots that overlap, the first is shown.
pub fn to_markup(utterance: &Utterance) -> String {
    let mut end = 0;
    let mut shown = utterance.slots.clone();
    shown.retain(|slot| {
        let is_free = slot.range.start >= end && utterance.text.get(slot.range.clone()).is_some();
        end = if is_free { slot.range.end } else { end };
        is_free
    });
    write(&utterance.text, &shown, |slots| format!("({})", slots[0].label)).unwrap_or_default()
}

/// The utterance as an example in Rasa's YAML, if Rasa would read it back as it is.
pub(super) fn example(utterance: &Utterance, annotate: impl Fn(&[Slot]) -> String) -> Option<String> {
    let markup = write(&utterance.text, &utterance.slots, annotate)?;
    let marked = Marked::parse(&markup);
    // Rasa decodes `\u` and `\U` wherever they stand in a file that is all ASCII.
    let is_literal = text::fits_a_line(&markup) && !markup.contains("\\u") && !markup.contains("\\U");
    let reads_back = marked.findings.is_empty() && same_text_and_spans(&marked.utterance, utterance);
    (is_literal && reads_back && !markup.is_empty() && markup == markup.trim()).then_some(markup)
}

/// Writes the markup, with one annotation for the slots that share a range. `None` if others overlap.
fn write(text: &str, slots: &[Slot], annotate: impl Fn(&[Slot]) -> String) -> Option<String> {
    let (mut markup, mut end) = (String::new(), 0);
    for group in slots.chunk_by(|a, b| a.range == b.range) {
        let range = group[0].range.clone();
        markup += &format!("{}[{}]{}", text.get(end..range.start)?, &text[range.clone()], annotate(group));
        end = range.end;
    }
    Some(markup + &text[end..])
}

/// What follows the value of the slots that share a range.
pub(super) fn annotation(slots: &[Slot], prefers_object: bool) -> String {
    let object = |slot: &Slot| {
        let (entity, role, group) = entity_role_group(slot);
        let fields = [("entity", Some(entity)), ("role", role), ("group", group), ("value", slot.synonym.as_deref())];
        let mut fields =
            fields.iter().filter_map(|(key, value)| Some(format!("\"{key}\": {}", Value::from((*value)?))));
        format!("{{{}}}", fields.join(", "))
    };
    match slots {
        [slot] => match entity_role_group(slot) {
            (entity, None, None) if !prefers_object && slot.synonym.is_none() && !entity.contains([':', ')']) => {
                format!("({entity})")
            }
            _ => object(slot),
        },
        _ => format!("[{}]", slots.iter().map(object).join(", ")),
    }
}
