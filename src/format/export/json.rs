//! The JSON targets with offsets, which count code points.

use std::ops::Range;

use serde::Serialize;

use super::{Loss, Losses, Target, Writer, flat_slots};
use crate::format::layout::entity_role_group;
use crate::utterance::{Slot, Utterance};

#[derive(Serialize)]
struct Plain<'a> {
    text: &'a str,
    intent: Option<&'a str>,
    slots: Vec<PlainSlot<'a>>,
}

#[derive(Serialize)]
struct PlainSlot<'a> {
    label: &'a str,
    start: usize,
    end: usize,
}

#[derive(Serialize)]
struct SpacyAnnotations<'a> {
    entities: Vec<(usize, usize, &'a str)>,
}

#[derive(Serialize)]
struct RasaExample<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<&'a str>,
    entities: Vec<RasaEntity<'a>>,
}

#[derive(Serialize)]
struct RasaEntity<'a> {
    start: usize,
    end: usize,
    value: &'a str,
    entity: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
}

/// `{"text", "intent", "slots": [{"label", "start", "end"}]}`, in code points.
pub fn to_json(utterance: &Utterance) -> impl Serialize {
    let slots = in_code_points(&utterance.text, &utterance.slots);
    let slots = slots.map(|(slot, Range { start, end })| PlainSlot { label: &slot.label, start, end }).collect();
    Plain { text: &utterance.text, intent: utterance.intent.as_deref(), slots }
}

fn in_code_points<'a>(text: &'a str, slots: &'a [Slot]) -> impl Iterator<Item = (&'a Slot, Range<usize>)> {
    let (mut byte, mut count) = (0, 0);
    slots.iter().map(move |slot| {
        if slot.range.start < byte {
            (byte, count) = (0, 0);
        }
        (byte, count) = (slot.range.start, count + text[byte..slot.range.start].chars().count());
        (slot, count..count + text[slot.range.clone()].chars().count())
    })
}

pub(super) fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings, numbers and lists of them always serialise")
}

pub(super) struct JsonWriter {
    target: Target,
    records: String,
}

impl JsonWriter {
    pub fn new(target: Target) -> Self {
        Self { target, records: String::new() }
    }
}

impl Writer for JsonWriter {
    fn add(&mut self, utterance: &Utterance, losses: &mut Losses) {
        let (text, intent) = (&*utterance.text, utterance.intent.as_deref());
        let record = match self.target {
            Target::Spacy => {
                losses.note_if(intent.is_some(), Loss::Intent);
                let slots = flat_slots(utterance, false, losses);
                let entities =
                    in_code_points(text, &slots).map(|(slot, at)| (at.start, at.end, &*slot.label)).collect();
                line(&(text, SpacyAnnotations { entities }))
            }
            Target::RasaJson => {
                let entities = in_code_points(text, &utterance.slots).map(|(slot, Range { start, end })| {
                    let (entity, role, group) = entity_role_group(slot);
                    let value = slot.synonym.as_deref().unwrap_or(utterance.value(slot));
                    RasaEntity { start, end, value, entity, role, group }
                });
                line(&RasaExample { text, intent, entities: entities.collect() })
            }
            _ => return self.records += &(line(&to_json(utterance)) + "\n"),
        };
        self.records += if self.records.is_empty() { "\n  " } else { ",\n  " };
        self.records += &record;
    }

    fn finish(self: Box<Self>) -> Vec<String> {
        vec![match self.target {
            Target::Spacy => format!("[{}\n]\n", self.records),
            Target::RasaJson => format!("{{\"rasa_nlu_data\": {{\"common_examples\": [{}\n]}}}}\n", self.records),
            _ => self.records,
        }]
    }
}
