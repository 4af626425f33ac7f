//! The ways in which a JSON record can hold its text and spans.

use std::ops::Range;

use super::changes::Changes;
use super::draft::Draft;
use super::fields;
use super::style::Style;
use super::tree::Node;
use super::typing::OpenString;
use crate::finding::{Finding, Place};
use crate::format::layout::{Companions, Reading, Relocate};
use crate::format::problem;
use crate::format::{Declarations, Mark, Record, Split, Typing};
use crate::utterance::Utterance;

/// A list that may hold records.
pub struct List<'a> {
    /// The keys that lead to it.
    pub path: Vec<&'a str>,
    pub records: Vec<Node<'a>>,
    /// The document that it is in.
    pub root: Node<'a>,
}

impl<'a> List<'a> {
    pub fn sample(&self) -> &[Node<'a>] {
        &self.records[..self.records.len().min(50)]
    }

    /// Whether at least half of the first records pass the test.
    pub fn mostly(&self, test: impl Fn(Node<'a>) -> bool) -> bool {
        self.sample().iter().filter(|&&record| test(record)).count() * 2 >= self.sample().len().max(1)
    }

    /// Whether the document or the first record has this key.
    pub fn is_marked(&self, key: &str) -> bool {
        self.root.members().take(50).chain(self.records[0].members()).any(|(name, _)| name == key)
    }
}

pub trait Shape: Send + Sync {
    fn name(&self) -> &'static str;

    fn resembles(&self, record: Node) -> bool;

    /// The record, without its split and intent, or else a finding that says why it is left out.
    /// Records are read side by side, in no order.
    fn read(&self, record: Node, style: &Style, findings: &mut Vec<Finding>) -> Option<Record>;

    /// Runs once every record has been read.
    fn finish(&mut self, _text: &str, _style: &Style, _reading: &mut Reading) {}

    /// The changes that make `record` hold the draft's new utterance.
    fn write<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>>;

    /// The same for a new utterance that differs only in its slots, leaving alone all that can stay.
    fn set_slots<'s>(&self, record: Node, draft: &mut Draft<'s>) -> Option<Changes<'s>>;

    fn places_of(&self, _record: Node, _utterance: &Utterance, _stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        None
    }

    /// All but those of the intent.
    fn marks(&self, record: Node, utterance: &Utterance) -> Vec<Mark>;

    /// The label that belongs in a string. `record` is the one around it, if that is still valid JSON.
    fn typing(&self, string: &OpenString, record: Option<Node>) -> Option<Typing>;

    /// The names in a file beside the data.
    fn declarations(&self, _companion: Companions) -> Option<Declarations> {
        None
    }

    fn stored_offsets(&self, _record: Node) -> Option<Range<usize>> {
        None
    }

    fn move_spans<'s>(&self, _record: Node, _draft: &Draft<'s>, _to: Relocate) -> Option<Changes<'s>> {
        None
    }

    /// The fields of a record that hold annotations besides its slots.
    fn unread<'a>(&self, _record: Node<'a>) -> Vec<&'a str> {
        Vec::new()
    }

    fn intent_node<'a>(&self, record: Node<'a>) -> Option<Node<'a>> {
        fields::intent_node(record)
    }

    /// The intent of the records in a list that do not name their own, and where the file spells it, if it does.
    fn intent_of_list(&self, _list: &List) -> Option<(String, Range<usize>)> {
        None
    }

    /// Whether the tool reads a list of records, but not one record a line.
    fn needs_a_list(&self) -> bool {
        false
    }
}

pub fn record(node: Node, text: Node, utterance: Utterance, slot_places: Vec<Place>) -> Record {
    let (extent, text_place) = (vec![node.range().into()], text.range().into());
    Record { utterance, split: Split::Train, extent, text_place, slot_places, can_augment: true, is_generated: false }
}

/// Reports a record that cannot be read.
pub fn left_out<T>(node: Node, why: &str, findings: &mut Vec<Finding>) -> Option<T> {
    findings.push(problem::error(problem::BROKEN_RECORD, node.range(), format!("{why}, so the record is left out")));
    None
}

/// The value of a string that a record cannot do without.
pub fn text_of(node: Node, findings: &mut Vec<Finding>) -> Option<String> {
    match node.string() {
        Some(text) => Some(text.into_owned()),
        None => left_out(node, "this is no text, or holds half a surrogate pair", findings),
    }
}
