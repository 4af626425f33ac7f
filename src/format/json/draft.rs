//! Which fields of a record its copy takes over.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::changes::Fate;
use super::ids::Ids;
use super::style::Style;
use super::tree::{Kind, Node};
use super::{fields, offsets};
use crate::utterance::Utterance;

/// Keys that say who made the original, when, or how it was judged.
const HISTORY_KEYS: [&str; 22] = [
    "annotation_id",
    "cancelled_annotations",
    "comment_authors",
    "comment_count",
    "completed_by",
    "created_at",
    "draft_created_at",
    "file_upload",
    "judgments",
    "last_action",
    "last_comment_updated_at",
    "last_created_by",
    "lead_time",
    "parent_annotation",
    "parent_prediction",
    "slot_method",
    "task",
    "total_annotations",
    "total_predictions",
    "unique_id",
    "updated_at",
    "updated_by",
];
const HISTORY_KEY_PARTS: [&str; 9] =
    ["annotator", "approver", "review", "worker", "_hash", "checksum", "session_id", "timestamp", "created_by"];
/// Keys that tools expect, but whose content is about the original.
const EMPTIED_KEYS: [&str; 7] = ["Comments", "comments", "drafts", "prediction", "predictions", "relations", "sents"];

pub fn is_history(key: &str) -> bool {
    HISTORY_KEYS.contains(&key) || key == "hash" || HISTORY_KEY_PARTS.iter().any(|part| key.contains(part))
}

/// The making of one new record from its source.
pub struct Draft<'a> {
    pub source: &'a Utterance,
    pub new: &'a Utterance,
    pub style: &'a Style,
    /// Set when the source also holds its spans in a form that we do not write.
    pub would_lose_spans: bool,
    ids: &'a Ids,
    ids_used: &'a mut u64,
    source_words: OnceCell<FxHashSet<String>>,
}

impl<'a> Draft<'a> {
    pub fn new(
        source: &'a Utterance,
        new: &'a Utterance,
        style: &'a Style,
        ids: &'a Ids,
        ids_used: &'a mut u64,
    ) -> Self {
        Self { source, new, style, would_lose_spans: false, ids, ids_used, source_words: OnceCell::new() }
    }

    pub fn new_id(&mut self, key: &str, old: Node) -> Option<Fate> {
        let renewed = self.ids.is_key(key).then(|| self.ids.renew(old, self.ids_used, &self.new.text, self.style))?;
        Some(renewed.map_or(Fate::Drop, Fate::Replace))
    }

    pub fn fate(&mut self, key: Option<&str>, value: Node) -> Fate {
        // The other elements of a list that we write into are further annotations of the original.
        let Some(key) = key else { return Fate::Drop };
        if value.is_null() && !is_history(key) {
            return Fate::Keep;
        }
        if let Some(fate) = self.new_id(key, value) {
            return fate;
        }
        match value.kind() {
            _ if is_history(key) => Fate::Drop,
            _ if fields::INTENT_KEYS.contains(&key) || key == "cats" => Fate::Keep,
            Kind::String => self.fate_of_string(&value.string().unwrap_or_default()),
            Kind::Object if matches!(key, "meta" | "metadata") => Fate::Enter,
            Kind::Object | Kind::List if EMPTIED_KEYS.contains(&key) || self.describes_the_text(value) => {
                self.would_lose_spans |= offsets::is_span_list(key, value);
                Fate::Replace(if value.kind() == Kind::List { "[]" } else { "{}" }.to_owned())
            }
            _ => Fate::Keep,
        }
    }

    fn fate_of_string(&self, string: &str) -> Fate {
        fn letters(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| !c.is_whitespace())
        }
        let words = string.unicode_words().count();
        // A single word is more likely a topic that happens to be the whole text.
        if words > 1 && letters(string).eq(letters(&self.source.text)) {
            Fate::Replace(self.style.string(&self.new.text))
        } else if words > 2 && string.contains(' ') && self.words_in_source(string) * 2 >= words {
            Fate::Replace("\"\"".to_owned())
        } else {
            Fate::Keep
        }
    }

    /// Whether a container points into the source's text or quotes from it.
    fn describes_the_text(&self, value: Node) -> bool {
        let values = || value.descendants().flat_map(|node| node.items().chain(node.members().map(|member| member.1)));
        let is_quote = |string: &str| {
            let found = self.words_in_source(string);
            found > 0 && found * 2 >= string.unicode_words().count()
        };
        value.descendants().any(offsets::has_offsets)
            || value.items().filter(|item| item.kind() == Kind::Number).count() > 2
            || values().filter_map(Node::string).any(|string| is_quote(&string))
    }

    fn words_in_source(&self, string: &str) -> usize {
        let words = self.source_words.get_or_init(|| self.source.text.unicode_words().map(str::to_lowercase).collect());
        string.unicode_words().filter(|word| words.contains(&word.to_lowercase())).count()
    }
}
