//! Rasa's YAML, with the examples of each intent together.

use rustc_hash::FxHashMap;

use super::{Loss, Losses, Writer, flat_slots, json};
use crate::format::{markup, text};
use crate::utterance::Utterance;

#[derive(Default)]
pub(super) struct YamlWriter {
    items: Vec<String>,
    item_of_intent: FxHashMap<String, usize>,
}

impl Writer for YamlWriter {
    fn add(&mut self, original: &Utterance, losses: &mut Losses) {
        let mut slots = flat_slots(original, true, losses);
        // An example is one line with no space at its ends. Blanking byte for byte leaves the slots in place.
        let blank = |c: char| {
            if c.is_whitespace() && !text::fits_a_line(&c.to_string()) { " ".repeat(c.len_utf8()) } else { c.into() }
        };
        let one_line: String = original.text.chars().map(blank).collect();
        let lead = one_line.len() - one_line.trim_start().len();
        slots.iter_mut().for_each(|slot| slot.range = slot.range.start - lead..slot.range.end - lead);
        let utterance = Utterance { text: one_line.trim().to_owned(), slots, ..Utterance::default() };

        let line = markup::example(&utterance, |slots| markup::annotation(slots, false));
        losses.note_if(line.is_none(), Loss::Utterance);
        let Some(line) = line else { return };
        losses.note_if(utterance.text != original.text, Loss::Spacing);
        losses.note_if(original.intent.is_none(), Loss::MissingIntent);
        let intent = original.intent.as_deref().unwrap_or("no_intent");
        let item = *self.item_of_intent.entry(intent.to_owned()).or_insert(self.items.len());
        if item == self.items.len() {
            self.items.push(format!("- intent: {}\n  examples: |\n", scalar(intent)));
        }
        self.items[item] += &format!("    - {line}\n");
    }

    fn finish(self: Box<Self>) -> Vec<String> {
        vec![format!("version: \"3.1\"\nnlu:\n{}", self.items.join("\n"))]
    }
}

/// A name that YAML will not take for a number, a truth value or a comment.
fn scalar(name: &str) -> String {
    let is_keyword = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&&*name.to_lowercase());
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-./+#".contains(c));
    if is_plain && !is_keyword { name.to_owned() } else { json::line(&name) }
}
