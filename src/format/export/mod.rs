//! Writes a document's utterances in another format, and keeps count of what that format cannot hold.

mod json;
mod loss;
mod rasa_yaml;
mod tokens;

pub use self::json::to_json;
pub use self::loss::{Loss, Losses};
use super::{Document, Scheme, Split};
use crate::utterance::{Slot, Utterance};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// A token and a tag on each row, with `# intent =` lines
    Conll,
    /// JSON Lines with text, intent, and slots as offsets in code points
    Jsonl,
    /// JSON Lines with tokens and ner_tags, for Hugging Face datasets
    Hf,
    /// A JSON list of [text, {"entities": [[start, end, label]]}]
    Spacy,
    /// Rasa's nlu.yml
    RasaYaml,
    /// Rasa's JSON with common_examples
    RasaJson,
    /// The three files seq.in, seq.out and label
    Seq,
}

impl Target {
    pub fn has_tags(self) -> bool {
        matches!(self, Self::Conll | Self::Hf | Self::Seq)
    }
}

pub struct Export {
    /// One text, or for [`Target::Seq`] those of seq.in, seq.out and label.
    pub texts: Vec<String>,
    pub losses: Losses,
}

/// Takes utterances one by one, and gives the files at the end.
trait Writer {
    fn add(&mut self, utterance: &Utterance, losses: &mut Losses);

    fn finish(self: Box<Self>) -> Vec<String>;
}

/// `scheme` is for the targets that have tags.
pub fn export(document: &Document, target: Target, scheme: Scheme) -> Export {
    let mut writer: Box<dyn Writer> = match target {
        Target::Conll | Target::Hf | Target::Seq => {
            Box::new(tokens::TokenWriter::new(target, scheme, &document.records))
        }
        Target::Jsonl | Target::Spacy | Target::RasaJson => Box::new(json::JsonWriter::new(target)),
        Target::RasaYaml => Box::<rasa_yaml::YamlWriter>::default(),
    };
    let mut losses = Losses::default();
    let file_split = Split::of_path(&document.files[0].path);
    let is_rasa = matches!(target, Target::RasaJson | Target::RasaYaml);
    for (index, record) in document.records.iter().enumerate() {
        losses.current_record = index;
        losses.note_if(record.split != file_split && record.split != Split::Train, Loss::Split);
        for slot in &record.utterance.slots {
            losses.note_if(!is_rasa && slot.synonym.is_some(), Loss::Synonym);
            let Some(detail) = &slot.detail else { continue };
            losses.note_if(!is_rasa && detail.role.is_some(), Loss::Role);
            let has_own_type = detail.entity.is_some() && detail.role.is_none();
            losses.note_if(has_own_type || (!is_rasa && detail.group.is_some()), Loss::Detail);
        }
        writer.add(&record.utterance, &mut losses);
    }
    Export { texts: writer.finish(), losses }
}

/// The slots without white space at their edges, and without those that start inside another.
fn flat_slots(utterance: &Utterance, may_share_a_range: bool, losses: &mut Losses) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    let trim = |slot: &Slot| Slot { range: super::spans::trimmed(&utterance.text, &slot.range), ..slot.clone() };
    let mut trimmed: Vec<(Slot, &Slot)> = utterance.slots.iter().map(|slot| (trim(slot), slot)).collect();
    trimmed.sort_by_key(|(slot, _)| (slot.range.start, std::cmp::Reverse(slot.range.end)));
    for (slot, original) in trimmed {
        let clashes =
            |last: &Slot| slot.range.start < last.range.end && !(may_share_a_range && slot.range == last.range);
        if slot.range.is_empty() {
            losses.note_if(true, Loss::BlankSpan);
        } else if slots.last().is_some_and(clashes) {
            losses.note_if(true, Loss::OverlappingSpan);
        } else {
            losses.note_if(slot.range != original.range, Loss::SpanEdge);
            slots.push(slot);
        }
    }
    slots
}
