//! The findings that the user has overruled. They are kept by content, so they outlive moves and conversions.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::journal::{self, VERSION};
use super::{folders_above, root_of};
use crate::check::catalogue::is_judgement;
use crate::finding::Finding;
use crate::format::Document;
use crate::sentence::overlap;
use crate::utterance::Utterance;

pub const FILE: &str = ".slotsmith/accepted.jsonl";

/// One line of the file. Positions count the text's characters other than white space, which no format changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    code: String,
    text: String,
    intent: Option<String>,
    /// The words whose labels are right. With none, only `code` is silenced, on the whole utterance.
    at: Option<(usize, usize)>,
    /// The labels that were called right, as start, end and label.
    slots: Vec<(usize, usize, String)>,
}

#[derive(Default)]
pub struct Accepted {
    by_text: FxHashMap<u64, Vec<Entry>>,
}

impl Entry {
    /// None for a finding that cannot be overruled.
    pub fn of(document: &Document, finding: &Finding) -> Option<Self> {
        let utterance = &document.records[finding.record.filter(|_| is_judgement(finding.code))?].utterance;
        let at = finding.doubted.as_ref().map(|bytes| utterance.visible_span(bytes));
        let (text, intent) = (utterance.text.clone(), utterance.intent.clone());
        Some(Self { version: VERSION, code: finding.code.into(), text, intent, at, slots: slots_at(utterance, at) })
    }

    fn covers(&self, utterance: &Utterance, finding: &Finding) -> bool {
        let is_same = match (self.at, finding.doubted.as_ref().map(|bytes| utterance.visible_span(bytes))) {
            // Which check doubts a label depends on the rest of the data, so all are silenced.
            (Some(own), Some(other)) => overlap(&(own.0..own.1), &(other.0..other.1)),
            (None, None) => self.code == finding.code && self.intent == utterance.intent,
            _ => false,
        };
        is_same && self.slots == slots_at(utterance, self.at)
    }

    /// Adds it to the project of a data file, and returns where.
    pub fn save(&self, data_file: &Path) -> anyhow::Result<PathBuf> {
        let path = root_of(data_file)?.join(FILE);
        journal::append(&path, [self])?;
        Ok(path)
    }
}

fn slots_at(utterance: &Utterance, at: Option<(usize, usize)>) -> Vec<(usize, usize, String)> {
    let slots = utterance.slots.iter().map(|slot| (utterance.visible_span(&slot.range), &slot.label));
    let inside = slots.filter(|((start, end), _)| at.is_none_or(|at| overlap(&(at.0..at.1), &(*start..*end))));
    inside.map(|((start, end), label)| (start, end, label.clone())).collect()
}

impl Accepted {
    /// Reads the lists in all folders above a data file.
    pub fn of(data_file: &Path) -> anyhow::Result<Self> {
        let mut accepted = Self::default();
        for folder in folders_above(data_file) {
            for entry in journal::read::<Entry>(&folder.join(FILE))? {
                let key = Utterance { text: entry.text.clone(), ..Utterance::default() }.text_key();
                accepted.by_text.entry(key).or_default().push(entry);
            }
        }
        Ok(accepted)
    }

    pub fn silences(&self, document: &Document, finding: &Finding) -> bool {
        let record = finding.record.filter(|_| !self.by_text.is_empty() && is_judgement(finding.code));
        record.map(|record| &document.records[record].utterance).is_some_and(|utterance| {
            self.by_text.get(&utterance.text_key()).into_iter().flatten().any(|entry| entry.covers(utterance, finding))
        })
    }
}
